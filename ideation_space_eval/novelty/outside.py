"""Runs a user's Python novelty scorer, showing it only prior work."""

import numpy as np
import pyarrow as pa

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.plugins import Plugin
from ideation_space_eval.retrieval.outside import QUERY_COLUMNS, by_cutoff
from ideation_space_eval.rules import PriorWork


def run_scorer(plugin: Plugin, papers: pa.Table, queries: pa.Table, prior_work: PriorWork) -> np.ndarray:
    """A score per idea; nan for one without prior work."""
    ideas = queries.select(QUERY_COLUMNS).rename_columns({"query_id": "idea_id", "cutoff": "date"})
    scores = np.full(len(ideas), np.nan)
    for rows, corpus in by_cutoff(papers, prior_work):
        # Unlike a ranking, a score cannot be cleaned later, so the whole group's own versions are withheld.
        own = np.concatenate([prior_work.own[row] for row in rows])
        corpus = corpus.filter(~np.isin(np.arange(len(corpus)), own))
        if len(corpus):
            group = ideas.take(rows)
            scores[rows] = _checked(plugin.name, plugin.instance.score(group, corpus), group["idea_id"])
    return scores


def _checked(name: str, returned: object, ids: pa.ChunkedArray) -> np.ndarray:
    try:
        scores = np.asarray(returned, float)
    except (TypeError, ValueError) as error:
        raise IdeationError(f"{name} must return one number per idea: {error}") from None
    if scores.shape != (len(ids),):
        raise IdeationError(f"{name} gave shape {scores.shape} for {len(ids)} ideas. Return one number each.")
    if not np.isfinite(scores).all():
        row = np.isfinite(scores).argmin()
        raise IdeationError(f"{name} gave {scores[row]} for the idea {ids[row]}. Return a finite score.")
    return scores
