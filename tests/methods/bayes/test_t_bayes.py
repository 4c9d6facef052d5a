"""The integrator, through the t and estimate Bayes factors."""

import json
import math
from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

import twoarm as ta
from tests.support.values import ALTERNATIVES

CASES = json.loads((Path(__file__).parent / "reference/t_bayes_factors.json").read_text())["cases"]
FAMILIES = {"cauchy": ta.Cauchy, "normal": ta.Normal, "t": ta.StudentT}
from_t = ta.t_statistic_bayes_factor
log_uniform = lambda low, high: st.floats(math.log(low), math.log(high)).map(math.exp)  # noqa: E731
sizes = log_uniform(2, 1e6).map(round)


@pytest.mark.parametrize("case", CASES)
def test_reference_values(case):
    settings = dict(case["prior"])
    prior = FAMILIES[settings.pop("family")](**settings)
    for side, expected in case["log_bf10"].items():
        result = from_t(case["t"], case["n_x"], case["n_y"], prior=prior, alternative=side)
        assert result.log_bf10 == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(
    ("t", "n_x", "n_y", "side", "log_bf10"),
    [  # by brute-force quadrature
        (48.5, 1000, 1000, "two-sided", 772.369771),
        (1000, 100, 100, "two-sided", 836.053607),
        (6, 8, None, "two-sided", math.log(67.92770081)),
        (6, 8, None, "greater", math.log(135.7436983)),
        (6, 8, None, "less", math.log(0.1117033058)),
        (0.5, 20, 20, "greater", math.log(0.4573612034)),
        (0.5, 20, 20, "less", math.log(0.224896845)),
    ],
)
def test_large_t_and_opposed_sides(t, n_x, n_y, side, log_bf10):
    assert from_t(t, n_x, n_y, alternative=side).log_bf10 == pytest.approx(log_bf10, abs=1e-6)


@pytest.mark.parametrize("df", [1, 2, 5, 30, 400])
@pytest.mark.parametrize("t", [-40, -0.7, 3])
def test_curve_is_the_noncentral_t_density_ratio(df, t):
    effects = np.array([-9, -1, -0.05, 0, 0.4, 2, 25])

    def log_integral(z):
        """Of u^df exp(zu - u²/2) over u > 0, which is all that the density owes to the effect."""
        peak = (z + mpmath.sqrt(z**2 + 4 * df)) / 2
        width = 1 / mpmath.sqrt(1 + df / peak**2)

        def exponent(u):
            return df * mpmath.log(u) + z * u - u**2 / 2

        top, ends = exponent(peak), [max(0, peak - 20 * width), peak, peak + 60 * width]
        return top + mpmath.log(mpmath.quad(lambda u: mpmath.exp(exponent(u) - top), ends))

    @mpmath.workdps(20)
    def exact(effect):
        shift = mpmath.mpf(effect) * mpmath.sqrt(df + 1)
        z = shift * t / mpmath.sqrt(df + mpmath.mpf(t) ** 2)
        return float(log_integral(z) - log_integral(0) - shift**2 / 2)

    found = from_t(t, df + 1).likelihood.log_ratio(effects)
    assert found == pytest.approx([exact(effect) for effect in effects], rel=1e-11, abs=2e-8)


@given(log_uniform(1e-3, 1e6), sizes, sizes, log_uniform(1e-6, 1e4))
def test_normal_prior_has_a_closed_form(t, n_x, n_y, scale):
    df, spread = n_x + n_y - 2, 1 + scale**2 * n_x * n_y / (n_x + n_y)
    shrunk = math.log1p(t * t / df) - math.log1p(t * t / df / spread)
    expected = (df + 1) / 2 * shrunk - math.log(spread) / 2
    found = from_t(t, n_x, n_y, prior=ta.Normal(scale=scale)).log_bf10
    assert found == pytest.approx(expected, rel=1e-9, abs=1e-7)


@given(st.floats(-300, 300), sizes, sizes, log_uniform(1e-4, 100), log_uniform(0.1, 1000))
def test_sides_mirror_and_average(t, n_x, n_y, scale, df):
    result = from_t(t, n_x, n_y, prior=ta.StudentT(df=df, scale=scale))
    greater, less = (result.with_prior(result.prior, alternative=s) for s in ("greater", "less"))
    average = np.logaddexp(greater.log_bf10, less.log_bf10) - math.log(2)
    assert average == pytest.approx(result.log_bf10, rel=1e-9, abs=1e-7)
    swapped = from_t(-t, n_y, n_x, prior=result.prior, alternative="less")
    assert swapped.log_bf10 == pytest.approx(greater.log_bf10, rel=1e-9, abs=1e-7)


@pytest.mark.parametrize("side", ALTERNATIVES)
def test_no_jump_as_t_grows(side):
    logs = from_t(np.geomspace(2, 1e5, 20_000), 12, 15, alternative=side).log_bf10
    assert np.abs(np.diff(logs, 3)).max() < 1e-6


@given(st.floats(-500, 500), st.floats(-500, 500), log_uniform(1e-5, 1e5), st.integers(-150, 150))
def test_half_normal_prior_has_a_closed_form_in_any_unit(z, loc, scale, exponent):
    unit, spread = 10.0**exponent, math.hypot(1, scale)
    whole = stats.norm.logpdf(z, loc, spread) - stats.norm.logpdf(z)
    after = (z * scale**2 + loc) / (spread * scale)
    prior = ta.Normal(loc=loc * unit, scale=scale * unit)
    result = ta.estimate_bayes_factor(z * unit, unit, prior=prior)
    assert result.log_bf10 == pytest.approx(whole, rel=1e-8, abs=1e-6)
    if abs(loc) < 1000 * scale:
        half = whole + special.log_ndtr(after) - special.log_ndtr(loc / scale)
        found = result.with_prior(prior, alternative="greater").log_bf10
        assert found == pytest.approx(half, rel=1e-8, abs=1e-6)


@given(st.floats(-200, 200), log_uniform(1e-3, 1e3))
def test_two_cauchy_peaks_far_apart(z, scale):
    expected = stats.cauchy.logpdf(z, 0, 1 + scale) - stats.cauchy.logpdf(z)
    found = ta.estimate_bayes_factor(z, 1, df=1, prior=ta.Cauchy(scale=scale)).log_bf10
    assert found == pytest.approx(expected, abs=1e-7)


@given(st.floats(-8, 8), st.floats(-5, 5), log_uniform(1e-3, 1e3), log_uniform(1, 500))
def test_uniform_prior_has_a_closed_form(z, low, length, df):
    near, far = sorted([z - low, z - low - length], key=abs)
    mass = abs(stats.t.sf(near * np.sign(far), df) - stats.t.sf(abs(far), df))
    result = ta.estimate_bayes_factor(z, 1, df=df, prior=ta.Uniform(low=low, high=low + length))
    assert result.bf10 == pytest.approx(mass / length / stats.t.pdf(z, df), rel=1e-7)


def test_posterior_of_a_normal_model_is_normal():
    posterior = ta.estimate_bayes_factor(3, 2, prior=ta.Normal(loc=1, scale=2)).posterior
    exact = stats.norm(2, math.sqrt(2))
    at = np.linspace(-12, 12, 45)
    assert posterior.pdf(at) == pytest.approx(exact.pdf(at), rel=1e-7)
    assert posterior.cdf(at) == pytest.approx(exact.cdf(at), rel=1e-7)
    assert posterior.median == pytest.approx(2)
    assert posterior.interval(0.99) == pytest.approx(exact.interval(0.99))


def test_one_sided_posterior_lies_on_its_side():
    posterior = from_t(2.84527, 24, 25, alternative="less").posterior
    assert (posterior.median, *posterior.interval()) == pytest.approx(
        (-0.0631, -0.2943, -0.0024), abs=1e-4
    )
    assert posterior.pdf(0.1) == 0
    assert integrate.quad(posterior.pdf, -np.inf, 0)[0] == pytest.approx(1)


@pytest.mark.parametrize(
    ("prior", "exact"),
    [
        (ta.Cauchy(loc=1, scale=3), stats.cauchy(1, 3)),
        (ta.StudentT(df=3, loc=0.35, scale=0.1), stats.t(3, 0.35, 0.1)),
        (ta.Uniform(low=-1, high=3), stats.uniform(-1, 4)),
        (ta.Normal().truncated(40, 41), stats.truncnorm(40, 41)),
    ],
)
def test_priors_are_their_distributions(prior, exact):
    levels = np.array([0, 0.001, 0.3, 0.5, 0.975, 1])
    assert prior.quantile(levels) == pytest.approx(exact.ppf(levels), rel=1e-5, abs=1e-7)
    inner = exact.ppf(levels[1:-1])
    assert prior.pdf(inner) == pytest.approx(exact.pdf(inner), rel=1e-7)
    assert prior.probability(inner[1], inner[3]) == pytest.approx(0.675)


def test_interval_with_an_infinite_end():
    result = from_t(-1, 25, 25, prior=ta.Normal())
    interval = result.interval(-math.inf, -0.1)
    found = interval.prior_mass, interval.posterior_mass, interval.bf_inside_outside
    assert found == pytest.approx((0.4601721627, 0.7244946633, 3.084893019), rel=1e-7)
    inside = result.with_prior(ta.Normal().truncated(-math.inf, -0.1))
    assert interval.bf_inside_null == pytest.approx(inside.bf10)
    outside = result.with_prior(ta.Normal().truncated(-0.1, math.inf))
    assert interval.bf_outside_null == pytest.approx(outside.bf10)


def test_interval_that_the_data_rule_out_keeps_its_digits():
    interval = ta.estimate_bayes_factor(100, 1, prior=ta.Normal()).interval(-1, 1)
    before = stats.norm.cdf(1) - stats.norm.cdf(-1)
    expected = special.log_ndtr(-49 * math.sqrt(2)) - math.log(before / (1 - before))
    assert interval.log_bf_inside_outside == pytest.approx(expected)


def test_batch_rows_equal_lone_data_sets_and_invalid_rows_are_nan():
    x, y = np.random.default_rng(0).normal(size=(2, 2, 3, 12))
    x[0, 0, :5], x[0, 1, 0], x[1, 2], y[1, 2] = np.nan, np.inf, 0.04, 0.04
    batch = ta.t_bayes_factor(x, y)
    assert np.isnan(batch.log_bf10).tolist() == [[False, True, False], [False, False, True]]
    for row in [(0, 0), (1, 1)]:
        alone = ta.t_bayes_factor(x[row], y[row])
        assert alone.log_bf10 == batch.log_bf10[row]
        assert alone.posterior.median == batch.posterior.median[row]
        assert (
            alone.interval(-0.2, 0.2).posterior_mass
            == batch.interval(-0.2, 0.2).posterior_mass[row]
        )


@pytest.mark.parametrize("unit", [1e-310, 1e-9, 1, 1e9, 1e200])
def test_data_summaries_and_t_agree_in_any_unit(unit):
    x, y = np.random.default_rng(1).normal(size=(2, 15))
    summaries = [ta.Summary(mean=v.mean() * unit, sd=v.std(ddof=1) * unit, n=15) for v in (x, y)]
    expected = pytest.approx(from_t(stats.ttest_ind(x, y).statistic, 15, 15).log_bf10)
    assert ta.t_bayes_factor(x * unit, y * unit).log_bf10 == expected
    assert ta.t_bayes_factor(*summaries).log_bf10 == expected
    paired = ta.t_bayes_factor(x * unit, y * unit, paired=True).log_bf10
    assert paired == pytest.approx(from_t(stats.ttest_rel(x, y).statistic, 15).log_bf10)


def test_every_mark_for_a_missing_value_is_dropped():
    clean = ta.t_bayes_factor([1, 2, 6])
    marked = [1, pd.NA, 2, None, 6, math.nan]
    for x in (marked, pd.Series(marked), np.ma.masked_equal([1, 9, 2, 9, 6, 9], 9)):
        result = ta.t_bayes_factor(x)
        assert (result.log_bf10, result.dropped_x) == (clean.log_bf10, 3)


def test_a_factor_past_the_largest_float_still_prints():
    result = from_t(48.5, 1000, 1000)
    assert (result.bf10, result.bf01) == (math.inf, 0)
    assert "BF10 = 2.729e+335" in str(result)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ta.t_bayes_factor([0.04] * 10, [0.04] * 30), "zero variance"),
        (lambda: ta.t_bayes_factor([0.3, 0.5, 0.7], [0.1, 0.3, 0.5], paired=True), "zero variance"),
        (lambda: ta.t_bayes_factor([1], [2]), "too few"),
        (lambda: ta.t_bayes_factor([1, math.inf], [2, 3]), "infinite"),
        (lambda: ta.t_bayes_factor([1, 2], prior=0.7), "prior must be"),
        (lambda: ta.t_bayes_factor([1, 2], alternative="larger"), "alternative must be"),
        (lambda: from_t(2, 10.5), "whole numbers"),
        (lambda: from_t(2, 10, prior=ta.Uniform(low=0, high=1), alternative="less"), "no mass"),
        (lambda: from_t(2, 10, alternative="less").interval(0, 1), "inside and outside"),
        (lambda: ta.estimate_bayes_factor(1, 0, prior=ta.Normal()), "se positive"),
        (lambda: from_t(2, 10, prior=ta.Cauchy(scale=1e-300)), "too far apart"),
        (lambda: from_t(2, 10, prior=ta.Normal(loc=5, scale=1e-7), alternative="less"), "no mass"),
        (lambda: ta.Summary(mean=math.nan, sd=1, n=3), "mean must be a number"),
        (lambda: ta.Cauchy(scale=0), "scale must be positive"),
        (lambda: ta.Uniform(low=0), "finite"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
