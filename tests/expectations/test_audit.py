import duckdb

from ideation_space_eval.expectations.audit import audit
from ideation_space_eval.expectations.invariants import INVARIANTS

LATE, OWN = "sample:139", "sample:135"
BREAKAGES = {
    "papers: No two rows have the same paper_id": "insert into papers from papers limit 1",
    "submissions: title is never null": "update submissions set title = null where submission_id = 'tour-02'",
    "citations: Each cited_id is a papers.paper_id": "insert into citations values ('sample:001', 'nowhere')",
    "qrels: relation is one of": "update qrels set relation = 'other' where rowid = 0",
    "query_scores: value is at least 0 and at most 1": "update query_scores set value = 2 where rowid = 0",
    "runs: No two rows have the same": "insert into runs from runs limit 1",
    "runs: Ranks follow scores": "update runs set score = -9 where rowid = 1",
    "query_scores: A system is not scored": "insert into training_queries values ('bm25', 'tour-05')",
    "retrieval_leaderboard: Rows of one": "update retrieval_leaderboard set n_queries = 1 where rowid = 0",
    "novelty_scores: A score that is not": "update novelty_scores set score = 'inf' where rowid = 0",
} | {
    f"{table}: {reason}": f"insert into {table} select * replace ('{doc}' as doc_id) from {table} "
    "where query_id = 'tour-01' limit 1"
    for table in ("candidates", "qrels", "runs")
    for reason, doc in (("Nothing dated after", LATE), ("A query's own preprint", OWN))
}


def test_every_kind_of_check_fails_on_a_broken_table_and_names_its_rows(workspace):
    with duckdb.connect(workspace / "ideation.duckdb") as connection:
        for statement in BREAKAGES.values():
            connection.execute(statement)
    failures = audit(workspace / "ideation.duckdb", workspace / "audit")
    for expected in [*BREAKAGES, *(f"{invariant.table}: {invariant.reason}" for invariant in INVARIANTS)]:
        assert any(failure.startswith(expected) for failure in failures), expected
    for named in ("nowhere", "tour-02", LATE, OWN):
        assert any(named in failure for failure in failures)
    assert (workspace / "audit" / "index.html").exists()
