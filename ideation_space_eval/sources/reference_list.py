"""Finds a paper's reference list among its printed lines, and splits it into entries."""

import re
from collections import Counter
from itertools import pairwise, takewhile
from statistics import median

from ideation_space_eval.sources.pdf_lines import Line

HEADING = re.compile(
    r"(\d{1,2}\.? )?(r ?eferences?|b ?ibliography|literature cited|works cited):?", re.IGNORECASE
)
APPENDIX = re.compile(
    r"(?i:([A-Z]\.? )?(appendix|appendices|supplementary materials?)\b.{0,80})"
    r"|[A-Z](\.\d)?\.? [A-Z][A-Z :-]{5,}"
)
CAPTION = re.compile(r"(Figure|Table|Algorithm) \d")
LABEL = re.compile(r"\[(\d{1,4})\]|(\d{1,3})\. ")
YEAR = re.compile(r"\b(19|20)\d\d")


def find_reference_list(lines: list[Line]) -> tuple[int, list[list[Line]]]:
    """The index of the list's heading, and each entry's lines. Without a list: the end, and no entries."""
    headings = [index for index, line in enumerate(lines) if HEADING.fullmatch(line.text)]
    # A table can have a column of that name, and an appendix a list of its own.
    lists = [(start, _entries(lines[start + 1 : end])) for start, end in pairwise([*headings, len(lines)])]
    return max([(len(lines), []), *lists], key=lambda found: sum(map(_has_year, found[1])))


def _has_year(entry: list[Line]) -> bool:
    return any(YEAR.search(line.text) for line in entry)


def _entries(lines: list[Line]) -> list[list[Line]]:
    if not lines:
        return []
    size = median(line.size for line in lines[:10])
    lines = list(takewhile(lambda line: line.size < 1.12 * size and not APPENDIX.fullmatch(line.text), lines))
    starts = _numbered(lines) or _outdented(lines) or _spaced(lines)
    entries = (_adjacent(lines[start:end]) for start, end in pairwise([*starts, len(lines)]))
    return [entry for entry in entries if not CAPTION.match(entry[0].text)]


def _numbered(lines: list[Line]) -> list[int]:
    starts, last = [], 0
    for index, line in enumerate(lines):
        if (label := LABEL.match(line.text)) and 0 < int(label[1] or label[2]) - last < 4:
            starts.append(index)  # a label or two may be unreadable, and must not cost the rest
            last = int(label[1] or label[2])
    return starts if starts[:1] == [0] else []


def _outdented(lines: list[Line]) -> list[int]:
    """Entries under a hanging indent start at the margin. Each column has its own."""
    margins = Counter(
        round(line.left) for line, following in pairwise(lines) if 5 < following.left - line.left < 30
    )
    usual = {left for left, count in margins.items() if count >= max(margins.values()) / 10}
    usual = {left for left in usual if not usual & set(range(left - 30, left - 4))}
    near = {left + offset for left in usual for offset in range(-2, 3)}
    return [index for index, line in enumerate(lines) if round(line.left) in near]


def _spaced(lines: list[Line]) -> list[int]:
    """Without labels or indents, an entry starts below a gap, or else after a full stop."""
    if not lines:
        return []
    steps = [above.baseline - line.baseline for above, line in pairwise(lines)]
    closest = min((step for step in steps if step > 0), default=0)
    has_gaps = any(step > 1.2 * closest for step in steps)
    return [0] + [
        index + 1
        for index, step in enumerate(steps)
        if (step > 1.2 * closest if has_gaps and step > 0 else lines[index].text.endswith("."))
    ]


def _adjacent(entry: list[Line]) -> list[Line]:
    """Leaves out a footnote, figure or table that follows the entry."""
    kept = entry[:1]
    for above, line in pairwise(entry):
        step = above.baseline - line.baseline
        is_new_column = line.page != above.page or step < 0
        if step > 2.5 * above.size and not is_new_column:
            break
        if (
            is_new_column
            and line.page != above.page
            and _is_float(line, entry[0])
            and above.text.endswith(".")
        ):
            break
        kept.append(line)
    return kept


def _is_float(line: Line, first: Line) -> bool:
    return abs(line.size - first.size) > 0.5 or line.left - first.left > 30
