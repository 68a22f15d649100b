"""Encoding and search on a GPU, beside sentence-transformers on the same card."""

import os
from pathlib import Path

import encoding
import numpy as np
import pyarrow.parquet as pq
import search
from side_by_side import OURS, Rival, options, side_by_side

from ideation_space_eval.config.systems import DEFAULT_MODEL
from ideation_space_eval.encoding.encoder import input_texts
from ideation_space_eval.encoding.spec import DEFAULT_MAX_TOKENS, DEFAULT_REVISION, download

SEARCHED = (500, 259_000)  # queries and papers


def on_the_cpu(*sizes: int) -> search.Work:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    return search.ours(*sizes)


def main(data: Path, papers: int, repeats: int) -> None:
    corpus = pq.ParquetFile(data / "corpus" / "papers-00.parquet")
    texts = input_texts(next(corpus.iter_batches(papers, columns=["title", "abstract"])))
    folder, cuda = download(DEFAULT_MODEL, DEFAULT_REVISION), {"device": "cuda"}
    half = cuda | {"model_kwargs": {"dtype": "float16"}}
    ours, exact, *_ = side_by_side(
        f"Encoding {papers:,} abstracts with {DEFAULT_MODEL}",
        {
            "ours: four vectors, 384 tokens": Rival(OURS, encoding.ours, (texts, None)),
            "fp32, 384 tokens": Rival(OURS, encoding.theirs, (texts, folder, cuda, 32, DEFAULT_MAX_TOKENS)),
            "defaults": Rival(OURS, encoding.theirs, (texts, folder, cuda)),
            "fp16, batches of 256": Rival(OURS, encoding.theirs, (texts, folder, half, 256)),
        },
        repeats,
    ).values()
    print(f"  Our least cosine to fp32 is {np.vecdot(ours, exact).min():.6f}.")
    search.compare(
        {
            "ours": Rival(OURS, search.ours, SEARCHED),
            "ours, on the CPU": Rival(OURS, on_the_cpu, SEARCHED),
            "semantic_search, by dot product": Rival(OURS, search.sentence_transformers, (True, *SEARCHED)),
        },
        *SEARCHED,
        repeats,
    )


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("data", type=Path, help="the folder of the real data")
    parser.add_argument("--papers", type=int, default=4096, help="abstracts to encode")
    main(**vars(parser.parse_args()))
