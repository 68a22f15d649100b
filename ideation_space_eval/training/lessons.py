"""What the ranker learns from: a query's candidates, graded by its own reference list."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.encoding.encoder import input_texts
from ideation_space_eval.progress import progress
from ideation_space_eval.retrieval.candidates import Candidates, Gatherer
from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.rules import PriorWork
from ideation_space_eval.training.cutoff import is_late

CITING_PAPERS = 1500
AMONG_LATEST = 6000
RIVALS = 40  # the best by words, which are all learnt from
OTHERS_KEPT = 0.12
NO_GRAPH = np.inf  # as a graph's age in years

Grades = dict[int, float]  # by position in the corpus


class Lesson(NamedTuple):
    """One query's candidates, under graphs of different ages."""

    text: str
    own: np.ndarray
    graph_ends: list[int]
    variants: list[Candidates]
    grades: Grades

    def labels(self, papers: np.ndarray) -> np.ndarray:
        return np.array([self.grades.get(paper, 0.0) for paper in papers.tolist()])

    def thinned(self, rng: np.random.Generator) -> Iterator[tuple[Candidates, np.ndarray, np.ndarray]]:
        """Each variant less most of its easy negatives, its grades, and how many each one stands for."""
        for candidates in self.variants:
            grades = self.labels(candidates.papers)
            chance = np.where((grades > 0) | (candidates.features["lexical_rank"] < RIVALS), 1, OTHERS_KEPT)
            is_kept = rng.random(len(grades)) < chance
            yield candidates.take(is_kept), grades[is_kept], 1 / chance[is_kept]


def submissions_grades(cited: pa.Table, paper_ids: pa.ChunkedArray) -> dict[str, Grades]:
    """From 0 to 1, for rows of CANDIDATES. A fixed rule, so that nothing comes from any label set."""
    passages = pc.list_value_length(cited["passages"]).to_numpy()
    attention = np.where(cited["n_reviews"].to_numpy() > 0, 1, passages.clip(0.5, 4) / 4)
    papers = pc.index_in(cited["doc_id"], paper_ids).to_numpy()
    specificity = _specificity(np.bincount(papers)[papers], pc.count_distinct(cited["query_id"]).as_py())
    return by_query(cited, attention * specificity, paper_ids)


def by_query(pairs: pa.Table, values: np.ndarray, paper_ids: pa.ChunkedArray) -> dict[str, Grades]:
    grades: dict[str, Grades] = {}
    positions = pc.index_in(pairs["doc_id"], paper_ids).to_pylist()
    for query, paper, value in zip(pairs["query_id"].to_pylist(), positions, values, strict=True):
        grades.setdefault(query, {})[paper] = value
    return grades


def submissions_lessons(
    search: Search, query_ids: Sequence[str], grades: Mapping[str, Grades]
) -> list[Lesson]:
    rows = {row: grades[query] for row, query in enumerate(query_ids) if query in grades}
    return _lessons(search, rows, [(0, 1, NO_GRAPH)] * len(search.texts))


def citing_papers(search: Search, cutoff: date | None, barred: pa.ChunkedArray, seed: int) -> np.ndarray:
    """A draw from the latest papers with a reference list up to `cutoff`, as positions in the corpus."""
    assert search.graph
    citing = search.papers.select(["paper_id", "published"]).take(search.graph.citing)
    is_barred = np.asarray(pc.is_in(citing["paper_id"], barred))
    latest = search.graph.citing[~is_late(citing["published"], cutoff) & ~is_barred][-AMONG_LATEST:]
    return np.random.default_rng(seed).permutation(latest)[:CITING_PAPERS]


def papers_lessons(search: Search, papers: np.ndarray) -> list[Lesson]:
    """Each paper is a query, whose references are all alike: no body or review says which matter."""
    assert search.graph
    dates, graph = search.papers["published"].to_numpy(), search.graph
    prior_work = PriorWork(dates.searchsorted(dates[papers], "right"), list(papers[:, None]))
    end, nobody = int(prior_work.ends.max(initial=0)), papers[:0]  # later citations must shape no grade
    specificity = _specificity(graph.counts(end, nobody), len(graph.voters(end, nobody)))
    references = (graph.references[[paper]].indices.tolist() for paper in papers)
    grades = {row: {paper: specificity[paper] / 2 for paper in cited} for row, cited in enumerate(references)}
    asked = replace(search, prior_work=prior_work, texts=input_texts(search.papers_at(papers)))
    return _lessons(asked, grades, [[(0, 1, 0, 0.5, NO_GRAPH)[row % 5]] for row in grades])


def _specificity(n_citing: np.ndarray, n_lists: int) -> np.ndarray:
    """What more than one list in 200 cites is stock, like the optimiser."""
    return (200 * n_citing / max(n_lists, 200)).clip(1) ** -0.75


def _lessons(search: Search, grades: Mapping[int, Grades], lags: Sequence[Sequence[float]]) -> list[Lesson]:
    """`lags` has, for each query, the years by which each variant's graph is out of date."""
    gatherer, lessons = Gatherer(search), []
    with progress("gathering", len(grades)) as advance:
        for row, graded in grades.items():
            years, words = gatherer.years[: search.prior_work.ends[row]], gatherer.words(row)
            graph_ends = [
                0 if lag == NO_GRAPH else int(years.searchsorted(years[-1] - lag, "right"))
                for lag in lags[row]
            ]
            variants = [gatherer.candidates(row, words, graph_end) for graph_end in graph_ends]
            lessons.append(
                Lesson(search.texts[row], search.prior_work.own[row], graph_ends, variants, graded)
            )
            advance(1)
    return lessons
