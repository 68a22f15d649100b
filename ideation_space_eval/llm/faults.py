"""What each failure of a call means: try again, give up on its items, or stop the run."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

LONGEST_WAIT_S = 3600
KEPT = "Replies so far are kept, and the next run goes on from there."
TEXT_MAY_CAUSE = (400, 403, 422, 500, 502, 504, 524)


class Fault(NamedTuple):
    message: str
    tries: int = 1  # how often the call is sent
    may_be_billed: bool = False
    wait_s: float | None = None
    item_status: str | None = None  # set where the call's own text may be at fault
    blames_items: bool = False  # the endpoint says that it is


NO_QUOTA = Fault("says that the account's quota is exhausted. Add credit, or raise the account's limit.")
UNREACHABLE = Fault("cannot be reached. Check the network, and `base_url` or OPENAI_BASE_URL.", 3)
NOT_JSON = Fault("sent a reply that is not JSON. Check that `base_url` is an OpenAI-compatible API.", 3, True)
CONNECTION_LOST = Fault("broke off its reply.", 3, True, item_status="cut off")
TIMED_OUT = CONNECTION_LOST._replace(
    message="sent no reply in time. If the model is slow, raise `timeout_s` under [llm].",
    item_status=None,  # a slow model would otherwise use up the attempts of sound items
)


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
    if "content_filter" in text or "invalid_prompt" in text:
        return Fault(said, item_status="filtered", blames_items=True)
    if status == 413 or "context_length_exceeded" in text:
        return Fault(said, item_status="too long", blames_items=True)
    item_status = "refused" if status in TEXT_MAY_CAUSE else None
    if status in (504, 524):  # a gateway that gave up waiting does not stop the model behind it
        return Fault(f"{said} Run again later.", 3, True, _wait_s(headers), item_status)
    if status in (408, 409) or status >= 500:
        return Fault(f"{said} Run again later.", 5, False, _wait_s(headers), item_status)
    advice = "Check `model`, `base_url` and the other keys that the message names."
    return Fault(f"{said} {advice}", item_status=item_status)


def fault_within(body: Any) -> Fault | None:
    """For a 200, in which a router may report a failure of the provider behind it."""
    with suppress(LookupError, TypeError, AttributeError):
        if error := body.get("error") or body["choices"][0].get("error"):
            code = error.get("code") if isinstance(error, dict) else None
            return fault_of(code if isinstance(code, int) else 502, json.dumps({"error": error}).encode(), {})
    return None


def _wait_s(headers: Mapping[str, str]) -> float | None:
    for name, scale in (("retry-after-ms", 1e-3), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return min(max(0, float(headers[name]) * scale), LONGEST_WAIT_S)
    return None
