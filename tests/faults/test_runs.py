"""Whole runs on a machine that lets them down."""

import os
import random
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults.small import IDEATION, assert_clear_failure, contents, copy, tables, write_inputs

pytestmark = pytest.mark.soak

# In a namespace of its own, the workspace moves to a disk with $2 kB to spare, and back after the run.
ON_A_SMALL_DISK = """
set -e
mount -t tmpfs -o size=500m tmpfs "$0" && cp -a "$1/." "$0"
mount -o remount,size=$(($(df --output=used -k "$0" | tail -1) + $2))k "$0"
status=0 && "$3" run --workspace "$0" || status=$?
rm -r "$1" && cp -a "$0" "$1" && exit $status
"""


@pytest.mark.parametrize("spare_kb", [0, 300, 3_000, 7_000])
def test_a_full_disk_is_named_and_loses_nothing(ideation, unbroken, tmp_path, spare_kb):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("A small disk needs Linux's user namespaces.")
    folder, disk = copy(unbroken.before, tmp_path), tmp_path / "disk"
    disk.mkdir()
    command = ["unshare", "-rm", "sh", "-c", ON_A_SMALL_DISK, disk, folder, str(spare_kb), IDEATION]
    assert_clear_failure(subprocess.run(command, capture_output=True, text=True, timeout=600), "disk")
    assert tables(folder) == unbroken.old
    assert ideation("run", "--workspace", folder).returncode == 0
    assert tables(folder) == unbroken.new


def test_a_cache_with_every_file_cut_short_heals_and_buys_nothing(ideation, unbroken, tmp_path):
    folder, n_calls = copy(unbroken.after, tmp_path), len(unbroken.api.calls)
    for path in contents(folder / "cache") | contents(folder / "data_docs") | {folder / "ideation.duckdb": 0}:
        os.truncate(path, path.stat().st_size // 2)
    finished = ideation("run", "--workspace", folder)
    assert finished.returncode == 0 and "Traceback" not in finished.stderr, finished.stderr
    assert tables(folder) == unbroken.new and len(unbroken.api.calls) == n_calls


def test_no_network_for_the_model_is_named(ideation, unbroken, tmp_path):
    folder = copy(unbroken.before, tmp_path)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # and never listens
        offline = {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        finished = ideation("run", "--workspace", folder, env=os.environ | offline)
    assert_clear_failure(finished, "all-MiniLM-L6-v2", "network")
    assert tables(folder) == unbroken.old


def test_two_runs_at_once_take_turns_and_make_one_build(ideation, unbroken, tmp_path):
    folder = copy(unbroken.before, tmp_path)
    with ThreadPoolExecutor() as threads:
        both = list(threads.map(lambda _: ideation("run", "--workspace", folder), range(2)))
    assert [finished.returncode for finished in both] == [0, 0]
    (second,) = (finished.stderr for finished in both if "Another run is writing" in finished.stderr)
    assert "Validate and publish: cached" in second
    assert tables(folder) == unbroken.new


def test_row_order_cores_locale_and_time_zone_change_no_number(ideation, unbroken, tmp_path):
    folder = copy(unbroken.before, tmp_path)
    write_inputs(folder, unbroken.api.url, order=lambda rows: random.Random(0).sample(rows, len(rows)))
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    elsewhere = os.environ | ascii_only | {"TZ": "LINT-14", "PYTHONHASHSEED": "1", "OMP_NUM_THREADS": "1"}

    def on_one_core():
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    finished = ideation("run", "--workspace", folder, env=elsewhere, preexec_fn=on_one_core)
    assert finished.returncode == 0, finished.stderr
    assert tables(folder) == unbroken.new
