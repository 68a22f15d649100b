"""From ideas to their novelty scores, and those scores' agreement with experts."""

from collections.abc import Iterator
from typing import NamedTuple

from ideation_space_eval.config import Config
from ideation_space_eval.errors import unknown
from ideation_space_eval.llm.prices import Estimate
from ideation_space_eval.novelty.spec import configured_scorers, confound, describe_scorer
from ideation_space_eval.retrieval.systems import System
from ideation_space_eval.sources import ai_researcher
from ideation_space_eval.tasks.correlate import correlate_scores
from ideation_space_eval.tasks.ideas import ideas_of_submissions, import_ai_researcher
from ideation_space_eval.tasks.index import index
from ideation_space_eval.tasks.novelty import price_scorer, read_confound, record_scorer, score_ideas
from ideation_space_eval.tasks.queries import make_queries
from ideation_space_eval.tasks.references import find_own_versions
from ideation_space_eval.tasks.sources import import_ideas
from ideation_space_eval.workspace.artifacts import Artifact
from ideation_space_eval.workspace.build import GroundTruth
from ideation_space_eval.workspace.layout import Workspace


class IdeaSet(NamedTuple):
    name: str
    ideas: Artifact
    queries: Artifact
    own_versions: Artifact
    confounds: tuple[str, ...]
    subsets: dict[str, str]


def evaluate_novelty(workspace: Workspace, config: Config, truth: GroundTruth) -> None:
    built = configured_scorers(config, workspace.folder) if config.ideas else []
    for name, ideas, queries, own_versions, confounds, subsets in list(idea_sets(workspace, config, truth)):
        scorers = [*map(confound, confounds), *built]
        scores = {}
        for scorer in scorers:
            record_scorer(workspace, scorer.name, describe_scorer(scorer))
            if scorer.column:
                scores[scorer.name] = read_confound(workspace, name, scorer, ideas)
            else:
                indexes = index(workspace, scorer.system, truth, _subject(name), queries, own_versions)
                scores[scorer.name] = score_ideas(workspace, name, scorer, indexes)
        baselines = [scorer.name for scorer in scorers if scorer.is_baseline]
        correlate_scores(workspace, name, ideas, scores, baselines, subsets)


def price_novelty(workspace: Workspace, config: Config, truth: GroundTruth) -> Estimate:
    """What the scorers that ask an LLM would still buy. Needs no key, and encodes nothing."""
    paid = [scorer for scorer in configured_scorers(config, workspace.folder) if scorer.llm]
    total = Estimate()
    if not paid:
        return total
    for data in idea_sets(workspace, config, truth):
        for scorer in paid:
            system = System(scorer.name) if scorer.system.encoder else scorer.system
            indexes = index(workspace, system, truth, _subject(data.name), data.queries, data.own_versions)
            total += price_scorer(workspace, scorer, indexes)
    return total


def idea_sets(workspace: Workspace, config: Config, truth: GroundTruth) -> Iterator[IdeaSet]:
    no_cutoff = config.corpus.no_cutoff
    for name, settings in config.ideas.items():
        confounds, subsets = settings.confounds, settings.subsets
        if settings.files:
            ideas = import_ideas(workspace, name, settings.files, settings.cutoff, no_cutoff)
        elif settings.ai_researcher:
            ideas = import_ai_researcher(workspace, name, settings.ai_researcher, settings.cutoff, no_cutoff)
            confounds, subsets = (*ai_researcher.CONFOUNDS, *confounds), ai_researcher.SUBSETS | subsets
        elif settings.submissions in truth.datasets:
            ideas = ideas_of_submissions(workspace, name, truth.datasets[settings.submissions].submissions)
        else:
            raise unknown(f"submissions in [ideas.{name}]:", str(settings.submissions), truth.datasets)
        queries = make_queries(workspace, name, "idea", ideas)
        own_versions = find_own_versions(workspace, _subject(name), truth.corpus, truth.titles, queries)
        yield IdeaSet(name, ideas, queries, own_versions, confounds, subsets)


def _subject(name: str) -> str:
    """For the steps that submissions pass through too, whose dataset may have the same name."""
    return f"the ideas of {name}"
