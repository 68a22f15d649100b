from math import log2

import duckdb
import pyarrow as pa
import pytest

from ideation_space_eval.publishing.connection import records
from ideation_space_eval.publishing.database import create_schema
from ideation_space_eval.scoring.leaderboard import run_for, score_system

FACETS = ("problem", "method", "findings")
VIEWS = ("paper_runs", "paper_scores", "paper_retrieval", "paper_novelty", "space_overlap", "facet_recall")


@pytest.fixture(scope="module")
def schema():
    with duckdb.connect(config={"threads": 1}) as connection:
        create_schema(connection)
        yield connection


@pytest.fixture
def db(schema):
    schema.begin()
    yield schema
    schema.rollback()


def insert(db, table, rows, **constants):
    db.register("new_rows", pa.Table.from_pylist([row | constants for row in rows]))
    db.execute(f"insert into {table} by name from new_rows")


def evaluate(db, runs, relevant, ks=(9, 30), unscored=()):
    """Fills the tables as a flow would. One letter is one paper.

    `runs` is by system, or `system/relation`, then query; `relevant` is by relation, then query.
    """
    rows = [
        {"system": name.partition("/")[0], "relation": name.partition("/")[2] or "any", "query_id": query}
        | {"doc_id": doc, "rank": rank, "score": -rank}
        for name, lists in runs.items()
        for query, docs in lists.items()
        for rank, doc in enumerate(docs, 1)
    ]
    insert(db, "runs", rows)
    db.execute("insert into systems by name select distinct system from runs")
    db.execute(
        "insert into submissions by name select distinct 'd' as dataset, query_id as submission_id from runs"
    )
    for relation, lists in relevant.items():
        labels = [{"query_id": q, "doc_id": doc, "relevance": 1} for q, docs in lists.items() for doc in docs]
        insert(db, "qrels", labels, label_set="l", relation=relation)
        scored = pa.Table.from_pylist([label for label in labels if label["query_id"] not in unscored])
        for system in {row["system"] for row in rows}:
            run = run_for(pa.Table.from_pylist([row for row in rows if row["system"] == system]), relation)
            values, means = score_system(scored, run, ks)
            place = {"dataset": "d", "label_set": "l", "relation": relation, "system": system}
            insert(db, "query_scores", values.to_pylist(), **place)
            insert(db, "retrieval_leaderboard", means, **place)


def scores(db, system, k, relation="any"):
    rows = records(db, "from paper_scores where (system, k, relation) = (?, ?, ?)", [system, k, relation])
    return rows[0] | {row["measure"]: row["value"] for row in rows}


def test_views_are_empty_without_systems(db):
    assert [view for view in (*VIEWS, "csfcube_table") if records(db, f"from {view}")] == []


def test_the_union_is_unfilled_and_its_ideal_is_no_longer_than_itself(db):
    runs = {"problem": {"q": "abcx"}, "method": {"q": "badx"}, "findings": {"q": "abcy"}}
    evaluate(db, runs | {"facet-union": {"q": "abcdxy"}}, {"any": {"q": "bdxuvw"}})
    at_9 = scores(db, "facet-union (unfilled)", 9)  # a b c d
    assert (at_9["k_per_index"], at_9["n_returned"], at_9["recall"]) == (3, 4, pytest.approx(2 / 6))
    ideal = sum(1 / log2(rank + 1) for rank in range(1, 5))
    assert at_9["ndcg"] == pytest.approx((1 / log2(3) + 1 / log2(5)) / ideal)
    assert (at_9["ci_low"], at_9["ci_high"]) == (None, None)
    assert scores(db, "facet-union (unfilled)", 30)["recall"] == 3 / 6
    assert scores(db, "problem", 9)["k_per_index"] == 9
    assert db.sql("select distinct k from paper_scores order by k").fetchall() == [(9,), (30,)]
    assert records(db, "from paper_scores where system = 'facet-union'") == []


def test_a_union_that_lacks_a_part_is_left_out(db):
    evaluate(db, {"problem": {"q": "a"}, "method": {"q": "b"}}, {"any": {"q": "a"}})
    assert {row["system"] for row in records(db, "from paper_scores")} == {"problem", "method"}


def test_full_lists_score_as_on_the_leaderboard_and_on_its_queries(db):
    runs = {"dense": {"q1": "abcdefghi", "q2": "ihgfedcba", "trained on": "abcdefghi"}}
    relevant = {"any": {"q1": "bez", "q2": "abcdefghijk", "unanswered": "a", "trained on": "a"}}
    evaluate(db, runs, relevant, ks=[9], unscored=["trained on"])
    columns = "measure, round(value, 9), n_queries"
    found, board = (
        db.sql(f"select {columns} from {name} order by all").fetchall()
        for name in ("paper_scores", "retrieval_leaderboard")
    )
    assert found == board and len(found) == 3


def test_transitions_share_the_budget_and_a_relations_own_run_is_used(db):
    runs = {"problem-method": {"q": "abcdx"}, "method-findings": {"q": "efghy"}}
    runs |= {"mine": {"q": "a"}, "mine/problem_method": {"q": "x"}}
    evaluate(db, runs, {"problem_method": {"q": "xh"}, "method_findings": {"q": "ha"}})
    both = scores(db, "transitions (unfilled)", 9, "transition")
    assert (both["k_per_index"], both["n_returned"], both["recall"]) == (4, 8, pytest.approx(2 / 3))
    assert scores(db, "transitions (unfilled)", 30, "problem_method")["recall"] == 1
    assert [scores(db, "mine", 9, name)["recall"] for name in ("problem_method", "method_findings")] == [
        0.5
    ] * 2


def test_published_figures_stand_apart_from_ours_with_their_daggers(db):
    runs = {facet: {"q1": "ab", "q2": "ab"} for facet in FACETS}
    evaluate(db, runs, {"any": {"q1": "a", "q2": "az"}, "problem_method": {"q1": "a"}})
    rows = records(db, "from paper_retrieval where relation = 'any'")
    assert [(row["corpus"], row["k_per_index"], row["recall_30"]) for row in rows[2:6]] == [
        ("ours", "9 / 30", "0.750"),
        ("ours", "3 / 10", "0.750"),
        ("the paper's: not comparable", None, "0.282"),
        ("the paper's: not comparable", None, "0.304†"),
    ]
    assert (rows[0]["ci_95"], rows[0]["recall_90"], rows[0]["n_queries"]) == ("0.260 to 1.000", None, 2)
    theirs = "select relation, hit_rate_30 from paper_retrieval where corpus <> 'ours' and relation <> 'any'"
    assert db.sql(theirs).fetchall() == [("transition", "0.627†"), ("transition", "0.643")]


def test_novelty_table(db):
    rows = [
        {"measure": "pearson", "value": 0.25, "ci_low": -0.1, "ci_high": 0.5},
        {"measure": "spearman", "value": None, "ci_low": None, "ci_high": None},
    ]
    insert(db, "novelty_leaderboard", rows, dataset="ideas", scorer="graph", n_ideas=30)
    ours, *theirs = db.sql("from paper_novelty").fetchall()
    assert ours == ("ideas", "ours", "graph", "0.250", "undefined", "-0.100 to 0.500", 30)
    assert theirs[-1][1:5] == ("the paper's: not comparable", "reasoning graph", "0.370", "0.384†")


def test_overlap_counts_shared_neighbours_down_to_k(db):
    runs = {
        "problem": {"q1": "abcdefghijZ", "q2": "abcdefghij"},
        "method": {"q1": "jihgfVWXYZa", "q2": "klmnopqrst"},
        "dense": {"q1": "abcdefghij"},
        "bm25": {"q1": "a"},
    }
    evaluate(db, runs, {})
    assert db.sql("select k, space, other, overlap, n_queries from space_overlap").fetchall() == [
        (10, "problem", "method", 0.25, 2),
        (10, "problem", "dense", 1, 1),
        (10, "method", "dense", 0.5, 1),
    ]


def test_each_facets_recall_on_each_relation_and_its_own_lead(db):
    runs = {"problem": {"q1": "ab", "q2": "a"}, "method": {"q1": "a", "q2": "m"}, "findings": {"q1": "m"}}
    evaluate(db, runs, {"problem": {"q1": "ab", "q2": "ab"}, "any": {"q1": "m"}}, ks=[3])
    overall, problem = records(db, "from facet_recall")
    assert [overall[name] for name in (*FACETS, "dense", "own_lead")] == [0, 0, 1, None, None]
    assert [problem[name] for name in (*FACETS, "own_lead", "n_queries")] == [0.75, 0.25, 0, 0.625, 2]
    assert (problem["ci_low"], problem["ci_high"]) == pytest.approx((0.625 - 0.245, 0.625 + 0.245))
