"""From reference lists to the weights of `best`."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ideation_space_eval.encoding.encoder import TextEncoder, input_texts
from ideation_space_eval.encoding.spec import EncoderSpec
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.retrieval.indexes import Indexes
from ideation_space_eval.tables.ground_truth import CANDIDATES
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.tasks.handoffs import LABELS
from ideation_space_eval.tasks.queries import query_ids
from ideation_space_eval.tasks.step import step
from ideation_space_eval.training.cutoff import submissions_up_to
from ideation_space_eval.training.lessons import (
    citing_papers,
    papers_lessons,
    submissions_grades,
    submissions_lessons,
)
from ideation_space_eval.training.ranker import fit_ranker
from ideation_space_eval.workspace.artifacts import Artifact, Output, read_all

RANKER = "ranker.json.gz"
FEWEST_SUBMISSIONS, MOST_SUBMISSIONS = 5, 5000  # each takes 0.7 MB while the network learns


@step("Fit the ranker", version=3)
def train_ranker(
    out: Output,
    datasets: Sequence[Indexes],
    candidates: Sequence[Artifact],
    label_files: Sequence[Artifact],
    all_own_versions: Sequence[Artifact],
    cutoff: date | None,
    encoder: EncoderSpec,
    seed: int,
) -> None:
    """Learns from these datasets and from the corpus's citing papers, up to `cutoff`."""
    search = datasets[0].search()
    assert search.graph
    papers = search.papers
    submissions = submissions_up_to(read_all([indexes.queries for indexes in datasets], QUERIES), cutoff)
    cited = _unjudged(read_all(candidates, CANDIDATES), label_files)
    grades = submissions_grades(
        cited.filter(pc.is_in(cited["query_id"], submissions["query_id"])), papers["paper_id"]
    )
    if len(grades) < FEWEST_SUBMISSIONS:
        raise IdeationError(
            f"Only {len(grades)} submissions have resolved references, no labels from a file and no deadline "
            f"after the cutoff ({cutoff or 'none'}). Name more as `submissions` under [training], or set "
            "`cutoff` there: a ranker needs some hundreds."
        )
    drawn = np.random.default_rng(seed).permutation(sorted(grades))[:MOST_SUBMISSIONS]
    grades = {query_id: grades[query_id] for query_id in drawn.tolist()}
    lessons = []
    for indexes in datasets:
        lessons += submissions_lessons(indexes.search(), query_ids(indexes.queries), grades)
    versions = read_all(all_own_versions, OWN_VERSIONS)
    citing = citing_papers(search, cutoff, versions["doc_id"], seed)
    queries, documents = (TextEncoder(out.workspace, encoder, role, True) for role in ("query", "document"))
    ranker = fit_ranker(
        papers_lessons(search, citing),
        lessons,
        search.graph,
        queries.cached,
        lambda rows: documents.cached(input_texts(search.papers_at(rows))),
        seed,
    )
    deadlines = submissions["cutoff"]
    ranker.trained_on = f"the references of {len(grades):,} submissions and {len(citing):,} papers"
    if latest := pc.max(
        pa.chunked_array([*deadlines.chunks, *papers["published"].take(citing).chunks])
    ).as_py():
        ranker.trained_on += f" up to {latest}"
    own = versions.filter(pc.field("query_id").isin(list(grades)))["doc_id"]
    ranker.training_ids = tuple(
        sorted({*grades, *own.to_pylist(), *papers["paper_id"].take(citing).to_pylist()})
    )
    ranker.save(out.folder / RANKER)


def _unjudged(cited: pa.Table, label_files: Sequence[Artifact]) -> pa.Table:
    """Submissions that a label file judges are kept for evaluation, as such labels are scarce."""
    for labels in label_files:
        judged = pq.ParquetFile(labels.folder / LABELS).read(["query_id"])["query_id"]
        cited = cited.filter(pc.invert(pc.is_in(cited["query_id"], judged)))
    return cited
