"""Reads citation markers, such as `Lee et al., 2023a` and `[3-5]`, and says which references they mean."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ideation_space_eval.ground_truth.words import fold, words

LONGEST_RANGE = 30
MOST_NAMESAKES = 100  # entries with one first author and year; each marker is held against them all
_NAME = r"[A-Z][\w'’-]{1,30}"
_YEAR = r"(?:19|20)\d\d"
# Every repeat is bounded, so that a search is linear in the text.
_AUTHOR_YEAR = re.compile(
    rf"\b(?P<first>{_NAME})"
    rf"(?:(?P<others>,? ?et\.? ?al\b\.?)| (?:and|\\?&|&amp;) (?:\w{{1,12}} ){{0,2}}?(?P<second>{_NAME}))?"
    rf"[ ,(\[\\]{{1,5}}(?P<years>{_YEAR}[a-z]?\b(?:[,;] ?(?:{_YEAR}[a-z]?\b|[a-z](?=[,;)\]]))){{0,12}})"
)
_BRACKET = re.compile(r"(?<!\\in )\[([\w+ ,;–—-]{1,120})\\?\]")
_RANGE = re.compile(r"(\d{1,4}) ?[–—-]{1,2} ?(\d{1,4})")
_LABEL = re.compile(r"[\s*-]{0,4}(?:\[([\w+ ]{1,12})\]|(\d{1,3})\.\s)\s{0,4}")
_ENTRY_YEAR = re.compile(rf"(?<![\w/:-])({_YEAR})([a-z]?)(?![\w/–-]|\.\d)")
_AUTHORS_END = re.compile(r"(?<=\w\w)(?<!Jr)(?<!St)\.|[(“\":]|\d")
_BETWEEN_AUTHORS = re.compile(r",|;| and | & |\bet al\b")
_LINK = re.compile(r"\[((?:[^\[\]\\]|\\.){0,200})\]\(#[\w.-]{0,40}\)")
_ESCAPE = re.compile(r"\\(?:left|right)?(?=[()\[\]&])|\^(?=\{?\+)")


@dataclass(frozen=True)
class Marker:
    start: int
    end: int
    position: int | None  # of the reference; None if the list has none, or several, that fit


def plain(text: str) -> str:
    """The text without the links and escapes that converters wrap around markers."""
    return _ESCAPE.sub("", _LINK.sub(r"\1", text))


class Bibliography:
    """A reference list, filed by label and by first author and year."""

    def __init__(self, references: Sequence[str], papers: Mapping[int, str] | None = None) -> None:
        """`papers` says what the positions resolve to, so that a paper listed twice is no ambiguity."""
        self._papers = papers or {}
        self.labels: dict[str, int] = {}
        self._by_author: dict[tuple[str, str], list[tuple[int, str, list[str]]]] = defaultdict(list)
        self._letters = ["".join(words(raw)) for raw in references]
        for position, raw in enumerate(fold(plain(raw)) for raw in references):
            if label := _LABEL.match(raw):
                self.labels.setdefault((label[1] or label[2]).replace(" ", ""), position)
                raw = raw[label.end() :]
            if authors := _surnames(raw):
                # A venue's name may give the year first, and without the letter.
                suffixes = dict(sorted(_ENTRY_YEAR.findall(raw)))
                for year, suffix in suffixes.items():
                    self._by_author[authors[0], year].append((position, suffix, authors))

    def numbered(self, text: str) -> Iterator[Marker]:
        for bracket in _BRACKET.finditer(text) if self.labels else ():
            labels = list(_labels(bracket[1]))
            if "0" in labels and "0" not in self.labels:  # an interval, such as [0, 1]
                continue
            yield from (Marker(*bracket.span(), self.labels[key]) for key in labels if key in self.labels)

    def author_year(self, text: str) -> Iterator[Marker]:
        """`text` must be folded."""
        for marker in _AUTHOR_YEAR.finditer(text):
            year = ""
            for part in re.split("[,;] ?", marker["years"]):
                year, suffix = (part[:4], part[4:]) if part[0].isdigit() else (year, part)
                yield Marker(*marker.span(), self._meant(marker, year, suffix))

    def _meant(self, marker: re.Match[str], year: str, suffix: str) -> int | None:
        second = words(marker["second"] or "")[-1:]
        filed = self._by_author.get((words(marker["first"])[-1], year), [])
        if not filed and second:  # "with Adam and Smith (2020)"
            filed, second = self._by_author.get((second[0], year), []), []
        if len(filed) > MOST_NAMESAKES:
            return None
        fitting = [entry for entry in filed if entry[1] == suffix] or [e for e in filed if not e[1]]
        if not fitting and not suffix:
            fitting = filed
        if len(fitting) > 1:
            fitting = [e for e in fitting if _has_form(e[2], second, bool(marker["others"]))] or fitting
        if len(fitting) > 1 and suffix and not any(entry[1] for entry in filed):
            fitting = fitting[ord(suffix) - ord("a") :][:1]  # the list leaves the letters out
        fitting = list({self._papers.get(entry[0], entry[0]): entry for entry in fitting}.values())
        if len(fitting) > 1:
            name = "".join(words(marker.string[max(marker.start() - 40, 0) : marker.start()])[-1:])
            fitting = [entry for entry in fitting if len(name) > 2 and name in self._letters[entry[0]]]
        return fitting[0][0] if len(fitting) == 1 else None


def _has_form(authors: list[str], second: list[str], has_others: bool) -> bool:
    return len(authors) > 2 if has_others else authors[1:] == second


def _labels(inside: str) -> Iterator[str]:
    for part in re.split("[,;]", inside):
        span = _RANGE.fullmatch(part.strip())
        if span and int(span[2]) - int(span[1]) <= LONGEST_RANGE:
            yield from map(str, range(int(span[1]), int(span[2]) + 1))
        else:
            yield part.replace(" ", "")


def _surnames(entry: str) -> list[str]:
    """The last word of each of the first authors, initials aside. `et al.` counts as two more."""
    head = _AUTHORS_END.split(entry[:300], 1)[0]
    is_surname_first = re.match(r"[^,.]+, [A-Z]\.", head)
    surnames = []
    for author in _BETWEEN_AUTHORS.split(head):
        if is_surname_first and re.match(r" (?:[A-Z]\.[ -]?)+ \w\w", author):  # "Lee, D. The title"
            break
        parts = [part for part in author.replace(".", " ").split() if part not in ("Jr", "II", "III")]
        spelt = [part for part in parts if not part.isupper()] or [p for p in parts if len(p) > 2]
        surnames += words(" ".join(spelt))[-1:]
    if surnames and "et al" in head:
        surnames += ["", ""]
    return surnames
