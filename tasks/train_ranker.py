"""From submissions' references to the weights of `best`."""

from collections.abc import Sequence

import pyarrow.compute as pc
import pyarrow.parquet as pq

from ideation_space_eval.encoding.encoder import TextEncoder, input_texts
from ideation_space_eval.encoding.spec import EncoderSpec
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.retrieval.indexes import Indexes
from ideation_space_eval.tables.ground_truth import CANDIDATES
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.tasks.queries import query_ids
from ideation_space_eval.tasks.step import step
from ideation_space_eval.training.ranker import HELD_OUT_EVERY, fit_ranker, grade, grades_by_query, lessons_of
from ideation_space_eval.workspace.artifacts import Artifact, Output, read_all

RANKER = "ranker.json.gz"


@step("Fit the ranker")
def train_ranker(
    out: Output,
    datasets: Sequence[Indexes],
    candidates: Sequence[Artifact],
    label_files: Sequence[Artifact],
    encoder: EncoderSpec,
    seed: int,
) -> None:
    """Submissions that a label file judges are kept for evaluation, as such labels are scarce."""
    cited = read_all(candidates, CANDIDATES)
    for labels in label_files:
        judged = pq.ParquetFile(labels.folder / "labels.parquet").read(["query_id"])["query_id"]
        cited = cited.filter(pc.invert(pc.is_in(cited["query_id"], judged)))
    papers = datasets[0].corpus.read(PAPERS, ["paper_id", "title", "abstract"])
    grades = grades_by_query(cited, grade(cited), papers["paper_id"])
    if len(grades) < HELD_OUT_EVERY:
        raise IdeationError(
            f"Only {len(grades)} submissions have resolved references and no labels from a file. Name more "
            "as `submissions` under [training]: a ranker needs some hundreds."
        )
    lessons = []
    for indexes in datasets:
        lessons += lessons_of(indexes.search(), query_ids(indexes.queries), grades)
    queries, documents = (TextEncoder(out.workspace, encoder, role, True) for role in ("query", "document"))
    ranker = fit_ranker(
        lessons, queries.cached, lambda rows: documents.cached(input_texts(papers.take(rows))), seed
    )
    is_fitted = pc.field("query_id").isin(list(grades))
    versions = read_all([indexes.own_versions for indexes in datasets], OWN_VERSIONS).filter(is_fitted)
    latest = pc.max(read_all([indexes.queries for indexes in datasets], QUERIES)["cutoff"]).as_py()
    ranker.trained_on = f"the references of {len(grades):,} submissions" + f" up to {latest}" * bool(latest)
    ranker.training_ids = tuple(sorted({*grades, *versions["doc_id"].to_pylist()}))
    ranker.save(out.folder / RANKER)
