"""How reviewers tend to rate the novelty of an idea so worded. It reads no corpus and needs no encoder.

`training/novelty.py` fits the weights: one regression per fold of the rated papers. A paper that is
among those, under any id, is scored by the one regression that never saw it.
"""

import lzma
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property
from io import BytesIO
from pathlib import Path

import numpy as np

from ideation_space_eval.encoding.pooling import unit
from ideation_space_eval.novelty.plain import plain_terms

WEIGHTS = Path(__file__).parents[1] / "weights" / "novelty.npz.xz"
TRAINED_ON = "ICLR 2022-23 novelty scores (out of fold for those papers), and other papers' venues"
# A text with this share of a rated paper's marks is taken for it. A false match only costs the other folds.
SAME_PAPER = 0.4


def shortfall(standing: np.ndarray) -> np.ndarray:
    """Reading like a weak paper costs more than reading like a strong one gains."""
    return np.exp(-0.4 * standing.clip(-4, None))


@dataclass(frozen=True)
class Rater:
    terms: np.ndarray  # one string, a term a line: the words, then the pairs
    idf: np.ndarray  # (terms,)
    standing: np.ndarray  # (terms, periods): how much each speaks for a leading venue
    mean_standing: np.ndarray  # (periods,)
    word_weights: np.ndarray  # (words, folds)
    shortfall_weights: np.ndarray  # (periods, folds)
    intercepts: np.ndarray  # (folds,)
    marks: np.ndarray  # (rated papers, n): each one's most telling words
    folds: np.ndarray  # (rated papers,)
    held_out: np.ndarray  # (rated papers,): their predictions, out of fold

    def rate(self, text: str) -> float:
        counts = Counter(self._rows[term] for term in plain_terms(text) if term in self._rows)
        rows = np.array(list(counts), int)
        is_word = rows < len(self.word_weights)
        if not any(self._terms[row].isalpha() for row in rows[is_word]):
            return np.nan
        values = (1 + np.log(list(counts.values()))) * self.idf[rows]
        by_fold = (
            self.intercepts
            + unit(values[is_word]) @ self.word_weights[rows[is_word]]
            + shortfall(unit(values) @ self.standing[rows] - self.mean_standing) @ self.shortfall_weights
        )
        shares = np.isin(self.marks, rows[is_word]).mean(1)
        return float(by_fold[self.folds[shares.argmax()]] if shares.max() >= SAME_PAPER else by_fold.mean())

    @cached_property
    def _terms(self) -> list[str]:
        return self.terms.item().decode().split("\n")

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {term: row for row, term in enumerate(self._terms)}

    def save(self, path: Path) -> None:
        arrays = BytesIO()
        np.savez(arrays, **{field.name: getattr(self, field.name) for field in fields(self)})
        path.write_bytes(lzma.compress(arrays.getvalue()))


@cache
def load_rater(path: Path = WEIGHTS) -> Rater:
    return Rater(**np.load(BytesIO(lzma.decompress(path.read_bytes()))))


def rate(texts: Sequence[str]) -> np.ndarray:
    """For each `paper_text`, the expected mean novelty on ICLR's scale of 1 to 4; nan if no word is known."""
    return np.array([load_rater().rate(text) for text in texts])


def percentile(score: float) -> int | None:
    """The share of the rated ICLR papers whose own prediction is lower, from 0 to 100."""
    return None if np.isnan(score) else round(100 * float(np.mean(load_rater().held_out < score)))
