import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from ideation_space_eval.ground_truth.evidence import EvidenceModel
from ideation_space_eval.training.evidence import cross_validated, fit, kappa, labelled_features

RANDOM = np.random.default_rng(0)
LABELS = pd.DataFrame({"query_id": np.arange(400) // 40, "is_relevant": RANDOM.random(400) < 0.3})
NOISE = pd.DataFrame(RANDOM.normal(size=(400, 30))).add_prefix("noise")


def test_kappa_is_scikit_learns_and_lies_in_its_interval():
    verdicts = (NOISE["noise0"] + 2 * LABELS["is_relevant"] > 1).to_numpy()
    value, low, high = kappa(LABELS, verdicts)
    assert value == pytest.approx(cohen_kappa_score(LABELS["is_relevant"], verdicts))
    assert low < value < high


def test_cross_validation_credits_a_signal_and_not_noise():
    assert kappa(LABELS, cross_validated(NOISE.assign(signal=LABELS["is_relevant"] * 1.0), LABELS))[0] > 0.9
    assert kappa(LABELS, cross_validated(NOISE, LABELS))[0] < 0.1


def test_a_fit_on_a_published_database_has_the_features_of_the_shipped_weights(tour, query):
    ((label_set,),) = query(tour, "select distinct label_set from qrels where relation = 'method'")
    features, labels = labelled_features(str(tour / "ideation.duckdb"), label_set)
    assert fit(features, labels["is_relevant"]).weights.keys() == EvidenceModel.load().weights.keys()
