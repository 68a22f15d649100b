"""`ideation init`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from ideation_space_eval.cli.options import WorkspaceOption
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import say
from ideation_space_eval.workspace.layout import Workspace

PACKAGE = Path(__file__).parents[1]


def init(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Where to write it.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Write a workspace that evaluates the bundled sample."""
    space = Workspace(folder or workspace)
    for path in (space.config, space.folder / "sample"):
        if path.exists():
            raise IdeationError(f"{path} exists already, and nothing was changed. Name another folder.")
    shutil.copytree(PACKAGE / "sample", space.folder / "sample", copy_function=shutil.copyfile)
    shutil.copyfile(PACKAGE / "workspace" / "sample.toml", space.config)
    say(f"Wrote {space.config}. Next: ideation run --workspace {folder or workspace or '.'}")
