import pyarrow as pa
import pytest

from ideation_space_eval.scoring.leaderboard import reachable, run_for, score_system, shared_queries


def test_a_fitted_query_is_scored_for_nobody_unless_a_system_saw_them_all():
    training = {"bm25": set(), "tuned": {"a", "elsewhere"}, "memorised": {"a", "b", "c"}}
    assert shared_queries({"a", "b", "c"}, training) == ({"b", "c"}, ["memorised"])


def test_a_relation_has_its_own_run_or_else_that_for_any():
    run = pa.table({"relation": ["any", "method"], "doc_id": ["general", "special"]})
    assert run_for(run, "method")["doc_id"].to_pylist() == ["special"]
    assert run_for(run, "problem")["doc_id"].to_pylist() == ["general"]


def test_the_reachable_recall_is_a_mean_over_queries_of_relevant_papers():
    qrels = pa.table({"query_id": list("qqqr"), "doc_id": list("axya"), "relevance": [1, 1, 0, 2]})
    assert reachable(qrels, pa.chunked_array([["a"]])) == 0.75


def test_a_board_holds_each_measures_mean_within_its_interval():
    qrels = pa.table({"query_id": list("qqr"), "doc_id": list("aba"), "relevance": [1, 1, 1]})
    run = pa.table({"query_id": list("qqr"), "doc_id": list("axa"), "score": [2.0, 1.0, 1.0]})
    _, board = score_system(qrels, run, [1, 2])
    (row,) = (row for row in board if (row["measure"], row["k"]) == ("recall", 2))
    names = ("ci_low", "value", "ci_high", "judged", "n_queries")
    assert [row[name] for name in names] == pytest.approx([0.5, 0.75, 1, 0.75, 2])
