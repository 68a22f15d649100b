import os
import shutil
import signal
import threading
import time

import dask
import numpy as np
import pytest
from distributed import Client, LocalCluster
from prefect.settings import get_current_settings

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.flows.evaluate import evaluate
from ideation_space_eval.tables.retrieval import RUNS
from ideation_space_eval.tasks import encode, retrieve
from ideation_space_eval.tasks.shards import spread
from ideation_space_eval.workspace.artifacts import read_all
from ideation_space_eval.workspace.build import Build
from ideation_space_eval.workspace.layout import Workspace

LOCAL = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}


def runs_of(space):
    return read_all(list(Build.last(space).results.runs["sample"].values()), RUNS)


def kill_a_busy_worker(client, killed):
    pids = client.run(os.getpid)
    while not killed:
        busy = [worker for worker, keys in client.processing().items() if keys]
        if busy:
            os.kill(pids[busy[0]], signal.SIGKILL)
            killed.append(busy[0])
        time.sleep(0.05)


@pytest.mark.usefixtures("prefect_server")
def test_two_workers_give_one_process_s_results_though_one_is_killed(workspace, monkeypatch):
    space = Workspace(workspace)
    alone = runs_of(space)
    shutil.rmtree(space.vectors)
    for folder in [*space.artifacts.glob("encode-*"), *space.artifacts.glob("make_run-*")]:
        shutil.rmtree(folder)
    monkeypatch.setattr(encode, "TEXTS_PER_SHARD", 40)
    monkeypatch.setattr(retrieve, "QUERIES_PER_SHARD", 5)
    monkeypatch.setenv("PREFECT_API_URL", get_current_settings().api.url)
    with LocalCluster(n_workers=2, **LOCAL) as cluster, Client(cluster, set_as_default=False) as client:
        space.config.write_text(f'cluster = "{cluster.scheduler_address}"\n{space.config.read_text()}')
        killed = []
        threading.Thread(target=kill_a_busy_worker, args=(client, killed), daemon=True).start()
        evaluate(str(workspace))
    together = runs_of(space)
    assert killed
    assert together.drop_columns("score") == alone.drop_columns("score")
    assert np.allclose(together["score"], alone["score"], atol=1e-5)


@pytest.mark.usefixtures("prefect_server")
def test_a_shard_that_kills_every_worker_ends_with_the_remedy(monkeypatch):
    monkeypatch.setenv("PREFECT_API_URL", get_current_settings().api.url)
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(n_workers=1, **LOCAL) as cluster,
        pytest.raises(IdeationError, match="--memory-limit 0"),
    ):
        spread(cluster.scheduler_address, os._exit, [1])
