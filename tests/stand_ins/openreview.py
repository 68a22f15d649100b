"""OpenReview's two hosts, under `/v1` and `/v2` of one server."""

import hashlib
import re
from datetime import UTC, datetime, timedelta
from io import BytesIO
from zipfile import ZipFile

from tests.stand_ins.faults import StandIn
from tests.stand_ins.server import Reply

USERNAME, PASSWORD = "reader@example.org", "a password for the stand-in"
CHALLENGE = Reply({"name": "ChallengeRequiredError", "message": "Challenge required", "status": 403}, 403)
CHALLENGE_PAGE = Reply(
    "<!doctype html><title>Verifying your browser | OpenReview</title>", headers={"Content-Type": "text/html"}
)
NOT_FOUND = Reply({"name": "NotFoundError", "message": "Not found", "status": 404}, 404)


def rate_limit(wait=timedelta(hours=1)):
    reset = (datetime.now(UTC) + wait).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    details = {"limit": 36, "remaining": 0, "used": 37, "resetTime": reset}
    return Reply(
        {"name": "RateLimitError", "message": "Too many requests", "status": 429, "details": details}, 429
    )


class OpenReview(StandIn):
    def __init__(self, venue="ICLR.cc/2025/Conference", version=2):
        super().__init__()
        self.venue, self.version = venue, version
        self.notes, self.replies, self.pdfs = {}, {}, {}
        self.tokens = set()  # clear it to let them expire
        self.page_size, self.has_mfa, self.allows_zips = 1000, False, True
        self.left_out_of_zips = set()

    def submit(self, id, title, abstract, pdf, reviews=(), status="Submission", decision=None):
        """`reviews` are filled-in forms. `status` ends the `venueid`, and is empty for an accepted paper."""
        number = len(self.notes) + 1
        fields = {"title": title, "abstract": abstract}
        if pdf:
            self.pdfs[id] = pdf
            fields["pdf"] = f"/pdf/{hashlib.sha1(pdf).hexdigest()}.pdf"
        if self.version == 2:
            listing, fields["venueid"] = "Submission", f"{self.venue}/{status}".rstrip("/")
        else:
            listing = status if status.startswith(("Withdrawn", "Desk")) else "Blind_Submission"
        self.notes[id] = self._note(id, id, f"{self.venue}/-/{listing}", fields) | {"number": number}
        self.replies[id] = []
        for form in reviews:
            self.reply(id, "Official_Review", form)
        if decision:
            self.reply(id, "Decision", {"decision": decision})

    def reply(self, forum, kind, fields):
        prefix = f"{self.venue}/{'Submission' if self.version == 2 else 'Paper'}{self.notes[forum]['number']}"
        id = f"{forum}-r{len(self.replies[forum]) + 1}"
        self.replies[forum].append(self._note(id, forum, f"{prefix}/-/{kind}", fields))

    def _note(self, id, forum, invitation, fields):
        note = {"id": id, "forum": forum, "tcdate": 1_700_000_000_000 + 1000 * len(self.notes)}
        if self.version == 1:
            return note | {"invitation": invitation, "content": fields}
        wrapped = {name: {"value": value} for name, value in fields.items()}
        return note | {
            "invitations": [invitation, f"{self.venue}/-/Edit"],
            "domain": self.venue,
            "content": wrapped,
        }

    def answer(self, request):
        _, host, endpoint = request.path.split("/")
        if endpoint == "login":
            return self._login(request.json())
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in self.tokens:
            return Reply({"name": "TokenExpiredError", "status": 401}, 401) if token else CHALLENGE
        if endpoint == "notes":
            return self._notes(request.query, self.notes if host == f"v{self.version}" else {})
        return self._pdfs(request.query)

    def _login(self, sent):
        if (sent["id"], sent["password"]) != (USERNAME, PASSWORD):
            return Reply({"name": "Error", "message": "Invalid username or password", "status": 400}, 400)
        if self.has_mfa:
            return Reply({"mfaPending": True, "mfaPendingToken": "pending", "mfaMethods": ["totp"]})
        self.tokens.add(token := f"secret-token-{len(self.requests)}")
        return Reply({"token": token, "user": {"id": USERNAME}})

    def _notes(self, query, notes):
        if "invitation" in query:
            found = [
                note
                for _, note in sorted(notes.items())
                if query["invitation"] in note.get("invitations", [note.get("invitation")])
                and note["tcdate"] >= int(query.get("mintcdate", 0))
                and note["id"] > query.get("after", "")
            ]
            page = found[: min(int(query.get("limit", 1000)), self.page_size)]
            return Reply({"notes": page} | ({"count": len(found)} if "count" in query else {}))
        found = [notes[id] for id in query.get("ids", query.get("id")).split(",") if id in notes]
        if query.get("details") == "replies":
            found = [note | {"details": {"replies": self.replies[note["id"]]}} for note in found]
        return Reply({"notes": found}) if found or "ids" in query else NOT_FOUND

    def _pdfs(self, query):
        ids = query.get("ids", query.get("id")).split(",")
        if "ids" in query and (not self.allows_zips or len(ids) > 50):
            return Reply({"name": "ForbiddenError", "message": "Not allowed", "status": 403}, 403)
        if len(ids) == 1:
            is_there = ids[0] in self.pdfs
            return (
                Reply(self.pdfs[ids[0]], headers={"Content-Type": "application/pdf"})
                if is_there
                else NOT_FOUND
            )
        archive = BytesIO()
        with ZipFile(archive, "w") as members:
            for id in sorted(set(ids) & set(self.pdfs) - self.left_out_of_zips):
                title = self.notes[id]["content"]["title"]
                name = re.sub(r"\W", "_", title if self.version == 1 else title["value"])
                members.writestr(f"{self.notes[id]['number']}_{name}"[:30] + ".pdf", self.pdfs[id])
        return Reply(archive.getvalue(), headers={"Content-Type": "application/zip"})
