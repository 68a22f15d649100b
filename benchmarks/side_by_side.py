"""Times rivals on one job, each in a fresh process so that imports and peak memory are its own.

A rival's script is loaded again in that process, which may be in the peers' environment. So a script
imports our package, or a peer, only inside its functions.
"""

import os
import pickle
import resource
import runpy
import statistics
import subprocess
import sys
import time
from argparse import ArgumentDefaultsHelpFormatter, ArgumentParser
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

OURS = Path(sys.executable).parent
PEERS = Path(__file__).resolve().parents[1] / ".venv-peers" / "bin"  # from `make bench`
# OpenVINO's only switch in the environment is CI.
NO_TELEMETRY = {"CI": "true", "NNCF_CI": "1", "ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


class Rival(NamedTuple):
    environment: Path  # OURS or PEERS
    prepare: Callable[..., Callable[[], Any]]  # does what is not timed, and returns what is
    arguments: tuple[Any, ...] = ()


def options(description: str | None, repeats: int = 3) -> ArgumentParser:
    parser = ArgumentParser(description=description, formatter_class=ArgumentDefaultsHelpFormatter)
    parser.add_argument("--repeats", type=int, default=repeats, help="timed runs of each rival")
    return parser


def side_by_side(job: str, rivals: Mapping[str, Rival], repeats: int) -> dict[str, Any]:
    """Prints each rival's median time, also as a multiple of the first one's. Returns what each gave."""
    print(f"\n{job}", flush=True)
    ours, results = 0.0, {}
    for name, rival in rivals.items():
        times, peak, results[name] = _in_own_process(rival, repeats)
        median = statistics.median(times)
        ours = ours or median
        spread = f"({min(times):.2f} to {max(times):.2f})"
        print(f"  {name:<42}{median:7.2f} s {spread:<20}{median / ours:5.2f}x {peak:5.2f} GB", flush=True)
    return results


def run(*command: str | Path) -> str:
    """A command's output. Its chatter is shown only if it fails."""
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | NO_TELEMETRY)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def _in_own_process(rival: Rival, repeats: int) -> tuple[list[float], float, Any]:
    call = rival.prepare.__code__.co_filename, rival.prepare.__name__, rival.arguments, repeats
    with TemporaryDirectory() as folder:
        letter = Path(folder, "letter")
        letter.write_bytes(pickle.dumps(call))
        run(rival.environment / "python", __file__, letter)
        return pickle.loads(letter.read_bytes())


def _measure(script: str, prepare: str, arguments: tuple, repeats: int) -> tuple[list[float], float, Any]:
    work, times = runpy.run_path(script)[prepare](*arguments), []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    peak_kib = max(
        resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    return times, peak_kib * 1024 / 1e9, result


if __name__ == "__main__":
    letter = Path(sys.argv[1])
    letter.write_bytes(pickle.dumps(_measure(*pickle.loads(letter.read_bytes()))))
