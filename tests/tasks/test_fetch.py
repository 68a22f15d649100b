from datetime import date

import pytest
from prefect import flow

from ideation_space_eval.config import load_config
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.openreview import records
from ideation_space_eval.tables.accounting import DROPOUTS, NOTICES
from ideation_space_eval.tables.sources import CITATIONS, PAPERS, REVIEWS, SUBMISSIONS
from ideation_space_eval.tasks.fetch import load_citations, load_papers, load_submissions
from ideation_space_eval.workspace.layout import Workspace
from tests.stand_ins.openreview import PASSWORD
from tests.stand_ins.papers import paper_pdf
from tests.stand_ins.sample import SAMPLE, sample_records

pytest_plugins = ["tests.stand_ins.sample"]
LIVE = """
[corpus]
arxiv = ["cs.LG", "cs.CL"]
semantic_scholar = true
[submissions.iclr]
openreview = "ICLR 2025"
"""
ABSTRACT = "We study how sparse networks learn."


@pytest.fixture
def load(sample_sources, tmp_path, prefect_server):
    @flow
    def run(refresh, toml=LIVE):
        workspace = Workspace(tmp_path)
        workspace.config.write_text(toml + sample_sources.toml)
        config = load_config(workspace.config)
        corpus = load_papers(workspace, config.corpus, config.services, refresh)
        citations = load_citations(workspace, config.corpus, config.services, corpus, refresh)
        settings = config.submissions["iclr"]
        return (
            corpus,
            citations,
            *load_submissions(workspace, "iclr", settings, config.services, False, refresh),
        )

    return run


def test_the_services_give_what_the_samples_files_give(load, sample_sources):
    files = f"""
    [corpus]
    files = ['{SAMPLE / "papers.jsonl"}']
    citations = ['{SAMPLE / "citations.csv"}']
    [submissions.iclr]
    files = ['{SAMPLE / "submissions.jsonl"}']
    """
    read = load(True, files)
    assert not sample_sources.requests
    fetched = load(False)
    for place, table, columns in [
        (0, PAPERS, ["title", "abstract", "published", "authors"]),
        (2, SUBMISSIONS, ["submission_id", "title", "abstract", "decision", "reference_list"]),
        (2, REVIEWS, ["submission_id", "review_id", "rating", "confidence"]),
    ]:
        assert fetched[place].read(table, columns) == read[place].read(table, columns)
    edges = [
        {end: sample_sources.paper_ids[id] for end, id in edge.items()}
        for edge in read[1].read(CITATIONS).to_pylist()
    ]
    assert fetched[1].read(CITATIONS) == CITATIONS.of(edges)
    assert set(fetched[2].read(SUBMISSIONS)["deadline"].to_pylist()) == {date(2024, 10, 1)}


def test_an_unchanged_source_changes_nothing_and_a_run_needs_no_service(
    load, sample_sources, tmp_path, monkeypatch
):
    def stored():
        return {path: path.read_bytes() for path in (tmp_path / "raw").rglob("*") if path.is_file()}

    first, raw = load(True), stored()
    sample_sources.arxiv.today = "2026-01-17"
    assert load(True) == first
    assert {path: len(body) for path, body in stored().items()} == {
        path: len(body) for path, body in raw.items()
    }
    assert not any(PASSWORD.encode() in body or b"secret-token" in body for body in raw.values())
    asked = len(sample_sources.requests)
    monkeypatch.delenv("OPENREVIEW_PASSWORD")
    assert load(False) == first
    assert len(sample_sources.requests) == asked


def test_a_refresh_reads_only_new_pdfs_and_accounts_for_what_it_leaves_out(load, sample_sources, monkeypatch):
    load(True)
    read, read_pdf = [], records.read_pdf
    monkeypatch.setattr(records, "read_pdf", lambda pdf: read.append(pdf) or read_pdf(pdf))
    form = {"main_review": "New.", "technical_novelty_and_significance": "3: somewhat new"}
    sample_sources.openreview.submit("late", "Late", ABSTRACT, paper_pdf("Late", ABSTRACT, "", []), [form])
    sample_sources.openreview.submit("bare", "Bare", ABSTRACT, None)
    *_, submissions, rest = load(True)
    assert len(read) == 1
    assert len(submissions.read(SUBMISSIONS)) == len(sample_records("submissions")) + 1
    assert submissions.read(REVIEWS)["novelty"].drop_null().to_pylist() == [3]
    assert rest.read(DROPOUTS, ["item_id", "reason"]).to_pylist() == [{"item_id": "bare", "reason": "no PDF"}]
    assert "No reference list was found in 1" in rest.read(NOTICES)["notice"][0].as_py()


def test_a_benchmark_is_never_empty(load, sample_sources, tmp_path):
    (tmp_path / "ids.txt").write_text("tour-01\ntypo\n")
    sample_sources.openreview.pdfs.clear()
    with pytest.raises(
        IdeationError, match="No submission of iclr can be used .no PDF; the venue does not list"
    ):
        load(False, LIVE + 'ids = "ids.txt"\n')
