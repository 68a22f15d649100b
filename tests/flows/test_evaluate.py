import json
import re
import subprocess
import sys

import pytest

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.expectations import invariants, suites
from ideation_space_eval.flows.evaluate import evaluate
from tests.sample import sample_rows

pytestmark = pytest.mark.usefixtures("prefect_server")


def computed(workspace):
    """Runs the flow, and gives the names of the steps that did any work."""
    before = set((workspace / "cache/artifacts").iterdir())
    evaluate(str(workspace))
    return [
        folder.name.partition("-")[0] for folder in set((workspace / "cache/artifacts").iterdir()) - before
    ]


def append(path, *lines):
    with path.open("a") as file:
        file.writelines(f"{line}\n" for line in lines)


def test_first_run_says_that_it_is_a_tour_and_publishes_every_system(first_run, query):
    folder, finished = first_run
    assert "no benchmark" in finished.stdout and "facet-union" in finished.stdout
    assert not re.search("Traceback|INFO|Warning", finished.stderr)
    lengths = query(folder, "select distinct count(*) from runs group by system, relation, query_id")
    assert lengths == [(30,)]
    assert query(
        folder, "select query_id, doc_id from own_versions where kind = 'submission' order by all"
    ) == [
        ("tour-01", "sample:135"),
        ("tour-03", "sample:137"),
    ]
    assert ("reference",) in query(folder, "select item from dropout_summary")
    assert (folder / "data_docs/index.html").exists()


def test_second_run_in_a_moved_workspace_recomputes_nothing(workspace):
    written = (workspace / "ideation.duckdb").stat().st_mtime_ns
    assert computed(workspace) == []
    assert (workspace / "ideation.duckdb").stat().st_mtime_ns == written


def test_a_new_system_and_dataset_cost_only_themselves_and_a_reader_blocks_nothing(workspace, query):
    new = sample_rows("submissions")[1] | {"id": "007", "title": "Another look", "deadline": "2021-01-01"}
    append(workspace / "more.jsonl", json.dumps(new))
    append(
        workspace / "mine.trec",
        "tour-01 Q0 sample:135 1 9 x",
        "tour-01 Q0 sample:139 2 8 x",
        "tour-01 Q0 sample:001 3 7 x",
    )
    append(
        workspace / "ideation.toml",
        '[submissions.more]\nfiles = "more.jsonl"\n[systems.mine]\nrun = "mine.trec"',
    )
    n_systems = query(workspace, "select count(*) from systems")[0][0]
    hold = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); c.sql('create table t (i int)');"
    hold += "print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", hold, workspace / "ideation.duckdb"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as notebook:
        notebook.stdout.readline()
        with pytest.raises(IdeationError, match="ideation.duckdb"):
            query(workspace, "select 1")
        steps = computed(workspace)
        notebook.kill()
    assert steps.count("make_run") == n_systems + 2 and steps.count("encode") == 1
    assert "import_papers" not in steps and "index_terms" not in steps
    assert query(workspace, "select doc_id, rank from runs where system = 'mine'") == [("sample:001", 1)]
    assert query(
        workspace,
        "select distinct n_queries from retrieval_leaderboard where dataset = 'sample' and relation = 'any'",
    ) == [(12,)]
    notices = " ".join(notice for (notice,) in query(workspace, "from notices"))
    assert "1 result removed as the query's own version" in notices and "11 queries had no results" in notices


def test_new_papers_cost_only_their_vectors_and_missing_ones_lower_the_ceiling(workspace, query):
    shards = set(workspace.glob("cache/vectors/*/*.arrow"))
    title = sample_rows("submissions")[4]["abstract"][:150]
    append(
        workspace / "sample/papers.jsonl",
        json.dumps({"paper_id": "7", "title": title, "abstract": "", "published": "2020-01-01"}),
    )
    append(
        workspace / "few.csv",
        "query_id,doc_id,relevance",
        "tour-05,7,1",
        "tour-05,z,1",
        "tour-05,sample:139,1",
        "tour-06,7,0",
        "tour-07,7,1",
    )
    append(workspace / "seen.txt", "tour-07")
    append(workspace / "mine.trec", "tour-05 Q0 7 1 1 x")
    append(
        workspace / "ideation.toml",
        '[labels.few]\nfiles = "few.csv"\n[systems.mine]\nrun = "mine.trec"\ntrained_on = "seen.txt"',
    )
    evaluate(str(workspace))
    (shard,) = set(workspace.glob("cache/vectors/*/*.arrow")) - shards
    assert shard.stat().st_size < 2 * 4 * 384 * 4
    board = "select distinct value, reachable, n_queries from retrieval_leaderboard"
    assert query(workspace, f"{board} where label_set = 'few' and measure = 'recall' and k = 30") == [
        (0.5, 0.5, 1)
    ]
    assert query(workspace, "from notices where notice like '%lacks 1 of the relevant papers: z.%'")
    dropped = "select item_id, reason from dropouts where stage like '% few' and reason <> 'has no labels'"
    assert sorted(query(workspace, dropped)) == [
        ("tour-05 sample:139", "dated after the deadline"),
        ("tour-06", "no relevant paper for any"),
        ("tour-07", "a system was fitted on it"),
    ]


def test_bad_input_and_a_broken_invariant_leave_the_last_results(workspace, monkeypatch):
    published = (workspace / "ideation.duckdb").read_bytes()
    papers = (workspace / "sample/papers.jsonl").read_text()
    append(
        workspace / "sample/papers.jsonl",
        '{"paper_id": "x", "title": "T", "abstract": "", "published": "soon"}',
    )
    with pytest.raises(IdeationError, match=r"papers.jsonl.* 151.*soon"):
        evaluate(str(workspace))
    (workspace / "sample/papers.jsonl").write_text(papers)

    rule = invariants.Invariant(
        "papers", "is_odd", "No first paper.", "select rowid from papers where paper_id = 'sample:001'"
    )
    monkeypatch.setattr(suites, "INVARIANTS", [rule])
    config = workspace / "ideation.toml"
    config.write_text(config.read_text().replace("This is a tour", "A tour"))
    with pytest.raises(IdeationError, match="(?s)nothing was published.*No first paper.*sample:001"):
        evaluate(str(workspace))
    assert (workspace / "ideation.duckdb").read_bytes() == published
