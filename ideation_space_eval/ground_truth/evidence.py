"""Labels candidates without an LLM, by a logistic model of how they are cited and reviewed."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ideation_space_eval.ground_truth.cues import evidence_features

WEIGHTS = Path(__file__).parents[1] / "weights" / "evidence.json"


@dataclass(frozen=True)
class EvidenceModel:
    weights: dict[str, float]
    means: dict[str, float]  # a feature that is unknown counts as its mean
    bias: float
    threshold: float

    @classmethod
    def load(cls) -> EvidenceModel:
        return cls(**json.loads(WEIGHTS.read_bytes()))

    def save(self) -> None:
        WEIGHTS.write_text(json.dumps(asdict(self), indent=1) + "\n")

    def probabilities(self, features: pd.DataFrame) -> np.ndarray:
        centred = (features - pd.Series(self.means)).fillna(0)
        return 1 / (1 + np.exp(-self.bias - (centred @ pd.Series(self.weights)).to_numpy(float)))


def relevance_probabilities(candidates: pa.Table, submissions: pa.Table, papers: pa.Table) -> np.ndarray:
    """The probability that each row of CANDIDATES is relevant.

    Pass whole datasets: a paper that many of a dataset's submissions cite counts for less. Of SUBMISSIONS it
    reads `dataset`, `submission_id` and `deadline`, and of PAPERS `paper_id` and `published`.
    """
    return EvidenceModel.load().probabilities(evidence_features(candidates, submissions, papers))


def evidence_labels(candidates: pa.Table, submissions: pa.Table, papers: pa.Table) -> pa.Table:
    """`relation`, `query_id`, `doc_id` and `relevance` (1 or 0) for each candidate."""
    is_relevant = relevance_probabilities(candidates, submissions, papers) >= EvidenceModel.load().threshold
    labels = candidates.select(["query_id", "doc_id"])
    labels = labels.add_column(0, "relation", pa.repeat("any", len(labels)))
    return labels.append_column("relevance", pa.array(is_relevant.astype(np.int32)))
