from datetime import date

import pytest

from ideation_space_eval.ground_truth.candidates import gather
from ideation_space_eval.ground_truth.evidence import evidence_labels, relevance_probabilities
from ideation_space_eval.ground_truth.resolve import resolve
from ideation_space_eval.tables.queries import OWN_VERSIONS
from ideation_space_eval.tables.sources import PAPERS, REVIEWS, SUBMISSIONS
from tests.ground_truth.papers import index_of, paper

CORPUS = [
    paper("wren", "WREN: Denoising for Tidal Forecasts", ["Ana Voss"], 2022),
    paper("tool", "A Stochastic Optimiser with Clipped Steps", ["Tom Hale"], 2012),
    paper("late", "Tides After the Deadline Passed", ["Jo Park"], 2024),
    paper("own", "Our Own Earlier Tidal Preprint", ["Kim Soto"], 2022),
    paper("missed", "Harmonic Models of Storm Surges", ["Ida Brandt"], 2021, arxiv_id="2106.00010"),
    paper("coined", "SurgeNet: Learning Floods", ["Raj Patil"], 2021),
    paper("phrase", "Generalisation in Tidal Models", ["Li Okoro"], 2021),
]
INDEX = index_of(CORPUS)
REFERENCES = [f"{p['authors'][0]}. {p['title']}. {p['published'].year}." for p in (*CORPUS[:4], CORPUS[0])]
BODY = """# 2 Related work
Closest to our work is the method of Voss (2022), who proposed denoising. However, it fails in storms.
# 4 Experiments
We compare with WREN (Voss, 2022). Training uses a common optimiser (Hale, 2012)."""


def submitted(body=BODY, references=REFERENCES[:4], deadline=date(2023, 1, 1)):
    row = {"submission_id": "q", "title": "Q", "abstract": "", "body": body, "reference_list": references}
    return SUBMISSIONS.of([row | {"deadline": deadline}], dataset="d")


def gathered(submissions, *reviews):
    rows = [{"submission_id": "q", "review_id": str(n), "text": text} for n, text in enumerate(reviews)]
    own = OWN_VERSIONS.of([{"query_id": "q", "doc_id": "own"}])
    return gather(submissions, REVIEWS.of(rows), resolve(submissions, INDEX), own, INDEX)


def test_what_is_no_prior_work_drops_out_with_its_reason():
    candidates, dropouts = gathered(submitted(references=REFERENCES), "Fine.")
    assert candidates["doc_id"].to_pylist() == ["tool", "wren"]
    assert {row["item_id"]: row["reason"] for row in dropouts.to_pylist()} == {
        "q 2": "dated after the deadline",
        "q 3": "the submission's own version",
        "q 4": "repeats an earlier reference",
    }


def test_a_reference_that_is_listed_twice_keeps_its_passages():
    candidates, _ = gathered(submitted(references=REFERENCES))
    assert [len(found) for found in candidates["passages"].to_pylist()] == [1, 2]


def test_without_a_deadline_nothing_is_too_late():
    assert "late" in gathered(submitted(deadline=None))[0]["doc_id"].to_pylist()


@pytest.mark.parametrize(
    ("references", "reason"),
    [(None, "no references"), (["Nobody."], "no reference is prior work in the corpus")],
)
def test_a_submission_without_candidates_drops_out(references, reason):
    submissions = submitted(references=references)
    candidates, dropouts = gathered(submissions)
    assert dropouts.select(["item", "reason"]).to_pylist() == [{"item": "submission", "reason": reason}]
    assert len(evidence_labels(candidates, submissions, PAPERS.of(CORPUS))) == 0


@pytest.mark.parametrize(
    ("review", "expected"),
    [
        ("This is WREN again.", {"wren": 1}),
        ("Voss (2022) did this.", {"wren": 1}),
        ('Compare with "Harmonic models of storm surges".', {"missed": 1}),
        ("See arxiv.org/abs/2106.00010v2 too.", {"missed": 1}),
        ("Why not SurgeNet?", {"coined": 1}),
        ("It repeats [1].\n[1] Brandt, I. Harmonic Models of Storm Surges. 2021.", {"missed": 2}),
        ("It studies (i) speed and (ii) generalisation in tidal models. A wren is a bird.", {}),
        ("See Our Own Earlier Tidal Preprint, or “Tides After the Deadline Passed”.", {}),
    ],
)
def test_reviews_name_cited_and_uncited_papers(review, expected):
    rows = gathered(submitted(), review)[0].to_pylist()
    assert {row["doc_id"]: len(row["review_sentences"]) for row in rows if row["n_reviews"]} == expected
    assert {row["doc_id"] for row in rows if not row["is_cited"]} == expected.keys() - {"wren"}


@pytest.mark.parametrize("deadline", [date(2023, 1, 1), None])
@pytest.mark.parametrize(("body", "reviews"), [(BODY, []), (None, ["Voss (2022) did this."])])
def test_close_work_is_relevant_and_a_tool_is_not_by_body_or_reviews_alone(body, reviews, deadline):
    submissions = submitted(body, [REFERENCES[0], REFERENCES[1]], deadline)
    labels = evidence_labels(gathered(submissions, *reviews)[0], submissions, PAPERS.of(CORPUS))
    assert {row["doc_id"]: row["relevance"] for row in labels.to_pylist()} == {"tool": 0, "wren": 1}


def test_the_labeller_reads_no_title_or_abstract():
    submissions = submitted()
    tables = (
        submissions.drop_columns(["title", "abstract"]),
        PAPERS.of(CORPUS).select(["paper_id", "published"]),
    )
    tool, wren = relevance_probabilities(gathered(submissions)[0], *tables)
    assert 0 < tool < wren < 1


def test_batches_of_any_size_gather_the_same(monkeypatch):
    [row] = submitted().to_pylist()
    submissions = SUBMISSIONS.of([row, row | {"submission_id": "r", "reference_list": REFERENCES[1:]}])
    texts = {"q": "Compare with SurgeNet.", "r": "See arXiv:2106.00010."}
    reviews = REVIEWS.of(
        [{"submission_id": id_, "review_id": "1", "text": text} for id_, text in texts.items()]
    )
    inputs = (submissions, reviews, resolve(submissions, INDEX), OWN_VERSIONS.of(), INDEX)
    together = gather(*inputs)
    monkeypatch.setattr("ideation_space_eval.ground_truth.candidates.SUBMISSIONS_PER_BATCH", 1)
    assert gather(*inputs) == together
    named = [(row["query_id"], row["doc_id"]) for row in together[0].to_pylist() if not row["is_cited"]]
    assert named == [("q", "coined"), ("r", "missed")]
