"""`ideation train`."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from ideation_space_eval.cli.options import WorkspaceOption
from ideation_space_eval.cli.run import DryRun, Verbose, orchestrated
from ideation_space_eval.progress import say
from ideation_space_eval.workspace.layout import Workspace


def train(
    full: Annotated[
        bool, typer.Option("--full", help="Fine-tune three whole encoders in place of heads. Use a GPU.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Where weights go; else the workspace's trained/."),
    ] = None,
    dry_run: DryRun = False,
    workspace: WorkspaceOption = None,
    verbose: Verbose = False,
) -> None:
    """Train the facet spaces on the citation graph, and print the setting that puts them to use."""
    with orchestrated(workspace, verbose) as space:
        if dry_run:
            from ideation_space_eval.flows.train import price_training

            print(price_training(str(space.folder)))
        else:
            _train_facets(space, out, full)


def _train_facets(workspace: Workspace, out: Path | None, full: bool) -> None:
    from ideation_space_eval.flows.train import train

    paths = train(str(workspace.folder), str(out) if out else None, full)
    names = [Path(os.path.relpath(path, workspace.folder)).as_posix() for path in paths]
    key, value = ("models", names) if full else ("heads", names[0])
    say(f"To use what was trained, put this in {workspace.config}:")
    print(f"[facets]\n{key} = {json.dumps(value, ensure_ascii=False)}")
