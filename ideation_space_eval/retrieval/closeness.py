"""What the vectors say of each candidate."""

from collections.abc import Mapping

import numpy as np
from scipy.special import softmax

from ideation_space_eval.encoding.pooling import VIEWS, unit

LEADERS = 50  # the first stage's best papers
CENTRE = 10


def closeness(
    query: Mapping[str, np.ndarray], papers: Mapping[str, np.ndarray], scores: np.ndarray, votes: np.ndarray
) -> np.ndarray:
    """A row for each paper, from the first stage's `scores` and the `votes` of the closest citing papers.

    The columns: the cosine to the query in each view, that to the centre of the best, votes, and company.
    """
    leaders, whole = np.argsort(-scores, kind="stable")[:LEADERS], papers["whole"]
    cosines = [papers[view] @ query[view] for view in VIEWS]
    centre = whole @ unit(whole[leaders[:CENTRE]].sum(0))
    company = _company(whole, leaders, softmax((scores + 5 * cosines[0])[leaders]))
    return np.column_stack([*cosines, centre, np.log1p(votes / 0.003), company])


def _company(vectors: np.ndarray, leaders: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """How likely the leaders nearest to each paper are to be relevant, since prior work comes in clusters."""
    nearness = np.exp(12 * (vectors @ vectors[leaders].T - 1), dtype=float)
    nearness[leaders, np.arange(len(leaders))] = 0
    return np.log(nearness @ chances / nearness.sum(1).clip(1e-30) + 1e-6)
