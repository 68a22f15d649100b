"""An idea's title and abstract, from a PDF or a text file."""

import re
import sys
from pathlib import Path

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.limits import MAX_ABSTRACT_BYTES, MAX_PDF_BYTES

LONGEST_TITLE = 250  # characters; a longer first line is the text itself
_LABEL = r"(?i)\A[#*\s]*(?:{}[* ]*(?:[:.\n]|\Z)[*\s]*)?"


def read_idea_file(path: Path) -> tuple[str, str]:
    """`-` is standard input. A byte past the limit is enough to refuse a file, so no more is read."""
    with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
        return read_idea(file.read(MAX_PDF_BYTES + 1), str(path))


def read_idea(content: bytes, name: str) -> tuple[str, str]:
    """In a text file, the first line is the title and the rest the abstract."""
    if b"%PDF-" in content[:1024]:
        return _from_pdf(content, name)
    if len(content) > MAX_ABSTRACT_BYTES:
        raise IdeationError(
            f"{name} is no PDF, and has over {MAX_ABSTRACT_BYTES:,} bytes. Give only title and abstract."
        )
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise IdeationError(f"{name} is neither a PDF nor UTF-8 text. Save it as one of those.") from None
    text = _unlabelled("title", "\n".join(map(str.rstrip, text.splitlines())))
    first, _, rest = text.partition("\n")
    if len(first) > LONGEST_TITLE or rest[:1].islower() and not rest.startswith("abstract"):
        return "", text.strip()  # a paragraph, on one line or wrapped
    return first.strip("*# "), _unlabelled("abstract", rest).strip()


def _unlabelled(label: str, text: str) -> str:
    return re.sub(_LABEL.format(label), "", text)


def _from_pdf(content: bytes, name: str) -> tuple[str, str]:
    from ideation_space_eval.sources.pdf import read_title_and_abstract
    from ideation_space_eval.sources.pdf_lines import UnreadablePdf

    try:
        return read_title_and_abstract(content)
    except UnreadablePdf as reason:
        raise IdeationError(f"Cannot read {name}: {reason}. Give --title and --abstract instead.") from None
