"""How far a mean over queries may be from the mean over all such queries."""

import numpy as np

RESAMPLES = 2000
DRAWS_AT_ONCE = 1 << 16


def mean_intervals(values: np.ndarray, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The ends of the 95% percentile bootstrap interval of each column's mean; nan without rows.

    `values` has a row per query, in the order of their ids. All columns share one set of resamples,
    so a column of differences between two systems gives their paired interval.
    """
    values = np.asarray(values, np.float64)
    n = len(values)
    if not n:
        return np.full(values.shape[1:], np.nan), np.full(values.shape[1:], np.nan)
    generator = np.random.default_rng(seed)
    step = max(1, DRAWS_AT_ONCE // n)
    means = []
    for done in range(0, RESAMPLES, step):
        draws = generator.integers(n, size=(min(step, RESAMPLES - done), n))
        counts = np.array([np.bincount(draw, minlength=n) for draw in draws], np.float64)
        means.append(counts @ values / n)
    # The last digits depend on the BLAS and its threads, and could put an end past the values' range.
    ends = np.quantile(np.concatenate(means), [0.025, 0.975], axis=0).round(12)
    low, high = ends.clip(values.min(axis=0), values.max(axis=0))
    return low, high
