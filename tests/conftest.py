import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import ideation_space_eval  # noqa: F401 (turns telemetry off before any test imports a library)

# Tests neither read nor write the developer's own Prefect state, workspace or keys.
os.environ["PREFECT_HOME"] = tempfile.mkdtemp(prefix="ideation-tests-")
for name in ("PREFECT_API_URL", "IDEATION_WORKSPACE", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
    os.environ.pop(name, None)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("IDEATION_SHARED_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def shared():
    """The folder of real data, which is other people's and is not in the repository."""
    if not SHARED.is_dir():
        pytest.skip(f"The real data is not at {SHARED}.")
    return SHARED


@pytest.fixture(scope="session")
def prefect_server():
    """A real Prefect server, for flows and tasks that run in the test's own process."""
    from prefect.testing.utilities import prefect_test_harness

    with prefect_test_harness(server_startup_timeout=180):
        yield


@pytest.fixture
def without_prefect(monkeypatch):
    """Steps keep their keys and artifacts but need no server; the flows' tests run them through Prefect."""

    def task(**options):
        return lambda make: lambda return_state: SimpleNamespace(result=make)

    monkeypatch.setattr("ideation_space_eval.tasks.step.task", task)
    monkeypatch.setattr("ideation_space_eval.tasks.publish.task", lambda **options: lambda run: run)
    monkeypatch.setattr("ideation_space_eval.tasks.step.Completed", lambda name, data: data)


@pytest.fixture(scope="session")
def ideation():
    """Runs the command as a user would, in a process of its own."""

    def run(*arguments, **options):
        command = [Path(sys.executable).with_name("ideation"), *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)

    return run


@pytest.fixture(scope="session")
def first_run(ideation, tmp_path_factory):
    """A newcomer's `init` and `run`: the workspace's folder, and what the run printed."""
    folder = tmp_path_factory.mktemp("tour")
    assert ideation("init", folder).returncode == 0
    finished = ideation("run", "--workspace", folder)
    assert finished.returncode == 0, finished.stderr
    return folder, finished


@pytest.fixture(scope="session")
def tour(request):
    """The evaluated sample's folder, shared by all tests: read it, and change only `workspace`.

    `IDEATION_TOUR` may name one that is evaluated already, which saves a minute when running a few tests.
    """
    return Path(os.environ.get("IDEATION_TOUR") or request.getfixturevalue("first_run")[0])


@pytest.fixture
def workspace(tour, tmp_path):
    """A copy of the evaluated sample, moved to a folder with an awkward name."""
    return shutil.copytree(tour, tmp_path / "mes données [v2]")


@pytest.fixture(scope="session")
def query():
    """The rows that a query gives on a workspace's published database."""
    from ideation_space_eval.publishing.connection import connect

    def rows(folder, sql, *parameters):
        with connect(folder / "ideation.duckdb") as connection:
            return connection.execute(sql, parameters).fetchall()

    return rows
