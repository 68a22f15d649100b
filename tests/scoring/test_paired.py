import numpy as np
import pytest
from scipy import stats

from ideation_space_eval.scoring.paired import RANDOMISATIONS, holm, paired


def recalls(n, gain):
    generator = np.random.default_rng(n)
    baseline = generator.integers(5, size=n) / 5
    return (baseline + generator.normal(gain, 0.2, n)).clip(0, 1), baseline


def scipy_p(values, baseline, resamples):
    return stats.permutation_test(
        (values - baseline,), np.mean, permutation_type="samples", n_resamples=resamples, rng=0
    ).pvalue


def test_five_wins_in_five_could_be_chance():
    result = paired(np.array([1, 1, 1, 1, 1, 0.1 + 0.2]), np.array([0, 0, 0, 0, 0, 0.3]))
    assert (result.wins, result.ties, result.losses, result.p_value) == (5, 1, 0, 2 / 32)


def test_a_system_does_not_differ_from_itself():
    values, _ = recalls(40, 0)
    assert paired(values, values) == (0, 0, 0, 1, 0, 40, 0)


def test_the_exact_test_is_scipys():
    values, baseline = recalls(12, 0.1)
    assert paired(values, baseline).p_value == pytest.approx(scipy_p(values, baseline, np.inf))


def test_the_sampled_test_and_the_interval_agree_with_scipy():
    values, baseline = recalls(100, 0.02)
    result = paired(values, baseline)
    assert result.p_value == pytest.approx(scipy_p(values, baseline, 20_000), abs=0.02)
    interval = stats.bootstrap((values - baseline,), np.mean, method="percentile", rng=0).confidence_interval
    assert (result.ci_low, result.ci_high) == pytest.approx(interval, abs=0.003)
    mirrored = paired(baseline, values)
    assert (-mirrored.ci_high, mirrored.p_value) == pytest.approx((result.ci_low, result.p_value))


def test_a_sampled_p_value_is_never_zero():
    assert paired(np.ones(60), np.zeros(60)).p_value == 1 / (RANDOMISATIONS + 1)


def test_holm_steps_down_and_never_reverses_an_order():
    assert holm([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1] and holm([]) == []
