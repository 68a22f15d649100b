"""One label set's leaderboard: every system on the same queries, with intervals."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.scoring.intervals import mean_intervals
from ideation_space_eval.scoring.measures import score_queries
from ideation_space_eval.tables.retrieval import QUERY_SCORES, RETRIEVAL_LEADERBOARD


def shared_queries(queries: set[str], training: Mapping[str, set[str]]) -> tuple[set[str], list[str]]:
    """The queries that no system on the board was fitted on, and the systems kept off the board.

    A system fitted on every query is kept off, since it would leave the others none.
    """
    kept_off = [system for system, seen in training.items() if queries and queries <= seen]
    return queries.difference(
        *(seen for system, seen in training.items() if system not in kept_off)
    ), kept_off


def run_for(run: pa.Table, relation: str) -> pa.Table:
    own = run.filter(pc.field("relation") == relation)
    return own if len(own) else run.filter(pc.field("relation") == "any")


def score_board(
    qrels: pa.Table,
    runs: Mapping[str, pa.Table],
    paper_ids: pa.ChunkedArray,
    ks: Sequence[int],
    place: Mapping[str, str],
) -> tuple[pa.Table, pa.Table]:
    """The systems' `query_scores` and leaderboard rows. `place` is the dataset, label set and relation."""
    ceiling = reachable(qrels, paper_ids)
    scores, board = [QUERY_SCORES.of()], [RETRIEVAL_LEADERBOARD.of()]
    for system, run in runs.items():
        values, means = score_system(qrels, run_for(run, place["relation"]), ks)
        scores.append(QUERY_SCORES.of(values, **place, system=system))
        board.append(RETRIEVAL_LEADERBOARD.of(means, **place, system=system, reachable=ceiling))
    return pa.concat_tables(scores), pa.concat_tables(board)


def score_system(
    qrels: pa.Table, run: pa.Table, ks: Sequence[int]
) -> tuple[pa.Table, list[dict[str, object]]]:
    """The per-query values and the leaderboard rows of one run, on one relation's qrels."""
    scores = score_queries(qrels, run, ks).sort_by(
        [(name, "ascending") for name in ("query_id", "measure", "k")]
    )
    n_queries = pc.count_distinct(scores["query_id"]).as_py()
    values = scores["value"].to_numpy().reshape(n_queries, -1)
    cells = scores.slice(0, values.shape[1]).select(["measure", "k"]).to_pylist()
    summaries = zip(cells, values.mean(0), *mean_intervals(values), strict=True)
    rows = [cell | {"value": mean, "ci_low": low, "ci_high": high} for cell, mean, low, high in summaries]
    judged = {row["k"]: row["value"] for row in rows if row["measure"] == "judged"}
    board = [
        row | {"n_queries": n_queries, "judged": judged[row["k"]]}
        for row in rows
        if row["measure"] != "judged"
    ]
    return scores.filter(pc.field("measure") != "judged"), board


def reachable(qrels: pa.Table, paper_ids: pa.ChunkedArray) -> float:
    """The highest recall that any system could reach, given what the corpus holds."""
    relevant = qrels.filter(pc.field("relevance") > 0)
    held = relevant.append_column("is_held", pc.is_in(relevant["doc_id"], paper_ids).cast(pa.float64()))
    return float(
        np.mean(
            held.group_by("query_id").aggregate([("is_held", "mean")]).sort_by("query_id")["is_held_mean"]
        )
    )
