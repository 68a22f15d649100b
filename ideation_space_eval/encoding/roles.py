"""Splits a paper into sentences and says how much each one speaks of problem, method and findings.

The classifier reads words, not vectors, so the roles are the same whichever encoder is under test.
"""

import re
from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ideation_space_eval.encoding.tokens import distinct, tokenise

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

# One character class leads, which lets the search skip from stop to stop.
_BOUNDARY = re.compile(
    r"[\n.?!](?:(?<=\n)\n*|"
    r"(?<!\bal\.)(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!\bFig\.)(?<!\bEq\.) +(?=[A-Z(\[$\\\"“]))"
)
_WORD = re.compile(r"[a-z]+|\d|%")
_PLACES = [f"@{kind}{step}" for kind in ("", "-", "%") for step in range(6)]


class Features(NamedTuple):
    """Every occurrence of a pair of words. A single word, or a place, is a pair that starts with ""."""

    rows: np.ndarray  # of its sentence
    firsts: np.ndarray
    seconds: np.ndarray
    vocabulary: list[str]


def paper_text(title: str, abstract: str) -> str:
    """The text that encoders read: the title on the first line, the abstract on the second."""
    return f"{_single_spaced(title)}\n{_single_spaced(abstract)}".rstrip()


def _single_spaced(text: str) -> str:
    """Most texts are so already, and to see that is quicker than to split them."""
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def sentence_starts(text: str) -> list[int]:
    return [0, *(boundary.end() for boundary in _BOUNDARY.finditer(text))]


def split_sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in pairwise([*sentence_starts(text), len(text)])]


def role_features(sentences: Sequence[str], counts: np.ndarray) -> Features:
    """Each sentence's words, word pairs and place. `counts` has the number of sentences in each abstract."""
    rows, ids, words = tokenise(pa.array([text.lower() for text in sentences], pa.string()), _WORD)
    vocabulary = [*words, "", "^", "@bias", *_PLACES]
    nothing, start, bias, first_place = range(len(words), len(words) + 4)
    before = np.full_like(ids, start)
    before[1:] = np.where(rows[1:] == rows[:-1], ids[:-1], start)
    every, count = np.arange(len(sentences), dtype=np.int32), counts.repeat(counts)
    index = every - (counts.cumsum() - counts).repeat(counts)
    steps = (np.minimum(index, 5), 6 + np.minimum(count - index, 5), 12 + 5 * index // count)
    singles = [ids, np.full(len(every), bias), *(first_place + step for step in steps)]
    seconds = np.concatenate([ids, *singles], dtype=np.int32)
    firsts = np.full_like(seconds, nothing)
    firsts[: len(before)] = before
    return Features(np.concatenate([rows, rows, *[every] * 4]), firsts, seconds, vocabulary)


@cache
def _classifier() -> tuple[dict[str, int], np.ndarray, np.ndarray]:
    """The known words' numbers, each pair's column of the weights, and the weights. Unknowns are 0."""
    table = pq.ParquetFile(WEIGHTS).read()
    known: dict[str, int] = {}
    pairs = [
        [known.setdefault(word, len(known) + 1) for word in feature.rpartition(" ")[::2]]
        for feature in table["feature"].to_pylist()
    ]
    columns = np.zeros((len(known) + 1,) * 2, np.min_scalar_type(len(pairs)))
    columns[*np.transpose(pairs)] = np.arange(len(pairs)) + 1
    return known, columns, np.array([[0, *table[role].to_pylist()] for role in FACET_SHARES])


def role_probabilities(sentences: Sequence[str], counts: np.ndarray | None = None) -> np.ndarray:
    """Shape (sentences, classes), in the order of `FACET_SHARES`. Without `counts` it is one abstract."""
    known, column_of, weights = _classifier()
    features = role_features(sentences, np.array([len(sentences)]) if counts is None else counts)
    numbers = np.array([known.get(word, 0) for word in features.vocabulary], np.int32)
    columns = column_of.take(numbers.take(features.firsts) * len(column_of) + numbers.take(features.seconds))
    # Sorted, so that a feature counts once in a sentence, and the sum's last digit is the same in any batch.
    found = distinct((features.rows.astype(np.int64) << 32 | columns)[columns > 0])
    rows, columns = found >> 32, found & 0xFFFFFFFF
    odds = np.exp(np.column_stack([np.bincount(rows, role.take(columns)) for role in weights]))
    return odds / odds.sum(1, keepdims=True)


def facet_shares(papers: Collection[Sequence[str]]) -> list[np.ndarray]:
    """Shape (sentences, facets) for the sentences of each `paper_text`, of which the first is the title."""
    counts = np.array([len(sentences) - 1 for sentences in papers])
    shares = _shares([sentence for sentences in papers for sentence in sentences[1:]], counts)
    return [np.vstack([TITLE_SHARES, abstract]) for abstract in np.split(shares, counts.cumsum()[:-1])]


def _shares(sentences: Sequence[str], counts: np.ndarray) -> np.ndarray:
    return role_probabilities(sentences, counts) @ list(FACET_SHARES.values())


def facet_columns(texts: Sequence[str]) -> dict[str, pa.Array]:
    """The problem, method and findings of each `paper_text`, in its own sentences. None is empty."""
    lines = (text.partition("\n") for text in texts)
    split = [split_sentences(abstract) if abstract else [title] for title, _, abstract in lines]
    abstracts = pa.array(split, pa.list_(pa.string()))
    offsets = abstracts.offsets.to_numpy()
    counts = np.diff(offsets)
    shares = _shares(list(chain(*split)), counts)
    best_of_abstract = np.repeat(np.maximum.reduceat(shares, offsets[:-1]), counts, axis=0)
    is_chosen = (shares == shares.max(1, keepdims=True)) | (shares == best_of_abstract)
    columns = {}
    for facet, mask in zip(FACETS, is_chosen.T, strict=True):
        chosen = pa.ListArray.from_arrays(np.r_[0, mask.cumsum()][offsets], abstracts.values.filter(mask))
        columns[facet] = pc.binary_join(chosen, " ")
    return columns


def facet_texts(text: str) -> list[str]:
    return [column[0].as_py() for column in facet_columns([text]).values()]
