"""The scorers that ask an LLM: for the reasoning graph, or for its own verdict."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from ideation_space_eval.llm.prices import Estimate
from ideation_space_eval.llm.prompt import Item, Prompt, pieces
from ideation_space_eval.novelty.graph import Graph, score_graphs
from ideation_space_eval.novelty.tools import Scores, Tools
from ideation_space_eval.retrieval.search import Search

PAPERS_SHOWN = 10


class Node(BaseModel):
    kind: Literal["background", "problem", "insight", "approach", "contribution"]
    text: str


class Edge(BaseModel):
    source: int = Field(ge=1)
    target: int = Field(ge=1)


class Drawing(BaseModel):
    nodes: list[Node] = Field(min_length=1, max_length=40)
    edges: list[Edge]

    @model_validator(mode="after")
    def _is_a_graph(self) -> Self:
        if any(max(edge.source, edge.target) > len(self.nodes) for edge in self.edges):
            raise ValueError("An edge names a node that is not there.")
        if not all(node.text.strip() for node in self.nodes):
            raise ValueError("A node is blank.")
        return self

    def as_graph(self) -> Graph:
        texts = [" ".join(node.text.split()) for node in self.nodes]
        edges = [(edge.source - 1, edge.target - 1) for edge in self.edges]
        return Graph([node.kind for node in self.nodes], texts, edges)


class Verdict(BaseModel):
    reason: str
    novelty: int = Field(ge=1, le=10)


# One idea a call, so that no idea's score depends on its neighbours in the file.
GRAPH_PROMPT = Prompt("graph_v1", Drawing, answer_tokens=500)
JUDGE_PROMPT = Prompt("novelty_v1", Verdict, answer_tokens=100)


def graph_by_llm(search: Search, tools: Tools) -> Scores:
    drawings, reasons = _ask(GRAPH_PROMPT, search, tools)
    graphs = [[drawing.as_graph() for drawing in parts] for parts in drawings]
    return score_graphs(search, tools, graphs)._replace(reasons=reasons)


def judge(search: Search, tools: Tools) -> Scores:
    verdicts, reasons = _ask(JUDGE_PROMPT, search, tools)
    means = [fmean(verdict.novelty for verdict in parts) if parts else np.nan for parts in verdicts]
    return Scores(np.array(means), reasons)


def estimate(prompt: Prompt[Any], search: Search, tools: Tools) -> Estimate:
    return tools.llm.estimate(prompt, [item for parts in _items(prompt, search, tools) for item in parts])


def _ask(prompt: Prompt[Any], search: Search, tools: Tools) -> tuple[list[list[Any]], dict[int, str]]:
    """Each idea's answers, one per part of its text. If any part has no usable reply, the idea has none."""
    by_idea = tools.llm.ask_in_parts(prompt, _items(prompt, search, tools))
    reasons = {
        row: f"no usable reply: {answer.status}"
        for row, parts in enumerate(by_idea)
        for answer in parts
        if answer.value is None
    }
    return [[] if row in reasons else [a.value for a in parts] for row, parts in enumerate(by_idea)], reasons


def _items(prompt: Prompt[Any], search: Search, tools: Tools) -> list[list[Item]]:
    """Each idea in parts that fit a call, with its prior work if the search has an index of words."""
    limit = tools.llm.settings.max_input_chars
    if "words" not in search.lexical:
        is_asked = (search.prior_work.ends > 0) | (prompt is JUDGE_PROMPT)
        return [
            [Item({"text": part}) for part in pieces(text, limit) if is_wanted]
            for text, is_wanted in zip(search.texts, is_asked, strict=True)
        ]
    shown = (
        _excerpts(search, hits.papers.tolist(), limit // 2) for hits in search.top("words", PAPERS_SHOWN)
    )
    return [
        [Item({"text": part, "prior_work": papers}) for part in pieces(text, limit // 2) if papers]
        for text, papers in zip(search.texts, shown, strict=True)
    ]


def _excerpts(search: Search, papers: Sequence[int], limit: int) -> list[str]:
    titles, abstracts = search.papers["title"], search.papers["abstract"]
    return [f"{titles[paper]}\n{abstracts[paper]}"[: limit // PAPERS_SHOWN] for paper in papers]
