"""Downloads submissions' PDFs: fifty in a zip where that is allowed, else one by one."""

import hashlib
import json
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import batched
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from ideation_space_eval.progress import progress, say
from ideation_space_eval.sources.http import Reply, ReplyTooLarge, Unavailable
from ideation_space_eval.sources.limits import MAX_PDF_BYTES
from ideation_space_eval.sources.openreview.api import Api
from ideation_space_eval.sources.openreview.notes import Note, content
from ideation_space_eval.sources.raw_store import RawStore
from ideation_space_eval.workspace.files import atomic

BATCH = 50
MAX_ZIP_BYTES = 2**30
NO_PDF, CUT_OFF, REFUSED = "no PDF", "the PDF is cut off or is no PDF", "OpenReview refused the PDF"
FAILED = "OpenReview failed to send the PDF"
OUTAGE = 3  # PDFs in a row that fail for the first time
TOO_LARGE = f"the PDF is larger than {MAX_PDF_BYTES >> 20} MiB"


def pdf_record(store: RawStore, id: str) -> dict[str, Any]:
    """The `file` or the `problem`, with the submission's `upload`, `title` and `abstract` at that time."""
    return json.loads(store.get("pdf", id) or "{}")


def stored_pdf(store: RawStore, id: str) -> Path | str:
    """The submission's PDF, or why there is none."""
    record = pdf_record(store, id)
    return store.path.parent / record["file"] if "file" in record else record.get("problem", NO_PDF)


def fetch_pdfs(api: Api, store: RawStore, submissions: list[Note]) -> None:
    due = [note for note in submissions if _is_due(store, note)]
    is_bulk_allowed, failures = True, 0
    with progress("OpenReview PDFs", len(due)) as advance:
        for notes in batched(due, BATCH):
            batch = {note["id"]: note for note in notes}
            if is_bulk_allowed:
                archive = _download_batch(api, list(batch))
                is_bulk_allowed = archive is not None
                for note, pdf in _members(archive or b"", list(batch.values())):
                    _keep(store, batch.pop(note["id"]), pdf)
                    failures = 0
                    advance(1)
            for id, note in batch.items():
                try:
                    _keep(store, note, _download(api, id))
                    failures = 0
                except Unavailable:
                    failures += stored_pdf(store, id) != FAILED
                    if failures == OUTAGE:
                        raise
                    _keep(store, note, FAILED)
                advance(1)


def _is_due(store: RawStore, note: Note) -> bool:
    """A PDF is not replaced by its revision, which may cite what the reviewers asked for."""
    upload, pdf = content(note).get("pdf"), stored_pdf(store, note["id"])
    if isinstance(pdf, Path):
        return not pdf.exists()
    is_same_upload = pdf_record(store, note["id"]).get("upload") == upload
    return bool(upload) and (not is_same_upload or pdf in (CUT_OFF, REFUSED, FAILED))


def _download_batch(api: Api, ids: list[str]) -> bytes | None:
    """None if this account or host gives no zips."""
    params = {"name": "pdf", "ids": ",".join(ids)}
    with suppress(ReplyTooLarge, Unavailable):
        reply: Reply = api.get("/attachment", lambda reply: reply, params=params, max_bytes=MAX_ZIP_BYTES)
        if reply.status in (200, 404):
            return reply.body
        say(f"OpenReview gives no PDFs in bulk here ({reply}). One by one takes far longer.")
        return None
    return b""


def _members(archive: bytes, notes: list[Note]) -> Iterator[tuple[Note, bytes]]:
    """The whole PDFs of a reply. A member's name only starts with the submission's number, and is no path."""
    if len(notes) == 1 and _is_whole(archive) and len(archive) <= MAX_PDF_BYTES:
        yield notes[0], archive
        return
    uses = Counter(note.get("number") for note in notes)
    by_number = {str(note.get("number")): note for note in notes if uses[note.get("number")] == 1}
    with suppress(BadZipFile, zlib.error, EOFError), ZipFile(BytesIO(archive)) as members:
        for member in members.infolist():
            note = by_number.pop(member.filename.partition("_")[0], None)
            if note and member.file_size <= MAX_PDF_BYTES:
                with members.open(member) as file:
                    pdf = file.read(MAX_PDF_BYTES)
                if _is_whole(pdf):
                    yield note, pdf


def _download(api: Api, id: str) -> bytes | str:
    try:
        reply: Reply = api.get("/pdf", lambda reply: reply, params={"id": id}, max_bytes=MAX_PDF_BYTES)
    except ReplyTooLarge:
        return TOO_LARGE
    if reply.status != 200:
        return NO_PDF if reply.status == 404 else REFUSED
    return reply.body if _is_whole(reply.body) else CUT_OFF


def _is_whole(pdf: bytes) -> bool:
    return pdf.startswith(b"%PDF-") and b"%%EOF" in pdf[-2048:]


def _keep(store: RawStore, note: Note, pdf: bytes | str) -> None:
    fields = content(note)
    record = {"upload": fields.get("pdf"), "title": fields.get("title"), "abstract": fields.get("abstract")}
    if isinstance(pdf, str):
        record["problem"] = pdf
    else:
        record["file"] = file = f"pdfs/{hashlib.sha256(pdf).hexdigest()[:32]}.pdf"
        with atomic(store.path.parent / file) as partial:
            partial.write_bytes(pdf)
    store.put("pdf", [(note["id"], json.dumps(record))])
