import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ideation_space_eval.ground_truth.words import look_up, phrases, words

TEXTS = st.lists(st.lists(st.sampled_from(["a", "be", "sea", "deeeeeep", "é"]), max_size=8).map(" ".join))


def pairs_of(text):
    return set(zip(text.split(), text.split()[1:], strict=False))


def test_accents_ligatures_and_latex_leave_plain_words():
    assert words('M\\"{u}ller, Müller, Mu¨ller: \\textbf{E}fﬁcient') == ["muller"] * 3 + ["efficient"]


@given(TEXTS, TEXTS)
def test_look_up_counts_the_word_pairs_that_two_texts_share(corpus, queries):
    postings = np.unique(phrases(corpus, 2).postings())
    found = {
        (q, row): count for q, row, count in zip(*look_up(postings, phrases(queries, 2), 99), strict=True)
    }
    assert found == {
        (q, row): count
        for q, query in enumerate(queries)
        for row, text in enumerate(corpus)
        if (count := len(pairs_of(query) & pairs_of(text)))
    }


def test_a_phrase_that_too_many_papers_have_finds_none():
    postings = np.sort(phrases(["deep nets"] * 3, 2).postings())
    assert [len(look_up(postings, phrases(["Deep nets"], 2), most)[0]) for most in (2, 3)] == [0, 3]
