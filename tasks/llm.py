"""Labels by an LLM, their price beforehand, and the bill afterwards."""

from typing import Any

import pyarrow.parquet as pq

from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.ground_truth import llm_labeller
from ideation_space_eval.llm.ask import Llm
from ideation_space_eval.llm.ledger import Ledger
from ideation_space_eval.llm.prices import Estimate
from ideation_space_eval.tables.accounting import DROPOUTS, NOTICES
from ideation_space_eval.tables.ground_truth import CANDIDATES
from ideation_space_eval.tables.llm import JUDGMENTS, LLM_SPENDING
from ideation_space_eval.tables.sources import PAPERS, SUBMISSIONS
from ideation_space_eval.tasks.handoffs import LABELS, POOL
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output
from ideation_space_eval.workspace.layout import Workspace


def label_by_llm(
    workspace: Workspace,
    label_set: str,
    dataset: str,
    llm: LlmSettings,
    corpus: Artifact,
    submissions: Artifact,
    candidates: Artifact,
    pooled: Artifact | None,
) -> Artifact:
    """Writes `LABELS` and `judgments`. The endpoint and the prompt join the step's key here."""
    inputs = (corpus, submissions, candidates, pooled)
    return judge_pairs(workspace, label_set, dataset, llm.pinned(), llm_labeller.PROMPT.hash, *inputs)


def price_labels(
    workspace: Workspace,
    llm: LlmSettings,
    corpus: Artifact,
    submissions: Artifact,
    candidates: Artifact,
    pooled: Artifact | None,
) -> Estimate:
    """What `label_by_llm` would still buy. Needs no key and no network."""
    pairs = _pairs(corpus, submissions, candidates, pooled)
    return llm_labeller.estimate_judging(Llm(llm, workspace.raw), pairs)


def record_spending(workspace: Workspace) -> Artifact:
    """The table `llm_spending`, as it stands now: call this after the last step that may pay."""
    return write_spending(workspace, Ledger(workspace.raw).spending().to_pylist())


@step("Label {dataset} by {llm.model} as {label_set}")
def judge_pairs(
    out: Output,
    label_set: str,
    dataset: str,
    llm: LlmSettings,
    prompt_hash: str,
    corpus: Artifact,
    submissions: Artifact,
    candidates: Artifact,
    pooled: Artifact | None,
) -> None:
    pairs = _pairs(corpus, submissions, candidates, pooled)
    judgments = llm_labeller.judge(Llm(llm, out.workspace.raw), pairs)
    pq.write_table(llm_labeller.labels_of(judgments), out.folder / LABELS)
    out.write(JUDGMENTS, judgments, label_set=label_set)
    unjudged = [
        {"item_id": f"{row['query_id']} {row['doc_id']}", "reason": f"no usable reply: {row['status']}"}
        for row in judgments
        if row["relations"] is None
    ]
    out.write(DROPOUTS, unjudged, dataset=dataset, stage=f"label {label_set}", item="label")
    if unjudged:
        notice = (
            f"{len(unjudged):,} of {len(pairs):,} pairs of {dataset} are unjudged in '{label_set}': "
            f"{llm.model} gave no usable reply. `judgments.status` says why. To ask again, raise "
            "`max_attempts` or `max_output_tokens` under [llm]."
        )
        out.write(NOTICES, [{"notice": notice}])


@step("Record the spending", is_quiet=True)
def write_spending(out: Output, totals: list[dict[str, Any]]) -> None:
    out.write(LLM_SPENDING, totals)


def _pairs(
    corpus: Artifact, submissions: Artifact, candidates: Artifact, pooled: Artifact | None
) -> list[llm_labeller.Pair]:
    return llm_labeller.pairs_to_judge(
        corpus.read(PAPERS, ["paper_id", "title", "abstract"]),
        submissions.read(SUBMISSIONS, ["submission_id", "title", "abstract"]),
        candidates.read(CANDIDATES),
        pq.ParquetFile(pooled.folder / POOL).read(["query_id", "doc_id"]) if pooled else None,
    )
