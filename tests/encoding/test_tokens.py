import re

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from ideation_space_eval.encoding.tokens import tokenise

WORD = re.compile(r"[^\W\d]+|\d")


@given(st.lists(st.text("abé1 .-\n\u00a0", max_size=20), max_size=5))
def test_tokens_are_what_a_search_of_each_text_finds(texts):
    rows, ids, vocabulary = tokenise(pa.array(texts, pa.string()), WORD)
    assert [(row, vocabulary[at]) for row, at in zip(rows, ids, strict=True)] == [
        (row, word) for row, text in enumerate(texts) for word in WORD.findall(text)
    ]
