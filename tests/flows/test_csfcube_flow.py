import shutil

import pytest

from ideation_space_eval.flows.evaluate import evaluate
from ideation_space_eval.publishing.summary import last_summary
from ideation_space_eval.workspace.layout import Workspace
from tests.csfcube import write_csfcube


@pytest.fixture(scope="module")
def evaluated(tour, tmp_path_factory, prefect_server):
    folder = shutil.copytree(tour, tmp_path_factory.mktemp("csfcube") / "workspace")
    write_csfcube(folder / "CSFCube")
    (folder / "mine.trec").write_text("tour-01 Q0 sample:001 1 7 x\n")
    config = folder / "ideation.toml"
    config.write_text(f'csfcube = "CSFCube"\n{config.read_text()}\n[systems.imported]\nrun = "mine.trec"\n')
    evaluate(str(folder))
    return folder


def test_nothing_of_it_reaches_the_main_tables(evaluated, tour, query):
    for table in ("papers", "queries", "own_versions", "facet_texts", "qrels"):
        count = f"select count(*) from {table}"
        assert query(evaluated, count) == query(tour, count)
    board = "from retrieval_leaderboard where system = 'dense' order by all"
    assert query(evaluated, board) == query(tour, board)
    assert query(evaluated, "from runs where query_id not like 'tour-%'") == []
    assert query(evaluated, "from dropouts where dataset = 'CSFCube'") == []


def test_every_system_but_an_imported_run_ranks_each_whole_pool(evaluated, query):
    found = dict(
        query(
            evaluated,
            "select system, min(value) from csfcube_scores where measure = 'recall_at_20' group by 1",
        )
    )
    systems = {name for (name,) in query(evaluated, "select system from systems")}
    assert found == dict.fromkeys(systems - {"imported"} | {"asked-facet", "specter-released"}, 1)


def test_a_copy_of_the_query_ranks_first_and_beats_the_released_run(evaluated, query):
    copy = "select distinct system, value from csfcube_scores where query_paper = '2' and measure = 'map'"
    found = dict(query(evaluated, copy))
    assert [found[name] for name in ("bm25", "dense", "asked-facet", "specter-released")] == [1, 1, 1, 0.5]
    margins = "select value - difference from csfcube_leaderboard where system = 'dense' and measure = 'map'"
    assert [margin for (margin,) in query(evaluated, margins)] == pytest.approx([0.5] * 4)


def test_the_asked_facet_is_the_space_of_each_querys_facet(evaluated, query):
    scores = (
        "select query_paper, measure, value from csfcube_scores where system = ? and facet = ? order by all"
    )
    for facet, ours in {"background": "problem", "method": "method", "result": "findings"}.items():
        assert query(evaluated, scores, "asked-facet", facet) == query(evaluated, scores, ours, facet)


def test_the_run_prints_its_table_with_the_quoted_figure_only_if_configured(evaluated, tour):
    assert "best published (quoted, not run)" in last_summary(Workspace(evaluated))
    assert "CSFCube" not in last_summary(Workspace(tour))
