"""What this process may compute on."""

import os
import shutil
from functools import cache


@cache
def gpu() -> str | None:
    """PyTorch's name for the GPU, if there is one."""
    if not shutil.which("nvidia-smi"):  # spares a machine without a GPU the import of PyTorch
        return None
    import torch

    return "cuda" if torch.cuda.is_available() else None


def cores() -> int:
    from joblib import cpu_count  # honours affinity and a container's quota, unlike os.cpu_count

    return int(cpu_count())


def keep_threads_to_quota() -> None:
    """BLAS, Arrow and PyTorch start a thread for every core in sight, however few a container may use."""
    import pyarrow as pa
    from threadpoolctl import threadpool_limits

    if cores() < pa.cpu_count():  # Arrow's count already follows affinity and OMP_NUM_THREADS
        pa.set_cpu_count(cores())
        threadpool_limits(cores())
        os.environ["OMP_NUM_THREADS"] = str(cores())  # for libraries that are loaded later
