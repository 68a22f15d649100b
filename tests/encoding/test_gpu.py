"""The GPU's path, with the CPU named as the device."""

import numpy as np
import pytest

from ideation_space_eval.config.systems import DEFAULT_MODEL
from ideation_space_eval.encoding import half, readers, spec
from ideation_space_eval.encoding.roles import paper_text
from tests.encoding.test_encoder import encoder

TEXTS = [
    paper_text("Sparse nets", "We prune them. It works."),
    paper_text("Dense", ""),
    paper_text("Long", "We go on. " * 9),
]


@pytest.fixture(autouse=True)
def as_on_a_gpu(monkeypatch):
    monkeypatch.setattr(spec, "gpu", lambda: "cpu")
    monkeypatch.setitem(readers.BATCH_SIZES, "cpu", readers.BATCH_SIZES["cuda"])
    monkeypatch.setattr(half, "N_PAPERS", 1)  # a CPU is slow in half precision
    yield
    half.agrees_in_half.cache_clear()


def test_padding_reaches_no_view_and_no_count_of_cut_texts(tmp_path):
    model = encoder(tmp_path, pools_facets=True, precision="fp32", max_tokens=24)
    vectors, is_cut = model.encode(TEXTS)
    assert np.allclose(vectors, [model.encode([text])[0][0] for text in TEXTS], atol=1e-6)
    assert is_cut.tolist() == [False, False, True]


def test_half_precision_is_used_and_named_where_it_agrees(tmp_path):
    fast, exact = (encoder(tmp_path, precision=name, max_tokens=12) for name in (None, "fp32"))
    assert (fast.spec.precision, exact.spec.precision) == ("fp16", "fp32")
    assert fast.cache.folder != exact.cache.folder
    assert 1e-6 < np.abs(fast.encode(TEXTS)[0] - exact.encode(TEXTS)[0]).max() < 1e-2


def test_a_model_that_overflows_in_half_precision_stays_in_fp32(tmp_path, monkeypatch):
    class Loud(readers.TorchReader):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.model[0].auto_model.encoder.layer[0].output.dense.weight.data *= 1e6

    monkeypatch.setattr(half, "TorchReader", Loud)
    assert encoder(tmp_path, max_tokens=12).spec.precision == "fp32"


def test_a_users_own_model_keeps_its_own_arithmetic(tmp_path):
    folder = spec.download(DEFAULT_MODEL, spec.DEFAULT_REVISION)
    assert encoder(tmp_path, model=str(folder)).spec.precision == "fp32"
