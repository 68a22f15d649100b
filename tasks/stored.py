"""Keeps the last evaluation's results beside a newer ground truth, until the next evaluation."""

from collections.abc import Sequence

import pyarrow.compute as pc

from ideation_space_eval.tables.queries import QUERIES
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.tasks.publish import record_notice
from ideation_space_eval.tasks.retrieve import carry_over_run
from ideation_space_eval.tasks.score import score_runs
from ideation_space_eval.workspace.artifacts import Artifact
from ideation_space_eval.workspace.build import Build, GroundTruth, Results
from ideation_space_eval.workspace.layout import Workspace


def rescore_stored_runs(workspace: Workspace, truth: GroundTruth, ks: Sequence[int]) -> Results | None:
    last = Build.last(workspace)
    if not (last and last.results):
        return None
    results = last.results
    if not _holds_every_paper(truth.corpus, results.corpus):
        record_notice(
            workspace, "Papers have left the corpus, so the stored runs are void. Run `ideation run`."
        )
        return None
    if truth.corpus.content_id != results.corpus.content_id:
        record_notice(
            workspace, "The runs searched an earlier corpus than the labels cover. Run `ideation run`."
        )
    stored = [run for runs in results.runs.values() for run in runs.values()]
    workspace.used |= {artifact.folder: artifact for artifact in results.artifacts if artifact not in stored}
    ks = [k for k in ks if k <= results.depth]  # a deeper K would score lists that are too short
    for name in filter(results.runs.__contains__, truth.datasets):
        data = truth.datasets[name]
        runs = {
            system: carry_over_run(
                workspace, name, system, run, truth.corpus, data.queries, data.own_versions
            )
            for system, run in results.runs[name].items()
        }
        asked = {tuple(row.values()) for row in results.queries[name].read(QUERIES).to_pylist()}
        unasked = [
            row["query_id"]
            for row in data.queries.read(QUERIES).to_pylist()
            if tuple(row.values()) not in asked
        ]
        for label_set, qrels in data.qrels.items() if ks else ():
            score_runs(workspace, name, label_set, truth.corpus, data.queries, qrels, runs, ks, unasked)
    return results


def _holds_every_paper(corpus: Artifact, earlier: Artifact) -> bool:
    now, before = (artifact.read(PAPERS, ["paper_id"])["paper_id"] for artifact in (corpus, earlier))
    return pc.all(pc.is_in(before, now)).as_py()
