"""The tests of proportions against exact arithmetic and SciPy."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from tests.methods.proportions.helpers import groups
from tests.support.values import ALTERNATIVES
from twoarm.methods.proportions.counts import Counts, PairedCounts
from twoarm.methods.proportions.power import proportion_test_power
from twoarm.methods.proportions.significance import proportion_test


def pairs(only_x, only_y):
    return PairedCounts(both=3, only_x=only_x, only_y=only_y, neither=2)


def every_table(n_x, n_y):
    return groups(np.arange(n_x + 1)[:, None], n_x, np.arange(n_y + 1), n_y)


def boschloo_by_fractions(n_x, n_y):
    """The p value for "greater" of every table, with the tables ordered without rounding."""
    fisher = np.empty((n_x + 1, n_y + 1), object)
    for a, b in np.ndindex(fisher.shape):
        ways = sum(math.comb(n_x, j) * math.comb(n_y, a + b - j) for j in range(a, a + b + 1))
        fisher[a, b] = Fraction(ways, math.comb(n_x + n_y, a + b))

    def pmf(n, rates):
        k, rates = np.arange(n + 1), np.asarray(rates)[..., None]
        return np.array([math.comb(n, j) for j in k], float) * rates**k * (1 - rates) ** (n - k)

    def pvalue(a, b):
        extreme = (fisher <= fisher[a, b]).astype(float)

        def tail(rates):
            return (pmf(n_x, rates) @ extreme * pmf(n_y, rates)).sum(axis=-1)

        grid = np.linspace(0, 1, 2001)
        best = grid[tail(grid).argmax()]
        near = (max(best - 1e-3, 0), min(best + 1e-3, 1))
        found = optimize.minimize_scalar(lambda r: -tail(r), bounds=near, options={"xatol": 1e-9})
        return max(-found.fun, tail(best))

    return pvalue


@pytest.mark.parametrize(("n_x", "n_y"), [(1, 1), (1, 6), (8, 8), (11, 5)])
def test_boschloo_on_every_table(n_x, n_y):
    oracle = boschloo_by_fractions(n_x, n_y)
    greater = np.array([[oracle(a, b) for b in range(n_y + 1)] for a in range(n_x + 1)])
    less = greater[::-1, ::-1]
    expected = (np.minimum(2 * np.minimum(greater, less), 1), greater, less)
    for side, values in zip(ALTERNATIVES, expected, strict=True):
        found = proportion_test(*every_table(n_x, n_y), alternative=side).pvalue
        np.testing.assert_allclose(found, values, rtol=1e-7)


@pytest.mark.parametrize(
    "table", [(30, 30, 29, 30), (49, 49, 46, 50), (40, 40, 0, 45), (2, 7, 3, 120), (41, 70, 30, 70)]
)
def test_boschloo_with_ties_and_far_tails(table):
    k_x, n_x, k_y, n_y = table
    found = proportion_test(*groups(*table), alternative="greater")
    assert found.pvalue == pytest.approx(boschloo_by_fractions(n_x, n_y)(k_x, k_y), 1e-7, 0)
    assert (found.method, found.statistic) == ("Boschloo's test", None)


def test_boschloo_keeps_its_level_at_every_rate():
    rejected = proportion_test(*every_table(25, 40)).pvalue < 0.05
    rates = np.linspace(0, 1, 201)[:, None]
    x, y = (stats.binom.pmf(np.arange(n + 1), n, rates) for n in (25, 40))
    assert 0.04 < (x @ rejected * y).sum(axis=1).max() <= 0.05


@pytest.mark.parametrize("side", ALTERNATIVES)
@pytest.mark.parametrize(
    "table",
    [
        (0, 10, 0, 20),
        (3, 4, 1, 4),
        (2, 15, 10, 17),
        (300, 400, 10, 500),
        (3, 10**6, 25, 2 * 10**6),
        (50_400, 10**6, 50_000, 10**6),
    ],
)
def test_fisher_agrees_with_scipy(table, side):
    k_x, n_x, k_y, n_y = table
    expected = stats.fisher_exact([[k_x, n_x - k_x], [k_y, n_y - k_y]], alternative=side).pvalue
    found = proportion_test(*groups(*table), method="fisher", alternative=side)
    assert found.pvalue == pytest.approx(expected, 1e-8, 0)


@pytest.mark.parametrize("side", ALTERNATIVES)
@pytest.mark.parametrize(
    ("k", "n", "rate"),
    [(0, 9, 0.3), (9, 9, 0.3), (3, 10, 0.5), (5, 10, 0.5), (9, 10**8, 1e-8), (301_000, 10**6, 0.3)],
)
def test_the_binomial_test_agrees_with_scipy(k, n, rate, side):
    found = proportion_test(Counts(successes=k, n=n), rate=rate, alternative=side)
    assert found.pvalue == pytest.approx(stats.binomtest(k, n, rate, side).pvalue, 1e-8, 0)
    assert (found.estimate, found.null_value, found.n_y) == (k / n, rate, None)


@pytest.mark.parametrize(("b", "c"), [(0, 0), (0, 5), (1, 7), (12, 5), (4, 4), (59, 121)])
def test_mcnemar_against_the_binomial_distribution(b, c):
    null = stats.binom(b + c, 0.5)
    for method, weight in (("auto", 0.5), ("binomial", 1)):
        above, below = (tail + weight * null.pmf(b) for tail in (null.sf(b), null.cdf(b - 1)))
        for side, p in zip(ALTERNATIVES, (min(2 * above, 2 * below, 1), above, below), strict=True):
            found = proportion_test(pairs(b, c), method=method, alternative=side)
            assert found.pvalue == pytest.approx(p, 1e-10)
    score = proportion_test(pairs(b, c), method="score").statistic
    assert score == pytest.approx((b - c) / math.sqrt(max(b + c, 1)))


def test_large_groups_get_the_score_test():
    result = proportion_test(*groups(50_400, 10**6, 50_000, 10**6))
    table = [[50_400, 949_600], [50_000, 950_000]]
    pearson = stats.chi2_contingency(table, correction=False).statistic
    assert result.method == "Score test of two proportions"
    assert result.statistic**2 == pytest.approx(pearson * (1 - 1 / 2e6), 1e-10)
    assert result.pvalue == pytest.approx(stats.chi2.sf(result.statistic**2, 1))


@pytest.mark.parametrize("method", ["auto", "fisher", "score"])
def test_a_batch_equals_its_rows(method):
    tables = [(3, 9, 7, 8), (0, 0, 1, 4), (600, 2000, 500, 1800), (3, 9, 7, 8), (5, 5, 9, 9)]
    batch = proportion_test(*groups(*np.transpose(tables)), method=method)
    assert np.isnan([batch.pvalue[1], batch.estimate[1], batch.confidence_interval()[0][1]]).all()
    for row in (0, 2, 3, 4):
        alone = proportion_test(*groups(*tables[row]), method=method)
        assert batch.pvalue[row] == pytest.approx(alone.pvalue, 1e-12)
        ends = np.array(batch.confidence_interval())[:, row]
        assert ends == pytest.approx(alone.confidence_interval())


@pytest.mark.parametrize("method", ["auto", "fisher", "score"])
def test_a_batch_without_any_data_is_nan(method):
    result = proportion_test(np.full((2, 3), np.nan), np.ones((2, 3)), method=method)
    assert np.isnan([result.pvalue, *result.confidence_interval()]).all()


def test_samples_of_any_type_equal_their_counts():
    expected = proportion_test(*groups(3, 4, 1, 4)).pvalue
    for x in ([1, 1, None, 0, 1], pd.array([True, True, pd.NA, False, True], "boolean")):
        result = proportion_test(x, np.array([True, False, False, False]))
        assert (result.pvalue, result.n_x, result.dropped_x) == (expected, 4, 1)
    result = proportion_test([1, 1, 0, None, 1, 1], [0, 0, 1, 1, np.nan, 1], paired=True)
    assert (result.estimate, result.n_x, result.dropped_x) == (0.25, 4, 2)
    assert result.pvalue == pytest.approx(proportion_test(pairs(2, 1)).pvalue)


@settings(max_examples=25)
@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([0.8, 0.95, 0.99]))
def test_a_test_and_its_interval_never_disagree(n_x, n_y, level):
    designs = [
        (every_table(n_x, n_y), {}),
        (every_table(n_x, n_y), {"method": "fisher"}),
        ([pairs(np.arange(n_x)[:, None], np.arange(n_y))], {}),
        ([Counts(successes=np.arange(n_x + 1), n=n_x)], {"rate": n_y / 41}),
    ]
    for (data, options), side in product(designs, ALTERNATIVES):
        result = proportion_test(*data, alternative=side, **options)
        low, high = result.confidence_interval(level)
        excluded = (low > result.null_value) | (high < result.null_value)
        assert (excluded == (result.pvalue < round(1 - level, 2))).all()
        assert (low < high).all()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Counts(successes=5, n=4), "must not exceed"),
        (lambda: Counts(successes=0.4, n=4), "successes must be a whole number"),
        (lambda: Counts(successes=[1, 2], n=[3, 4, 5]), "do not match"),
        (lambda: pairs(-1, 2), "only_x must be a whole number"),
        (lambda: proportion_test([1, 2], [0, 1]), "x must hold 0 and 1.*holds 2"),
        (lambda: proportion_test([1, 0], [np.inf, 1]), "y must hold 0 and 1"),
        (lambda: proportion_test([None], [0, 1]), "too few values"),
        (lambda: proportion_test([], []), "too few values"),
        (lambda: proportion_test(*groups(1, 4, 2, 4), paired=True), "PairedCounts"),
        (lambda: proportion_test(pairs(1, 2), [0, 1]), "leave y out"),
        (lambda: proportion_test(pairs(1, 2), method="fisher"), "'mid-p'"),
        (lambda: proportion_test([1, 0], [0, 1], rate=0.2), "one sample"),
        (lambda: proportion_test([1, 0], rate=1), "rate must lie between"),
        (lambda: proportion_test(*groups(1, 10**6, 2, 9), method="boschloo"), "at most 5,000"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_boschloo_at_the_largest_default_size():
    k, rates = np.arange(1001), np.linspace(0.3, 0.7, 401)[:, None]
    totals = np.arange(2001)
    # For each total, the count in x that is at least as extreme as 520 against 480.
    limit = stats.hypergeom.sf(519, 2000, 1000, 1000) * (1 + 1e-9)
    critical = stats.hypergeom.isf(limit, 2000, totals[500:1501], 1000) + 1
    extreme = k[:, None] >= np.pad(critical, 500, constant_values=2000)[k[:, None] + k]
    each = stats.binom.pmf(k, 1000, rates)
    found = proportion_test(*groups(520, 1000, 480, 1000), alternative="greater")
    assert found.pvalue == pytest.approx((each @ extreme * each).sum(axis=1).max(), 1e-4)


@pytest.mark.parametrize("alternative", ["two-sided", "greater"])
@pytest.mark.parametrize(("n_x", "rate"), [(150, 0.001), (10_000, 0.0001), (10_000, 0.0007)])
def test_the_default_keeps_its_level_for_rare_events_in_unequal_groups(n_x, rate, alternative):
    k_x, k_y = np.arange(40)[:, None], np.arange(200)
    weights = stats.binom.pmf(k_x, n_x, rate) * stats.binom.pmf(k_y, 100_000, rate)
    x, y = Counts(successes=k_x, n=n_x), Counts(successes=k_y, n=100_000)
    size = weights[proportion_test(x, y, alternative=alternative).pvalue < 0.05].sum()
    assert size < 0.065
    planned = proportion_test_power(rate, rate, n_x, 100_000, alternative=alternative)
    assert planned == pytest.approx(size, abs=1e-8)
