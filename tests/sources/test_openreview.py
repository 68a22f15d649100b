import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from ideation_space_eval.config.sources import ServiceSettings, SubmissionSettings
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.openreview.fetch import Selection, draw, fetch_venue
from ideation_space_eval.sources.openreview.notes import review
from ideation_space_eval.sources.openreview.records import submission_record
from ideation_space_eval.sources.openreview.venues import find_venue
from ideation_space_eval.sources.raw_store import open_store
from tests.stand_ins.faults import cut_short, unharmed
from tests.stand_ins.openreview import CHALLENGE, CHALLENGE_PAGE, OpenReview, rate_limit
from tests.stand_ins.papers import paper_pdf, pdf_of
from tests.stand_ins.server import Reply

pytest_plugins = ["tests.stand_ins.sample"]
ABSTRACT = "We study how sparse networks learn."
FORM = {"summary": "Fine.", "rating": 6}


def submit(service, *ids, **options):
    for id in ids:
        pdf = paper_pdf(id, ABSTRACT, "Text.", [f"A. Writer. Before {id}. 2020."])
        service.submit(
            id, **{"title": f"On {id}", "abstract": ABSTRACT, "pdf": pdf, "reviews": [FORM]} | options
        )


def is_download(request):
    return request.path.endswith(("/pdf", "/attachment"))


def downloads(service):
    return [
        request.query.get("ids") or request.query["id"]
        for request in service.requests
        if is_download(request)
    ]


@pytest.fixture
def fetch(sources, tmp_path, waits):
    def run(venue="ICLR 2025", deadline=None, **selection):
        with open_store(tmp_path / "notes.sqlite") as store:
            settings = ServiceSettings(**sources.settings)
            ids = fetch_venue(store, find_venue(venue, deadline), Selection(**selection), settings)
            return {id: submission_record(store, id, tmp_path / "texts") for id in ids}

    return run


@pytest.mark.parametrize(("year", "version"), [(2023, 1), (2025, 2)])
def test_every_status_is_listed_across_pages(sources, fetch, year, version):
    sources.openreview = service = OpenReview(f"ICLR.cc/{year}/Conference", version)
    service.page_size = 2
    submit(service, "a", status="", decision="Accept (Oral)")
    submit(service, "b", status="Rejected_Submission", decision="Reject")
    submit(service, "c", status="Withdrawn_Submission")
    submit(service, "d", status="Desk_Rejected_Submission", reviews=[])
    submit(service, "e")
    service.reply("e", "Official_Comment", {"comment": "Thank you."})
    found = fetch(f"ICLR {year}")
    assert [paper["decision"] for paper in found.values()] == [
        "Accept (Oral)",
        "Reject",
        "Withdrawn",
        "Desk rejected",
        None,
    ]
    assert [len(paper["reviews"]) for paper in found.values()] == [1, 1, 1, 0, 1]
    assert found["e"]["references"] == ["A. Writer. Before e. 2020."]
    assert downloads(service) == ["a,b,c,d,e"]


def test_a_venue_given_by_id_is_found_on_either_host(sources, fetch):
    sources.openreview = OpenReview("Other.org/2021/Workshop", 1)
    submit(sources.openreview, "a")
    assert fetch("Other.org/2021/Workshop", date(2021, 5, 1))["a"]["title"] == "On a"


@pytest.mark.parametrize(
    ("form", "headings", "rating", "scores"),
    [
        (
            {
                "main_review": "1: Too slow.",
                "recommendation": "5: below",
                "technical_novelty_and_significance": "3: new",
            }
            | {"empirical_novelty_and_significance": "Not applicable", "flag_for_ethics_review": ["NO."]},
            ["main_review"],
            5,
            {"technical_novelty_and_significance": 3},
        ),
        (
            {"weaknesses": "2 issues", "rating": "8: accept", "soundness": "3 good"},
            ["weaknesses"],
            8,
            {"soundness": 3},
        ),
        (
            {"summary": "Ok.", "rating": 0, "contribution": 1, "code_of_conduct": "Yes"},
            ["summary"],
            0,
            {"contribution": 1},
        ),
        (
            {
                "critical_weaknesses": "None.",
                "unheard_of": "1. It is kept.",
                "rating": 4,
                "informativeness": 2,
            },
            ["critical_weaknesses", "unheard_of"],
            4,
            {"informativeness": 2},
        ),
    ],
    ids=["2022-2023", "2024", "2025-2026", "2027"],
)
def test_each_years_form_gives_text_and_scores(form, headings, rating, scores):
    read = review({"id": "r", "content": form})
    assert read == review({"id": "r", "content": {name: {"value": value} for name, value in form.items()}})
    assert read["text"] == "\n\n".join(f"## {name}\n\n{form[name]}" for name in headings)
    assert (read["rating"], read["scores"]) == (rating, scores)


@given(
    st.lists(st.text("abc", min_size=1, max_size=4), unique=True),
    st.integers(0, 20),
    st.integers(1, 9),
    st.integers(),
)
def test_an_id_once_drawn_stays_and_order_does_not_matter(ids, early, size, seed):
    first = draw(ids[:early], [], size, seed)
    assert (
        first == draw(reversed(ids[:early]), [], size, seed) == draw(ids[:early], [], size + 1, seed)[:size]
    )
    later = draw(ids, first, size, seed)
    assert later[: len(first)] == first
    assert len(set(later)) == min(size, len(ids))


def test_the_sample_stays_as_the_listing_grows(sources, fetch):
    submit(sources.openreview, *"abcd")
    first = fetch(sample=3)
    submit(sources.openreview, *"efghijklmnop")
    assert fetch(sample=3) == first
    assert first.keys() < fetch(sample=5).keys() != fetch(sample=5, seed=1).keys()
    assert fetch(sample=3) == first


def test_a_refresh_asks_only_for_what_can_be_new(sources, fetch):
    service = sources.openreview
    submit(service, "decided", decision="Reject")
    submit(service, "open")
    fetch()
    service.requests.clear()
    service.reply("open", "Official_Review", FORM)
    submit(service, "late")
    assert len(fetch()["open"]["reviews"]) == 2
    assert downloads(service) == ["late"]
    assert [request.query["ids"] for request in service.requests if "details" in request.query] == [
        "late,open"
    ]
    assert all("mintcdate" in request.query for request in service.requests if "sort" in request.query)


def test_a_submission_made_public_late_is_found(sources, fetch):
    submit(sources.openreview, "old", "new")
    hidden = sources.openreview.notes.pop("old")
    fetch()
    sources.openreview.notes["old"] = hidden
    assert list(fetch()) == ["new", "old"]


def test_unusable_submissions_have_their_reasons(sources, fetch):
    service = sources.openreview
    submit(service, "good", "left out", "gone")
    service.left_out_of_zips.add("left out")
    submit(service, "cut", pdf=service.pdfs.pop("gone")[:300])
    submit(service, "damaged", pdf=b"%PDF-1.4 nothing %%EOF")
    submit(service, "scan", pdf=pdf_of([[]]))
    submit(service, "none", pdf=None)
    submit(service, "stub", abstract="1")
    found = fetch(ids=(*service.notes, "typo"))
    assert {id: paper for id, paper in found.items() if isinstance(paper, str)} == {
        "cut": "the PDF is cut off or is no PDF",
        "damaged": "the PDF is damaged or locked",
        "gone": "no PDF",
        "none": "no PDF",
        "scan": "the PDF has no text",
        "stub": "the title or abstract is a placeholder",
        "typo": "the venue does not list this id",
    }
    assert downloads(service)[1:] == ["cut", "gone", "left out"]


def test_pdfs_come_singly_where_zips_are_refused(sources, fetch):
    submit(sources.openreview, *"ab")
    sources.openreview.allows_zips = False
    assert all(paper["body"] for paper in fetch().values())
    assert downloads(sources.openreview) == ["a,b", "a", "b"]


def test_a_pdf_that_the_server_fails_on_drops_out_until_it_is_mended(sources, fetch):
    service = sources.openreview
    submit(service, *"abc")
    service.fail(
        *[Reply("", 500)] * 12,
        when=lambda request: (
            is_download(request) and "b" in request.query.get("ids", request.query.get("id"))
        ),
    )
    found = fetch()
    assert found["a"]["body"] and found["c"]["body"] and found["b"] == "OpenReview failed to send the PDF"
    assert fetch()["b"]["body"]


def test_failing_downloads_are_an_outage_once_and_never_hold_up_a_venue_for_good(sources, fetch):
    submit(sources.openreview, *"abc")
    sources.openreview.fail(*[Reply("", 502)] * 48, when=is_download)
    with pytest.raises(IdeationError, match="HTTP 502.*resume"):
        fetch()
    assert set(fetch().values()) == {"OpenReview failed to send the PDF"}


def test_discussions_come_singly_where_fifty_time_out(sources, fetch):
    submit(sources.openreview, *"ab")
    sources.openreview.fail(*[Reply("", 504)] * 6, when=lambda request: "details" in request.query)
    assert [len(paper["reviews"]) for paper in fetch().values()] == [1, 1]


def test_a_pdf_that_trips_the_reader_drops_out(sources, fetch, monkeypatch):
    submit(sources.openreview, "a")
    monkeypatch.setattr("ideation_space_eval.sources.openreview.records.read_pdf", lambda pdf: [][0])
    assert fetch() == {"a": "the PDF's text cannot be read (IndexError)"}


def test_a_revision_changes_no_query_but_replaces_a_placeholder(sources, fetch):
    submit(sources.openreview, "a")
    submit(sources.openreview, "stub", abstract="1")
    first = fetch()["a"]
    for note in sources.openreview.notes.values():
        note["content"]["abstract"]["value"] = revised = f"{ABSTRACT} As the reviewers asked."
    found = fetch()
    assert (found["a"], found["stub"]["abstract"]) == (first, revised)


def test_a_pdf_past_the_limit_drops_out(sources, fetch, monkeypatch):
    monkeypatch.setattr("ideation_space_eval.sources.openreview.pdfs.MAX_PDF_BYTES", 100)
    submit(sources.openreview, *"ab")
    assert set(fetch().values()) == {"the PDF is larger than 100 MiB"}


def test_a_fetch_outlasts_a_rate_limit_an_expired_token_and_a_cut_reply(sources, fetch, waits):
    service = sources.openreview
    submit(service, *"ab")
    service.fail(cut_short, lambda _: service.tokens.clear() or rate_limit(), when=is_download)
    assert all(paper["body"] for paper in fetch().values())
    assert max(waits) == pytest.approx(3600, abs=30)
    assert sum(request.path.endswith("/login") for request in service.requests) == 2


def test_an_interrupted_fetch_repeats_no_page_and_no_pdf(sources, fetch):
    service = sources.openreview
    service.page_size = 20
    submit(service, *(f"p{number:02}" for number in range(51)))
    outage = [unharmed, *[Reply("", 502)] * 6]
    service.fail(*outage, when=lambda request: "sort" in request.query)
    service.fail(unharmed, CHALLENGE, CHALLENGE, when=is_download)
    for _ in range(2):
        with pytest.raises(IdeationError, match="resume"):
            fetch()
    assert all(paper["body"] for paper in fetch().values())
    asked = [
        json.dumps(request.query) for request in service.requests if request.query.keys() & {"sort", "ids"}
    ]
    assert {query for query in asked if asked.count(query) > 1 and "mintcdate" not in query} == {
        query for query in asked if '"after": "p19"' in query or '"pdf", "ids": "p50"' in query
    }


@pytest.mark.parametrize("challenge", [CHALLENGE, CHALLENGE_PAGE])
@pytest.mark.parametrize("when", [lambda request: request.path.endswith("/notes"), is_download])
def test_a_challenge_is_an_error_and_is_not_stored(sources, fetch, challenge, when):
    submit(sources.openreview, "a")
    sources.openreview.fail(challenge, challenge, when=when)
    with pytest.raises(IdeationError, match="challenge"):
        fetch()
    sources.openreview._faults.clear()
    assert fetch()["a"]["body"]


@pytest.mark.parametrize(
    ("environment", "cause"),
    [
        ({"OPENREVIEW_PASSWORD": "not-the-password"}, "wrong user name or password"),
        ({"OPENREVIEW_PASSWORD": ""}, "needs a login. Set OPENREVIEW_USERNAME"),
        ({"OPENREVIEW_PASSWORD": "", "OPENREVIEW_TOKEN": "not-the-token"}, "expired or invalid"),
        ({}, "lists no submissions for ICLR.cc/2025/Conference"),
    ],
)
def test_an_error_names_its_cause_and_no_secret(fetch, monkeypatch, environment, cause):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(IdeationError, match=cause) as error:
        fetch()
    assert "not-the" not in str(error.value)


def test_an_account_with_two_factors_needs_a_token(sources, fetch, monkeypatch):
    submit(sources.openreview, "a")
    sources.openreview.has_mfa = True
    with pytest.raises(IdeationError, match="two-factor.*OPENREVIEW_TOKEN"):
        fetch()
    sources.openreview.tokens.add("given")
    monkeypatch.setenv("OPENREVIEW_TOKEN", "given")
    assert list(fetch()) == ["a"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"openreview": "ICLR 2031"}, "Did you mean"),
        ({"openreview": "NeurIPS.cc/2025/Conference"}, "deadline"),
        ({"openreview": "ICLR 2025", "sample": 5, "ids": __file__}, "not both"),
        ({"files": [__file__], "sample": 5}, "Give openreview"),
    ],
)
def test_wrong_settings_are_refused_before_any_request(settings, cause):
    with pytest.raises(ValidationError, match=cause):
        SubmissionSettings(**settings)
