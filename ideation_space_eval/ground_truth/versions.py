"""Finds a query's own preprint or published version, from title and abstract alone."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import pyarrow as pa

from ideation_space_eval.ground_truth.titles import TitleIndex
from ideation_space_eval.ground_truth.words import words
from ideation_space_eval.tables.queries import OWN_VERSIONS

SHORTEST_ABSTRACT = 20  # words; below this an abstract shows nothing either way
LIKE_ABSTRACTS = 8


def same_work(title: str, abstract: str, other_title: str, other_abstract: str) -> str | None:
    """What shows two papers to be versions of one work; None if nothing does."""
    ours, theirs = words(title), words(other_title)
    is_same_title = bool(ours) and "".join(ours) == "".join(theirs)
    pairs, other_pairs = _word_pairs(abstract), _word_pairs(other_abstract)
    if min(len(pairs), len(other_pairs)) < SHORTEST_ABSTRACT:
        return "same title" if is_same_title and len(ours) >= 6 and bool(pairs) else None
    wording = _overlap(pairs, other_pairs)
    if is_same_title and wording >= 0.05:
        return "same title"
    if wording >= 0.3:
        return "like abstract"
    if wording >= 0.15 and _overlap(set(ours), set(theirs)) >= 0.7:
        return "like title and abstract"
    return None


def own_versions(queries: pa.Table, index: TitleIndex, abstracts: Iterable[pa.Array]) -> pa.Table:
    """OWN_VERSIONS for QUERIES. `abstracts` is the corpus's column, in one or more pieces."""
    rows = queries.to_pylist()
    suspects = _suspects(queries, index)
    papers = index.at(row for found in suspects for row in found)
    texts = _take(abstracts, sorted(papers))
    return OWN_VERSIONS.of(
        [
            query | {"doc_id": papers[row].paper_id, "reason": reason}
            for query, found in zip(rows, suspects, strict=True)
            for row in found
            if (reason := same_work(query["title"], query["abstract"], papers[row].title, texts[row]))
        ]
    )


def _suspects(queries: pa.Table, index: TitleIndex) -> list[set[int]]:
    ids = queries["query_id"].to_pylist()
    same_id = index.rows_of("paper_id", ids)
    by_title = index.titled_in(queries["title"].to_pylist())
    by_abstract = index.worded_like(queries["abstract"].to_pylist(), LIKE_ABSTRACTS)
    return [
        {row for row, _, _ in sorted(titled, key=lambda found: -found[2])[:LIKE_ABSTRACTS]}
        | {*worded, *([same_id[query_id]] if query_id in same_id else [])}
        for query_id, titled, worded in zip(ids, by_title, by_abstract, strict=True)
    ]


def _take(pieces: Iterable[pa.Array], rows: list[int]) -> dict[int, str]:
    taken: list[str] = []
    start = 0
    for piece in pieces:
        own = rows[len(taken) : bisect_left(rows, start + len(piece))]
        taken += piece.take(pa.array([row - start for row in own], pa.int64())).to_pylist()
        start += len(piece)
    return dict(zip(rows, taken, strict=True))


@lru_cache(64)
def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(words(text)))


def _overlap(ours: set, theirs: set) -> float:
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)
