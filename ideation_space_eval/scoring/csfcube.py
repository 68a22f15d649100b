"""CSFCube's own measures and means. They differ from trec_eval's, and published figures follow them."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ideation_space_eval.scoring.intervals import RESAMPLES
from ideation_space_eval.sources.csfcube import Pool
from ideation_space_eval.tables.csfcube import MEASURES, RELATIONS

MIN_RELEVANT_GRADE = 2
DEPTH = 20


def score_pool(grades: Mapping[str, int], ranking: Sequence[str]) -> tuple[float, ...]:
    """The `MEASURES` of one ranking. The pool sets the cut and the ideal, so a short list gains nothing."""
    ranked = [grades[doc_id] for doc_id in ranking if doc_id in grades]
    found = np.array(ranked + [0] * (len(grades) - len(ranked)))
    ideal = np.array(sorted(grades.values(), reverse=True))
    cut = len(grades) // 5
    weights = 1 / np.log2(np.arange(1, cut + 1).clip(2))  # ranks 1 and 2 both weigh 1
    best = ideal[:cut] @ weights
    hit_ranks = np.flatnonzero(found >= MIN_RELEVANT_GRADE) + 1
    n_relevant = max(1, int(np.sum(ideal >= MIN_RELEVANT_GRADE)))
    n_hits = int(np.sum(hit_ranks <= DEPTH))
    return (
        float(found[:cut] @ weights / best) if best else 0.0,
        float(np.sum(np.arange(1, len(hit_ranks) + 1) / hit_ranks)) / n_relevant,
        n_hits / DEPTH,
        n_hits / n_relevant,
    )


def fold_means(pools: Sequence[Pool], values: np.ndarray, seed: int = 0) -> np.ndarray:
    """For each column of `values`, which has a row per pool: the mean of the folds' means, and its interval.

    The bootstrap draws query papers and not pools, since two facets of one paper are not independent.
    """
    folds = np.array([pool.fold for pool in pools])
    weights = 1 / np.bincount(folds)[folds]
    papers, paper_at = np.unique([pool.query_paper for pool in pools], return_inverse=True)
    chances = np.full(len(papers), 1 / len(papers))
    drawn = np.random.default_rng(seed).multinomial(len(papers), chances, RESAMPLES)[:, paper_at] * weights
    ends = np.quantile(drawn @ values / drawn.sum(1, keepdims=True), [0.025, 0.975], axis=0)
    # Rounded, as the last digit depends on the order of a sum and could put a mean past 1.
    return np.vstack([weights @ values / weights.sum(), ends]).round(12).T


def leaderboard_rows(
    pools: Sequence[Pool], values: np.ndarray, baseline: np.ndarray | None = None
) -> Iterator[dict[str, object]]:
    """One system's rows, by facet and measure. Both arrays have shape (pools, measures)."""
    columns = {("value", "ci_low", "ci_high"): values}
    if baseline is not None:
        columns["difference", "difference_low", "difference_high"] = values - baseline
    for facet in ("all", *RELATIONS):
        chosen = [at for at, pool in enumerate(pools) if facet in ("all", pool.facet)]
        for column, measure in enumerate(MEASURES if chosen else ()):
            row: dict[str, object] = {"facet": facet, "measure": measure, "n_queries": len(chosen)}
            for names, scores in columns.items():
                [figures] = fold_means([pools[at] for at in chosen], scores[chosen][:, [column]])
                row |= dict(zip(names, figures, strict=True))
            yield row
