"""Exact search over generated vectors, beside two libraries, which are spared the cut-offs."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
from side_by_side import side_by_side

from ideation_space_eval.encoding.pooling import unit
from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.rules import PriorWork

N_QUERIES, N_PAPERS, DIMENSIONS, K = 500, 259_000, 384, 90


def vectors() -> tuple[np.ndarray, np.ndarray]:
    rows = unit(np.random.default_rng(0).standard_normal((N_QUERIES + N_PAPERS, DIMENSIONS), np.float32))
    return rows[:N_QUERIES], rows[N_QUERIES:]


def ours() -> Callable[[], object]:
    queries, papers = vectors()
    # Every cut-off lies after the last paper, so that all three do the same arithmetic.
    prior_work = PriorWork(np.full(N_QUERIES, N_PAPERS), [np.array([row]) for row in range(N_QUERIES)])
    ids = pa.table({"paper_id": np.arange(N_PAPERS).astype(str)})
    return lambda: Search(ids, prior_work, [""] * N_QUERIES, {"whole": queries}, {"whole": papers}).top(
        "whole", K
    )


def sentence_transformers() -> Callable[[], object]:
    import torch
    from sentence_transformers.util import semantic_search

    queries, papers = map(torch.from_numpy, vectors())
    return lambda: semantic_search(queries, papers, top_k=K)


def flat_index() -> Callable[[], object]:
    import faiss

    queries, papers = vectors()
    index = faiss.IndexFlatIP(DIMENSIONS)
    index.add(papers)
    return lambda: index.search(queries, K)


if __name__ == "__main__":
    side_by_side(
        f"The top {K} of {N_PAPERS:,} papers for {N_QUERIES} queries",
        {"ours": ours, "semantic_search": sentence_transformers, "FAISS flat": flat_index},
    )
