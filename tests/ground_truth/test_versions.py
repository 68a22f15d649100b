import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideation_space_eval.ground_truth.titles import TitleIndex
from ideation_space_eval.ground_truth.versions import own_versions, same_work
from ideation_space_eval.tables.queries import QUERIES
from ideation_space_eval.tables.sources import PAPERS
from tests.ground_truth.papers import paper

TITLE = "Forecasting Estuary Tides with Sparse Harmonic Networks"
ABSTRACT = (
    "Harbour pilots need tide forecasts hours ahead, yet gauges in estuaries fail during storms. We train a "
    "sparse harmonic network that fills gaps from neighbouring gauges and learns river discharge as a latent "
    "forcing. On twelve estuaries it halves the surge error while running on a buoy's solar battery."
)
REVISED = ABSTRACT.replace("twelve", "thirty").replace("Harbour pilots need", "Ports depend on")
RIVAL = (
    "Tide forecasts in estuaries usually come from hydrodynamic simulation. We distil such simulators into a "
    "graph model over bathymetry meshes, and find that salinity fronts explain the remaining error."
)


def found(papers, query_id, title, abstract):
    corpus = PAPERS.of(papers)
    pieces = [corpus[:1], corpus[1:]]
    query = {"query_id": query_id, "title": title, "abstract": abstract}
    queries = QUERIES.of([query], kind="idea", dataset="d")
    versions = own_versions(queries, TitleIndex.build(pieces), [piece["abstract"] for piece in pieces])
    return versions["doc_id"].to_pylist()


def test_versions_are_found_under_any_title_and_date_and_rivals_are_not():
    papers = [
        paper("preprint", "Gauges That Fail", year=2019, abstract=REVISED),
        paper("published", TITLE.upper(), year=2030, abstract=ABSTRACT),
        paper("untold", TITLE),
        paper("rival", "Forecasting Estuary Tides with Graph Networks", abstract=RIVAL),
    ]
    assert found(papers, "q", TITLE, ABSTRACT) == ["preprint", "published", "untold"]


@pytest.mark.parametrize(("title", "expected"), [("Sparse nets", ["7"]), ("Bird song", [])])
def test_an_equal_id_counts_only_with_like_text(title, expected):
    assert found([paper("7", title), paper("8", "Sparse nets")], "7", "sparse nets", "") == expected


@pytest.mark.parametrize("query", ["estuary tides", TITLE])
def test_a_keyword_query_is_no_version_of_a_paper_so_titled(query):
    assert found([paper("a", query, abstract=ABSTRACT), paper("b", "", abstract=query)], "q", query, "") == []


def test_a_short_title_shared_by_unlike_papers_is_no_evidence():
    other = "Songbirds copy their tutors, and we model how juveniles rehearse syllables overnight in sleep."
    assert same_work("Sparse Networks", ABSTRACT, "Sparse Networks", other) is None


@given(st.text(), st.text())
def test_a_paper_with_a_real_abstract_is_its_own_version_whatever_the_titles(title, other_title):
    assert same_work(title, ABSTRACT, other_title, ABSTRACT)
