"""How far an idea is from prior work, against how far the papers on its subject are from each other.

A cosine alone says little, since papers lie closer together in a crowded field than in a quiet one.
"""

from collections.abc import Sequence

import numpy as np

from ideation_space_eval.novelty.position.answer import Novelty

N_COMPARABLE = 100
FEWEST_COMPARABLE = 20
POOL = 1500  # a comparable paper looks for its nearest among this many of the idea's, overall and by facet


def top(scores: np.ndarray, k: int) -> np.ndarray:
    """The positions of the k highest scores, best first."""
    best = np.argpartition(scores, -k)[-k:] if k < len(scores) else np.arange(len(scores))
    return best[np.lexsort((best, -scores[best]))]


def novelty_among(
    comparable: np.ndarray, pool: np.ndarray, vectors: np.ndarray, cosines: np.ndarray, same: Sequence[int]
) -> Novelty:
    """`cosines` are the idea's to all its prior work in one view, and `same` the near-identical papers."""
    nearest = top(cosines, POOL)
    pool = np.setdiff1d(np.union1d(pool, nearest), same)
    between = vectors[comparable] @ vectors[pool].T
    between[comparable[:, None] == pool] = -np.inf
    with_same, without = (round(100 * np.mean(between.max(1) > cosines[p].max())) for p in (nearest, pool))
    return Novelty(percentile=with_same, without_near_identical=without)
