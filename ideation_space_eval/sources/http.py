"""How every fetch talks to its service: paced, with timeouts, retries and a limit on a reply's size."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from io import BytesIO
from time import monotonic, sleep
from typing import Any

import httpx

from ideation_space_eval.config.sources import ServiceSettings
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import say

MAX_REPLY_BYTES = 256 * 2**20
ATTEMPTS = 6
LONGEST_BACKOFF_S = 600
RESUMES = "What was fetched is kept; run the command again to resume."


class ReplyTooLarge(IdeationError):
    pass


class Unavailable(IdeationError):
    """Every attempt failed. The service may be down, or this one request too much for it."""


class Garbled(Exception):
    """A body that cannot be parsed. It may have been cut short, so the request is tried again."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except ValueError:
            raise Garbled(f"a reply that is not JSON (HTTP {self.status})") from None

    def field(self, *path: str) -> Any:
        """A part of a JSON body, if there is one: errors come in any shape."""
        with suppress(Garbled, KeyError, TypeError):
            value = self.json()
            for name in path:
                value = value[name]
            return value

    def __str__(self) -> str:
        message = "".join(filter(str.isprintable, str(self.field("message") or self.field("error") or "")))
        return f"HTTP {self.status}: {message[:300]}" if message else f"HTTP {self.status}"


class Service:
    def __init__(
        self, name: str, url: str, pause_s: float, settings: ServiceSettings, client: httpx.Client
    ) -> None:
        self.name, self.url = name, url
        self._pause_s, self._settings, self._client = pause_s, settings, client
        self._free_at = 0.0

    def ask(
        self, path: str, read: Callable[[Reply], Any], max_bytes: int = MAX_REPLY_BYTES, **request: Any
    ) -> Any:
        """What `read` makes of the first reply that is neither a rate limit nor a passing fault.

        `request` holds httpx's `params` and `headers`, and `json` for a POST.
        """
        failures, waited_s, backoff_s = 0, 0.0, self._settings.retry_pause_s / 2
        while True:
            backoff_s = min(2 * backoff_s, LONGEST_BACKOFF_S)
            try:
                reply = self._send(path, max_bytes, request)
                asked_s = _asked_wait_s(reply) if reply.status in (429, 503) else None
                if reply.status == 429 or asked_s is not None:
                    waited_s += self._wait_out(reply, max(asked_s or 0, backoff_s), waited_s)
                    continue
                if reply.status < 500 and reply.status != 408:
                    return read(reply)
                fault = str(reply)
            except Garbled as error:
                fault = str(error)
            except httpx.RequestError as error:  # its message may quote a header, and so a secret
                fault = type(error).__name__
            failures += 1
            if failures == ATTEMPTS:
                raise Unavailable(
                    f"{self.name} at {self.url} failed {ATTEMPTS} times, last with {fault}. {RESUMES}"
                )
            say(f"{self.name} failed with {fault}. Trying again in {backoff_s:g} s.")
            sleep(backoff_s)

    def refusal(self, reply: Reply) -> IdeationError:
        return IdeationError(
            f"{self.name} at {self.url} refused a request ({reply}). Check that address. {RESUMES}"
        )

    def _wait_out(self, reply: Reply, wait_s: float, waited_s: float) -> float:
        if waited_s + wait_s > self._settings.max_wait_s:
            raise IdeationError(
                f"{self.name}'s rate limit ({reply}) outlasts max_wait_s under [services]. {RESUMES}"
            )
        wait = timedelta(seconds=round(wait_s))
        until = f"{datetime.now(UTC) + wait:%H:%M:%S} UTC"
        say(f"{self.name}'s rate limit is reached. Waiting {wait}, until {until}. Ctrl-C loses nothing.")
        sleep(wait_s)
        return wait_s

    def _send(self, path: str, max_bytes: int, request: dict[str, Any]) -> Reply:
        if (early_s := self._free_at - monotonic()) > 0:
            sleep(early_s)
        method = "POST" if "json" in request else "GET"
        try:
            # Only our POSTs carry a password or a key that httpx would pass on to another host.
            with self._client.stream(
                method, self.url + path, follow_redirects=method == "GET", **request
            ) as reply:
                body = BytesIO()
                for chunk in reply.iter_bytes():
                    if body.write(chunk) and body.tell() > max_bytes:
                        raise ReplyTooLarge(f"{self.name} sent more than {max_bytes >> 20} MiB in one reply.")
                return Reply(reply.status_code, reply.headers, body.getvalue())
        finally:
            self._free_at = monotonic() + self._pause_s


@contextmanager
def connect(name: str, url: str, pause_s: float, settings: ServiceSettings) -> Iterator[Service]:
    with httpx.Client(timeout=settings.timeout_s, headers={"User-Agent": "ideation-space-eval"}) as client:
        yield Service(name, url, pause_s, settings, client)


def _asked_wait_s(reply: Reply) -> float | None:
    """From `Retry-After`, in seconds or as a date, or from OpenReview's `resetTime`."""
    retry_after = reply.headers.get("retry-after", "")
    with suppress(ValueError, TypeError):
        if retry_after.isdigit():
            return float(retry_after)
        reset = reply.field("details", "resetTime")
        until = datetime.fromisoformat(reset) if reset else parsedate_to_datetime(retry_after)
        # The service's own clock set the limit, and ours may differ.
        now = parsedate_to_datetime(reply.headers["date"]) if "date" in reply.headers else datetime.now(UTC)
        return (until - now).total_seconds()
    return None
