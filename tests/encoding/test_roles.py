import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from ideation_space_eval.encoding.roles import facet_shares, facet_texts, paper_text, split_sentences
from ideation_space_eval.training.roles import accuracy

PROBLEM = "Large networks are costly to deploy, and existing remedies often fail."
METHOD = "Specifically, we first prune each layer and then retrain it using a masked loss."
FINDINGS = "Experiments show that accuracy improves by 3% over the baselines."


def test_each_sentence_goes_to_its_facet():
    assert facet_texts(paper_text("Sparse nets", f"{PROBLEM} {METHOD}\n{FINDINGS}")) == [
        PROBLEM,
        METHOD,
        FINDINGS,
    ]


def test_abbreviations_and_decimals_end_no_sentence():
    text = "Lund et al. (2020) reach 3.5 points, e.g. On graphs. We do better."
    assert split_sentences(text) == ["Lund et al. (2020) reach 3.5 points, e.g. On graphs.", "We do better."]


@given(st.text("abAB .?\n$", max_size=80))
def test_any_abstract_has_three_facets_and_loses_no_word(abstract):
    text = paper_text("Title", abstract)
    sentences = split_sentences(text)
    assert " ".join(sentences).split() == text.split()
    assert (facet_shares(sentences).sum(0) > 0).all()
    assert all(facet_texts(text))


def test_roles_agree_with_peoples_labels(shared):
    assert accuracy(pd.read_json(shared / "facets/csabstruct/test.jsonl", lines=True)) > 0.77
