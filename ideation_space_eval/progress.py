"""Messages and progress, on standard error so that standard output holds only results."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import Lock

LOG_EVERY_S = 30
CLEAR_LINE = "\r\x1b[K"


def say(message: str) -> None:
    _redraw(f"{message}\n")


def counted(count: int, one: str, several: str = "") -> str:
    """Such as "1 paper" and "1,200 papers". `several` is the plural where an s will not do."""
    return f"{count:,} {one if count == 1 else several or f'{one}s'}"


@contextmanager
def timed(label: str) -> Iterator[None]:
    """Says how long the work took, unless it fails."""
    started = time.monotonic()
    yield
    say(f"{label}: {time.monotonic() - started:.1f} s")


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yields `advance(n)`. A terminal gets one line that is redrawn, a log a line now and then."""
    is_terminal = sys.stderr.isatty()
    started = shown = time.monotonic()
    done, counting = 0, Lock()

    def advance(count: int) -> None:
        nonlocal done, shown
        with counting:
            done += count
        now = time.monotonic()
        if not done or now - shown < (1 if is_terminal else LOG_EVERY_S):
            return
        shown = now
        line = f"  {label}: {done:,}"
        if total:
            left = timedelta(seconds=round((now - started) * max(total - done, 0) / done))
            line += f" of {total:,}, {left} left"
        _redraw(line if is_terminal else f"{line}\n")

    try:
        yield advance
    finally:
        _redraw("")


def _redraw(text: str) -> None:
    """On a terminal, `text` takes the place of any progress line."""
    print(CLEAR_LINE + text if sys.stderr.isatty() else text, end="", file=sys.stderr, flush=True)
