"""BM25 (Lucene's variant) over stemmed words, or over pairs of neighbouring words.

Tokenising runs in Arrow and a term is a 64-bit hash, so the index is four arrays that are mapped, not loaded.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from Stemmer import Stemmer, version

from ideation_space_eval.encoding.tokens import distinct, tokenise
from ideation_space_eval.retrieval.mapped import mapped

ANALYSER = f"2, PyStemmer {version()}"  # raise the number whenever `terms_of` would give other terms
K1, B = 1.5, 0.75
TEXTS_PER_CHUNK = 30_000
FIRST_USES = 12
STOP_WORDS = frozenset(
    "a an and are as at be but by for if in into is it no not of on or such that the their then "  # noqa: SIM905 (a list would fill a screen)
    "there these they this to was will with".split()
)
_WORD = re.compile(r"\w+")


def terms_of(texts: Sequence[str], pairs: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Every occurrence of a term: the number of its text, and its hash."""
    composed = [unicodedata.normalize("NFC", text) for text in texts]  # a loose accent would end its word
    rows, ids, vocabulary = tokenise(pc.utf8_lower(pa.array(composed, pa.large_string())), _WORD)
    stems = Stemmer("english", 0).stemWords(vocabulary)  # no cache, as no word repeats
    hashes = np.frombuffer(b"".join(blake2b(stem.encode(), digest_size=8).digest() for stem in stems), "<u8")
    is_term = np.array([len(word) > 1 and word not in STOP_WORDS for word in vocabulary], bool)
    kept = np.flatnonzero(is_term.take(ids))
    rows, terms = rows.take(kept), hashes.take(ids.take(kept))
    return paired(rows, terms) if pairs else (rows, terms)


def paired(rows: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the occurrences of words to those of pairs of neighbouring words."""
    is_pair = rows[1:] == rows[:-1]
    return rows[1:][is_pair], (terms[:-1] * np.uint64(31) + terms[1:])[is_pair]


class LexicalIndex(NamedTuple):
    terms: np.ndarray  # sorted
    starts: np.ndarray  # each term's slice of the next two
    papers: np.ndarray
    weights: np.ndarray

    @classmethod
    def build(cls, texts: Iterable[str], pairs: bool = False) -> LexicalIndex:
        """Holds one chunk of the texts at a time, and little more than the index itself."""
        chunks = [_Counts.of(chunk, pairs) for chunk in batched(texts, TEXTS_PER_CHUNK)]
        terms = distinct(np.concatenate([chunk.terms for chunk in chunks]))
        size = sum(len(chunk.rows) for chunk in chunks)
        starts = np.zeros(len(terms) + 1, np.int32 if size < 2**31 else np.int64)
        columns = [np.searchsorted(terms, chunk.terms).astype(starts.dtype) for chunk in chunks]
        frequency = np.zeros(len(terms), np.int32)
        for chunk, own in zip(chunks, columns, strict=True):
            frequency[own] += chunk.frequency
        np.cumsum(frequency, out=starts[1:])
        lengths = np.concatenate([chunk.lengths for chunk in chunks])
        saturation = (K1 * (1 - B + B * lengths / max(lengths.mean(), 1e-9))).astype(np.float32)
        idf = np.log1p((len(lengths) - frequency + 0.5) / (frequency + 0.5)).astype(np.float32)
        papers, weights = np.empty(size, np.int32), np.empty(size, np.float32)
        free: np.ndarray = starts[:-1].copy()  # each term's next place
        for first in range(0, len(lengths), TEXTS_PER_CHUNK):
            (_, uses, rows, counts, _), own = chunks.pop(0), columns.pop(0)
            places = np.repeat(free[own] - (np.cumsum(uses, dtype=int) - uses), uses) + np.arange(len(rows))
            free[own] += uses
            papers[places] = rows + np.int32(first)
            times = counts.astype(np.float32)
            weights[places] = times / (times + saturation[first:].take(rows)) * np.repeat(idf[own], uses)
        return cls(terms, starts, papers, weights)

    def save(self, folder: Path) -> None:
        for name, array in self._asdict().items():
            np.save(folder / f"{name}.npy", array)

    @classmethod
    def load(cls, folder: Path, is_scattered: bool = False) -> LexicalIndex:
        return cls(*(mapped(folder / f"{name}.npy", is_scattered) for name in cls._fields))

    def scores(self, texts: Sequence[str], end: int, pairs: bool = False) -> np.ndarray:
        """Shape (texts, end): each text's score for the first `end` papers."""
        rows, terms = terms_of(texts, pairs)
        parts = np.split(terms, rows.searchsorted(range(1, len(texts))))
        return np.stack([self.match(*np.unique(part, return_counts=True), end) for part in parts])

    def match(self, terms: np.ndarray, importance: np.ndarray, end: int) -> np.ndarray:
        """Shape (end,): the score for a query of these distinct terms, each counted `importance` times."""
        columns, is_known = self._look_up(terms)
        scores = np.zeros(end, np.float32)
        for column, times in zip(columns[is_known].tolist(), importance[is_known].tolist(), strict=True):
            first, last = self.starts[column : column + 2]
            last = first + self.papers[first:last].searchsorted(np.int32(end))
            np.add.at(scores, self.papers[first:last], times * self.weights[first:last])
        return scores

    def rarity(self, terms: np.ndarray) -> np.ndarray:
        """About each term's inverse document frequency; 0 for one that no paper has."""
        columns, is_known = self._look_up(terms)
        rarity = np.zeros(len(terms), np.float32)
        rarity[is_known] = self.weights[self.starts[columns[is_known]]]
        return rarity

    def origins(self, terms: np.ndarray, importance: np.ndarray, end: int) -> np.ndarray:
        """Shape (end,): credit for these terms, given to the first few papers that used each.

        The paper that coined a name or phrase is prior work to all who use it, yet BM25 favours followers.
        """
        columns, is_known = self._look_up(terms)
        columns, turns = columns[is_known], np.arange(FIRST_USES)
        places = self.starts[columns, None] + turns
        term, turn = np.nonzero(places < self.starts[columns + 1, None])
        places = places[term, turn]
        credit = importance[is_known][term] * self.weights[places] ** 2 / np.sqrt(1 + turn)
        return np.bincount(self.papers[places], credit, end)[:end].astype(np.float32)

    def _look_up(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        columns = np.searchsorted(self.terms, terms)
        return columns, self.terms.take(columns, mode="clip") == terms if len(self.terms) else terms != terms


class _Counts(NamedTuple):
    """A chunk's own index, in types as narrow as they can be."""

    terms: np.ndarray  # sorted
    frequency: np.ndarray  # the length of each term's slice of the next two
    rows: np.ndarray
    counts: np.ndarray
    lengths: np.ndarray  # of the texts

    @classmethod
    def of(cls, texts: Sequence[str], pairs: bool) -> _Counts:
        rows, terms = terms_of(texts, pairs)
        numbered = pa.array(terms).dictionary_encode()
        found = numbered.dictionary.to_numpy()
        order = np.argsort(found)
        columns = np.empty(len(found), np.int32)
        columns[order] = np.arange(len(found))
        entries = (np.ones(len(rows), np.int32), (columns.take(numbered.indices.to_numpy()), rows))
        counts = sparse.csr_array(entries, shape=(len(found), len(texts)))
        parts = (np.diff(counts.indptr), counts.indices, counts.data)
        frequency, used_in, times = (part.astype(np.min_scalar_type(part.max(initial=0))) for part in parts)
        lengths = np.bincount(rows, minlength=len(texts)).astype(np.float32)
        return cls(found[order], frequency, used_in, times, lengths)
