"""`ideation train`."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from ideation_space_eval.cli.options import WorkspaceOption
from ideation_space_eval.cli.run import DryRun, Verbose, orchestrated
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import say
from ideation_space_eval.workspace.layout import Workspace


def train(
    full: Annotated[
        bool, typer.Option("--full", help="Fine-tune three whole encoders in place of heads. Use a GPU.")
    ] = False,
    ranker: Annotated[
        bool, typer.Option("--ranker", help="Train the ranker of `best`, on submissions, in their place.")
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
    if ranker and (full or dry_run):
        raise IdeationError("--ranker buys nothing and tunes no encoder. Leave out --dry-run and --full.")
    with orchestrated(workspace, verbose) as space:
        if ranker:
            from ideation_space_eval.flows.train import train_best

            path = train_best(str(space.folder), str(out) if out else None)
            _print_setting(space, "retrieval", "ranker", [path])
        elif dry_run:
            from ideation_space_eval.flows.train import price_training

            print(price_training(str(space.folder)))
        else:
            _train_facets(space, out, full)


def _train_facets(workspace: Workspace, out: Path | None, full: bool) -> None:
    from ideation_space_eval.flows.train import train

    paths = train(str(workspace.folder), str(out) if out else None, full)
    _print_setting(workspace, "facets", "models" if full else "heads", paths)


def _print_setting(workspace: Workspace, section: str, key: str, paths: list[Path]) -> None:
    names = [Path(os.path.relpath(path, workspace.folder)).as_posix() for path in paths]
    value = names if len(names) > 1 else names[0]
    say(f"To use what was trained, put this in {workspace.config}:")
    print(f"[{section}]\n{key} = {json.dumps(value, ensure_ascii=False)}")
