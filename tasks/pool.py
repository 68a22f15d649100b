"""Systems' top results, to be judged: references alone give no credit for work that the authors missed."""

from collections.abc import Sequence

import pyarrow.parquet as pq

from ideation_space_eval.retrieval.systems import System
from ideation_space_eval.tables.retrieval import RUNS
from ideation_space_eval.tasks.handoffs import POOL
from ideation_space_eval.tasks.retrieve import retrieve
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output, read_all
from ideation_space_eval.workspace.build import GroundTruth
from ideation_space_eval.workspace.layout import Workspace


def pool_results(
    workspace: Workspace, pool: Sequence[tuple[System, int]], truth: GroundTruth, dataset: str
) -> Artifact | None:
    """`pool` has each system with its depth."""
    with workspace.aside() as aside:  # these shallow runs are no results to publish
        runs = [retrieve(aside, system, truth, dataset, depth) for system, depth in pool]
    return merge_runs(workspace, dataset, runs) if runs else None


@step("Pool the results for {dataset}")
def merge_runs(out: Output, dataset: str, runs: Sequence[Artifact]) -> None:
    """Only the pairs are kept, so the judge cannot know which system found a paper, or at what rank."""
    pairs = read_all(runs, RUNS).group_by(["query_id", "doc_id"]).aggregate([])
    pq.write_table(pairs.sort_by([("query_id", "ascending"), ("doc_id", "ascending")]), out.folder / POOL)
