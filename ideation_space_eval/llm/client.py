"""Buys replies: several at once, each booked before it is sent and stored as soon as it arrives."""

import random
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from ideation_space_eval.config.llm import LlmSettings, Price
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.llm.connection import Connection
from ideation_space_eval.llm.faults import KEPT, Fault
from ideation_space_eval.llm.ledger import Ledger, Reading
from ideation_space_eval.llm.prices import FREE, Usage, dollars, listed_price
from ideation_space_eval.progress import say

FIRST_WAIT_S = 0.5


class Call(NamedTuple):
    purpose: str
    path: str
    body: dict[str, Any]
    keys: Sequence[str]  # of the items that it asks about
    ceiling: Usage  # the most that it can use
    read: Callable[[Any], Sequence[Reading]]  # from the reply's JSON, one for each key
    is_reply_kept: bool = True  # False where the readings are a copy of it
    blank_body: dict[str, Any] | None = None  # the same request about one empty item


class Client:
    def __init__(self, settings: LlmSettings, raw: Path) -> None:
        self.settings = settings.pinned()
        self.ledger = Ledger(raw)
        self.connection = Connection(self.settings)
        self.host = self.connection.host
        self._stop = threading.Event()
        self._turn = threading.Condition()
        self._in_flight = 0

    @cached_property
    def price(self) -> Price:
        if price := listed_price(self.settings) or (FREE if self.connection.is_loopback else None):
            return price
        raise IdeationError(
            f"The price of '{self.settings.model}' is not known, and the spending cap needs it. Give it in "
            "ideation.toml, in US dollars per million tokens (0 if it is free):\n"
            f'[llm.prices."{self.settings.model}"]\ninput = ...\noutput = ...'
        )

    def buy(self, calls: Iterable[Call], advance: Callable[[int], None] = lambda count: None) -> None:
        """Makes the calls. On a failure or Ctrl-C none is started, and those in flight are still stored."""
        self.connection.check_key(is_needed=self.price != FREE)
        waiting, lock = iter(calls), threading.Lock()
        self._stop.clear()

        def work() -> None:
            try:
                while not self._stop.is_set():
                    with lock:
                        call = next(waiting, None)
                    if call is None:
                        return
                    self._complete(call)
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

    def _complete(self, call: Call) -> None:
        for attempt in count(1):
            if (fault := self._attempt(call)) is None:
                return
            if attempt >= fault.tries:
                # Faults that cost money stop the run even so, since every other call may meet them too.
                if self._blame_items(call, fault) and not fault.may_be_billed:
                    say(f"For the text of one call, the endpoint at {self.host} {fault.message}")
                    return
                raise IdeationError(f"The endpoint at {self.host} {fault.message} {KEPT}")
            wait_s = fault.wait_s
            if wait_s is None:
                wait_s = min(FIRST_WAIT_S * 2 ** (attempt - 1), 60) * random.uniform(0.75, 1)
            if wait_s > 10:
                say(f"The endpoint at {self.host} is busy. Waiting {wait_s:.0f} s.")
            self._stop.wait(wait_s)

    def _blame_items(self, call: Call, fault: Fault) -> bool:
        """Counts the fault against the call's items if the same request gets through without their text.

        Otherwise one text that the server chokes on would stop every run, or an outage spoil every item.
        """
        if not (call.blank_body and fault.item_status):
            return False
        failures = [Reading(fault.item_status)] * len(call.keys)
        blank = call._replace(body=call.blank_body, read=lambda body: failures)
        return self._attempt(blank) is None and not self._stop.is_set()

    def _attempt(self, call: Call) -> Fault | None:
        if (call_id := self._reserve(call)) is None:
            return None
        try:
            return self._send(call, call_id)
        finally:
            with self._turn:
                self._in_flight -= 1
                self._turn.notify_all()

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
                        f"Raise `spending_cap` under [llm] in ideation.toml. {KEPT}"
                    )
                self._turn.wait()  # calls in flight mostly cost less than was booked for them
        return None

    def _send(self, call: Call, call_id: int) -> Fault | None:
        fault, reply, body = self.connection.post(call.path, call.body)
        usage = Usage.reported(body)
        readings: dict[str, Reading] = {}
        if fault and fault.blames_items and fault.item_status:
            readings = dict.fromkeys(call.keys, Reading(fault.item_status))
            fault, usage = None, usage or Usage(0)
        elif fault and not (usage or fault.may_be_billed):
            self.ledger.release(call_id)
            return fault
        try:
            if not (fault or readings):
                readings = dict(zip(call.keys, call.read(body), strict=True))
                if not call.is_reply_kept and all(reading.value for reading in readings.values()):
                    reply = b""
        finally:  # whatever reading it raised, the reply was paid for
            self.ledger.settle(call_id, reply, usage, (usage or call.ceiling).cost(self.price), readings)
        return fault
