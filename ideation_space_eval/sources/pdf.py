"""From a paper's PDF to its text."""

import re
from collections.abc import Callable
from itertools import pairwise, takewhile

from ideation_space_eval.sources.pdf_lines import SOFT_HYPHEN, Line, UnreadablePdf, printed_lines
from ideation_space_eval.sources.reference_list import find_reference_list

ABSTRACT = re.compile(r"a ?bstract\b[ .:—–-]*", re.IGNORECASE)
AFTER_ABSTRACT = re.compile(
    r"([1I]\.? [A-Z].{0,60}|(?i:introduction|(keywords|index terms|ccs concepts)\b.*))"
)
HEADING = re.compile(r"\d(\.\d{1,2})*\.? [A-Z][^a-z]+")
OPEN_ADDRESS = re.compile(r"(https?:|www\.|\b10\.\d{4,}/)\S*$|\b(abs/\d*\.?|arXiv:\d*\.?|doi: 10\.)$")


def read_pdf(pdf: bytes) -> tuple[str, list[str]]:
    """The body, with one paragraph or heading a line, and the entries of the reference list."""
    lines = printed_lines(pdf)
    join = _joiner(lines)
    end, entries = find_reference_list(lines)
    return "\n".join(map(join, _paragraphs(lines[:end]))), [join(entry) for entry in entries]


def read_title_and_abstract(pdf: bytes) -> tuple[str, str]:
    """The title is the largest type above the abstract, which runs from its heading to the next."""
    lines = printed_lines(pdf)
    join = _joiner(lines)
    start = next((at for at, line in enumerate(lines) if line.page < 2 and ABSTRACT.match(line.text)), 0)
    if not start:
        raise UnreadablePdf("the PDF has no title with a heading 'Abstract' below it")
    largest = max(line.size for line in lines[:start])
    # A line of small capitals is a fifth smaller.
    title = join(
        [line for line in lines[:start] if line.size > (0.75 if line.text.isupper() else 0.95) * largest]
    )
    below = list(takewhile(lambda line: not AFTER_ABSTRACT.fullmatch(line.text), lines[start : start + 60]))
    return title, ABSTRACT.sub("", join(below), count=1)


def _paragraphs(lines: list[Line]) -> list[list[Line]]:
    paragraphs = [lines[:1]]
    for above, line in pairwise(lines):
        step = above.baseline - line.baseline
        is_new_column = line.page != above.page or step < 0
        is_apart = above.text[-1] in ".?!" if is_new_column else step > 1.45 * max(line.size, above.size)
        is_heading = HEADING.fullmatch(line.text) or HEADING.fullmatch(above.text) and not line.text.isupper()
        if is_apart or is_heading or is_new_column and abs(line.size - above.size) > 1:
            paragraphs.append([])
        paragraphs[-1].append(line)
    return paragraphs


def _joiner(document: list[Line]) -> Callable[[list[Line]], str]:
    """Joins lines. The paper's own words tell whether the hyphen at a line's end belongs to the word."""
    text = " ".join(line.text for line in document).lower()
    words = set(re.findall(r"\w+", re.sub(rf"\b\w+{SOFT_HYPHEN} \w+", "", text)))
    compounds = {pair for word in re.findall(r"[\w-]+", text) for pair in pairwise(word.split("-"))}

    def ending(before: str, above: str, below: str) -> str:
        is_address = OPEN_ADDRESS.search((before + above)[-500:])
        if not above.endswith(SOFT_HYPHEN):
            is_open = is_address and (above[-1] in "/=_?:" or above[-1] == "." and not below[0].isupper())
            is_dash = above[-1] in "-–" and above[-2:-1] != " "
            return above if is_dash or is_open and not below.startswith("arXiv:") else f"{above} "
        head, tail = re.split(r"\W", above[:-1])[-1].lower(), re.split(r"\W", below)[0].lower()
        are_words = min(len(head), len(tail)) > 3 and {head, tail} <= words
        is_compound = (
            (head, tail) in compounds or are_words or below[0].isupper() and not above[-3:].isupper()
        )
        keeps_hyphen = is_address or (is_compound and head + tail not in words)
        return f"{above[:-1]}-" if keeps_hyphen else above[:-1]

    def join(lines: list[Line]) -> str:
        parts: list[str] = []
        for above, below in pairwise(lines):
            parts.append(ending("".join(parts[-3:]), above.text, below.text))
        return "".join(parts + [line.text for line in lines[-1:]]).replace(SOFT_HYPHEN, "-")

    return join
