"""From raw references to the pool of candidates and its evidence labels."""

import pyarrow.compute as pc
import pyarrow.parquet as pq

from ideation_space_eval.encoding.stored import batches
from ideation_space_eval.ground_truth.candidates import gather
from ideation_space_eval.ground_truth.resolve import resolve
from ideation_space_eval.ground_truth.titles import TitleIndex
from ideation_space_eval.ground_truth.versions import own_versions as versions_of
from ideation_space_eval.progress import counted
from ideation_space_eval.tables.accounting import DROPOUTS, NOTICES
from ideation_space_eval.tables.ground_truth import CANDIDATES, SUBMISSION_REFERENCES
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.tables.sources import PAPERS, REVIEWS, SUBMISSIONS
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output


@step("Index the titles", version=2)
def index_titles(out: Output, corpus: Artifact) -> None:
    TitleIndex.build(batches(corpus.file(PAPERS), PAPERS.schema.names)).save(out.folder)


@step("Find the own versions of {dataset}", version=4)
def find_own_versions(
    out: Output, dataset: str, corpus: Artifact, titles: Artifact, queries: Artifact
) -> None:
    abstracts = (batch["abstract"] for batch in batches(corpus.file(PAPERS), ["abstract"]))
    out.write(OWN_VERSIONS, versions_of(queries.read(QUERIES), TitleIndex.load(titles.folder), abstracts))


@step("Resolve the references of {dataset}", version=2)
def resolve_references(
    out: Output, dataset: str, corpus: Artifact, titles: Artifact, submissions: Artifact
) -> None:
    lists = submissions.read(SUBMISSIONS, ["submission_id", "reference_list"])
    references = resolve(lists, TitleIndex.load(titles.folder))
    out.write(SUBMISSION_REFERENCES, references)
    unresolved = references.filter(references["paper_id"].is_null()).to_pylist()
    out.write(
        DROPOUTS,
        [{"item_id": f"{row['submission_id']} {row['position']}"} for row in unresolved],
        dataset=dataset,
        stage="resolve",
        item="reference",
        reason="not found in the corpus",
    )


@step("Gather the candidates of {dataset}", version=4)
def gather_candidates(
    out: Output,
    dataset: str,
    corpus: Artifact,
    titles: Artifact,
    submissions: Artifact,
    references: Artifact,
    own_versions: Artifact,
) -> None:
    candidates, dropouts = gather(
        submissions.read(SUBMISSIONS),
        submissions.read(REVIEWS),
        references.read(SUBMISSION_REFERENCES),
        own_versions.read(OWN_VERSIONS),
        TitleIndex.load(titles.folder),
    )
    out.write(CANDIDATES, candidates)
    out.write(DROPOUTS, dropouts)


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
    pq.write_table(labels, out.folder / "labels.parquet")
    cited = pool.select(["query_id"]).filter(pc.greater(pc.list_value_length(pool["passages"]), 0))
    if count := len(pool["query_id"].unique()) - len(cited["query_id"].unique()):
        notice = (
            f"In {dataset}, {counted(count, 'submission has', 'submissions have')} no body, or none that "
            f"cites a candidate. {'Its' if count == 1 else 'Their'} evidence labels rest on reviews and "
            "dates, and are much less reliable."
        )
        out.write(NOTICES, [{"notice": notice}])
