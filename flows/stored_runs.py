"""Keeps the last evaluation's results beside a newer ground truth, until the next evaluation."""

from collections.abc import Sequence

import pyarrow.compute as pc

from ideation_space_eval.tables.queries import QUERIES
from ideation_space_eval.tables.retrieval import SYSTEMS
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.tasks.notices import record_notice
from ideation_space_eval.tasks.retrieve import carry_over_run
from ideation_space_eval.tasks.score import score_runs
from ideation_space_eval.workspace.artifacts import Artifact
from ideation_space_eval.workspace.build import Build, GroundTruth, Results
from ideation_space_eval.workspace.layout import Workspace

MOST_PAPERS_GONE = 0.01  # arXiv deletes a record now and then; more than this is another corpus


def rescore_stored_runs(workspace: Workspace, truth: GroundTruth, ks: Sequence[int]) -> Results | None:
    last = Build.last(workspace)
    if not (last and last.results):
        return None
    results = last.results
    is_same_corpus = truth.corpus.content_id == results.corpus.content_id
    share_gone = 0 if is_same_corpus else _share_gone(results.corpus, truth.corpus)
    if share_gone > MOST_PAPERS_GONE:
        record_notice(workspace, "The stored runs searched another corpus, and are void. Run `ideation run`.")
        return None
    if not is_same_corpus:
        record_notice(
            workspace, "The runs searched an earlier corpus than the labels cover. Run `ideation run`."
        )
    stored = [run for runs in results.runs.values() for run in runs.values()]
    others = [artifact for artifact in results.artifacts if artifact not in stored]
    if share_gone:  # any other result may name a paper that has gone
        others = [artifact for artifact in others if artifact.file(SYSTEMS).exists()]
        record_notice(workspace, "Papers have left the corpus, so only the retrieval results are kept.")
    workspace.used |= {artifact.folder: artifact for artifact in others}

    ks = [k for k in ks if k <= results.depth]  # a deeper K would score lists that are too short
    for name, data in truth.datasets.items():
        if name not in results.runs:
            continue
        runs = _carried_over(workspace, truth, results, name)
        if ks:
            unasked = _new_or_changed(data.queries, results.queries[name])
            for label_set, qrels in data.qrels.items():
                score_runs(workspace, name, label_set, truth.corpus, data.queries, qrels, runs, ks, unasked)
    return results


def _carried_over(
    workspace: Workspace, truth: GroundTruth, results: Results, dataset: str
) -> dict[str, Artifact]:
    """The dataset's stored runs, under the leak rules of `truth`."""
    data, runs = truth.datasets[dataset], results.runs[dataset]
    is_same_corpus = truth.corpus.content_id == results.corpus.content_id
    if is_same_corpus and data.queries.content_id == results.queries[dataset].content_id:
        workspace.used |= {run.folder: run for run in runs.values()}
        return runs
    return {
        name: carry_over_run(workspace, dataset, name, run, truth.corpus, data.queries, data.own_versions)
        for name, run in runs.items()
    }


def _share_gone(earlier: Artifact, corpus: Artifact) -> float:
    before, now = (artifact.read(PAPERS, ["paper_id"])["paper_id"] for artifact in (earlier, corpus))
    return pc.mean(pc.invert(pc.is_in(before, now))).as_py()


def _new_or_changed(queries: Artifact, earlier: Artifact) -> list[str]:
    asked = {row["query_id"]: row for row in earlier.read(QUERIES).to_pylist()}
    return [row["query_id"] for row in queries.read(QUERIES).to_pylist() if row != asked.get(row["query_id"])]
