"""How far an idea is from prior work, against how far the papers on its subject are from each other.

A cosine alone says little, since papers lie closer together in a crowded field than in a quiet one.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from ideation_space_eval.novelty.position.answer import OVERALL, Novelty

N_COMPARABLE = 100
FEWEST_COMPARABLE = 20
FEWEST_WORDS = 25  # a facet of one short sentence is far from every paper
STANDS_OUT = 80  # the percentile from which a facet is called the new one
POOL = 1000  # a comparable paper looks for its nearest among this many of the idea's, overall and in a view


def top(scores: np.ndarray, k: int) -> np.ndarray:
    """The positions of the k highest scores, best first."""
    best = np.argpartition(scores, -k)[-k:] if k < len(scores) else np.arange(len(scores))
    return best[np.lexsort((best, -scores[best]))]


def remoteness(
    comparable: np.ndarray, pool: np.ndarray, vectors: np.ndarray, cosines: np.ndarray, same: Sequence[int]
) -> np.ndarray:
    """Distances to the nearest other paper, as standard scores among the comparable papers.

    Theirs come first, then the idea's, then the idea's without the near-identical papers `same`.
    `cosines` are the idea's to all its prior work, in the view of `vectors`.
    """
    pool = np.setdiff1d(np.union1d(pool, top(cosines, POOL)), same)
    between = vectors[comparable] @ vectors[pool].T
    between[comparable[:, None] == pool] = -np.inf
    theirs = between.max(1)
    nearest = np.r_[theirs, cosines.max(), cosines[pool].max()]
    return (theirs.mean() - nearest) / max(theirs.std(), 1e-6)


def novelties(remote: Mapping[str, np.ndarray], statements: Mapping[str, str]) -> dict[str, Novelty]:
    """From each view's `remoteness`, the percentage of comparable papers that are less remote than the idea.

    A short or plainly worded text is remote in every view, however old its idea. So a facet counts only
    for what the remoteness of the whole text does not explain, for the comparable papers as for the idea.
    """
    found = {}
    for view, scores in remote.items():
        is_facet = view in statements
        slope = np.mean(scores[:-2] * remote["whole"][:-2]) if is_facet else 0  # of standard scores
        own = scores - slope * remote["whole"].clip(0)
        with_same, without = (round(100 * float(np.mean(own[:-2] < idea))) for idea in own[-2:])
        found[view if is_facet else OVERALL] = Novelty(
            percentile=with_same,
            without_near_identical=without,
            is_brief=is_facet and len(statements[view].split()) < FEWEST_WORDS,
        )
    return found


def new_facet(novelty: Mapping[str, Novelty]) -> str | None:
    judged = {name: n.percentile for name, n in novelty.items() if name != OVERALL and not n.is_brief}
    return max((name for name in judged if judged[name] >= STANDS_OUT), key=judged.__getitem__, default=None)
