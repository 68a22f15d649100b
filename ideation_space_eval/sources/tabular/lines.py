"""Opens a file, compressed or not, and reads its lines in bounded memory."""

import bz2
import gzip
import io
import lzma
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from ideation_space_eval.errors import IdeationError

MAX_ROW_BYTES = 16 << 20
BLOCK_BYTES = 1 << 20
OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path, _: io.BufferedReader(pa.input_stream(path, "zstd")),
}


def open_bytes(path: Path) -> Any:
    return OPENERS.get(path.suffix.lower(), open)(path, "rb")


def read_blocks(path: Path) -> Iterator[tuple[bytes, int]]:
    """Blocks of whole lines, each with the number of its first."""
    with open_bytes(path) as file:
        row = 1
        while block := file.read(BLOCK_BYTES):
            block += (rest := file.readline(MAX_ROW_BYTES))
            if len(rest) == MAX_ROW_BYTES:
                raise too_long(path, row + block.count(b"\n"))
            if b"\r" in block:
                block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            yield block.removeprefix(BOM_UTF8), row
            row += block.count(b"\n")


def read_lines(path: Path) -> Iterator[tuple[str, int]]:
    """The same blocks, as text."""
    for block, row in read_blocks(path):
        try:
            yield block.decode(), row
        except UnicodeDecodeError as error:
            row += block.count(b"\n", 0, error.start)
            raise not_utf8(f"{path}, row {row}") from None


def too_long(path: Path, row: int) -> IdeationError:
    return IdeationError(
        f"{path}, row {row} or one soon after is longer than {MAX_ROW_BYTES >> 20} MB. "
        "Check for lost line ends or an unclosed quote."
    )


def not_utf8(place: Path | str) -> IdeationError:
    return IdeationError(f"{place} is not text in UTF-8. Save it as CSV UTF-8, JSON Lines or parquet.")
