"""Finds the few papers of a corpus that a text may name or repeat. Callers decide whether it does."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import batched, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import feather

from ideation_space_eval.ground_truth.words import ROW_BITS, ROW_MASK, Phrases, look_up, phrases, words

BATCH = 2_000  # texts at a time; small enough for the processor's cache
TITLE_PARTS = 3  # a title is filed under the rarest word pair of each part, so one misprint cannot hide it
MOST_TITLES, MOST_ABSTRACTS = 300, 40
_ARXIV_ID = re.compile(r"(?<![\d.])\d\d(?:0[1-9]|1[0-2])\. ?\d{4,5}(?!\d)|\b[a-z-]{2,8}/\d{7}(?!\d)")
_COINED = re.compile(r"\s?([A-Za-z0-9][A-Za-z0-9+-]{2,30}) ?:")
_DOI = re.compile(r"\b10\. ?\d{4,9}/ ?[^\s,;<>\]]{1,100}")


@dataclass(frozen=True)
class Paper:
    paper_id: str
    title: str
    letters: str  # the title's words, joined: converters put spaces and hyphens in odd places
    authors: list[str] | None
    published: date | None

    @cached_property
    def surnames(self) -> list[str]:
        names = (words(author.split(",")[0]) for author in self.authors or () if author)
        return [name[-1] for name in names if name]


@dataclass(frozen=True)
class TitleIndex:
    papers: pa.Table  # in the corpus's order
    titles: np.ndarray
    abstracts: np.ndarray

    @classmethod
    def build(cls, corpus: Iterable[pa.Table | pa.RecordBatch]) -> TitleIndex:
        """`corpus` is the PAPERS table in pieces, so that its abstracts need not fit in memory."""
        papers, pairs, single_words, abstracts = [], [], [], []
        first = 0
        for piece in corpus:
            for start in range(0, len(piece), BATCH):
                batch = pa.table(piece.slice(start, BATCH))
                titles = batch["title"].to_pylist()
                plain = _plain(titles)
                pairs.append(phrases(plain, 2).postings(first))
                single_words.append(phrases(["" if " " in t else t for t in plain], 1).postings(first))
                abstracts.append(_sampled_phrases(batch["abstract"].to_pylist()).postings(first))
                letters = pa.array([title.replace(" ", "") for title in plain], pa.string())
                names = pa.array(map(coined_name, titles), pa.string())
                batch = batch.drop_columns("abstract").append_column("letters", letters)
                papers.append(batch.append_column("name", names))
                first += len(batch)
        by_title = _merged([*_rarest(pairs), *single_words])
        return cls(pa.concat_tables(papers).combine_chunks(), by_title, _merged(abstracts))

    def save(self, folder: Path) -> None:
        feather.write_feather(self.papers, folder / "titles.arrow", "uncompressed", chunksize=2**30)
        np.save(folder / "titles.npy", self.titles)
        np.save(folder / "abstracts.npy", self.abstracts)

    @classmethod
    def load(cls, folder: Path) -> TitleIndex:
        titles, abstracts = (np.load(folder / f"{name}.npy", "r") for name in ("titles", "abstracts"))
        return cls(feather.read_table(folder / "titles.arrow", memory_map=True), titles, abstracts)

    def at(self, rows: Iterable[int]) -> dict[int, Paper]:
        distinct = sorted(set(rows))
        found = self.papers.select(list(Paper.__annotations__)).take(pa.array(distinct, pa.int64()))
        return {row: Paper(**paper) for row, paper in zip(distinct, found.to_pylist(), strict=True)}

    def rows_of(self, column: str, values: Iterable[str]) -> dict[str, int]:
        """The earliest paper with each value that the corpus has."""
        is_sought = pc.is_in(self.papers[column], pa.array(set(values), pa.string()))
        rows = np.flatnonzero(is_sought.to_numpy())[::-1]
        return dict(zip(self.papers[column].take(rows).to_pylist(), rows.tolist(), strict=True))

    def named(self, names: Iterable[str]) -> dict[str, list[int]]:
        """All the rows with each coined name that the corpus has."""
        rows = np.flatnonzero(pc.is_in(self.papers["name"], pa.array(set(names), pa.string())).to_numpy())
        found = defaultdict(list)
        for name, row in zip(self.papers["name"].take(rows).to_pylist(), rows.tolist(), strict=True):
            found[name].append(row)
        return found

    def identified_in(self, texts: Sequence[str]) -> list[dict[int, str]]:
        """For each text, the rows whose arXiv id or DOI it gives, with the column that matched."""
        found: list[dict[int, str]] = [{} for _ in texts]
        for column, pattern in (("arxiv_id", _ARXIV_ID), ("doi", _DOI)):
            given = [[i.replace(" ", "").rstrip(".)").lower() for i in pattern.findall(t)] for t in texts]
            rows = self.rows_of(column, (value for values in given for value in values))
            for matches, values in zip(found, given, strict=True):
                matches.update({rows[v]: column for v in values if v in rows and rows[v] not in matches})
        return found

    def titled_in(self, texts: Sequence[str]) -> Iterator[Iterator[tuple[int, str, int]]]:
        """For each text, the papers whose title it may hold: row, letters and the number of parts found."""
        for plain in map(_plain, batched(texts, BATCH)):
            owners, rows, shared = look_up(self.titles, phrases(plain, 2) + phrases(plain, 1), MOST_TITLES)
            columns = (rows.tolist(), self.papers["letters"].take(rows).to_pylist(), shared.tolist())
            for first, last in pairwise(np.searchsorted(owners, np.arange(len(plain) + 1)).tolist()):
                yield zip(*(column[first:last] for column in columns), strict=True)

    def worded_like(self, abstracts: Sequence[str], count: int) -> Iterator[list[int]]:
        """For each abstract, the `count` papers that share most rare phrases with it."""
        for batch in batched(abstracts, BATCH):
            owners, rows, shared = look_up(self.abstracts, _sampled_phrases(batch), MOST_ABSTRACTS)
            bounds = np.searchsorted(owners, np.arange(len(batch) + 1))
            for index in range(len(batch)):
                own = slice(bounds[index], bounds[index + 1])
                best = np.argsort(-shared[own], kind="stable")[:count]
                yield rows[own][best].tolist()


def coined_name(title: str) -> str | None:
    """The one word before the title's colon."""
    found = _COINED.match(title)
    return found[1] if found else None


def _plain(texts: Sequence[str]) -> list[str]:
    return [" ".join(words(text)) for text in texts]


def _sampled_phrases(abstracts: Sequence[str]) -> Phrases:
    """A quarter of the word triples, chosen by their hash so that two abstracts keep the same ones."""
    triples = phrases(abstracts, 3)
    return triples[triples.hashes & np.uint64(3) == 0]


def _rarest(batches: list[np.ndarray]) -> Iterator[np.ndarray]:
    """Of the postings of titles' word pairs, in reading order, the rarest in each part of each title."""
    hashes, counts = np.unique(np.concatenate(batches) >> ROW_BITS, return_counts=True)
    for postings in batches:
        _, starts, owners, lengths = np.unique(postings & ROW_MASK, True, True, True)
        places = np.arange(len(postings)) - starts[owners]
        parts = owners * TITLE_PARTS + places * TITLE_PARTS // lengths[owners]
        rarest_first = np.lexsort((counts[np.searchsorted(hashes, postings >> ROW_BITS)], parts))
        yield postings[rarest_first[np.flatnonzero(np.diff(parts, prepend=-1))]]


def _merged(batches: list[np.ndarray]) -> np.ndarray:
    postings = np.concatenate(batches)
    postings.sort()  # in place: millions of abstracts make a gigabyte
    return postings
