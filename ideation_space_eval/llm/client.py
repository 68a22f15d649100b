"""Buys replies: several at once, each booked before it is sent and stored as soon as it arrives."""

import json
import os
import random
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cached_property
from ipaddress import ip_address
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from ideation_space_eval.config.llm import LlmSettings, Price
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.llm import faults
from ideation_space_eval.llm.ledger import Ledger, Reading
from ideation_space_eval.llm.prices import FREE, Usage, dollars, listed_price
from ideation_space_eval.progress import say

if TYPE_CHECKING:
    from openai import OpenAI

FIRST_WAIT_S = 0.5
SHORTEST_SECRET = 12  # a shorter key is a dummy such as "ollama", and may be a word of a reply


class Call(NamedTuple):
    purpose: str
    path: str
    body: dict[str, Any]
    keys: Sequence[str]  # of the items that it asks about
    ceiling: Usage  # the most that it can use
    read: Callable[[Any], Sequence[Reading]]  # from the reply's JSON, one for each key
    is_reply_kept: bool = True  # False where the readings are a copy of it


class Client:
    def __init__(self, settings: LlmSettings, raw: Path) -> None:
        self.settings = settings.pinned()
        self.ledger = Ledger(raw)
        self.host = _host(self.settings.endpoint)
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._stop = threading.Event()
        self._turn = threading.Condition()
        self._in_flight = 0

    @cached_property
    def is_loopback(self) -> bool:
        with suppress(ValueError):
            return ip_address(self.host).is_loopback
        return self.host == "localhost"

    @cached_property
    def price(self) -> Price:
        if price := listed_price(self.settings) or (FREE if self.is_loopback else None):
            return price
        raise IdeationError(
            f"The price of '{self.settings.model}' is not known, and the spending cap needs it. Give it in "
            "ideation.toml, in US dollars per million tokens (0 if it is free):\n"
            f'[llm.prices."{self.settings.model}"]\ninput = ...\noutput = ...'
        )

    def buy(self, calls: Iterable[Call], advance: Callable[[int], None] = lambda count: None) -> None:
        """Makes the calls. On a failure or Ctrl-C none is started, and those in flight are still stored."""
        api, waiting, lock = self._api, iter(calls), threading.Lock()
        self._stop.clear()

        def work() -> None:
            try:
                while not self._stop.is_set():
                    with lock:
                        call = next(waiting, None)
                    if call is None:
                        return
                    self._complete(api, call)
                    with lock:
                        advance(len(call.keys))
            except BaseException:
                self._stop.set()
                raise

        with ThreadPoolExecutor(self.settings.concurrency) as pool:
            try:
                workers = [pool.submit(work) for _ in range(self.settings.concurrency)]
                wait(workers)
            except BaseException:
                self._stop.set()
                say("Stopping. Waiting for the calls in flight, which are paid for.")
                raise
        for worker in workers:
            worker.result()

    @cached_property
    def _api(self) -> "OpenAI":
        is_needed = self.price != FREE
        if (is_needed and not self._key) or not (self._key.isascii() and self._key.isprintable()):
            raise IdeationError(
                f"Calls to '{self.settings.model}' at {self.host} need an API key, and OPENAI_API_KEY holds "
                "none. Set it in the environment. `ideation rebuild-ground-truth --dry-run` needs no key."
            )
        from openai import OpenAI, Timeout

        # No retries of its own: they would be neither booked nor stopped by an exhausted quota.
        timeout = Timeout(self.settings.timeout_s, connect=10)
        return OpenAI(
            api_key=self._key or "none", base_url=self.settings.endpoint, timeout=timeout, max_retries=0
        )

    def _complete(self, api: "OpenAI", call: Call) -> None:
        for attempt in count(1):
            if (call_id := self._reserve(call)) is None:
                return
            try:
                fault = self._send(api, call, call_id)
            finally:
                with self._turn:
                    self._in_flight -= 1
                    self._turn.notify_all()
            if fault is None:
                return
            if attempt >= fault.tries:
                raise IdeationError(f"The endpoint at {self.host} {fault.message} {faults.KEPT}")
            wait_s = fault.wait_s
            if wait_s is None:
                wait_s = min(FIRST_WAIT_S * 2 ** (attempt - 1), 60) * random.uniform(0.75, 1)
            if wait_s > 10:
                say(f"The endpoint at {self.host} is busy. Waiting {wait_s:.0f} s.")
            self._stop.wait(wait_s)

    def _reserve(self, call: Call) -> int | None:
        """The booked call's id, or None if the run is stopping."""
        cost, cap = call.ceiling.cost(self.price), self.settings.spending_cap
        facts = (call.purpose, self.settings.model, self.host, len(call.keys), call.ceiling.output_tokens)
        with self._turn:
            while not self._stop.is_set():
                if (call_id := self.ledger.reserve(cost, cap, *facts)) is not None:
                    self._in_flight += 1
                    return call_id
                if not self._in_flight:
                    raise IdeationError(
                        f"Stopped at the spending cap of {dollars(cap)}: this workspace has spent "
                        f"{dollars(self.ledger.spent())}, and the next call could cost {dollars(cost)}. "
                        f"Raise `spending_cap` under [llm] in ideation.toml. {faults.KEPT}"
                    )
                self._turn.wait()  # calls in flight mostly cost less than was booked for them
        return None

    def _send(self, api: "OpenAI", call: Call, call_id: int) -> faults.Fault | None:
        import httpx2
        from openai import APIConnectionError, APIStatusError, APITimeoutError

        try:
            reply = api.post(call.path, body=call.body, cast_to=httpx2.Response).content
        except APIStatusError as error:
            reply = self._scrub(error.response.content)
            fault = faults.fault_of(error.status_code, reply, error.response.headers)
        except APIConnectionError as error:
            fault = faults.TIMED_OUT if isinstance(error, APITimeoutError) else faults.CONNECTION_LOST
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                fault = faults.UNREACHABLE
        else:
            return self._store(call, call_id, self._scrub(reply))
        if fault.item_status:
            self.ledger.settle(
                call_id, reply, Usage(0), 0, dict.fromkeys(call.keys, Reading(fault.item_status))
            )
            return None
        if not fault.may_be_billed:
            self.ledger.release(call_id)
        return fault

    def _store(self, call: Call, call_id: int, reply: bytes) -> faults.Fault | None:
        usage, readings = None, {}
        try:
            try:
                body = json.loads(reply)
            except ValueError:
                return faults.NOT_JSON
            usage = _usage(body)
            if faults.is_out_of_quota(body):
                return faults.NO_QUOTA
            readings = dict(zip(call.keys, call.read(body), strict=True))
            if not call.is_reply_kept and all(reading.value for reading in readings.values()):
                reply = b""
            return None
        finally:  # whatever reading it raised, the reply was paid for
            self.ledger.settle(call_id, reply, usage, (usage or call.ceiling).cost(self.price), readings)

    def _scrub(self, reply: bytes) -> bytes:
        return reply.replace(self._key.encode(), b"[API key]") if len(self._key) >= SHORTEST_SECRET else reply


def _usage(body: Mapping[str, Any]) -> Usage | None:
    """None unless the reply gives a believable count."""
    with suppress(LookupError, TypeError, AttributeError):
        counts = body["usage"]
        details = counts.get("prompt_tokens_details") or {}
        usage = Usage(
            counts["prompt_tokens"],
            counts.get("completion_tokens") or 0,
            details.get("cached_tokens") or 0,
            details.get("cache_write_tokens") or 0,
        )
        return usage if usage.input_tokens > 0 and min(usage) >= 0 else None
    return None


def _host(endpoint: str) -> str:
    with suppress(ValueError):
        url = urlsplit(endpoint)
        if url.scheme in ("http", "https") and url.hostname and url.port != 0 and not url.username:
            return url.hostname
    raise IdeationError(
        "The endpoint (`base_url` in ideation.toml, or OPENAI_BASE_URL) must be a URL such as "
        "http://localhost:11434/v1, with no user name or password. A key belongs in OPENAI_API_KEY."
    )
