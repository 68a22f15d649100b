"""`ideation export`."""

from pathlib import Path
from typing import Annotated

import typer

from ideation_space_eval.cli.options import WorkspaceOption
from ideation_space_eval.progress import say
from ideation_space_eval.workspace.layout import Workspace


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Gets a new folder for each dataset.")],
    dataset: Annotated[str | None, typer.Option(help="Only this dataset.")] = None,
    label_set: Annotated[str | None, typer.Option(help="Only this label set.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Write the benchmark as a BEIR folder, with qrels and runs in TREC format."""
    from ideation_space_eval.export.folder import export_datasets
    from ideation_space_eval.publishing.connection import connect

    with connect(Workspace.open(workspace).database) as connection:
        for written in export_datasets(connection, folder.expanduser(), dataset, label_set):
            say(f"Wrote {written}. Its README.md gives the rules.")
