"""Score intervals and TOST, against likelihoods maximised by bisection in 40 digits."""

import math

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from tests.methods.proportions.helpers import groups
from twoarm.methods.proportions.counts import Counts, PairedCounts
from twoarm.methods.proportions.effect_sizes import odds_ratio, risk_difference, risk_ratio
from twoarm.methods.proportions.equivalence import tost_proportions
from twoarm.methods.proportions.significance import proportion_test

Z = stats.norm.isf(0.025)
TABLES = [
    (10, 27, 5, 25),
    (0, 10, 0, 20),
    (0, 10, 4, 7),
    (49, 49, 46, 50),
    (10, 10, 20, 20),
    (6, 6, 0, 9),
    (1, 1, 0, 1),
    (3, 10**8, 11, 10**8),
    (10**7 - 2, 10**7, 10**7 - 9, 10**7),
    (10**6, 10**6, 0, 10**6),
    (2, 3, 41_000, 10**7),
    (5_040_000, 10**8, 5_000_000, 10**8),
]


@mp.workdps(40)
def score(table, kind, value):
    k_x, n_x, k_y, n_y = map(mp.mpf, table)
    value = mp.mpf(value)
    low, high = (max(0, -value), min(1, 1 - value)) if kind == "difference" else (0, 1)
    low, high = mp.mpf(low), mp.mpf(min(high, 1 / value) if kind == "risk" else high)
    for _ in range(100):
        y = (low + high) / 2
        if kind == "odds":
            x = value * y / (1 - y + value * y)
            slope = x * (1 - x) / (y * (1 - y))
        else:
            x, slope = (y + value, 1) if kind == "difference" else (y * value, value)
        rises = slope * (k_x - n_x * x) / (x * (1 - x)) + (k_y - n_y * y) / (y * (1 - y)) > 0
        low, high = (y, high) if rises else (low, y)
    variance = x * (1 - x) / n_x + slope**2 * y * (1 - y) / n_y
    gap = k_x / n_x - x - slope * (k_y / n_y - y)
    return float(gap / mp.sqrt(variance * (n_x + n_y) / (n_x + n_y - 1)))


@pytest.mark.parametrize("table", TABLES)
def test_each_end_has_the_critical_score(table):
    k_x, n_x, k_y, n_y = table
    effects = [("difference", risk_difference, (-1, 1))]
    effects += [("risk", risk_ratio, (0, math.inf))] * (k_x + k_y > 0)
    effects += [("odds", odds_ratio, (0, math.inf))] * (0 < k_x + k_y < n_x + n_y)
    for kind, function, extremes in effects:
        result = function(*groups(*table))
        for end, extreme, z in zip((result.low, result.high), extremes, (Z, -Z), strict=True):
            if result.estimate == extreme:
                assert end == extreme
            else:
                assert score(table, kind, end) == pytest.approx(z, 1e-7)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("margin", [1e-7, 0.1, 0.9])
def test_tost_has_the_score_at_each_bound(table, margin):
    result = tost_proportions(*groups(*table), bounds=margin)
    lower, upper = score(table, "difference", -margin), score(table, "difference", margin)
    assert (result.statistic_lower, result.statistic_upper) == pytest.approx((lower, upper), 1e-6)
    assert result.pvalue == pytest.approx(stats.norm.sf(min(lower, -upper)), abs=1e-7)


def test_values_of_the_r_package_ratesci():
    result = risk_difference(*groups(10, 27, 5, 25))
    assert (result.low, result.high) == pytest.approx((-0.0806799675, 0.4013705113))
    result = tost_proportions(*groups(10, 27, 5, 25), bounds=(-0.1, math.inf))
    assert (result.statistic, result.pvalue) == pytest.approx((2.107773083, 0.01752531112))


def test_estimates():
    data = groups(10, 40, 5, 50)
    found = [function(*data).estimate for function in (risk_difference, risk_ratio, odds_ratio)]
    assert found == pytest.approx([0.15, 2.5, 3])


@pytest.mark.parametrize(("b", "c", "n"), [(12, 5, 50), (0, 0, 9), (0, 4, 30), (7, 0, 7)])
def test_pairs_get_tangos_interval(b, c, n):
    def tango(difference):
        def loss(rate):
            cells = np.array([rate + difference, rate, 1 - 2 * rate - difference])
            return -np.dot([b, c, n - b - c], np.log(cells))

        ends = (max(0, -difference), (1 - difference) / 2)
        rate = optimize.minimize_scalar(loss, bounds=ends, options={"xatol": 1e-12}).x
        return (b - c - n * difference) / math.sqrt(n * (2 * rate + difference - difference**2))

    data = PairedCounts(both=0, only_x=b, only_y=c, neither=n - b - c)
    result = risk_difference(data)
    assert tango(result.low) == pytest.approx(Z, 1e-6)
    assert result.high == 1 if b == n else tango(result.high) == pytest.approx(-Z, 1e-6)
    assert tost_proportions(data, bounds=0.2).statistic_lower == pytest.approx(tango(-0.2), 1e-6)


@pytest.mark.parametrize("k", [0, 3, 12])
def test_one_rate_gets_wilsons_interval(k):
    result = risk_difference(Counts(successes=k, n=12), level=0.9)
    expected = stats.binomtest(k, 12).proportion_ci(0.9, "wilson")
    assert (result.low, result.high) == pytest.approx(expected, abs=1e-14)


@given(st.integers(1, 60), st.integers(1, 60), st.floats(0.05, 0.8), st.floats(0.001, 0.4))
def test_intervals_agree_with_their_tests_on_every_table(n_x, n_y, margin, alpha):
    data = groups(np.arange(n_x + 1)[:, None], n_x, np.arange(n_y + 1), n_y)
    result = tost_proportions(*data, bounds=margin, alpha=alpha)
    low, high = result.interval
    assert (result.equivalent == ((-margin < low) & (high < margin))).all()
    rejected = proportion_test(*data, method="score").pvalue < alpha
    for function, null in ((risk_difference, 0), (risk_ratio, 1), (odds_ratio, 1)):
        effect = function(*data, level=1 - alpha)
        assert (rejected == ((effect.low > null) | (effect.high < null))).all()
        assert not ((effect.estimate < effect.low) | (effect.estimate > effect.high)).any()
        assert np.isnan(effect.low).sum() == np.isnan(effect.estimate).sum() <= 2


def test_tost_calls_a_difference_as_the_default_test_does():
    data = groups(49, 49, 46, 50)
    result = tost_proportions(*data, bounds=0.1)
    assert result.pvalue_difference == proportion_test(*data).pvalue
    assert result.outcome == "inconclusive"


def test_one_infinite_bound_is_never_equivalence():
    result = tost_proportions(*groups(90, 100, 50, 100), bounds=(-0.1, math.inf))
    assert result.pvalue == result.pvalue_lower < 1e-6
    assert result.non_inferiority
    assert "non-inferior" in result.outcome
    assert "equivalent" not in repr(result)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: risk_ratio(*groups(0, 5, 0, 6)), "no subject had the event"),
        (lambda: odds_ratio(*groups(5, 5, 6, 6)), "every subject had the event"),
        (lambda: odds_ratio([0, 1], None), "two independent groups"),
        (lambda: risk_difference([0, 1], level=95), "level must lie"),
        (lambda: tost_proportions([0, 1], [1, 1], bounds=10), "percentage points"),
        (lambda: tost_proportions([0, 1], bounds=0.1), "needs y"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
