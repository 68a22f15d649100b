"""What OpenReview's notes say, in either version of the API and under any year's review form."""

import re
from typing import Any

Note = dict[str, Any]

# Prose that may open as a score does, as in "1: The proof is wrong".
PROSE = re.compile(r"summary|review$|strength|weakness|question|comment|limitation|clarity,")
FORMALITIES = re.compile(r"title|code_of_conduct|flag_for_ethics_review|first_time_reviewer|.*acknowledg.*")
SCORE = re.compile(r"(-?\d+(?:\.\d+)?)(:.*| [\w ]{1,20})?")


def content(note: Note) -> dict[str, Any]:
    """Version 2 wraps each field as `{"value": ...}`, with no value if we may not read it."""
    fields = (note.get("content") or {}).items()
    return {name: value.get("value") if isinstance(value, dict) else value for name, value in fields}


def replies(submission: Note, kind: str) -> list[Note]:
    found = {note["id"]: note for note in submission.get("details", {}).get("replies", ())}  # some come twice
    return [note for _, note in sorted(found.items()) if _is(note, kind) and not note.get("ddate")]


def _is(note: Note, kind: str) -> bool:
    return any(
        name.endswith(f"/-/{kind}") for name in note.get("invitations") or [note.get("invitation", "")]
    )


def decision(submission: Note) -> str | None:
    """The venue's decision, else the status. None while the submission is under review."""
    venue_id = str(content(submission).get("venueid") or "")
    for kind, status in (
        ("Withdrawn_Submission", "Withdrawn"),
        ("Desk_Rejected_Submission", "Desk rejected"),
    ):
        # In version 2 an invitation stays on the note after a withdrawal is reversed.
        if venue_id.endswith(f"/{kind}") or "invitations" not in submission and _is(submission, kind):
            return status
    for note in replies(submission, "Decision"):
        if verdict := content(note).get("decision"):
            return str(verdict)
    if venue_id.endswith("/Rejected_Submission"):
        return "Reject"
    return "Accept" if venue_id and venue_id == submission.get("domain") else None


def is_settled(submission: Note) -> bool:
    """Whether nothing that we read is still to come."""
    status = decision(submission)
    return status in ("Withdrawn", "Desk rejected") or bool(status and replies(submission, "Official_Review"))


def review(note: Note) -> dict[str, Any]:
    """Fields are told apart by their values, so that next year's form needs no change here."""
    texts, scores = [], {}
    for name, value in content(note).items():
        if FORMALITIES.fullmatch(name) or not isinstance(value, str | int | float) or isinstance(value, bool):
            continue
        text = str(value).strip()
        if not PROSE.search(name) and (score := SCORE.fullmatch(text)):
            scores[name] = float(score[1])
        elif text and text.lower() != "not applicable":
            texts.append(f"## {name}\n\n{text}")
    return {
        "id": note["id"],
        "text": "\n\n".join(texts),
        "rating": scores.pop("rating", scores.pop("recommendation", None)),
        "confidence": scores.pop("confidence", None),
        "scores": scores,
    }
