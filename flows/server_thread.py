"""Prefect's API, served from a thread, which unlike a subprocess dies with a kill."""

import logging
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from starlette.types import ASGIApp

from ideation_space_eval.errors import IdeationError


@contextmanager
def serving(app: ASGIApp, listener: socket.socket, log_level: str, failure: IdeationError) -> Iterator[None]:
    """Raises `failure` if the server does not start."""
    server = uvicorn.Server(uvicorn.Config(app, log_level=log_level, timeout_graceful_shutdown=5))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    while not server.started:
        if not thread.is_alive():
            raise failure
        time.sleep(0.05)
    try:
        yield
    finally:
        # Prefect does this at exit, when the server is gone.
        APILogWorker.drain_all(timeout=10)
        EventsWorker.drain_all(timeout=10)
        logging.disable()  # its services are cancelled in mid-query, and each would log a traceback
        server.should_exit = True
        thread.join(timeout=20)
