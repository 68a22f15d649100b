"""Labels without an LLM, from how a submission and its reviews speak of each candidate."""

import pyarrow.compute as pc
import pyarrow.parquet as pq

from ideation_space_eval.progress import counted
from ideation_space_eval.tables.accounting import NOTICES
from ideation_space_eval.tables.ground_truth import CANDIDATES
from ideation_space_eval.tables.sources import PAPERS, SUBMISSIONS
from ideation_space_eval.tasks.handoffs import LABELS
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output


@step("Label {dataset} by evidence", version=4)
def label_by_evidence(
    out: Output, dataset: str, corpus: Artifact, submissions: Artifact, candidates: Artifact
) -> None:
    from ideation_space_eval.ground_truth.evidence import evidence_labels  # a cached run needs no pandas

    pool = candidates.read(CANDIDATES)
    labels = evidence_labels(
        pool,
        submissions.read(SUBMISSIONS, ["dataset", "submission_id", "deadline"]),
        corpus.read(PAPERS, ["paper_id", "published"]),
    )
    pq.write_table(labels, out.folder / LABELS)
    cited = pool.select(["query_id"]).filter(pc.greater(pc.list_value_length(pool["passages"]), 0))
    if count := len(pool["query_id"].unique()) - len(cited["query_id"].unique()):
        notice = (
            f"In {dataset}, {counted(count, 'submission has', 'submissions have')} no body, or none that "
            f"cites a candidate. {'Its' if count == 1 else 'Their'} evidence labels rest on reviews and "
            "dates, and are much less reliable."
        )
        out.write(NOTICES, [{"notice": notice}])
