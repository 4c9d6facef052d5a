"""Power against the public methods applied to every table."""

import math

import numpy as np
import pytest
from scipy import stats

from tests.support.values import ALTERNATIVES
from twoarm.methods.bayes.priors import Normal
from twoarm.methods.proportions.bayes_factors import proportion_bayes_factor
from twoarm.methods.proportions.counts import Counts, PairedCounts
from twoarm.methods.proportions.equivalence import tost_proportions
from twoarm.methods.proportions.power import (
    proportion_bayes_factor_power,
    proportion_test_power,
    tost_proportions_power,
)
from twoarm.methods.proportions.significance import proportion_test

GROUPS = [(0.6, 0.3, 30, 30), (0.1, 0.15, 45, 12), (0.5, 0.5, 2, 3), (1, 0.9, 20, 50)]


def two_groups(rate_x, rate_y, n_x, n_y):
    k_x, k_y = np.arange(n_x + 1)[:, None], np.arange(n_y + 1)
    weights = stats.binom.pmf(k_x, n_x, rate_x) * stats.binom.pmf(k_y, n_y, rate_y)
    return (Counts(successes=k_x, n=n_x), Counts(successes=k_y, n=n_y)), weights


def pairs(only_x, only_y, n):
    b, c = np.nonzero(np.add.outer(range(n + 1), range(n + 1)) <= n)
    cells = np.column_stack([b, c, n - b - c])
    weights = stats.multinomial.pmf(cells, n, [only_x, only_y, 1 - only_x - only_y])
    return PairedCounts(both=0, only_x=b, only_y=c, neither=n - b - c), weights


def close(expected):
    return pytest.approx(expected, abs=2e-9)


@pytest.mark.parametrize("side", ALTERNATIVES)
@pytest.mark.parametrize("method", ["auto", "fisher", "score"])
@pytest.mark.parametrize("plan", GROUPS)
def test_two_groups(plan, method, side):
    data, weights = two_groups(*plan)
    rejected = proportion_test(*data, method=method, alternative=side).pvalue < 0.04
    found = proportion_test_power(*plan, method=method, alternative=side, alpha=0.04)
    assert found == close(weights[rejected].sum())


@pytest.mark.parametrize("side", ALTERNATIVES)
def test_pairs_and_one_sample(side):
    data, weights = pairs(0.25, 0.1, 40)
    expected = weights[proportion_test(data, alternative=side).pvalue < 0.05].sum()
    assert proportion_test_power(0.55, 0.4, 40, discordant=0.35, alternative=side) == close(
        expected
    )
    k = np.arange(61)
    rejected = proportion_test(Counts(successes=k, n=60), rate=0.2, alternative=side).pvalue < 0.05
    expected = stats.binom.pmf(k, 60, 0.3)[rejected].sum()
    assert proportion_test_power(0.3, 0.2, 60, alternative=side) == close(expected)


@pytest.mark.parametrize("bounds", [0.25, (-0.15, math.inf), (-math.inf, 0.1), (-0.1, 0.4)])
def test_tost(bounds):
    for plan in [*GROUPS, (0.8, 0.78, 200, 150)]:
        data, weights = two_groups(*plan)
        expected = weights[tost_proportions(*data, bounds=bounds).pvalue < 0.05].sum()
        assert tost_proportions_power(*plan, bounds=bounds) == close(expected)
    data, weights = pairs(0.12, 0.08, 70)
    expected = weights[tost_proportions(data, bounds=bounds).pvalue < 0.05].sum()
    assert tost_proportions_power(0.54, 0.5, 70, bounds=bounds, discordant=0.2) == close(expected)


@pytest.mark.parametrize("side", ALTERNATIVES)
@pytest.mark.parametrize("options", [{"model": "beta"}, {"prior": Normal(loc=0.5, scale=2)}])
def test_bayes_factors(options, side):
    for plan in GROUPS[:3]:
        data, weights = two_groups(*plan)
        factors = proportion_bayes_factor(*data, alternative=side, **options).bf10
        found = proportion_bayes_factor_power(*plan, alternative=side, threshold=2.6, **options)
        assert found == close((weights[factors > 2.6].sum(), weights[factors < 1 / 2.6].sum()))


def test_the_bayes_factor_of_pairs():
    data, weights = pairs(0.3, 0.2, 50)
    factors = proportion_bayes_factor(data).bf10
    found = proportion_bayes_factor_power(0.5, 0.4, 50, discordant=0.5, threshold=2)
    assert found == close((weights[factors > 2].sum(), weights[factors < 0.5].sum()))


def test_large_sizes_approach_the_normal_formula():
    sizes = np.array([20_000, 100_000])
    shift = 0.005 / np.sqrt(2 * 0.1025 * 0.8975 / sizes)
    expected = stats.norm.sf(1.96 - shift) + stats.norm.sf(1.96 + shift)
    assert proportion_test_power(0.105, 0.1, sizes, sizes) == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize(
    ("plan", "options", "cause"),
    [
        ((60, 40, 10, 10), {}, "rate_x must lie from 0 to 1"),
        ((0.6, 0.4, 10, 10.5), {}, "n_y must be a whole number"),
        ((0.6, 0.4, 10), {"discordant": 0.1}, "discordant must lie from 0.2 to 1"),
        ((0.6, 0.4, 10, 10), {"discordant": 0.3}, "for pairs"),
    ],
)
def test_bad_input_is_named(plan, options, cause):
    with pytest.raises(ValueError, match=cause):
        proportion_test_power(*plan, **options)
