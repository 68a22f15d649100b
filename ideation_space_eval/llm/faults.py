"""What each failure of a call means: try again, give up on its items, or stop the run."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

LONGEST_WAIT_S = 3600
KEPT = "Replies so far are kept, and the next run goes on from there."


class Fault(NamedTuple):
    message: str
    tries: int = 1  # how often the call is sent before the run stops
    may_be_billed: bool = False
    wait_s: float | None = None
    item_status: str | None = None  # set where the call's own text is at fault, so that other calls go on


NO_QUOTA = Fault("says that the account's quota is exhausted. Add credit, or raise the account's limit.")
TIMED_OUT = Fault("sent no reply in time. If the model is slow, raise `timeout_s` under [llm].", 3, True)
CONNECTION_LOST = Fault("broke off its reply.", 3, True)
NOT_JSON = Fault("sent a reply that is not JSON. Check that `base_url` is an OpenAI-compatible API.", 3, True)
UNREACHABLE = Fault("cannot be reached. Check the network, and `base_url` or OPENAI_BASE_URL.", 3)


def fault_of(status: int, body: bytes, headers: Mapping[str, str]) -> Fault:
    """For a reply with an error status, whose `body` no longer holds the API key."""
    text = body.decode(errors="replace")
    said = text
    with suppress(ValueError, LookupError, TypeError):
        said = str(json.loads(text)["error"]["message"])
    said = f"answered {status}, {said[:300]!r}."

    if status == 402 or "insufficient_quota" in text:
        return NO_QUOTA
    if status == 401:  # its text quotes the ends of the key
        return Fault("refused the API key (401). Set OPENAI_API_KEY to a valid one.")
    if status == 429:
        return Fault(f"{said} Lower `concurrency` under [llm], or run later.", 10, wait_s=_wait_s(headers))
    if status in (408, 409) or status >= 500:
        # A gateway that gave up waiting does not stop the model behind it.
        return Fault(f"{said} Run again later.", 5, status in (504, 524), _wait_s(headers))
    if "content_filter" in text or "invalid_prompt" in text:
        return Fault(said, item_status="filtered")
    if status == 413 or "context_length_exceeded" in text:
        return Fault(said, item_status="too long")
    return Fault(f"{said} Check `model`, `base_url` and the other keys that the message names.")


def is_out_of_quota(body: object) -> bool:
    """For a 200, in which a router may report a failure of the provider behind it."""
    error = body.get("error") if isinstance(body, dict) else None
    return isinstance(error, dict) and (error.get("code") == 402 or error.get("type") == "insufficient_quota")


def _wait_s(headers: Mapping[str, str]) -> float | None:
    for name, scale in (("retry-after-ms", 1e-3), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return min(max(0, float(headers[name]) * scale), LONGEST_WAIT_S)
    return None
