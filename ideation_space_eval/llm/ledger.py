"""The record of paid calls: what each cost, its raw reply, and the answers read from it.

One SQLite file under `raw/`, because a reply, its answers and its cost must reach the disk together
or not at all, a few at a time and hundreds of thousands of times.
"""

import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.llm.prices import Usage
from ideation_space_eval.tables.llm import LLM_SPENDING

ANSWERED = "answered"

SCHEMA = """
begin immediate;
create table if not exists calls (
    call_id integer primary key,
    sent_at text not null default current_timestamp,
    purpose text not null,
    model text not null,
    host text not null,
    n_items integer not null,
    output_limit integer not null,
    cost real not null,  -- the reservation, until a reply reports its tokens
    input_tokens integer,
    output_tokens integer,
    reply blob
);
create table if not exists answers (
    key text not null, call_id integer not null references calls, status text not null, value blob
);
create index if not exists answers_by_key on answers (key);

-- A running total, since summing the calls before each new one would take quadratic time.
create table if not exists spent as select 0.0 as total;
create trigger if not exists reserved after insert on calls
    begin update spent set total = total + new.cost; end;
create trigger if not exists settled after update of cost on calls
    begin update spent set total = total - old.cost + new.cost; end;
create trigger if not exists released after delete on calls
    begin update spent set total = total - old.cost; end;
pragma user_version = 1;
commit;
"""


class Reading(NamedTuple):
    """What one reply said of one item: a value, or in `status` why there is none."""

    status: str
    value: bytes | None = None


@dataclass(slots=True)
class Record:
    """All that was bought for one item. Tokens and cost are its equal share of each call that it was in."""

    value: bytes | None = None
    status: str = "not asked"
    failures: int = 0
    input_tokens: float = 0
    output_tokens: float = 0
    cost: float = 0


class Ledger:
    def __init__(self, raw: Path) -> None:
        self.path = raw / "llm.sqlite"
        self._lock = threading.Lock()

    def reserve(
        self, cost: float, cap: float, purpose: str, model: str, host: str, n_items: int, output_limit: int
    ) -> int | None:
        """Books a call at the most that it can cost, before it is sent. None if that would pass the cap."""
        with self._transaction() as database:
            booked = database.execute(
                """insert into calls (cost, purpose, model, host, n_items, output_limit)
                select ?1, ?3, ?4, ?5, ?6, ?7 from spent where ?1 = 0 or total + ?1 <= ?2""",
                (cost, cap, purpose, model, host, n_items, output_limit),
            )
            return booked.lastrowid if booked.rowcount else None

    def release(self, call_id: int) -> None:
        """Forgets a call that is known not to have been billed."""
        with self._transaction() as database:
            database.execute("delete from calls where call_id = ?", (call_id,))

    def settle(
        self, call_id: int, reply: bytes, usage: Usage | None, cost: float, readings: Mapping[str, Reading]
    ) -> None:
        with self._transaction() as database:
            database.execute(
                "update calls set reply = ?, input_tokens = ?, output_tokens = ?, cost = ? where call_id = ?",
                (reply, *(usage[:2] if usage else (None, None)), cost, call_id),
            )
            rows = [(key, call_id, *reading) for key, reading in readings.items()]
            database.executemany("insert into answers values (?, ?, ?, ?)", rows)

    def records(self, keys: Sequence[str], output_limit: int = 0) -> dict[str, Record]:
        """A record for each key. Failures under a lower `output_limit` than today's do not count."""
        records = {key: Record() for key in keys}
        if not self.path.exists():
            return records
        with self._transaction() as database:
            rows = database.execute(
                """select key, status, value, output_limit, n_items, input_tokens, output_tokens, cost
                from answers join calls using (call_id)
                where key in (select value from json_each(?)) order by key, call_id""",
                (json.dumps(list(records)),),
            )
            for key, status, value, limit, n_items, input_tokens, output_tokens, cost in rows:
                record = records[key]
                if record.value is None:
                    record.value, record.status = value, status
                record.failures += value is None and limit >= output_limit
                record.input_tokens += (input_tokens or 0) / n_items
                record.output_tokens += (output_tokens or 0) / n_items
                record.cost += cost / n_items
        return records

    def unanswered(self, keys: Sequence[str]) -> list[str]:
        """Those of `keys` that have no value, found without loading the values of the rest."""
        if not self.path.exists():
            return list(keys)
        with self._transaction() as database:
            rows = database.execute(
                """select wanted.value from json_each(?) as wanted where not exists
                    (select 1 from answers where answers.key = wanted.value and status = ?)
                order by wanted.key""",
                (json.dumps(keys), ANSWERED),
            )
            return [key for (key,) in rows]

    def spent(self) -> float:
        """US dollars over the workspace's life, with calls in flight or lost at their reservation."""
        if not self.path.exists():
            return 0.0
        with self._transaction() as database:
            return round(abs(database.execute("select total from spent").fetchone()[0]), 9)

    def spending(self) -> pa.Table:
        if not self.path.exists():
            return LLM_SPENDING.of()
        with self._transaction() as database:
            rows = database.execute(
                """select purpose, model, count(*), count(*) - count(input_tokens),
                    coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0), sum(cost)
                from calls group by purpose, model"""
            )
            return LLM_SPENDING.of([dict(zip(LLM_SPENDING.schema.names, row, strict=True)) for row in rows])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with self._lock, closing(sqlite3.connect(self.path, timeout=600)) as database, database:
                if not database.execute("pragma user_version").fetchone()[0]:
                    database.executescript(SCHEMA)
                yield database
        except sqlite3.DatabaseError as error:
            raise IdeationError(
                f"{self.path}, the record of paid calls, cannot be used: {error}. Check the disk, or restore "
                "the file from a backup. Without it, every reply would be bought again."
            ) from None
