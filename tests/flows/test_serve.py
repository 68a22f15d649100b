"""Deployments, through the server and the worker that `ideation serve` starts."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.flows.live import files_with_secrets

pytest_plugins = ["tests.flows.live"]

BIN = Path(sys.executable).parent
REBUILD = "rebuild-ground-truth/rebuild-ground-truth"
PATIENCE_S = 400


def wait_for(find, log):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := find()):
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(1)
    return found


@contextmanager
def serving(folder, *arguments, **environment):
    """Yields the file of what the command prints."""
    log = folder / "serve.log"
    command = [BIN / "ideation", "serve", "--workspace", folder, *map(str, arguments)]
    with log.open("w") as file:
        process = subprocess.Popen(command, stdout=file, stderr=file, env=os.environ | environment)
    try:
        wait_for(lambda: "started!" in log.read_text() or process.poll() is not None, log)
        assert process.poll() is None, log.read_text()
        yield log
    finally:
        process.terminate()
        process.wait(PATIENCE_S)
    assert process.returncode == 0 and "Traceback" not in log.read_text(), log.read_text()


def test_a_deployment_runs_and_outlasts_a_second_workspace_and_a_restart(live, tmp_path, ideation, query):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    url = f"http://127.0.0.1:{port}/api"

    def ask(method, path, body=None):
        reply = httpx.request(method, url + path, json=body, timeout=60).raise_for_status()
        return reply.json() if reply.content else None

    def deployments():
        return {
            found["name"]: (found["parameters"]["workspace"], found["schedules"][0]["schedule"]["cron"])
            for found in ask("POST", "/deployments/filter")
        }

    def ended_runs():
        states = {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}}
        return ask("POST", "/flow_runs/filter", {"flow_runs": states})

    other = tmp_path / "other"
    ideation("init", other)
    with serving(live, "--port", port, PREFECT_WORKER_QUERY_SECONDS="2") as log:
        assert deployments() == {
            "rebuild-ground-truth": (str(live), "0 1 * * 1"),
            "evaluate": (str(live), "0 3 * * *"),
        }
        assert "<html" in httpx.get(url.removesuffix("api"), follow_redirects=True, timeout=60).text
        assert httpx.get(f"{url}/health", headers={"Host": "example.org"}, timeout=60).status_code == 400
        assert "being served already" in ideation("serve", "--workspace", live).stderr
        assert "--port" in ideation("serve", "--port", port, "--workspace", other).stderr
        for found in ask("POST", "/deployments/filter"):  # a leap day, so that none fires during the test
            path = f"/deployments/{found['id']}/schedules/{found['schedules'][0]['id']}"
            ask("PATCH", path, {"schedule": {"cron": "0 0 29 2 *"}})
        ours = deployments()

        # In the workspace's folder, Prefect's own command finds the server unaided.
        subprocess.run([BIN / "prefect", "deployment", "run", REBUILD], cwd=live, check=True, timeout=300)
        (run,) = wait_for(ended_runs, log)
        assert run["state_type"] == "COMPLETED", log.read_text()
        shown = ask("POST", "/artifacts/filter", {"artifacts": {"flow_run_id": {"any_": [run["id"]]}}})
        shown = {artifact["key"]: json.loads(artifact["data"])[0] for artifact in shown}
        assert [(shown["counts"]["ground_truth"],)] == query(live, "from ground_truth")
        assert (shown["counts"]["papers"], shown["counts"]["submissions"]) == (150, 12)
        ((cost,),) = query(live, "select sum(cost) from llm_spending")
        assert cost > 0 and shown["cost"]["this_run"] == pytest.approx(cost, abs=1e-6)

        with serving(other, PREFECT_API_URL=url):
            both = deployments()
        assert ours.items() < both.items()
        assert [both[name][0] for name in both.keys() - ours.keys()] == [str(other)] * 2

    assert not (live / "prefect.toml").exists()
    with serving(live, "--port", port):
        assert deployments() == both
        assert [ended["id"] for ended in ended_runs()] == [run["id"]]
    assert not files_with_secrets(live)
