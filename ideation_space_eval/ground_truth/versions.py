"""Finds a query's own preprint or published version, from title and abstract alone."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from math import sqrt

import pyarrow as pa

from ideation_space_eval.ground_truth.titles import Paper, TitleIndex, coined_name
from ideation_space_eval.ground_truth.words import words
from ideation_space_eval.tables.queries import OWN_VERSIONS

SHORTEST_ABSTRACT = 10  # content words; below this an abstract shows nothing either way
SHORTEST_TITLE = 4  # content words, where the title is all that there is to go by
SUSPECTS = 8  # compared with a query, by title and again by abstract
# Function words, and what every abstract says. Words count by their first six letters.
_COMMON = frozenset(
    """a about across also an and approa are as at based be been being betwee both but by can compar demons do
    does each existi experi extens for from furthe has have howeve in into introd is it its method more most
    new not novel of on or other our outper over paper perfor presen propos recent result show signif state
    such than that the their them these they this throug to toward two under use used using variou via we
    well when where which while with withou work""".split()  # noqa: SIM905 (a list would take 90 lines)
)


class Wording:
    """A text's content words, and their pairs."""

    def __init__(self, text: str) -> None:
        plain = words(text)
        stems = [word[:6].removesuffix("s") for word in plain if word[:6] not in _COMMON]
        self.letters, self.words, self.pairs = "".join(plain), set(stems), set(pairwise(stems))


_wording = lru_cache(64)(Wording)  # a query is compared with several papers in a row


def same_work(title: str, abstract: str, other_title: str, other_abstract: str) -> str | None:
    """What shows two papers to be versions of one work; None if nothing does."""
    heading, text, other_heading, other_text = map(_wording, (title, abstract, other_title, other_abstract))
    is_same_title = bool(heading.letters) and heading.letters == other_heading.letters
    if min(len(text.words), len(other_text.words)) < SHORTEST_ABSTRACT:
        if text.letters and text.letters == other_text.letters and is_same_title:
            return "same title"
        # A query with no abstract is a search for papers so titled, unless the title is a long one.
        least = SHORTEST_TITLE if text.letters else 2 * SHORTEST_TITLE
        return "same title" if is_same_title and len(heading.words) >= least else None
    likeness = (_cosine(text.words, other_text.words) + _cosine(text.pairs, other_text.pairs)) / 2
    if is_same_title:
        return "same title" if likeness >= 0.1 or len(heading.words) > SHORTEST_TITLE else None
    if likeness >= 0.4:
        return "like abstract"
    titles = _cosine(heading.words, other_heading.words)
    name, other_name = (words(full.partition(":")[0]) for full in (title, other_title))
    if name and name == other_name and titles >= 0.4 and likeness >= 0.2:
        return "same name and like abstract"
    return "like title and abstract" if likeness >= 0.25 and likeness + titles / 4 >= 0.47 else None


def word_overlap(text: str, other: str) -> float:
    """The cosine between two texts' sets of content words."""
    return _cosine(Wording(text).words, Wording(other).words)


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
            if (reason := _reason(query, papers[row], texts[row]))
        ]
    )


def _reason(query: dict[str, str], paper: Paper, abstract: str) -> str | None:
    reason = same_work(query["title"], query["abstract"], paper.title, abstract)
    if reason or query["query_id"] != paper.paper_id:
        return reason
    # Queries and papers may be numbered separately, so an equal id only lowers the bar.
    overlap = word_overlap(f"{query['title']} {query['abstract']}", f"{paper.title} {abstract}")
    is_same_title = words(query["title"]) == words(paper.title) != []
    return "same id and like text" if is_same_title or overlap >= 0.4 else None


def _suspects(queries: pa.Table, index: TitleIndex) -> list[set[int]]:
    ids, titles = queries["query_id"].to_pylist(), queries["title"].to_pylist()
    same_id = index.rows_of("paper_id", ids)
    by_title = map(list, index.titled_in(titles))
    by_abstract = index.worded_like(queries["abstract"].to_pylist(), SUSPECTS)
    by_name = index.named(filter(None, map(coined_name, titles)))
    suspects = []
    for query_id, title, titled, worded in zip(ids, titles, by_title, by_abstract, strict=True):
        own = "".join(words(title))
        found = {row for row, letters, _ in titled if letters == own}
        found.update(row for row, _, _ in sorted(titled, key=lambda paper: -paper[2])[:SUSPECTS])
        found.update(by_name.get(coined_name(title) or "", ()))
        suspects.append(found.union(worded, [same_id[query_id]] if query_id in same_id else []))
    return suspects


def _take(pieces: Iterable[pa.Array], rows: list[int]) -> dict[int, str]:
    taken: list[str] = []
    start = 0
    for piece in pieces:
        own = rows[len(taken) : bisect_left(rows, start + len(piece))]
        taken += piece.take(pa.array([row - start for row in own], pa.int64())).to_pylist()
        start += len(piece)
    return dict(zip(rows, taken, strict=True))


def _cosine(ours: set, theirs: set) -> float:
    return len(ours & theirs) / max(sqrt(len(ours) * len(theirs)), 1)
