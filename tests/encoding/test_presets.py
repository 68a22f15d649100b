import shutil

import numpy as np

from ideation_space_eval.config import load_config
from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.config.systems import DEFAULT_MODEL
from ideation_space_eval.encoding.encoder import TextEncoder
from ideation_space_eval.encoding.spec import DEFAULT_REVISION, PRESETS, download, resolve_encoder
from ideation_space_eval.retrieval.systems import resolve_system
from ideation_space_eval.workspace.layout import Workspace


def encoded(folder, settings, role, text):
    spec = resolve_encoder(settings, LlmSettings(), folder)
    return TextEncoder(Workspace(folder), spec, role).encode([text])[0][0, 0]


def token_states(folder, text):
    """By transformers alone, as the models' cards have it."""
    from transformers import AutoModel, AutoTokenizer

    tokens = AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    return AutoModel.from_pretrained(folder)(**tokens).last_hidden_state[0].detach().numpy()


def test_e5_reads_each_roles_prefix_once(tmp_path):
    preset = PRESETS["e5-small"]
    folder = download(preset.model, None)
    for role, prefix in (("query", "query: "), ("document", "passage: ")):
        expected = token_states(folder, f"{prefix}sparse nets").mean(0)
        found = encoded(tmp_path, preset, role, "sparse nets")
        assert np.allclose(found, expected / np.linalg.norm(expected), atol=1e-5)


def test_specter2s_recipe_on_a_bare_transformer_takes_the_first_token_of_title_sep_abstract(tmp_path):
    """With a small BERT's weights in place of SPECTER2's. SciNCL has the same recipe."""
    wrapping = shutil.ignore_patterns("modules.json", "*sentence*", "1_Pooling")
    folder = shutil.copytree(download(DEFAULT_MODEL, DEFAULT_REVISION), tmp_path / "bare", ignore=wrapping)
    specter2, scincl = (
        PRESETS[name].model_copy(update={"model": str(folder)}) for name in ("specter2", "scincl")
    )
    expected = token_states(folder, "Sparse nets[SEP]We prune them.")[0]
    found = encoded(tmp_path, specter2, "document", "Sparse nets\nWe prune them.")
    assert np.allclose(found, expected / np.linalg.norm(expected), atol=1e-5) and scincl == specter2


def test_a_bare_facet_model_is_pooled_as_the_encoder_is_and_a_whole_one_as_it_says(tmp_path):
    (tmp_path / "bare").mkdir()
    (tmp_path / "bare/config.json").write_text("{}")
    (tmp_path / "papers.csv").touch()
    (tmp_path / "ideation.toml").write_text(
        'corpus.files = ["papers.csv"]\nencoder = {model = "bare", pooling = "cls"}\n'
        f'facets.models = ["bare", "bare", "{DEFAULT_MODEL}"]'
    )
    system = resolve_system("facet-union", load_config(tmp_path / "ideation.toml"), tmp_path)
    assert [spec.pooling for spec in system.facets.encoders] == ["cls", "cls", "mean"]
