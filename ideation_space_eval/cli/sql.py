"""`ideation sql`."""

from typing import Annotated

import typer

from ideation_space_eval.cli.options import FormatOption, WorkspaceOption
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.publishing.formats import FORMATS
from ideation_space_eval.workspace.layout import Workspace


def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help='Such as "from retrieval_leaderboard".')],
    format: FormatOption = "table",
    workspace: WorkspaceOption = None,
) -> None:
    """Query the results."""
    import duckdb

    from ideation_space_eval.publishing.connection import connect

    if not query.strip():
        raise IdeationError('Give a query, such as "from retrieval_leaderboard".')
    with connect(Workspace.open(workspace).database) as connection:
        try:
            rows = connection.execute(query).fetchall()
        except duckdb.Error as error:
            raise IdeationError(
                f'{error}\n`ideation sql "show tables"` lists what there is to read.'
            ) from None
        print(FORMATS[format]([column[0] for column in connection.description or ()], rows))
