import json

import numpy as np
import pyarrow.parquet as pq
import pytest
from prefect.settings import get_current_settings
from typer.testing import CliRunner

from ideation_space_eval.cli import app
from ideation_space_eval.config import load_config
from ideation_space_eval.config.systems import DEFAULT_MODEL
from ideation_space_eval.encoding.heads import Heads
from ideation_space_eval.encoding.roles import FACETS
from ideation_space_eval.encoding.spec import DEFAULT_REVISION, download
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.flows.ground_truth import gather_evidence
from ideation_space_eval.flows.train import price_training, train
from ideation_space_eval.retrieval.systems import resolve_system
from ideation_space_eval.tables.retrieval import RUNS, TRAINING_QUERIES
from ideation_space_eval.tasks.retrieve import retrieve
from ideation_space_eval.workspace.layout import Workspace
from tests.sample import sample_rows
from tests.stand_ins.openai import REFUSAL, openai_environment

SUBMISSIONS = {row["id"] for row in sample_rows("submissions")}
OWN_VERSIONS = {"sample:135", "sample:137"}


def configure(folder, text):
    with (folder / "ideation.toml").open("a") as file:
        file.write(f"\n{text}\n")


def run_of(folder, name):
    """A system, and its run on the sample as the evaluation makes it."""
    space = Workspace.open(folder)
    config = load_config(space.config)
    system = resolve_system(name, config, folder)
    return system, retrieve(space, system, gather_evidence(space, config, refresh=False), "sample", 10)


def pairs_of(folder):
    return pq.read_table(folder / "trained/pairs.parquet").to_pandas()


def test_the_command_prints_the_setting_that_puts_its_heads_to_use(
    workspace, prefect_server, monkeypatch, request
):
    monkeypatch.setenv("PREFECT_API_URL", get_current_settings().api.url)
    arguments = ["train", "--verbose", "--workspace", str(workspace)]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    request.getfixturevalue("without_prefect")
    assert result.stdout == '[facets]\nheads = "trained/heads.safetensors"\n'
    configure(workspace, result.stdout)
    system, run = run_of(workspace, "trained")
    pairs, dates = pairs_of(workspace), {row["paper_id"]: row["published"] for row in sample_rows("papers")}
    seen = {*pairs["citing_id"], *pairs["cited_id"]}
    assert not seen & OWN_VERSIONS and max(map(dates.get, seen)) <= "2025-05-15" < max(dates.values())
    assert set(system.training_ids) == set(pairs["citing_id"][pairs[list(FACETS)].max(axis=1) >= 0.5])
    assert (len(run.read(RUNS)), len(run.read(TRAINING_QUERIES))) == (10 * len(SUBMISSIONS), 0)


def test_heads_repeat_and_are_not_scored_on_the_submissions_they_learnt_from(workspace, without_prefect):
    configure(workspace, '[training]\nsubmissions = ["sample"]')
    [path] = train.fn(str(workspace))
    first = path.read_bytes()
    for manifest in workspace.glob("cache/artifacts/train_heads-*/.manifest.json"):
        manifest.unlink()
    assert train.fn(str(workspace)) == [path] and path.read_bytes() == first
    assert "and 12 submissions" in Heads.load(path).trained_on
    configure(workspace, '[facets]\nheads = "trained/heads.safetensors"')
    assert (
        set(run_of(workspace, "transitions")[1].read(TRAINING_QUERIES)["query_id"].to_pylist()) == SUBMISSIONS
    )


def test_an_llm_is_priced_then_asked_once_and_its_verdicts_are_the_labels(
    workspace, without_prefect, monkeypatch, capsys
):
    configure(workspace, '[training]\nlabeller = "llm"\nmin_shared = 2\n[llm]\nmax_attempts = 1')
    with openai_environment(monkeypatch) as api:
        api.answer = lambda item: {"problem": False, "method": True, "findings": False}
        api.faults = [REFUSAL]
        bill = price_training.fn(str(workspace))
        assert not api.calls
        train.fn(str(workspace))
        assert f"{len(api.calls)} calls" in bill and "0 calls" in price_training.fn(str(workspace))
        n_refused = len(json.loads(api.calls[0]["messages"][-1]["content"])["items"])
    scores = pairs_of(workspace)[list(FACETS)].to_numpy()
    assert len(scores) == len(api.items()) and not np.isnan(scores).any()
    assert (scores != [0, 1, 0]).any(1).sum() == n_refused
    assert f"no usable reply on {n_refused} pairs" in capsys.readouterr().err


def test_fine_tuning_writes_three_models_that_serve_as_the_facet_encoders(workspace, without_prefect):
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers import AutoTokenizer, BertConfig, BertModel

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    BertModel(BertConfig(**sizes)).save_pretrained(workspace / "tiny")
    AutoTokenizer.from_pretrained(download(DEFAULT_MODEL, DEFAULT_REVISION)).save_pretrained(
        workspace / "tiny"
    )
    configure(
        workspace, '[encoder]\nmodel = "tiny"\nmax_tokens = 24\npooling = "cls"\nquery_prefix = "query: "'
    )
    configure(workspace, '[training]\nsubmissions = ["sample"]\nepochs = 1\nlearning_rate = 0.01')
    for leftover in ("method/training.json", "method/of an earlier model"):
        (workspace / "trained" / leftover).parent.mkdir(parents=True, exist_ok=True)
        (workspace / "trained" / leftover).write_text("{}")

    folders = train.fn(str(workspace), full=True)
    assert not (workspace / "trained/method/of an earlier model").exists()
    models = [SentenceTransformer(str(folder)) for folder in (workspace / "tiny", *folders)]
    assert len({model[0].model.encoder.layer[0].output.dense.weight.sum().item() for model in models}) == 4
    problem, method, _ = (model.encode("sparse nets", normalize_embeddings=True) for model in models[1:])
    assert abs(problem @ method) < 0.5 and models[1].max_seq_length == 24

    configure(workspace, f"[facets]\nmodels = {json.dumps([f'trained/{facet}' for facet in FACETS])}")
    system, run = run_of(workspace, "transitions")
    assert (system.facets.encoders[0].pooling, system.facets.encoders[0].query_prefix) == ("cls", "query: ")
    assert len(run.read(RUNS)) == 10 * len(SUBMISSIONS) and "12 submissions" in system.trained_on
    assert set(run.read(TRAINING_QUERIES)["query_id"].to_pylist()) == SUBMISSIONS


@pytest.mark.parametrize(
    ("text", "full", "message"),
    [
        ('[training]\nsubmissions = ["sampel"]', False, "Did you mean 'sample'"),
        ("[training]\nmin_shared = 500", False, "no pair to train on.*min_shared = 500"),
        ('[encoder]\nmodel = "m"\nbase_url = "http://127.0.0.1:1/v1"', True, "cannot be fine-tuned"),
        ("", True, "method is in the way"),
    ],
)
def test_mistakes_are_named_before_any_training(workspace, without_prefect, text, full, message):
    configure(workspace, text)
    (workspace / "trained/method").mkdir(parents=True)
    with pytest.raises(IdeationError, match=message):
        train.fn(str(workspace), full=full)
