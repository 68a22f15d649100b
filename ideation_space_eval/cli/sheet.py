"""`ideation sheet`."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from ideation_space_eval.cli.options import WorkspaceOption
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import say
from ideation_space_eval.workspace.layout import Workspace


def sheet(
    file: Annotated[Path, typer.Argument(metavar="FILE.csv", help="The spreadsheet to write.")],
    n: Annotated[int, typer.Option("--n", min=1, max=1_000_000, help="How many pairs.")] = 200,
    seed: Annotated[int, typer.Option(help="Decides which pairs are drawn.")] = 0,
    workspace: WorkspaceOption = None,
) -> None:
    """Export a random sample of candidate pairs, without their labels, for people to judge."""
    from ideation_space_eval.ground_truth.sheet import sample_pairs, write_sheet
    from ideation_space_eval.publishing.connection import connect

    if file.suffix.lower() != ".csv":
        raise IdeationError(f"The sheet is CSV, which any spreadsheet opens. Name it {file.stem}.csv.")
    if file.exists():
        raise IdeationError(f"{file} exists, and may hold someone's judgments. Name another file.")
    space = Workspace.open(workspace)
    with connect(space.database) as connection:
        rows = sample_pairs(connection, n, seed)
    if len(rows) == 1:
        raise IdeationError(
            "There are no candidates: no reference or review names a paper of the corpus. "
            '`ideation sql "from dropout_summary"` says why.'
        )
    file.parent.mkdir(parents=True, exist_ok=True)
    write_sheet(file, rows)
    path = json.dumps(os.path.relpath(file.resolve(), space.folder), ensure_ascii=False)
    say(
        f"Wrote {len(rows) - 1:,} pairs to {file}. Under `relevance`, write 1 if someone judging the "
        "submission's novelty would have to compare it with the paper, else 0; a blank stays unjudged.\n"
        "Save it as CSV in UTF-8, and add to ideation.toml:\n\n"
        f'[labels.people]\nfiles = [{path}]\nmade_by = "people"'
    )
