"""The built-in novelty scorers. A new one is a function and an entry in `SCORERS`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ideation_space_eval.llm.prompt import Prompt
from ideation_space_eval.novelty.asking import GRAPH_PROMPT, JUDGE_PROMPT, graph_by_llm, judge
from ideation_space_eval.novelty.best import TRAINED_ON, WEIGHTS, rate
from ideation_space_eval.novelty.graph import graph
from ideation_space_eval.novelty.likeness import match, match_by_words
from ideation_space_eval.novelty.tools import Scores, Tools
from ideation_space_eval.retrieval.search import Search

Score = Callable[[Search, Tools], Scores]

NEIGHBOURS = 30


def distance(k: int) -> Score:
    def score(search: Search, tools: Tools) -> Scores:
        found = search.top("whole", k)
        return Scores(np.array([1 - h.scores.mean(dtype=float) if len(h.scores) else np.nan for h in found]))

    return score


def length(search: Search, tools: Tools) -> Scores:
    return Scores(np.array([len(text.split()) for text in search.texts], float))


def best(search: Search, tools: Tools) -> Scores:
    values = rate(search.texts)
    return Scores(values, dict.fromkeys(np.flatnonzero(np.isnan(values)).tolist(), "no word of it is known"))


@dataclass(frozen=True)
class Method:
    score: Score
    description: str
    system: str | None = None  # the retrieval system whose index it searches
    prompt: Prompt[Any] | None = None
    is_baseline: bool = True
    weights: Path | None = None
    trained_on: str | None = None


_GRAPH = "1 - the weighted mean of each statement's highest cosine to prior work."
_JUDGE = "An LLM's rating from 1 to 10"
SCORERS = {
    "nearest": Method(distance(1), "1 - the cosine to the nearest prior paper.", "dense"),
    "density": Method(
        distance(NEIGHBOURS), f"1 - the mean cosine to the {NEIGHBOURS} nearest prior papers.", "dense"
    ),
    "bm25": Method(match_by_words, "1 - the best prior paper's BM25 score, as a share of a copy's.", "bm25"),
    "match": Method(match, "1 - the likeness of the closest prior paper, by vectors and words.", "hybrid"),
    "length": Method(length, "The number of words."),
    "best": Method(
        best,
        "The novelty, from 1 to 4, that ICLR's reviewers tend to give work so worded.",
        is_baseline=False,
        weights=WEIGHTS,
        trained_on=TRAINED_ON,
    ),
    "graph": Method(graph, _GRAPH, "facet-union", is_baseline=False),
    "graph:llm": Method(graph_by_llm, _GRAPH, "facet-union", GRAPH_PROMPT, is_baseline=False),
    "judge": Method(judge, f"{_JUDGE}.", None, JUDGE_PROMPT),
    # By words, so that pricing it needs no encoder, which may itself cost hours or money.
    "judge:retrieval": Method(judge, f"{_JUDGE}, given BM25's best prior papers.", "bm25", JUDGE_PROMPT),
}
