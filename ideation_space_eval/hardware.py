"""What this process may compute on."""

import os
import shutil
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from threading import current_thread
from typing import TYPE_CHECKING

from threadpoolctl import ThreadpoolController, threadpool_limits

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_WORKER = "in_parallel"


@cache
def gpu() -> str | None:
    """PyTorch's name for the GPU, if there is one."""
    if not shutil.which("nvidia-smi"):  # spares a machine without a GPU the import of PyTorch
        return None
    import torch

    return "cuda" if torch.cuda.is_available() else None


@cache
def cores() -> int:
    from joblib import cpu_count  # honours affinity and a container's quota, unlike os.cpu_count

    return int(cpu_count())


def in_parallel[Part, Result](
    work: Callable[[Part], Result], parts: Iterable[Part], most_threads: int = 64
) -> list[Result]:
    """A part on each core. BLAS's own threads are held back, as their sums round by the number of cores."""
    if current_thread().name.startswith(_WORKER):  # the cores are shared out already
        return list(map(work, parts))
    with _blas().limit(limits=1), ThreadPoolExecutor(min(cores(), most_threads), _WORKER) as threads:
        return list(threads.map(work, parts))


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def open_duckdb(path: Path | str = ":memory:", read_only: bool = False) -> DuckDBPyConnection:
    """DuckDB keeps to a container's quota by itself, but not to the cores that a scheduler has given."""
    import duckdb

    return duckdb.connect(path, read_only, {"threads": cores()})


def keep_threads_to_quota() -> None:
    """BLAS, Arrow and PyTorch start a thread for every core in sight, however few a container may use."""
    import pyarrow as pa

    if cores() < pa.cpu_count():  # Arrow's count already follows affinity and OMP_NUM_THREADS
        pa.set_cpu_count(cores())
        threadpool_limits(cores())
        os.environ["OMP_NUM_THREADS"] = str(cores())  # for libraries that are loaded later
