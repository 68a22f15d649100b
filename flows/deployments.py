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
        # A server's state moves with its workspace, so there the owner on record may be our old path.
        if _claim(client, pool, flows, folder) - {folder} and not is_own_server:
            suffix = f"-{digest(folder)[:8]}"
            _claim(client, pool + suffix, [], folder)
        elif is_own_server:
            client.update_work_pool(pool, WorkPoolUpdate(description=OWNER + folder))
    for deployment in declared["deployments"]:
        deployment["name"] += suffix
        deployment["work_pool"]["name"] += suffix
    _prefect_deploy(declared)
    say("Registered. To start a run now:")
    for name in flows:
        say(f"  prefect deployment run {name}/{name}{suffix}")
    return pool + suffix


def _claim(client: SyncPrefectClient, pool: str, flows: list[str], folder: str) -> set[str]:
    """The workspaces that own the pool and the deployments. Of two starting at once, one makes the pool."""
    with suppress(ObjectAlreadyExists):
        template = ProcessWorker.get_default_base_job_template()
        client.create_work_pool(
            WorkPoolCreate(name=pool, type="process", description=OWNER + folder, base_job_template=template)
        )
    description = client.read_work_pool(pool).description or ""
    owners = {description.removeprefix(OWNER)} if description.startswith(OWNER) else set()
    for name in flows:
        with suppress(ObjectNotFound):
            owners.add(client.read_deployment_by_name(f"{name}/{name}").parameters.get("workspace") or folder)
    return owners


def _prefect_deploy(declared: object) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "prefect.yaml").write_text(yaml.safe_dump(declared), encoding="utf-8")
        command = [sys.executable, "-m", "prefect", "--no-prompt", "deploy", "--all"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise IdeationError(f"`prefect deploy --all` failed:\n{done.stdout}{done.stderr}")
