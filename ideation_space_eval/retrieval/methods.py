"""The built-in ways to rank. A new one is a function and an entry in `METHODS`."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from ideation_space_eval.encoding.roles import FACETS
from ideation_space_eval.retrieval.search import TRANSITIONS, Hits, Search
from ideation_space_eval.retrieval.words import TERM_INDEXES

Rank = Callable[[Search, int], list[Hits]]

FUSION_OFFSET = 60  # Cormack, Clarke and Buettcher, 2009
FUSION_DEPTH = 1000


def single(index: str) -> Rank:
    return lambda search, k: search.top(index, k)


def fused(*indexes: str) -> Rank:
    """Reciprocal rank fusion."""

    def fuse(search: Search, lists: tuple[Hits, ...], k: int) -> Hits:
        papers, places = np.unique(np.concatenate([hits.papers for hits in lists]), return_inverse=True)
        votes = np.concatenate([1 / (FUSION_OFFSET + 1 + np.arange(len(hits.papers))) for hits in lists])
        return search.ordered(papers, np.bincount(places, votes), k)

    def rank(search: Search, k: int) -> list[Hits]:
        tops = (search.top(index, max(k, FUSION_DEPTH)) for index in indexes)
        return [fuse(search, lists, k) for lists in zip(*tops, strict=True)]

    return rank


def interleaved(*indexes: str) -> Rank:
    """The paper's union, filled to k: the lists take turns, skipping repeats. Scores are never fused."""

    def interleave(lists: tuple[Hits, ...], k: int) -> Hits:
        turns = zip_longest(*(hits.papers for hits in lists))
        papers = list(dict.fromkeys(paper for turn in turns for paper in turn if paper is not None))[:k]
        return Hits(np.array(papers, int), 1 / np.arange(1, len(papers) + 1))

    def rank(search: Search, k: int) -> list[Hits]:
        return [
            interleave(lists, k) for lists in zip(*(search.top(index, k) for index in indexes), strict=True)
        ]

    return rank


def most_cited(search: Search, k: int) -> list[Hits]:
    """Blind to the query: what any system that reads citations must beat."""
    assert search.graph
    limits = enumerate(zip(search.prior_work.ends.tolist(), search.prior_work.own, strict=True))
    return [search.best(search.masked(search.graph.counts(end, own), row), k) for row, (end, own) in limits]


@dataclass(frozen=True)
class Method:
    rank: Rank | None  # None for the learned ranker, whose weights the system names
    needs: tuple[str, ...]  # of the keys of TERM_INDEXES, "vectors", "facets", "transitions" and "citations"
    takes_input: bool = False  # whether it can read the title or the abstract alone, as in `dense:title`
    requires_graph: bool = False  # the others that need citations make do with none
    requires_heads: bool = False  # the others that need facets make do without


METHODS = {
    "bm25": Method(single("words"), ("words",), takes_input=True),
    "dense": Method(single("whole"), ("vectors",), takes_input=True),
    "hybrid": Method(fused("words", "whole"), ("words", "vectors"), takes_input=True),
    **{facet: Method(single(facet), ("facets",)) for facet in FACETS},
    **{name.replace("_", "-"): Method(single(name), ("facets", "transitions")) for name in TRANSITIONS},
    "trained": Method(single("trained"), ("vectors", "facets"), requires_heads=True),
    "facet-union": Method(interleaved(*FACETS), ("facets",)),
    "transitions": Method(interleaved(*TRANSITIONS), ("facets", "transitions")),
    "best": Method(None, (*TERM_INDEXES, "citations", "vectors")),
    "best-text": Method(None, (*TERM_INDEXES, "vectors")),
    "best-lexical": Method(None, (*TERM_INDEXES, "citations")),
    "popularity": Method(most_cited, ("citations",), requires_graph=True),
}
