"""From raw references to the pool of candidates."""

from ideation_space_eval.encoding.stored import batches
from ideation_space_eval.ground_truth.candidates import gather
from ideation_space_eval.ground_truth.resolve import resolve
from ideation_space_eval.ground_truth.titles import TitleIndex
from ideation_space_eval.ground_truth.versions import own_versions as versions_of
from ideation_space_eval.tables.accounting import DROPOUTS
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
