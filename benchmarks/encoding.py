"""Encoding real abstracts, beside sentence-transformers: python benchmarks/encoding.py PAPERS.parquet"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow.parquet as pq
from side_by_side import side_by_side

from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.config.systems import DEFAULT_MODEL, EncoderSettings
from ideation_space_eval.encoding.encoder import TextEncoder, input_texts
from ideation_space_eval.encoding.spec import DEFAULT_MAX_TOKENS, resolve_encoder
from ideation_space_eval.workspace.layout import Workspace

N_PAPERS = 128


def ours(texts: list[str]) -> Callable[[], np.ndarray]:
    spec = resolve_encoder(EncoderSettings(precision="int8"), LlmSettings(), Path())
    with TemporaryDirectory() as folder:  # for the int8 graph, which the first call writes and loads
        encoder = TextEncoder(Workspace(folder), spec, "document", pools_facets=True)
        encoder.encode(texts[:4])
    return lambda: encoder.encode(texts)[0][:, 0]


def theirs(texts: list[str], max_tokens: int | None = None) -> Callable[[], np.ndarray]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(DEFAULT_MODEL, device="cpu")
    model.max_seq_length = max_tokens or model.max_seq_length
    model.encode(texts[:4])
    return lambda: model.encode(texts)


if __name__ == "__main__":
    papers = pq.read_table(sys.argv[1], columns=["title", "abstract"])
    texts = input_texts(papers.take(np.random.default_rng(0).choice(len(papers), N_PAPERS, replace=False)))
    side_by_side(
        f"Encoding {N_PAPERS} abstracts with {DEFAULT_MODEL}",
        {
            f"ours: int8, four vectors, {DEFAULT_MAX_TOKENS} tokens": partial(ours, texts),
            f"sentence-transformers, {DEFAULT_MAX_TOKENS} tokens": partial(theirs, texts, DEFAULT_MAX_TOKENS),
            "sentence-transformers, defaults (256)": partial(theirs, texts),
        },
    )
    cosines = np.vecdot(ours(texts)(), theirs(texts, DEFAULT_MAX_TOKENS)())
    print(f"  cosine to fp32: mean {cosines.mean():.4f}, least {cosines.min():.4f}")
