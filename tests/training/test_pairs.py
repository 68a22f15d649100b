from datetime import date

import numpy as np
import pyarrow as pa
import pytest

from ideation_space_eval.encoding.roles import FACETS
from ideation_space_eval.tables.ground_truth import CANDIDATES
from ideation_space_eval.tables.queries import QUERIES
from ideation_space_eval.tables.sources import CITATIONS, PAPERS
from ideation_space_eval.training.facet_labels import evidence_scores
from ideation_space_eval.training.intents import INTENTS, accuracy, intent_probabilities
from ideation_space_eval.training.pairs import mine_pairs, select_works

YEARS = {"old": 2010, "c": 2018, "d": 2019, "b": 2020, "a": 2021, "own": 2022, "e": 2022, "late": 2024}
EDGES = ["a b", "a c", "a d", "b c", "b d", "e b", "e c", "a old", "own a", "e own", "late a", "e late"]
USES = "We used the optimiser and the method described in [3]."
AGREES = "These results are consistent with the findings reported by [4]."


def mined(min_shared=0, max_years=5, cutoff=date(2023, 1, 1), years=YEARS, deadline=None):
    papers = [{"paper_id": name, "published": year and date(year, 1, 1)} for name, year in years.items()]
    queries = QUERIES.of([{"query_id": "a", "dataset": "mine", "cutoff": deadline}] if deadline else [])
    works = select_works(PAPERS.of(papers), [queries], pa.table({"doc_id": ["own"]}), cutoff)
    citations = CITATIONS.of([dict(zip(("citing_id", "cited_id"), e.split(), strict=True)) for e in EDGES])
    candidates = [
        {"query_id": "a", "doc_id": "e", "is_cited": True, "passages": [USES]},
        {"query_id": "a", "doc_id": "d", "is_cited": False, "passages": []},
    ]
    pairs = mine_pairs(works, citations, CANDIDATES.of(candidates), min_shared, max_years)
    ids = [f"{row['dataset'] or ''}{row['work_id']}" for row in works.to_pylist()]
    return {f"{ids[row['citing']]} {ids[row['cited']]}": row["passages"] for row in pairs.to_pylist()}


def test_no_pair_has_a_later_paper_or_an_own_version_or_too_many_years():
    assert set(mined()) == set(EDGES[:7])
    assert set(mined(max_years=12)) == set(EDGES[:8])
    assert set(mined(cutoff=None)) - set(mined()) == {"late a", "e late"}


def test_a_pair_needs_its_shared_references_or_its_co_citations():
    # a and b both cite c and d; a and e both cite b and c.
    assert set(mined(min_shared=2)) == {"a b", "b c"}
    assert set(mined(min_shared=1)) == {"a b", "b c", "b d", "e b"}
    assert not mined(min_shared=3)


def test_a_submission_brings_what_it_cites_and_is_not_the_paper_with_its_id(capsys):
    found = mined(deadline=date(2022, 6, 1))
    assert {pair: passages for pair, passages in found.items() if pair not in EDGES} == {"minea e": [USES]}
    assert mined(deadline=date(2023, 6, 1)) == mined()
    assert capsys.readouterr().err.count("later than 2023-01-01") == 1


def test_a_corpus_without_dates_keeps_its_pairs():
    assert set(mined(years=dict.fromkeys(YEARS))) == {edge for edge in EDGES if "own" not in edge}


def test_a_bare_pair_scores_its_percentile_of_closeness_on_each_facet():
    near, far = [1.0, 0.0], [0.0, 1.0]
    views = dict(zip(FACETS, np.array([[near, near, far], [near, far, near], [near] * 3]), strict=True))
    pairs = pa.table({"citing": [0, 0], "cited": [1, 2], "passages": [[], []]})
    assert evidence_scores(pairs, views).tolist() == [[0.75, 0.25, 0.5], [0.25, 0.75, 0.5]]


def test_the_most_telling_passage_moves_a_pair_to_the_facet_of_its_intent():
    passages = [["Much work studies this.", USES], [], [AGREES]]
    pairs = pa.table({"citing": [0, 0, 0], "cited": [1, 2, 3], "passages": passages})
    used, bare, agreed = evidence_scores(pairs, dict.fromkeys(FACETS, np.ones((4, 1))))
    assert used[1] > bare[1] > agreed[1] and agreed[2] > bare[2] > used[2]
    assert [INTENTS[i] for i in intent_probabilities([USES, AGREES]).argmax(1)] == ["method", "result"]


def test_the_shipped_intent_weights_have_their_documented_accuracy(shared):
    import pandas as pd

    assert accuracy(pd.read_json(shared / "facets/scicite/test.txt", lines=True)) == pytest.approx(
        0.831, abs=1e-3
    )
