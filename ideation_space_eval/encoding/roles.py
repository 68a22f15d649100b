"""Splits a paper into sentences and says how much each one speaks of problem, method and findings.

The classifier reads words, not vectors, so the roles are the same whichever encoder is under test.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

FACETS = ("problem", "method", "findings")
WEIGHTS = Path(__file__).parents[1] / "weights" / "roles.parquet"

# CSAbstruct's classes. An objective ("we propose X to do Y") names both the problem and the method.
FACET_SHARES = {
    "background": (1.0, 0.0, 0.0),
    "objective": (0.5, 0.5, 0.0),
    "method": (0.0, 1.0, 0.0),
    "result": (0.0, 0.0, 1.0),
    "other": (0.0, 0.0, 0.0),
}
# Never zero, so that a paper with no abstract still has all three vectors.
TITLE_SHARES = (0.5, 0.5, 0.01)

_BOUNDARY = re.compile(
    r"\n+|(?<=[.?!])(?<!\bal\.)(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!\bFig\.)(?<!\bEq\.) +(?=[A-Z(\[$\\\"“])"
)
_WORD = re.compile(r"[a-z]+|\d|%")


def paper_text(title: str, abstract: str) -> str:
    """The text that encoders read: the title on the first line, the abstract on the second."""
    return f"{' '.join(title.split())}\n{' '.join(abstract.split())}".rstrip()


def sentence_starts(text: str) -> list[int]:
    return [0, *(boundary.end() for boundary in _BOUNDARY.finditer(text))]


def split_sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in pairwise([*sentence_starts(text), len(text)])]


def role_features(sentences: Sequence[str]) -> list[set[str]]:
    """Each sentence's words, word pairs and place in its abstract."""
    count = len(sentences)
    features = []
    for index, sentence in enumerate(sentences):
        words = _WORD.findall(sentence.lower())
        place = (f"@{min(index, 5)}", f"@-{min(count - index, 5)}", f"@%{5 * index // count}")
        features.append({"@bias", *place, *words, *map(" ".join, pairwise(["^", *words]))})
    return features


@cache
def _classifier() -> tuple[dict[str, int], np.ndarray]:
    table = pq.ParquetFile(WEIGHTS).read()
    rows = {feature: row for row, feature in enumerate(table["feature"].to_pylist())}
    return rows, np.array([table[role].to_pylist() for role in FACET_SHARES]).T


def role_probabilities(sentences: Sequence[str]) -> np.ndarray:
    """Shape (sentences, classes), in the order of `FACET_SHARES`."""
    rows, weights = _classifier()
    # Sorted, because a set's order differs between processes and would move the sum's last digit.
    logits = [
        weights[sorted(rows[f] for f in found if f in rows)].sum(0) for found in role_features(sentences)
    ]
    odds = np.exp(np.reshape(logits, (-1, len(FACET_SHARES))))
    return odds / odds.sum(1, keepdims=True)


def facet_shares(sentences: Sequence[str]) -> np.ndarray:
    """Shape (sentences, facets), for the sentences of a `paper_text`: the first is the title."""
    return np.vstack([TITLE_SHARES, role_probabilities(sentences[1:]) @ list(FACET_SHARES.values())])


def facet_texts(text: str) -> list[str]:
    """The problem, method and findings of a `paper_text`, in its own sentences. None is empty."""
    sentences = split_sentences(text)
    if len(sentences) == 1:
        return sentences * len(FACETS)
    shares = facet_shares(sentences)[1:]
    is_chosen = (shares == shares.max(1, keepdims=True)) | (shares == shares.max(0))
    return [" ".join(np.array(sentences[1:], object)[column]) for column in is_chosen.T]
