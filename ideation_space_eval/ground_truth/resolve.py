"""Matches raw reference strings to papers of the corpus."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

import pyarrow as pa

from ideation_space_eval.ground_truth.titles import BATCH, Paper, TitleIndex
from ideation_space_eval.ground_truth.words import fold, words
from ideation_space_eval.tables.ground_truth import SUBMISSION_REFERENCES

LONGEST_ENTRY = 6_000  # characters read of an entry; technical reports list hundreds of authors
_YEAR = re.compile(r"(?:19|20)(?<![\d/-]..)\d\d(?!\d|\.\d)")
# A colon is no boundary: what follows one is often the whole title of another paper.
_BOUNDARY = re.compile(r"([.,;?!\"“”()\[\]*]|''|\b(?:ar[xX]iv|In|(?:19|20)\d\d[a-z]?)\b)")
_URL = re.compile(r"https?://\S*")
_NOT_LETTER = re.compile(r"[^\w\0]+|_")


class Entry:
    """A reference as its letters, with the places where punctuation lets a title start or end."""

    def __init__(self, raw: str) -> None:
        self.text = _URL.sub(".", fold(raw[:LONGEST_ENTRY]))  # some styles print it before the title
        self.words = words(self.text)
        self.letters = "".join(self.words)
        self.years = [int(year) for year in _YEAR.findall(self.text)]

    @cached_property
    def boundaries(self) -> list[int]:
        fields = _NOT_LETTER.sub("", "\0".join(_BOUNDARY.split(self.text)).lower()).split("\0")
        return sorted({0, *accumulate(map(len, fields))})

    @cached_property
    def last_title_start(self) -> int:
        """A title starts before the year or straight after it. One that starts later is of a fused entry."""
        year = _YEAR.search(self.text)
        return len("".join(words(self.text[: year.end()]))) + 1 if year else len(self.letters)

    @cached_property
    def _word_ends(self) -> list[int]:
        return list(accumulate(map(len, self.words)))

    def sets_off(self, start: int, length: int) -> bool:
        return start in self.boundaries and start + length in self.boundaries

    def authors_found(self, paper: Paper, end: int) -> list[bool]:
        """For each of the paper's authors, whether the surname stands before letter `end`."""
        before = self.words[: bisect_right(self._word_ends, end)]
        return [name in before or (len(name) > 4 and name in self.letters[:end]) for name in paper.surnames]

    def years_from(self, paper: Paper) -> int:
        if not paper.published:
            return 0
        return min((abs(year - paper.published.year) for year in self.years), default=0)


def resolve(submissions: pa.Table, index: TitleIndex) -> pa.Table:
    """SUBMISSION_REFERENCES for the `reference_list` of each submission."""
    rows = [
        {"submission_id": submission["submission_id"], "position": position, "raw": raw or ""}
        for submission in submissions.select(["submission_id", "reference_list"]).to_pylist()
        for position, raw in enumerate(submission["reference_list"] or ())
    ]
    for row, match in zip(rows, match_references([row["raw"] for row in rows], index), strict=True):
        row["paper_id"], row["matched_by"] = match or (None, None)
    return SUBMISSION_REFERENCES.of(rows)


def match_references(references: Sequence[str], index: TitleIndex) -> Iterator[tuple[str, str] | None]:
    """For each reference, the paper's id and what matched it."""
    identified = index.identified_in(references)
    for start in range(0, len(references), BATCH):
        entries = [Entry(raw) for raw in references[start : start + BATCH]]
        ids = identified[start : start + BATCH]
        titled = [
            [row for row, letters, parts in found if parts > 1 or letters in entry.letters]
            for entry, found in zip(entries, index.titled_in([e.text for e in entries]), strict=True)
        ]
        papers = index.at(row for rows in (*titled, *ids) for row in rows)
        for entry, rows, own_ids in zip(entries, titled, ids, strict=True):
            by_id = [(papers[row], column) for row, column in own_ids.items()]
            yield _best_match(entry, [papers[row] for row in rows], by_id)


def _best_match(entry: Entry, titled: list[Paper], by_id: list[tuple[Paper, str]]) -> tuple[str, str] | None:
    # The title goes first because ids are mistyped, and the id in a fused entry may be the second paper's.
    if exact := [paper for paper in titled if _has_title(entry, paper)]:
        best = max(exact, key=lambda p: (len(p.letters), any(entry.authors_found(p, entry.last_title_start))))
        return best.paper_id, "title"
    for paper, column in by_id:
        if _bears_out_id(entry, paper):
            return paper.paper_id, column
    if near := [(likeness, paper) for paper in titled if (likeness := _near_title(entry, paper))]:
        return max(near, key=lambda pair: pair[0])[1].paper_id, "near title"
    return None


def _has_title(entry: Entry, paper: Paper) -> bool:
    start = entry.letters.find(paper.letters)
    if not (0 <= start <= entry.last_title_start and entry.sets_off(start, len(paper.letters))):
        return False
    length = len(paper.title.split())
    found = entry.authors_found(paper, start)
    is_by_them = any(found[:1]) or 2 * sum(found) > len(found)
    if is_by_them:
        return length > 3 or entry.years_from(paper) <= 3
    if not found or start == 0:
        return length > 3 or entry.years_from(paper) <= 1
    return length > 2 and entry.years_from(paper) <= 1 and (any(found) or length > 5)


def _bears_out_id(entry: Entry, paper: Paper) -> bool:
    """A mistyped id is another paper's, so the entry must agree in something more, if it says more."""
    title = set(words(paper.title))
    if 2 * len(title.intersection(entry.words)) > len(title) or len(entry.words) < 10:
        return entry.letters.find(paper.letters) <= entry.last_title_start
    found = entry.authors_found(paper, entry.last_title_start)
    return not found or found[0] or sum(found) > 2


def _near_title(entry: Entry, paper: Paper) -> float:
    """How like the paper's title some run of the entry's fields is; 0 unless it is the same paper."""
    found = entry.authors_found(paper, entry.last_title_start)
    # A group's follow-up has a like title and the same authors, but often another first one.
    is_by_them = found and paper.surnames[0] in entry.words[:6] and 2 * sum(found[:4]) > len(found[:4])
    if (found and not is_by_them) or entry.years_from(paper) > 2:
        return 0
    size, title = len(paper.letters), _triples(paper.letters)
    starts = [start for start in entry.boundaries if start <= entry.last_title_start][-20:]
    spans = (
        _triples(entry.letters[start:end])
        for start in starts
        for end in entry.boundaries
        if 0.7 * size < end - start < 1.4 * size
    )
    likeness = max((2 * len(title & span) / (len(title) + len(span)) for span in spans), default=0)
    return likeness if likeness >= (0.85 if found else 0.97) else 0


def _triples(letters: str) -> set[str]:
    return {letters[start : start + 3] for start in range(len(letters))}
