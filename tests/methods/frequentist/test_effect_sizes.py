"""Effect sizes against their definitions, and their intervals' coverage."""

import math

import numpy as np
import pytest
from scipy import stats

import twoarm as ta
from tests.methods.frequentist.helpers import coverage


def test_raw_difference_is_the_t_tests_estimate():
    x, y = np.random.default_rng(0).normal(size=(2, 9))
    result = ta.raw_difference(x, y, level=0.9)
    interval = stats.ttest_ind(x, y, equal_var=False).confidence_interval(0.9)
    assert (result.estimate, result.low, result.high) == pytest.approx(((x - y).mean(), *interval))


@pytest.mark.parametrize("n", [3, 10, 400, 10**6])
@pytest.mark.parametrize("d", [0, -0.4, 3])
@pytest.mark.parametrize("level", [0.1, 0.95, 0.9999])
def test_hedges_interval_inverts_the_noncentral_t(n, d, level):
    result = ta.hedges_g(ta.Summary(mean=2 * d, sd=2, n=n), level=level)
    tails = stats.nct.cdf(d * math.sqrt(n), n - 1, np.array([result.high, result.low]) * n**0.5)
    assert [tails[0], 1 - tails[1]] == pytest.approx([(1 - level) / 2] * 2, rel=1e-6)


@pytest.mark.parametrize(
    ("options", "sd_y", "truth"),
    [({}, 1, 0.8), ({"paired": True}, 1, 0.8 / 2**0.5), ({"equal_var": False}, 2, 0.8 / 2.5**0.5)],
)
def test_hedges_g_is_unbiased_and_its_interval_covers(options, sd_y, truth):
    rng = np.random.default_rng(1)
    x, y = rng.normal(0.8, 1, (10_000, 8)), rng.normal(0, sd_y, (10_000, 8))
    result = ta.hedges_g(x, y, **options)
    assert result.estimate.mean() == pytest.approx(truth, abs=0.015)
    assert coverage(result, truth) == pytest.approx(0.95, abs=0.01)


def test_hedges_g_of_a_huge_effect_follows_the_chi_squared():
    result = ta.hedges_g(ta.Summary(mean=1e9, sd=1, n=5))
    ends = 1e9 * np.sqrt(stats.chi2.ppf([0.025, 0.975], 4) / 4)
    assert [result.low, result.high] == pytest.approx(ends)
    assert result.estimate == pytest.approx(1e9 * math.sqrt(2 / math.pi))
