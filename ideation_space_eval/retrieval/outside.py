"""Runs a user's Python retriever or novelty scorer, showing it only prior work."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.plugins import Plugin
from ideation_space_eval.rules import PriorWork

PAPER_COLUMNS = ["paper_id", "title", "abstract", "published"]
QUERY_COLUMNS = ["query_id", "title", "abstract", "cutoff"]
RESULTS = pa.schema([("query_id", pa.string()), ("doc_id", pa.string()), ("score", pa.float64())])


def by_cutoff(papers: pa.Table, prior_work: PriorWork) -> Iterator[tuple[np.ndarray, pa.Table]]:
    """Each group of queries with one cut-off, and the papers up to it."""
    for end in np.unique(prior_work.ends):
        yield np.flatnonzero(prior_work.ends == end), papers.select(PAPER_COLUMNS).slice(0, end)


def run_retriever(
    plugin: Plugin, papers: pa.Table, queries: pa.Table, prior_work: PriorWork, k: int
) -> pa.Table:
    parts = [RESULTS.empty_table()]
    for rows, corpus in by_cutoff(papers, prior_work):
        # Own versions are removed afterwards, and must not leave the list short.
        depth = k + max(len(prior_work.own[row]) for row in rows)
        if len(corpus):
            asked = queries.select(QUERY_COLUMNS).take(rows)
            parts.append(_checked(plugin.name, plugin.instance.retrieve(asked, corpus, depth), asked))
    return pa.concat_tables(parts)


def _checked(name: str, found: object, asked: pa.Table) -> pa.Table:
    if isinstance(found, list) and not found:
        return RESULTS.empty_table()
    try:
        run = (pa.Table.from_pylist(found) if isinstance(found, list) else pa.table(found)).select(
            RESULTS.names
        )
        run = run.cast(RESULTS).replace_schema_metadata()
    except (KeyError, TypeError, ValueError, AttributeError, pa.ArrowException) as error:
        raise IdeationError(f"{name} must return rows of query_id, doc_id and score: {error}") from None
    repeats = run.group_by(["query_id", "doc_id"]).aggregate([([], "count_all")])
    faults = {
        "a result that was not asked for": run.filter(
            pc.or_(pc.invert(pc.is_in(run["query_id"], asked["query_id"])), run["doc_id"].is_null())
        ),
        "a score that is not a number": run.filter(pc.invert(pc.is_finite(run["score"]).fill_null(False))),
        "more than one score": repeats.filter(pc.field("count_all") > 1),
    }
    for fault, rows in faults.items():
        for row in rows.slice(0, 1).to_pylist():
            raise IdeationError(
                f"{name} gave {fault} for query {row['query_id']} and document {row['doc_id']}. "
                "Return one finite score per pair of a `query_id` of `queries` and a `paper_id` of `corpus`."
            )
    return run
