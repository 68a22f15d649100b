"""The one way that users' files are read: a reader gives its columns, their parsing and their key."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.hardware import open_duckdb
from ideation_space_eval.progress import say
from ideation_space_eval.sources.tabular.formats import read_batches
from ideation_space_eval.sources.tabular.layout import ROW, Layout
from ideation_space_eval.sources.tabular.sheet import Sheet
from ideation_space_eval.tables.declaration import TEXT

FILE = "#file"
TOTAL = re.compile(r"(?i)((grand )?totals?|sum|mean|average):?")


def read_table(
    paths: Sequence[Path],
    layout: Layout,
    parse: Callable[[Sheet], Mapping[str, Any]],
    key: Sequence[str],
    needs: str | None = None,
) -> pa.Table:
    """The rows of all files, one per `key`. Rows where the column `needs` is null are left out."""
    names = ", ".join(map(str, paths))
    try:
        parts = []
        for number, path in enumerate(paths):
            if sheet := _read_sheet(path, layout):
                place = {FILE: np.full(len(sheet.cells), number, np.int32), ROW: sheet.cells[ROW]}
                rows = pa.table({**parse(sheet), **place})
                parts.append(_where(rows, rows[needs].is_valid()) if needs else rows)
        if parts:
            return _merge_repeats(pa.concat_tables(parts), key, paths).drop_columns([FILE, ROW])
    except MemoryError:
        raise IdeationError(
            f"The rows of {names} do not fit in memory. Give fewer, or allow the process more."
        ) from None
    raise IdeationError(f"There are no rows in {names}. Expected: {', '.join(layout.required)}.")


def _read_sheet(path: Path, layout: Layout) -> Sheet | None:
    """None if the file has no rows."""
    batches = [batch for batch in map(_tidy, read_batches(path, layout)) if len(batch)]
    cells = pa.concat_tables(batches, promote_options="default") if batches else pa.table({})
    while len(cells) and _is_total(last := cells[-1:].to_pylist()[0], layout):
        say(f"{path}, row {last[ROW]} sums up the rows above it, and is left out.")
        cells = cells[:-1]
    return Sheet(path, cells) if len(cells) else None


def _is_total(row: Mapping[str, Any], layout: Layout) -> bool:
    """A spreadsheet's last row: a word such as Total in place of the id, then at most a number."""
    label, *others = (str(row.get(name) or "") for name in layout.required)
    is_number = bool(others) and not any(others[:-1]) and not any(map(str.isalpha, others[-1]))
    return is_number and bool(TOTAL.fullmatch(label))


def _tidy(batch: pa.Table) -> pa.Table:
    """Trims the cells, makes blank ones null and drops empty rows."""
    columns = {}
    for name, cells in zip(batch.column_names, batch.columns, strict=True):
        if cells.type == TEXT:
            cells = pc.utf8_trim_whitespace(cells)
            is_blank = pc.equal(pc.binary_length(cells), 0)
            cells = pc.if_else(is_blank, None, cells) if pc.any(is_blank).as_py() else cells
        columns[name] = cells
    is_filled = reduce(pc.or_, (cells.is_valid() for name, cells in columns.items() if name != ROW))
    return _where(pa.table(columns), is_filled)


def _where(rows: pa.Table, is_kept: Any) -> pa.Table:
    return rows if pc.all(is_kept).as_py() else rows.filter(is_kept)


def _merge_repeats(rows: pa.Table, key: Sequence[str], paths: Sequence[Path]) -> pa.Table:
    codes = np.zeros(len(rows), np.int64)
    for name in key if len(rows) else ():
        encoded = rows[name].combine_chunks().dictionary_encode()
        codes = codes * len(encoded.dictionary) + encoded.indices.to_numpy()
    if np.diff(np.sort(codes)).all():
        return rows
    _, firsts, groups = np.unique(codes, return_index=True, return_inverse=True)
    hashes = _hashes(rows.drop_columns([FILE, ROW]))
    differs = {name: column != column[firsts[groups]] for name, column in hashes.items()}
    if (is_in_conflict := np.any(list(differs.values()), axis=0)).any():
        at = is_in_conflict.argmax()
        first, row = (rows.slice(place, 1).to_pylist()[0] for place in (firsts[groups[at]], at))
        raise IdeationError(
            f"{paths[first[FILE]]}, row {first[ROW]} and {paths[row[FILE]]}, row {row[ROW]} both have "
            f"{', '.join(f'{name} {row[name]!r}' for name in key)} but differ in "
            f"{', '.join(name for name in differs if differs[name][at])}. Keep one of them."
        )
    return rows.filter(firsts[groups] == np.arange(len(rows)))


def _hashes(rows: pa.Table) -> dict[str, Any]:
    """A number for each cell. Arrow cannot compare lists, and two files may share millions of rows."""
    with open_duckdb() as connection:
        return connection.from_arrow(rows).select("hash(columns(*))").fetchnumpy()
