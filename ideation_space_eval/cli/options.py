"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from ideation_space_eval.errors import unknown
from ideation_space_eval.publishing.formats import FORMATS


def _known_format(format: str) -> str:
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    return format


WorkspaceOption = Annotated[
    Path | None,
    typer.Option("--workspace", metavar="DIR", help="Else IDEATION_WORKSPACE, else the current folder."),
]
FormatOption = Annotated[str, typer.Option(help=f"One of {', '.join(FORMATS)}.", callback=_known_format)]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DatasetOption = Annotated[str | None, typer.Option(help="Only this dataset.")]
LabelSetOption = Annotated[str | None, typer.Option(help="Only this label set.")]
RelationOption = Annotated[str | None, typer.Option(help="Such as method; else any.")]
DepthOption = Annotated[int | None, typer.Option(help="The depth; else 30, or the nearest that was scored.")]
