"""The sentences in which a paper's body cites each of its references."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from ideation_space_eval.encoding.roles import split_sentences
from ideation_space_eval.ground_truth.markers import Bibliography, Marker, plain
from ideation_space_eval.ground_truth.words import fold

REACH = 400  # characters kept on each side of a marker: a converted table can be one endless "sentence"
_HEADING = re.compile(
    r"#{1,6} +(?P<marked>.{1,150})|(?P<numbered>\d{1,2}(?:\.\d{1,2}){0,3}\.? +[A-Z][^.]{2,80})"
)
_SUBSECTION = re.compile(r"\W{0,4}\d{1,2}\.\d")
_SECTION = re.compile(r"\W{0,4}(?:\d{1,2}|[IVX]{1,4})\.? ")
_HAS_MARKER = re.compile(r"\[|(?:19|20)\d\d")


@dataclass(frozen=True)
class Passage:
    text: str
    marker: str  # as printed
    section: str  # the heading, then the subheading if there is one
    company: int  # how many papers the same bracket cites, this one included
    place: int  # how many citing sentences come before it
    context: str  # the passage amid the text around it


def sentences(text: str) -> Iterator[tuple[str, str]]:
    """Each sentence with its headings. Wrapped lines are joined; table rows and list items stay apart."""
    section = subsection = ""
    is_numbered = False
    lines: list[str] = []
    for line in [*map(str.strip, text.splitlines()), ""]:
        heading = _HEADING.fullmatch(line)
        if lines and (heading or not line or line.startswith(("|", "- ", "* ", "["))):
            paragraph = " ".join(" ".join(lines).split())
            for sentence in split_sentences(paragraph.replace("</tr>", "\n")):
                yield sentence, " > ".join(filter(None, (section, subsection)))
            lines = []
        if heading:
            name = (heading["marked"] or heading["numbered"]).strip("* ")
            is_numbered |= bool(_SECTION.match(name))
            is_top = _SECTION.match(name) or not (is_numbered or _SUBSECTION.match(name))
            section, subsection = (name, "") if is_top else (section, name)
        elif line:
            lines.append(line)


def citing_passages(body: str, bibliography: Bibliography) -> dict[int, list[Passage]]:
    """By the reference's position. Accents are dropped from the passages."""
    passages = defaultdict(list)
    split = list(sentences(fold(plain(body))))
    whole = " ".join(sentence for sentence, _ in split)
    starts = accumulate((len(sentence) + 1 for sentence, _ in split), initial=0)
    cited = (
        (sentence, section, start, markers)
        for (sentence, section), start in zip(split, starts, strict=False)
        if _HAS_MARKER.search(sentence)
        and (markers := [*bibliography.author_year(sentence), *bibliography.numbered(sentence)])
    )
    for place, (sentence, section, start, markers) in enumerate(cited):
        seen = set()
        for group in _groups(sentence, sorted(markers, key=lambda marker: marker.start)):
            for marker in group:
                if marker.position is not None and marker.position not in seen:
                    seen.add(marker.position)
                    text = sentence[max(marker.start - REACH, 0) : marker.end + REACH]
                    printed = sentence[marker.start : marker.end]
                    context = whole[max(start + marker.start - REACH, 0) : start + marker.end + REACH]
                    passages[marker.position].append(
                        Passage(text, printed, section, len(group), place, context)
                    )
    return passages


def _groups(sentence: str, markers: list[Marker]) -> list[list[Marker]]:
    """Runs of markers with only punctuation, or the particle of a name, between them."""
    groups: list[list[Marker]] = []
    for marker in markers:
        gap = sentence[groups[-1][-1].end : marker.start] if groups else ""
        if groups and (not gap.strip(" ,;()[]") or (gap.startswith(";") and len(gap) < 16)):
            groups[-1].append(marker)
        else:
            groups.append([marker])
    return groups
