import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.pdf import read_pdf, read_title_and_abstract
from tests.stand_ins.papers import paper_pdf, pdf_of
from tests.stand_ins.sample import sample_records

PAPERS = sample_records("submissions")
REFERENCES = [reference for paper in PAPERS[:5] for reference in paper["references"]]


def pdf_with(references, paper=PAPERS[0], **layout):
    return paper_pdf(paper["title"], paper["abstract"], paper["body"], references, **layout)


@pytest.mark.parametrize("label", ["", "[{}] ", "{}. "])
@pytest.mark.parametrize(
    "layout", [{}, {"line_numbers": "inline"}, {"line_numbers": None, "columns": 2}, {"indent": 0}], ids=str
)
def test_entries_come_out_whole_in_any_layout(layout, label):
    references = [label.format(number) + text for number, text in enumerate(REFERENCES, 1)]
    body, found = read_pdf(pdf_with(references, appendix="Proofs from 2020.", **layout))
    assert found == references
    assert " ".join(body.split()).endswith(" ".join(PAPERS[0]["body"].split()))
    assert {"1 INTRODUCTION", "2 RELATED WORK"} < set(body.split("\n"))


@settings(max_examples=25)
@given(st.lists(st.sampled_from(REFERENCES), max_size=40, unique=True), st.sampled_from(PAPERS))
def test_page_breaks_split_no_entry(references, paper):
    assert read_pdf(pdf_with(references, paper))[1] == references


def test_the_papers_own_words_decide_about_a_hyphen_at_a_lines_end():
    lines = [
        "A low-rank net",
        "is a net-",
        "work of low-",
        "rank parts, see https://a.example/b-",
        "c/",
        "d.",
    ]
    body, _ = read_pdf(pdf_of([[(100, 700 - 11 * row, 10, line) for row, line in enumerate(lines)]]))
    assert body == "A low-rank net is a network of low-rank parts, see https://a.example/b-c/d."


def test_text_that_a_damaged_file_places_nowhere_is_left_out():
    pages = [[(100, 700, 10, "Sound text.")], [(100, "9" * 45 + ".0", 10, "Lost")]]
    assert read_pdf(pdf_of(pages))[0] == "Sound text."


def test_title_and_abstract_are_found():
    assert read_title_and_abstract(pdf_with(REFERENCES)) == (PAPERS[0]["title"], PAPERS[0]["abstract"])


@pytest.mark.parametrize(
    ("pdf", "cause"),
    [
        (b"", "damaged"),
        (pdf_of([[]]), "no text"),
        (pdf_of([[]] * 1001), "1,000 pages"),
        (pdf_of([[(100, 700, 10, "A letter")]]), "Abstract"),
    ],
    ids=["empty", "scan", "long", "no abstract"],
)
def test_what_is_no_paper_is_refused(pdf, cause):
    with pytest.raises(IdeationError, match=cause):
        read_title_and_abstract(pdf)
