"""Labels candidates from how the body cites them and what reviewers say, with no LLM."""

import numpy as np
import pyarrow as pa


def relevance_probabilities(candidates: pa.Table, submissions: pa.Table, papers: pa.Table) -> np.ndarray:
    rows = candidates.to_pylist()
    return np.array([len(row["passages"]) > 1 or bool(row["review_sentences"]) for row in rows], float)


def evidence_labels(candidates: pa.Table, submissions: pa.Table, papers: pa.Table) -> pa.Table:
    is_relevant = relevance_probabilities(candidates, submissions, papers) >= 0.5
    labels = candidates.select(["query_id", "doc_id"])
    labels = labels.add_column(0, "relation", pa.repeat("any", len(labels)))
    return labels.append_column("relevance", pa.array(is_relevant.astype(np.int32)))
