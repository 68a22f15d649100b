"""Whether two systems differ by more than the choice of queries would explain."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ideation_space_eval.scoring.intervals import DRAWS_AT_ONCE, mean_intervals

RANDOMISATIONS = 10_000
# The same gains added in another order differ in the last digit, which is no win.
TOLERANCE = 1e-9


class Paired(NamedTuple):
    difference: float
    ci_low: float
    ci_high: float
    p_value: float
    wins: int
    ties: int
    losses: int


def paired(values: np.ndarray, baseline: np.ndarray, seed: int = 0) -> Paired:
    """`values` minus `baseline`, with its 95% bootstrap interval and a two-sided randomisation test.

    Both hold one value for each of the same queries, at least one, in the order of their ids.
    """
    differences = np.asarray(values, np.float64) - np.asarray(baseline, np.float64)
    differences[np.abs(differences) < TOLERANCE] = 0
    (low,), (high,) = mean_intervals(differences[:, None], seed)
    wins, ties, losses = (int(np.count_nonzero(np.sign(differences) == sign)) for sign in (1, 0, -1))
    p_value = randomisation_test(differences, seed)
    return Paired(float(differences.mean()), float(low), float(high), p_value, wins, ties, losses)


def randomisation_test(differences: np.ndarray, seed: int = 0) -> float:
    """The chance of a mean this far from 0 if each query's two values could as well have been swapped.

    Exact where few queries differ. Otherwise the observed signs count as one draw, so it is never 0.
    """
    moved = differences[differences != 0]
    n, observed = len(moved), abs(moved.sum()) - TOLERANCE
    if 2**n <= RANDOMISATIONS:
        every = (np.arange(2**n)[:, None] >> np.arange(n) & 1) * 2.0 - 1
        return float(np.mean(np.abs(every @ moved) >= observed))
    as_far = sum(np.count_nonzero(np.abs(signs @ moved) >= observed) for signs in _signs(n, seed))
    return float((as_far + 1) / (RANDOMISATIONS + 1))


def _signs(n: int, seed: int) -> Iterator[np.ndarray]:
    generator = np.random.default_rng(seed)
    step = max(1, DRAWS_AT_ONCE // n)
    for done in range(0, RANDOMISATIONS, step):
        yield generator.integers(2, size=(min(step, RANDOMISATIONS - done), n), dtype=bool) * 2.0 - 1


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values of a family of tests, in the order given, after Holm's step-down correction."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1).tolist()
