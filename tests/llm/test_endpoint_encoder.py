from threading import Barrier

import numpy as np
import pytest

from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.encoding.encoder import TextEncoder
from ideation_space_eval.encoding.endpoint import EndpointEncoder
from ideation_space_eval.encoding.pooling import unit
from ideation_space_eval.encoding.spec import EncoderSpec
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.llm.connection import Connection
from ideation_space_eval.llm.ledger import Ledger
from ideation_space_eval.workspace.layout import Workspace
from tests.stand_ins.openai import serve_openai, vector_of
from tests.stand_ins.server import Reply


def encoder(raw, model="text-embedding-3-small", **settings):
    return EndpointEncoder(model, None, LlmSettings(**settings), raw)


def giving(*vectors):
    return Reply({"data": [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]})


def test_vectors_follow_their_texts_and_are_bought_once(api, tmp_path, monkeypatch):
    texts = ["sparse nets", "dense retrieval of papers", "sparse nets"]
    vectors = encoder(tmp_path).encode(texts)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, unit(np.array([vector_of(text) for text in texts])), atol=1e-6)
    assert (encoder(tmp_path).estimate(texts).calls, encoder(tmp_path).estimate(["new"]).calls) == (0, 1)
    encoder(tmp_path).encode(["new", *texts])
    monkeypatch.delenv("OPENAI_API_KEY")
    assert (encoder(tmp_path).encode(texts) == vectors).all()
    assert [call["input"] for call in api.calls] == [texts[:2], ["new"]]
    assert Ledger(tmp_path).spending()["purpose"].to_pylist() == ["embedding"]


def test_another_model_or_endpoint_has_its_own_vectors(api, tmp_path):
    encoder(tmp_path).encode(["a"])
    encoder(tmp_path, "text-embedding-3-large").encode(["a"])
    with serve_openai() as other:
        encoder(tmp_path, base_url=other.url).encode(["a"])
    assert (len(api.calls), len(other.calls)) == (2, 1)


def test_calls_stay_within_the_limits_and_no_text_is_cut(api, tmp_path):
    many = [str(number) for number in range(2100)]
    large = [f"{number} " + "稀疏网络 " * 600 for number in range(40)]
    vectors = encoder(tmp_path).encode(["", "word " * 3000 + "gain", "word " * 3000 + "loss", *many, *large])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert len(vectors) == 2143 and (vectors[1] != vectors[2]).any()


def test_an_encoder_makes_its_calls_at_once_and_as_many_as_were_priced(api, tmp_path, monkeypatch):
    together, post = Barrier(3, timeout=20), Connection.post

    def post_together(*arguments):
        together.wait()
        return post(*arguments)

    monkeypatch.setattr(Connection, "post", post_together)
    model, workspace = "text-embedding-3-small", Workspace(tmp_path)
    spec = EncoderSpec(model, "1", "", "", "\n", endpoint=LlmSettings(concurrency=3))
    texts = [str(number) for number in range(350)]
    priced = encoder(workspace.raw).estimate(texts).calls
    vectors = TextEncoder(workspace, spec, "document").cached(texts)[:, 0]
    np.testing.assert_allclose(vectors, unit(np.array([vector_of(text) for text in texts])), atol=1e-6)
    assert len(api.calls) == priced == 6
    assert sorted(text for call in api.calls for text in call["input"]) == sorted(texts)


def test_the_cap_holds_for_vectors(api, tmp_path):
    with pytest.raises(IdeationError, match="spending cap"):
        encoder(tmp_path, spending_cap=0).encode(["a"])
    assert api.calls == []


def test_lists_of_numbers_are_read_too(api, tmp_path):
    api.faults = [giving([3, 4], [0, 0])]
    np.testing.assert_allclose(encoder(tmp_path).encode(["a", "b"]), [[0.6, 0.8], [0, 0]], atol=1e-6)


@pytest.mark.parametrize("fault", [giving([1.0]), giving([1.0], [float("nan")]), giving([1.0], [1.0, 2.0])])
def test_unusable_vectors_are_refused_and_not_kept(api, tmp_path, fault):
    api.faults = [fault]
    with pytest.raises(IdeationError, match="no usable vectors"):
        encoder(tmp_path).encode(["a", "b"])
    assert len(encoder(tmp_path).encode(["a", "b"])) == 2
