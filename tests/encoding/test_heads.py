from dataclasses import replace

import numpy as np
import pytest

from ideation_space_eval.config import Config
from ideation_space_eval.config.systems import FacetSettings
from ideation_space_eval.encoding import heads as module
from ideation_space_eval.encoding.heads import SHIPPED, Heads, choose_heads
from ideation_space_eval.encoding.pooling import VIEWS, unit
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.retrieval.search import load_views
from ideation_space_eval.retrieval.systems import resolve_system


def system(name, folder, **facets):
    return resolve_system(name, Config(corpus={"arxiv": ["cs.LG"]}, facets=facets), folder)


def test_the_default_facets_have_the_shipped_heads_which_name_their_queries(tmp_path):
    for name in ("facet-union", "transitions", "trained"):
        found = system(name, tmp_path)
        assert found.facets.heads == SHIPPED and f"{len(found.training_ids):,} papers" in found.trained_on
    assert system("dense", tmp_path).trained_on is None
    assert found.trained_on.rpartition("up to ")[2] <= "2024-10-01"
    assert SHIPPED.stat().st_size < 2_000_000


@pytest.mark.parametrize("change", [{"revision": "other"}, {"query_prefix": "query: "}, {"pooling": "cls"}])
def test_for_another_encoder_the_shipped_heads_stand_aside_and_named_ones_are_refused(tmp_path, change):
    encoder = system("dense", tmp_path).encoder
    assert choose_heads(FacetSettings(), replace(encoder, precision="fp32")) == SHIPPED
    assert choose_heads(FacetSettings(), replace(encoder, **change)) is None
    with pytest.raises(IdeationError, match="was fitted for .*MiniLM.* Run `ideation train` again"):
        choose_heads(FacetSettings(heads=SHIPPED), replace(encoder, **change))


@pytest.mark.parametrize("facets", [{"heads": "none"}, {"decomposition": "llm"}])
def test_the_trained_system_says_when_there_are_no_heads(tmp_path, facets):
    assert system("problem", tmp_path, **facets).facets.heads is None
    with pytest.raises(IdeationError, match="no heads. Run `ideation train`"):
        system("trained", tmp_path, **facets)


def test_a_file_that_holds_no_heads_is_named(tmp_path):
    (tmp_path / "cut.safetensors").write_bytes(SHIPPED.read_bytes()[:1000])
    with pytest.raises(IdeationError, match="cut.safetensors holds no heads"):
        Heads.load(tmp_path / "cut.safetensors")


def test_projecting_in_blocks_equals_projecting_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "ROWS_PER_BLOCK", 4)
    vectors = unit(np.random.default_rng(0).normal(size=(4, 10, 384))).astype(np.float32)
    views, heads = dict(zip(VIEWS, vectors, strict=True)), Heads.load(SHIPPED)
    heads.project_into(tmp_path, views)
    written = load_views(tmp_path)
    assert set(written) == {"trained", "problem", "method", "findings"}
    assert all(np.allclose(written[name], rows, atol=1e-5) for name, rows in heads.project(views).items())
