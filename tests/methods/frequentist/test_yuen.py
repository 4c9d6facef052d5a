import numpy as np
import pytest
from scipy import stats

import twoarm as ta
from tests.support.values import ALTERNATIVES


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize("digits", [0, 9])
def test_yuen_matches_scipy(digits, alternative):
    rng = np.random.default_rng(2)
    x, y = rng.normal(1, 3, (5, 14)).round(digits), rng.normal(0, 1, (5, 23)).round(digits)
    for trim in 0, 0.1, 0.2, 0.35:
        ours = ta.yuen(x, y, trim=trim, alternative=alternative)
        theirs = stats.ttest_ind(x, y, axis=1, equal_var=False, trim=trim, alternative=alternative)
        np.testing.assert_allclose([ours.statistic, ours.pvalue], theirs, rtol=1e-10, atol=1e-14)
        np.testing.assert_allclose(ours.confidence_interval(), theirs.confidence_interval(), 1e-8)


def test_yuen_ignores_how_far_out_an_outlier_lies():
    y = [2, 3, 5, 7, 8]
    assert ta.yuen([1, 2, 4, 6, 1e300], y).pvalue == ta.yuen([1, 2, 4, 6, 7], y).pvalue
    with pytest.raises(ValueError, match=r"zero variance.*after trimming"):
        ta.yuen([0, 1, 1, 1, 9], [0, 2, 2, 2, 9])
