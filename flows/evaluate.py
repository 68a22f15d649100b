"""Brings everything up to date: ground truth, runs, scores, novelty."""

from collections.abc import Sequence

from prefect import flow

from ideation_space_eval.config import Config
from ideation_space_eval.flows.csfcube import evaluate_csfcube
from ideation_space_eval.flows.ground_truth import build_ground_truth
from ideation_space_eval.flows.novelty import evaluate_novelty
from ideation_space_eval.flows.position import prepare_position
from ideation_space_eval.flows.session import finish, opened
from ideation_space_eval.flows.vectors_in_use import vectors_in_use
from ideation_space_eval.retrieval.systems import System, configured_systems
from ideation_space_eval.tasks.notices import record_notice
from ideation_space_eval.tasks.prefect_ui import shown_in_prefect
from ideation_space_eval.tasks.retrieve import retrieve
from ideation_space_eval.tasks.score import score_runs
from ideation_space_eval.workspace.build import GroundTruth, Results
from ideation_space_eval.workspace.frozen import thaw
from ideation_space_eval.workspace.garbage import collect_vectors
from ideation_space_eval.workspace.layout import Workspace


@flow(name="evaluate")
def evaluate(workspace: str | None = None, frozen: str | None = None) -> str:
    """Evaluates every system and scorer, against the ground truth `frozen` or else the latest."""
    with opened(workspace) as (space, config), shown_in_prefect(space, config.llm.spending_cap):
        frozen = frozen or config.frozen
        systems = configured_systems(config, space.folder)  # first, so that a misspelt name costs nothing
        truth = thaw(space, frozen) if frozen else build_ground_truth(space, config, refresh=False)
        results = run_systems(space, config, truth, systems)
        evaluate_csfcube(space, config, systems)
        evaluate_novelty(space, config, truth)
        results.position = prepare_position(space, config, truth)
        results.artifacts = [artifact for artifact in space.used.values() if artifact not in truth.artifacts]
        score_systems(space, config, truth, results)
        collect_vectors(space, vectors_in_use(space, config))
        if frozen:
            record_notice(space, f"These results are against the frozen ground truth '{frozen}'.")
        return finish(space, config, truth, results)


def run_systems(
    workspace: Workspace, config: Config, truth: GroundTruth, systems: Sequence[System]
) -> Results:
    depth = max(config.retrieval.k)
    runs = {
        name: {s.name: retrieve(workspace, s, truth, name, depth) for s in systems} for name in truth.datasets
    }
    queries = {name: data.queries for name, data in truth.datasets.items()}
    return Results(corpus=truth.corpus, queries=queries, runs=runs, depth=depth)


def score_systems(workspace: Workspace, config: Config, truth: GroundTruth, results: Results) -> None:
    for name, data in truth.datasets.items():
        for label_set, qrels in data.qrels.items():
            runs, ks = results.runs[name], config.retrieval.k
            score_runs(workspace, name, label_set, truth.corpus, data.queries, qrels, runs, ks)
