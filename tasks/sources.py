"""Users' files become declared tables."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ideation_space_eval.sources.corpus import read_citations, read_papers, split_citations
from ideation_space_eval.sources.ideas import read_ideas
from ideation_space_eval.sources.labels import KEY, read_labels
from ideation_space_eval.sources.submissions import read_submissions
from ideation_space_eval.tables.accounting import DROPOUTS, NOTICES
from ideation_space_eval.tables.novelty import IDEAS
from ideation_space_eval.tables.sources import CITATIONS, PAPERS, REVIEWS, SUBMISSIONS
from ideation_space_eval.tasks.handoffs import LABELS
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output


@step("Read the corpus", version=2)
def import_papers(
    out: Output, files: Sequence[Path], no_cutoff: bool, categories: Sequence[str] = ()
) -> None:
    out.write(PAPERS, read_papers(files, not no_cutoff, categories))


@step("Read the citations")
def import_citations(out: Output, files: Sequence[Path], corpus: Artifact) -> None:
    citations = read_citations(files) if files else CITATIONS.of()
    edges, dropped = split_citations(citations, corpus.read(PAPERS, ["paper_id"])["paper_id"])
    out.write(CITATIONS, edges)
    out.write(DROPOUTS, dropped, stage="import", item="citation")


@step("Read the submissions of {dataset}", version=2)
def import_submissions(
    out: Output, dataset: str, files: Sequence[Path], deadline: date | None, no_cutoff: bool
) -> None:
    submissions, reviews = read_submissions(files, deadline, not no_cutoff)
    if no_cutoff:
        submissions = _undated(out, dataset, submissions, "deadline")
    out.write(SUBMISSIONS, submissions, dataset=dataset)
    out.write(REVIEWS, reviews)


@step("Read the ideas of {dataset}", version=2)
def import_ideas(
    out: Output, dataset: str, files: Sequence[Path], cutoff: date | None, no_cutoff: bool
) -> None:
    ideas = read_ideas(files, cutoff, not no_cutoff)
    out.write(IDEAS, _undated(out, dataset, ideas, "date") if no_cutoff else ideas, dataset=dataset)


@step("Read the labels of {label_set}")
def import_labels(out: Output, label_set: str, files: Sequence[Path]) -> None:
    """The labels are not published as read: the leak rules come first."""
    labels = read_labels(files).sort_by([(name, "ascending") for name in KEY])
    pq.write_table(labels, out.folder / LABELS, compression="zstd")


def _undated(out: Output, dataset: str, rows: pa.Table, column: str) -> pa.Table:
    """A stray date would otherwise hide from its query every paper that is later, or has no date."""
    if n_dated := len(rows) - rows[column].null_count:
        notice = f"{dataset}: no_cutoff is set, so the {column} of {n_dated:,} of its rows is ignored."
        out.write(NOTICES, [{"notice": notice}])
    return rows.drop_columns(column)
