import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideation_space_eval.ground_truth.markers import Bibliography
from ideation_space_eval.ground_truth.passages import citing_passages

AUTHOR_YEAR = [
    "Ana Voss, Li Okoro, and Tom Hale. Tides. In Sea 2023, 2023a.",
    "Ana Voss, Kim Soto, and Tom Hale. Waves. 2023b.",
    "Brandt, I. and Patil, R. Sand in motion. 2021.",
    "I. Brandt, J. Park, and K. Soto. DUNE: Dunes. 2021.",
    "Ida Brandt, Jo Park, and Li Okoro. Cliffs. 2021.",
    "Zoë van der Müller. 2019. Foam.",
]
NUMBERED = [f"[{number}] A. Author. Title. 2020." for number in range(1, 41)]


def cited(body, references):
    return sorted(citing_passages(body, Bibliography(references)))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("As Voss et al. (2023a) show.", [0]),
        ("Known (Voss et al., 2023b).", [1]),
        ("Known (Voss et al., 2023a;b).", [0, 1]),
        ("Known (Voss et al., 2023a, 2023b; Brandt & Patil, 2021).", [0, 1, 2]),
        ("Brandt and Patil\n(2021) agree.", [2]),
        ("We beat DUNE (Brandt et al., 2021).", [3]),
        ("Either of two (Brandt et al., 2021).", []),
        ("See [van der Müller \\(2019\\)](#page-9).", [5]),
        ("Not listed (Voss et al., 2022) or numbered [1].", []),
    ],
)
def test_an_author_year_marker_cites_the_reference_that_it_means(body, expected):
    assert cited(body, AUTHOR_YEAR) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("See [2, 4–6].", [1, 3, 4, 5]),
        ("See [1][3].", [0, 2]),
        ("In [0, 1] or $x \\in [1, 2]$.", []),
        ("[99]", []),
    ],
)
def test_a_numeric_marker_cites_its_labels(body, expected):
    assert cited(body, NUMBERED) == expected


def test_labels_of_letters_are_read_through_latex():
    assert cited("See $\\left[\\mathrm{VOH}^{+}23\\right]$.", ["[VOH+23] Ana Voss. Tides. 2023."]) == [0]


def test_a_passage_keeps_its_sentence_section_and_company():
    body = "# 2 Related work\n## 2.1 Tides\nMuch is known. Some agree [1, 2], one [3] does not. We go on."
    passages = citing_passages(body, Bibliography(NUMBERED))
    (first,), (third,) = passages[0], passages[2]
    assert first.text == "Some agree [1, 2], one [3] does not."
    assert (first.section, first.company, third.company) == ("2 Related work > 2.1 Tides", 2, 1)
    assert first.context.startswith("Much") and first.context.endswith("on.")


@given(st.sets(st.integers(1, 40), min_size=1, max_size=20), st.sampled_from([",", ", ", "; ", "], ["]))
def test_any_list_of_numbers_is_read_back(numbers, separator):
    assert cited(f"See [{separator.join(map(str, numbers))}].", NUMBERED) == sorted(n - 1 for n in numbers)


PIECES = st.sampled_from([*"[]()#,;-&\\\n .1a", "Voss", " et al.", "2023", " and ", "²", "٣"]) | st.text(
    max_size=3
)
NOISE = st.lists(PIECES, max_size=40).map("".join)


@given(NOISE, st.lists(NOISE, max_size=4))
def test_odd_text_gives_only_passages_that_hold_their_marker(body, references):
    references = [*AUTHOR_YEAR, *references]
    passages = citing_passages(f"Foam (Müller, 2019).\n\n{body}", Bibliography(references))
    assert 5 in passages and set(passages) <= set(range(len(references)))
    assert all(passage.marker in passage.text for found in passages.values() for passage in found)


@pytest.mark.parametrize(
    "piece", ["[", "A", "A-", " ", "[1-9999]", "[1]", "Voss et al., 2023a; ", "\\", "2023,"]
)
def test_a_long_odd_text_is_read_in_a_moment(piece):
    text = piece * (100_000 // len(piece))
    started = time.process_time()
    citing_passages(f"2020 {text}", Bibliography([*AUTHOR_YEAR, *NUMBERED, text]))
    assert time.process_time() - started < 3


def test_thousands_of_namesakes_cite_nothing_and_are_read_in_a_moment():
    references = ["Ana Voss. Tides. 2023."] * 5_000
    started = time.process_time()
    assert cited("See Voss (2023). " * 5_000, references) == []
    assert time.process_time() - started < 3
