"""What the citation graph says of each paper, as far as the graph had grown by a query's cut-off."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

WIDE, FAR = 60, 400  # citing papers whose reference lists vote
SEEDS = 20
SHARPNESS = 4  # a voter half as similar to the query has a sixteenth of the say
COSINE_SHARPNESS = 20  # one whose cosine is 0.1 lower has a seventh


class CitationGraph:
    def __init__(self, citations: pa.Table, paper_ids: pa.ChunkedArray) -> None:
        ends = [pc.index_in(citations[end], paper_ids).to_numpy() for end in ("citing_id", "cited_id")]
        shape = (len(paper_ids), len(paper_ids))
        self.references = sparse.csr_array((np.ones(len(citations), np.float32), tuple(ends)), shape=shape)
        self.cited_by = self.references.T.tocsr()
        self.citing = np.flatnonzero(np.diff(self.references.indptr))  # in date order, like the corpus
        self._counts_before = lru_cache(8)(self._count)

    def voters(self, end: int, own: np.ndarray) -> np.ndarray:
        """The citing papers among the first `end`. A query's own version would give its references away."""
        return np.setdiff1d(self.citing[: self.citing.searchsorted(end)], own, assume_unique=True)

    def counts(self, end: int, own: np.ndarray, start: int = 0) -> np.ndarray:
        """How often each paper is cited by the papers from `start` to `end`."""
        own = own[(own >= start) & (own < end)]
        return self._counts_before(start, end) - self._votes(own, np.ones(len(own), np.float32))

    def signals(self, similarity: np.ndarray, end: int, own: np.ndarray) -> dict[str, np.ndarray]:
        """Scores for every paper, from the first `end` citing papers and their `similarity` to the query.

        All are shares, not counts, so that weights fitted on one graph suit a larger one.
        """
        voters = self.voters(end, own)
        if not len(voters):
            return {}
        ranked = voters[np.argsort(-similarity[voters], kind="stable")]
        nearest = ranked[:WIDE]
        say = _shares(similarity[nearest] ** SHARPNESS)
        wide = self._votes(nearest, say)
        seeds = np.argpartition(-similarity, min(SEEDS, len(similarity) - 1))[:SEEDS]
        affinity = (similarity[seeds] ** SHARPNESS @ self.cited_by[seeds])[voters]
        fellows = np.argsort(-affinity, kind="stable")[:WIDE]
        counts, lately = self.counts(end, own), voters[len(voters) * 3 // 4 :]
        base_rate = (counts + 2) / len(voters)
        co_cited = self._votes(voters[fellows], _shares(affinity[fellows]))
        return {
            "cited_by_far": self._votes(ranked[:FAR], _shares(similarity[ranked[:FAR]] ** 2)) / base_rate,
            "cited_by_near": wide,
            "cited_by_near_alone": wide / np.sqrt(base_rate),
            "co_cited": co_cited,
            "co_cited_alone": co_cited / np.sqrt(base_rate),
            "cited": counts / len(voters),
            "cited_lately": self.counts(end, own, int(lately[0])) / len(lately),
        }

    def votes_of_closest(self, voters: np.ndarray, cosines: np.ndarray) -> np.ndarray:
        """Each paper's share of the votes, where the vectors and not the words say who is like the query."""
        closest = np.argsort(-cosines, kind="stable")[:FAR]
        return self._votes(voters[closest], _shares(np.exp(COSINE_SHARPNESS * cosines[closest])))

    def _votes(self, voters: np.ndarray, say: np.ndarray) -> np.ndarray:
        return say @ self.references[voters]

    def _count(self, start: int, end: int) -> np.ndarray:
        cited = self.references.indices[self.references.indptr[start] : self.references.indptr[end]]
        return np.bincount(cited, minlength=self.references.shape[1]).astype(np.float32)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / max(weights.sum(), 1e-12)
