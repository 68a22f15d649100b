import duckdb
import pytest

from ideation_space_eval.publishing.database import create_schema


@pytest.fixture(scope="module")
def connection():
    with duckdb.connect() as connection:
        create_schema(connection)
        connection.execute("""
            insert into submissions (dataset, submission_id) values ('d', 'p'), ('d', 'q'), ('d', 'r');
            insert into submission_references (submission_id, paper_id)
                values ('p', 'a'), ('p', 'b'), ('p', null), ('q', 'a');
            insert into candidates (query_id, doc_id) values ('p', 'a'), ('p', 'b'), ('q', 'a');
            insert into qrels values ('l', 'any', 'p', 'a', 1), ('l', 'method', 'p', 'a', 1),
                ('l', 'any', 'p', 'b', 0), ('l', 'any', 'q', 'a', -1);
            insert into query_scores (dataset, label_set, query_id, k)
                values ('d', 'l', 'p', 3), ('d', 'l', 'p', 9);
            insert into dropouts values ('d', 'score', 'submission', 'q', 'none'),
                ('d', 'score', 'submission', 'r', 'none'), (null, 'read', 'paper', 'z', 'blank');
            insert into builds (build) values (1), (2), (4);
            insert into build_inputs values (1, 'code', 'c', 'v1'), (1, 'model', 'old', 'x'),
                (2, 'code', 'c', 'v1'), (2, 'model', 'new', 'y'),
                (4, 'code', 'c', 'v2'), (4, 'model', 'new', 'y');
        """)
        yield connection


def test_the_funnel_counts_each_submission_and_pair_once(connection):
    counts = dict(connection.sql("select unit, list(n order by step) from funnel group by unit").fetchall())
    assert counts == {"submissions": [3, 2, 2, 2, 1, 1], "pairs": [4, 3, 3, 3, 1]}


def test_dropouts_stand_beside_what_was_read(connection):
    rows = connection.sql("select dataset, item, n_dropped, n_read from dropout_summary").fetchall()
    assert rows == [("d", "submission", 2, 3), (None, "paper", 1, None)]


def test_changes_show_what_came_went_and_moved_across_a_gap_in_the_history(connection):
    rows = connection.sql("select build, name, state_before, state_after from build_changes").fetchall()
    assert rows == [(2, "new", None, "y"), (2, "old", "x", None), (4, "c", "v1", "v2")]
