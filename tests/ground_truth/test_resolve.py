import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideation_space_eval.ground_truth.resolve import match_references, resolve
from ideation_space_eval.ground_truth.titles import TitleIndex
from ideation_space_eval.sources.corpus import read_papers
from ideation_space_eval.sources.submissions import read_submissions
from ideation_space_eval.tables.sources import PAPERS, SUBMISSIONS
from tests.ground_truth.papers import index_of, paper

WREN = "WREN: Denoising Pre-training for Tidal Forecast Generation"
CORPUS = [
    paper("wren", WREN, ["Ana Voss", "Li Okoro"], arxiv_id="2006.01230"),
    paper("mwren", f"m{WREN}", ["Tom Hale", "Ana Voss"], doi="10.1234/tide.7"),
    paper("short", "Tidal Networks", ["Ida Brandt"]),
    paper("one", "Barnacles", ["Ida Brandt"]),
    paper("rival", "Learning Tides", ["Zoë Müller"]),
    paper("namesake", "Learning Tides", ["Raj Patil"]),
]
INDEX = index_of(CORPUS)
BARE = index_of([paper(row["paper_id"], row["title"], year=None) for row in CORPUS[:4]])


def match(raw, index=INDEX):
    (found,) = match_references([raw], index)
    return found and found[0]


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (f"Ana Voss and Li Okoro. {WREN}. In Tides, 2020.", "wren"),
        (f"[3] Voss, A., Okoro, L. (2020). {WREN.lower()}. Tides 4(2).", "wren"),
        (f"A. Voss and L. Okoro, “{WREN},” 2020.", "wren"),
        (f"Ana Voss and Li Okoro. 2020. https://example.org/a {WREN}.", "wren"),
        ("Ana Voss and Li Okoro. Wren: Denois- ing pretraining for tidal forecast generation, 2020.", "wren"),
        ("Ana Voss and Li Okoro. Wren: Denoising pre-training for tidal forecasts generation, 2020.", "wren"),
        ("Ana Voss and Li Okoro. An earlier name. arXiv preprint arXiv:2006.01230v2, 2020.", "wren"),
        ("Tom Hale and Ana Voss. Another name. Tides, 2020. doi: 10.1234/TIDE.7.", "mwren"),
        (f"Tom Hale and Ana Voss. m{WREN}. 2020.", "mwren"),
        ("Ida Brandt. Barnacles. 2020.", "one"),
        ("Zoe Muller. Learning tides. 2020.", "rival"),
        ("R. Patil. Learning tides. 2020.", "namesake"),
        ("Kim Soto. Learning tides. 2020.", None),
        ("Ida Brandt. Sparse tidal networks. 2020.", None),
        ("Ida Brandt. Tidal networks for estuaries. 2020.", None),
        ("Kim Soto. Ebb: Tidal networks. 2020.", None),
        ("Kim Soto. On sand. In Tidal Networks, 2020.", None),
        ("Kim Soto and Jo Park. A theory of sand and dunes. arXiv:2006.01230, 2020.", None),
        (f"Kim Soto. On sand. Dunes, 2019. Ana Voss and Li Okoro. {WREN}. arXiv:2006.01230, 2020.", None),
        (f"Ida Brandt. Tidal networks. 2020. Ana Voss and Li Okoro. {WREN}. 2020.", "short"),
        ("", None),
    ],
)
def test_a_reference_resolves_to_the_paper_that_it_means_or_to_none(raw, expected):
    assert match(raw) == expected


def test_a_corpus_without_authors_ids_or_dates_resolves_by_title():
    assert match(f"Ana Voss. {WREN}. 2020.", BARE) == "wren"
    assert match("Ida Brandt. Sparse tidal networks. 2020.", BARE) is None


def test_a_near_namesake_does_not_stand_in_for_a_missing_paper():
    assert match(f"Ana Voss and Li Okoro. {WREN}. 2020.", index_of(CORPUS[1:])) is None


@given(st.text())
def test_what_trails_an_entry_does_not_change_its_match(trail):
    assert match(f"Ana Voss and Li Okoro. {WREN}. 2020. {trail}") == "wren"


def test_most_real_references_resolve(shared):
    corpus = PAPERS.of(read_papers(sorted(shared.glob("corpus/papers-*.parquet")), True))
    submissions, _ = read_submissions([shared / "submissions" / "iclr2024.jsonl.xz"], None, True)
    references = resolve(SUBMISSIONS.of(submissions, dataset="d")[:100], TitleIndex.build([corpus]))
    assert references["paper_id"].null_count < 0.42 * len(references)
