"""From a name in `ideation.toml`, such as `dense:title`, to all that shapes that system's run."""

from dataclasses import dataclass, replace
from pathlib import Path

from ideation_space_eval.config import Config
from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.config.systems import EncoderSettings, SystemSettings
from ideation_space_eval.encoding.encoder import INPUTS
from ideation_space_eval.encoding.heads import Heads, choose_heads
from ideation_space_eval.encoding.spec import (
    PRESETS,
    TRAINING_RECORD,
    EncoderSpec,
    read_json,
    resolve_encoder,
)
from ideation_space_eval.errors import IdeationError, unknown
from ideation_space_eval.plugins import Plugin
from ideation_space_eval.retrieval.methods import METHODS
from ideation_space_eval.retrieval.ranker import SHIPPED, Ranker
from ideation_space_eval.retrieval.search import Hits, Search
from ideation_space_eval.sources.id_lists import read_ids


@dataclass(frozen=True)
class FacetSpec:
    """How the three facet vectors are made."""

    rewriter: LlmSettings | None  # None splits by sentence role
    encoders: tuple[EncoderSpec, ...]  # one per facet, or none if one pass gives all three
    heads: Path | None


@dataclass(frozen=True)
class System:
    name: str
    method: str | None = None  # a key of METHODS; without one, `plugin` or `run` gives the results
    input: str = "both"
    encoder: EncoderSpec | None = None
    pools_facets: bool = False
    facets: FacetSpec | None = None
    ranker: Path | None = None
    plugin: Plugin | None = None
    run: tuple[Path, ...] = ()
    uses_citations: bool = False  # as a user's own system declares; a built-in one goes by `needs`
    trained_on: str | None = None
    training_ids: tuple[str, ...] = ()  # submissions, or papers that may be versions of one

    @property
    def needs(self) -> tuple[str, ...]:
        return METHODS[self.method].needs if self.method else ()

    @property
    def is_learned(self) -> bool:
        return self.method is not None and not METHODS[self.method].rank

    def rank(self, search: Search, k: int) -> list[Hits]:
        rank = Ranker.load(self.ranker).rank if self.ranker else METHODS[str(self.method)].rank
        assert rank
        return rank(search, k)


def configured_systems(config: Config, folder: Path) -> list[System]:
    """Those that `[retrieval]` lists, then each `[systems.*]` section that retrieves."""
    own = [name for name, settings in config.systems.items() if not (settings.scorer or settings.scores)]
    return [resolve_system(name, config, folder) for name in dict.fromkeys([*config.retrieval.systems, *own])]


def resolve_system(name: str, config: Config, folder: Path) -> System:
    base, _, input = name.partition(":")
    input = input or "both"
    if input not in INPUTS:
        raise unknown(f"input in '{name}':", input, INPUTS)
    if base in config.systems:
        if base in METHODS:
            raise IdeationError(f"[systems.{base}] has the name of a built-in system. Give it another.")
        system = _own_system(System(name, input=input), config.systems[base], config, folder)
    elif base in PRESETS:
        system = System(name, "dense", input, resolve_encoder(PRESETS[base], config.llm, folder))
    elif base in METHODS:
        system = _built_in(System(name, base, input), config, folder)
    else:
        raise unknown("system", base, [*METHODS, *PRESETS, *config.systems])
    if input != "both" and not (system.method and METHODS[system.method].takes_input):
        raise IdeationError(f"'{base}' always reads title and abstract. Write it without ':{input}'.")
    return _with_fine_tuning(system)


def untrained_system(config: Config, folder: Path) -> System:
    """What `ideation train` starts from: the whole-text and facet vectors of `[encoder]`, without heads."""
    facets = config.facets.model_copy(update={"heads": "none", "models": None})
    system = resolve_system("facet-union", config.model_copy(update={"facets": facets}), folder)
    return replace(system, method="trained")


def _with_fine_tuning(system: System) -> System:
    """Adds what the system's models learnt from, where `ideation train` wrote them."""
    for encoder in system.facets and system.facets.encoders or [system.encoder]:
        if encoder and encoder.folder and (record := read_json(encoder.folder / TRAINING_RECORD)):
            ids = tuple(sorted({*system.training_ids, *record["training_ids"]}))
            system = replace(system, trained_on=system.trained_on or record["trained_on"], training_ids=ids)
    return system


def default_encoder(config: Config, folder: Path) -> EncoderSpec:
    """What a ranker's weights are fitted for, whatever `[encoder]` says."""
    return resolve_encoder(EncoderSettings(), config.llm, folder)


def _learned(system: System, config: Config, folder: Path) -> System:
    path = config.retrieval.ranker or SHIPPED
    ranker = Ranker.load(path)
    system = replace(system, ranker=path, trained_on=ranker.trained_on, training_ids=ranker.training_ids)
    if "vectors" not in system.needs:
        return system
    return replace(system, encoder=default_encoder(config, folder), pools_facets=True)


def _built_in(system: System, config: Config, folder: Path) -> System:
    method = METHODS[str(system.method)]
    has_graph = bool(config.corpus.citations or config.corpus.semantic_scholar)
    if method.requires_graph and not has_graph:
        raise IdeationError(
            f"'{system.method}' counts citations. Give `citations` under [corpus], or leave it out."
        )
    if system.is_learned:
        return _learned(system, config, folder)
    if not {"vectors", "facets"} & set(system.needs):
        return system
    encoder = resolve_encoder(config.encoder, config.llm, folder)
    # Pooled even for `dense` alone, so that adding a facet system later needs no second pass.
    system = replace(system, encoder=encoder, pools_facets=encoder.pools_facets and system.input == "both")
    if "facets" not in system.needs:
        return system
    rewriter = config.llm.pinned() if config.facets.decomposition == "llm" else None
    if config.facets.models:
        encoders = [_facet_encoder(model, config, folder) for model in config.facets.models]
    else:
        encoders = [] if system.pools_facets and not rewriter else [encoder] * 3
    facets = FacetSpec(rewriter, tuple(encoders), choose_heads(config.facets, encoder))
    if not facets.heads and method.requires_heads:
        raise IdeationError(
            f"The system '{system.method}' needs a trained head, and [facets] gives this encoder no heads. "
            "Run `ideation train` and name its file as `heads` under [facets], or leave the system out."
        )
    if not facets.heads:
        return replace(system, facets=facets)
    heads = Heads.load(facets.heads)
    return replace(system, facets=facets, trained_on=heads.trained_on, training_ids=heads.training_ids)


def _facet_encoder(model: str, config: Config, folder: Path) -> EncoderSpec:
    """A bare transformer does not say how it is pooled, so it follows the encoder that it is tuned from."""
    spec = resolve_encoder(EncoderSettings(model=model), config.llm, folder)
    is_bare = spec.folder and not (spec.folder / "modules.json").exists()
    return replace(spec, pooling=config.encoder.pooling or spec.pooling) if is_bare else spec


def _own_system(system: System, settings: SystemSettings, config: Config, folder: Path) -> System:
    system = replace(system, uses_citations=settings.uses_citations)
    if settings.trained_on:
        ids = read_ids(settings.trained_on)
        system = replace(
            system, trained_on=f"the {len(ids):,} ids of {settings.trained_on.name}", training_ids=ids
        )
    if settings.run:
        return replace(system, run=settings.run)
    if settings.retriever:
        return replace(system, plugin=Plugin.load(settings.retriever, folder, "retrieve"))
    return replace(system, method="dense", encoder=resolve_encoder(settings, config.llm, folder))


def describe(system: System) -> dict[str, object]:
    """The system's row in `systems`, less the corpus."""
    row = {name: getattr(system, name) for name in ("input", "uses_citations", "trained_on")}
    row |= {"system": system.name, "encoder": ", ".join(path.name for path in system.run) or None}
    if system.plugin:
        row |= {"encoder": system.plugin.name, "revision": system.plugin.revision}
    if system.facets:
        rewriter = system.facets.rewriter
        row["decomposition"] = f"rewritten by {rewriter.model}" if rewriter else "sentence roles"
    if not system.encoder:
        return row
    encoders = system.facets and system.facets.encoders or [system.encoder]
    for field in ("model", "revision", "precision", "device", "query_prefix", "document_prefix"):
        values = dict.fromkeys(getattr(encoder, field) for encoder in encoders)
        row["encoder" if field == "model" else field] = None if None in values else ", ".join(values)
    return row
