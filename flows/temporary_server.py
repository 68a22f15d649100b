"""Lets a command run a flow with no Prefect server started by hand."""

import os
import shutil
import socket
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.workspace.layout import Workspace

LARGEST_STATE_BYTES = 50_000_000


@contextmanager
def prefect_api(workspace: Workspace, verbose: bool = False) -> Iterator[None]:
    """Uses `PREFECT_API_URL`, or else serves the API itself.

    Enter it under the workspace's lock and before importing Prefect, which reads its settings on import.
    """
    if not verbose:
        for level in ("LOGGING_HANDLERS_CONSOLE_LEVEL", "LOGGING_INTERNAL_LEVEL", "SERVER_LOGGING_LEVEL"):
            os.environ.setdefault(f"PREFECT_{level}", "CRITICAL")
    if os.environ.get("PREFECT_API_URL"):
        yield
        return
    # Nobody can browse this server's past runs. Its database is kept only because a new one is slow to make.
    migrated = workspace.prefect / "migrated"  # Prefect cannot resume a migration that was killed
    if not (migrated.exists() and _is_worth_keeping(workspace.prefect / "prefect.db")):
        shutil.rmtree(workspace.prefect, ignore_errors=True)
    migrated.unlink(missing_ok=True)
    workspace.prefect.mkdir(parents=True, exist_ok=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        os.environ |= {
            "PREFECT_HOME": str(workspace.prefect),
            "PREFECT_API_URL": f"http://127.0.0.1:{listener.getsockname()[1]}/api",
            "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
            "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",  # nobody can set an automation on it
        }
        from prefect.exceptions import PrefectHTTPStatusError
        from prefect.server.api.server import create_app

        from ideation_space_eval.flows.server_thread import serving

        with serving(create_app(ephemeral=True, final=True), listener, "critical", _cannot_write(workspace)):
            migrated.touch()
            try:
                yield
            except PrefectHTTPStatusError as error:
                if error.response.is_server_error:
                    raise _cannot_write(workspace) from None
                raise


def _is_worth_keeping(database: Path) -> bool:
    if sum(file.stat().st_size for file in database.parent.glob(f"{database.name}*")) > LARGEST_STATE_BYTES:
        return False
    try:
        with closing(sqlite3.connect(database)) as connection:
            return connection.execute("pragma quick_check").fetchall() == [("ok",)]
    except sqlite3.DatabaseError:
        return False


def _cannot_write(workspace: Workspace) -> IdeationError:
    return IdeationError(
        f"Prefect's temporary server cannot keep its database in {workspace.prefect}. "
        "Check the disk's free space and the folder's permissions, then run again. --verbose shows its log."
    )
