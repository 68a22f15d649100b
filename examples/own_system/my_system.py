"""An encoder, a retriever and a novelty scorer. They inherit nothing, and import nothing of ours."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer


class HashedWords:
    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return HashingVectorizer(n_features=1024, stop_words="english").transform(texts).toarray()


class TfIdf:
    revision = "1"  # lets its run be cached; change it when anything but this code changes

    def retrieve(self, queries: pa.Table, corpus: pa.Table, k: int) -> list[dict]:
        paper_ids = corpus["paper_id"].to_pylist()
        return [
            {"query_id": query_id, "doc_id": paper_ids[at], "score": scores[at]}
            for query_id, scores in zip(
                queries["query_id"].to_pylist(), cosines(queries, corpus), strict=True
            )
            for at in np.argsort(-scores, kind="stable")[:k]
        ]


class FarFromPriorWork:
    revision = "1"

    def score(self, ideas: pa.Table, prior_work: pa.Table) -> list[float]:
        return [1 - scores.max() for scores in cosines(ideas, prior_work)]


def cosines(queries: pa.Table, papers: pa.Table) -> np.ndarray:
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    paper_vectors = vectorizer.fit_transform(texts_of(papers))
    return (vectorizer.transform(texts_of(queries)) @ paper_vectors.T).toarray()


def texts_of(rows: pa.Table) -> list[str]:
    return [f"{row['title']} {row['abstract']}" for row in rows.select(["title", "abstract"]).to_pylist()]
