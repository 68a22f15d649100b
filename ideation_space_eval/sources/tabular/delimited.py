"""CSV, TSV and TREC files: finds the header and the delimiter, and splits the rows into text cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.limits import MAX_ROW_BYTES
from ideation_space_eval.sources.tabular.layout import ROW, Layout, check_width
from ideation_space_eval.sources.tabular.lines import (
    not_utf8,
    open_bytes,
    read_blocks,
    read_lines,
    too_long,
)

HEAD_ROWS = 30
SPACES = " "  # stands for any run of white space
DELIMITERS = (";", ",", "\t", "|", SPACES)
BLANK = ",;\t "
RUN_NAME = "run_name"  # trec_eval ignores whatever follows it


class Header(NamedTuple):
    names: Sequence[str]
    delimiter: str
    skipped: int  # the lines before the data


def read_delimited(path: Path, layout: Layout, head: str) -> Iterator[pa.Table]:
    if header := _find_header(head, layout):
        check_width(header.names)
        read = _spaced if header.delimiter == SPACES else _csv
        yield from read(path, header, layout.require(header.names))


def _find_header(head: str, layout: Layout) -> Header | None:
    """The line that names the most required columns. Failing that, the layout may name the cells."""
    lines = re.split(r"\r\n?|\n", head, maxsplit=HEAD_ROWS)[:HEAD_ROWS]
    splits = [
        Header(_split(line, delimiter), delimiter, row)
        for row, line in enumerate(lines, 1)
        if line.strip(BLANK) and not line.startswith("# ")
        for delimiter in DELIMITERS
    ]

    def merit(split: Header) -> tuple[int, bool, int]:
        # A sentence, split at its spaces, may hold "id", "title" and "text" by chance.
        n_required = len(layout.find(split.names).keys() & layout.required)
        return n_required, split.delimiter != SPACES, len(split.names) if n_required else 0

    best = max(splits, key=merit, default=None)
    if best and merit(best)[0] < len(layout.required):
        for cells, delimiter, row in splits[: len(DELIMITERS)]:
            # TREC files mix tabs with spaces, so a tab counts as a space where there is no header.
            if delimiter != "\t" and (names := layout.headerless(cells)):
                return Header(names, delimiter, row - 1)
    return best


def _split(line: str, delimiter: str) -> list[str]:
    line = line[: csv.field_size_limit()]
    return line.split() if delimiter == SPACES else next(csv.reader([line], delimiter=delimiter))


def _wrong_width(path: Path, row: int, width: int, header: Header, remedy: str) -> IdeationError:
    cells = "1 cell" if width == 1 else f"{width} cells"
    return IdeationError(f"{path}, row {row} has {cells} in place of {len(header.names)}. {remedy}")


def _spaced(path: Path, header: Header, found: dict[str, int]) -> Iterator[pa.Table]:
    width = len(header.names)
    for block, first_row in read_lines(path):
        lines = pc.ascii_trim_whitespace(pc.split_pattern(pa.array([block]), "\n").values)
        rows = np.arange(first_row, first_row + len(lines))
        is_blank = pc.or_(pc.equal(lines, ""), pc.starts_with(lines, "# ")).to_numpy(zero_copy_only=False)
        is_data = ~is_blank & (rows > header.skipped)
        cells = pc.ascii_split_whitespace(lines)
        offsets = cells.offsets.to_numpy()
        rows, starts, widths = rows[is_data], offsets[:-1][is_data], np.diff(offsets)[is_data]
        is_wrong = widths < width if header.names[-1] == RUN_NAME else widths != width
        if is_wrong.any():
            at = is_wrong.argmax()
            raise _wrong_width(path, rows[at], widths[at], header, f"Write `{' '.join(header.names)}`.")
        yield pa.table({name: cells.values.take(starts + at) for name, at in found.items()} | {ROW: rows})


def _scan(path: Path, header: Header) -> bool:
    """Refuses a quote that is never closed, which would swallow rows unseen. Returns whether all is UTF-8."""
    other = rb"[^%b\n]" % header.delimiter.encode()
    quoted = re.compile(rb'"(?<!%b")(?:[^"]++|"")*+(?P<closing>"|\Z)(?P<after>%b*)' % (other, other))
    is_utf8, unclosed, row = True, b"", 0
    for block, first_row in read_blocks(path):
        is_utf8 = is_utf8 and (block.isascii() or block.decode(errors="replace").encode() == block)
        titles = max(header.skipped + 1 - first_row, 0)
        text, unclosed = unclosed + block.split(b"\n", titles)[-1], b""
        for cell in quoted.finditer(text):
            # Text after the closing quote shows that it was meant to open a cell of a later row.
            if not cell["closing"] or (cell["after"].strip() and b"\n" in cell[0]):
                unclosed = cell[0]
                row = first_row + block.count(b"\n") - text.count(b"\n", cell.start())
                if cell["closing"] or len(unclosed) > MAX_ROW_BYTES:
                    raise _unclosed(path, row)
    if unclosed:
        raise _unclosed(path, row)
    return is_utf8


def _unclosed(path: Path, row: int) -> IdeationError:
    return IdeationError(
        f'{path}, row {row} opens a quote that is not closed. Close it, and write any quote inside as "".'
    )


def _csv(path: Path, header: Header, found: dict[str, int]) -> Iterator[pa.Table]:
    is_utf8 = _scan(path, header)
    ragged: list[Any] = []

    def on_ragged(row: Any) -> str:
        ragged.append(row)
        return "error" if row.text.strip(BLANK) else "skip"

    names = [str(at) for at in range(len(header.names))]
    wanted = [names[at] for at in found.values()]
    options = (
        # With threads, pyarrow does not know row numbers.
        pa.csv.ReadOptions(
            use_threads=False, block_size=MAX_ROW_BYTES, skip_rows=header.skipped, column_names=names
        ),
        pa.csv.ParseOptions(
            delimiter=header.delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            # pyarrow prints a traceback if it cannot decode the row for the handler.
            invalid_row_handler=on_ragged if is_utf8 else None,
        ),
        pa.csv.ConvertOptions(column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted),
    )
    last_row = header.skipped
    try:
        with open_bytes(path) as file:
            for batch in filter(len, pa.csv.open_csv(file, *options)):
                rows = np.arange(len(batch) + len(ragged)) + last_row + 1
                rows = rows[~np.isin(rows, [row.number for row in ragged])][: len(batch)]
                last_row = int(rows[-1])
                yield pa.table([*batch.columns, rows], [*found, ROW])
    except pa.ArrowInvalid as error:
        if ragged and ragged[-1].text.strip(BLANK):
            remedy = f"Give each row every cell, and quote those that hold {header.delimiter!r} or a quote."
            raise _wrong_width(path, ragged[-1].number, ragged[-1].actual_columns, header, remedy) from None
        if row := re.search(r"Row #(\d+).*invalid UTF8", str(error)):
            raise not_utf8(f"{path}, row {row[1]}") from None
        if cells := re.search(r"Row #(\d+): Expected \d+ columns, got (\d+)", str(error)):
            remedy = "Give each row every cell, and save the file as CSV UTF-8."
            raise _wrong_width(path, int(cells[1]), int(cells[2]), header, remedy) from None
        if "straddl" in str(error):
            raise too_long(path, last_row + 1) from None
        if not re.search("Empty CSV|Could not skip", str(error)):  # both mean a header with no rows
            raise
