"""Notices that concern a whole build, and so head its results."""

from ideation_space_eval.tables.accounting import NOTICES
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Output, read_all
from ideation_space_eval.workspace.layout import Workspace


@step("Record the workspace's notice", is_quiet=True)
def record_notice(out: Output, notice: str) -> None:
    out.write(NOTICES, [{"notice": notice}])


def heading_notice(workspace: Workspace) -> str | None:
    """All that `record_notice` was given in this flow run."""
    recorded = [made for folder, made in workspace.used.items() if folder.name.startswith("record_notice-")]
    return " ".join(read_all(recorded, NOTICES)["notice"].to_pylist()) or None
