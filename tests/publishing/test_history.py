"""The history, and the questions of docs/sql.md, on the sample after a second build."""

import contextlib
import io
import re
import shutil
from pathlib import Path

import duckdb
import pytest

from ideation_space_eval.flows.evaluate import evaluate
from ideation_space_eval.publishing.database import create_schema
from ideation_space_eval.publishing.history import draft_entry, keep_history, latest_build_id
from ideation_space_eval.workspace.build import Build
from ideation_space_eval.workspace.layout import Workspace

PAGE = (Path(__file__).parents[2] / "docs/sql.md").read_text(encoding="utf-8")
QUESTIONS = dict(re.findall(r"^### ([^\n]+)\n\n```sql\n(.*?)```", PAGE, re.MULTILINE | re.DOTALL))


@pytest.fixture(scope="module")
def second_run(tour, tmp_path_factory, prefect_server):
    """With a relevant paper that no system can find, and a new system: the folder, and the progress lines."""
    folder = shutil.copytree(tour, tmp_path_factory.mktemp("history") / "tour")
    (folder / "extra.csv").write_text("query_id,doc_id,relevance\ntour-05,lost,1\n")
    (folder / "mine.trec").write_text("tour-01 Q0 sample:001 1 1 mine\n")
    config = (folder / "ideation.toml").read_text()
    config = config.replace('"sample/labels.csv"', '"sample/labels.csv", "extra.csv"')
    (folder / "ideation.toml").write_text(f'{config}\n[systems.mine]\nrun = "mine.trec"\n')
    (folder / "ideation.duckdb").unlink()  # the history must not depend on it
    with contextlib.redirect_stderr(io.StringIO()) as progress:
        evaluate(str(folder))
    return folder, progress.getvalue()


@pytest.fixture
def changed(second_run):
    return second_run[0]


def test_every_query_of_the_page_is_under_test():
    assert len(QUESTIONS) == PAGE.count("```sql") >= 10


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_page_answers(question, changed, query):
    assert query(changed, QUESTIONS[question])


def test_cached_stages_are_marked_and_only_the_new_system_runs(second_run):
    lines = second_run[1].splitlines()
    assert any("bm25" in line and line.endswith(": cached") for line in lines)
    assert any("mine" in line and re.search(r": \d+\.\d s$", line) for line in lines)


def test_one_query_shows_a_score_over_time(tour, changed, query):
    first, second = query(changed, QUESTIONS["How has a score moved over time?"])
    assert [first] == query(tour, QUESTIONS["How has a score moved over time?"])
    assert (first[0], second[0]) == (1, 2) and first[1] < second[1] and first[2] != second[2]
    assert second[4] < first[4]
    assert ("tour-05", "lost", None) in query(
        changed, QUESTIONS["Which relevant papers does no system find?"]
    )


def test_one_query_shows_what_changed_and_nothing_else(changed, query):
    changes = query(changed, QUESTIONS["What changed between two builds?"])
    assert changes == query(changed, "select kind, name, state_before, state_after from build_changes")
    assert [(kind, name, before is None) for kind, name, before, _ in changes if kind != "code"] == [
        ("labels", "sample/model", False),
        ("model", "mine", True),
    ]


@pytest.fixture
def add_build(changed, tmp_path):
    """Takes an empty draft through the history's two steps, and gives the builds that it then holds."""
    workspace, truth = Workspace(tmp_path), Build.last(Workspace(changed)).ground_truth
    shutil.copytree(changed / "history", workspace.history)

    def add(build_id):
        workspace.database.unlink(missing_ok=True)
        with duckdb.connect(workspace.database) as connection:
            create_schema(connection)
        draft_entry(workspace.database, workspace, build_id, truth, None, None)
        keep_history(workspace.database, workspace)
        with duckdb.connect(workspace.database) as connection:
            return [
                number for (number,) in connection.sql("select build from builds order by all").fetchall()
            ]

    return add


def test_a_build_that_is_published_again_is_not_doubled(changed, add_build):
    assert add_build(latest_build_id(Workspace(changed))) == [1, 2]


def test_a_damaged_entry_is_named_and_its_number_is_not_reused(add_build, tmp_path, capsys):
    (tmp_path / "history/000002/builds.parquet").write_bytes(b"")
    assert add_build("next") == [1, 3]
    assert "000002 is damaged" in capsys.readouterr().err
