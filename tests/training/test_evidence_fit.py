import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from ideation_space_eval.training.evidence import cross_validated, kappa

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
