"""Lets a command run a flow with no Prefect server started by hand."""

import os
import shutil
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.workspace.layout import Workspace

LARGEST_STATE_BYTES = 50_000_000


@contextmanager
def prefect_api(workspace: Workspace, verbose: bool = False) -> Iterator[None]:
    """Uses `PREFECT_API_URL`, or serves the API from a thread, which unlike a subprocess dies with a kill.

    Enter it under the workspace's lock and before importing Prefect, which reads its settings on import.
    """
    if not verbose:
        for level in ("LOGGING_HANDLERS_CONSOLE_LEVEL", "LOGGING_INTERNAL_LEVEL", "SERVER_LOGGING_LEVEL"):
            os.environ.setdefault(f"PREFECT_{level}", "CRITICAL")
    if os.environ.get("PREFECT_API_URL"):
        yield
        return
    # Nobody can browse this server's past runs. Its database is kept only because a new one is slow to make.
    if sum(file.stat().st_size for file in workspace.prefect.glob("prefect.db*")) > LARGEST_STATE_BYTES:
        shutil.rmtree(workspace.prefect)
    workspace.prefect.mkdir(parents=True, exist_ok=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        os.environ |= {
            "PREFECT_HOME": str(workspace.prefect),
            "PREFECT_API_URL": f"http://127.0.0.1:{listener.getsockname()[1]}/api",
            "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
        }
        import uvicorn
        from prefect.server.api.server import create_app

        server = uvicorn.Server(uvicorn.Config(create_app(ephemeral=True, final=True), log_level="critical"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while not server.started:
            if not thread.is_alive():
                raise IdeationError(
                    f"Prefect's server did not start. Delete {workspace.prefect} and run again."
                )
            time.sleep(0.05)
        try:
            yield
        finally:
            _flush_to_server()
            server.should_exit = True
            thread.join(timeout=10)


def _flush_to_server() -> None:
    """Prefect does this at exit, when this server is gone."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=10)
    EventsWorker.drain_all(timeout=10)
