"""Pooled and replication Bayes factors, against closed forms and sums over a fine grid."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import twoarm as ta
from tests.support.values import ALTERNATIVES, seeds

from_t = ta.t_statistic_bayes_factor


def log_t_ratio(t, n_x, n_y, effects):
    """The noncentral t density over the central one, summed over the log of the sample's SD."""
    df, shift = n_x + n_y - 2, effects[:, None] * math.sqrt(n_x * n_y / (n_x + n_y))
    log_sd = np.arange(-7, 3, 0.3 / math.sqrt(df + 100))
    weight = (df + 1) * log_sd - df * np.exp(2 * log_sd) / 2
    logs = [special.logsumexp(weight - (t * np.exp(log_sd) - s) ** 2 / 2, -1) for s in (shift, 0)]
    return logs[0] - logs[1]


def log_mean(log_ratios, effects, density):
    return special.logsumexp(log_ratios + density.logpdf(effects)) + math.log(np.diff(effects)[0])


@pytest.mark.parametrize(
    "studies",
    [
        [(2.3, 20, 20)],
        [(6.2, 15, 15), (4.1, 30, 28)],
        [(14, 12, 9), (-8, 200, 150), (0.3, 3, 2)],
        [(t, 25, 30) for t in np.random.default_rng(0).normal(0.2, 1, 12)],
    ],
)
def test_pooled_t_matches_brute_force(studies):
    effects = np.arange(-3, 4.5, 0.02)
    logs = sum(log_t_ratio(*study, effects) for study in studies)
    expected = log_mean(logs, effects, stats.cauchy(0, 2**-0.5))
    results = [from_t(*study) for study in studies]
    assert ta.pool(results).log_bf10 == pytest.approx(expected, abs=1e-7)
    assert ta.pool(from_t(*np.transpose(studies))).log_bf10 == ta.pool(results).log_bf10
    sides = [ta.pool(results, alternative=side).log_bf10 for side in ALTERNATIVES[1:]]
    assert np.logaddexp(*sides) - math.log(2) == pytest.approx(expected, abs=1e-7)


@given(seeds, st.integers(1, 400), st.sampled_from([1, 30]), st.integers(-100, 100))
def test_normal_estimates_pool_as_their_weighted_mean(seed, count, conflict, exponent):
    rng, unit = np.random.default_rng(seed), 10.0**exponent
    errors = np.exp(rng.normal(size=count))
    estimates = rng.normal(0.3, conflict * errors)
    mean, precision = np.average(estimates, weights=errors**-2, returned=True)
    pooled = ta.pool(
        ta.estimate_bayes_factor(estimates * unit, errors * unit, prior=ta.Normal(scale=unit))
    )
    expected = ta.estimate_bayes_factor(mean, precision**-0.5, prior=ta.Normal())
    assert pooled.log_bf10 == pytest.approx(expected.log_bf10, abs=1e-7)
    assert pooled.posterior.median / unit == pytest.approx(expected.posterior.median, abs=1e-7)
    assert pooled.heterogeneity.q == pytest.approx(np.sum(((estimates - mean) / errors) ** 2))


@given(seeds, st.integers(2, 6), st.sampled_from([1, 4, 40]))
def test_heavy_tailed_studies_in_conflict_make_several_peaks(seed, count, df):
    rng = np.random.default_rng(seed)
    estimates, errors = rng.uniform(-20, 20, count), np.exp(rng.uniform(-3.5, 1, count))
    effects = np.arange(-150, 150, 0.004)
    z, at_zero = (effects[:, None] - estimates) / errors, estimates / errors
    logs = (df + 1) / 2 * np.log((df + at_zero**2) / (df + z**2)).sum(axis=1)
    pooled = ta.pool(ta.estimate_bayes_factor(estimates, errors, df=df, prior=ta.Normal(scale=15)))
    assert pooled.log_bf10 == pytest.approx(log_mean(logs, effects, stats.norm(0, 15)), abs=1e-6)


@pytest.mark.parametrize("other_t", [-12, 1, 40])
def test_tabulated_curves_grow_to_where_the_other_studies_draw_them(other_t):
    x, y = np.random.default_rng(1).normal(size=(2, 60))

    def studies():
        return [
            ta.rank_bayes_factor(x + 0.3, y),
            from_t(other_t, 400, 400),
            ta.unequal_variance_bayes_factor(2 * x, y),
            ta.rank_bayes_factor([4, 5, 6], [1, 2, 3]),
        ]

    effects = np.arange(-3, 4, 0.02)
    logs = sum(study.likelihood.log_ratio(effects) for study in studies())
    pooled = ta.pool(studies())
    expected = log_mean(logs, effects, stats.cauchy(0, 2**-0.5))
    assert pooled.log_bf10 == pytest.approx(expected, abs=1e-5)
    assert pooled.likelihood.log_ratio(effects) == pytest.approx(logs, abs=1e-4)
    assert np.isfinite(pooled.heterogeneity.q)


def test_heterogeneity_by_hand():
    pooled = ta.pool(ta.estimate_bayes_factor([1, 4, 1], [1, 1, 0.5], prior=ta.Normal()))
    found = pooled.heterogeneity
    expected = 7.5, 2, math.exp(-7.5 / 2), 5.5 / 7.5
    assert (found.q, found.df, found.pvalue, found.i_squared) == pytest.approx(expected)
    assert "3 studies" in str(pooled)
    assert "Q(2) = 7.5, p = 0.02352, I² = 73%" in str(pooled.with_prior(ta.Cauchy()))
    assert ta.pool([from_t(2, 9)] * 2).heterogeneity.i_squared == 0
    assert math.isnan(ta.pool([from_t(2, 9)]).heterogeneity.pvalue)


def test_estimates_are_cohens_d_or_the_curves_maximum():
    x, y = np.random.default_rng(2).normal(size=(2, 30))
    ranks = ta.rank_bayes_factor(x + 1, y)
    pooled = ta.pool([from_t(2, 8, 8), ranks])
    (d, peak), (d_error, error) = pooled.estimates, pooled.standard_errors
    assert (d, d_error) == pytest.approx((1, math.sqrt(1 / 4 + 1 / 28)))
    below, middle, above = ranks.likelihood.log_ratio(peak + np.array([-0.01, 0, 0.01]))
    assert below == pytest.approx(above, abs=1e-6)
    assert (2 * middle - below - above) * 1e4 == pytest.approx(error**-2, rel=1e-3)
    assert (pooled.n_x, pooled.n_y) == (38, 38)


@pytest.mark.parametrize("method", [ta.t_bayes_factor, ta.rank_bayes_factor])
def test_batches_pool_row_by_row(method):
    x, y = np.random.default_rng(3).normal(size=(2, 4, 3, 15))
    x[1, 2] = np.nan
    extra = from_t(1.5, 10, 10)
    listed = ta.pool([*(method(x[:, i], y[:, i]) for i in range(3)), extra])
    stacked = ta.pool([ta.pool(method(x, y)), extra])
    assert stacked.log_bf10 == pytest.approx(listed.log_bf10, nan_ok=True)
    assert np.isnan(listed.log_bf10).tolist() == [False, True, False, False]
    assert np.isnan(listed.heterogeneity.q).tolist() == [False, True, False, False]
    alone = ta.pool([*map(method, x[3], y[3]), extra])
    assert (alone.log_bf10, alone.n_x) == (listed.log_bf10[3], stacked.n_x[3])
    assert alone.estimates == pytest.approx(listed.estimates[3])
    replicated = method(x[0, 0], y[0, 0], prior=listed.posterior)
    expected = method(x[0, 0], y[0, 0], prior=alone.posterior)
    assert replicated.log_bf10[3] == pytest.approx(expected.log_bf10)
    masses = replicated.interval(-0.1, 0.1).prior_mass
    assert masses[3] == pytest.approx(alone.posterior.probability(-0.1, 0.1))


@pytest.mark.parametrize(
    "method", [ta.t_bayes_factor, ta.rank_bayes_factor, ta.unequal_variance_bayes_factor]
)
@pytest.mark.parametrize("side", ALTERNATIVES)
def test_a_chain_of_replications_multiplies_to_the_pooled_bayes_factor(method, side):
    x, y = np.random.default_rng(4).normal(size=(2, 4, 20))
    prior, total = ta.Cauchy(), 0
    for study in zip(x + 0.4, y, strict=True):
        result = method(*study, prior=prior, alternative=side)
        prior, total = result.posterior, total + result.log_bf10
    pooled = ta.pool(method(x + 0.4, y, alternative=side))
    assert total == pytest.approx(pooled.log_bf10, abs=1e-5)
    assert prior.hdi() == pytest.approx(pooled.posterior.hdi(), abs=1e-5)


@pytest.mark.parametrize("side", ALTERNATIVES)
def test_a_normal_posterior_acts_as_that_normal_prior(side):
    earlier = ta.estimate_bayes_factor(3, 2, prior=ta.Normal(loc=1, scale=2)).posterior
    plain = ta.estimate_bayes_factor(-1, 1.5, df=9, prior=ta.Normal(loc=2, scale=2**0.5))
    found, expected = (plain.with_prior(each, alternative=side) for each in (earlier, plain.prior))
    assert found.log_bf10 == pytest.approx(expected.log_bf10, abs=1e-7)
    assert found.prior.pdf([-1, 1]) == pytest.approx(expected.prior.pdf([-1, 1]))
    assert found.posterior.interval() == pytest.approx(expected.posterior.interval())
    found, expected = found.interval(-0.5, 0.5), expected.interval(-0.5, 0.5)
    assert found.bf_inside_outside == pytest.approx(expected.bf_inside_outside)
    assert found.prior_mass == pytest.approx(expected.prior_mass)


def test_robustness_of_a_pooled_bayes_factor():
    pooled = ta.pool(from_t([2.0, 2.2, 1.1], 30, 30))
    for scale in ta.robustness_region(pooled).chosen:
        assert pooled.with_prior(ta.Cauchy(scale=scale)).bf10 == pytest.approx(3)


X, Y = [1, 3, 4, 8], [0, 2, 2.5, 5]


def earlier(side="two-sided"):
    return from_t(2, 20, 20, alternative=side)


def replication(test=ta.t_bayes_factor, **options):
    return test(X, Y, prior=earlier().posterior, **options)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ta.pool([]), "at least one"),
        (lambda: ta.pool([earlier(), 3.2]), "likelihood curve"),
        (lambda: ta.pool([ta.wang_liu_bayes_factor(X, Y)]), "likelihood curve"),
        (lambda: ta.pool([earlier(), from_t(2, 20)]), "one scale"),
        (
            lambda: ta.pool([earlier(), ta.estimate_bayes_factor(1, 1, prior=ta.Cauchy())]),
            "one scale",
        ),
        (lambda: ta.pool([earlier(), earlier("less")]), "differ in their alternative"),
        (lambda: ta.pool([earlier("less")], alternative="two-sided"), "already cut"),
        (lambda: ta.pool([earlier(), replication()]), "differ in their prior"),
        (lambda: ta.pool([from_t([1, 2], 9), from_t([1, 2, 3], 9)]), "do not match"),
        (lambda: ta.pool(from_t([1, math.nan], 9)), "study 2 of 2"),
        (lambda: ta.pool([ta.rank_bayes_factor(X, Y), from_t(1e4, 1e5, 1e5)]), "too far apart"),
        (lambda: from_t(1, 9, 9, prior=earlier()), "result's .posterior"),
        (lambda: replication(paired=True), "one scale"),
        (
            lambda: from_t(1, 9, 9, prior=earlier("less").posterior, alternative="greater"),
            "no mass",
        ),
        (lambda: replication(ta.rank_bayes_factor, method="gibbs"), "earlier posterior"),
        (lambda: replication(ta.savage_dickey_bayes_factor), "earlier posterior"),
        (lambda: ta.robustness_region(replication()), "earlier posterior"),
        (lambda: ta.prior_width_curve(replication(), [1]), "earlier posterior"),
        (lambda: ta.prior_departures(earlier().posterior), "earlier posterior"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
