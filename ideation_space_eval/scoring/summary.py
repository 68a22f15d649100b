"""One run's means and intervals over every judged query, with what a reader should know of them."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.errors import IdeationError, unknown
from ideation_space_eval.scoring.intervals import mean_intervals
from ideation_space_eval.scoring.measures import score_queries
from ideation_space_eval.sources.ids import respelt_pairs


class Mean(NamedTuple):
    measure: str
    k: int
    value: float
    low: float
    high: float


class Summary(NamedTuple):
    relation: str
    n_queries: int
    means: list[Mean]
    notices: list[str]


def summarise(labels: pa.Table, run: pa.Table, ks: Sequence[int], relation: str | None = None) -> Summary:
    """Scores `relation`: by default the labels' only one, or else `any`."""
    relations = pc.unique(labels["relation"]).to_pylist()
    if not relations:
        raise IdeationError("Every grade is blank, so there is nothing to score. Fill in `relevance`.")
    relation = relation or (relations[0] if len(relations) == 1 else "any")
    if relation not in relations:
        raise IdeationError(f"{unknown('relation', relation, relations)} Choose one with --relation.")
    labels, run = _of(labels, relation), _of(run, relation) or _of(run, "any")
    labels = respelt_pairs(labels, run["doc_id"], "relevance")

    judged, answered = (set(pc.unique(rows["query_id"]).to_pylist()) for rows in (labels, run))
    answerable = set(pc.unique(labels["query_id"].filter(pc.greater(labels["relevance"], 0))).to_pylist())
    counted = {
        "had no results, and scored 0": judged - answered,
        "had no relevant document, and scored 0": judged - answerable,
        "of the run had no labels, and went unscored": answered - judged,
    }
    notices = [
        f"{len(ids):,} {'query' if len(ids) == 1 else 'queries'} {what} (first: {min(ids)!r})."
        for what, ids in counted.items()
        if ids
    ]
    if len(relations) > 1:
        notices.append(f"The labels have {len(relations)} relations. This is '{relation}'; see --relation.")

    scores = score_queries(labels, run, ks)
    values = scores["value"].to_numpy().reshape(-1, len(judged))
    firsts = scores.take(list(range(0, len(scores), len(judged)))).to_pydict()
    columns = (values.mean(axis=1), *mean_intervals(values.T))
    means = list(
        map(Mean, firsts["measure"], firsts["k"], *(column.tolist() for column in columns), strict=True)
    )
    return Summary(relation, len(judged), means, notices)


def _of(rows: pa.Table, relation: str) -> pa.Table:
    is_of = pc.equal(rows["relation"], relation)
    return rows if pc.all(is_of).as_py() else rows.filter(is_of)
