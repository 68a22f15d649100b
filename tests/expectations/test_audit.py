import duckdb

from ideation_space_eval.expectations.audit import audit
from ideation_space_eval.expectations.invariants import INVARIANTS
from ideation_space_eval.publishing.database import create_schema
from ideation_space_eval.tables import declared_tables

LATE, OWN = "sample:139", "sample:135"
BREAKAGES = {
    "papers: No two rows have the same paper_id": "insert into papers from papers limit 1",
    "submissions: title is never null": "update submissions set title = null where submission_id = 'tour-02'",
    "citations: Each cited_id is a papers.paper_id": "insert into citations values ('sample:001', 'nowhere')",
    "reviews: Each submission_id is a": "delete from submissions where submission_id = 'tour-12'",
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


def pages(data_docs):
    return {page.parts[-4]: page for page in data_docs.glob("validations/*/*/*/*.html")}


def test_every_table_with_rows_was_validated_and_has_its_page(tour, query):
    filled = {table.name for table in declared_tables() if query(tour, f"from {table.name} limit 1")}
    assert {"papers", "runs", "builds", "retrieval_history"} <= filled == set(pages(tour / "data_docs"))


def test_every_kind_of_check_fails_on_a_broken_table_and_only_changed_tables_are_checked_again(workspace):
    database, data_docs = workspace / "ideation.duckdb", workspace / "data_docs"
    before = pages(data_docs)
    with duckdb.connect(database) as connection:
        for statement in [*BREAKAGES.values(), "delete from notices"]:
            connection.execute(statement)
    failures = audit(database, data_docs)
    for expected in [*BREAKAGES, *(f"{invariant.table}: {invariant.reason}" for invariant in INVARIANTS)]:
        assert any(failure.startswith(expected) for failure in failures), expected
    for named in ("nowhere", "tour-02", LATE, OWN):
        assert any(named in failure for failure in failures)

    after, index = pages(data_docs), (data_docs / "index.html").read_text()
    assert after["ideas"] == before["ideas"] and not before["runs"].exists()
    assert set(before) - set(after) == {"notices"} and "notices" not in index
    assert all(page.relative_to(data_docs).as_posix() in index for page in after.values())


def test_every_suite_fails_on_a_row_of_nulls_and_a_failure_is_never_reused(tmp_path):
    database, data_docs = tmp_path / "draft.duckdb", tmp_path / "$HOME" / "data_docs"
    tables = {table.name for table in declared_tables()}

    def failing(*statements):
        with duckdb.connect(database) as connection:
            connection.execute(";".join(statements))
        return {failure.partition(":")[0] for failure in audit(database, data_docs)}

    with duckdb.connect(database) as connection:
        create_schema(connection)
    assert failing(*(f"insert into {name} default values" for name in tables)) == tables
    assert failing(*(f"delete from {name}" for name in tables - {"notices"})) == {"notices"}
    assert set(pages(data_docs)) == {"notices"}
