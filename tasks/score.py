"""Scores one dataset's runs against one label set."""

from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.progress import counted
from ideation_space_eval.scoring.leaderboard import score_board, shared_queries
from ideation_space_eval.tables.accounting import DROPOUTS, NOTICES
from ideation_space_eval.tables.ground_truth import QRELS
from ideation_space_eval.tables.retrieval import QUERY_SCORES, RETRIEVAL_LEADERBOARD, RUNS, TRAINING_QUERIES
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.tasks.queries import query_ids
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output


@step("Score {dataset} on the {label_set} labels")
def score_runs(
    out: Output,
    dataset: str,
    label_set: str,
    corpus: Artifact,
    queries: Artifact,
    qrels: Artifact,
    runs: Mapping[str, Artifact],
    ks: Sequence[int],
    unasked: Sequence[str] = (),
) -> None:
    """`unasked` are queries that came after the runs were made, and so count against no system."""
    labels = qrels.read(QRELS)
    if not len(labels):
        return
    judged = set(labels["query_id"].to_pylist())
    training = {name: set(run.read(TRAINING_QUERIES)["query_id"].to_pylist()) for name, run in runs.items()}
    shared, kept_off = shared_queries(judged.difference(unasked), training)
    reasons = (
        dict.fromkeys(query_ids(queries), "has no labels")
        | dict.fromkeys(judged, "a system was fitted on it")
        | dict.fromkeys(unasked, "newer than the stored runs")
    )
    stage = f"score {label_set}"
    dropouts = [
        {"stage": stage, "item_id": query, "reason": why}
        for query, why in reasons.items()
        if query not in shared
    ]
    notices = [f"{name} was fitted on every query, and is not scored." for name in kept_off]
    if n_fitted := len(judged.difference(unasked) - shared):
        fitted = counted(n_fitted, "query", "queries")
        notices.append(f"All systems are scored without {fitted} that a system was fitted on.")

    paper_ids = corpus.read(PAPERS, ["paper_id"])["paper_id"]
    ranked = {name: run.read(RUNS) for name, run in runs.items() if name not in kept_off}
    scores, board = [QUERY_SCORES.of()], [RETRIEVAL_LEADERBOARD.of()]
    for relation in labels["relation"].unique().to_pylist():
        rows = labels.filter(pc.field("relation") == relation)
        answerable = shared.intersection(rows.filter(pc.field("relevance") > 0)["query_id"].to_pylist())
        why = f"no relevant paper for {relation}"
        dropouts += [{"stage": stage, "item_id": query, "reason": why} for query in shared - answerable]
        if not answerable:
            continue
        rows = rows.filter(pc.field("query_id").isin(answerable))
        place = {"dataset": dataset, "label_set": label_set, "relation": relation}
        values, means = score_board(rows, ranked, paper_ids, ks, place)
        scores.append(values)
        board.append(means)
    out.write(QUERY_SCORES, pa.concat_tables(scores))
    out.write(RETRIEVAL_LEADERBOARD, pa.concat_tables(board))
    out.write(DROPOUTS, dropouts, dataset=dataset, item="submission")
    out.write(NOTICES, [{"notice": f"{dataset}, label set {label_set}: {notice}"} for notice in notices])
