"""One forward pass gives four vectors: the whole text's, and one for each facet."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ideation_space_eval.encoding.roles import FACETS, facet_shares, sentence_starts, split_sentences

VIEWS = ("whole", *FACETS)


class Reading(NamedTuple):
    """What a model made of one text."""

    vector: np.ndarray
    is_cut: bool
    states: np.ndarray  # (tokens, dimensions)
    ends: np.ndarray  # where each token ends in the text; 0 or less for special tokens and the prefix


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scales the last axis to length 1. A zero vector stays zero, so its similarity to anything is 0."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)


def pool_views(texts: Sequence[str], readings: Sequence[Reading]) -> np.ndarray:
    """Shape (texts, views, dimensions). A facet weights each token by its sentence's share in that facet."""
    all_shares = facet_shares(list(map(split_sentences, texts)))
    return np.array(list(map(_views, texts, all_shares, readings, strict=True)))


def _views(text: str, shares: np.ndarray, reading: Reading) -> np.ndarray:
    sentence = np.searchsorted(sentence_starts(text), reading.ends) - 1
    weights = shares[sentence] * (sentence >= 0)[:, None]
    return np.vstack([reading.vector, unit(weights.T.astype(np.float32) @ reading.states)])
