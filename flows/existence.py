"""Tests which scorers can tell that an idea exists already."""

from dataclasses import replace

from ideation_space_eval.config import Config
from ideation_space_eval.novelty.exists import BASELINE, FEWEST_PAIRS, OURS
from ideation_space_eval.novelty.spec import Scorer, configured_scorers, resolve_scorer
from ideation_space_eval.retrieval.systems import System
from ideation_space_eval.tables.existence import EXISTENCE_PAIRS
from ideation_space_eval.tasks.existence import pair_versions, rank_scorers, score_pairs
from ideation_space_eval.tasks.index import index
from ideation_space_eval.workspace.artifacts import Artifact
from ideation_space_eval.workspace.build import GroundTruth
from ideation_space_eval.workspace.layout import Workspace


def run_existence_test(
    workspace: Workspace, config: Config, truth: GroundTruth, position: System | None
) -> Artifact | None:
    """Its leaderboard; None with too few pairs. `position` is what `ideation position` searches."""
    scorers = _entrants(workspace, config, position)
    paired = {
        name: pair_versions(workspace, name, truth.corpus, data.queries, data.own_versions)
        for name, data in truth.datasets.items()
    }
    counts = {name: len(pairs.read(EXISTENCE_PAIRS)) for name, pairs in paired.items()}
    if sum(counts.values()) < FEWEST_PAIRS:
        return None

    def score(scorer: Scorer, dataset: str) -> Artifact:
        data = truth.datasets[dataset]
        indexes = index(workspace, scorer.system, truth, dataset, data.queries, data.own_versions)
        return score_pairs(workspace, dataset, scorer, indexes, paired[dataset])

    scored = {scorer.name: [score(scorer, name) for name in paired if counts[name]] for scorer in scorers}
    return rank_scorers(workspace, list(paired.values()), scored)


def _entrants(workspace: Workspace, config: Config, position: System | None) -> list[Scorer]:
    """The baseline, the scorer behind `position`, and each configured one that is built in and free."""
    scorers = {BASELINE: resolve_scorer(BASELINE, config, workspace.folder)}
    if position:
        scorers[OURS] = Scorer(OURS, replace(position, facets=None), OURS)
    if config.ideas:
        configured = configured_scorers(config, workspace.folder)
        scorers |= {scorer.name: scorer for scorer in configured if scorer.method and not scorer.llm}
    return list(scorers.values())
