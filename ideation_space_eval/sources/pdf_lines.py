"""A PDF's printed lines, without margin numbers, page numbers and running headers."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from ctypes import c_double
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from math import isfinite
from statistics import median

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.limits import MAX_PAGES, MAX_PDF_BYTES

SOFT_HYPHEN = "\x02"  # what PDFium puts for a hyphen that ends a line
# TeX draws an accent as a character of its own, and PDFium moves it away from its letter.
ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_PDFIUM = threading.Lock()  # PDFium is not thread-safe


class UnreadablePdf(IdeationError):
    """Its message is a reason in a few words, the same for all such files."""


@dataclass(frozen=True)
class Line:
    """Lengths are in points, from the page's lower left corner."""

    text: str
    page: int
    left: float
    baseline: float
    size: float


def printed_lines(pdf: bytes) -> list[Line]:
    if len(pdf) > MAX_PDF_BYTES:
        raise UnreadablePdf(f"the PDF is larger than {MAX_PDF_BYTES >> 20} MiB")
    try:
        with _PDFIUM, pdfium.PdfDocument(pdf) as document:
            if len(document) > MAX_PAGES:
                raise UnreadablePdf(f"the PDF has more than {MAX_PAGES:,} pages")
            lines: list[Line] = []
            for number, page in enumerate(document):
                lines += _page_lines(page.get_textpage(), number)
                page.close()
    except pdfium.PdfiumError:
        raise UnreadablePdf("the PDF is damaged or locked") from None
    if not lines:
        raise UnreadablePdf("the PDF has no text")
    return _without_running_heads(lines)


def _page_lines(page: pdfium.PdfTextPage, number: int) -> Iterator[Line]:
    # Read one by one, since only then is a character's place in the string its index on the page.
    codes = (raw.FPDFText_GetUnicode(page.raw, index) for index in range(page.count_chars()))
    characters = "".join(chr(code) if code <= 0x10FFFF else " " for code in codes)
    pieces = list(re.finditer(rf"\S[^\r\n{SOFT_HYPHEN}]*{SOFT_HYPHEN}?", characters))
    margin_numbers = _margin_numbers(page, pieces)
    line = None
    for piece in pieces:
        start = margin_numbers.get(piece.start(), piece.start())
        text = _with_accents_in_place(page, characters[start : piece.end()], start)
        if not text or text.isdigit():
            continue
        new = Line(text, number, page.get_charbox(start, loose=True)[0], *_baseline_and_size(page, start))
        # Turned on its side, as arXiv's stamp is, or placed nowhere by a damaged file.
        if new.size < 1 or not isfinite(new.left + new.baseline):
            continue
        if line and abs(new.baseline - line.baseline) < line.size / 2 and new.left > line.left:
            space = "" if text[0] in ",.;:)" else " "
            line = replace(line, text=line.text + space + text)
            continue
        if line:
            yield line
        line = new
    if line:
        yield line


def _baseline_and_size(page: pdfium.PdfTextPage, index: int) -> tuple[float, float]:
    matrix, x, y = raw.FS_MATRIX(), c_double(), c_double()
    raw.FPDFText_GetMatrix(page.raw, index, matrix)
    raw.FPDFText_GetCharOrigin(page.raw, index, x, y)
    return y.value, raw.FPDFText_GetFontSize(page.raw, index) * abs(matrix.d)


def _margin_numbers(page: pdfium.PdfTextPage, pieces: list[re.Match[str]]) -> dict[int, int]:
    """Where the text starts in each line that opens with its own number, by where the number starts."""
    numbered = [
        (piece.start(), found) for piece in pieces if (found := re.match(r"(\d{1,4}) +(?=\S)", piece[0]))
    ]
    in_sequence = sum(int(b[1]) == int(a[1]) + 1 for (_, a), (_, b) in pairwise(numbered))
    if in_sequence < max(3, len(pieces) / 3):
        return {}
    edge = median(page.get_charbox(start + found.end(1) - 1)[2] for start, found in numbered)
    return {start: start + found.end() for start, found in numbered if page.get_charbox(start)[0] < edge}


def _with_accents_in_place(page: pdfium.PdfTextPage, text: str, start: int) -> str:
    if ACCENTS.keys() & set(text) and len(text) < 500:
        boxes = [page.get_charbox(start + index, loose=True) for index in range(len(text))]
        letters = [index for index, char in enumerate(text) if char not in ACCENTS and char != " "]
        marks = dict.fromkeys(letters, "")
        for index in (index for index, char in enumerate(text) if char in ACCENTS):
            middle = (boxes[index][0] + boxes[index][2]) / 2
            for under in (
                at for at in letters if boxes[at][0] < middle < boxes[at][2] and text[at].isalpha()
            ):
                marks[under] += ACCENTS[text[index]]
        parts = []
        for before, at in pairwise([*letters[:1], *letters]):
            between = text[before + 1 : at]
            if " " in between and (between == " " or boxes[at][0] - boxes[before][2] > 1):
                parts.append(" ")
            parts.append(text[at].replace("ı", "i") + marks[at] if marks[at] else text[at])
        text = "".join(parts)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return " ".join(re.sub(r"[\x00\x01\x03-\x1f]", " ", unicodedata.normalize("NFKC", text)).split())


def _without_running_heads(lines: list[Line]) -> list[Line]:
    def place(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text), round(line.baseline)

    # A page's outermost lines, if they stand in the same place on many other pages.
    pages = [
        sorted(page, key=lambda line: line.baseline) for _, page in groupby(lines, lambda line: line.page)
    ]
    repeats = Counter(spot for page in pages for spot in {place(line) for line in page[:2] + page[-2:]})
    return [line for line in lines if repeats[place(line)] < max(2, len(pages) / 3)]
