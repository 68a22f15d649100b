"""Which of the vector caches a configuration can still draw on. A cached step opens none of them."""

from itertools import product
from pathlib import Path

from ideation_space_eval.config import Config
from ideation_space_eval.encoding.encoder import TextEncoder
from ideation_space_eval.novelty.spec import configured_scorers
from ideation_space_eval.retrieval.systems import configured_systems, resolve_system
from ideation_space_eval.workspace.layout import Workspace


def vectors_in_use(workspace: Workspace, config: Config) -> set[Path]:
    folder = workspace.folder
    systems = configured_systems(config, folder)
    systems += [resolve_system(name, config, folder) for s in config.labels.values() for name in s.pool]
    if config.ideas:
        systems += [scorer.system for scorer in configured_scorers(config, folder)]
    specs = {system.encoder for system in systems if system.encoder}
    specs |= {spec for system in systems if system.facets for spec in system.facets.encoders}
    return {
        TextEncoder(workspace, spec, role, pools_facets).cache.folder
        for spec, role, pools_facets in product(specs, ("query", "document"), (False, True))
    }
