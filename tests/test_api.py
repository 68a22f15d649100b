import json

import pyarrow as pa
import pytest

from ideation_space_eval import IdeationError, open_workspace


class Newest:
    def retrieve(self, queries, corpus, k):
        ranked = list(enumerate(corpus["paper_id"].to_pylist()))[-k:]
        return [
            {"query_id": query_id, "doc_id": doc_id, "score": score}
            for query_id in queries["query_id"].to_pylist()
            for score, doc_id in ranked
        ]


def test_sql_gives_arrow_or_pandas_and_takes_parameters(tour):
    workspace = open_workspace(tour)
    rows = workspace.sql("select system from systems where system = ?", ["bm25"])
    assert isinstance(rows, pa.Table) and rows.to_pandas()["system"].tolist() == ["bm25"]
    assert workspace.sql("select $text as text", {"text": "'; --"}).to_pylist() == [{"text": "'; --"}]
    for query in ("from nothing", "delete from runs"):
        with pytest.raises(IdeationError, match="show tables"):
            workspace.sql(query)


def test_a_retriever_is_scored_beside_the_published_systems_and_nothing_changes(tour):
    workspace, published = open_workspace(tour), (tour / "ideation.duckdb").read_bytes()
    result = workspace.evaluate(Newest(), "newest")
    assert "newest" in repr(result) and "bm25" in repr(result)
    assert set(result.removed["reason"].to_pylist()) == {"the query's own version"}
    assert len(result.run) == 12 * 30
    (row,) = workspace.compare(result, "bm25", label_set="model").to_pylist()
    assert row["ci_high"] < 0 and row["p_holm"] < 0.05
    assert (tour / "ideation.duckdb").read_bytes() == published


def test_queries_that_it_was_fitted_on_are_left_out_for_all_systems(tour):
    result = open_workspace(tour).evaluate(Newest, trained_on=["tour-02", "sample:135"])
    board = result.leaderboard.to_pandas().query("label_set == 'model' and relation == 'any'")
    assert set(board["n_queries"]) == {10} and {"mine", "bm25"} <= set(board["system"])
    assert not {"tour-01", "tour-02"} & set(result.query_scores["query_id"].to_pylist())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((Newest(), "bm25"), "A published system is named 'bm25'"),
        ((object(),), "has no `retrieve` method"),
        (("bm25",), "`system` is an object"),
        ((Newest(), "mine", [f"tour-{n:02}" for n in range(13)]), "fitted on every scored query"),
    ],
)
def test_what_cannot_be_evaluated_says_why(tour, arguments, message):
    with pytest.raises(IdeationError, match=message):
        open_workspace(tour).evaluate(*arguments)


def test_a_failed_run_raises_its_cause(tmp_path):
    (tmp_path / "ideation.toml").write_text(
        '[corpus]\nfiles = "."\nno_cutoff = true\n[submissions.x]\nfiles = "."\ndeadline = 2020-01-01'
    )
    with pytest.raises(IdeationError, match="no_cutoff contradicts submissions.x.deadline"):
        open_workspace(tmp_path).run()
    with pytest.raises(IdeationError, match="There are no results yet"):
        open_workspace(tmp_path).sql("from runs")


BEIR = {
    "ideation.toml": """
        [corpus]
        files = "beir"
        no_cutoff = true
        [submissions.mine]
        files = "beir"
        [labels.mine]
        files = "beir"
        [systems.finished]
        run = "finished.trec"
        [retrieval]
        systems = ["bm25"]
        k = [1, 2]
    """,
    "beir/corpus.jsonl": [
        {"_id": "2301.00001", "title": "Pruning", "text": "Sparse nets.", "metadata": {"year": 2023}},
        {"_id": "2301.00002", "text": "Protein folding.", "metadata": {"year": "n.d."}},
        {"_id": "7", "text": ""},
    ],
    "beir/queries.jsonl": [
        {"_id": "7", "text": "Are sparse nets fast?", "metadata": {"deadline": "2020-01-01"}},
        {"_id": "q2", "text": "How does a protein fold?", "metadata": {"deadline": "2020-01-01"}},
        {"_id": "train", "text": "Why?"},
    ],
    "beir/qrels/test.tsv": "query-id\tcorpus-id\tscore\n"
    "7\t2301.00001v2\t2\n7\t2301.00001\t1\nq2\thttps://arxiv.org/abs/2301.00002\t1\n",
    "finished.trec": "7 Q0 7 1 3 x\n7 Q0 arXiv:2301.00001v1 2 2 x\n7 Q0 2301.00001 3 1 x\n",
}


@pytest.fixture(scope="module")
def beir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("beir")
    (folder / "beir/qrels").mkdir(parents=True)
    for name, rows in BEIR.items():
        (folder / name).write_text(rows if isinstance(rows, str) else "\n".join(map(json.dumps, rows)))
    workspace = open_workspace(folder)
    workspace.run()
    return workspace


def tuples(workspace, query):
    return [tuple(row.values()) for row in workspace.sql(query).to_pylist()]


def test_without_a_cutoff_stray_dates_hide_no_paper(beir):
    recalls = (
        "select system, k, value, n_queries from retrieval_leaderboard where measure = 'recall' order by all"
    )
    assert tuples(beir, recalls) == [
        ("bm25", 1, 1, 2),
        ("bm25", 2, 1, 2),
        ("finished", 1, 0, 2),
        ("finished", 2, 0.5, 2),
    ]
    assert tuples(beir, "from notices where notice like '%the deadline of 2 of its rows is ignored%'")
    assert len(beir.evaluate(Newest()).run) == 4


def test_spellings_of_an_arxiv_id_become_the_corpuss_and_count_once(beir):
    assert tuples(beir, "select doc_id, relevance from qrels order by all") == [
        ("2301.00001", 2),
        ("2301.00002", 1),
    ]
    run = tuples(beir, "select doc_id, score from runs where system = 'finished' order by rank")
    assert run == [("7", 3), ("2301.00001", 2)]
