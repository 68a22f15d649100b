"""Turns a file, whatever its format, into batches of cells with their row numbers.

Cells are text, because a guess at their type would turn the id 2301.10000 into 2301.1. Only parquet
has types of its own.
"""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ideation_space_eval.errors import IdeationError

ROW = "#row"  # as a spreadsheet or an editor counts it
MAX_ROW_BYTES = 16 << 20
MAX_COLUMNS = 1000
HEAD_BYTES, HEAD_ROWS = 1 << 18, 30
BLOCK_BYTES = 4 << 20
DELIMITERS = (";", ",", "\t", "|", " ")  # a space stands for any run of white space
OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path, _: io.BufferedReader(pa.input_stream(path, "zstd")),
}
NOT_UTF8 = "is not text in UTF-8. Save it as CSV UTF-8, JSON Lines or parquet."

Record = dict[str, Any]


@dataclass(frozen=True)
class Layout:
    """What a reader looks for. Each column maps to the other names that it goes by, the best first."""

    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]]
    keeps_others: bool = False
    headerless: Callable[[list[str]], Sequence[str]] = lambda first_row: ()  # names its cells, if it can
    convert: Callable[[Record], Record | None] = lambda record: record  # rewrites or skips a JSON record

    @property
    def columns(self) -> dict[str, Sequence[str]]:
        return {**self.required, **self.optional}

    def find(self, header: Sequence[str]) -> dict[str, int]:
        """The position of each column that the header has."""
        names = [_plain(name) for name in header]
        found: dict[str, int] = {}
        for column, others in self.columns.items():
            spellings = map(_plain, (column, *others))
            if spelling := next((name for name in spellings if name in names), None):
                found[column] = names.index(spelling)
        if self.keeps_others:
            others_at = {name.strip(): at for at, name in enumerate(header) if at not in found.values()}
            found |= {name: at for name, at in others_at.items() if name and name not in found}
        return found

    def require(self, header: Sequence[str]) -> dict[str, int]:
        found = self.find(header)
        if missing := [column for column in self.required if column not in found]:
            raise ValueError(
                f"no column is named {' or '.join(missing)} in {', '.join(header)[:200]!r}. "
                f"Name the columns {', '.join(self.required)}"
            )
        names = Counter(map(_plain, header))
        if twice := [
            column for column in self.columns if column in found and names[_plain(header[found[column]])] > 1
        ]:
            raise ValueError(f"two columns are named {twice[0]}. Remove or rename one")
        return found


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def read_batches(path: Path, layout: Layout) -> Iterator[pa.Table]:
    """The format is told by content, since `.json`, `.txt` and `.tsv` each stand for several."""
    if not path.is_file():
        raise IdeationError(f"{path} is not a file. Check the path.")
    try:
        with _open(path) as file:
            head = file.read(HEAD_BYTES)
        if head.startswith(b"PAR1"):
            yield from _parquet(path, layout)
            return
        text = head.decode("utf-8-sig", errors="replace")
        if "\0" in text:
            raise IdeationError(f"{path} {NOT_UTF8}")
        if re.match(r"\s*(\{|\[\s*\{)", text):
            yield from _json_lines(path, layout)
        elif text.strip():
            yield from _delimited(path, layout, text)
    except (OSError, EOFError, lzma.LZMAError, zlib.error, pa.ArrowInvalid) as error:
        raise IdeationError(f"{path} cannot be read: {error}. Save or copy it again.") from None
    except (ValueError, csv.Error) as error:
        raise IdeationError(f"{path}: {error}.") from None


def _open(path: Path) -> Any:
    return OPENERS.get(path.suffix.lower(), open)(path, "rb")


def _parquet(path: Path, layout: Layout) -> Iterator[pa.Table]:
    import pyarrow.parquet as pq

    with _open(path) as file:
        parquet = pq.ParquetFile(file)
        header = parquet.schema_arrow.names
        found = layout.require(header)
        rows = parquet.read([header[at] for at in found.values()]).rename_columns(list(found))
    yield rows.append_column(ROW, pa.array(np.arange(1, len(rows) + 1)))


def _lines(path: Path) -> Iterator[tuple[str, int]]:
    """Blocks of whole lines, each with the number of its first."""
    with _open(path) as file:
        row = 1
        while block := file.read(BLOCK_BYTES):
            block += (rest := file.readline(MAX_ROW_BYTES))
            if len(rest) == MAX_ROW_BYTES:
                raise _too_long(path, row + block.count(b"\n"))
            try:
                yield block.decode("utf-8-sig"), row
            except UnicodeDecodeError as error:
                row += block.count(b"\n", 0, error.start)
                raise IdeationError(f"{path}, row {row} {NOT_UTF8}") from None
            row += block.count(b"\n")


def _too_long(path: Path, row: int) -> IdeationError:
    return IdeationError(
        f"{path}, row {row} or one soon after is longer than {MAX_ROW_BYTES >> 20} MB. "
        "Check for lost line ends or an unclosed quote."
    )


def _json_lines(path: Path, layout: Layout) -> Iterator[pa.Table]:
    decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False).decode
    for block, first_row in _lines(path):
        columns: dict[str, dict[int, Any]] = defaultdict(dict)
        positions: dict[tuple[str, ...], dict[str, int]] = {}
        rows = []
        for row, line in enumerate(block.split("\n"), first_row):
            if not line.strip():
                continue
            try:
                if not isinstance(record := decode(line), dict):
                    raise json.JSONDecodeError("Expecting '{'", line, 0)
                if (record := layout.convert(record)) in (None, {}):
                    continue
                if (keys := tuple(record)) not in positions:
                    positions[keys] = layout.find(keys) or layout.require(keys)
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
            if first_row == 1:
                layout.require(list(dict.fromkeys(key for keys in positions for key in keys)))
            cells = {name: as_text([column.get(row) for row in rows]) for name, column in columns.items()}
            yield pa.table(cells | {ROW: rows})


def as_text(values: list[Any]) -> pa.Array:
    """Lists and objects become JSON. Half of a surrogate pair, which PDF converters leave, becomes `?`."""
    texts = (v if v is None or isinstance(v, str) else json.dumps(v, default=str) for v in values)
    return pa.array([text and text.encode(errors="replace") for text in texts], pa.string())


def _delimited(path: Path, layout: Layout, head: str) -> Iterator[pa.Table]:
    lines = re.split(r"\r\n?|\n", head, maxsplit=HEAD_ROWS)[:HEAD_ROWS]
    splits = [
        (row, delimiter, line.split() if delimiter == " " else next(csv.reader([line], delimiter=delimiter)))
        for row, whole_line in enumerate(lines)
        if (line := whole_line[: csv.field_size_limit()]).strip(",;\t ")
        for delimiter in DELIMITERS
    ]
    if not splits:
        return
    row, delimiter, header = max(
        splits, key=lambda split: (len(layout.find(split[2]).keys() & layout.required), split[1] != " ")
    )
    skipped = row + 1
    if layout.required.keys() - layout.find(header):
        first = next((row for row, _, _ in splits if not lines[row].startswith("#")), None)
        for row, other, cells in splits:
            if row == first and other != "\t" and (names := layout.headerless(cells)):
                skipped, delimiter, header = row, other, list(names)
                break
    if len(header) > MAX_COLUMNS:
        raise ValueError(f"it has more than {MAX_COLUMNS} columns. Keep those that are needed")
    read = _spaced if delimiter == " " else partial(_csv, delimiter=delimiter)
    yield from read(path, layout.require(header), header, skipped)


def _wrong_width(path: Path, row: int, found: int, header: Sequence[str], remedy: str) -> IdeationError:
    return IdeationError(f"{path}, row {row} has {found} cells in place of {len(header)}. {remedy}")


def _spaced(path: Path, found: dict[str, int], header: list[str], skipped: int) -> Iterator[pa.Table]:
    for block, first_row in _lines(path):
        lines = pc.ascii_trim_whitespace(pc.split_pattern(pa.array([block]), "\n").values)
        rows = np.arange(first_row, first_row + len(lines))
        is_blank = pc.or_(pc.equal(lines, ""), pc.starts_with(lines, "#")).to_numpy(zero_copy_only=False)
        is_data = ~is_blank & (rows > skipped)
        cells = pc.ascii_split_whitespace(lines)
        offsets = cells.offsets.to_numpy()
        rows, starts, widths = rows[is_data], offsets[:-1][is_data], np.diff(offsets)[is_data]
        # trec_eval ignores whatever follows a run's name.
        is_wrong = widths < len(header) if header[-1] == "run_name" else widths != len(header)
        if is_wrong.any():
            at = is_wrong.argmax()
            raise _wrong_width(path, rows[at], widths[at], header, f"Write `{' '.join(header)}`.")
        yield pa.table({name: cells.values.take(starts + at) for name, at in found.items()} | {ROW: rows})


def _csv(
    path: Path, found: dict[str, int], header: list[str], skipped: int, delimiter: str
) -> Iterator[pa.Table]:
    ragged: list[Any] = []

    def on_ragged(row: Any) -> str:
        ragged.append(row)
        return "error" if row.text.strip(",;\t ") else "skip"

    names = [str(at) for at in range(len(header))]
    wanted = [names[at] for at in found.values()]
    try:
        with _open(path) as file:
            cells = pa.csv.read_csv(
                file,
                pa.csv.ReadOptions(
                    use_threads=False, block_size=MAX_ROW_BYTES, skip_rows=skipped, column_names=names
                ),
                pa.csv.ParseOptions(
                    delimiter=delimiter,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_ragged,
                ),
                pa.csv.ConvertOptions(
                    column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted
                ),
            )
    except pa.ArrowInvalid as error:
        if "Expected" in str(error) and ragged:
            remedy = f"Put quotes around a cell that holds {delimiter!r}, and close every quote."
            raise _wrong_width(path, ragged[-1].number, ragged[-1].actual_columns, header, remedy) from None
        if row := re.search(r"Row #(\d+).*invalid UTF8", str(error)):
            raise IdeationError(f"{path}, row {row[1]} {NOT_UTF8}") from None
        if "straddl" in str(error):
            raise _too_long(path, skipped + 1) from None
        if "Empty CSV" in str(error) or "Could not skip" in str(error):
            return
        raise
    rows = np.arange(skipped + 1, skipped + 1 + len(cells) + len(ragged))
    rows = rows[~np.isin(rows, [row.number for row in ragged])]
    yield cells.rename_columns(list(found)).append_column(ROW, pa.array(rows))
