"""Readies a workspace for `ideation position`."""

from ideation_space_eval.config import Config
from ideation_space_eval.flows.existence import run_existence_test
from ideation_space_eval.novelty.position.space import choose_system, position_system, space_key
from ideation_space_eval.novelty.spec import configured_scorers
from ideation_space_eval.retrieval.systems import configured_systems
from ideation_space_eval.tasks.encode import CORPUS, views_of
from ideation_space_eval.tasks.index import index_terms
from ideation_space_eval.tasks.position import shelve_papers
from ideation_space_eval.workspace.build import GroundTruth, PositionIndex
from ideation_space_eval.workspace.layout import Workspace


def prepare_position(workspace: Workspace, config: Config, truth: GroundTruth) -> PositionIndex | None:
    """None where nothing configured has vectors: hours of encoding are for the user to ask for."""
    scorers = configured_scorers(config, workspace.folder) if config.ideas else []
    name = choose_system([*configured_systems(config, workspace.folder), *(s.system for s in scorers)])
    system = position_system(name, config, workspace.folder) if name else None
    board = run_existence_test(workspace, config, truth, system)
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
