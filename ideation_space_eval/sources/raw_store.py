"""A service's records as received, in one SQLite file that only grows, and only by what has changed."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.workspace.files import digest

SCHEMA = """
create table if not exists records (
    serial integer primary key, kind text, id text, body blob, fetched_at text default current_timestamp
);
create index if not exists records_by_id on records (kind, id, serial);
create table if not exists state (name text primary key, value text);
"""
LATEST = 2**62


@dataclass(frozen=True)
class Snapshot:
    """A store as a finished fetch left it. What an unfinished one has added since is not seen."""

    path: Path = field(compare=False)
    serial: int
    fingerprint: str  # over all records up to `serial`: it stands for them in cache keys
    ids: Sequence[str]


class RawStore:
    def __init__(self, path: Path, database: sqlite3.Connection, serial: int) -> None:
        self.path, self._database, self._serial = path, database, serial

    def get(self, kind: str, id: str) -> str | None:
        row = self._database.execute(
            "select body from records where kind = ? and id = ? and serial <= ? order by serial desc",
            (kind, id, self._serial),
        ).fetchone()
        return zlib.decompress(row[0]).decode() if row else None

    def items(self, kind: str) -> Iterator[tuple[str, str]]:
        """Each id's latest record, in the order of ids."""
        rows = self._database.execute(
            "select id, body, max(serial) from records where kind = ? and serial <= ? "
            "group by id order by id",
            (kind, self._serial),
        )
        return ((id, zlib.decompress(body).decode()) for id, body, _ in rows)

    def put(self, kind: str, records: Iterable[tuple[str, str]]) -> None:
        """Stores all of a reply's records or, if killed, none."""
        with self._database:
            fingerprint = self.state("fingerprint", "")
            for id, body in records:
                if body != self.get(kind, id):
                    row = (kind, id, zlib.compress(body.encode()))
                    self._database.execute("insert into records (kind, id, body) values (?, ?, ?)", row)
                    fingerprint = digest(fingerprint, kind, id, body)
            self.remember("fingerprint", fingerprint)

    def state(self, name: str, default: Any = None) -> Any:
        row = self._database.execute("select value from state where name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def remember(self, name: str, value: object) -> None:
        with self._database:
            self._database.execute(
                "insert into state values (?, ?) on conflict do update set value = excluded.value",
                (name, json.dumps(value)),
            )

    def finish(self, fetch: str = "", ids: Sequence[str] = ()) -> None:
        """Marks the fetch of this name as finished, with the ids that it selected."""
        (serial,) = self._database.execute("select coalesce(max(serial), 0) from records").fetchone()
        self.remember(f"finished {fetch}", [serial, self.state("fingerprint", ""), ids])


def finished(path: Path, fetch: str = "") -> Snapshot | None:
    with open_store(path) as store:
        found = store.state(f"finished {fetch}")
    return Snapshot(path, *found) if found else None


@contextmanager
def open_store(source: Path | Snapshot) -> Iterator[RawStore]:
    path, serial = (source.path, source.serial) if isinstance(source, Snapshot) else (source, LATEST)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(SCHEMA)
            yield RawStore(path, database, serial)
    except sqlite3.DatabaseError as error:
        raise IdeationError(
            f"{path} cannot be used: {error}. Check the disk. If the file is damaged, restore it, "
            "or move it away to fetch anew."
        ) from None
