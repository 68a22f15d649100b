"""`ideation freeze`."""

from typing import Annotated

import typer

from ideation_space_eval.cli.options import WorkspaceOption
from ideation_space_eval.progress import say
from ideation_space_eval.workspace.layout import Workspace


def freeze(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Such as iclr2025-v1.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Keep the published ground truth under a name, and print its content id."""
    from ideation_space_eval.workspace import frozen

    space = Workspace.open(workspace)
    with space.locked():
        print(frozen.freeze(space, name).content_id)
    say(
        f"Frozen in {space.frozen / name}. To evaluate against it: `ideation run --frozen {name}`, "
        f'or put `frozen = "{name}"` at the top of ideation.toml.'
    )
