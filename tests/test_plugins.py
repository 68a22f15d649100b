from datetime import date
from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pytest

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.plugins import Plugin
from ideation_space_eval.retrieval.outside import run_retriever
from ideation_space_eval.rules import PriorWork, fitted_queries
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.tables.sources import PAPERS

MODULE = """
from pathlib import Path
import my_helper

class Encoder:
    def encode(self, texts):
        weight = float(Path(__file__).with_name("weight").read_text())
        return [[len(text), weight] for text in texts]

class Prompted(Encoder):
    def __init__(self, device: NeverImported | None = None):
        self.device = device

    def encode_query(self, texts):
        return self.encode(["query: " + text for text in texts])

class Retriever:
    def retrieve(self, queries, corpus, k):
        return my_helper.ANSWER

class Versioned(Retriever):
    revision = "1"

class Needy(Retriever):
    def __init__(self, path): ...
"""


@pytest.fixture
def folder(tmp_path):
    for name, text in {"mine.py": MODULE, "my_helper.py": "ANSWER = 1", "weight": "1", "json.py": ""}.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_an_encoders_revision_follows_its_weights(folder):
    first, again = (Plugin.load("mine:Encoder", folder, "encode") for _ in range(2))
    (folder / "weight").write_text("2")
    assert first == again != Plugin.load("mine:Encoder", folder, "encode")


def test_an_edit_to_an_imported_helper_is_seen_and_run(folder):
    first, again = (Plugin.load("mine:Versioned", folder, "retrieve") for _ in range(2))
    (folder / "my_helper.py").write_text("ANSWER = 2")
    edited = Plugin.load("mine:Versioned", folder, "retrieve")
    assert first == again != edited and edited.instance.retrieve(None, None, 1) == 2


def test_a_retriever_without_a_revision_is_never_reused(folder):
    assert len({Plugin.load("mine:Retriever", folder, "retrieve") for _ in range(2)}) == 2


def test_an_encoders_own_prompt_applies_unless_a_prefix_replaces_it(folder):
    plugin = Plugin.load("mine:Prompted", folder, "encode")
    cases = [("query", ""), ("document", ""), ("query", "q: ")]
    assert [plugin.encoder(*case).encode(["abc"])[0][0] for case in cases] == [10, 3, 3]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mine.py:Retriever", "is not module:name"),
        ("mien:Retriever", "There is no module 'mien'"),
        ("mine:Retreiver", "Did you mean 'Retriever'"),
        ("mine:Encoder", "has no `retrieve` method"),
        ("mine:Needy", "Make an instance"),
        ("json:Retriever", "has the name of another module"),
    ],
)
def test_a_wrong_name_gets_its_remedy(folder, name, message):
    with pytest.raises(IdeationError, match=message):
        Plugin.load(name, folder, "retrieve")


def retrieved(retrieve):
    """Papers 1 to 4 are a year apart. Query `a` may see 1 and 2, of which 2 is itself; `b` sees 1 to 3."""
    texts = {"title": "T", "abstract": "A"}
    papers = PAPERS.of(
        [{"paper_id": str(n), "published": date(2020 + n, 1, 1)} for n in (1, 2, 3, 4)], **texts
    )
    cutoffs = {"query_id": ["a", "b"], "cutoff": [date(2022, 1, 1), date(2023, 6, 1)]}
    queries = QUERIES.of(cutoffs, kind="submission", dataset="d", **texts)
    own = OWN_VERSIONS.of([{"query_id": "a", "doc_id": "2"}])
    plugin = Plugin("mine", "1", SimpleNamespace(retrieve=retrieve))
    return run_retriever(plugin, papers, queries, PriorWork.of(papers, queries, own), 5)


def test_a_retriever_sees_no_later_paper_and_is_asked_for_enough_to_replace_own_versions():
    calls = []

    def retrieve(queries, corpus, k):
        calls.append((queries["query_id"].to_pylist(), corpus["paper_id"].to_pylist(), k))
        assert queries.column_names == ["query_id", "title", "abstract", "cutoff"]
        assert corpus.column_names == ["paper_id", "title", "abstract", "published"]
        return pd.DataFrame({"query_id": calls[-1][0], "doc_id": [1], "score": [2]}, index=[7])

    assert retrieved(retrieve).to_pydict() == {"query_id": ["a", "b"], "doc_id": ["1", "1"], "score": [2, 2]}
    assert calls == [(["a"], ["1", "2"], 6), (["b"], ["1", "2", "3"], 5)]


HIT = {"query_id": "a", "doc_id": "1", "score": 1.0}


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([HIT | {"score": float("nan")}], "not a number for query a and document 1"),
        ([HIT, HIT], "more than one score"),
        ([HIT | {"query_id": "b"}], "not asked for"),
        ([("a", "1", 1.0)], "must return rows of query_id, doc_id and score"),
        ({"a": {"1": 1.0}}, "must return rows"),
        (None, "must return rows"),
    ],
)
def test_a_wrong_answer_is_refused(answer, message):
    with pytest.raises(IdeationError, match=message):
        retrieved(lambda *_: answer)


def test_training_on_a_querys_preprint_counts_however_its_id_is_spelt():
    own = pa.table({"query_id": ["a", "b"], "doc_id": ["2301.00001", "arxiv:2301.00002"]})
    seen = ["https://arxiv.org/abs/2301.00001v3", "2301.00002", "c", "other"]
    assert fitted_queries(seen, "abcd", own) == {"a", "b", "c"}
    assert fitted_queries([], "abcd", own) == set()
