"""Exact search of generated vectors, with cut-offs and own versions, beside two libraries."""

from collections.abc import Callable

import numpy as np
from side_by_side import OURS, PEERS, Rival, options, side_by_side

DIMENSIONS, K = 384, 90
SHARES = (0.34, 0.47, 0.65, 0.82)  # of the real corpus, before the ICLR deadlines of 2023 to 2026

Work = Callable[[], list[np.ndarray]]


def job(n_queries: int, n_papers: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Queries, papers, and where each query's prior work ends. Paper i is query i's own version."""
    papers = np.random.default_rng(0).standard_normal((n_papers, DIMENSIONS), np.float32)
    papers /= np.sqrt(np.vecdot(papers, papers))[:, None]
    return papers[:n_queries].copy(), papers, (np.resize(SHARES, n_queries) * n_papers).astype(int)


def ours(n_queries: int, n_papers: int) -> Work:
    import pyarrow as pa

    from ideation_space_eval.retrieval.search import Search
    from ideation_space_eval.rules import PriorWork

    queries, papers, ends = job(n_queries, n_papers)
    prior_work = PriorWork(ends, [np.array([row]) for row in range(n_queries)])
    ids = pa.table({"paper_id": np.arange(n_papers).astype(str)})

    def work() -> list[np.ndarray]:
        search = Search(ids, prior_work, [""] * n_queries, {"whole": queries}, {"whole": papers})
        return [hits.papers for hits in search.top("whole", K)]

    return work


def under_the_rules(top: Callable[[np.ndarray, np.ndarray, int], np.ndarray], *sizes: int) -> Work:
    """The peers know no cut-offs, so each deadline has a call of its own, for one paper more than K."""
    queries, papers, ends = job(*sizes)

    def work() -> list[np.ndarray]:
        found = np.empty((len(queries), K + 1), int)
        for end in np.unique(ends):
            found[ends == end] = top(queries[ends == end], papers[:end], K + 1)
        return [hits[hits != row][:K] for row, hits in enumerate(found)]

    return work


def sentence_transformers(is_tuned: bool, *sizes: int) -> Work:
    import torch
    from sentence_transformers.util import dot_score, semantic_search

    # By default it scales the papers to length 1 again for every 100 queries.
    settings = {"score_function": dot_score, "query_chunk_size": 500} if is_tuned else {}

    def top(queries: np.ndarray, papers: np.ndarray, k: int) -> np.ndarray:
        found = semantic_search(torch.from_numpy(queries), torch.from_numpy(papers), top_k=k, **settings)
        return np.array([[hit["corpus_id"] for hit in hits] for hits in found])

    return under_the_rules(top, *sizes)


def flat_index(*sizes: int) -> Work:
    import faiss

    # `knn` is what a flat index runs, without its copy of the papers.
    return under_the_rules(lambda *call: faiss.knn(*call, faiss.METRIC_INNER_PRODUCT)[1], *sizes)


def main(queries: int, papers: int, repeats: int) -> None:
    found = side_by_side(
        f"The top {K} of {papers:,} papers for {queries} queries with {len(SHARES)} deadlines",
        {
            "ours": Rival(OURS, ours, (queries, papers)),
            "semantic_search": Rival(OURS, sentence_transformers, (False, queries, papers)),
            "semantic_search, by dot product": Rival(OURS, sentence_transformers, (True, queries, papers)),
            "FAISS flat": Rival(PEERS, flat_index, (queries, papers)),
        },
        repeats,
    )
    n_same = sum(len(set(map(frozenset, lists))) == 1 for lists in zip(*found.values(), strict=True))
    print(f"  All found the same papers for {n_same} of {queries} queries.")


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--queries", type=int, default=500, help="how many")
    parser.add_argument("--papers", type=int, default=259_000, help="how many")
    main(**vars(parser.parse_args()))
