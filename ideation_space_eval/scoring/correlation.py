"""How novelty scores agree with experts: every scorer on the same ideas, with intervals and a paired test."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

MEASURES = {"pearson": stats.pearsonr, "spearman": stats.spearmanr}
MIN_IDEAS = 3


def correlate(measure: str, scores: np.ndarray, experts: np.ndarray) -> dict[str, Any]:
    """`value`, `ci_low` and `ci_high`, or a `note` on why there is no value."""
    n = len(scores)
    if n < MIN_IDEAS:
        return {"value": None, "note": f"undefined: fewer than {MIN_IDEAS} ideas"}
    for name, values in {"predictions": scores, "experts' scores": experts}.items():
        if not np.ptp(values):
            return {"value": None, "note": f"undefined: constant {name}"}
    r = _r(measure, scores, experts)
    if n == MIN_IDEAS:
        return {"value": r, "ci_low": -1.0, "ci_high": 1.0}
    # z is infinite at 1, yet a few ideas fall into order by chance. So take an order that is one swap away.
    centre = r * (1 - 12 / (n**3 - n)) if abs(r) == 1 else r
    # Fisher's z, with the wider variance that Bonett and Wright (2000) give for ranks.
    variance = (1 + centre**2 / 2 if measure == "spearman" else 1) / (n - 3)
    low, high = np.tanh(stats.norm.interval(0.95, np.arctanh(centre), variance**0.5))
    return {"value": r, "ci_low": min(low, r), "ci_high": max(high, r)}


def paired_p_value(a: float, b: float, between: float, n: int) -> float | None:
    """Williams's two-sided test that two scorers' correlations `a` and `b` with the same experts are equal.

    `between` is the scorers' correlation with each other. See Steiger (1980), equation 7.
    """
    if n <= MIN_IDEAS:
        return None
    determinant = max(1 - a**2 - b**2 - between**2 + 2 * a * b * between, 0)
    spread = 2 * (n - 1) / (n - 3) * determinant + ((a + b) / 2) ** 2 * (1 - between) ** 3
    if not spread:
        return 1.0 if a == b else None
    return float(2 * stats.t.sf(abs(a - b) * ((n - 1) * (1 + between) / spread) ** 0.5, n - 3))


def raters_ceiling(ratings: Sequence[Sequence[float] | None]) -> float | None:
    """A perfect scorer's correlation with these raters' mean: the root of one-way ICC(k)."""
    groups = [np.array(scores) for scores in ratings if scores]
    n_repeats = sum(len(group) - 1 for group in groups)
    if len(groups) < MIN_IDEAS or not n_repeats:
        return None
    mean = np.concatenate(groups).mean()
    between = sum(len(group) * (group.mean() - mean) ** 2 for group in groups) / (len(groups) - 1)
    within = sum(len(group) * group.var() for group in groups) / n_repeats
    return float(max(1 - within / between, 0) ** 0.5) if between else None


def novelty_board(
    scores: Mapping[str, np.ndarray], experts: np.ndarray, baselines: Collection[str]
) -> list[dict[str, Any]]:
    """A row per scorer and measure. Each is tested against the baseline with the highest value."""
    board = []
    for measure in MEASURES:
        rows = {name: correlate(measure, values, experts) for name, values in scores.items()}
        defined = {name: row["value"] for name, row in sorted(rows.items()) if row["value"] is not None}
        best = max((name for name in defined if name in baselines), key=defined.__getitem__, default=None)
        for name, value in defined.items():
            if best and name != best:
                between = _r(measure, scores[name], scores[best])
                p_value = paired_p_value(value, defined[best], between, len(experts))
                rows[name] |= {"baseline": best, "difference": value - defined[best], "p_value": p_value}
        board += [
            row | {"scorer": name, "measure": measure, "n_ideas": len(experts)} for name, row in rows.items()
        ]
    return board


def _r(measure: str, a: np.ndarray, b: np.ndarray) -> float:
    return round(float(MEASURES[measure](a, b).statistic), 12)  # the last digits depend on the BLAS
