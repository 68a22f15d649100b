"""`ideation position`."""

from pathlib import Path
from typing import Annotated

import typer

from ideation_space_eval.cli.no_pandas import keep_pandas_out
from ideation_space_eval.cli.options import JsonOption, WorkspaceOption
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.workspace.layout import Workspace


def position(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="A PDF, or a text file whose first line is the title; - reads standard input.",
            exists=True,
            dir_okay=False,
            allow_dash=True,
        ),
    ] = None,
    title: Annotated[str, typer.Option(help="The idea's title.")] = "",
    abstract: Annotated[str, typer.Option(help="Its problem, method and findings.")] = "",
    before: Annotated[
        str | None, typer.Option(metavar="DATE", help="The last day of prior work, such as 2024-10-01.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, max=50, help="Papers in each list; twice as many overall.")] = 3,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Show one idea's closest prior work, facet by facet, and which facet is new."""
    if file and (title or abstract):
        raise IdeationError("Give a file, or --title and --abstract, but not both.")
    space = Workspace.open(workspace)
    keep_pandas_out()
    from ideation_space_eval.novelty.position import Positioner
    from ideation_space_eval.novelty.position.idea_file import read_idea_file
    from ideation_space_eval.novelty.position.text import as_text

    if file:
        title, abstract = read_idea_file(file)
    answer = Positioner(space).position(title, abstract, before, top)
    print(answer.model_dump_json(indent=2) if as_json else as_text(answer))
