"""Scores each pair on problem, method and findings, from 0 (far apart) to 1 (close)."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
from scipy.stats import rankdata

from ideation_space_eval.encoding.roles import FACETS
from ideation_space_eval.ground_truth.llm_labeller import Pair, judge
from ideation_space_eval.llm.ask import Llm
from ideation_space_eval.training.intents import intent_probabilities
from ideation_space_eval.training.work_vectors import Matrix

PAIRS_PER_BLOCK = 16_384


def evidence_scores(pairs: pa.Table, views: Mapping[str, Matrix]) -> np.ndarray:
    """Shape (pairs, facets): the percentile of closeness, averaged with that of intent given passages.

    Percentiles, because the facets' cosines differ in level, and because few citations are about results.
    """
    scores = _percentiles(_closeness(pairs["citing"].to_numpy(), pairs["cited"].to_numpy(), views))
    passages = {row: found for row, found in enumerate(pairs["passages"].to_pylist()) if found}
    if passages:
        intents = intent_probabilities([passage for found in passages.values() for passage in found])
        starts = np.cumsum([0, *map(len, passages.values())])[:-1]
        rows = list(passages)
        scores[rows] = (scores[rows] + _percentiles(np.maximum.reduceat(intents, starts))) / 2
    return scores


def llm_scores(llm: Llm, pairs: Sequence[Pair]) -> np.ndarray:
    """Shape (pairs, facets): 1 or 0 by the relevance rubric, and NaN where no reply was usable."""
    verdicts = (judgment["relations"] for judgment in judge(llm, pairs))
    return np.array(
        [[np.nan if held is None else facet in held for facet in FACETS] for held in verdicts], float
    )


def pairs_for_llm(works: pa.Table, pairs: pa.Table) -> list[Pair]:
    """The citing work takes the submission's part in the rubric."""
    ids, texts = works["work_id"].to_pylist(), works.select(["title", "abstract"]).to_pylist()
    return [
        Pair(ids[a], ids[b], texts[a], texts[b], True, [f"Submission: {passage}" for passage in passages])
        for a, b, passages in zip(
            *pairs.select(["citing", "cited", "passages"]).to_pydict().values(), strict=True
        )
    ]


def _closeness(citing: np.ndarray, cited: np.ndarray, views: Mapping[str, Matrix]) -> np.ndarray:
    def block(start: int) -> list[np.ndarray]:
        first, second = citing[start : start + PAIRS_PER_BLOCK], cited[start : start + PAIRS_PER_BLOCK]
        return [np.vecdot(views[facet][first], views[facet][second]) for facet in FACETS]

    return np.hstack(list(map(block, range(0, len(citing), PAIRS_PER_BLOCK)))).T


def _percentiles(values: np.ndarray) -> np.ndarray:
    return (rankdata(values, axis=0) - 0.5) / len(values)
