import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from ideation_space_eval.encoding.roles import (
    facet_columns,
    facet_shares,
    facet_texts,
    paper_text,
    split_sentences,
)
from ideation_space_eval.training.roles import accuracy, fit_roles

PROBLEM = "Large networks are costly to deploy, and existing remedies often fail."
METHOD = "Specifically, we first prune each layer and then retrain it using a masked loss."
FINDINGS = "Experiments show that accuracy improves by 3% over the baselines."


def test_each_sentence_goes_to_its_facet():
    assert facet_texts(paper_text("Sparse nets", f"{PROBLEM} {METHOD}\n{FINDINGS}")) == [
        PROBLEM,
        METHOD,
        FINDINGS,
    ]


def test_no_part_of_a_title_is_taken_for_the_abstract():
    title = "Do nets bluff? A study of poker"
    assert facet_texts(paper_text(title, f"{PROBLEM} {METHOD} {FINDINGS}")) == [PROBLEM, METHOD, FINDINGS]
    assert facet_texts(paper_text(title, "")) == [title] * 3


def test_abbreviations_and_decimals_end_no_sentence():
    text = "Lund et al. (2020) reach 3.5 points, e.g. On graphs. We do better."
    assert split_sentences(text) == ["Lund et al. (2020) reach 3.5 points, e.g. On graphs.", "We do better."]


@given(st.text("abAB .?\n$", max_size=80))
def test_any_abstract_has_three_facets_and_loses_no_word(abstract):
    text = paper_text("Title", abstract)
    sentences = split_sentences(text)
    assert " ".join(sentences).split() == text.split()
    assert (facet_shares([sentences])[0].sum(0) > 0).all()
    assert all(facet_texts(text))


def test_a_paper_s_facets_do_not_depend_on_its_batch():
    abstracts = [f"{FINDINGS} {PROBLEM}", "", METHOD, f"{PROBLEM} {METHOD} {METHOD} {FINDINGS}", "?"]
    texts = [paper_text("Sparse nets", abstract) for abstract in abstracts]
    together = zip(*(column.to_pylist() for column in facet_columns(texts).values()), strict=True)
    assert list(map(list, together)) == list(map(facet_texts, texts))
    papers = list(map(split_sentences, texts))
    for sentences, shares in zip(papers, facet_shares(papers), strict=True):
        assert shares.tolist() == facet_shares([sentences])[0].tolist()


def test_shares_are_those_that_stored_vectors_were_pooled_with():
    (shares,) = facet_shares([["Sparse nets", PROBLEM, METHOD, FINDINGS]])
    expected = [
        [0.967104, 0.021338, 0.004622],
        [0.085656, 0.878635, 0.030494],
        [0.044406, 0.113668, 0.798099],
    ]
    assert np.allclose(shares[1:], expected, atol=1e-6)


def test_features_are_words_pairs_and_places():
    abstracts = pd.DataFrame(
        [{"sentences": ["We do.", "5%", "."], "labels": ["method", "result", "other"]}] * 5
    )
    places = {"@bias", "@0", "@1", "@2", "@-1", "@-2", "@-3", "@%0", "@%1", "@%3"}
    words = {"we", "do", "^ we", "we do", "5", "%", "^ 5", "5 %"}
    assert set(fit_roles(abstracts)["feature"]) == places | words


@given(st.text("a \t\n\x1c\u00a0\u2009", max_size=12))
def test_any_white_space_becomes_one_space(title):
    assert paper_text(title, "b") == f"{' '.join(title.split())}\nb"


def test_roles_agree_with_peoples_labels(shared):
    assert accuracy(pd.read_json(shared / "facets/csabstruct/test.jsonl", lines=True)) > 0.77
