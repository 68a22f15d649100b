"""Exact search of each query's prior work, by words or by any view of the vectors."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.encoding.pooling import unit
from ideation_space_eval.encoding.roles import FACETS
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.hardware import gpu, in_parallel
from ideation_space_eval.retrieval.citations import CitationGraph
from ideation_space_eval.retrieval.lexical import LexicalIndex
from ideation_space_eval.retrieval.mapped import mapped
from ideation_space_eval.rules import PriorWork

TRANSITIONS = {"problem_method": ("problem", "method"), "method_findings": ("method", "findings")}
SCORES_PER_BLOCK = 64_000_000  # 256 MB
FEWEST_PER_BLOCK = 48  # queries; with fewer, reading the papers' vectors takes longer than multiplying them
QUERIES_PER_TILE, PAPERS_PER_TILE = 512, 32_768  # 64 MB
TILES_AT_ONCE = 16
PAPERS_PER_PRODUCT = 1024  # its scores stay in the processor's cache


class Hits(NamedTuple):
    """One query's ranking, best first."""

    papers: np.ndarray  # positions in the corpus
    scores: np.ndarray


def as_results(found: Sequence[Hits], query_ids: pa.ChunkedArray, paper_ids: pa.ChunkedArray) -> pa.Table:
    """`query_id`, `doc_id` and `score`, from one ranking per query."""
    rows = np.repeat(np.arange(len(found)), [len(hits.papers) for hits in found])
    return pa.table(
        {
            "query_id": query_ids.take(rows),
            "doc_id": paper_ids.take(np.concatenate([hits.papers for hits in found])),
            "score": np.concatenate([hits.scores for hits in found]).astype(float),
        }
    )


def load_views(*folders: Path, scattered: Container[str] = ()) -> dict[str, np.ndarray]:
    """The matrices in these folders, mapped. A later folder's view replaces an earlier one's."""
    return {
        path.stem: mapped(path, path.stem in scattered) for folder in folders for path in folder.glob("*.npy")
    }


def check_transitions(facet_widths: Iterable[int]) -> None:
    if len(widths := set(facet_widths)) > 1:
        raise IdeationError(
            f"Transitions subtract one facet's vector from another's, but these have {sorted(widths)} "
            "dimensions. Name `models` of one width under [facets], or leave the transitions out."
        )


def products(queries: np.ndarray, papers: np.ndarray, device: str | None) -> np.ndarray:
    """Shape (queries, papers). It is fp32 on any device, since half precision would reorder close papers."""
    if device:
        import torch

        return (torch.tensor(queries, device=device) @ torch.tensor(papers, device=device).T).cpu().numpy()
    scores = np.empty((len(queries), len(papers)), np.result_type(queries, papers))

    def multiply(start: int) -> None:
        part = slice(start, start + PAPERS_PER_PRODUCT)
        np.matmul(queries, papers[part].T, out=scores[:, part])

    in_parallel(multiply, range(0, len(papers), PAPERS_PER_PRODUCT))
    return scores


@dataclass(frozen=True)
class Search:
    papers: pa.Table  # at least `paper_id`, in the corpus's order
    prior_work: PriorWork
    texts: list[str]  # one per query
    query_views: Mapping[str, np.ndarray] = field(default_factory=dict)
    paper_views: Mapping[str, np.ndarray] = field(default_factory=dict)
    lexical: Mapping[str, LexicalIndex] = field(default_factory=dict)
    graph: CitationGraph | None = None

    def of_queries(self, rows: slice) -> Search:
        return replace(
            self,
            prior_work=PriorWork(self.prior_work.ends[rows], self.prior_work.own[rows]),
            texts=self.texts[rows],
            query_views={view: vectors[rows] for view, vectors in self.query_views.items()},
        )

    def papers_at(self, positions: np.ndarray) -> pa.Table:
        """Arrow's `take` would join the whole corpus into one array, which cannot hold 2 GB of abstracts."""
        return pa.concat_tables([self.papers[:0], *(self.papers.slice(at, 1) for at in positions.tolist())])

    def top(self, index: str, k: int) -> list[Hits]:
        """Each query's best k papers in one index: "words", a view or a transition."""
        if index in TRANSITIONS:
            check_transitions(self.paper_views[facet].shape[1] for facet in FACETS)
        if index not in self.lexical:
            return self._top_by_vectors(index, k)
        found = {}
        for rows, end in self.blocks():
            for row, scores in zip(rows, self.scores(index, rows, end), strict=True):
                found[row] = self.best(self.masked(scores, row), k)
        return [found[row] for row in range(len(self.texts))]

    def blocks(self, n_indexes: int = 1) -> Iterator[tuple[np.ndarray, int]]:
        """Groups of queries with like cut-offs, and the end of the prior work that any of them may see."""
        order = np.argsort(self.prior_work.ends, kind="stable")
        size = max(FEWEST_PER_BLOCK, SCORES_PER_BLOCK // (n_indexes * len(self.papers)))
        for start in range(0, len(order), size):
            rows = order[start : start + size]
            yield rows, int(self.prior_work.ends[rows[-1]])

    def scores(self, index: str, rows: np.ndarray, end: int) -> np.ndarray:
        """Shape (rows, end), before the rules."""
        if index in self.lexical:
            return self.lexical[index].scores([self.texts[row] for row in rows], end, pairs=index == "pairs")
        return self._cosines(index, rows, slice(end))

    def masked(self, scores: np.ndarray, row: int, start: int = 0) -> np.ndarray:
        """One query's scores, from paper `start` to its cut-off, with its own versions at minus infinity."""
        scores, own = scores[: self.prior_work.ends[row] - start], self.prior_work.own[row] - start
        scores[own[(own >= 0) & (own < len(scores))]] = -np.inf
        return scores

    def best(self, scores: np.ndarray, k: int) -> Hits:
        papers = np.flatnonzero(scores >= _floor(scores, k))
        return self.ordered(papers, scores[papers], k)

    def ordered(self, papers: np.ndarray, scores: np.ndarray, k: int) -> Hits:
        """By score, then by id as text, both descending, as trec_eval has it."""
        order = np.lexsort((self._id_ranks[papers], scores))[::-1][:k]
        return Hits(papers[order], scores[order])

    def _top_by_vectors(self, index: str, k: int) -> list[Hits]:
        found = [Hits(np.empty(0, int), np.empty(0, np.float32))] * len(self.texts)
        merging = Lock()

        def visit(tile: tuple[np.ndarray, slice]) -> None:
            rows, papers = tile
            cosines = self._cosines(index, rows, papers, gpu())
            with merging:  # ties are settled by id, so the tiles may come in any order
                for row, scores in zip(rows.tolist(), cosines, strict=True):
                    found[row] = self._merged(found[row], self.masked(scores, row, papers.start), papers, k)

        in_parallel(visit, self._tiles(), TILES_AT_ONCE)
        return found

    def _merged(self, kept: Hits, scores: np.ndarray, papers: slice, k: int) -> Hits:
        new = np.flatnonzero(scores >= (kept.scores[-1] if len(kept.scores) == k else _floor(scores, k)))
        both = np.concatenate([kept.papers, new + papers.start]), np.concatenate([kept.scores, scores[new]])
        return self.ordered(*both, k)

    def _tiles(self) -> Iterator[tuple[np.ndarray, slice]]:
        """Stretches of the corpus, each with the queries that may see any of it.

        Unlike a block, a tile has many queries however large the corpus, and BLAS is slow with few.
        """
        ends = self.prior_work.ends
        order = np.argsort(ends, kind="stable")
        for first in range(0, len(order), QUERIES_PER_TILE):
            rows = order[first : first + QUERIES_PER_TILE]
            end = int(ends[rows[-1]])
            for start in range(0, end, PAPERS_PER_TILE):
                yield rows[ends[rows] > start], slice(start, min(start + PAPERS_PER_TILE, end))

    def _cosines(self, index: str, rows: np.ndarray, papers: slice, device: str | None = None) -> np.ndarray:
        if index not in TRANSITIONS:
            return products(self.query_views[index][rows], self.paper_views[index][papers], device)
        # cos(q, b - a) = (q.b - q.a) / |b - a|, so the differences themselves need no storage.
        before, after = TRANSITIONS[index]
        move = unit(self.query_views[after][rows] - self.query_views[before][rows])
        a, b = self.paper_views[before][papers], self.paper_views[after][papers]
        scores = products(move, b, device)
        scores -= products(move, a, device)
        squared = np.vecdot(a, a) + np.vecdot(b, b) - 2 * np.vecdot(a, b)
        # A paper whose two facets coincide makes no move, and rounding must not invent one.
        scores *= np.where(squared > 1e-5, squared.clip(1e-5) ** -0.5, 0).astype(np.float32)
        return scores

    @cached_property
    def _id_ranks(self) -> np.ndarray:
        return pc.rank(self.papers["paper_id"]).to_numpy()


def _floor(scores: np.ndarray, k: int) -> np.floating:
    """A finite value that the k highest scores reach, ties included, and few others do."""
    # Deal the scores into 8k piles. The k-th highest pile top cannot exceed the k-th highest score.
    piles = 8 * k
    floor = np.finfo(scores.dtype).min
    if len(scores) < 2 * piles:
        return floor
    tops = scores[: len(scores) // piles * piles].reshape(-1, piles).max(0)
    return max(floor, np.partition(tops, -k)[-k])
