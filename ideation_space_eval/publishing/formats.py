"""Rows as text, in each format that a command can print."""

import csv
import io
import json
import math
from collections.abc import Callable, Sequence

Rows = Sequence[Sequence[object]]


def as_table(names: Sequence[str], rows: Rows) -> str:
    cells = [[_shown(value) for value in row] for row in [names, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def as_csv(names: Sequence[str], rows: Rows) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([names, *rows])
    return text.getvalue().removesuffix("\n")


def as_json(names: Sequence[str], rows: Rows) -> str:
    records = [dict(zip(names, map(_finite, row), strict=True)) for row in rows]
    return json.dumps(records, indent=2, ensure_ascii=False, default=str)


FORMATS: dict[str, Callable[[Sequence[str], Rows], str]] = {"table": as_table, "csv": as_csv, "json": as_json}


def _finite(value: object) -> object:
    """JSON has no NaN."""
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _shown(value: object) -> str:
    text = "" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)
    return "".join(character if character.isprintable() else " " for character in text)
