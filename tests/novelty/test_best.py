import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from ideation_space_eval.encoding.roles import paper_text
from ideation_space_eval.novelty.best import load_rater, percentile, rate
from ideation_space_eval.novelty.plain import plain_terms

TEXT = "Efficient Flows\nWe prove that a well-known optimization method finds a Fréchet mean in {} steps."


@pytest.mark.parametrize(
    "text",
    [
        TEXT.format("O(log n)") + " Code is available at https://github.com/someone/flows.",
        TEXT.format("O(log n)") + " We release our implementation. See the project page for more.",
        TEXT.format("O(log n)") + " Published as a conference paper at ICLR 2023.",
        TEXT.format(r"$\mathcal{O}(\log n)$").replace("well-known", r"\emph{well-known}"),
        TEXT.format("O(log n)").replace("fi", "ﬁ").replace("optimi", "opti- mi") + "1",
    ],
)
def test_signs_of_acceptance_and_of_the_texts_source_change_no_term(text):
    assert plain_terms(text) == plain_terms(TEXT.format("O(log n)"))


def test_years_and_greek_letters_look_alike_in_every_source():
    assert plain_terms(TEXT.format(r"2023 $\epsilon$")) == plain_terms(TEXT.format("2021 ε"))


def test_a_text_without_a_known_word_has_no_score():
    unknown, blank, known = rate(["稀疏网络: 2024", "", TEXT.format("ten")])
    assert np.isnan([unknown, blank]).all() and percentile(unknown) is None
    assert 1 < known < 4 and (percentile(1), percentile(4)) == (0, 100)


def test_scoring_imports_no_slow_library():
    code = "import sys, ideation_space_eval.novelty.best as best; best.rate(['a net']); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "sklearn", "pandas", "scipy"} & set(modules.split())


def test_the_rated_papers_are_scored_out_of_fold_even_when_reworded(shared):
    ideas = pd.read_csv(shared / "novelty/iclr/ideas.csv.xz")[:800]
    scores = rate([paper_text(*pair) for pair in zip(ideas["title"], ideas["abstract"], strict=True)])
    assert scores == pytest.approx(load_rater().held_out[:800], abs=1e-5)
    retitled = rate([paper_text("Untitled", abstract) for abstract in ideas["abstract"]])
    # In fold, the correlation would be 0.49.
    for predictions in (scores, retitled):
        assert 0.2 < np.corrcoef(predictions, ideas["novelty"])[0, 1] < 0.38
