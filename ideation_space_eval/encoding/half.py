"""Whether a model may run in half precision."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from ideation_space_eval.encoding.readers import TorchReader
from ideation_space_eval.encoding.roles import paper_text
from ideation_space_eval.encoding.spec import EncoderSpec

PAPERS = Path(__file__).parents[1] / "sample" / "papers.jsonl"
N_PAPERS = 32
LEAST_COSINE = 0.9999


@cache
def agrees_in_half(spec: EncoderSpec) -> bool:
    """Whether fp16 on the spec's device gives fp32's vectors. Some models overflow in it."""
    assert spec.folder
    papers = map(json.loads, PAPERS.read_bytes().splitlines()[:N_PAPERS])
    texts = [paper_text(paper["title"], paper["abstract"]) for paper in papers]
    readers = [TorchReader(replace(spec, precision=name), spec.folder) for name in ("fp16", "fp32")]
    half, full = ([reading.vector for reading in reader.read(texts, "document")] for reader in readers)
    return bool(np.vecdot(half, full).min() >= LEAST_COSINE)
