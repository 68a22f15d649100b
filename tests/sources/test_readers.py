import json
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.corpus import read_citations, read_papers, split_citations
from ideation_space_eval.sources.ideas import read_ideas
from ideation_space_eval.sources.labels import read_labels
from ideation_space_eval.sources.runs import read_novelty_scores, read_run
from ideation_space_eval.sources.submissions import read_submissions
from ideation_space_eval.sources.tabular.lists import parse_list

DAY = date(2024, 10, 1)
SUBMISSION = {"id": "s1", "title": "T", "abstract": "A"}


@pytest.fixture
def save(tmp_path):
    def write(content, name="file"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content if isinstance(content, str) else "\n".join(map(json.dumps, content)), "utf-8")
        return [path]

    return write


def arxiv_record(number, categories):
    return {
        "id": number,
        "authors": "A. Vey and B. Orr",
        "title": "Sparse\n  nets",
        "doi": "10.1/AB 10.1/CD",
        "categories": categories,
        "abstract": "  We prune\nthem.\n",
        "versions": [
            {"version": "v2", "created": "Tue, 24 Jul 2007 20:10:27 GMT"},
            {"version": "v1", "created": "Mon, 2 Apr 2007 19:18:42 GMT"},
        ],
        "update_date": "2008-11-13",
        "authors_parsed": [["Vey", "A.", ""], ["Orr", "B.", "Jr"]],
    }


def test_arxivs_bulk_file_is_dated_by_v1_and_filtered_by_category(save):
    files = save(
        [arxiv_record("0704.0010", "stat.ML cs.LG"), arxiv_record("hep-th/9901001", "hep-th")], "all.json"
    )
    assert read_papers(files, True, ["cs.LG"]).to_pylist() == [
        {
            "paper_id": "arxiv:0704.0010",
            "title": "Sparse nets",
            "abstract": "We prune them.",
            "published": date(2007, 4, 2),
            "authors": ["A. Vey", "B. Orr"],
            "arxiv_id": "0704.0010",
            "doi": "10.1/ab",
        }
    ]
    assert read_papers(files, True, ["cs"]) == read_papers(files, True, ["cs.LG"])
    assert read_papers(files, True)["arxiv_id"].to_pylist() == ["0704.0010", "hep-th/9901001"]
    with pytest.raises(IdeationError, match="row 1: an arXiv record needs"):
        read_papers(save([arxiv_record("0704.0010", "cs.LG") | {"versions": []}]), True)


def test_ids_that_look_like_numbers_stay_distinct_and_an_integer_matches_its_text(save):
    ids = ["2301.10000", "2301.1", "0704.0010", "007", "7"]
    papers = read_papers(save("paper_id,title,abstract\n" + "".join(f"{name},T,\n" for name in ids)), False)
    assert papers["paper_id"].to_pylist() == ids
    citations = read_citations(save([{"citing_id": 7, "cited_id": "007"}]))
    assert split_citations(citations, papers["paper_id"])[0].to_pylist() == [
        {"citing_id": "7", "cited_id": "007"}
    ]


def test_a_missing_date_names_its_remedies(save):
    files = save([SUBMISSION])
    with pytest.raises(IdeationError, match="row 1: .*`published`.*no_cutoff"):
        read_papers(files, True)
    with pytest.raises(IdeationError, match="set `deadline`.*no_cutoff"):
        read_submissions(files, None, True)
    with pytest.raises(IdeationError, match="set `cutoff`.*no_cutoff"):
        read_ideas(files, None, True)


def test_a_rows_own_date_comes_before_the_default(save):
    files = save([SUBMISSION, SUBMISSION | {"id": "s2", "deadline": "2023-09"}])
    assert read_submissions(files, DAY, True)[0]["deadline"].to_pylist() == [DAY, date(2023, 9, 30)]


def test_slashed_dates_need_one_in_the_column_that_shows_the_order(save):
    text = "id,title,abstract,published\na,T,A,01/02/2024\n"
    with pytest.raises(IdeationError, match="row 2: published '01/02/2024' is ambiguous.*YYYY-MM-DD"):
        read_papers(save(text), True)
    assert read_papers(save(text + "b,T,A,13/02/2024"), True)["published"][0].as_py() == date(2024, 2, 1)


def test_a_beir_folder_gives_papers_test_queries_and_labels(save, tmp_path):
    save(
        [{"_id": 1, "text": "Body", "metadata": {"year": 2020, "id": 9}}, {"_id": 2, "text": ""}],
        "corpus.jsonl",
    )
    save([{"_id": "train", "text": "Why?"}, {"_id": "test", "text": "How?"}], "queries.jsonl")
    with pytest.raises(IdeationError, match="has no qrels/test.tsv"):
        read_labels([tmp_path])
    save("query-id\tcorpus-id\tscore\ntest\t1\t2\n", "qrels/test.tsv")
    papers = read_papers([tmp_path], False).to_pydict()
    assert papers["paper_id"] == ["1", "2"]
    assert (papers["abstract"], papers["published"]) == (["Body", ""], [date(2020, 12, 31), None])
    queries = read_submissions([tmp_path], None, False)[0].to_pydict()
    assert (queries["submission_id"], queries["abstract"]) == (["test"], ["How?"])
    assert list(read_labels([tmp_path]).to_pylist()[0].values()) == ["any", "test", "1", 2]


def test_reviews_and_references_are_unpacked(save):
    review = {
        "id": 5,
        "text": "Half \ud835",
        "rating": "6: above",
        "confidence": None,
        "scores": {"technical_novelty_and_significance": 3},
    }
    record = SUBMISSION | {"references": ["[1] B \ud835", "[2] A"], "reviews": [review, "Bare text"]}
    submissions, reviews = read_submissions(save([SUBMISSION | {"id": "s0"}, record, record]), DAY, True)
    assert submissions["reference_list"].to_pylist() == [None, ["[1] B ?", "[2] A"]]
    assert [tuple(row.values()) for row in reviews.to_pylist()] == [
        ("s1", "5", "Half ?", 6, None, 3),
        ("s1", "2", "Bare text", None, None, None),
    ]


@given(st.lists(st.text("aé[1], '\"\\\n", min_size=1).filter(lambda text: text == text.strip()), max_size=9))
def test_a_list_is_read_back_as_json_python_and_numpy_print_it(texts):
    for cell in json.dumps(texts), str(texts), str(np.array(texts, object)):
        assert parse_list(cell, ";") == texts


def test_pythons_nan_is_a_blank(save):
    blanks = dict.fromkeys(["abstract", "references", "reviews"], float("nan"))
    (submission,) = read_submissions(save([SUBMISSION | blanks]), DAY, True)[0].to_pylist()
    assert (submission["abstract"], submission["reference_list"]) == ("", None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"reviews": [{"rating": 3}]}, "reviews cannot be read"),
        ({"reviews": {"text": "One"}}, "reviews cannot be read"),
        ({"reviews": [{"id": 1, "text": "a"}, {"id": 1, "text": "b"}]}, "two reviews have the id '1'"),
        ({"reviews": "[" * 5000}, "reviews cannot be read"),
        ({"references": [{"title": "T"}]}, "references .* is nested"),
        ({"title": " ", "abstract": None}, "title and abstract are both blank"),
    ],
)
def test_a_malformed_submission_is_refused(save, change, message):
    with pytest.raises(IdeationError, match=f"row 1: {message}"):
        read_submissions(save([SUBMISSION | change]), DAY, True)


def test_ideas_keep_ratings_and_other_columns(save):
    text = "idea_id;title;abstract;novelty;novelty_scores;Topic\n"
    text += '-a;T;A;2,5;"2;3";007\nb;T;A;;"1;2,5";\nc;T;A;NA;;\n'
    ideas = read_ideas(save(text), DAY, True).to_pydict()
    assert ideas["novelty"] == [2.5, 1.75, None]
    assert ideas["ratings"] == [[2, 3], [1, 2.5], None]
    assert ideas["attributes"] == ['{"Topic": "007"}', None, None]
    with pytest.raises(IdeationError, match="row 2: novelty_scores '2,3' are not numbers"):
        read_ideas(save(text.replace("2;3", "2,3")), DAY, True)


@pytest.mark.parametrize("header", ["", "query_id,doc_id,relevance\n"])
@pytest.mark.parametrize("delimiter", [",", "\t", " "])
def test_labels_are_the_same_with_and_without_a_header(save, header, delimiter):
    labels = read_labels(save(f"{header}q,a,2\nq,b,0\nq,c,-1\n".replace(",", delimiter))).to_pydict()
    assert (labels["relation"], labels["doc_id"], labels["relevance"]) == (["any"] * 3, [*"abc"], [2, 0, -1])


def test_a_blank_grade_is_unjudged_and_yields_to_a_filled_one(save):
    header = "query_id,title,doc_id,Relation,Relevance,notes\n"
    first = save(header + "q,T,a,Problem-Method,1.0,sure\nq,T,b,,,\nq,T,c,,,later\n", "first.csv")
    labels = read_labels(first + save(header + "q,T,b,any,0,\n", "second.csv"))
    assert [tuple(row.values()) for row in labels.to_pylist()] == [
        ("problem_method", "q", "a", 1),
        ("any", "q", "b", 0),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("q,a,any,0.5", "'0.5' is not a grade"),
        ("q,a,any,yes", "'yes' is not a number"),
        ("q,a,methods,1", "'methods' is unknown. Use one of any"),
    ],
)
def test_an_unreadable_label_is_refused(save, row, message):
    with pytest.raises(IdeationError, match=f"row 2: .*{message}"):
        read_labels(save(f"query_id,doc_id,relation,relevance\n{row}\n"))


def test_an_imported_nan_is_refused_by_name(save):
    with pytest.raises(IdeationError, match="row 2: the score of query 'q1' and document 'b' is nan"):
        read_run(save("q1 Q0 a 1 1.0 me\nq1 Q0 b 2 nan me\n"))
    with pytest.raises(IdeationError, match="the score of idea 'b' is nan"):
        read_novelty_scores(save([{"idea_id": "a", "score": 1}, {"idea_id": "b", "score": float("nan")}]))


def test_the_real_files_are_read_whole(shared):
    submissions, reviews = read_submissions([shared / "submissions/iclr2023.jsonl.xz"], None, True)
    references = sum(map(len, submissions["reference_list"].to_pylist()))
    assert (len(submissions), len(reviews), references) == (300, 1100, 13_797)
    ideas = read_ideas([shared / "novelty/iclr/ideas.csv.xz"], None, True)
    assert (len(ideas), sum(map(len, ideas["ratings"].to_pylist()))) == (2380, 9134)
    assert len(read_labels([shared / "labels/model-labelled.csv"])) == 2743 * 6
