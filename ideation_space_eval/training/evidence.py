"""Fits the evidence labeller to a label set, and prints its cross-validated agreement.

`python -m ideation_space_eval.training.evidence DATABASE LABEL_SET`, where DATABASE is an `ideation.duckdb`.
"""

import sys

import duckdb
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut

from ideation_space_eval.ground_truth.cues import evidence_features
from ideation_space_eval.ground_truth.evidence import EvidenceModel
from ideation_space_eval.scoring.intervals import RESAMPLES


def fit(features: pd.DataFrame, is_relevant: pd.Series) -> EvidenceModel:
    """The threshold calls as many pairs relevant as the labels do."""
    means, scales = features.mean().fillna(0), features.std().fillna(0).replace(0, 1)
    scaled = ((features - means) / scales).fillna(0)
    model = LogisticRegression(alpha=20, max_iter=500).fit(scaled, is_relevant)
    threshold = np.quantile(model.predict_proba(scaled)[:, 1], 1 - is_relevant.mean())
    weights = (model.coef_[0] / scales).round(4).to_dict()
    return EvidenceModel(
        weights, means.round(4).to_dict(), round(model.intercept_[0], 4), round(threshold, 4)
    )


def cross_validated(features: pd.DataFrame, labels: pd.DataFrame) -> np.ndarray:
    """Each pair's verdict by a model fitted on all the other submissions."""
    verdicts = np.zeros(len(labels), bool)
    for train, test in LeaveOneGroupOut().split(features, groups=labels["query_id"]):
        model = fit(features.iloc[train], labels["is_relevant"].iloc[train])
        verdicts[test] = model.probabilities(features.iloc[test]) >= model.threshold
    return verdicts


def kappa(labels: pd.DataFrame, verdicts: np.ndarray) -> tuple[float, float, float]:
    """Cohen's kappa, and its 95% interval over resampled submissions."""
    truth = labels["is_relevant"]
    pairs = pd.DataFrame({"all": 1, "agreed": truth == verdicts, "theirs": truth, "ours": verdicts})
    counts = pairs.groupby(labels["query_id"]).sum().to_numpy(float)
    draws = np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))
    totals = np.vstack([counts.sum(0), counts[draws].sum(1)]).T
    agreed, theirs, ours = totals[1:] / totals[0]
    chance = theirs * ours + (1 - theirs) * (1 - ours)
    value, *resampled = (agreed - chance) / (1 - chance)
    low, high = np.quantile(resampled, [0.025, 0.975])
    return value, low, high


def labelled_features(database: str, label_set: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The features and labels of the candidates that the label set judges for `any`."""
    with duckdb.connect(database, read_only=True) as connection:
        candidates, submissions, papers = (
            connection.sql(query).to_arrow_table()
            for query in (
                "from candidates order by query_id, doc_id",
                "select dataset, submission_id, deadline from submissions",
                "select paper_id, published from papers",
            )
        )
        judged = connection.execute(
            "select query_id, doc_id, relevance from qrels where label_set = ? and relation = 'any'",
            [label_set],
        ).df()
    labels = candidates.select(["query_id", "doc_id"]).to_pandas().merge(judged, how="left").dropna()
    features = evidence_features(candidates, submissions, papers).loc[labels.index]
    return features, labels.assign(is_relevant=labels["relevance"] > 0)


if __name__ == "__main__":
    features, labels = labelled_features(*sys.argv[1:])
    fit(features, labels["is_relevant"]).save()
    print(f"{len(labels):,} pairs of {labels['query_id'].nunique()} submissions")
    print(
        "Cross-validated kappa: {:.3f} ({:.3f} to {:.3f})".format(
            *kappa(labels, cross_validated(features, labels))
        )
    )
