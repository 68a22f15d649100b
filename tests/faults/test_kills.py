"""Runs are killed one after another in one workspace, each a stage on. `IDEATION_KILLS` says how many."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from threading import Event

import pytest

from ideation_space_eval.workspace.build import Build, stamp_of
from ideation_space_eval.workspace.layout import Workspace
from tests.faults.small import IDEATION, copy, tables

pytestmark = pytest.mark.soak

KILLS = int(os.environ.get("IDEATION_KILLS", "50"))
LONGEST_DELAY_S = 1  # else a machine that has become less busy would be stages further on
# A moment follows the writing of a file, and not the start, so that the stages that last a blink are hit too.
STAGES = (
    "cache/prefect/prefect.db",
    "cache/artifacts/import_*",
    "cache/artifacts/judge_pairs-*",
    "cache/vectors/*/*.arrow",
    "cache/artifacts/score_*",
    "cache/artifacts/write_spending-*",
    "data_docs/suites/*.json",
    "history/000002",
    "ideation.duckdb",
    "cache/build.json",
)


def written_at(path):
    """When an artifact was made, or a file last written; 0 before that."""
    try:
        return (path / ".manifest.json" if path.is_dir() else path).stat().st_mtime
    except FileNotFoundError:
        return 0


def moments(unbroken, rng):
    """For each stage, a file that the unbroken run wrote, and part of the time from there to the next."""
    paths = [rng.choice(sorted(unbroken.after.glob(stage))) for stage in STAGES]
    times = [unbroken.started, *map(written_at, paths[1:])]  # Prefect's database is written to the end
    ends = [*times[1:], written_at(unbroken.after / "report.html")]
    return [
        (path.relative_to(unbroken.after), rng.random() * min(max(end - start, 0) / 2, LONGEST_DELAY_S))
        for path, start, end in zip(paths, times, ends, strict=True)
    ]


def stop_run(folder, has_come, delay, how):
    """Gives the exit status and the messages of a run that was sent `how`, `delay` after `has_come()`."""
    with subprocess.Popen(
        [IDEATION, "run", "--workspace", folder],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job would ignore it
    ) as run:
        while run.poll() is None and not has_come():
            time.sleep(0.005)
        time.sleep(delay)
        run.send_signal(how)
        messages = run.communicate(timeout=120)[1]
    return run.returncode, messages


@contextmanager
def reading(folder, builds):
    """Reads all tables whenever the file changes, and fails unless each reading was of one of `builds`."""
    done = Event()

    def read():
        seen = None
        while not done.wait(0.02):
            if (stamp := stamp_of(folder / "ideation.duckdb")) != seen:
                assert tables(folder) in builds
                seen = stamp

    with ThreadPoolExecutor() as threads:
        reader = threads.submit(read)
        try:
            yield
        finally:
            done.set()
        reader.result()


def assert_ends_as_unbroken(ideation, folder, unbroken):
    finished = ideation("run", "--workspace", folder)
    assert finished.returncode == 0, finished.stderr
    assert tables(folder) == unbroken.new
    assert finished.stdout.replace(str(folder), str(unbroken.after)) == unbroken.printed
    assert (folder / "report.html").exists() and (folder / "data_docs/index.html").exists()
    assert not list(folder.rglob("*.partial*"))
    with closing(sqlite3.connect(folder / "raw/llm.sqlite")) as ledger:
        assert not ledger.execute("select key from answers group by key having count(*) > 1").fetchall()


@pytest.mark.parametrize("seed", range(0, KILLS, len(STAGES)))
def test_killed_runs_end_as_an_unbroken_one_and_readers_see_whole_builds(ideation, unbroken, tmp_path, seed):
    folder, builds = copy(unbroken.before, tmp_path), (unbroken.old, unbroken.new)
    shutil.rmtree(folder / "cache")
    started, statuses = time.time(), []
    with reading(folder, builds):
        for path, delay in moments(unbroken, random.Random(seed))[: KILLS - seed]:

            def has_come(path=folder / path):
                return written_at(path) > started

            status, messages = stop_run(folder, has_come, delay, signal.SIGKILL)
            print(f"{status} at {delay:.2f} s after {path}; last said: {messages.splitlines()[-1:]}")
            assert status in (0, -signal.SIGKILL), messages
            published, record = tables(folder), Build.last(Workspace(folder))
            assert published in builds
            assert (record is not None) == (published == unbroken.new)  # the old one went with the cache
            statuses.append(status)
        assert statuses.count(0) <= 2  # only the last moments can be outrun
        assert_ends_as_unbroken(ideation, folder, unbroken)


def test_ctrl_c_stops_quietly_and_the_next_run_goes_on(ideation, unbroken, tmp_path):
    folder = copy(unbroken.before, tmp_path)
    for stage in ("cache/prefect/prefect.db-wal", "cache/artifacts/make_run-*", "data_docs/results"):
        status, messages = stop_run(folder, lambda stage=stage: any(folder.glob(stage)), 0.2, signal.SIGINT)
        assert status == 130 and "Traceback" not in messages, messages
        assert tables(folder) == unbroken.old
    assert_ends_as_unbroken(ideation, folder, unbroken)
