"""Which of a workspace's vectors `position` searches, and how an idea gets into their space."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ideation_space_eval.config import Config
from ideation_space_eval.encoding.heads import Heads, space_of
from ideation_space_eval.encoding.roles import FACETS, facet_shares, facet_texts, split_sentences
from ideation_space_eval.novelty.tools import Tools
from ideation_space_eval.retrieval.methods import METHODS
from ideation_space_eval.retrieval.systems import System, resolve_system
from ideation_space_eval.workspace.artifacts import key_of
from ideation_space_eval.workspace.layout import Workspace

LEAST_SHARE = 0.25  # of some sentence in a facet, for the text to state that facet at all


class Idea(NamedTuple):
    statements: dict[str, str]  # by facet, for those that the text states
    views: dict[str, np.ndarray]  # each of shape (1, dimensions)
    is_cut: bool


def choose_system(systems: Iterable[System]) -> str | None:
    """The name of the fullest system whose vectors these make anyway; None if they make none."""
    built_in = [s for s in systems if s.name.partition(":")[0] in METHODS and s.input == "both"]
    encoded = [system for system in built_in if system.pools_facets or "vectors" in system.needs]
    if all(system.ranker for system in encoded):  # a ranker has the default encoder, whatever [encoder] says
        return encoded[0].name if encoded else None
    return "facet-union" if any(system.facets for system in built_in) else "dense"


def position_system(name: str, config: Config, folder: Path) -> System:
    """That system, with the words and whole-text vectors that `likeness` needs."""
    return replace(resolve_system(name, config, folder), method="hybrid")


def space_key(system: System) -> str:
    """Equal for two systems whose vectors can be compared."""
    assert system.encoder
    facets = system.facets
    encoders = [system.encoder, *(facets.encoders if facets else ())]
    spaces = [space_of(encoder, bool(facets and facets.rewriter)) for encoder in encoders]
    return key_of([spaces, facets and facets.heads])


class IdeaEncoder:
    """Does for one text, in memory, what `tasks.encode.views_of` does for a dataset."""

    def __init__(self, workspace: Workspace, system: System) -> None:
        self.system = system
        self.tools = Tools(workspace, system, system.facets.rewriter if system.facets else None)

    def encode(self, text: str) -> Idea:
        assert self.system.encoder
        encoder = self.tools.encoder(self.system.encoder, self.system.pools_facets)
        vectors, is_cut = encoder.encode([text])
        views = dict(zip(encoder.views, vectors.swapaxes(0, 1), strict=True))
        texts, stated = self._decompose(text)
        if self.system.facets and self.system.facets.encoders:
            for facet, spec in zip(FACETS, self.system.facets.encoders, strict=True):
                views[facet] = self.tools.encode(spec, [texts[facet]])[:, 0]
        if self._heads:
            views |= self._heads.project(views)
        return Idea({facet: texts[facet] for facet in stated}, views, bool(is_cut[0]))

    def _decompose(self, text: str) -> tuple[dict[str, str], list[str]]:
        """A text for every facet, and the facets that are really stated."""
        if self.tools.llm_settings:
            from ideation_space_eval.encoding.rewrite import rewrite_facets

            if rewrite := rewrite_facets(self.tools.llm, [text])[0]:
                return dict(zip(FACETS, rewrite, strict=True)), list(FACETS)
        shares = facet_shares([split_sentences(text)])[0][1:].max(0, initial=0)
        stated = [facet for facet, share in zip(FACETS, shares, strict=True) if share >= LEAST_SHARE]
        return dict(zip(FACETS, facet_texts(text), strict=True)), stated

    @cached_property
    def _heads(self) -> Heads | None:
        facets = self.system.facets
        return Heads.load(facets.heads) if facets and facets.heads else None
