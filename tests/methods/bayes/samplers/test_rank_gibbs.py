import math

import numpy as np
import pytest
from scipy import stats

import twoarm as ta
from twoarm.methods.bayes.samplers.latent_chain import truncated_normal

X = [12, 15, 17, 19, 20, 22, 24, 25, 27, 30]
Y = [5, 7, 8, 10, 11, 13, 14, 16, 18, 21]
RATINGS = [2, 3, 3, 4, 4, 4, 5, 5, 5, 5], [1, 1, 2, 2, 2, 3, 3, 3, 4, 4]
DIFFERENCES = [1, -2, 3, 4, 5, -6, 7, 8, -9, 10, 11, 12, 13, 14, 15]
INFORMED = ta.StudentT(df=3, loc=0.35, scale=0.102)


def gibbs(*samples, **options):
    return ta.rank_bayes_factor(*samples, method="gibbs", **options)


@pytest.mark.parametrize(
    ("samples", "options"),
    [
        ((X, Y), {}),
        ((X, Y), {"alternative": "less"}),
        ((Y, X[:4]), {"alternative": "less"}),
        ((X, Y), {"prior": INFORMED}),
        ((X, Y), {"prior": ta.Normal(loc=-1, scale=0.5)}),
        ((X, Y), {"prior": ta.Cauchy().truncated(2, 3)}),
        (RATINGS, {"alternative": "greater"}),
        (([0] * 5 + [1] * 40, [0] * 20 + [1] * 6), {}),
        ((DIFFERENCES,), {}),
        (([1, 1, 1, -1, 2, 2, -2, 0, 3],), {"alternative": "less"}),
        ((X, Y[::-1]), {"paired": True}),
        ((range(1, 13),), {}),
    ],
)
def test_agrees_with_the_exact_method(samples, options):
    sampled, exact = gibbs(*samples, **options), ta.rank_bayes_factor(*samples, **options)
    assert sampled.mcse < 0.06
    assert sampled.log_bf10 == pytest.approx(exact.log_bf10, abs=4 * sampled.mcse)
    assert exact.posterior.cdf(sampled.posterior.median) == pytest.approx(0.5, abs=0.04)
    assert (sampled.n_x, sampled.n_y) == (exact.n_x, exact.n_y)


@pytest.mark.parametrize(("n", "log_bf10"), [(5, 3.344715), (10, 9.567404), (30, 36.431247)])
def test_groups_that_do_not_overlap(n, log_bf10):
    # The values are from brute-force quadrature. At n = 10, JASP's sampler gives a log near 3.
    sampled = gibbs(np.arange(n) + n, np.arange(n))
    assert sampled.mcse < 0.08
    assert sampled.log_bf10 == pytest.approx(log_bf10, abs=4 * sampled.mcse)


@pytest.mark.parametrize("samples", [(range(6, 12), range(6)), (X[:5], Y[4:])])
def test_the_monte_carlo_error_is_the_spread_between_seeds(samples):
    exact = ta.rank_bayes_factor(*samples).log_bf10
    runs = [gibbs(*samples, seed=seed, draws=6000) for seed in range(25)]
    errors = np.array([(run.log_bf10 - exact) / run.mcse for run in runs])
    assert abs(errors.mean()) < 0.7
    assert 0.6 < errors.std() < 1.45


def test_a_seed_repeats_its_run_and_only_ranks_matter():
    first = gibbs(X, Y, seed=7, chains=3, draws=1000)
    assert first.posterior.draws.shape == (3, 1000)
    assert gibbs(np.exp(X), np.exp(Y), seed=7, chains=3, draws=1000).log_bf10 == first.log_bf10
    assert gibbs(X, Y, seed=8, chains=3, draws=1000).log_bf10 != first.log_bf10


def test_a_short_run_is_not_a_result():
    with pytest.raises(ta.ConvergenceError, match="did not converge"):
        gibbs(range(10, 20), range(10), draws=100)


@pytest.mark.parametrize(
    ("samples", "options", "cause"),
    [
        (([X, X], Y), {}, "one data set"),
        ((X, Y), {"chains": 1}, "chains"),
        ((X, Y), {"draws": 2.5}, "draws"),
        ((X, Y), {"seed": None}, "seed"),
        ((X, Y), {"prior": ta.Uniform(low=0, high=1)}, "Cauchy, StudentT or Normal"),
        ((range(20_000), Y), {}, "at most 20,000"),
        (([1, 1], [1, 1]), {}, "zero variance"),
    ],
)
def test_refusals_name_the_cause(samples, options, cause):
    with pytest.raises(ValueError, match=cause):
        gibbs(*samples, **options)


@pytest.mark.parametrize(
    "ends",
    [(-math.inf, math.inf), (-1, 1.2), (-0.1, 4), (0, 0.3), (1, 2.5), (40, math.inf), (-9, -8.99)],
)
def test_truncated_normal_follows_its_distribution(ends):
    rng = np.random.default_rng(1)
    low, high = (3.0 + 2 * end for end in ends)
    draws = [truncated_normal(3.0, 2.0, low, high, rng) for _ in range(5000)]
    assert stats.kstest(draws, stats.truncnorm(*ends, loc=3, scale=2).cdf).pvalue > 0.001
