"""The `ideation` command. Each command imports what it needs when it runs, so that all start quickly."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Timer

import typer

from ideation_space_eval.cli.compare import compare
from ideation_space_eval.cli.export import export
from ideation_space_eval.cli.freeze import freeze
from ideation_space_eval.cli.init import init
from ideation_space_eval.cli.leaderboard import leaderboard
from ideation_space_eval.cli.options import WorkspaceOption
from ideation_space_eval.cli.position import position
from ideation_space_eval.cli.run import rebuild_ground_truth, run
from ideation_space_eval.cli.score import score
from ideation_space_eval.cli.serve import serve
from ideation_space_eval.cli.sheet import sheet
from ideation_space_eval.cli.sql import sql
from ideation_space_eval.cli.train import train
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import say

COMMANDS = (
    init,
    run,
    rebuild_ground_truth,
    leaderboard,
    compare,
    sql,
    position,
    score,
    export,
    freeze,
    sheet,
    train,
    serve,
)

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in COMMANDS:
    app.command()(command)


@app.callback()
def _before_the_command(workspace: WorkspaceOption = None) -> None:
    """Evaluate prior-work retrieval and novelty scoring for scientific ideas."""
    if workspace:
        os.environ["IDEATION_WORKSPACE"] = str(Path(workspace).resolve())


def main() -> None:
    # Imports make millions of objects that last, and by default the collector goes over them again and again.
    gc.set_threshold(100_000)
    try:
        with _noticing_ctrl_c():
            app(prog_name="ideation")
    except IdeationError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error}. Check the disk's free space and the folder's permissions, then run again.")
        sys.exit(1)


@contextmanager
def _noticing_ctrl_c() -> Iterator[None]:
    """Native code, such as ONNX Runtime's import or a DuckDB query, turns Ctrl-C into an error of its own."""
    is_pressed = False

    def interrupt(*_: object) -> None:
        nonlocal is_pressed
        is_pressed = True
        raise KeyboardInterrupt

    def repeat(dropped: sys.UnraisableHookArgs) -> None:
        """Python drops an error that is raised in a finaliser, and the command would go on."""
        if dropped.exc_type is KeyboardInterrupt:
            Timer(0.01, os.kill, [os.getpid(), signal.SIGINT]).start()
        else:
            sys.__unraisablehook__(dropped)

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a background job ignores it
        signal.signal(signal.SIGINT, interrupt)
        sys.unraisablehook = repeat
    try:
        yield
    except Exception:
        if is_pressed:
            sys.exit(130)  # as Typer does
        raise
