"""What won and by how much, with the interval and the test of `ideation compare`."""

from collections.abc import Sequence
from typing import NamedTuple

import duckdb
import numpy as np

from ideation_space_eval.publishing.boards import SIGNIFICANCE, RetrievalBoard, Row
from ideation_space_eval.scoring.intervals import mean_intervals
from ideation_space_eval.scoring.paired import TOLERANCE, Paired, holm, paired
from ideation_space_eval.tables.ground_truth import BY_EVIDENCE


class Verdict(NamedTuple):
    """A board's leader against its runner-up."""

    lead: Paired  # its p-value is after Holm's correction for all the leader's comparisons
    is_clear: bool
    n_beaten: int  # the systems that the leader is clearly ahead of


def by_authority(boards: Sequence[RetrievalBoard]) -> list[RetrievalBoard]:
    """The largest set of labels by a model or by people, else the largest of all, then the rest as given."""
    head = min(boards, key=lambda board: (board.made_by == BY_EVIDENCE, -board.n_queries), default=None)
    return sorted(boards, key=lambda board: board is not head)


def query_recalls(connection: duckdb.DuckDBPyConnection, board: RetrievalBoard) -> np.ndarray:
    """A row per query, in the order of their ids, and a column per system, in the board's order."""
    systems = [by["recall"]["system"] for by in board.systems]
    values = connection.execute(
        """select value from query_scores
           where dataset = $1 and label_set = $2 and relation = $3 and measure = 'recall' and k = $4
           order by query_id, list_position($5, system)""",
        [board.dataset, board.label_set, board.relation, board.k, systems],
    ).fetchnumpy()["value"]
    return np.asarray(values).reshape(-1, len(systems))


def gaps(recalls: np.ndarray) -> list[Row]:
    """Each system's recall less the leader's, with its paired interval."""
    differences = recalls - recalls[:, :1]
    differences[np.abs(differences) < TOLERANCE] = 0
    figures = zip(differences.mean(axis=0), *mean_intervals(differences), strict=True)
    return [{"value": mean, "ci_low": low, "ci_high": high} for mean, low, high in figures]


def verdict(recalls: np.ndarray) -> Verdict | None:
    """None for a system that runs alone."""
    leader, *others = recalls.T
    if not others:
        return None
    tests = [paired(leader, other) for other in others]
    p_values = holm([test.p_value for test in tests])
    is_beaten = [p < SIGNIFICANCE and test.ci_low > 0 for test, p in zip(tests, p_values, strict=True)]
    lead = tests[0]._replace(p_value=p_values[0])
    return Verdict(lead, all(is_beaten), sum(is_beaten))
