"""`ideation serve`."""

from typing import Annotated

import typer

from ideation_space_eval.cli.options import WorkspaceOption
from ideation_space_eval.workspace.layout import Workspace


def serve(
    port: Annotated[
        int, typer.Option(min=1, max=65535, help="Unless PREFECT_API_URL names a server.")
    ] = 4200,
    workspace: WorkspaceOption = None,
) -> None:
    """Start a Prefect server and a worker, and rebuild weekly and evaluate nightly until stopped."""
    from ideation_space_eval.config import load_config
    from ideation_space_eval.flows.standing_server import standing_api

    space = Workspace.open(workspace)
    load_config(space.config)  # so that a typo is reported now, and not at night
    with standing_api(space, port) as is_own_server:
        from ideation_space_eval.flows.deployments import deploy
        from ideation_space_eval.flows.worker import work

        work(deploy(space, is_own_server))
