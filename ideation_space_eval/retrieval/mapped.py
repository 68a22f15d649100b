"""Arrays that stay on disk until they are read."""

import mmap
from pathlib import Path

import numpy as np

LARGE_BYTES = 1 << 30  # a smaller file is soon all in memory, and reading ahead gets it there sooner


def mapped(path: Path, is_scattered: bool = False) -> np.ndarray:
    """`is_scattered` says that single rows will be read from all over it.

    The system reads half a megabyte around each, and for all of arXiv that makes gigabytes for every query.
    """
    array = np.load(path, mmap_mode="r")
    if is_scattered and array.nbytes > LARGE_BYTES and hasattr(mmap, "MADV_RANDOM"):  # Windows has none
        array.base.madvise(mmap.MADV_RANDOM)
    return np.asarray(array)
