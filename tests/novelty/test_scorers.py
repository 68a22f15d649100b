"""The novelty steps on the sample's corpus, from `ideation.toml` to their tables."""

import csv
import json

import numpy as np
import pandas as pd
import pytest

from ideation_space_eval.config import load_config
from ideation_space_eval.encoding.heads import Heads, space_of
from ideation_space_eval.encoding.pooling import VIEWS
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.flows.novelty import evaluate_novelty, price_novelty
from ideation_space_eval.llm.prices import Estimate
from ideation_space_eval.novelty.best import rate
from ideation_space_eval.novelty.spec import resolve_scorer
from ideation_space_eval.tables.accounting import DROPOUTS
from ideation_space_eval.tables.novelty import (
    NOVELTY_LEADERBOARD,
    NOVELTY_NODES,
    NOVELTY_SCORERS,
    NOVELTY_SCORES,
)
from ideation_space_eval.workspace.artifacts import read_all
from ideation_space_eval.workspace.build import Build
from ideation_space_eval.workspace.layout import Workspace
from tests.sample import SAMPLE, sample_rows
from tests.stand_ins.ai_researcher import write_texts
from tests.stand_ins.openai import REFUSAL, openai_environment

pytestmark = pytest.mark.usefixtures("without_prefect")

PAPERS = {row["paper_id"]: row for row in sample_rows("papers")}
IDEAS = list(csv.DictReader((SAMPLE / "ideas.csv").read_text(encoding="utf-8").splitlines()))[:8]
MINE = '[ideas.mine]\nfiles = "ideas.csv"\n'


@pytest.fixture
def api(monkeypatch):
    with openai_environment(monkeypatch) as api:
        yield api


def configure(folder, scorers, sections=MINE, ideas=IDEAS):
    pd.DataFrame(ideas).to_csv(folder / "ideas.csv", index=False)
    corpus = '[corpus]\nfiles = "sample/papers.jsonl"\n'
    (folder / "ideation.toml").write_text(f"{corpus}[novelty]\nscorers = {json.dumps(scorers)}\n{sections}")
    space = Workspace(folder)
    return space, load_config(space.config), Build.last(space).ground_truth


def run(*arguments, **options):
    """A function from a table's declaration to the rows that the steps wrote."""
    space, config, truth = configure(*arguments, **options)
    evaluate_novelty(space, config, truth)
    return lambda table: read_all(list(space.used.values()), table).to_pandas()


def scores_of(read, scorer):
    return read(NOVELTY_SCORES).query("scorer == @scorer").set_index("idea_id")["score"]


def test_scorers_confounds_and_subsets_stand_on_the_same_ideas(workspace):
    ideas = [idea | {"half": "ab"[row % 2], "by_ai": row < 3} for row, idea in enumerate(IDEAS)]
    ideas[0]["date"], ideas[1]["novelty"], ideas[1]["novelty_scores"] = "1900-01-01", "", ""
    scorers = ["nearest", "nearest:title", "density", "length", "graph", "best"]
    read = run(workspace, scorers, MINE + 'confounds = ["by_ai"]\nsubsets = {odd = "half!=a"}', ideas)

    board = read(NOVELTY_LEADERBOARD).query("measure == 'pearson'")
    assert board.groupby("dataset")["n_ideas"].agg(set).to_dict() == {"mine": {6}, "mine/odd": {3}}
    whole = board.query("dataset == 'mine'").set_index("scorer")
    assert set(whole.index) == {*scorers, "confound:by_ai"} and whole["ceiling"].between(0, 1).all()
    assert whole["baseline"]["graph"] == whole["value"].drop(["graph", "best"]).idxmax()
    experts = [float(idea["novelty"]) for idea in IDEAS[2:]]
    assert whole["value"]["graph"] == pytest.approx(np.corrcoef(scores_of(read, "graph")[1:], experts)[0, 1])
    assert {(row.stage, row.item_id, row.reason) for row in read(DROPOUTS).itertuples()} >= {
        ("novelty graph", "idea-01", "no prior work"),
        ("correlate", "idea-01", "a scorer gave it no score"),
        ("correlate", "idea-02", "not rated"),
    }

    texts = [f"{idea['title']}\n{idea['abstract']}" for idea in IDEAS]
    assert scores_of(read, "best").tolist() == pytest.approx(rate(texts), abs=1e-6)
    assert (scores_of(read, "density") > scores_of(read, "nearest")).all()
    nodes = read(NOVELTY_NODES).assign(weighted=lambda rows: rows["weight"] * rows["similarity"])
    sums = nodes.groupby("idea_id")[["weighted", "weight"]].sum()
    assert scores_of(read, "graph").tolist() == pytest.approx(1 - sums["weighted"] / sums["weight"], abs=1e-6)
    about = read(NOVELTY_SCORERS).set_index("scorer")
    assert about["graph_source"]["graph"] == "sentence roles" and about["input"]["nearest:title"] == "title"
    assert "out of fold" in about["trained_on"]["best"] and about["revision"].notna()["best"]


def test_an_ideas_own_version_is_no_prior_work(workspace):
    paper = PAPERS["sample:001"]
    copy = {"idea_id": "copy", "title": "Retitled", "abstract": paper["abstract"], "date": "2030-01-01"}
    read = run(workspace, ["nearest", "graph"], ideas=[copy])
    assert scores_of(read, "nearest")["copy"] > 0.15 and "sample:001" not in set(
        read(NOVELTY_NODES)["doc_id"]
    )
    assert read(NOVELTY_LEADERBOARD).empty


def test_an_idea_that_a_scorer_was_fitted_on_leaves_the_board_for_all(workspace):
    pd.DataFrame(IDEAS).assign(score=range(8))[["idea_id", "score"]].to_csv(workspace / "s.csv", index=False)
    (workspace / "seen.txt").write_text("idea-03\n")
    read = run(workspace, ["length"], f'{MINE}[systems.own]\nscores = "s.csv"\ntrained_on = "seen.txt"')
    assert "idea-03" not in scores_of(read, "own")
    assert read(NOVELTY_LEADERBOARD).groupby("scorer")["n_ideas"].max().to_dict() == {"length": 7, "own": 7}


def test_nodes_pass_through_the_same_heads_as_the_index(workspace):
    encoder = resolve_scorer("nearest", configure(workspace, [])[1], workspace).system.encoder
    similarities = []
    # Negating papers and nodes alike changes no cosine. Negating the papers alone would.
    for name, sign in {"same": 1, "negated": -1}.items():
        layers = {
            "linear": sign * np.eye(384),
            "up": np.zeros((384, 1)),
            "down": np.zeros((1, 384)),
            "bias": [0],
        }
        weights = {f"{view}.{layer}": np.array(weight) for view in VIEWS for layer, weight in layers.items()}
        Heads(weights, encoder.model, space_of(encoder, False), "nothing", ()).save(workspace / name)
        read = run(workspace, ["graph"], f'{MINE}[facets]\nheads = "{name}"', IDEAS[:2])
        similarities.append(read(NOVELTY_NODES)["similarity"].tolist())
    assert similarities[1] == pytest.approx(similarities[0]) and min(similarities[0]) > 0


def test_llm_scorers_are_priced_asked_once_and_named(workspace, api):
    scorers, ideas = ["graph:llm", "judge", "judge:retrieval"], IDEAS[:4]
    priced = price_novelty(*configure(workspace, scorers, ideas=ideas))
    assert priced.cost > 0 and not api.calls
    api.fault_for = lambda body: REFUSAL if ideas[0]["title"] in body["messages"][-1]["content"] else None
    read = run(workspace, scorers, ideas=ideas)

    assert set(read(NOVELTY_LEADERBOARD)["n_ideas"]) == {3} and scores_of(read, "judge").between(1, 10).all()
    lost = read(DROPOUTS).query("stage != 'correlate'")
    assert lost["item_id"].tolist() == ["idea-01"] * 3 and lost["reason"].str.contains("no usable").all()
    about = read(NOVELTY_SCORERS).set_index("scorer")
    assert about["graph_source"]["graph:llm"] == about["llm"]["judge"] == api.calls[0]["model"]
    assert read(NOVELTY_NODES)["text"].str.startswith("Sentence").all()
    published = {paper["title"]: paper["published"] for paper in PAPERS.values()}
    dates = {idea["title"]: idea["date"] for idea in ideas}
    shown = [(item["text"], paper) for item in api.items() for paper in item.get("prior_work", ())]
    assert len(set(shown)) == 40
    assert all(published[paper.split("\n")[0]] <= dates[text.split("\n")[0]] for text, paper in shown)

    n_calls = len(api.calls)
    assert price_novelty(*configure(workspace, scorers, ideas=ideas[1:])) == Estimate()
    assert scores_of(run(workspace, scorers, ideas=ideas[1:]), "judge").equals(scores_of(read, "judge"))
    assert len(api.calls) == n_calls


def test_the_llm_reads_a_long_proposal_whole_and_within_the_cap(workspace, api):
    idea = IDEAS[0] | {"abstract": " ".join(f"Step {number} trains a model." for number in range(200))}
    with pytest.raises(IdeationError, match="spending cap"):
        run(workspace, ["graph:llm"], f"{MINE}[llm]\nspending_cap = 0", [idea])
    assert not api.calls
    read = run(workspace, ["graph:llm"], f"{MINE}[llm]\nmax_input_chars = 2000\nconcurrency = 1", [idea])
    assert sorted(" ".join(item["text"] for item in api.items()).split()) == sorted(
        f"{idea['title']} {idea['abstract']}".split()
    )
    assert len(api.calls) == 3 and read(NOVELTY_NODES)["node"].tolist() == list(range(6))


def test_a_graph_with_a_stray_edge_is_no_graph(workspace, api):
    api.answer = lambda item: {"edges": [{"source": 1, "target": 9}]}
    read = run(workspace, ["graph:llm", "length"], ideas=IDEAS[:3])
    assert read(NOVELTY_NODES).empty and set(read(NOVELTY_LEADERBOARD)["scorer"]) == {"length"}


def test_best_needs_no_encoder(workspace):
    read = run(workspace, ["best"], f'{MINE}[encoder]\nencoder = "absent:Encoder"')
    assert len(scores_of(read, "best")) == len(IDEAS)


def test_the_studys_confound_and_ceiling_are_the_known_ones(workspace, shared):
    release = shared / "novelty" / "ai-researcher" / "reviews_ideation"
    section = (
        f'[ideas.study]\nai_researcher = ["{release}", "{write_texts(release, workspace / "texts").name}"]\n'
    )
    with pytest.raises(IdeationError, match="Set `cutoff`"):
        run(workspace, [], section)
    board = run(workspace, [], f"{section}cutoff = 2024-08-31")(NOVELTY_LEADERBOARD)
    rows = board.query("measure == 'pearson'").round({"value": 3, "ceiling": 2})
    assert rows[["dataset", "scorer", "n_ideas", "value", "ceiling"]].to_numpy().tolist() == [
        ["study", "confound:written_by_ai", 98, 0.274, 0.65],
        ["study/paper", "confound:written_by_ai", 93, 0.343, 0.62],
    ]


@pytest.mark.parametrize(
    ("scorers", "sections", "message"),
    [
        (["grpah"], MINE, "graph"),
        (["nearest:titel"], MINE, "title"),
        ([], MINE + 'confounds = ["topik"]', "topic"),
        ([], MINE + 'confounds = ["topic"]', "holds text, not numbers"),
        ([], MINE + 'subsets = {few = "topic=visoin"}', "vision"),
        ([], '[ideas.mine]\nsubmissions = "sampel"', "sample"),
    ],
)
def test_a_slip_in_the_configuration_is_met_with_what_was_meant(workspace, scorers, sections, message):
    with pytest.raises(IdeationError, match=message):
        run(workspace, scorers, sections, [idea | {"topic": "vision"} for idea in IDEAS])
