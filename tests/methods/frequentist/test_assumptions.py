"""The Shapiro–Wilk and Levene tests, against SciPy and closed forms."""

import math

import numpy as np
import pytest
from scipy import stats

import twoarm as ta


@pytest.mark.parametrize("n", [3, 4, 5, 6, 7, 11, 12, 13, 80, 999, 5000])
def test_shapiro_wilk_matches_scipy(n):
    rng = np.random.default_rng(n)
    rows = np.array([rng.normal(size=n), rng.exponential(size=n), np.arange(n) % 3 * 1.5**2])
    ours, theirs = ta.shapiro_wilk(rows), stats.shapiro(rows, axis=1)
    # SciPy's normal scores are good to about seven digits.
    np.testing.assert_allclose(ours.statistic, theirs.statistic, rtol=1e-7)
    np.testing.assert_allclose(ours.pvalue, theirs.pvalue, rtol=1e-4)


@pytest.mark.parametrize("outlier", [math.log(2), 0.1, -7.0, 1e-300, 1e300])
def test_shapiro_wilk_at_its_smallest_statistic(outlier):
    result = ta.shapiro_wilk([outlier, 0, 0])
    assert result.statistic == pytest.approx(0.75)
    assert 0 <= result.pvalue < 1e-12


def test_shapiro_wilk_p_values_stay_in_range():
    for n in range(3, 13):
        pvalues = ta.shapiro_wilk([np.eye(n)[0], np.arange(n)]).pvalue
        assert 0 <= pvalues[0] < 0.002
        assert 0.8 < pvalues[1] <= 1


def test_shapiro_wilk_refuses_sizes_it_was_not_fitted_to():
    with pytest.raises(ValueError, match="at most 5,000"):
        ta.shapiro_wilk(np.arange(5001.0))
    with pytest.raises(ValueError, match="at least 3"):
        ta.shapiro_wilk([1, 2, None])


def test_levene_says_which_centre_it_used():
    x, y = [1, 2, 2, 3, 3, 4, 14, 18], [4, 5, 5, 6, 6, 7, 7, 8]
    mean, median = ta.levene(x, y, center="mean"), ta.levene(x, y)
    assert (mean.statistic, mean.pvalue) == pytest.approx((10.7662905, 0.005462826771), 1e-9)
    assert (median.statistic, median.pvalue) == pytest.approx((1.95408971, 0.1839031463), 1e-9)
    assert "about the mean" in str(mean)
    assert "about the median" in str(median)


@pytest.mark.parametrize("center", ["mean", "median"])
def test_levene_matches_scipy(center):
    rng = np.random.default_rng(1)
    x, y = rng.normal(0.4, 1, (6, 12)), rng.normal(0, 2, (6, 17))
    x = np.vstack([x[1:], np.full(12, 0.1)])
    ours, theirs = ta.levene(x, y, center=center), stats.levene(x, y, center=center, axis=1)
    np.testing.assert_allclose([ours.statistic, ours.pvalue], theirs, rtol=1e-10)


@pytest.mark.parametrize("center", ["mean", "median"])
def test_levene_takes_no_rounding_error_for_spread(center):
    with pytest.raises(ValueError, match="zero variance"):
        ta.levene([100.1, 100.4], [7.1, 7.1, 7.8, 7.8], center=center)
