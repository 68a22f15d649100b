"""One OpenReview host: signing in, and the requests that need it."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.http import RESUMES, Garbled, Reply, Service, Unavailable
from ideation_space_eval.sources.openreview.notes import Note

PAGE = 1000
SESSION_S = 24 * 3600  # the default of one hour would end during each wait for the rate limit
CREDENTIALS = "OPENREVIEW_USERNAME and OPENREVIEW_PASSWORD, or OPENREVIEW_TOKEN"


class SignedOut(Exception):
    pass


class Api:
    def __init__(self, service: Service) -> None:
        self.service = service
        self._token = os.environ.get("OPENREVIEW_TOKEN", "").strip()
        self._login = {
            "id": os.environ.get("OPENREVIEW_USERNAME"),
            "password": os.environ.get("OPENREVIEW_PASSWORD"),
        }

    def get(self, path: str, read: Callable[[Reply], Any], **request: Any) -> Any:
        """As `Service.ask`, signed in. A token that is refused is replaced once."""

        def ask() -> Any:
            headers = {"Authorization": f"Bearer {self._token}".encode()}
            return self.service.ask(path, lambda reply: read(_admitted(reply)), headers=headers, **request)

        cause = "needs a login"
        if self._token:
            try:
                return ask()
            except SignedOut as error:
                cause = str(error)
        if not all(self._login.values()):
            raise IdeationError(f"OpenReview {cause}. Set {CREDENTIALS} to valid values. {RESUMES}")
        try:
            self._token = self.service.ask("/login", _token, json=self._login | {"expiresIn": SESSION_S})
            return ask()
        except SignedOut as error:
            raise IdeationError(
                f"OpenReview {error}, even with your password. Sign in on its website, pass the challenge if "
                f"there is one, and set OPENREVIEW_TOKEN to that session's token. {RESUMES}"
            ) from None

    def count(self, invitation: str) -> int:
        found = self._notes(invitation=invitation, count="true", limit=1)
        return found.get("count", len(found["notes"]))

    def pages(self, invitation: str, **filters: Any) -> Iterator[list[Note]]:
        """Pages by id, not by offset: a listing that changes meanwhile then loses nothing."""
        while notes := self._notes(invitation=invitation, sort="id", limit=PAGE, **filters)["notes"]:
            if notes[-1]["id"] == filters.get("after"):
                raise IdeationError(f"OpenReview sent the same page of {invitation} twice. {RESUMES}")
            yield notes
            filters["after"] = notes[-1]["id"]

    def forums(self, ids: Sequence[str]) -> list[Note]:
        """The submissions with their replies. One that is no longer public is left out."""
        notes: list[Note] = []
        with suppress(Unavailable):  # fifty discussions may be too much for one reply
            notes = self._notes(may_fail=True, ids=",".join(ids), details="replies")["notes"]
        notes = [note for note in notes if note["id"] in ids and "replies" in note.get("details", {})]
        for id in sorted(set(ids) - {note["id"] for note in notes}):
            notes += self._notes(may_fail=True, id=id, details="replies")["notes"]
        return notes

    def _notes(self, may_fail: bool = False, **params: Any) -> dict[str, Any]:
        def read(reply: Reply) -> dict[str, Any]:
            if may_fail and reply.status in (400, 403, 404):
                return {"notes": []}
            if reply.status != 200:
                raise self.service.refusal(reply)
            found = reply.json()
            if not isinstance(found, dict) or not isinstance(found.get("notes"), list):
                raise Garbled("a reply that is not a list of notes")
            return found

        return self.get("/notes", read, params={name: value for name, value in params.items() if value})


def _admitted(reply: Reply) -> Reply:
    # The challenge also comes as a web page, and with any status.
    is_page = "html" in reply.headers.get("content-type", "") or reply.body[:100].lstrip().startswith(b"<")
    if is_page and (reply.status in (200, 403) or b"Verifying your browser" in reply.body):
        raise SignedOut("answered with a web page, such as its browser challenge, in place of data")
    if reply.status == 403 and reply.field("name") == "ChallengeRequiredError":
        raise SignedOut("answered with its browser challenge")
    if reply.status == 401:
        raise SignedOut("refused the token as expired or invalid")
    return reply


def _token(reply: Reply) -> str:
    if reply.field("mfaPending"):
        raise IdeationError(
            "This OpenReview account has two-factor sign-in (mfaPending), so a password is not enough. "
            "Sign in on the website and set OPENREVIEW_TOKEN to that session's token."
        )
    if token := reply.field("token"):
        return str(token)
    if reply.status != 401:
        _admitted(reply)
    # The service's own message is left out: it may repeat the account's name.
    cause = "wrong user name or password" if reply.status in (400, 401, 403) else "no token came back"
    raise IdeationError(
        f"OpenReview refused the login (HTTP {reply.status}): {cause}. "
        "Check OPENREVIEW_USERNAME and OPENREVIEW_PASSWORD, and the address under [services]."
    )
