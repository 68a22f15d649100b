"""What the words say of each paper: matches with the query, and with the papers most like it."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ideation_space_eval.encoding.encoder import input_texts
from ideation_space_eval.retrieval.lexical import paired, terms_of
from ideation_space_eval.retrieval.search import Search

# What each index reads of a paper, and whether its terms are pairs of words.
TERM_INDEXES = {
    "words": ("both", False),
    "pairs": ("both", True),
    "titles": ("title", False),
    "title_pairs": ("title", True),
}
NEIGHBOURS = 40
CLOSEST = 12
FEEDBACK_TERMS = 60


class Bag(NamedTuple):
    terms: np.ndarray
    importance: np.ndarray

    @classmethod
    def of(cls, occurrences: np.ndarray) -> Bag:
        return cls(*np.unique(occurrences, return_counts=True))

    @classmethod
    def shared(cls, rows: np.ndarray, terms: np.ndarray) -> Bag:
        """The terms of several texts, by how many more than one use each: one use is no trend."""
        found, columns = np.unique(terms, return_inverse=True)
        uses = np.bincount(np.unique(columns * NEIGHBOURS + rows) // NEIGHBOURS, minlength=len(found)) - 1
        return cls(found[uses > 0], uses[uses > 0])


class WordSignals:
    def __init__(self, search: Search) -> None:
        self.search = search
        titles = search.lexical["titles"]
        # The score for a paper's whole title, plus a little, or one common word would cover a short title.
        self.full_marks = (
            np.bincount(titles.papers, titles.weights, len(search.papers)).astype(np.float32) + 4
        )

    def of(self, row: int) -> dict[str, np.ndarray]:
        """Scores for every paper before one query's cut-off."""
        search, index = self.search, self.search.lexical
        text, end = search.texts[row], int(search.prior_work.ends[row])
        rows, terms = terms_of([text, text.partition("\n")[0]])
        words, title = Bag.of(terms[rows == 0]), Bag.of(terms[rows == 1])
        pairs = Bag.of(paired(rows[rows == 0], terms[rows == 0])[1])
        covered = index["titles"].match(words.terms, np.ones(len(words.terms)), end)
        signals = {
            "words": index["words"].match(*words, end),
            "pairs": index["pairs"].match(*pairs, end),
            "titles": index["titles"].match(*words, end),
            "title_pairs": index["title_pairs"].match(*pairs, end),
            "query_title": index["words"].match(*title, end),
            "title_in_query": covered / self.full_marks[:end],
            "coined_word_of_query": index["words"].origins(*words, end),
            "coined_pair_of_query": index["pairs"].origins(*pairs, end),
        }
        mix = {"words": 0.6, "pairs": 0.2, "query_title": 0.2}
        signals["lexical"] = np.sum([w * self._scaled(signals[name], row) for name, w in mix.items()], axis=0)
        near = search.best(search.masked(signals["lexical"].copy(), row), NEIGHBOURS)
        return signals | self._from_neighbours(search.papers_at(near.papers), end)

    def _from_neighbours(self, neighbours: pa.Table, end: int) -> dict[str, np.ndarray]:
        index = self.search.lexical
        occurrences = terms_of(input_texts(neighbours))
        words, pairs = Bag.shared(*occurrences), Bag.shared(*paired(*occurrences))
        telling = np.argsort(-words.importance * index["words"].rarity(words.terms), kind="stable")
        telling = telling[:FEEDBACK_TERMS]
        titles = Bag.of(terms_of(neighbours["title"][:CLOSEST].to_pylist())[1])
        return {
            "feedback": index["words"].match(*titles, end),
            "wide_feedback": index["words"].match(words.terms[telling], words.importance[telling], end),
            "title_pairs_in_neighbours": index["title_pairs"].match(*pairs, end),
            "coined_word_of_neighbours": index["words"].origins(words.terms, np.log1p(words.importance), end),
            "coined_pair_of_neighbours": index["pairs"].origins(*pairs, end),
            "coined_title_of_neighbours": index["title_pairs"].origins(*pairs, end),
        }

    def _scaled(self, scores: np.ndarray, row: int) -> np.ndarray:
        """As a share of the mean of the ten best, so that long and short queries are alike."""
        best = self.search.best(self.search.masked(scores.copy(), row), 10).scores
        return scores / max(best.sum() / 10, 1e-9)
