"""The logit and Beta Bayes factors against plain quadrature and exact arithmetic."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

import twoarm as ta
from tests.methods.proportions.helpers import groups
from twoarm.methods.bayes.priors import Cauchy, Normal
from twoarm.methods.bayes.sensitivity import robustness_region
from twoarm.methods.proportions.bayes_factors import proportion_bayes_factor
from twoarm.methods.proportions.counts import Counts, PairedCounts


def log_likelihood(k, n, log_odds):
    return k * special.log_expit(log_odds) + (n - k) * special.log_expit(-log_odds)


def log_curve(table, effects, means):
    """On an even grid of the mean log odds."""
    k_x, n_x, k_y, n_y = table
    half = np.append(effects, 0)[:, None] / 2
    logs = log_likelihood(k_x, n_x, means + half) + log_likelihood(k_y, n_y, means - half)
    sums = special.logsumexp(logs - means**2 / 2, axis=1)
    return sums[:-1] - sums[-1]


def log_factor(table, density, low, high, means):
    nodes, weights = special.roots_legendre(400)
    effects = low + (high - low) * (nodes + 1) / 2
    logs = log_curve(table, effects, means) + density.logpdf(effects)
    return special.logsumexp(logs, b=weights * (high - low) / 2)


@pytest.mark.parametrize(
    "table",
    [
        (10, 27, 5, 25),
        (0, 10, 0, 20),
        (1, 1, 0, 1),
        (0, 30, 40, 40),
        (49, 49, 46, 50),
        (0, 10**6, 0, 10),
        (3, 10**6, 19, 10**6),
        (100, 100, 0, 100),
    ],
)
@pytest.mark.parametrize(("loc", "scale"), [(0, 1), (0.7, 0.3), (0, 2.5)])
def test_the_logit_model(table, loc, scale):
    density, means = stats.norm(loc, scale), np.arange(-18, 12, 0.03)
    for side, low, high in (("two-sided", -25, 25), ("greater", 0, 25), ("less", -25, 0)):
        mass = density.cdf(high) - density.cdf(low)
        expected = log_factor(table, density, low, high, means) - math.log(mass)
        prior = Normal(loc=loc, scale=scale)
        found = proportion_bayes_factor(*groups(*table), prior=prior, alternative=side)
        assert found.log_bf10 == pytest.approx(expected, abs=5e-7)


def test_the_logit_model_with_huge_counts():
    table = (5_010_000, 10**8, 5_000_000, 10**8)
    means = special.logit(0.05005) + np.linspace(-0.004, 0.004, 101)
    expected = log_factor(table, stats.norm, -0.005, 0.009, means)
    assert proportion_bayes_factor(*groups(*table)).log_bf10 == pytest.approx(expected, abs=1e-6)


def test_a_curve_that_levels_off_meets_a_heavy_tail():
    table, means = (6, 6, 0, 5), np.arange(-10, 10, 0.05)
    near = (
        log_factor(table, stats.cauchy, -60, 0, means),
        log_factor(table, stats.cauchy, 0, 60, means),
    )
    far = log_curve(table, 60, means)[0] + stats.cauchy.logsf(60)
    found = proportion_bayes_factor(*groups(*table), prior=Cauchy(scale=1))
    assert found.log_bf10 == pytest.approx(special.logsumexp([*near, far]), abs=1e-6)


def test_posteriors_and_robustness_come_with_the_curve():
    table, means = (9, 10, 3, 10), np.arange(-8, 8, 0.05)
    result = proportion_bayes_factor(*groups(*table))
    below = log_factor(table, stats.norm, -12, result.posterior.median, means)
    assert math.exp(below - result.log_bf10) == pytest.approx(0.5, abs=1e-6)
    crossings = robustness_region(result).crossings
    for scale, factor in zip(crossings, (3, 3, 1 / 3), strict=True):
        found = log_factor(table, stats.norm(0, scale), -25, 25, means)
        assert found == pytest.approx(math.log(factor), abs=1e-6)


def test_studies_pool_and_replicate():
    tables, means = [(9, 10, 3, 10), (0, 12, 2, 15)], np.arange(-8, 8, 0.05)
    effects = np.arange(-10, 10, 0.05)
    logs = sum(log_curve(table, effects, means) for table in tables) + stats.norm.logpdf(effects)
    expected = special.logsumexp(logs, b=0.05)
    first, second = (proportion_bayes_factor(*groups(*table)) for table in tables)
    assert ta.pool([first, second]).log_bf10 == pytest.approx(expected, abs=1e-6)
    replication = proportion_bayes_factor(*groups(*tables[1]), prior=first.posterior)
    assert replication.log_bf10 == pytest.approx(expected - first.log_bf10, abs=1e-6)


@pytest.mark.parametrize(("k", "n"), [(12, 17), (0, 6), (9, 9), (0, 0)])
def test_pairs_and_one_sample(k, n):
    def expected(k, n, rate):
        null = special.logit(rate)

        def integrand(effect):
            logs = log_likelihood(k, n, null + effect) - log_likelihood(k, n, null)
            return math.exp(logs) * stats.norm.pdf(effect)

        return integrate.quad(integrand, -12, 12)[0]

    pairs = PairedCounts(both=4, only_x=k, only_y=n - k, neither=1)
    assert proportion_bayes_factor(pairs).bf10 == pytest.approx(expected(k, n, 0.5))
    found = proportion_bayes_factor(Counts(successes=k, n=n + 1), rate=0.2)
    assert found.bf10 == pytest.approx(expected(k, n + 1, 0.2))


def beta_function(a, b):
    return Fraction(math.factorial(a - 1) * math.factorial(b - 1), math.factorial(a + b - 1))


@pytest.mark.parametrize(
    "table", [(0, 10, 0, 20), (10, 27, 5, 25), (2, 15, 10, 17), (4, 8, 4, 8), (1, 700, 690, 700)]
)
def test_the_beta_model(table):
    def above(k_x, n_x, k_y, n_y):
        """With x's upper tail written as a binomial sum, each term is a Beta integral."""
        terms = (
            math.comb(n_x + 1, j) * beta_function(k_y + 1 + j, n_y - k_y + n_x + 2 - j)
            for j in range(k_x + 1)
        )
        common = beta_function(k_x + k_y + 1, n_x + n_y - k_x - k_y + 1)
        return 2 * sum(terms) * beta_function(k_x + 1, n_x - k_x + 1) / common

    greater, less = above(*table), above(*table[2:], *table[:2])
    for side, factor in (("two-sided", (greater + less) / 2), ("greater", greater), ("less", less)):
        found = proportion_bayes_factor(*groups(*table), model="beta", alternative=side)
        expected = math.log(factor.numerator) - math.log(factor.denominator)
        assert found.log_bf10 == pytest.approx(expected, abs=1e-9)


@settings(max_examples=15)
@given(st.integers(1, 12), st.integers(1, 12), st.sampled_from(["two-sided", "greater"]))
def test_a_factor_has_mean_one_under_the_null(n_x, n_y, side):
    k_x, k_y = np.arange(n_x + 1)[:, None], np.arange(n_y + 1)
    ways, events, n = special.comb(n_x, k_x) * special.comb(n_y, k_y), k_x + k_y, n_x + n_y
    means = np.arange(-9, 9, 0.1)
    null = {
        "beta": special.beta(events + 1, n - events + 1),
        "logit": np.exp(log_likelihood(events[..., None], n, means)) @ stats.norm.pdf(means) / 10,
    }
    for model, each in null.items():
        found = proportion_bayes_factor(*groups(k_x, n_x, k_y, n_y), model=model, alternative=side)
        assert (found.bf10 * ways * each).sum() == pytest.approx(1, 1e-7)


@pytest.mark.parametrize("model", ["logit", "beta"])
def test_a_batch_equals_its_rows(model):
    options = {"model": model, "alternative": "less"}
    tables = [(3, 9, 7, 8), (0, 0, 1, 4), (600, 2000, 500, 1800), (3, 9, 7, 8)]
    batch = proportion_bayes_factor(*groups(*np.transpose(tables)), **options).log_bf10
    alone = [proportion_bayes_factor(*groups(*tables[i]), **options).log_bf10 for i in (0, 2, 3)]
    assert np.isnan(batch[1])
    assert batch[[0, 2, 3]] == pytest.approx(alone, 1e-10)
    assert np.isnan(proportion_bayes_factor(*groups([0, 0], 0, 1, 2), **options).log_bf10).all()


def test_the_beta_model_refuses_what_it_would_ignore():
    with pytest.raises(ValueError, match="a prior needs"):
        proportion_bayes_factor([0, 1], [1, 1], model="beta", prior=Normal(scale=2))
    with pytest.raises(ValueError, match="two independent groups"):
        proportion_bayes_factor([0, 1], [1, 1], model="beta", paired=True)
