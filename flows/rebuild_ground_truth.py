"""From the sources to a published ground truth."""

from prefect import flow

from ideation_space_eval.flows.ground_truth import build_ground_truth
from ideation_space_eval.flows.session import finish, opened
from ideation_space_eval.flows.stored_runs import rescore_stored_runs
from ideation_space_eval.tasks.notices import record_notice
from ideation_space_eval.tasks.prefect_ui import shown_in_prefect


@flow(name="rebuild-ground-truth")
def rebuild_ground_truth(workspace: str | None = None) -> str:
    """Fetches what is new, labels it, and publishes the labels with the stored runs rescored."""
    with opened(workspace) as (space, config), shown_in_prefect(space, config.llm.spending_cap):
        truth = build_ground_truth(space, config, refresh=True)
        results = rescore_stored_runs(space, truth, config.retrieval.k)
        if config.frozen:
            record_notice(
                space,
                f"This is the latest ground truth. `ideation run` returns to the frozen '{config.frozen}'.",
            )
        return finish(space, config, truth, results)
