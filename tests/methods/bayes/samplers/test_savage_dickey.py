import math

import numpy as np
import pytest
from scipy import integrate, stats

import twoarm as ta

# Unequal sizes and spreads, in a unit that the standardisation must remove.
X, Y = ta.Summary(mean=7.4e9, sd=4e9, n=9), ta.Summary(mean=5e9, sd=1.5e9, n=25)


def assert_agree(sampled, exact, slack=0.0):
    assert sampled.mcse < 0.05
    assert sampled.log_bf10 == pytest.approx(exact.log_bf10, abs=4 * sampled.mcse + slack)
    assert exact.posterior.cdf(sampled.posterior.median) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("alternative", ["two-sided", "less"])
def test_unequal_variances_agree_with_quadrature(alternative):
    options = {"alternative": alternative}
    sampled = ta.unequal_variance_bayes_factor(X, Y, method="pymc", draws=1000, **options)
    assert_agree(sampled, ta.unequal_variance_bayes_factor(X, Y, **options))
    assert sampled.posterior.draws.shape == (4, 1000)
    assert {"sigma_x", "sigma_y"} <= set(sampled.inference_data["posterior"].data_vars)


def test_equal_variances_come_close_to_the_t_bayes_factor():
    prior = ta.Uniform(low=0, high=2)
    sampled = ta.savage_dickey_bayes_factor(X, Y, equal_var=True, prior=prior, draws=1000)
    # The t model has flat priors on the mean and log SD, and Wetzels's has Cauchy ones.
    assert_agree(sampled, ta.t_bayes_factor(X, Y, prior=prior), slack=0.03)


def test_pairs_agree_with_direct_integration():
    before, after = np.array([3.0, 5, 4, 6, 2]), np.array([4.5, 5.5, 3.5, 9, 4])
    scaled = (after - before) / np.std(after - before, ddof=1)
    sigmas, effects = np.geomspace(0.05, 100, 600)[:, None], np.linspace(0, 8, 801)
    densities = stats.norm.pdf(scaled[:, None, None], effects * sigmas, sigmas).prod(axis=0)
    likelihood = integrate.simpson(densities * stats.halfcauchy.pdf(sigmas), x=sigmas[:, 0], axis=0)
    weights = stats.t.pdf(effects, 3, 0.35, 0.5) / stats.t.sf(0, 3, 0.35, 0.5)
    expected = math.log(integrate.simpson(likelihood * weights, x=effects) / likelihood[0])

    prior = ta.StudentT(df=3, loc=0.35, scale=0.5)
    sampled = ta.savage_dickey_bayes_factor(
        after, before, paired=True, prior=prior, alternative="greater", draws=1000
    )
    assert sampled.mcse < 0.04
    assert sampled.log_bf10 == pytest.approx(expected, abs=4 * sampled.mcse)


def test_a_strong_effect_is_refused_and_not_misreported():
    with pytest.raises(ta.ConvergenceError, match="too strong"):
        ta.savage_dickey_bayes_factor(ta.Summary(mean=2, sd=1, n=30), prior=ta.Normal(), draws=1000)


@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        ([1, 1, 1], [1, 2, 4], "variance above zero"),
        ([1], [1, 2, 4], "at least 2"),
        ([[1, 2, 3], [2, 3, 5]], [1, 2, 4], "one data set"),
    ],
)
def test_refusals_name_the_cause(x, y, cause):
    with pytest.raises(ValueError, match=cause):
        ta.savage_dickey_bayes_factor(x, y)
