from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideation_space_eval.encoding.pooling import unit
from ideation_space_eval.encoding.roles import FACETS, paper_text
from ideation_space_eval.novelty.graph import Graph, score_graphs, sentence_graphs, weighted_nodes
from ideation_space_eval.novelty.scorers import SCORERS
from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.rules import PriorWork


def search_of(paper_views, ends, own=(), query_views=None):
    n_papers = len(next(iter(paper_views.values())))
    papers = pa.table({"paper_id": [f"p{number}" for number in range(n_papers)]})
    prior_work = PriorWork(np.array(ends), [np.array(own, int)] * len(ends))
    return Search(papers, prior_work, [""] * len(ends), query_views or {}, paper_views)


def test_weights_are_the_mean_of_degree_and_betweenness_rescaled():
    # A path of five: degree is 1/4, 1/2, 1/2 and betweenness 0, 1/2, 2/3 from the end to the middle.
    path = Graph(["approach"] * 5, "abcde", [(0, 1), (1, 0), (1, 2), (2, 3), (3, 4), (4, 4)])
    nodes = weighted_nodes([path, Graph(["problem"], "f", []), Graph(["problem"] * 2, "gh", [(0, 1)])])
    second = 0.5 + 1.5 * (1 / 2 - 1 / 8) / (7 / 12 - 1 / 8)
    assert [node["weight"] for node in nodes] == pytest.approx([0.5, second, 2, second, 0.5, 1, 1, 1])
    assert [node["links"] for node in nodes[3:]] == [[2, 4], [3], [], [7], [6]]


def test_each_node_looks_in_its_own_facets_prior_work():
    # Every node is (1, 0). The last two papers match it exactly, but one is the idea's own and one is later.
    cosines = {"problem": [0.6, 0, 1, 1], "method": [0, 0.8, 1, 1], "findings": [0.2, 0.1, 1, 1]}
    views = {facet: np.array([[c, (1 - c**2) ** 0.5] for c in row]) for facet, row in cosines.items()}
    tools = SimpleNamespace(encode_facet=lambda facet, texts: np.array([[1.0, 0]] * len(texts)))
    graph = Graph(["background", "insight", "contribution"], "abc", [(0, 1), (1, 2)])
    scores = score_graphs(search_of(views, [0, 3], own=[2]), tools, [[graph], [graph]])
    assert scores.values == pytest.approx([np.nan, 1 - (0.5 * 0.6 + 2 * 0.8 + 0.5 * 0.2) / 3], nan_ok=True)
    found = [(node["row"], node["facet"], node["doc_id"]) for node in scores.nodes]
    assert found == [(1, *pair) for pair in zip(FACETS, ["p0", "p1", "p0"], strict=True)]


def test_an_abstracts_graph_runs_from_its_problem_to_its_results():
    sentences = [
        "Neural networks have become popular in recent years.",
        "However, they are often hard to train.",
        "In this paper, we propose a new optimiser.",
        "The gradients are first clipped and then averaged using a moving window.",
        "Results show that it outperforms the baselines by 5%.",
    ]
    (graph,) = sentence_graphs(paper_text("A title", " ".join(sentences)))
    assert graph.texts == sentences
    assert graph.kinds == ["background", "problem", "insight", "approach", "contribution"]
    assert {tuple(sorted(edge)) for edge in graph.edges} == {(0, 1), (1, 2), (2, 3), (3, 4)}
    assert sentence_graphs("Only a title")[0].texts == ["Only a title"]


def test_a_long_proposal_is_read_whole():
    text = " ".join(f"Step {number} trains a model." for number in range(450)) + " And" + " on" * 900
    texts = [text for graph in sentence_graphs(paper_text("A title", text)) for text in graph.texts]
    assert " ".join(texts) == text and max(map(len, texts)) <= 1000


@given(st.integers(0, 2**32), st.integers(1, 40))
def test_adding_prior_work_never_raises_nearest_neighbour_novelty(seed, n_papers):
    vectors = unit(np.random.default_rng(seed).normal(size=(n_papers + 1, 4)))
    queries = {"whole": np.tile(vectors[-1], (n_papers + 1, 1))}
    search = search_of({"whole": vectors[:-1]}, range(n_papers + 1), query_views=queries)
    nearest, density = (SCORERS[name].score(search, None).values for name in ("nearest", "density"))
    cosines = vectors[:-1] @ vectors[-1]
    assert np.isnan(nearest[0]) and (np.diff(nearest[1:]) <= 1e-12).all()
    assert [nearest[-1], density[-1]] == pytest.approx([1 - cosines.max(), 1 - np.sort(cosines)[-30:].mean()])
