"""Readies a workspace for `ideation position`, and tests who can tell that an idea exists already."""

from collections.abc import Sequence
from dataclasses import replace

from ideation_space_eval.config import Config
from ideation_space_eval.novelty.exists import BASELINE, FEWEST_PAIRS, OURS
from ideation_space_eval.novelty.position.space import choose_system, position_system, space_key
from ideation_space_eval.novelty.spec import Scorer, configured_scorers, resolve_scorer
from ideation_space_eval.retrieval.systems import configured_systems
from ideation_space_eval.tables.existence import EXISTENCE_PAIRS
from ideation_space_eval.tasks.encode import CORPUS, views_of
from ideation_space_eval.tasks.index import index, index_terms
from ideation_space_eval.tasks.position import pair_versions, rank_scorers, score_pairs, shelve_papers
from ideation_space_eval.workspace.artifacts import Artifact
from ideation_space_eval.workspace.build import GroundTruth, PositionIndex
from ideation_space_eval.workspace.layout import Workspace


def prepare_position(workspace: Workspace, config: Config, truth: GroundTruth) -> PositionIndex | None:
    """None where nothing configured has vectors: hours of encoding are for the user to ask for."""
    scorers = configured_scorers(config, workspace.folder) if config.ideas else []
    name = choose_system([*configured_systems(config, workspace.folder), *(s.system for s in scorers)])
    system = position_system(name, config, workspace.folder) if name else None
    ours = [Scorer(OURS, replace(system, facets=None), OURS)] if system else []
    free = [scorer for scorer in scorers if scorer.method and not scorer.llm]
    baseline = resolve_scorer(BASELINE, config, workspace.folder)
    board = run_existence_test(workspace, truth, [baseline, *ours, *free])
    if not system:
        return None
    return PositionIndex(
        system=system.name,
        space=space_key(system),
        papers=shelve_papers(workspace, truth.corpus),
        words=index_terms(workspace, truth.corpus, "both", False),
        views=views_of(workspace, system, CORPUS, truth.corpus),
        existence_board=board,
    )


def run_existence_test(
    workspace: Workspace, truth: GroundTruth, scorers: Sequence[Scorer]
) -> Artifact | None:
    paired = {
        name: pair_versions(workspace, name, truth.corpus, data.queries, data.own_versions)
        for name, data in truth.datasets.items()
    }
    counts = {name: len(pairs.read(EXISTENCE_PAIRS)) for name, pairs in paired.items()}
    if sum(counts.values()) < FEWEST_PAIRS:
        return None
    scored: dict[str, list[Artifact]] = {scorer.name: [] for scorer in scorers}
    for scorer in {scorer.name: scorer for scorer in scorers}.values():
        for name in filter(counts.get, paired):
            data = truth.datasets[name]
            indexes = index(workspace, scorer.system, truth, name, data.queries, data.own_versions)
            scored[scorer.name].append(score_pairs(workspace, name, scorer, indexes, paired[name]))
    return rank_scorers(workspace, list(paired.values()), scored)
