"""The novelty leaderboard: how each scorer agrees with the experts, on the ideas that all of them scored."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.novelty.columns import column_values
from ideation_space_eval.progress import counted
from ideation_space_eval.scoring.leaderboard import shared_queries
from ideation_space_eval.tables.accounting import DROPOUTS, NOTICES
from ideation_space_eval.tables.novelty import (
    IDEAS,
    NOVELTY_LEADERBOARD,
    NOVELTY_SCORES,
)
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output


@step("Correlate the novelty scores of {dataset}")
def correlate_scores(
    out: Output,
    dataset: str,
    ideas: Artifact,
    scored: Mapping[str, Artifact],
    baselines: Sequence[str],
    subsets: Mapping[str, str],
) -> None:
    # SciPy is slow to import.
    from ideation_space_eval.scoring.correlation import novelty_board, raters_ceiling

    rows = ideas.read(IDEAS, ["idea_id", "novelty", "ratings", "attributes"])
    ids = rows["idea_id"].to_pylist()
    rated = set(rows.filter(pc.field("novelty").is_valid())["idea_id"].to_pylist())
    if not rated:
        return
    tables = {name: artifact.read(NOVELTY_SCORES) for name, artifact in scored.items()}
    unscored = {name: rated.difference(table["idea_id"].to_pylist()) for name, table in tables.items()}
    shared, kept_off = shared_queries(rated, unscored)
    is_shared = np.array([idea in shared for idea in ids])
    parts = {dataset: is_shared} | {
        f"{dataset}/{name}": is_shared & (column_values(rows, expression, dataset) > 0)
        for name, expression in subsets.items()
    }
    boards = []
    for part, is_in in parts.items():
        chosen = rows.filter(is_in)
        scores = {
            name: table["score"].take(pc.index_in(chosen["idea_id"], table["idea_id"])).to_numpy()
            for name, table in tables.items()
            if name not in kept_off
        }
        board = novelty_board(scores, chosen["novelty"].to_numpy(), baselines)
        ceiling = raters_ceiling(chosen["ratings"].to_pylist())
        boards.append(NOVELTY_LEADERBOARD.of(board, dataset=part, ceiling=ceiling))
    out.write(NOVELTY_LEADERBOARD, pa.concat_tables(boards))

    reasons = {i: "a scorer gave it no score" if i in rated else "not rated" for i in set(ids) - shared}
    dropouts = [{"item_id": idea, "reason": reason} for idea, reason in reasons.items()]
    out.write(DROPOUTS, dropouts, dataset=dataset, stage="correlate", item="idea")
    notices = [f"{name} scored no rated idea, and is not on the leaderboard." for name in kept_off]
    if n_left := len(rated - shared):
        notices.append(
            f"All scorers are judged without {counted(n_left, 'rated idea')} that one of them missed."
        )
    out.write(NOTICES, [{"notice": f"{dataset}: {notice}"} for notice in notices])
