"""Real replies and PDFs, replayed through the stand-ins."""

import json
import lzma
import re
from datetime import date

import pytest

from ideation_space_eval.config.sources import ServiceSettings
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources import arxiv, semantic_scholar
from ideation_space_eval.sources.http import connect
from ideation_space_eval.sources.openreview.fetch import Selection, fetch_venue
from ideation_space_eval.sources.openreview.notes import decision
from ideation_space_eval.sources.openreview.records import submission_record
from ideation_space_eval.sources.openreview.venues import find_venue
from ideation_space_eval.sources.pdf import read_pdf, read_title_and_abstract
from ideation_space_eval.sources.raw_store import finished, open_store
from ideation_space_eval.tables.sources import PAPERS
from tests.stand_ins.openreview import OpenReview
from tests.stand_ins.papers import paper_pdf
from tests.stand_ins.server import Reply

pytest_plugins = ["tests.stand_ins.sample"]
ABSTRACT = "The recording holds no abstract."


def lines(path):
    with lzma.open(path) as file:
        return [json.loads(line) for line in file]


@pytest.fixture
def recorded(shared):
    return lambda name, status=200: Reply((shared / "api-replies" / name).read_bytes(), status)


@pytest.fixture
def store(tmp_path, waits):
    with open_store(tmp_path / "store") as opened:
        yield opened


@pytest.mark.parametrize(
    ("year", "file", "count"),
    [(2023, "v1_reviews", 184), (2024, "v2_reviews", 361), (2026, "v2_forums", 384)],
)
def test_reviews_agree_with_an_independent_conversion(shared, sources, store, tmp_path, year, file, count):
    sources.openreview = service = OpenReview(f"ICLR.cc/{year}/Conference", int(file[1]))
    for forum in lines(shared / "openreview" / f"iclr{year}_{file}.jsonl.xz"):
        id, replies = (forum["id"], forum["replies"]) if year == 2026 else (forum[0]["forum"], forum)
        service.submit(id, "Title", ABSTRACT, paper_pdf("Title", ABSTRACT, "", []))
        service.replies[id] = replies
    ids = fetch_venue(store, find_venue(f"ICLR {year}"), Selection(), ServiceSettings(**sources.settings))
    found = {
        review["id"]: review for id in ids for review in submission_record(store, id, tmp_path)["reviews"]
    }
    assert len(found) == count
    papers = lines(shared / "submissions" / f"iclr{year}.jsonl.xz")
    known = [review for paper in papers for review in paper["reviews"] if review["id"] in found]
    assert len(known) > 100
    for review in known:
        ours = found[review["id"]]
        assert all(ours[name] == review[name] for name in ("rating", "confidence", "scores"))
        assert set(review["text"].split()) <= set(ours["text"].split())


def test_openreviews_errors_and_statuses_are_understood(recorded, sources, store, capsys):
    limit, challenge = (
        recorded("openreview/429-pdf-limit.json", 429),
        recorded("openreview/403-challenge.json", 403),
    )
    sources.openreview.fail(limit, challenge, when=lambda request: request.method == "GET")
    with pytest.raises(IdeationError, match="browser challenge"):
        fetch_venue(store, find_venue("ICLR 2027"), Selection(), ServiceSettings(**sources.settings))
    assert "rate limit" in capsys.readouterr().err
    notes = json.loads(recorded("openreview/v2-search-iclr2027.json").body)["notes"]
    assert list(map(decision, notes)) == ["Desk rejected", None]


def test_an_arxiv_record_is_dated_by_its_first_version(recorded, sources, store):
    # The only recording in arXivRaw answers GetRecord, whose record is that of a list.
    sources.arxiv.fail(
        Reply(recorded("arxiv/oai-old-getrecord-arxivraw.xml").body.replace(b"GetRecord", b"ListRecords"))
    )
    with connect("arXiv", sources.settings["arxiv_url"], 0, ServiceSettings()) as service:
        arxiv.harvest(service, store, "cond-mat")
    store.finish()
    (paper,) = arxiv.papers([finished(store.path)])
    assert (paper["paper_id"], paper["published"]) == ("arxiv:1810.09584", date(2018, 10, 22))
    assert [name.split()[-1] for name in paper["authors"]][2:] == ["Neri", "Roldán"]


def test_a_batch_with_a_null_entry_is_stored_in_order(recorded, sources, store):
    sources.semantic_scholar.fail(recorded("semanticscholar/batch-null-entry.json"))
    papers = PAPERS.of([{"paper_id": id, "doi": id} for id in "abcd"])
    with connect("It", sources.settings["semantic_scholar_url"], 0, ServiceSettings()) as service:
        semantic_scholar.fetch_references(service, store, papers, date.today())
    assert [body == "null" for _, body in store.items("paper")] == [True, False, False, False]
    assert list(semantic_scholar.citations(store, papers)) == []


@pytest.mark.parametrize(
    ("id", "entries", "title_words"),
    [("0wSlFpMsGb", 63, 11), ("BklSv34KvB", 23, 13), ("FPLNSx1jmL", 16, 7), ("odjMSBSWRt", 65, 8)],
)
def test_real_pdfs_give_body_and_whole_entries(shared, id, entries, title_words):
    pdf = (shared / "openreview" / "pdfs" / f"{id}.pdf").read_bytes()
    body, references = read_pdf(pdf)
    assert len(references) == entries
    assert sum(not re.search(r"(19|20)\d\d", entry) for entry in references) <= 1  # one is printed without
    assert all(entry[0].isupper() and entry.endswith(".") for entry in references)
    assert "1 introduction" in body.lower().split("\n")
    assert not re.search(r"as a conference paper|\b0\d\d 0\d\d\b", " ".join([body, *references]))
    title, abstract = read_title_and_abstract(pdf)
    assert len(title.split()) == title_words
    assert 80 < len(abstract.split()) < 300
