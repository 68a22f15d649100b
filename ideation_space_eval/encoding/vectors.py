"""The vector cache. A vector is found by its text, in a folder named for all else that shapes it."""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched, compress
from pathlib import Path

import numpy as np
import pyarrow as pa

from ideation_space_eval.progress import progress
from ideation_space_eval.workspace.files import atomic, digest, reserve

TEXTS_PER_CALL = 64
SAVE_EVERY_S = 20  # the most work that an interruption can lose, beside the call in hand

# Texts to their vectors, shape (texts, views, dimensions), and whether each text was cut short.
Encode = Callable[[Sequence[str]], tuple[np.ndarray, np.ndarray]]


def text_key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def new_matrix(path: Path, shape: tuple[int, int]) -> np.memmap:
    """A .npy file of float32, to be filled in any order."""
    matrix = np.lib.format.open_memmap(path, "w+", np.float32, shape)
    reserve(path)
    return matrix


class VectorCache:
    """Immutable Arrow shards, so that any number of processes can add to one cache."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def lacks(self, keys: Sequence[bytes]) -> list[bool]:
        """Whether each key is still to be added. One that repeats is so only the first time."""
        seen = {key for shard in self._shards() for key in shard["key"].to_pylist()}
        is_new = []
        for key in keys:
            is_new.append(key not in seen)
            seen.add(key)
        return is_new

    def missing(self, texts: Sequence[str]) -> list[str]:
        return list(compress(texts, self.lacks(list(map(text_key, texts)))))

    def add(
        self, texts: Iterable[str], encode: Encode, total: int | None = None, concurrency: int = 1
    ) -> None:
        """`encode` is handed enough texts for `concurrency` calls at a time."""
        batches = []
        saved = time.monotonic()
        with progress("encoding", total) as advance:
            try:
                for chunk in batched(texts, TEXTS_PER_CALL * concurrency):
                    vectors, is_cut = encode(chunk)
                    columns = {
                        "key": pa.array(map(text_key, chunk), pa.binary(16)),
                        "vectors": pa.FixedShapeTensorArray.from_numpy_ndarray(vectors.astype(np.float32)),
                        "is_cut": is_cut,
                    }
                    batches.append(pa.record_batch(columns))
                    advance(len(chunk))
                    if time.monotonic() - saved > SAVE_EVERY_S:
                        self._save(batches)
                        batches, saved = [], time.monotonic()
            finally:
                self._save(batches)

    def gather(self, keys: Sequence[bytes]) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Shard by shard: positions in `keys`, their vectors, and whether each text was cut."""
        wanted: dict[bytes, list[int]] = {}
        for position, key in enumerate(keys):
            wanted.setdefault(key, []).append(position)
        for shard in self._shards():
            stored = shard["key"].to_pylist()
            found = [(row, position) for row, key in enumerate(stored) for position in wanted.pop(key, ())]
            if found:
                rows, positions = np.array(found).T
                is_cut = shard["is_cut"].to_numpy(zero_copy_only=False)
                yield positions, shard["vectors"].to_numpy_ndarray()[rows], is_cut[rows]

    def _save(self, batches: list[pa.RecordBatch]) -> None:
        if batches:
            shard = pa.concat_batches(batches)
            path = self.folder / f"{digest(shard['key'].to_pylist())}.arrow"
            with atomic(path) as partial, pa.ipc.new_file(partial, shard.schema) as writer:
                writer.write(shard)

    def _shards(self) -> Iterator[pa.RecordBatch]:
        for path in sorted(self.folder.glob("*.arrow")):
            try:
                yield pa.ipc.open_file(pa.memory_map(str(path))).get_batch(0)
            except pa.ArrowInvalid:
                path.unlink(missing_ok=True)  # truncated: its texts are simply missing again
