"""Turns a file, whatever its format, into batches of cells with their row numbers.

Cells are text, because a guess at their type would turn the id 2301.10000 into 2301.1. Only parquet's
floats and lists keep their types.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.tabular.delimited import read_delimited
from ideation_space_eval.sources.tabular.layout import ROW, Layout, check_width
from ideation_space_eval.sources.tabular.lines import (
    UNREADABLE,
    check_size,
    check_start,
    not_utf8,
    open_bytes,
    read_lines,
)

HEAD_BYTES = 1 << 18
PARQUET_ROWS = 8_192  # few enough that whole papers fit the 2 GB of one Arrow array
# Python writes a table's blank cell as NaN.
_JSON = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda name: None if name == "NaN" else name, strict=False
)


def read_batches(path: Path, layout: Layout) -> Iterator[pa.Table]:
    """The format is told by content, since `.json`, `.txt` and `.tsv` each stand for several."""
    if not path.is_file():
        raise IdeationError(f"{path} is not a file. Check the path.")
    try:
        check_start(path)
        with open_bytes(path) as file:
            head = file.read(HEAD_BYTES)
        if head.startswith(b"PAR1"):
            yield from _parquet(path, layout)
            return
        text = head.decode("utf-8-sig", errors="replace")
        if "\0" in text[:16]:  # UTF-16, a workbook or an archive
            raise not_utf8(path)
        if re.match(r"\s*([#/`].*\n\s*)?(\[\s*)?\{", text):
            yield from _json_lines(path, layout)
        else:
            yield from read_delimited(path, layout, text)
    except (*UNREADABLE, pa.ArrowInvalid) as error:
        raise IdeationError(f"{path} cannot be read: {error}. Save or copy it again.") from None
    except ValueError as error:
        raise IdeationError(f"{path}: {error}.") from None


def _parquet(path: Path, layout: Layout) -> Iterator[pa.Table]:
    import pyarrow.parquet as pq

    with open_bytes(path) as file:
        parquet = pq.ParquetFile(file)
        header = parquet.schema_arrow.names
        found = layout.require(header)
        done = size = 0
        for batch in parquet.iter_batches(PARQUET_ROWS, columns=[header[at] for at in found.values()]):
            check_size(path, size := size + batch.nbytes)
            cells = {name: _untyped(batch[header[at]]) for name, at in found.items()}
            yield pa.table(cells | {ROW: np.arange(len(batch)) + done + 1})
            done += len(batch)


def _untyped(cells: pa.Array) -> pa.Array:
    is_kept = pa.types.is_floating(cells.type) or pa.types.is_nested(cells.type)
    return cells if is_kept else cells.cast(pa.string())


def _json_lines(path: Path, layout: Layout) -> Iterator[pa.Table]:
    for block, first_row in read_lines(path):
        columns: dict[str, dict[int, Any]] = defaultdict(dict)
        positions: dict[tuple[str, ...], dict[str, int]] = {}
        rows = []
        for row, line in enumerate(block.split("\n"), first_row):
            if not line.strip():
                continue
            try:
                if not isinstance(record := _JSON.decode(line), dict):
                    raise json.JSONDecodeError("Expecting '{'", line, 0)
                if not (record := layout.convert(record)):
                    continue
                if (keys := tuple(record)) not in positions:
                    positions[keys] = layout.find(keys) or layout.require(keys)
                    check_width(columns.keys() | positions[keys])
            except (json.JSONDecodeError, RecursionError) as error:
                cause = getattr(error, "msg", "nested too deep")
                raise IdeationError(
                    f"{path}, row {row} is not a JSON object ({cause}). Write one whole object to a line."
                ) from None
            except ValueError as error:
                raise IdeationError(f"{path}, row {row}: {error}.") from None
            for name, at in positions[keys].items():
                columns[name][row] = record[keys[at]]
            rows.append(row)
        if rows:
            if first_row == 1 and layout.required.keys() - columns:
                layout.require(list(dict.fromkeys(key for keys in positions for key in keys)))
            cells = {name: as_text([column.get(row) for row in rows]) for name, column in columns.items()}
            yield pa.table(cells | {ROW: rows})


def as_text(values: list[Any]) -> pa.Array:
    """Lists and objects become JSON. Half of a surrogate pair, which PDF converters leave, becomes `?`."""
    texts = (v if v is None or isinstance(v, str) else json.dumps(v, default=str) for v in values)
    return pa.array([text and text.encode(errors="replace") for text in texts], pa.string())
