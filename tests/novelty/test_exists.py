from datetime import date

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from ideation_space_eval.novelty.exists import aurocs, existence_board, twin_search, version_pairs
from ideation_space_eval.novelty.likeness import likeness, match, match_by_words
from ideation_space_eval.retrieval.lexical import LexicalIndex
from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.rules import PriorWork
from ideation_space_eval.tables.existence import ALL, EXISTENCE_PAIRS

TEXTS = ["sparse nets prune", "graph walks mix", "sparse nets prune weights", "sparse nets prune early"]
PAPERS = pa.table({"paper_id": list("abcd"), "published": [date(year, 1, 1) for year in range(2020, 2024)]})


def search_for(text, end=4, own=()):
    return Search(
        PAPERS,
        PriorWork(np.array([end]), [np.array(own, int)]),
        [text],
        {"whole": np.eye(4, dtype=np.float32)[[3]]},
        {"whole": np.eye(4, dtype=np.float32)},
        {"words": LexicalIndex.build(TEXTS)},
    )


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(1, 3)), min_size=1, max_size=12))
def test_auroc_agrees_with_scikit_learn_with_ties_and_weights(rows):
    scores, weights = np.array(rows, float)[:, :2], np.array(rows)[:, 2]
    expected = roc_auc_score(np.tile([0, 1], len(rows)), scores.ravel(), sample_weight=weights.repeat(2))
    assert aurocs(scores, weights[None])[0] == pytest.approx(expected)


def test_a_pair_is_the_closest_version_at_a_date_when_it_can_be_found_and_never_a_copy():
    deadline = date(2021, 6, 1)
    queries = [
        {"query_id": name, "title": "sparse nets prune weights", "abstract": more, "cutoff": deadline}
        for name, more in {"later": "early rarely", "earlier": "", "copied": ""}.items()
    ]
    versions = {"query_id": ["later", "later", "earlier", "copied", "copied"], "doc_id": list("caaac")}
    papers = PAPERS.append_column("title", [TEXTS]).append_column("abstract", [[""] * 4])
    pairs = version_pairs(pa.Table.from_pylist(queries), pa.table(versions), papers)
    assert {pair["query_id"]: (pair["doc_id"], pair["cutoff"]) for pair in pairs} == {
        "later": ("c", date(2022, 1, 1)),
        "earlier": ("a", deadline),
    }


def test_twins_differ_in_nothing_but_the_version():
    pair = {"query_id": "q", "doc_id": "c", "cutoff": date(2022, 1, 1), "overlap": 0.5}
    search = search_for("sparse nets prune weights", end=1, own=[0, 2])
    twins = twin_search(search, np.array([0]), EXISTENCE_PAIRS.of([pair], dataset="d"))
    assert [set(hits.papers) for hits in twins.top("whole", 4)] == [{1, 2}, {1}]
    assert twins.texts == search.texts * 2
    for scorer in (match, match_by_words):
        existing, new = scorer(twins, None).values
        assert existing < new == 1


def test_a_copy_has_a_likeness_of_about_one_and_no_prior_work_gives_no_score():
    scores = likeness(search_for(TEXTS[3]), np.array([0]), np.eye(4)[[3]])[0]
    assert scores[3] == pytest.approx(1, abs=0.05) and scores[1] == 0
    assert likeness(search_for("early"), np.array([0]), np.zeros((1, 4)))[0, 3] < 0.3  # a word is no copy
    for scorer in (match, match_by_words):
        assert np.isnan(scorer(search_for(TEXTS[3], end=0), None).values).all()
        assert np.isfinite(scorer(search_for("the"), None).values).all()


def test_near_copies_cannot_flatter_the_lowest_third_and_small_parts_have_no_row():
    overlap = np.linspace(0.9, 0.3, 30)
    pairs = pa.table({"overlap": overlap, "dataset": ["big"] * 25 + ["small"] * 5})
    by_words = np.column_stack([overlap < 0.5, np.ones(30)])
    board = existence_board(pairs, {"bm25": by_words, "perfect": np.tile([0.0, 1.0], (30, 1))})
    rows = {(row["overlap"], row["scorer"]): row for row in board if row["dataset"] == ALL}
    assert [rows[third, "bm25"]["auroc"] for third in ("lowest", "middle", "highest")] == [0.5, 1, 1]
    assert rows[ALL, "bm25"]["ci_low"] < rows[ALL, "bm25"]["auroc"] < rows[ALL, "bm25"]["ci_high"]
    best = rows["lowest", "perfect"]
    assert (best["bm25"], best["gain_low"], best["gain_high"], best["n_pairs"]) == (0.5, 0.5, 0.5, 10)
    assert {row["dataset"] for row in board} == {ALL, "big"}
