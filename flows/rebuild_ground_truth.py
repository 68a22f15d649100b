"""Fetches what is new, labels it, and publishes the labels with the stored runs rescored."""

from prefect import flow

from ideation_space_eval.flows.ground_truth import add_labels, gather_evidence
from ideation_space_eval.flows.session import finish, opened
from ideation_space_eval.tasks.stored import rescore_stored_runs


@flow(name="rebuild-ground-truth")
def rebuild_ground_truth(workspace: str | None = None) -> str:
    with opened(workspace) as (space, config):
        truth = add_labels(space, config, gather_evidence(space, config, refresh=True))
        truth.artifacts = list(space.used.values())
        return finish(space, config, truth, rescore_stored_runs(space, truth, config.retrieval.k))
