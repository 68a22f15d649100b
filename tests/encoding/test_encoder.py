import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.config.systems import DEFAULT_MODEL, EncoderSettings
from ideation_space_eval.encoding import vectors
from ideation_space_eval.encoding.encoder import TextEncoder
from ideation_space_eval.encoding.roles import paper_text
from ideation_space_eval.encoding.spec import DEFAULT_REVISION, download, resolve_encoder
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.workspace.layout import Workspace
from tests.sample import sample_rows

TEXTS = [paper_text(row["title"], row["abstract"]) for row in sample_rows("submissions")]


@pytest.fixture(scope="module")
def reference():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(DEFAULT_MODEL, revision=DEFAULT_REVISION)


@pytest.fixture
def model_folder(tmp_path):
    return shutil.copytree(download(DEFAULT_MODEL, DEFAULT_REVISION), tmp_path / "model")


def encoder(folder, role="document", pools_facets=False, **settings):
    spec = resolve_encoder(EncoderSettings(**settings), LlmSettings(), folder)
    return TextEncoder(Workspace(folder), spec, role, pools_facets)


def saved(encoder, texts):
    """The whole-text vectors, what the user is told, and the texts that reached the model."""
    encode, seen = encoder.encode, []
    encoder.encode = lambda chunk: seen.extend(chunk) or encode(chunk)
    paths = [encoder.workspace.folder / f"{view}.npy" for view in encoder.views]
    facts = encoder.save(texts, paths)
    encoder.encode = encode
    return np.load(paths[0]), facts, seen


def test_int8_agrees_with_fp32_on_all_four_views(tmp_path, reference):
    fast, _ = encoder(tmp_path, pools_facets=True).encode(TEXTS)
    exact, _ = encoder(tmp_path, pools_facets=True, precision="fp32").encode(TEXTS)
    assert fast.shape == (len(TEXTS), 4, 384)
    assert np.vecdot(fast, exact).mean(0).min() > 0.99
    assert np.vecdot(fast[:, 0], reference.encode(TEXTS)).mean() > 0.99
    assert np.vecdot(fast[:, 1], fast[:, 3]).mean() < 0.95


def test_a_vector_does_not_depend_on_its_batch(tmp_path):
    model = encoder(tmp_path, pools_facets=True)
    assert np.array_equal(model.encode(TEXTS)[0][3], model.encode([TEXTS[3]])[0][0])


def test_a_paper_without_an_abstract_has_all_four_vectors(tmp_path):
    found, _ = encoder(tmp_path, pools_facets=True).encode([paper_text("Sparse nets", " ")])
    assert np.allclose(np.linalg.norm(found, axis=-1), 1)


def test_own_model_gives_what_its_own_encode_gives_with_each_prompt_once(tmp_path, reference):
    reference.save(str(tmp_path / "mine"))
    settings = tmp_path / "mine" / "config_sentence_transformers.json"
    prompts = {"query": "query: ", "document": "", "passage": "passage: "}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"prompts": prompts}))
    texts = ["sparse nets", " ".join(TEXTS)]
    for role, prefix in (("query", "query: "), ("document", "passage: ")):
        expected = reference.encode([prefix + text for text in texts])
        own = encoder(tmp_path, role, model=str(tmp_path / "mine"))
        assert (own.spec.precision, own.spec.prefix(role)) == ("fp32", prefix)
        assert np.allclose(own.encode(texts)[0][:, 0], expected, atol=1e-6)
        fast = encoder(tmp_path, role, model=str(tmp_path / "mine"), precision="int8")
        assert np.vecdot(fast.encode(texts)[0][:, 0], expected).min() > 0.98


def test_cls_pooling_is_the_same_on_both_runtimes(tmp_path):
    fast, exact = (
        encoder(tmp_path, pooling="cls", precision=p).encode(TEXTS[:2])[0] for p in ("int8", "fp32")
    )
    assert np.vecdot(fast, exact).min() > 0.99
    assert np.vecdot(exact, encoder(tmp_path).encode(TEXTS[:2])[0]).max() < 0.9


@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_cut_texts_are_counted(tmp_path, precision):
    texts = ["word " * 30 + finding for finding in ("it works", "it fails")]
    _, facts, _ = saved(encoder(tmp_path, max_tokens=16, precision=precision), texts)
    assert facts == ["2 of 2 texts cut at 16 tokens"]


def test_each_change_is_encoded_again_and_no_change_is_not(tmp_path, model_folder):
    base = {"model": str(model_folder), "precision": "int8"}
    first, _, seen = saved(encoder(tmp_path, **base), ["sparse nets"])
    assert seen == ["sparse nets"]
    assert saved(encoder(tmp_path, **base), ["sparse nets"])[2] == []
    assert saved(encoder(tmp_path, **base), ["dense nets", "sparse nets"])[2] == ["dense nets"]

    def is_fresh(changed):
        found, _, seen = saved(changed, ["sparse nets"])
        return seen == ["sparse nets"] and np.array_equal(found, changed.encode(seen)[0][:, 0])

    for change in ({"document_prefix": "passage: "}, {"max_tokens": 3}, {"role": "query"}):
        assert is_fresh(encoder(tmp_path, **base, **change)), change
    weights = load_file(model_folder / "model.safetensors")
    weights["embeddings.LayerNorm.bias"] += 0.1
    save_file(weights, model_folder / "model.safetensors")
    assert is_fresh(encoder(tmp_path, **base))
    assert not np.allclose(saved(encoder(tmp_path, **base), ["sparse nets"])[0], first)


def test_interrupted_encoding_resumes_and_a_truncated_shard_is_redone(tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "TEXTS_PER_CALL", 4)
    model = encoder(tmp_path)

    def interrupted(chunk):
        if TEXTS[8] in chunk:
            raise KeyboardInterrupt
        return model.encode(chunk)

    with pytest.raises(KeyboardInterrupt):
        model.cache.add(TEXTS, interrupted)
    whole, _, seen = saved(model, TEXTS)
    assert seen == TEXTS[8:]
    shard = next(model.cache.folder.glob("*.arrow"))
    shard.write_bytes(shard.read_bytes()[:999])
    again, _, seen = saved(model, TEXTS)
    assert len(seen) in (4, 8) and np.array_equal(again, whole)


class Odd:
    revision = "1"

    def encode(self, texts):
        return [{"zero": [0, 0], "nan": [np.nan, 1]}.get(text, [1, 0]) for text in texts]


def test_zero_vector_is_counted_and_nan_is_refused(tmp_path):
    (tmp_path / "odd_encoder.py").write_text("from tests.encoding.test_encoder import Odd")
    model = encoder(tmp_path, encoder="odd_encoder:Odd")
    found, facts, _ = saved(model, ["a", "zero"])
    assert found.tolist() == [[1, 0], [0, 0]] and "1 of 2 texts have a zero vector" in facts[0]
    with pytest.raises(IdeationError, match="not a number for the document 'nan'"):
        saved(model, ["a", "nan"])


def test_a_folder_without_a_model_and_a_limit_past_the_models_are_refused(tmp_path):
    with pytest.raises(IdeationError, match="holds no model"):
        encoder(tmp_path, model=str(tmp_path))
    with pytest.raises(IdeationError, match="reads 512 at most"):
        encoder(tmp_path, max_tokens=600).encode(["a"])
