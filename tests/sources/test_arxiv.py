from datetime import date

import pytest

from ideation_space_eval.config.sources import ServiceSettings
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.arxiv import author_names, harvest, papers
from ideation_space_eval.sources.arxiv_categories import oai_set
from ideation_space_eval.sources.http import connect
from ideation_space_eval.sources.raw_store import finished, open_store
from tests.stand_ins.faults import cut_short, unharmed
from tests.stand_ins.server import Reply

pytest_plugins = ["tests.stand_ins.sample"]


@pytest.fixture
def arxiv(sources):
    sources.arxiv.page_size = 2
    for day in range(1, 6):
        sources.arxiv.publish(f"2401.0000{day}", f"Paper {day}", "Text.", [f"2024-01-0{day}"])
    return sources.arxiv


@pytest.fixture
def fetch(sources, tmp_path, waits):
    def run(*categories):
        settings = ServiceSettings(**sources.settings)
        for category in categories:
            with (
                connect("arXiv", settings.arxiv_url, 0, settings) as service,
                open_store(tmp_path / category) as store,
            ):
                harvest(service, store, category)
                store.finish()
        found = list(papers([finished(tmp_path / category) for category in categories]))
        assert len({paper["paper_id"] for paper in found}) == len(found)
        return {paper["paper_id"].removeprefix("arxiv:"): paper for paper in found}

    return run


def test_papers_are_dated_by_version_one_and_listed_once(arxiv, fetch):
    sets = ["cs:cs:LG", "stat:stat:ML"]
    arxiv.publish("2409.10000", "Revised\n  <late>", "Text.", ["2024-09-02", "2025-03-01"], sets=sets)
    arxiv.publish("cs/0601001", "Old style", "Text.", ["2006-01-02"])
    found = fetch("cs.LG", "stat.ML")
    assert len(found) == 7
    assert (found["2409.10000"]["published"], found["2409.10000"]["title"]) == (
        date(2024, 9, 2),
        "Revised <late>",
    )
    assert found["cs/0601001"]["published"] == date(2006, 1, 2)


def test_a_control_character_does_not_make_its_page_unreadable(arxiv, fetch):
    arxiv.publish("2401.00009", "Pasted", "From a\x0c PDF.", ["2024-01-09"])
    assert fetch("cs.LG")["2401.00009"]["abstract"] == "From a PDF."


def test_a_damaged_store_is_named(arxiv, fetch, tmp_path):
    fetch("cs.LG")
    whole = (tmp_path / "cs.LG").read_bytes()
    (tmp_path / "cs.LG").write_bytes(whole[:4096].ljust(len(whole), b"\xff"))  # its schema still reads
    with pytest.raises(IdeationError, match="cs.LG cannot be used"):
        fetch("cs.LG")


def test_a_refresh_brings_changes_and_deletions_only(arxiv, fetch):
    first = fetch("cs.LG")
    arxiv.requests.clear()
    assert fetch("cs.LG") == first
    assert [request.query["from"] for request in arxiv.requests] == [arxiv.today]
    arxiv.publish("2401.00001", "Retitled", "Text.", ["2024-01-01", arxiv.today])
    arxiv.delete("2401.00002")
    assert [paper["title"] for paper in fetch("cs.LG").values()] == [
        "Retitled",
        "Paper 3",
        "Paper 4",
        "Paper 5",
    ]


def test_passing_faults_lose_nothing(arxiv, fetch, waits):
    busy, limited = Reply("Busy", 503, {"Retry-After": "20"}), Reply("Rate exceeded.", 429)
    arxiv.fail(
        unharmed,
        busy,
        limited,
        cut_short,
        Reply("<html>Maintenance</html>"),
        arxiv.error("badResumptionToken"),
    )
    assert len(fetch("cs.LG")) == 5
    assert waits[0] == 20


@pytest.mark.parametrize(("day", "resumes_by"), [("2026-01-10", "resumptionToken"), ("2026-01-11", "from")])
def test_an_interrupted_harvest_resumes_even_after_its_token_expired(arxiv, fetch, tmp_path, day, resumes_by):
    arxiv.fail(unharmed, unharmed, *[Reply("", 500)] * 6)
    with pytest.raises(IdeationError, match="resume"):
        fetch("cs.LG")
    assert finished(tmp_path / "cs.LG") is None
    arxiv.requests.clear()
    arxiv.today = day
    assert len(fetch("cs.LG")) == 5
    assert resumes_by in arxiv.requests[-1].query
    assert len(arxiv.requests) <= 2


def test_an_unfinished_refresh_is_not_seen(arxiv, fetch, tmp_path):
    fetch("cs.LG")
    for number in range(3):
        arxiv.publish(f"2601.0000{number}", "New", "Text.", [arxiv.today])
    arxiv.fail(unharmed, *[Reply("", 500)] * 6)
    with pytest.raises(IdeationError):
        fetch("cs.LG")
    assert len(list(papers([finished(tmp_path / "cs.LG")]))) == 5


def test_an_empty_category_and_a_refusal_are_errors(arxiv, fetch):
    with pytest.raises(IdeationError, match="no papers in 'cs.XX'"):
        fetch("cs.XX")
    arxiv.fail(arxiv.error("badArgument"), Reply("<feed/>", 400))
    for cause in ("badArgument", "HTTP 400"):
        with pytest.raises(IdeationError, match=cause):
            fetch("cs.LG")


def test_categories_name_their_sets():
    assert list(map(oai_set, ["cs", "stat.ML", "hep-th"])) == ["cs", "stat:stat:ML", "physics:hep-th"]
    with pytest.raises(IdeationError, match="Unknown arXiv category"):
        oai_set("LG")


def test_authors_lose_tex_and_affiliations():
    line = r"J\"{u}rgen Mart\'{\i}n (1), A.~Fran\c{c}ois (2), and Li Wu ((1) Here, There (2) Elsewhere)"
    assert author_names(line) == ["Jürgen Martín", "A. François", "Li Wu"]
