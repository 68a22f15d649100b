import csv
import json
import lzma
from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa
import pytest

from ideation_space_eval.encoding.encoder import input_texts
from ideation_space_eval.encoding.pooling import VIEWS, unit
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.retrieval.citations import CitationGraph
from ideation_space_eval.retrieval.lexical import LexicalIndex, terms_of
from ideation_space_eval.retrieval.methods import most_cited
from ideation_space_eval.retrieval.ranker import SHIPPED, Ranker
from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.retrieval.words import TERM_INDEXES
from ideation_space_eval.rules import PriorWork
from ideation_space_eval.tables.sources import PAPERS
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
        with_edges(EDGES), texts=[text], prior_work=PriorWork(np.array([end]), [np.array([], int)])
    )
    papers, scores = ranking(RANKER.rank, search, 30)
    assert len(papers) == length and np.isfinite(scores).all()


def test_a_close_vector_lifts_the_paper_that_the_words_rank_last():
    last = ranking(RANKER.rank, SEARCH)[0][-1]
    vectors = unit(np.random.default_rng(0).normal(size=(len(CORPUS), 384))).astype(np.float32)
    views = {
        "paper_views": dict.fromkeys(VIEWS, vectors),
        "query_views": dict.fromkeys(VIEWS, vectors[[last]]),
    }
    assert ranking(RANKER.rank, replace(SEARCH, **views))[0].index(last) < END // 2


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
    fitted = {name for name in RANKER.training_ids if ":" not in name}  # the rest are their own versions
    assert fitted == (ids(2023) | ids(2024)) - labelled
