"""A small neural network that scores candidates. It adds up weak signals that trees take one at a time."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from ideation_space_eval.retrieval.candidates import Candidates


def forward(layers: Sequence[Any], inputs: Any) -> Any:
    """Each layer's last row is its bias. Written so that it runs on NumPy arrays and on tensors."""
    for layer in layers[:-1]:
        inputs = (inputs @ layer[:-1] + layer[-1]).clip(0)
    return inputs @ layers[-1][:-1, 0]


class Scale(NamedTuple):
    """How one signal enters the network."""

    typical: float
    largest: float  # so that a corpus unlike the training one cannot drive the network off its range
    mean: float = 0
    spread: float = 1


def scaled(signals: np.ndarray, scales: Sequence[Scale]) -> np.ndarray:
    """Signals span orders of magnitude, so they enter as logarithms. An unknown one counts as 0."""
    typical, largest, mean, spread = np.array(scales, np.float32).T
    return (np.log1p(np.nan_to_num(signals).clip(0, largest) / typical) - mean) / spread


class Network(BaseModel):
    scales: dict[str, Scale]
    layers: list[list[list[float]]]

    def scores(self, candidates: Candidates) -> np.ndarray:
        return forward(self._layers, scaled(candidates.matrix(list(self.scales)), [*self.scales.values()]))

    @cached_property
    def _layers(self) -> list[np.ndarray]:
        return [np.array(layer, np.float32) for layer in self.layers]
