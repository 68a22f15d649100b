import csv
import gzip
import json
import lzma
from dataclasses import replace
from datetime import date

import lightgbm
import numpy as np
import pyarrow as pa
import pytest

from ideation_space_eval.encoding.encoder import input_texts
from ideation_space_eval.encoding.pooling import VIEWS, unit
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.retrieval.candidates import Gatherer
from ideation_space_eval.retrieval.citations import CitationGraph
from ideation_space_eval.retrieval.lexical import LexicalIndex, terms_of
from ideation_space_eval.retrieval.methods import most_cited
from ideation_space_eval.retrieval.ranker import SHIPPED, Ranker
from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.retrieval.words import TERM_INDEXES
from ideation_space_eval.rules import PriorWork
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.training.lessons import citing_papers, papers_lessons
from tests.sample import SAMPLE, sample_rows

END, OWN = 120, 110
ROWS = [row | {"published": date.fromisoformat(row["published"])} for row in sample_rows("papers")]
CORPUS = PAPERS.of(ROWS)
IDS = CORPUS["paper_id"].to_pylist()
EDGES = [tuple(row.values()) for row in csv.DictReader((SAMPLE / "citations.csv").read_text().splitlines())]
RANKER = Ranker.load(SHIPPED)
SEARCH = Search(
    CORPUS,
    PriorWork(np.array([END]), [np.array([OWN])]),
    input_texts(CORPUS.slice(OWN, 1)),
    lexical={
        kind: LexicalIndex.build(input_texts(CORPUS, input), pairs)
        for kind, (input, pairs) in TERM_INDEXES.items()
    },
)


def with_edges(edges):
    citing, cited = (pa.array([edge[end] for edge in edges], pa.string()) for end in (0, 1))
    graph = CitationGraph(pa.table({"citing_id": citing, "cited_id": cited}), CORPUS["paper_id"])
    return replace(SEARCH, graph=graph)


def ranking(rank, search, k=200):
    hits = rank(search, k)[0]
    return hits.papers.tolist(), hits.scores.round(5).tolist()


@pytest.mark.parametrize("rank", [RANKER.rank, most_cited])
def test_citations_by_later_papers_and_by_the_own_version_change_nothing(rank):
    secret = {*IDS[END:], IDS[OWN]}
    honest = [edge for edge in EDGES if edge[0] not in secret]
    leaked = honest + [(citing, cited) for citing in secret for cited in IDS[:5]]
    assert ranking(rank, with_edges(leaked)) == ranking(rank, with_edges(honest))
    earlier = honest + [(citing, IDS[0]) for citing in IDS[50:100] if (citing, IDS[0]) not in honest]
    assert ranking(rank, with_edges(earlier))[0].index(0) < ranking(rank, with_edges(honest))[0].index(0)


def test_an_empty_graph_is_no_graph_and_the_list_is_still_full():
    papers, scores = ranking(RANKER.rank, SEARCH)
    assert (papers, scores) == ranking(RANKER.rank, with_edges([]))
    assert sorted(papers) == [paper for paper in range(END) if paper != OWN]


@pytest.mark.parametrize(("text", "end", "length"), [("", END, 30), ("zzz", END, 30), ("graph", 0, 0)])
def test_odd_queries_get_what_prior_work_there_is(text, end, length):
    search = replace(
        with_vectors(with_edges(EDGES), 0),
        texts=[text],
        prior_work=PriorWork(np.array([end]), [np.array([], int)]),
    )
    papers, scores = ranking(RANKER.rank, search, 30)
    assert len(papers) == length and np.isfinite(scores).all()


def with_vectors(search, query):
    vectors = unit(np.random.default_rng(0).normal(size=(len(CORPUS), 384))).astype(np.float32)
    views = {
        "paper_views": dict.fromkeys(VIEWS, vectors),
        "query_views": dict.fromkeys(VIEWS, vectors[[query]]),
    }
    return replace(search, **views)


def test_a_close_vector_lifts_the_paper_that_the_words_rank_last():
    last = ranking(RANKER.rank, SEARCH)[0][-1]
    assert ranking(RANKER.rank, with_vectors(SEARCH, last))[0].index(last) < END // 2


@pytest.mark.parametrize(("voter", "counts"), [(100, True), (OWN, False), (END, False)])
def test_the_closest_vector_votes_only_if_it_is_prior_work(voter, counts):
    honest = [edge for edge in EDGES if edge[0] != IDS[voter]]
    without, voted = (
        ranking(RANKER.rank, with_vectors(with_edges(edges), voter))
        for edges in (honest, [*honest, (IDS[voter], IDS[0])])
    )
    assert voted[0].index(0) < without[0].index(0) if counts else voted == without


def test_a_ranker_of_release_0_1_still_ranks_by_its_trees(tmp_path):
    ranks = np.arange(200.0)[:, None]
    rows = lightgbm.Dataset(ranks, ranks[:, 0] >= 100, feature_name=["lexical_rank"])
    trees = lightgbm.train({"num_iterations": 1, "verbose": -1}, rows).model_to_string()
    stored = {"trees": trees, "closeness_weights": [0.001, 0, 0, 0, 0], "training_ids": ["a"]}
    (tmp_path / "old.gz").write_bytes(gzip.compress(json.dumps(stored).encode()))
    ranker = Ranker.load(tmp_path / "old.gz")
    worst_by_words = Gatherer(SEARCH).words(0)["lexical"].argsort()[:40].tolist()
    assert ranking(ranker.rank, with_vectors(SEARCH, 0))[0][0] in worst_by_words
    assert ranker.training_ids == ("a",)


def test_the_first_to_use_a_phrase_gets_most_of_the_credit_for_it():
    texts = ["other words", "flow matching", "flow matching", "matching flow", "flow matching"]
    phrase = terms_of(["flow matching"], pairs=True)[1]
    credit = LexicalIndex.build(texts, pairs=True).origins(phrase, np.ones(1), end=4)
    assert credit[1] > credit[2] > 0 == credit[0] == credit[3] and len(credit) == 4


def test_a_file_that_is_no_ranker_is_named(tmp_path):
    (tmp_path / "cut.gz").write_bytes(SHIPPED.read_bytes()[:500])
    with pytest.raises(IdeationError, match="cut.gz holds no ranker"):
        Ranker.load(tmp_path / "cut.gz")


def test_shipped_weights_saw_no_test_year_and_no_model_labelled_submission(shared):
    def ids(year):
        with lzma.open(shared / f"submissions/iclr{year}.jsonl.xz", "rt") as file:
            return {json.loads(line)["id"] for line in file}

    with (shared / "labels/model-labelled.csv").open() as file:
        labelled = {row["query_id"] for row in csv.DictReader(file)}
    fitted = {name for name in RANKER.training_ids if ":" not in name}  # the rest are papers
    assert fitted == (ids(2023) | ids(2024)) - labelled
    assert RANKER.trained_on.rpartition(" ")[2] <= "2024-10-01"


def test_a_citing_paper_is_taught_its_references_and_cannot_vote_for_them():
    search = with_edges(EDGES)
    cutoff, barred = ROWS[END]["published"], pa.chunked_array([[IDS[OWN]]])
    citing = citing_papers(search, cutoff, barred, seed=0)
    expected = {IDS.index(paper) for paper, _ in EDGES if ROWS[IDS.index(paper)]["published"] <= cutoff}
    assert set(citing) == expected - {OWN}
    paper = citing.max()
    others = with_edges([edge for edge in EDGES if edge[0] != IDS[paper]])
    (lesson,), (blind,) = (papers_lessons(graph, np.array([paper])) for graph in (search, others))
    assert {IDS[cited] for cited in lesson.grades} == {b for a, b in EDGES if a == IDS[paper]}
    np.testing.assert_equal(lesson.variants[0].features, blind.variants[0].features)
    later = with_edges([*EDGES, *((a, IDS[b]) for a in IDS[END + 5 :] for b in lesson.grades)])
    assert papers_lessons(later, np.array([paper]))[0].grades == lesson.grades
