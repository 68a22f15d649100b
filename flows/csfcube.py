"""Evaluates the configured systems on people's judgments of similarity by facet."""

from collections.abc import Sequence

from ideation_space_eval.config import Config
from ideation_space_eval.retrieval.systems import System, describe, resolve_system
from ideation_space_eval.tables.csfcube import RELATIONS
from ideation_space_eval.tasks.csfcube import (
    ASKED_FACET,
    NAME,
    POOL_DEPTH,
    import_csfcube_papers,
    import_csfcube_queries,
    score_csfcube,
)
from ideation_space_eval.tasks.index import index
from ideation_space_eval.tasks.retrieve import make_run
from ideation_space_eval.workspace.artifacts import Artifact
from ideation_space_eval.workspace.build import GroundTruth
from ideation_space_eval.workspace.layout import Workspace


def evaluate_csfcube(workspace: Workspace, config: Config, systems: Sequence[System]) -> None:
    if not (source := config.csfcube):
        return
    # An imported run answers other queries.
    answering = {system.name: dict.fromkeys(RELATIONS, system) for system in systems if not system.run}
    if any(system.facets for system in systems):
        answering[ASKED_FACET] = {
            facet: resolve_system(ours, config, workspace.folder) for facet, ours in RELATIONS.items()
        }
    vectors: list[Artifact] = []
    with workspace.aside() as aside:
        papers, queries = import_csfcube_papers(aside, source), import_csfcube_queries(aside, source)
        truth = GroundTruth(corpus=papers, citations=papers, titles=papers, datasets={})  # so, no citations

        def rank_pools(system: System) -> Artifact:
            indexes = index(aside, system, truth, NAME, queries, queries)
            vectors.extend([*indexes.paper_views, *indexes.query_views])
            return make_run(aside, NAME, system, POOL_DEPTH, indexes, None)

        runs = {name: {facet: rank_pools(s) for facet, s in own.items()} for name, own in answering.items()}
    provenance = {name: describe(own["method"]) for name, own in answering.items()}
    score_csfcube(workspace, source, runs, provenance, vectors)
