"""Opens the published database for reading."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb

from ideation_space_eval.errors import IdeationError


def connect(database: Path) -> duckdb.DuckDBPyConnection:
    """Attached, not opened: DuckDB would hand a process that has the path open its older build again."""
    if not database.exists():
        raise IdeationError(f"There are no results yet: {database} does not exist. Run `ideation run` first.")
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    try:
        connection.execute(f"attach {duckdb.ConstantExpression(str(database))} as ideation (read_only)")
    except (duckdb.IOException, duckdb.BinderException) as error:
        raise IdeationError(
            f"Cannot read {database}: {str(error).splitlines()[0]}\nIf a notebook or another client has it "
            "open for writing, close that or have it connect read-only. `ideation run` writes the file anew."
        ) from None
    connection.execute("use ideation; set enable_progress_bar = false")
    # DuckDB knows a container's quota but not affinity, and `hardware.cores` is too slow to import here.
    connection.execute(f"set threads = least(current_setting('threads'), {os.process_cpu_count() or 1})")
    return connection


def records(
    connection: duckdb.DuckDBPyConnection, query: str, parameters: Sequence[object] = ()
) -> list[dict[str, Any]]:
    rows = connection.execute(query, parameters).fetchall()
    names = [column[0] for column in connection.description]
    return [dict(zip(names, row, strict=True)) for row in rows]
