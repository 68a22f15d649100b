"""From what is stored of a submission to its line in a submissions file."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.openreview.notes import content, decision, replies, review
from ideation_space_eval.sources.openreview.pdfs import pdf_record, stored_pdf
from ideation_space_eval.sources.pdf import read_pdf
from ideation_space_eval.sources.pdf_lines import UnreadablePdf
from ideation_space_eval.sources.raw_store import RawStore
from ideation_space_eval.workspace.files import atomic

MIN_ABSTRACT_WORDS = 5


def submission_record(store: RawStore, id: str, pdf_texts: Path) -> dict[str, Any] | str:
    """The submission, or why it cannot be used. Each PDF's text is kept in the folder `pdf_texts`."""
    stored = store.get("forum", id)
    if not stored:
        return "the venue does not list this id"
    note = json.loads(stored)
    # As they were beside the PDF: a revision would change the query, and buy all its labels again.
    heading = _heading(pdf_record(store, id)) or _heading(content(note))
    if not heading:
        return "the title or abstract is a placeholder"
    pdf = stored_pdf(store, id)
    text = _text(pdf, pdf_texts) if isinstance(pdf, Path) else pdf
    if isinstance(text, str):
        return text
    reviews = [review(reply) for reply in replies(note, "Official_Review")]
    return {"id": id, **heading, "decision": decision(note), "reviews": reviews, **text}


def _heading(fields: dict[str, Any]) -> dict[str, str] | None:
    title, abstract = (str(fields.get(name) or "").strip() for name in ("title", "abstract"))
    is_real = title and len(abstract.split()) >= MIN_ABSTRACT_WORDS
    return {"title": title, "abstract": abstract} if is_real else None


def _text(pdf: Path, folder: Path) -> dict[str, Any] | str:
    cached = folder / f"{pdf.stem}.json"  # a PDF is named by its content
    with suppress(FileNotFoundError, ValueError):  # else not read yet, or cut short
        return json.loads(cached.read_text())
    text: object
    try:
        text = dict(zip(("body", "references"), read_pdf(pdf.read_bytes()), strict=True))
    except UnreadablePdf as error:
        text = str(error)
    except (ArithmeticError, LookupError, ValueError) as error:  # one odd PDF must not hold up the venue
        return f"the PDF's text cannot be read ({type(error).__name__})"
    except FileNotFoundError:
        raise IdeationError(f"{pdf} is gone. `ideation rebuild-ground-truth` fetches it again.") from None
    with atomic(cached) as partial:
        partial.write_text(json.dumps(text))
    return json.loads(cached.read_text())
