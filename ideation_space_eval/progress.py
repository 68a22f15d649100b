"""Messages and progress, on standard error so that standard output holds only results."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

LOG_EVERY_S = 30


def say(message: str) -> None:
    print("\r\x1b[K" * sys.stderr.isatty() + message, file=sys.stderr, flush=True)


def counted(count: int, one: str, several: str = "") -> str:
    """Such as "1 paper" and "1,200 papers". `several` is the plural where an s will not do."""
    return f"{count:,} {one if count == 1 else several or f'{one}s'}"


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yields `advance(n)`. A terminal gets one line that is redrawn, a log a line now and then."""
    is_terminal = sys.stderr.isatty()
    started = shown = time.monotonic()
    done = 0

    def advance(count: int) -> None:
        nonlocal done, shown
        done += count
        now = time.monotonic()
        if not done or now - shown < (1 if is_terminal else LOG_EVERY_S):
            return
        shown = now
        line = f"  {label}: {done:,}"
        if total:
            left = timedelta(seconds=round((now - started) * max(total - done, 0) / done))
            line += f" of {total:,}, {left} left"
        print(f"\r\x1b[K{line}" if is_terminal else f"{line}\n", end="", file=sys.stderr, flush=True)

    try:
        yield advance
    finally:
        print("\r\x1b[K" * is_terminal, end="", file=sys.stderr, flush=True)
