"""Times rivals on one job, each in a fresh process so that imports and peak memory are its own."""

import resource
import statistics
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

REPEATS = 3

Prepare = Callable[[], Callable[[], object]]  # does what is not timed, and returns what is


def side_by_side(job: str, rivals: Mapping[str, Prepare]) -> None:
    """Prints a line for each rival, with its time as a multiple of the first one's."""
    print(f"\n{job}")
    ours = 0.0
    for name, prepare in rivals.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            times, peak = pool.submit(_measure, prepare).result()
        median = statistics.median(times)
        ours = ours or median
        spread = f"({min(times):.2f} to {max(times):.2f})"
        print(f"  {name:<42}{median:7.2f} s {spread:<18}{median / ours:5.2f}x {peak:5.2f} GB", flush=True)


def _measure(prepare: Prepare) -> tuple[list[float], float]:
    work, times = prepare(), []
    for _ in range(REPEATS):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    peak_kb = max(
        resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    return times, peak_kb / 1e6
