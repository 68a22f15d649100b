"""Brings everything up to date: ground truth, runs, scores, novelty."""

from collections.abc import Sequence

from prefect import flow

from ideation_space_eval.config import Config
from ideation_space_eval.flows.ground_truth import add_labels, gather_evidence
from ideation_space_eval.flows.session import finish, opened
from ideation_space_eval.retrieval.systems import System, configured_systems
from ideation_space_eval.tasks.retrieve import retrieve
from ideation_space_eval.tasks.score import score_runs
from ideation_space_eval.workspace.build import GroundTruth, Results
from ideation_space_eval.workspace.layout import Workspace


@flow(name="evaluate")
def evaluate(workspace: str | None = None) -> str:
    with opened(workspace) as (space, config):
        systems = configured_systems(config, space.folder)  # first, so that a misspelt name costs nothing
        truth = add_labels(space, config, gather_evidence(space, config, refresh=False))
        truth.artifacts = list(space.used.values())
        results = run_systems(space, config, truth, systems)
        results.artifacts = [artifact for artifact in space.used.values() if artifact not in truth.artifacts]
        for name, data in truth.datasets.items():
            for label_set, qrels in data.qrels.items():
                score_runs(
                    space,
                    name,
                    label_set,
                    truth.corpus,
                    data.queries,
                    qrels,
                    results.runs[name],
                    config.retrieval.k,
                )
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
