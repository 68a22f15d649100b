"""The corpus, citations and submissions, from files or from a service.

A service's replies go to `raw/`, and from there to an ordinary file that is read as a user's would be.
With `refresh`, what is new is fetched. Without it, a fetch that has finished before is not repeated.
"""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq
from prefect import task
from prefect.cache_policies import NO_CACHE

from ideation_space_eval.config.sources import CorpusSettings, ServiceSettings, SubmissionSettings
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import progress, say
from ideation_space_eval.sources import arxiv, semantic_scholar
from ideation_space_eval.sources.http import connect
from ideation_space_eval.sources.id_lists import read_ids
from ideation_space_eval.sources.openreview.fetch import Selection, fetch_venue
from ideation_space_eval.sources.openreview.records import submission_record
from ideation_space_eval.sources.openreview.venues import Venue, find_venue
from ideation_space_eval.sources.raw_store import Snapshot, finished, open_store
from ideation_space_eval.tables.accounting import DROPOUTS, NOTICES
from ideation_space_eval.tables.sources import CITATIONS, PAPERS
from ideation_space_eval.tasks.sources import import_citations, import_papers, import_submissions
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output, key_of
from ideation_space_eval.workspace.layout import Workspace

# Not named as tables are, or they would be published beside what is read from them.
PAPERS_FILE, CITATIONS_FILE, SUBMISSIONS_FILE = (
    "arxiv.parquet",
    "semantic_scholar.parquet",
    "openreview.jsonl",
)
PDF_TEXT_VERSION = 1  # raise it when the same PDF would give another text


def load_papers(
    workspace: Workspace, corpus: CorpusSettings, services: ServiceSettings, refresh: bool
) -> Artifact:
    if corpus.files:
        return import_papers(workspace, corpus.files, corpus.no_cutoff, corpus.arxiv)
    stores = {category: workspace.raw / "arxiv" / f"{category}.sqlite" for category in sorted(corpus.arxiv)}
    if due := {category: path for category, path in stores.items() if refresh or not finished(path)}:
        fetch_arxiv(due, services)
    file = write_papers(workspace, [_snapshot(path) for path in stores.values()]).folder / PAPERS_FILE
    return import_papers(workspace, [file], corpus.no_cutoff)


def load_citations(
    workspace: Workspace, settings: CorpusSettings, services: ServiceSettings, corpus: Artifact, refresh: bool
) -> Artifact:
    files = list(settings.citations)
    if settings.semantic_scholar:
        path = workspace.raw / "semantic_scholar" / "references.sqlite"
        if refresh or not finished(path, corpus.content_id):
            fetch_semantic_scholar(path, corpus, services)
        files += write_citations(workspace, _snapshot(path, corpus.content_id), corpus).folder.glob(
            CITATIONS_FILE
        )
    return import_citations(workspace, files, corpus)


def load_submissions(
    workspace: Workspace,
    dataset: str,
    settings: SubmissionSettings,
    services: ServiceSettings,
    no_cutoff: bool,
    refresh: bool,
) -> list[Artifact]:
    """The submissions with their reviews and, for a venue, what dropped out on the way."""
    if not settings.openreview:
        return [import_submissions(workspace, dataset, settings.files, settings.deadline, no_cutoff)]
    venue = find_venue(settings.openreview, settings.deadline)
    ids = tuple(sorted(read_ids(settings.ids))) if settings.ids else ()
    selection = Selection(ids, settings.sample, settings.seed)
    path = workspace.raw / "openreview" / quote(venue.id.replace("/", "_")) / "notes.sqlite"
    if refresh or not finished(path, key_of(selection)):
        fetch_openreview(path, venue, selection, services)
    written = write_submissions(workspace, dataset, _snapshot(path, key_of(selection)))
    file = written.folder / SUBMISSIONS_FILE
    return [import_submissions(workspace, dataset, [file], venue.deadline, no_cutoff), written]


@task(task_run_name="Fetch papers from arXiv", cache_policy=NO_CACHE)
def fetch_arxiv(stores: dict[str, Path], services: ServiceSettings) -> None:
    with connect("arXiv", services.arxiv_url, services.arxiv_pause_s, services) as service:
        for category, path in stores.items():
            say(f"Fetching {category} from arXiv")
            with open_store(path) as store:
                arxiv.harvest(service, store, category)
                store.finish()


@task(task_run_name="Fetch citations from Semantic Scholar", cache_policy=NO_CACHE)
def fetch_semantic_scholar(path: Path, corpus: Artifact, services: ServiceSettings) -> None:
    say("Fetching citations from Semantic Scholar")
    url, pause_s = services.semantic_scholar_url, services.semantic_scholar_pause_s
    with connect("Semantic Scholar", url, pause_s, services) as service, open_store(path) as store:
        papers = corpus.read(PAPERS, semantic_scholar.COLUMNS)
        semantic_scholar.fetch_references(service, store, papers, datetime.now(UTC).date())
        store.finish(corpus.content_id)


@task(task_run_name="Fetch {venue.id} from OpenReview", cache_policy=NO_CACHE)
def fetch_openreview(path: Path, venue: Venue, selection: Selection, services: ServiceSettings) -> None:
    say(f"Fetching {venue.id} from OpenReview")
    with open_store(path) as store:
        store.finish(key_of(selection), fetch_venue(store, venue, selection, services))


@step("Convert arXiv's records")
def write_papers(out: Output, snapshots: Sequence[Snapshot]) -> None:
    _write_rows(out.folder / PAPERS_FILE, PAPERS.schema, arxiv.papers(snapshots))


@step("Convert Semantic Scholar's reference lists")
def write_citations(out: Output, snapshot: Snapshot, corpus: Artifact) -> None:
    with open_store(snapshot) as store:
        edges = semantic_scholar.citations(store, corpus.read(PAPERS, semantic_scholar.COLUMNS))
        if not _write_rows(out.folder / CITATIONS_FILE, CITATIONS.schema, edges):
            say("Semantic Scholar knows of no citation between two papers of the corpus.")
            (out.folder / CITATIONS_FILE).unlink()


@step("Read the PDFs and reviews of {dataset}", version=PDF_TEXT_VERSION)
def write_submissions(out: Output, dataset: str, snapshot: Snapshot) -> None:
    pdf_texts = out.workspace.cache / f"pdf_text-{PDF_TEXT_VERSION}"
    dropped, unreferenced = [], 0
    with (
        open_store(snapshot) as store,
        (out.folder / SUBMISSIONS_FILE).open("w", newline="\n") as file,
        progress("PDFs", len(snapshot.ids)) as advance,
    ):
        for id in snapshot.ids:
            record = submission_record(store, id, pdf_texts)
            if isinstance(record, str):
                dropped.append({"item_id": id, "reason": record})
            else:
                print(json.dumps(record, sort_keys=True), file=file)
                unreferenced += not record["references"]
            advance(1)
    if len(dropped) == len(snapshot.ids):
        reasons = "; ".join(sorted({row["reason"] for row in dropped}))
        raise IdeationError(
            f"No submission of {dataset} can be used ({reasons}). "
            "Draw others, or ask again later with `ideation rebuild-ground-truth`."
        )
    out.write(DROPOUTS, dropped, dataset=dataset, stage="fetch", item="submission")
    notice = f"No reference list was found in {unreferenced:,} of the PDFs of {dataset}."
    out.write(NOTICES, [{"notice": notice}] if unreferenced else [])


def _snapshot(path: Path, fetch: str = "") -> Snapshot:
    snapshot = finished(path, fetch)
    assert snapshot, "A fetch either finishes or raises."
    return snapshot


def _write_rows(path: Path, schema: pa.Schema, rows: Iterator[dict[str, Any]]) -> int:
    written = 0
    with pq.ParquetWriter(path, schema, compression="zstd") as file, progress("Rows") as advance:
        while batch := list(islice(rows, 20_000)):
            file.write_table(pa.Table.from_pylist(batch, schema))
            written += len(batch)
            advance(len(batch))
    return written
