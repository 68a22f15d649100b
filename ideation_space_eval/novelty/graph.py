"""The paper's scorer: an idea is a graph of statements, and each looks for its nearest prior work."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ideation_space_eval.encoding.roles import FACET_SHARES, FACETS, role_probabilities, split_sentences
from ideation_space_eval.llm.prompt import pieces
from ideation_space_eval.novelty.tools import Scores, Tools
from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.rules import PriorWork
from ideation_space_eval.tables.novelty import NODE_FACETS

LIGHTEST, HEAVIEST = 0.5, 2.0
MAX_NODE_CHARS = 1_000  # what any encoder reads whole
MAX_NODES = 200  # betweenness is quadratic, so a longer text becomes several graphs
ROLE_KINDS = {
    "background": "background",
    "objective": "insight",
    "method": "approach",
    "result": "contribution",
}


class Graph(NamedTuple):
    kinds: Sequence[str]
    texts: Sequence[str]
    edges: Sequence[tuple[int, int]]


def sentence_graphs(text: str) -> list[Graph]:
    """A node for each sentence of a `paper_text`. The title is one only if nothing follows it."""
    title, *sentences = split_sentences(text)
    texts = [piece for sentence in sentences or [title] for piece in pieces(sentence, MAX_NODE_CHARS)]
    columns = [list(FACET_SHARES).index(role) for role in ROLE_KINDS]
    kinds = [list(ROLE_KINDS.values())[at] for at in role_probabilities(texts)[:, columns].argmax(1)]
    # Background leads up to the problem, so a stretch of it ends with one.
    kinds = [
        "problem" if kind == "background" and following != "background" else kind
        for kind, following in zip(kinds, [*kinds[1:], None], strict=True)
    ]
    parts = (slice(start, start + MAX_NODES) for start in range(0, len(texts), MAX_NODES))
    return [Graph(kinds[part], texts[part], _edges(kinds[part])) for part in parts]


def _edges(kinds: Sequence[str]) -> list[tuple[int, int]]:
    """Each node is joined to the closest node of the stage before its own, and of the stage after."""
    stages = [nodes for kind in NODE_FACETS if (nodes := [n for n, k in enumerate(kinds) if k == kind])]
    steps = [*zip(stages, stages[1:], strict=False), *zip(stages[1:], stages, strict=False)]
    return [(node, min(others, key=lambda n: abs(n - node))) for nodes, others in steps for node in nodes]


def weighted_nodes(graphs: Sequence[Graph]) -> list[dict[str, Any]]:
    """One idea's nodes. A weight is the mean of degree and betweenness centrality, rescaled to [0.5, 2]."""
    import networkx as nx

    nodes: list[dict[str, Any]] = []
    for graph in graphs:
        network = nx.empty_graph(len(graph.texts))
        network.add_edges_from((a, b) for a, b in graph.edges if a != b)
        degree, betweenness = nx.degree_centrality(network), nx.betweenness_centrality(network)
        centrality = np.array([(degree[node] + betweenness[node]) / 2 for node in network]).round(12)
        span = (centrality.min(), centrality.max())
        weights = np.interp(centrality, span, (LIGHTEST, HEAVIEST) if span[0] < span[1] else (1, 1))
        first = len(nodes)
        nodes += [
            {"node": first + node, "kind": kind, "facet": NODE_FACETS[kind], "text": text, "weight": weight}
            | {"links": sorted(first + other for other in network[node])}
            for node, kind, text, weight in zip(network, graph.kinds, graph.texts, weights, strict=True)
        ]
    return nodes


def score_graphs(search: Search, tools: Tools, graphs: Sequence[Sequence[Graph]]) -> Scores:
    """1 - sum(s w) / sum(w), where s is a node's highest cosine to prior work in its facet's index."""
    nodes: list[dict[str, Any]] = [
        node | {"row": row} for row, parts in enumerate(graphs) for node in weighted_nodes(parts)
    ]
    for facet in FACETS:
        if asking := [node for node in nodes if node["facet"] == facet]:
            rows, texts = [node["row"] for node in asking], [node["text"] for node in asking]
            prior_work = PriorWork(search.prior_work.ends[rows], [search.prior_work.own[r] for r in rows])
            views = {facet: tools.encode_facet(facet, texts)}
            found = replace(search, prior_work=prior_work, texts=texts, query_views=views).top(facet, 1)
            for node, hits in zip(asking, found, strict=True):
                for paper, similarity in zip(hits.papers, hits.scores.tolist(), strict=True):
                    node |= {"doc_id": search.papers["paper_id"][paper].as_py(), "similarity": similarity}
    nodes = [node for node in nodes if "doc_id" in node]
    sums = np.zeros((len(graphs), 2))
    for node in nodes:
        sums[node["row"]] += node["similarity"] * node["weight"], node["weight"]
    return Scores(1 - sums[:, 0] / np.where(sums[:, 1], sums[:, 1], np.nan), nodes=nodes)


def graph(search: Search, tools: Tools) -> Scores:
    return score_graphs(search, tools, [sentence_graphs(text) for text in search.texts])
