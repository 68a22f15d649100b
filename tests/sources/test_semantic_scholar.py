from datetime import date

import pytest

from ideation_space_eval.config.sources import ServiceSettings
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.http import connect
from ideation_space_eval.sources.raw_store import open_store
from ideation_space_eval.sources.semantic_scholar import citations, fetch_references
from ideation_space_eval.tables.sources import PAPERS
from tests.stand_ins.faults import unharmed
from tests.stand_ins.server import Reply

pytest_plugins = ["tests.stand_ins.sample"]
TODAY = date(2026, 1, 10)


def paper(id, published=date(2020, 1, 1), **ids):
    return {"paper_id": id, "published": published} | (ids or {"arxiv_id": id})


@pytest.fixture
def fetch(sources, tmp_path, waits):
    def run(*papers, today=TODAY):
        settings, corpus = ServiceSettings(**sources.settings), PAPERS.of(papers)
        with (
            connect("It", settings.semantic_scholar_url, 0, settings) as service,
            open_store(tmp_path / "s") as store,
        ):
            fetch_references(service, store, corpus, today)
            return sorted(tuple(edge.values()) for edge in citations(store, corpus))

    return run


def test_edges_lie_within_the_corpus_whatever_is_null(sources, fetch):
    cited = ["DOI:10.1/b", None, "ARXIV:outside", "ARXIV:a", "DOI:10.1/b"]
    sources.semantic_scholar.references = {"ARXIV:a": cited, "DOI:10.1/b": None}
    sources.semantic_scholar.fail(Reply({"message": "Too Many Requests"}, 429), Reply("", 502))
    assert fetch(paper("a"), paper("b", doi="10.1/b"), paper("unknown"), paper("nameless", doi=None)) == [
        ("a", "b")
    ]


def test_only_new_papers_are_asked_for_again_and_old_ones_may_cite_them(sources, fetch):
    service = sources.semantic_scholar
    assert fetch(paper("unknown"), paper("recent", TODAY)) == []
    service.references = {"ARXIV:recent": ["ARXIV:added"], "ARXIV:added": []}
    assert fetch(paper("unknown"), paper("recent", TODAY)) == []
    assert fetch(paper("unknown"), paper("recent", TODAY), paper("added")) == [("recent", "added")]
    assert [request.json()["ids"] for request in service.requests[1:]] == [["ARXIV:recent"], ["ARXIV:added"]]


def test_a_paper_that_aged_between_two_fetches_is_asked_for_once_more(sources, fetch):
    service, papers = sources.semantic_scholar, [paper("old"), paper("recent", TODAY), paper("never", TODAY)]
    service.references = {"ARXIV:old": []}
    assert fetch(*papers) == []
    service.references["ARXIV:recent"] = ["ARXIV:old"]
    for _ in range(2):
        assert fetch(*papers, today=date(2026, 12, 1)) == [("recent", "old")]
    assert len(service.requests) == 2


def test_a_batch_that_times_out_is_split(sources, fetch):
    sources.semantic_scholar.references = {"ARXIV:a": ["ARXIV:b"], "ARXIV:b": []}
    sources.semantic_scholar.fail(*[Reply({"message": "Endpoint request timed out"}, 504)] * 6)
    assert fetch(paper("a"), paper("b")) == [("a", "b")]


def test_a_batch_with_too_many_references_is_split(sources, fetch):
    sources.semantic_scholar.references = {f"ARXIV:{id}": [None] * 4000 + ["ARXIV:a"] for id in "abcd"}
    assert fetch(*map(paper, "abcd")) == [("b", "a"), ("c", "a"), ("d", "a")]


def test_an_interrupted_fetch_resumes(sources, fetch):
    service, papers = sources.semantic_scholar, [paper(f"{number:03}") for number in range(101)]
    service.fail(unharmed, *[Reply("", 502)] * 6)
    with pytest.raises(IdeationError, match="HTTP 502"):
        fetch(*papers)
    service.requests.clear()
    fetch(*papers)
    assert [request.json()["ids"] for request in service.requests] == [["ARXIV:100"]]


def test_a_refused_key_and_a_corpus_without_ids_are_errors(sources, fetch, monkeypatch):
    monkeypatch.setenv("SEMANTIC_SCHOLAR_API_KEY", "the-key")
    sources.semantic_scholar.fail(Reply({"message": "Forbidden"}, 403))
    with pytest.raises(IdeationError, match="SEMANTIC_SCHOLAR_API_KEY"):
        fetch(paper("a"))
    assert sources.semantic_scholar.requests[0].headers["x-api-key"] == "the-key"
    with pytest.raises(IdeationError, match="no paper of the corpus has one"):
        fetch(paper("a", doi=None))
