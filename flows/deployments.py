"""Registers the deployments of `prefect.yaml` for one workspace."""

import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import yaml
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.actions import WorkPoolCreate, WorkPoolUpdate
from prefect.client.schemas.responses import DeploymentResponse
from prefect.exceptions import ObjectAlreadyExists, ObjectNotFound
from prefect.workers.process import ProcessWorker

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import say
from ideation_space_eval.workspace.files import digest
from ideation_space_eval.workspace.layout import Workspace

OWNER = "Serves the workspace "


def deploy(workspace: Workspace, is_own_server: bool) -> str:
    """Returns the work pool's name. Where another workspace has the plain names, ours get a suffix."""
    declared = yaml.safe_load((files("ideation_space_eval.flows") / "prefect.yaml").read_bytes())
    flows = [deployment["name"] for deployment in declared["deployments"]]  # each is named as its flow is
    pool = declared["deployments"][0]["work_pool"]["name"]
    folder, suffix = str(workspace.folder), ""
    with get_client(sync_client=True) as client:
        if client.api_healthcheck():
            raise IdeationError(
                "No Prefect server answers at PREFECT_API_URL. Start it, or unset that to have one started."
            )
        owners = {_claim(client, pool, folder)}
        owners |= {found.parameters.get("workspace", "") for name in flows if (found := _find(client, name))}
        if is_own_server:  # its state moves with its workspace, so the owner on record may be our old path
            client.update_work_pool(pool, WorkPoolUpdate(description=OWNER + folder))
        elif owners != {folder}:
            suffix = f"-{digest(folder)[:8]}"
            _claim(client, pool + suffix, folder)
        for deployment in declared["deployments"]:
            if _find(client, deployment["name"], suffix):
                del deployment["schedules"]  # the user may have changed, paused or deleted them since
            deployment["name"] += suffix
            deployment["work_pool"]["name"] += suffix
    _prefect_deploy(declared)
    say("Registered. To start a run now:")
    for name in flows:
        say(f"  prefect deployment run {name}/{name}{suffix}")
    return pool + suffix


def _claim(client: SyncPrefectClient, pool: str, folder: str) -> str:
    """The workspace that owns the pool. Of two starting at once, only one can make it."""
    with suppress(ObjectAlreadyExists):
        template = ProcessWorker.get_default_base_job_template()
        client.create_work_pool(
            WorkPoolCreate(name=pool, type="process", description=OWNER + folder, base_job_template=template)
        )
    return (client.read_work_pool(pool).description or "").removeprefix(OWNER)


def _find(client: SyncPrefectClient, flow: str, suffix: str = "") -> DeploymentResponse | None:
    try:
        return client.read_deployment_by_name(f"{flow}/{flow}{suffix}")
    except ObjectNotFound:
        return None


def _prefect_deploy(declared: object) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "prefect.yaml").write_text(yaml.safe_dump(declared), encoding="utf-8")
        command = [sys.executable, "-m", "prefect", "--no-prompt", "deploy", "--all"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise IdeationError(f"`prefect deploy --all` failed:\n{done.stdout}{done.stderr}")
