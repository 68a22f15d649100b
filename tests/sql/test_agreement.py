import math
from itertools import product

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau
from sklearn.metrics import cohen_kappa_score, precision_score, recall_score

from ideation_space_eval.publishing.views import declared_views
from ideation_space_eval.tables.ground_truth import QRELS
from ideation_space_eval.tables.retrieval import QUERY_SCORES

VIEWS = {view.name: view.query for view in declared_views()}


def view(name, **tables):
    with duckdb.connect(config={"threads": 1}) as connection:
        for table, rows in tables.items():
            connection.register(table, rows)
        rows = connection.sql(VIEWS[name]).to_arrow_table().to_pylist()
    return [row for row in rows if (row["label_set"], row["reference"]) == ("a", "b")]


def label_agreement(grades):
    """`grades` has, for each paper, those of the label sets a and b; None is unjudged."""
    rows = [
        {"label_set": label_set, "doc_id": str(doc), "relevance": grade}
        for doc, pair in enumerate(grades)
        for label_set, grade in zip("ab", pair, strict=True)
        if grade is not None
    ]
    submissions = pa.table({"dataset": ["d"], "submission_id": ["q"]})
    return view(
        "label_agreement", qrels=QRELS.of(rows, relation="any", query_id="q"), submissions=submissions
    )


def ranking_agreement(values):
    """`values` has a score for each (label set, system, query)."""
    rows = [
        {"label_set": label_set, "system": str(system), "query_id": query, "value": value}
        for (label_set, system, query), value in values.items()
    ]
    scores = QUERY_SCORES.of(rows, dataset="d", relation="any", measure="recall", k=30)
    return view("ranking_agreement", query_scores=scores)


def defined(value):
    return None if math.isnan(value) else pytest.approx(value)


def test_only_pairs_that_both_judged_count():
    [row] = label_agreement([(1, 2), (1, 0), (0, 0), (-1, 0), (1, None), (None, 1)])
    assert (row["n_pairs"], row["kappa"], row["precision"], row["recall"]) == (4, 0.5, 0.5, 1)


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1)), min_size=1, max_size=30))
def test_label_agreement_matches_scikit_learn(grades):
    [row] = label_agreement(grades)
    ours, theirs = zip(*grades, strict=True)
    assert row["kappa"] == defined(cohen_kappa_score(ours, theirs, labels=[0, 1]))
    assert row["precision"] == defined(precision_score(theirs, ours, zero_division=math.nan))
    assert row["recall"] == defined(recall_score(theirs, ours, zero_division=math.nan))


@given(st.lists(st.lists(st.integers(0, 4), min_size=4, max_size=4), min_size=2, max_size=8))
def test_ranking_agreement_matches_scipy_with_ties(tenths):
    values = {
        (label_set, system, query): scores[at] / 10
        for system, scores in enumerate(tenths)
        for at, (label_set, query) in enumerate(product("ab", ["q1", "q2"]))
    }
    values |= {("a", system, "scored by one label set"): system / 10 for system in range(len(tenths))}
    [row] = ranking_agreement(values)
    expected = kendalltau([sum(s[:2]) for s in tenths], [sum(s[2:]) for s in tenths]).statistic
    assert (row["tau"], row["n_queries"], row["n_systems"]) == (defined(expected), 2, len(tenths))
