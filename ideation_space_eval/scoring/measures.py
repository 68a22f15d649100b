"""The tie rule and the retrieval measures. Both follow `trec_eval -c`."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MEASURES = ("recall", "ndcg", "hit_rate", "judged")


def rank_run(run: pa.Table) -> pa.Table:
    """`run` in order, with `rank` from 1 within each query, and relation if it has that column."""
    lists = [name for name in ("relation", "query_id") if name in run.column_names]
    groups = np.zeros(len(run), np.int64)
    for name in lists:
        names = pc.unique(run[name]).sort()
        groups = groups * len(names) + _positions(run[name], names)
    order = _order(groups, run)
    ranked = run.select([name for name in run.column_names if name != "rank"]).take(order)
    return ranked.append_column("rank", pa.array(_ranks(groups[order]), pa.int32()))


def _order(groups: np.ndarray, run: pa.Table) -> np.ndarray:
    """The tie rule: by score, then by `doc_id` as text, both descending."""
    keys = pa.table({"group": groups, "score": run["score"], "doc_id": run["doc_id"]}).combine_chunks()
    by = [("group", "ascending"), ("score", "descending"), ("doc_id", "descending")]
    return pc.sort_indices(keys, by).to_numpy().astype(np.int64)


def _ranks(sorted_groups: np.ndarray) -> np.ndarray:
    sizes = np.bincount(sorted_groups)
    return np.arange(1, len(sorted_groups) + 1) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def _positions(values: pa.ChunkedArray, among: pa.Array) -> np.ndarray:
    """-1 where a value is not among them."""
    return pc.index_in(values, among).fill_null(-1).to_numpy().astype(np.int64)


def score_queries(qrels: pa.Table, run: pa.Table, ks: Sequence[int], min_relevance: int = 1) -> pa.Table:
    """`query_id`, `measure`, `k` and `value` for every judged query, in order of measure, K and query.

    `qrels` and `run` are of one relation, with each pair once. The run is ranked here, by its scores. A
    query with no results or no relevant paper scores 0. `judged` is the share of the top K, or of a
    shorter list, that has a label. As with `trec_eval -l`, `min_relevance` does not alter nDCG's gains.
    """
    ks = sorted(set(ks))
    queries, docs = pc.unique(qrels["query_id"]).sort(), pc.unique(qrels["doc_id"])
    label_query, grade = _positions(qrels["query_id"], queries), qrels["relevance"].to_numpy()
    label_pair = label_query * len(docs) + _positions(qrels["doc_id"], docs)

    query = _positions(run["query_id"], queries)
    order = _order(query, run)[np.count_nonzero(query < 0) :]
    n_returned = np.bincount(query[order], minlength=len(queries))
    rank = _ranks(query[order])
    order, rank = order[rank <= ks[-1]], rank[rank <= ks[-1]]
    query, doc = query[order], _positions(run["doc_id"].take(order), docs)
    query, doc, rank = query[doc >= 0], doc[doc >= 0], rank[doc >= 0]
    _, found, label = np.intersect1d(
        query * len(docs) + doc, label_pair, assume_unique=True, return_indices=True
    )
    by_rank = np.argsort(found)  # a sum's last digit depends on the order of its terms
    query, rank, found_grade = query[found[by_rank]], rank[found[by_rank]], grade[label[by_rank]]

    ideal = np.lexsort((-grade, label_query))
    ideal_query, ideal_rank = label_query[ideal], _ranks(label_query[ideal])
    gain = found_grade.clip(0) / np.log2(rank + 1)
    ideal_gain = grade[ideal].clip(0) / np.log2(ideal_rank + 1)

    def total(of: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(of, weights, len(queries))

    n_relevant = total(label_query, grade >= min_relevance)
    values = np.zeros((len(MEASURES), len(ks), len(queries)))
    for column, k in enumerate(ks):
        hits = total(query, (rank <= k) & (found_grade >= min_relevance))
        values[:, column] = (
            _share(hits, n_relevant),
            _share(total(query, gain * (rank <= k)), total(ideal_query, ideal_gain * (ideal_rank <= k))),
            hits > 0,
            _share(total(query, rank <= k), np.minimum(n_returned, k)),
        )
    measure_at, k_at, query_at = np.indices(values.shape).reshape(3, -1)
    return pa.table(
        {
            "query_id": queries.take(query_at),
            "measure": pa.array(MEASURES).take(measure_at),
            "k": np.array(ks, np.int32)[k_at],
            "value": values.ravel(),
        }
    )


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)
