"""How nearly a paper is the idea itself. `position` ranks by it, and the scorer `match` is its maximum."""

import numpy as np

from ideation_space_eval.novelty.tools import Scores, Tools
from ideation_space_eval.retrieval.lexical import K1, terms_of
from ideation_space_eval.retrieval.search import Search


def likeness(search: Search, rows: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """The mean of the whole texts' cosines and of BM25 as a share of a copy's, so about 1 for a copy."""
    copies = np.array([[_copy_score(search, search.texts[row])] for row in rows], np.float32)
    return (cosines + search.scores("words", rows, cosines.shape[1]) / copies) / 2


def match(search: Search, tools: Tools) -> Scores:
    values = np.empty(len(search.texts))
    for rows, end in search.blocks(n_indexes=4):
        block = likeness(search, rows, search.scores("whole", rows, end))
        for row, scores in zip(rows, block, strict=True):
            values[row] = 1 - search.masked(scores, row).max(initial=-np.inf)
    return Scores(np.where(np.isfinite(values), values, np.nan))


def match_by_words(search: Search, tools: Tools) -> Scores:
    """BM25 alone. Its raw score grows with the length of the idea, which would make it a feeble baseline."""
    found = zip(search.texts, search.top("words", 1), strict=True)
    shares = [
        hits.scores[0] / _copy_score(search, text) if len(hits.scores) else np.nan for text, hits in found
    ]
    return Scores(1 - np.array(shares, float))


def _copy_score(search: Search, text: str) -> float:
    """The BM25 score of a paper of average length that uses each term as often as the text does."""
    index = search.lexical["words"]
    terms, counts = np.unique(terms_of([text])[1], return_counts=True)
    first, last = (index.starts[index.terms.searchsorted(terms, side)] for side in ("left", "right"))
    rarity = np.log1p((len(search.papers) - (last - first) + 0.5) / (last - first + 0.5))
    # A few words are all found in many a paper, so a short text can match only a part of one.
    shortness = max(1, len(index.papers) / len(search.papers) / max(len(terms), 1))
    return float((rarity * counts**2 / (counts + K1)).sum() * shortness**0.5) or 1.0
