"""Opens a file, compressed or not, and reads its lines in bounded memory."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from compression import bz2, gzip, lzma, zlib, zstd
from pathlib import Path
from typing import Any

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.limits import (
    ANY_RATIO_BYTES,
    MAX_FILE_BYTES,
    MAX_PACKING_RATIO,
    MAX_ROW_BYTES,
)

BLOCK_BYTES = 1 << 20
UNPACKERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
}
UNREADABLE = (OSError, EOFError, lzma.LZMAError, zlib.error, zstd.ZstdError)


def open_bytes(path: Path) -> Any:
    unpack = UNPACKERS.get(path.suffix.lower())
    return unpack(path) if unpack else path.open("rb")


def check_size(path: Path, size: int) -> None:
    """`size` is how many bytes the file has unpacked to so far."""
    if size > MAX_FILE_BYTES:
        raise IdeationError(f"{path} holds more than {MAX_FILE_BYTES >> 30} GB. Split it into several files.")
    if size > ANY_RATIO_BYTES and size > MAX_PACKING_RATIO * path.stat().st_size:
        raise _overpacked(path)


def check_start(path: Path) -> None:
    """Unpacks the first megabytes and keeps nothing, so that most files past a limit cost no memory."""
    check_size(path, path.stat().st_size)
    if unpack := UNPACKERS.get(path.suffix.lower()):
        with path.open("rb") as packed, unpack(packed) as file:
            size = 0
            while packed.tell() * MAX_PACKING_RATIO < ANY_RATIO_BYTES and (block := file.read(BLOCK_BYTES)):
                if (size := size + len(block)) > ANY_RATIO_BYTES:
                    raise _overpacked(path)


def read_blocks(path: Path) -> Iterator[tuple[bytes, int]]:
    """Blocks of whole lines, each with the number of its first."""
    with open_bytes(path) as file:
        row, size = 1, 0
        while block := file.read(BLOCK_BYTES):
            block += (rest := file.readline(MAX_ROW_BYTES))
            if len(rest) == MAX_ROW_BYTES:
                raise too_long(path, row + block.count(b"\n"))
            check_size(path, size := size + len(block))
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


def _overpacked(path: Path) -> IdeationError:
    return IdeationError(
        f"{path} unpacks to more than {MAX_PACKING_RATIO} times its size. "
        "If that is right, save it as text without compression."
    )


def too_long(path: Path, row: int) -> IdeationError:
    return IdeationError(
        f"{path}, row {row} or one soon after is longer than {MAX_ROW_BYTES >> 20} MB. "
        "Check for lost line ends or an unclosed quote."
    )


def not_utf8(place: Path | str) -> IdeationError:
    return IdeationError(f"{place} is not text in UTF-8. Save it as CSV UTF-8, JSON Lines or parquet.")
