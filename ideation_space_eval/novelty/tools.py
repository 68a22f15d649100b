"""What a scorer may use beside its `Search`, and what it returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.encoding.encoder import TextEncoder
from ideation_space_eval.encoding.heads import Heads
from ideation_space_eval.encoding.pooling import VIEWS
from ideation_space_eval.encoding.roles import FACETS
from ideation_space_eval.encoding.spec import EncoderSpec
from ideation_space_eval.encoding.vectors import TEXTS_PER_CALL
from ideation_space_eval.retrieval.systems import System
from ideation_space_eval.workspace.layout import Workspace

if TYPE_CHECKING:
    from ideation_space_eval.llm.ask import Llm

NO_PRIOR_WORK = "no prior work"


class Scores(NamedTuple):
    values: np.ndarray  # one per idea, higher is more novel; nan where there is none
    reasons: Mapping[int, str] = {}  # why an idea has none, unless it is for want of prior work
    nodes: Sequence[dict[str, Any]] = ()  # rows of `novelty_nodes`, with the idea's number as `row`


@dataclass(frozen=True)
class Tools:
    """Keep one between calls: it holds the loaded models."""

    workspace: Workspace
    system: System
    llm_settings: LlmSettings | None = None
    _encoders: dict[tuple[EncoderSpec, bool], TextEncoder] = field(default_factory=dict)

    @property
    def llm(self) -> Llm:
        from ideation_space_eval.llm.ask import Llm

        assert self.llm_settings
        return Llm(self.llm_settings, self.workspace.raw)

    def encoder(self, spec: EncoderSpec, pools_facets: bool = False) -> TextEncoder:
        fresh = TextEncoder(self.workspace, spec, "query", pools_facets)  # loads nothing until it is used
        return self._encoders.setdefault((spec, pools_facets), fresh)

    def encode(self, spec: EncoderSpec, texts: Sequence[str], pools_facets: bool = False) -> np.ndarray:
        """Shape (texts, views, dimensions). More than one call's worth goes through the vector cache."""
        encoder = self.encoder(spec, pools_facets)
        return encoder.encode(texts)[0] if len(texts) <= TEXTS_PER_CALL else encoder.cached(texts)

    def encode_facet(self, facet: str, texts: Sequence[str]) -> np.ndarray:
        """Statements of one facet, as vectors in the space of that facet's index."""
        assert self.system.facets and self.system.encoder
        encoders, heads = self.system.facets.encoders, self.system.facets.heads
        vectors = self.encode(encoders[FACETS.index(facet)] if encoders else self.system.encoder, texts)[:, 0]
        # A statement is its own whole text: it is compared alone, without the idea around it.
        return Heads.load(heads).project(dict.fromkeys(VIEWS, vectors))[facet] if heads else vectors
