"""Content hashes and writes that a crash cannot leave half done."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

# Matches the names that `_partial_in` gives, and the files that DuckDB keeps beside one.
PARTIALS = f".{'[0-9a-f]' * 32}.partial*"


def digest(*parts: object) -> str:
    """A short hash of JSON-like values. Dates and paths count as their text."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:20]


def content_digest(path: Path) -> str:
    """A hash of a file's bytes, or of a folder's files and their names. Hidden files do not count."""
    if path.is_dir():
        children = sorted(child for child in path.iterdir() if not child.name.startswith("."))
        return digest([(child.name, content_digest(child)) for child in children])
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]


def flush(path: Path) -> None:
    """Waits until a file, or every file in a folder, is on disk, where a power cut cannot empty it."""
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        with file.open("r+b" if os.name == "nt" else "rb") as opened:
            os.fsync(opened.fileno())


def reserve(path: Path) -> None:
    """Claims a sparse file's space. On a full disk, a write through a memory map would kill the process."""
    if hasattr(os, "posix_fallocate"):
        with path.open("r+b") as file:
            os.posix_fallocate(file.fileno(), 0, path.stat().st_size)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a file to write, which becomes `path` only once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _partial_in(path.parent)
    try:
        yield partial
        flush(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def atomic_folder(folder: Path) -> Iterator[Path]:
    """Yields an empty folder to fill, which takes the place of `folder` only once it is whole and on disk."""
    partial = _partial_in(folder.parent)
    partial.mkdir(parents=True)
    try:
        yield partial
        flush(partial)
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _partial_in(folder: Path) -> Path:
    return folder / f".{uuid4().hex}.partial"
