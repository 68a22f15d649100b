"""Fits both stages of `best`."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from ideation_space_eval.encoding.pooling import VIEWS
from ideation_space_eval.retrieval.citations import CitationGraph
from ideation_space_eval.retrieval.closeness import LEADERS, closeness
from ideation_space_eval.retrieval.network import Network
from ideation_space_eval.retrieval.ranker import Ranker
from ideation_space_eval.training.lessons import Lesson
from ideation_space_eval.training.network import fit_network

HELD_OUT_EVERY = 3  # a network is too sure of its own training queries to be corrected on them
RIDGE = 0.02
MOST_VOTERS = 20_000  # the latest; where every paper has references, all would have to be encoded

# Positions in the corpus, or queries' texts, to vectors of shape (items, views, dimensions).
Vectors = Callable[[Any], np.ndarray]
Case = tuple[np.ndarray, np.ndarray]  # the first stage's score and `closeness` for some papers; their grades


def fit_ranker(
    of_papers: Sequence[Lesson],
    of_submissions: Sequence[Lesson],
    graph: CitationGraph,
    encode_queries: Vectors,
    encode_papers: Vectors,
    seed: int,
) -> Ranker:
    others = [lesson for place, lesson in enumerate(of_submissions) if place % HELD_OUT_EVERY]
    held_out, network = of_submissions[::HELD_OUT_EVERY], fit_network(of_papers, others, seed)
    weights = _fit_closeness(list(_cases(held_out, network, graph, encode_queries, encode_papers)))
    # The two networks cannot share their pretraining: each scales its inputs by its own submissions.
    return Ranker(first_stage=fit_network(of_papers, of_submissions, seed), closeness_weights=weights)


def _cases(
    lessons: Sequence[Lesson],
    network: Network,
    graph: CitationGraph,
    encode_queries: Vectors,
    encode_papers: Vectors,
) -> Iterator[Case]:
    """Each query's leaders under today's graph and last year's, so that few papers need vectors."""
    tops = []
    for lesson, query in zip(lessons, encode_queries([lesson.text for lesson in lessons]), strict=True):
        for candidates, graph_end in zip(lesson.variants[:2], lesson.graph_ends, strict=False):
            scores = network.scores(candidates)
            leaders = np.argsort(-scores, kind="stable")[:LEADERS]
            tops.append((lesson, query, candidates.papers[leaders], scores[leaders], graph_end))
    citing = graph.citing[graph.citing < max(lesson.graph_ends[0] for lesson in lessons)][-MOST_VOTERS:]
    needed = np.unique(np.concatenate([citing, *(papers for _, _, papers, _, _ in tops)]))
    vectors = encode_papers(needed)
    for lesson, query, papers, scores, graph_end in tops:
        voters = np.intersect1d(graph.voters(graph_end, lesson.own), citing, assume_unique=True)
        votes = graph.votes_of_closest(voters, vectors[needed.searchsorted(voters), 0] @ query[0])[papers]
        views = dict(zip(VIEWS, vectors[needed.searchsorted(papers)].swapaxes(0, 1), strict=True))
        if (grades := lesson.labels(papers)).any():
            columns = closeness(dict(zip(VIEWS, query, strict=True)), views, scores, votes)
            yield np.column_stack([scores, columns]), grades


def _fit_closeness(cases: Sequence[Case]) -> tuple[float, ...]:
    """A softmax over each case's papers."""
    if not cases:
        return ()

    def loss(weights: np.ndarray) -> float:
        fit = sum(grades @ log_softmax(columns @ weights) for columns, grades in cases)
        return RIDGE * weights[1:] @ weights[1:] - fit

    size = cases[0][0].shape[1]
    # More closeness never makes a paper less relevant, however few the lessons.
    weights = minimize(loss, np.ones(size), bounds=[(0.1, None)] + [(0, None)] * (size - 1)).x
    return tuple((weights[1:] / weights[0]).round(4).tolist())
