from datetime import date, timedelta
from unittest.mock import patch

import bm25s
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Stemmer import Stemmer

from ideation_space_eval.encoding.pooling import unit
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.retrieval import lexical, search
from ideation_space_eval.retrieval.lexical import LexicalIndex
from ideation_space_eval.retrieval.methods import METHODS
from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.rules import PriorWork, keep_prior_work
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.tables.sources import PAPERS
from tests.sample import sample_rows

DAY = date(2024, 1, 1)


def tables(days, cutoffs, own=()):
    """From {paper: day}, {query: day} and (query, paper) pairs."""

    def dated(day):
        return None if day is None else DAY + timedelta(int(day))

    papers = PAPERS.of([{"paper_id": i, "published": dated(day)} for i, day in days.items()])
    queries = QUERIES.of([{"query_id": i, "cutoff": dated(day)} for i, day in cutoffs.items()])
    return papers, queries, OWN_VERSIONS.of([{"query_id": q, "doc_id": d} for q, d in own])


def one_query(scores_by_view, own=()):
    """A search in which each view gives the papers these scores."""
    papers, queries, own_versions = tables(
        dict.fromkeys(next(iter(scores_by_view.values())), 0), {"q": 0}, own
    )
    ids = papers["paper_id"].to_pylist()
    views = {
        view: np.array([[scores[i]] for i in ids], np.float32) for view, scores in scores_by_view.items()
    }
    query_views = dict.fromkeys(views, np.ones((1, 1), np.float32))
    return Search(papers, PriorWork.of(papers, queries, own_versions), [""], query_views, views)


def ranking(found, method, k):
    return found.papers["paper_id"].take(METHODS[method].rank(found, k)[0].papers).to_pylist()


def test_own_version_goes_before_the_cut():
    assert ranking(one_query({"whole": {"p7": 1, "a": 0.8, "b": 0.3}}, [("q", "p7")]), "dense", 2) == [
        "a",
        "b",
    ]


def test_ties_fall_by_descending_id_and_near_ties_are_none():
    assert ranking(one_query({"whole": {"a": 0.5, "b": 0.5, "c": 0.5}}), "dense", 2) == ["c", "b"]
    assert ranking(one_query({"whole": {"a": 0.9001, "b": 0.9}}), "dense", 2) == ["a", "b"]


def test_union_takes_turns_and_skips_repeats():
    orders = {"problem": "abcde", "method": "adbce", "findings": "edcba"}
    found = one_query({view: {i: -order.index(i) for i in order} for view, order in orders.items()})
    assert ranking(found, "facet-union", 4) == ["a", "e", "b", "d"]


def test_fusion_prefers_a_paper_that_both_lists_like():
    orders = {"words": "abcd", "whole": "dbca"}
    found = one_query({view: {i: -order.index(i) for i in order} for view, order in orders.items()})
    assert ranking(found, "hybrid", 4) == ["b", "d", "a", "c"]


@given(st.integers(0, 999), st.integers(1, 12), st.booleans(), st.sampled_from([7, 100, 1000]))
def test_top_k_equals_a_full_sort_of_what_the_rules_keep(seed, k, is_dated, tile):
    rng = np.random.default_rng(seed)
    days = {str(i): rng.integers(9) if is_dated else None for i in range(rng.integers(1, 400))}
    cutoffs = {f"q{i}": rng.integers(-1, 9) if is_dated else None for i in range(5)}
    papers, queries, own = tables(days, cutoffs, {(f"q{i}", str(rng.integers(len(days)))) for i in range(4)})
    paper_view, query_view = (rng.integers(-2, 3, (n, 4)).astype(np.float32) for n in (len(days), 5))
    found = Search(papers, PriorWork.of(papers, queries, own), [""] * 5, {"v": query_view}, {"v": paper_view})
    ids = papers["paper_id"].to_pylist()
    with patch.multiple(search, QUERIES_PER_TILE=3, PAPERS_PER_TILE=tile):
        tops = found.top("v", k)
    for row, hits in enumerate(tops):
        pairs = pa.table(
            {"query_id": [f"q{row}"] * len(ids), "doc_id": ids, "score": paper_view @ query_view[row]}
        )
        kept = keep_prior_work(pairs, papers, queries, own)[0].sort_by(
            [("score", "descending"), ("doc_id", "descending")]
        )
        assert [ids[paper] for paper in hits.papers] == kept["doc_id"].to_pylist()[:k]


def test_the_deadlines_own_day_is_prior_work_and_the_next_is_not():
    papers, queries, own = tables({"on": 5, "after": 6, "mine": 1}, {"q": 5}, [("q", "mine")])
    pairs = pa.table({"query_id": ["q"] * 4, "doc_id": ["on", "after", "mine", "absent"]})
    kept, removed = keep_prior_work(pairs, papers, queries, own)
    assert kept["doc_id"].to_pylist() == ["on"]
    assert {row["doc_id"]: row["reason"] for row in removed.to_pylist()} == {
        "after": "dated after the deadline",
        "mine": "the query's own version",
        "absent": "not in the corpus",
    }


@pytest.mark.parametrize("device", [None, "cpu"], ids=["NumPy", "PyTorch, as on a GPU"])
def test_transition_is_the_cosine_of_the_differences(monkeypatch, device):
    monkeypatch.setattr(search, "PAPERS_PER_TILE", 8)
    monkeypatch.setattr(search, "gpu", lambda: device)
    rng = np.random.default_rng(0)
    papers, queries, own = tables(dict.fromkeys(map(str, range(20)), 0), dict.fromkeys("abc", 0))
    q, p = (
        {f: unit(rng.normal(size=(n, 8))).astype(np.float32) for f in ("problem", "method", "findings")}
        for n in (3, 20)
    )
    p["method"][0] = p["problem"][0]
    expected = unit(q["method"] - q["problem"]) @ unit(p["method"] - p["problem"]).T
    for row, hits in enumerate(
        Search(papers, PriorWork.of(papers, queries, own), [""] * 3, q, p).top("problem_method", 20)
    ):
        assert np.allclose(hits.scores, expected[row, hits.papers], atol=1e-5) and len(hits.papers) == 20


def test_bm25_equals_bm25s(tmp_path, monkeypatch):
    monkeypatch.setattr(lexical, "TEXTS_PER_CHUNK", 40)
    papers, queries = (
        [f"{row['title']} {row['abstract']}" for row in sample_rows(n)] for n in ("papers", "submissions")
    )
    LexicalIndex.build(papers).save(tmp_path)
    options = {"stemmer": Stemmer("english"), "return_ids": False, "show_progress": False}
    oracle = bm25s.BM25()
    oracle.index(bm25s.tokenize(papers, **options), show_progress=False)
    expected = np.array([oracle.get_scores(words) for words in bm25s.tokenize(queries, **options)])
    assert np.allclose(LexicalIndex.load(tmp_path).scores(queries, 100), expected[:, :100], atol=1e-3)


def test_word_pairs_match_in_order_and_texts_without_terms_score_zero():
    index = LexicalIndex.build(["sparse nets", "nets sparse", "the"], pairs=True)
    assert (index.scores(["sparse net", "?"], 3, pairs=True) > 0).tolist() == [
        [True, False, False],
        [False] * 3,
    ]
    assert not LexicalIndex.build(["a"]).scores(["sparse nets"], 1).any()


def test_an_accent_is_read_alike_whether_composed_or_not():
    spellings = ["Schr\xf6dinger bridges", "Schro\u0308dinger bridges"]
    scores = LexicalIndex.build([*spellings, "dinger"]).scores(spellings, 3)
    assert (scores[:, :2] == scores[0, 0]).all() and not scores[:, 2].any()


def test_transitions_between_facets_of_unlike_widths_are_refused():
    papers, queries, own = tables({"a": 0}, {"q": 0})
    views = {
        facet: np.ones((1, n), np.float32) for facet, n in (("problem", 4), ("method", 8), ("findings", 4))
    }
    with pytest.raises(IdeationError, match=r"\[4, 8\] dimensions"):
        Search(papers, PriorWork.of(papers, queries, own), [""], views, views).top("problem_method", 1)
