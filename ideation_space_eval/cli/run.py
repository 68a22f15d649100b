"""`ideation run` and `ideation rebuild-ground-truth`: the commands that start a flow."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ideation_space_eval.cli.options import WorkspaceOption
from ideation_space_eval.workspace.layout import Workspace

Verbose = Annotated[bool, typer.Option("--verbose", help="Show Prefect's log too.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Fetch, and price the paid calls without making any.")
]
Frozen = Annotated[
    str | None, typer.Option(metavar="NAME", help="Evaluate against this frozen ground truth.")
]


def run(
    workspace: WorkspaceOption = None,
    frozen: Frozen = None,
    dry_run: DryRun = False,
    verbose: Verbose = False,
) -> None:
    """Bring everything up to date, print the leaderboards and write the report."""
    with orchestrated(workspace, verbose) as space:
        if dry_run:
            from ideation_space_eval.flows.pricing import price_evaluation

            print(price_evaluation(str(space.folder), frozen))
            return
        from ideation_space_eval.flows.evaluate import evaluate

        evaluate(str(space.folder), frozen)
        _print_results(space)


def rebuild_ground_truth(
    workspace: WorkspaceOption = None, dry_run: DryRun = False, verbose: Verbose = False
) -> None:
    """Fetch what is new, label it, and publish the labels with any stored runs rescored."""
    with orchestrated(workspace, verbose) as space:
        if dry_run:
            from ideation_space_eval.flows.pricing import price_rebuild

            print(price_rebuild(str(space.folder)))
            return
        from ideation_space_eval.flows.rebuild_ground_truth import rebuild_ground_truth

        rebuild_ground_truth(str(space.folder))
        _print_results(space)


@contextmanager
def orchestrated(folder: Path | None, verbose: bool) -> Iterator[Workspace]:
    """Import flows only inside this."""
    from ideation_space_eval.config import load_config
    from ideation_space_eval.flows.temporary_server import prefect_api

    workspace = Workspace.open(folder)
    load_config(workspace.config)  # so that a typo is reported before Prefect's slow start
    with workspace.locked(), prefect_api(workspace, verbose):
        yield workspace


def _print_results(workspace: Workspace) -> None:
    from ideation_space_eval.publishing.summary import last_summary

    print(last_summary(workspace))
