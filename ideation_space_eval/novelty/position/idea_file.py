"""An idea's title and abstract, from a PDF or a text file."""

import codecs
import re

from ideation_space_eval.errors import IdeationError

LONGEST_TITLE = 250  # characters; a longer first line is the text itself
_LABEL = r"(?i)\A[#*\s]*(?:{}[* ]*(?:[:.\n]|\Z)[*\s]*)?"


def read_idea(content: bytes, name: str) -> tuple[str, str]:
    """In a text file, the first line is the title and the rest the abstract."""
    if b"%PDF-" in content[:1024]:
        return _from_pdf(content, name)
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError:
        raise IdeationError(f"{name} is neither a PDF nor UTF-8 text. Save it as one of those.") from None
    text = _unlabelled("title", "\n".join(text.splitlines()))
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
