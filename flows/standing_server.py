"""The Prefect server of `ideation serve`, whose schedules and past runs outlast it."""

import os
import signal
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import say
from ideation_space_eval.workspace.layout import Workspace

HOSTS = ["127.0.0.1", "localhost"]
STOP_SIGNALS = [signal.SIGINT, signal.SIGTERM]
POINTER = "# Written by `ideation serve`, and removed when it stops.\n"


@contextmanager
def standing_api(workspace: Workspace, port: int) -> Iterator[bool]:
    """Uses `PREFECT_API_URL`, or else serves from a thread; yields whether it does the latter.

    Enter it before importing Prefect, which reads its settings on import.
    """
    home = workspace.server
    home.mkdir(exist_ok=True)
    for number in STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    os.environ["IDEATION_WORKSPACE"] = str(workspace.folder)
    origins = [f"http://{host}:{port}" for host in HOSTS]
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(home / ".lock", blocking=False))
        except Timeout:
            raise IdeationError(f"{workspace.folder} is being served already. Stop that one first.") from None
        listener = _listen(port, origins)
        if listener:
            stack.enter_context(_own_server(stack.enter_context(listener), home, origins))
            stack.enter_context(
                _pointing_at(os.environ["PREFECT_API_URL"], workspace.folder / "prefect.toml")
            )
            say(f"Prefect's UI is at {origins[0]}. Outside {workspace.folder}, Prefect's commands need:")
            say(f"  export PREFECT_API_URL={origins[0]}/api")
        yield listener is not None


def _listen(port: int, origins: list[str]) -> socket.socket | None:
    """None if another's server is to be used. Our own URL may still be exported from an earlier start."""
    url = os.environ.get("PREFECT_API_URL", "")
    if url and url.rstrip("/").removesuffix("/api") not in origins:
        return None
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        if url:
            return None
        raise IdeationError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another with --port. "
            f"If a Prefect server is there, share it with `export PREFECT_API_URL={origins[0]}/api`."
        ) from None


@contextmanager
def _own_server(listener: socket.socket, home: Path, origins: list[str]) -> Iterator[None]:
    os.environ |= {"PREFECT_HOME": str(home), "PREFECT_API_URL": f"{origins[0]}/api"}
    for name, value in {
        "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
        "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",  # the latter after 90 days
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),  # the default is in the installed package
        "PREFECT_SERVER_UI_API_URL": "/api",
        # By default any web page may call the API, which can start commands.
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": ",".join(origins),
    }.items():
        os.environ.setdefault(name, value)
    from prefect.server.api.server import create_app
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    from ideation_space_eval.flows.server_thread import serving

    # A web page whose own name resolves to 127.0.0.1 would get round the allowed origins.
    app = TrustedHostMiddleware(create_app(final=True), allowed_hosts=HOSTS)
    failure = IdeationError(f"Prefect's server did not start. Move {home} away and start again.")
    with serving(app, listener, "warning", failure):
        yield


@contextmanager
def _pointing_at(url: str, settings: Path) -> Iterator[None]:
    """Prefect's commands read `prefect.toml` in the current folder. A user's own is left alone."""
    is_ours = not settings.exists() or settings.read_bytes().startswith(POINTER.strip().encode())
    if is_ours:
        settings.write_text(f'{POINTER}[api]\nurl = "{url}"\n', encoding="utf-8")
    try:
        yield
    finally:
        if is_ours:
            settings.unlink(missing_ok=True)
