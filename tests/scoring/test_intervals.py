import numpy as np
import pytest
from scipy import stats

from ideation_space_eval.scoring.intervals import mean_intervals

VALUES = np.random.default_rng(1).random((300, 3)) ** 3


def test_intervals_agree_with_scipys_percentile_bootstrap():
    expected = stats.bootstrap((VALUES,), np.mean, method="percentile", rng=0).confidence_interval
    assert np.array(mean_intervals(VALUES)) == pytest.approx(np.array(expected), abs=0.003)


def test_a_columns_interval_does_not_depend_on_the_others():
    assert np.array_equal(np.array(mean_intervals(VALUES))[:, 1:2], mean_intervals(VALUES[:, 1:2]))


def test_a_constant_column_has_no_width_and_no_rows_have_no_interval():
    assert np.array_equal(mean_intervals(np.full((7, 1), 1 / 3)), [[1 / 3], [1 / 3]])
    assert np.isnan(mean_intervals(np.empty((0, 2)))).all()
