"""Ctrl-C that native code reports as an error of its own, or that Python drops."""

import signal
import sys
import time
from contextlib import suppress

import pytest

from ideation_space_eval import cli


@pytest.fixture(autouse=True)
def foreground(monkeypatch):
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_an_error_after_ctrl_c_ends_the_command_quietly(monkeypatch):
    def app(prog_name):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        raise RuntimeError("Query interrupted")

    monkeypatch.setattr(cli, "app", app)
    with pytest.raises(SystemExit, match="130"):
        cli.main()


def test_ctrl_c_inside_a_finaliser_still_ends_the_command(monkeypatch):
    class Unlucky:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    def app(prog_name):
        Unlucky()
        time.sleep(30)

    monkeypatch.setattr(cli, "app", app)
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        cli.main()
    assert time.monotonic() - started < 20  # the wait was cut short


def test_a_bug_keeps_its_traceback(monkeypatch):
    monkeypatch.setattr(cli, "app", lambda prog_name: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        cli.main()
