"""From any labeller's verdicts to qrels that obey the leak rules."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ideation_space_eval.progress import counted
from ideation_space_eval.rules import NOT_IN_CORPUS, keep_prior_work, pair_ids
from ideation_space_eval.sources.ids import respelt_pairs
from ideation_space_eval.tables.accounting import DROPOUTS, NOTICES
from ideation_space_eval.tables.ground_truth import LABEL_SETS, QRELS
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.tasks.handoffs import LABELS, RESULTS
from ideation_space_eval.tasks.queries import query_ids
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output
from ideation_space_eval.workspace.files import content_digest


@step("Apply the leak rules to the {label_set} labels of {dataset}", is_quiet=True)
def make_qrels(
    out: Output,
    label_set: str,
    dataset: str,
    made_by: str,
    drop_missing: bool,
    labels: Artifact,
    corpus: Artifact,
    queries: Artifact,
    own_versions: Artifact,
) -> None:
    papers = corpus.read(PAPERS, ["paper_id", "published"])
    pairs = pq.ParquetFile(labels.folder / LABELS).read()
    pairs = respelt_pairs(pairs, papers["paper_id"], "relevance")
    kept, removed = keep_prior_work(pairs, papers, queries.read(QUERIES), own_versions.read(OWN_VERSIONS))
    is_missing = pc.field("reason") == NOT_IN_CORPUS
    notices = []
    if leaks := len(removed.filter(~is_missing)):
        notices.append(f"{counted(leaks, 'label')} left out, for a later paper or the query's own version.")
    if missing := sorted(set(removed.filter(is_missing & (pc.field("relevance") > 0))["doc_id"].to_pylist())):
        fate = (
            "They were left out."
            if drop_missing
            else "They count as missed; drop_missing = true leaves them out."
        )
        notices.append(f"The corpus lacks {len(missing):,} of the relevant papers: {_some(missing)}. {fate}")
    if not drop_missing:
        kept = pa.concat_tables([kept, removed.filter(is_missing).drop_columns("reason")])
        removed = removed.filter(~is_missing)
    out.write(QRELS, kept, label_set=label_set)
    dropouts = {"item_id": pair_ids(removed), "reason": removed["reason"]}
    out.write(DROPOUTS, dropouts, dataset=dataset, stage=f"qrels {label_set}", item="label")
    out.write(NOTICES, [{"notice": f"{dataset}, label set {label_set}: {notice}"} for notice in notices])
    if len(kept):
        content_id = content_digest(out.file(QRELS))
        out.write(
            LABEL_SETS, {"made_by": [made_by]}, label_set=label_set, dataset=dataset, content_id=content_id
        )


@step("Match the queries of {name}", is_quiet=True)
def count_unknown_queries(
    out: Output, name: str, item: str, rows: Artifact, queries: Sequence[Artifact]
) -> None:
    """Counts the rows of an imported file, of labels or results, whose query is in no dataset."""
    file = rows.folder / {"label": LABELS, "result": RESULTS}[item]
    named = pq.ParquetFile(file).read(["query_id"])["query_id"].unique().to_pylist()
    unknown = sorted(set(named).difference(*map(query_ids, queries)))
    dropouts = [{"item_id": query_id} for query_id in unknown]
    out.write(DROPOUTS, dropouts, stage=f"import {name}", item="query", reason="in no dataset")
    if unknown:
        notice = (
            f"{name}: {len(unknown):,} of its {len(named):,} queries are in no dataset: {_some(unknown)}."
        )
        out.write(NOTICES, [{"notice": notice}])


def _some(ids: Sequence[str]) -> str:
    return ", ".join([*ids[:5], "..."] if len(ids) > 5 else ids)
