"""BM25 (Lucene's variant) over stemmed words, or over pairs of neighbouring words.

Tokenising runs in Arrow and a term is a 64-bit hash, so the index is four arrays that are mapped, not loaded.
"""

from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from Stemmer import Stemmer

K1, B = 1.5, 0.75
TEXTS_PER_CHUNK = 50_000
FIRST_USES = 12
STOP_WORDS = frozenset(
    "a an and are as at be but by for if in into is it no not of on or such that the their then "  # noqa: SIM905 (a list would fill a screen)
    "there these they this to was will with".split()
)


def terms_of(texts: Sequence[str], pairs: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Every occurrence of a term: the number of its text, and its hash."""
    spaced = pc.replace_substring_regex(
        pc.utf8_lower(pa.array(texts, pa.large_string())), r"[^\pL\pN_ ]+", " "
    )
    lists = pc.ascii_split_whitespace(spaced)
    words = pc.list_flatten(lists).dictionary_encode()
    vocabulary = words.dictionary.to_pylist()
    stems = Stemmer("english").stemWords(vocabulary)
    hashes = np.frombuffer(b"".join(blake2b(stem.encode(), digest_size=8).digest() for stem in stems), "<u8")
    is_term = np.array([len(word) > 1 and word not in STOP_WORDS for word in vocabulary], bool)
    indices = words.indices.to_numpy()
    is_kept = is_term[indices]
    rows, terms = pc.list_parent_indices(lists).to_numpy()[is_kept], hashes[indices[is_kept]]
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
    def build(cls, texts: Sequence[str], pairs: bool = False) -> "LexicalIndex":
        chunks = [
            _counts(texts[start : start + TEXTS_PER_CHUNK], pairs)
            for start in range(0, len(texts), TEXTS_PER_CHUNK)
        ]
        terms = np.sort(np.concatenate([found for found, _ in chunks]))
        terms = np.delete(terms, np.flatnonzero(terms[1:] == terms[:-1]))
        for found, counts in chunks:
            counts.resize(counts.shape[0], len(terms))
            counts.indices[:] = np.searchsorted(terms, found)[counts.indices]
        by_paper = sparse.vstack([counts for _, counts in chunks], format="csr")
        del chunks
        lengths = by_paper.sum(1)
        saturation = (K1 * (1 - B + B * lengths / max(lengths.mean(), 1e-9))).astype(np.float32)
        by_term = by_paper.tocsc()
        del by_paper
        frequency = np.diff(by_term.indptr)
        by_term.data /= by_term.data + saturation[by_term.indices]
        by_term.data *= np.repeat(
            np.log1p((len(texts) - frequency + 0.5) / (frequency + 0.5)).astype(np.float32), frequency
        )
        return cls(terms, by_term.indptr, by_term.indices, by_term.data)

    def save(self, folder: Path) -> None:
        for name, array in self._asdict().items():
            np.save(folder / f"{name}.npy", array)

    @classmethod
    def load(cls, folder: Path) -> "LexicalIndex":
        return cls(*(np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in cls._fields))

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


def _counts(texts: Sequence[str], pairs: bool) -> tuple[np.ndarray, sparse.csr_array]:
    """The sorted terms of these texts, and how often each text has each."""
    rows, terms = terms_of(texts, pairs)
    found, columns = np.unique(terms, return_inverse=True)
    entries = (np.ones(len(rows), np.float32), (rows.astype(np.int32), columns.astype(np.int32)))
    return found, sparse.csr_array(entries, shape=(len(texts), len(found)))
