"""How every flow begins and ends."""

from collections.abc import Iterator
from contextlib import contextmanager

from ideation_space_eval.config import Config, load_config
from ideation_space_eval.hardware import keep_threads_to_quota
from ideation_space_eval.tasks.llm import record_spending
from ideation_space_eval.tasks.notices import record_notice
from ideation_space_eval.tasks.publish import publish
from ideation_space_eval.workspace.build import GroundTruth, Results
from ideation_space_eval.workspace.garbage import collect_artifacts, collect_graphs, remove_unfinished
from ideation_space_eval.workspace.layout import Workspace


@contextmanager
def opened(folder: str | None) -> Iterator[tuple[Workspace, Config]]:
    keep_threads_to_quota()
    workspace = Workspace.open(folder)
    with workspace.locked():
        remove_unfinished(workspace)
        config = load_config(workspace.config)
        workspace.cluster = config.cluster
        try:
            yield workspace, config
        finally:  # after a failure too, which may come every night for months
            collect_artifacts(workspace)
            collect_graphs(workspace)


def finish(workspace: Workspace, config: Config, truth: GroundTruth, results: Results | None) -> str:
    """Publishes the build, and returns its id."""
    record_spending(workspace)
    if config.notice:
        record_notice(workspace, config.notice)
    return publish(workspace, truth, results).build_id
