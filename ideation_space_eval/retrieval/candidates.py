"""Gathers each query's candidates from all signals, and describes them to the learned ranker."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.retrieval.words import WordSignals

# How many candidates each signal brings.
DEPTHS = {
    "lexical": 500,
    "feedback": 150,
    "wide_feedback": 150,
    "title_in_query": 50,
    "coined_word_of_query": 10,
    "coined_pair_of_query": 40,
    "coined_word_of_neighbours": 30,
    "coined_pair_of_neighbours": 100,
    "coined_title_of_neighbours": 60,
    "cited_by_near": 200,
    "cited_by_near_alone": 150,
    "co_cited": 150,
}
# Raw BM25 scores depend on the corpus and on the query's length, so these count only as shares.
UNSCALED = ("words", "pairs", "titles", "title_pairs", "query_title", "feedback", "wide_feedback")
# In years. Finer steps would let the ranker tell a date known to the day from one known to the year.
AGE_STEPS = (0.25, 0.5, 1, 2, 3, 5, 8)


class Candidates(NamedTuple):
    papers: np.ndarray  # positions in the corpus
    features: dict[str, np.ndarray]

    def take(self, rows: np.ndarray) -> Candidates:
        return Candidates(self.papers[rows], {name: values[rows] for name, values in self.features.items()})

    def matrix(self, names: Sequence[str]) -> np.ndarray:
        """Without a citation graph its features are NaN, which the ranker was taught to do without."""
        unknown = np.full(len(self.papers), np.nan, np.float32)
        return np.column_stack([self.features.get(name, unknown) for name in names])


class Gatherer:
    def __init__(self, search: Search) -> None:
        self.search = search
        self.words = WordSignals(search).of
        dates = search.papers["published"].to_numpy()
        self.years = np.where(np.isnat(dates), np.nan, dates.astype(np.int64) / 365.25)

    def candidates(
        self, row: int, words: Mapping[str, np.ndarray], graph_end: int, also: Sequence[np.ndarray] = ()
    ) -> Candidates:
        """Only the first `graph_end` papers' citations count. `also` holds candidates from elsewhere."""
        search = self.search
        end, own = search.prior_work.ends[row], search.prior_work.own[row]
        similarity = search.masked(words["lexical"].copy(), row).clip(0)
        cited = search.graph.signals(similarity, graph_end, own) if search.graph else {}
        signals = {**words, **cited}
        found = [self._top(signals[name], row, k) for name, k in DEPTHS.items() if name in signals]
        papers = np.unique(np.concatenate([*found, *also]))
        features = {name: scores[papers] for name, scores in signals.items()}
        for name in list(signals):
            features[f"{name}_share"] = features[name] / max(np.sort(features[name])[-10:].sum(), 1e-9)
        for name in UNSCALED:
            del features[name]
        features["lexical_rank"] = np.sort(-features["lexical"]).searchsorted(-features["lexical"])
        features["age"] = self._steps(self.years[end - 1] - self.years[papers])
        near = np.argsort(features["lexical_rank"], kind="stable")[:30]
        features["neighbours_age"] = np.full(len(papers), features["age"][near].sum() / 30)
        if search.graph and cited:
            latest = search.graph.voters(graph_end, own)[-1]
            features["time_to_be_cited"] = self._steps(self.years[latest] - self.years[papers])
        return Candidates(papers, {name: values.astype(np.float32) for name, values in features.items()})

    def _top(self, scores: np.ndarray, row: int, k: int) -> np.ndarray:
        # A score of 0 is no evidence, and would tie half the corpus.
        return self.search.best(self.search.masked(np.where(scores > 0, scores, -np.inf), row), k).papers

    def _steps(self, years: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(years), np.nan, np.digitize(years, AGE_STEPS))
