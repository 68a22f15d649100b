"""Fits `best` to submissions' references, graded by the attention that authors and reviewers give each."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import lightgbm
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.optimize import minimize
from scipy.special import log_softmax

from ideation_space_eval.encoding.pooling import VIEWS
from ideation_space_eval.progress import progress
from ideation_space_eval.retrieval.candidates import Candidates, Gatherer
from ideation_space_eval.retrieval.ranker import Ranker, closeness
from ideation_space_eval.retrieval.search import Search

TREES = {
    "objective": "cross_entropy",
    "num_iterations": 300,
    "learning_rate": 0.04,
    "num_leaves": 15,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.4,
    "max_bin": 63,
    "lambda_l2": 20,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
UNCITED_KEPT = 0.15
HELD_OUT_EVERY = 5  # the trees are too sure of their own training queries to be corrected on them
CORRECTED_DEPTH = 50
RIDGE = 0.02

# Positions in the corpus, or queries' texts, to vectors of shape (items, views, dimensions).
Vectors = Callable[[Sequence], np.ndarray]
Grades = dict[str, dict[int, float]]  # by query, then by position in the corpus


class Lesson(NamedTuple):
    """One query's candidates under today's graph, under last year's, and under none."""

    text: str
    variants: list[Candidates]
    grades: Mapping[int, float]

    def labels(self, papers: np.ndarray) -> np.ndarray:
        return np.array([self.grades.get(paper, 0.0) for paper in papers.tolist()])


def grade(cited: pa.Table) -> np.ndarray:
    """From 0 to 1 for each row of CANDIDATES. A fixed rule, so that nothing comes from any label set."""
    passages = pc.list_value_length(cited["passages"]).to_numpy()
    attention = np.where(cited["n_reviews"].to_numpy() > 0, 1, passages.clip(0.5, 4) / 4)
    papers = cited["doc_id"].combine_chunks().dictionary_encode().indices.to_numpy()
    # What many submissions cite is stock, like the optimiser.
    per_hundred = 100 * np.bincount(papers)[papers] / max(pc.count_distinct(cited["query_id"]).as_py(), 200)
    return attention / np.sqrt((2 * per_hundred).clip(1))


def grades_by_query(pairs: pa.Table, values: np.ndarray, paper_ids: pa.ChunkedArray) -> Grades:
    grades: Grades = {}
    positions = pc.index_in(pairs["doc_id"], paper_ids).to_pylist()
    for query, paper, value in zip(pairs["query_id"].to_pylist(), positions, values, strict=True):
        grades.setdefault(query, {})[paper] = value
    return grades


def lessons_of(search: Search, query_ids: Sequence[str], grades: Grades) -> list[Lesson]:
    gatherer, lessons = Gatherer(search), []
    rows = {row: grades[query] for row, query in enumerate(query_ids) if query in grades}
    with progress("gathering", len(rows)) as advance:
        for row, graded in rows.items():
            end, words = search.prior_work.ends[row], gatherer.words(row)
            last_year = min(end, gatherer.years.searchsorted(gatherer.years[end - 1] - 1))
            variants = [gatherer.candidates(row, words, graph_end) for graph_end in (end, last_year, 0)]
            lessons.append(Lesson(search.texts[row], variants, graded))
            advance(1)
    return lessons


def fit_ranker(lessons: Sequence[Lesson], of_queries: Vectors, of_papers: Vectors, seed: int) -> Ranker:
    others = [lesson for place, lesson in enumerate(lessons) if place % HELD_OUT_EVERY]
    weights = _fit_closeness(lessons[::HELD_OUT_EVERY], fit_trees(others, seed), of_queries, of_papers)
    return fit_trees(lessons, seed).model_copy(update={"closeness_weights": tuple(weights.tolist())})


def fit_trees(lessons: Sequence[Lesson], seed: int) -> Ranker:
    generator = np.random.default_rng(seed)
    names = sorted({name for lesson in lessons for name in lesson.variants[0].features})
    features, labels = [], []
    for lesson in lessons:
        for candidates in lesson.variants:
            grades = lesson.labels(candidates.papers)
            is_kept = (grades > 0) | (generator.random(len(grades)) < UNCITED_KEPT)
            features.append(candidates.matrix(names)[is_kept])
            labels.append(grades[is_kept])
    rows = lightgbm.Dataset(np.concatenate(features), np.concatenate(labels), feature_name=names)
    return Ranker(trees=lightgbm.train(TREES | {"seed": seed}, rows).model_to_string())


def _fit_closeness(
    lessons: Sequence[Lesson], trees: Ranker, of_queries: Vectors, of_papers: Vectors
) -> np.ndarray:
    """A softmax over each query's best candidates, so that only their vectors are needed."""
    tops = []
    for lesson in lessons:
        scores = trees.first_scores(lesson.variants[0])
        best = np.argsort(-scores, kind="stable")[:CORRECTED_DEPTH]
        tops.append((lesson.variants[0].papers[best], scores[best]))
    needed = np.unique(np.concatenate([papers for papers, _ in tops]))
    vectors, queries = of_papers(needed.tolist()), of_queries([lesson.text for lesson in lessons])
    cases = []
    for lesson, query, (papers, scores) in zip(lessons, queries, tops, strict=True):
        views = dict(zip(VIEWS, vectors[needed.searchsorted(papers)].swapaxes(0, 1), strict=True))
        cosines = closeness(dict(zip(VIEWS, query, strict=True)), views, scores)
        cases.append((np.column_stack([scores, cosines]), lesson.labels(papers)))

    def loss(weights: np.ndarray) -> float:
        fit = sum(grades @ log_softmax(columns @ weights) for columns, grades in cases if grades.any())
        return RIDGE * weights[1:] @ weights[1:] - fit

    size = cases[0][0].shape[1]
    # More closeness never makes a paper less relevant, however few the lessons.
    weights = minimize(loss, np.ones(size), bounds=[(0.1, None)] + [(0, None)] * (size - 1)).x
    return weights[1:] / weights[0]
