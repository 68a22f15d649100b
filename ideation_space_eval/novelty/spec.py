"""From a name in `ideation.toml`, such as `nearest:e5:title`, to all that shapes that scorer's scores."""

from dataclasses import dataclass, replace
from pathlib import Path

from ideation_space_eval.config import Config
from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.config.systems import SystemSettings
from ideation_space_eval.encoding.encoder import INPUTS
from ideation_space_eval.encoding.spec import PRESETS
from ideation_space_eval.errors import IdeationError, unknown
from ideation_space_eval.novelty.scorers import SCORERS
from ideation_space_eval.novelty.tools import Scores, Tools
from ideation_space_eval.plugins import Plugin
from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.retrieval.systems import System, describe, resolve_system
from ideation_space_eval.sources.id_lists import read_ids
from ideation_space_eval.workspace.files import content_digest
from ideation_space_eval.workspace.layout import Workspace

SCORE_DECIMALS = 6  # beyond them, a cosine depends on which ideas shared its matrix product


@dataclass(frozen=True)
class Scorer:
    name: str
    system: System  # what it searches or encodes with; a user's scorer is its `plugin` or its `run`
    method: str | None = None  # a key of SCORERS
    llm: LlmSettings | None = None
    revision: str | None = None  # of its prompt or its weights
    column: str | None = None  # a confound's expression
    # Ideas that it may not score. Its system's are not among them, as training for retrieval sees no rating.
    training_ids: tuple[str, ...] = ()

    @property
    def is_baseline(self) -> bool:
        return SCORERS[self.method].is_baseline if self.method else bool(self.column)

    def score(self, search: Search, workspace: Workspace) -> Scores:
        """By its built-in method."""
        scores = SCORERS[str(self.method)].score(search, Tools(workspace, self.system, self.llm))
        return scores._replace(values=scores.values.round(SCORE_DECIMALS))


def configured_scorers(config: Config, folder: Path) -> list[Scorer]:
    """Those that `[novelty]` lists, then each `[systems.*]` section that scores novelty."""
    own = [name for name, settings in config.systems.items() if settings.scorer or settings.scores]
    return [resolve_scorer(name, config, folder) for name in dict.fromkeys([*config.novelty.scorers, *own])]


def resolve_scorer(name: str, config: Config, folder: Path) -> Scorer:
    settings = config.systems.get(name)
    if settings and (settings.scorer or settings.scores):
        return _own_scorer(name, settings, folder)
    base, _, variant = name.partition(":")
    if variant and base in SCORERS and SCORERS[base].system == "dense":  # so, any encoder will do
        return Scorer(name, _encoder_system(name, variant, config, folder), base)
    if name not in SCORERS:
        raise unknown("novelty scorer", name, SCORERS)
    method = SCORERS[name]
    if method.weights:
        system = System(name, trained_on=method.trained_on)
        return Scorer(name, system, name, revision=content_digest(method.weights))
    system = resolve_system(method.system, config, folder) if method.system else System(name)
    if method.prompt:
        return Scorer(name, system, name, config.llm.pinned(), method.prompt.hash)
    return Scorer(name, system, name)


def confound(expression: str) -> Scorer:
    name = f"confound:{expression}"
    return Scorer(name, System(name), column=expression)


def _encoder_system(name: str, variant: str, config: Config, folder: Path) -> System:
    """`variant` is `INPUT`, `ENCODER` or `ENCODER:INPUT`."""
    if variant in INPUTS:
        return resolve_system(f"dense:{variant}", config, folder)
    own = [n for n, s in config.systems.items() if not (s.retriever or s.run or s.scorer or s.scores)]
    if (encoder := variant.partition(":")[0]) not in (*PRESETS, *own):
        raise unknown(f"encoder or input in '{name}':", encoder, [*PRESETS, *own, *INPUTS])
    return resolve_system(variant, config, folder)


def _own_scorer(name: str, settings: SystemSettings, folder: Path) -> Scorer:
    if name.partition(":")[0] in (*SCORERS, "confound"):
        raise IdeationError(f"[systems.{name}] has the name of a built-in novelty scorer. Give it another.")
    plugin = Plugin.load(settings.scorer, folder, "score") if settings.scorer else None
    system = System(name, plugin=plugin, run=settings.scores)
    if not settings.trained_on:
        return Scorer(name, system)
    ids = read_ids(settings.trained_on)
    trained_on = f"the {len(ids):,} ids of {settings.trained_on.name}"
    return Scorer(name, replace(system, trained_on=trained_on), training_ids=ids)


def describe_scorer(scorer: Scorer) -> dict[str, object]:
    """The scorer's row in `novelty_scorers`."""
    llm = scorer.llm.model if scorer.llm else None
    row = describe(scorer.system) | {"scorer": scorer.name, "is_baseline": scorer.is_baseline, "llm": llm}
    if scorer.column:
        return row | {"description": f"The ideas' own column: {scorer.column}.", "input": None}
    if not scorer.method:
        return row | {"description": "Your own scorer.", "input": None}
    if SCORERS[scorer.method].weights:
        row["revision"] = scorer.revision
    if scorer.system.facets:
        row["graph_source"] = llm or "sentence roles"
    return row | {"description": SCORERS[scorer.method].description}
