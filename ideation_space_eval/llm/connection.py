"""One request to an OpenAI-compatible endpoint. The API key goes no further than this file."""

import json
import os
import re
from contextlib import suppress
from functools import cached_property
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from ideation_space_eval.config.llm import OLLAMA_URL_END, OPENAI_URL, LlmSettings
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.llm import faults

if TYPE_CHECKING:
    from openai import OpenAI

SHORTEST_SECRET = 12  # a shorter key is a dummy such as "ollama", and may be a word of a reply


class Outcome(NamedTuple):
    fault: faults.Fault | None
    reply: bytes = b""  # as received, but for the API key
    body: Any = None  # the JSON of a 200


class Connection:
    def __init__(self, settings: LlmSettings) -> None:
        self._settings = settings
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self.host = _host(settings.endpoint)

    @cached_property
    def is_loopback(self) -> bool:
        with suppress(ValueError):
            return ip_address(self.host).is_loopback
        return self.host == "localhost"

    @cached_property
    def chat_options(self) -> dict[str, Any]:
        """The parts of a chat request on which servers differ."""
        endpoint, model = self._settings.endpoint, self._settings.model
        # OpenAI's models refuse the older name, and Ollama ignores the newer.
        is_local = (self.is_loopback or endpoint.endswith(OLLAMA_URL_END)) and not re.match(r"gpt-\d", model)
        options: dict[str, Any] = {
            "max_tokens" if is_local else "max_completion_tokens": self._settings.max_output_tokens
        }
        # These models charge extra to cache each whole prompt, and none of ours comes twice.
        if endpoint == OPENAI_URL and re.match(r"gpt-(5\.[6-9]|[6-9])", model):
            options["prompt_cache_options"] = {"mode": "explicit"}
        return options

    def check_key(self, is_needed: bool) -> None:
        if (is_needed and not self._key) or not (self._key.isascii() and self._key.isprintable()):
            raise IdeationError(
                f"Calls to '{self._settings.model}' at {self.host} need an API key, and OPENAI_API_KEY holds "
                "none. Set it in the environment. `ideation rebuild-ground-truth --dry-run` needs no key."
            )

    def post(self, path: str, request: dict[str, Any]) -> Outcome:
        import httpx2
        from openai import APIConnectionError, APIStatusError, APITimeoutError

        try:
            reply = self._scrub(self._api.post(path, body=request, cast_to=httpx2.Response).content)
        except APIStatusError as error:
            reply = self._scrub(error.response.content)
            return Outcome(faults.fault_of(error.status_code, reply, error.response.headers), reply)
        except APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                return Outcome(faults.UNREACHABLE)
            return Outcome(faults.TIMED_OUT if isinstance(error, APITimeoutError) else faults.CONNECTION_LOST)
        try:
            body = json.loads(reply)
        except ValueError:
            return Outcome(faults.NOT_JSON, reply)
        return Outcome(faults.fault_within(body), reply, body)

    @cached_property
    def _api(self) -> OpenAI:
        from openai import OpenAI, Timeout

        # No retries of its own: they would be neither booked nor stopped by an exhausted quota.
        timeout = Timeout(self._settings.timeout_s, connect=10)
        return OpenAI(
            api_key=self._key or "none", base_url=self._settings.endpoint, timeout=timeout, max_retries=0
        )

    def _scrub(self, reply: bytes) -> bytes:
        return reply.replace(self._key.encode(), b"[API key]") if len(self._key) >= SHORTEST_SECRET else reply


def _host(endpoint: str) -> str:
    with suppress(ValueError):
        url = urlsplit(endpoint)
        if url.scheme in ("http", "https") and url.hostname and url.port != 0 and not url.username:
            return url.hostname
    raise IdeationError(
        "The endpoint (`base_url` in ideation.toml, or OPENAI_BASE_URL) must be a URL such as "
        "http://localhost:11434/v1, with no user name or password. A key belongs in OPENAI_API_KEY."
    )
