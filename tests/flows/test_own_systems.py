"""Every way of plugging in a system, in one run: the example, and the sections of docs/your-system.md."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from ideation_space_eval import IdeationError, open_workspace
from ideation_space_eval.encoding.pooling import unit
from ideation_space_eval.encoding.roles import paper_text
from ideation_space_eval.flows.evaluate import evaluate
from tests.sample import sample_rows
from tests.stand_ins.openai import openai_environment, vector_of

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_system"
SECTIONS = """
[systems.folder]
model = "my model"

[systems.served]
model = "text-embedding-3-small"
base_url = "{url}"
query_prefix = "query: "

[systems.finished]
run = "finished.trec"

[systems.rated]
scores = "rated.csv"

[labels.evidence]
files = "other-labels.trec"
"""
PAPERS = {row["paper_id"]: row for row in sample_rows("papers")}
QUERIES = {row["id"]: row for row in sample_rows("submissions")}


def small_model(folder):
    """A real sentence-transformers model with prompts, of one narrow layer of random weights."""
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers import AutoTokenizer, BertConfig, BertModel

    from ideation_space_eval.config.systems import DEFAULT_MODEL
    from ideation_space_eval.encoding.spec import DEFAULT_REVISION, download

    torch.manual_seed(0)
    config = BertConfig(hidden_size=16, num_hidden_layers=1, num_attention_heads=1, intermediate_size=16)
    BertModel(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(download(DEFAULT_MODEL, DEFAULT_REVISION)).save_pretrained(folder)
    return SentenceTransformer(str(folder), prompts={"query": "find me: ", "document": "a paper: "})


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return small_model(tmp_path_factory.mktemp("transformer"))


@pytest.fixture(scope="module")
def api():
    with pytest.MonkeyPatch.context() as monkeypatch, openai_environment(monkeypatch) as api:
        monkeypatch.delenv("OPENAI_BASE_URL")
        yield api


@pytest.fixture(scope="module")
def folder(tour, model, api, prefect_server, tmp_path_factory):
    folder = shutil.copytree(tour, tmp_path_factory.mktemp("own") / "mine")
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
    model.save(str(folder / "my model"))
    files = {
        "ideation.toml": (EXAMPLE / "ideation.toml").read_text() + SECTIONS.format(url=api.url),
        "finished.trec": "".join(
            f"tour-01 Q0 {paper} 0 {score} mine\n"
            for score, paper in enumerate(["sample:002", "sample:001", "sample:135", "sample:139", "z"])
        ),
        "rated.csv": "idea_id,score\n" + "".join(f"idea-{n:02},{n}\n" for n in range(1, 31)) + "Total,465\n",
        "other-labels.trec": "tour-01 0 sample:001 1\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    evaluate(str(folder))
    return folder


def assert_ranks_by_cosine(rows, encode_query, encode_document):
    """`rows` hold a query's results. They must be the nearest of all its prior work."""
    submission = QUERIES["tour-01"]
    prior = [name for name, row in PAPERS.items() if row["published"] <= submission["deadline"]]
    prior.remove("sample:135")
    papers = encode_document([paper_text(PAPERS[name]["title"], PAPERS[name]["abstract"]) for name in prior])
    (vector,) = encode_query([paper_text(submission["title"], submission["abstract"])])
    cosines = dict(zip(prior, unit(np.array(papers)) @ unit(vector), strict=True))
    assert [score for _, score in rows] == pytest.approx([cosines[name] for name, _ in rows], abs=1e-5)
    assert [score for _, score in rows] == pytest.approx(sorted(cosines.values())[::-1][:10], abs=1e-5)


def results(query, folder, system):
    sql = "select doc_id, score from runs where system = ? and query_id = 'tour-01' order by rank"
    return query(folder, sql, system)


def test_all_stand_on_one_leaderboard_with_full_lists_of_prior_work(folder, query):
    board = (
        "select system, n_queries from retrieval_leaderboard where (label_set, relation) = ('model', 'any')"
    )
    names = ("bm25", "dense", "hashed-words", "tf-idf", "folder", "served", "finished")
    assert set(query(folder, board)) == {(name, 12) for name in names}
    lengths = "select distinct count(*) from runs where system <> 'finished' group by system, query_id"
    assert query(folder, lengths) == [(10,)]
    assert not query(
        folder, "from runs where query_id = 'tour-01' and doc_id in ('sample:135', 'sample:139')"
    )


def test_a_model_folder_ranks_as_the_model_itself_does_with_its_prompts(folder, model, query):
    assert_ranks_by_cosine(results(query, folder, "folder"), model.encode_query, model.encode_document)
    described = "select encoder, query_prefix, document_prefix from systems where system = 'folder'"
    assert query(folder, described) == [("my model", "find me: ", "a paper: ")]


def test_an_endpoint_ranks_by_its_vectors_and_its_calls_are_booked(folder, api, query):
    assert_ranks_by_cosine(
        results(query, folder, "served"),
        lambda texts: [vector_of(f"query: {text}") for text in texts],
        lambda texts: [vector_of(text) for text in texts],
    )
    sent = [text for call in api.calls for text in call["input"]]
    assert len(sent) == len(set(sent)) <= len(PAPERS) + len(QUERIES)
    assert query(folder, "select purpose from llm_spending") == [("embedding",)]


def test_what_the_rules_removed_from_a_run_is_counted_with_the_short_lists(folder, query):
    assert results(query, folder, "finished") == [("sample:001", 1), ("sample:002", 0)]
    assert query(
        folder, "select item_id, reason from dropouts where stage = 'retrieve finished' order by all"
    ) == [
        ("tour-01 sample:135", "the query's own version"),
        ("tour-01 sample:139", "dated after the deadline"),
        ("tour-01 z", "not in the corpus"),
    ]
    ((notice,),) = query(folder, "from notices where notice like 'finished on sample%'")
    assert "11 queries had no results; 1 query had fewer than 10 results" in notice
    assert ("tour-01 sample:135",) in query(
        folder, "select item_id from dropouts where stage = 'retrieve tf-idf'"
    )


def test_a_python_scorer_and_a_file_of_scores_join_the_novelty_leaderboard(folder, query):
    board = dict(query(folder, "select scorer, n_ideas from novelty_leaderboard where value is not null"))
    assert board["rated"] == board["far-from-prior-work"] == 30
    assert query(
        folder, "select score from novelty_scores where (scorer, idea_id) = ('rated', 'idea-07')"
    ) == [(7,)]


def test_workspaces_compare_on_the_labels_that_they_share_and_on_no_others(folder, tour):
    (row,) = open_workspace(folder).compare("bm25", f"bm25@{tour}", label_set="model").to_pylist()
    assert (row["k"], row["ties"], row["p_value"]) == (10, 12, 1)
    with pytest.raises(IdeationError, match="different ground truths. They differ in the evidence labels"):
        open_workspace(folder).compare("bm25", f"bm25@{tour}")


def test_an_object_in_memory_scores_as_it_does_when_plugged_in(folder, model, monkeypatch):
    monkeypatch.syspath_prepend(folder)
    from my_system import HashedWords, TfIdf

    workspace = open_workspace(folder)
    for name, system in {"tf-idf": TfIdf(), "hashed-words": HashedWords, "folder": model}.items():
        figures = workspace.evaluate(system).leaderboard.to_pandas().set_index("system")
        ours, published = (figures.loc[which].reset_index(drop=True) for which in ("mine", name))
        assert len(ours) > 6 and ours.equals(published), name


def test_the_cap_stops_an_endpoint_before_it_is_called(folder, api, tmp_path):
    capped = shutil.copytree(folder, tmp_path / "capped")
    config = (capped / "ideation.toml").read_text().replace("3-small", "3-large")
    (capped / "ideation.toml").write_text(f"{config}\n[llm]\nspending_cap = 0\n")
    n_calls = len(api.calls)
    with pytest.raises(IdeationError, match="spending cap"):
        evaluate(str(capped))
    assert len(api.calls) == n_calls
