"""Exact power against SciPy's noncentral t, plain integration and simulation."""

import math
from functools import partial

import numpy as np
import pytest
from scipy import integrate, stats

import twoarm as ta
from tests.support.values import ALTERNATIVES


def test_the_textbook_sample_size():
    size = ta.t_test_sample_size(0.5, power=0.8)
    assert (size.n_x, size.n_y) == (64, 64)
    assert (size.n_continuous, size.power) == pytest.approx((63.76561019, 0.8014595579), rel=1e-7)
    assert ta.t_test_power(0.5, 63, 63) == pytest.approx(0.7951683381, rel=1e-7)


@pytest.mark.parametrize(("n_x", "n_y"), [(2, None), (2.4, None), (2, 3), (9, 40), (10**5, 10**6)])
@pytest.mark.parametrize("alpha", [1e-6, 0.05, 0.7])
def test_power_is_a_noncentral_t_tail(n_x, n_y, alpha):
    ncp = np.array([-1, 0, 0.5, 3, 6])
    df, se = (n_x - 1, n_x**-0.5) if n_y is None else (n_x + n_y - 2, (1 / n_x + 1 / n_y) ** 0.5)
    expected = stats.nct.sf(stats.t.isf(alpha, df), df, ncp)
    for sign, side in (1, "greater"), (-1, "less"):
        found = ta.t_test_power(sign * ncp * se, n_x, n_y, alpha=alpha, alternative=side)
        np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-14)


def test_power_is_never_nan_and_rises_with_size_and_effect():
    d, n = np.geomspace(1e-3, 1e3, 25)[:, None], np.geomspace(2, 1e9, 25)
    power = ta.t_test_power(d, n, n)
    assert ((power >= 0.05) & (power <= 1)).all()
    assert min(np.diff(power, axis=0).min(), np.diff(power, axis=1).min()) > -1e-12


@pytest.mark.parametrize(("n_x", "n_y"), [(3, 4), (20, 45), (136, 136)])
def test_tost_power_is_an_integral_over_the_sample_sd(n_x, n_y):
    df, se = n_x + n_y - 2, math.sqrt(1 / n_x + 1 / n_y)
    critical = stats.t.isf(0.05, df)

    def given_sd(s):
        low, high = (-0.4 - 0.1) / se + critical * s, (0.6 - 0.1) / se - critical * s
        return (stats.norm.cdf(high) - stats.norm.cdf(low)) * stats.chi.pdf(s, df, 0, df**-0.5)

    expected, _ = integrate.quad(given_sd, 0, 0.5 / se / critical, epsabs=1e-13)
    assert ta.tost_power(0.1, n_x, n_y, bounds=(-0.4, 0.6)) == pytest.approx(expected, rel=1e-9)


def test_tost_power_at_the_published_size():
    power = ta.tost_power(0, [135, 136], [135, 136], bounds=0.4)
    assert power == pytest.approx([0.897567, 0.900102], abs=1e-6)
    assert ta.tost_sample_size(bounds=0.4, power=0.9).n_x == 136


@pytest.mark.parametrize(("n_x", "n_y", "sd_ratio"), [(3, 12, 3.0), (12, 4, 0.8)])
def test_welch_power_matches_simulation(n_x, n_y, sd_ratio):
    rng, unit = np.random.default_rng(n_x), math.sqrt((sd_ratio**2 + 1) / 2)
    x, y = rng.normal(unit, sd_ratio, (200_000, n_x)), rng.normal(0, 1, (200_000, n_y))
    rejected = np.mean(ta.t_test(x, y).pvalue < 0.05)
    assert ta.t_test_power(1, n_x, n_y, sd_ratio=sd_ratio) == pytest.approx(rejected, abs=0.004)
    equivalent = ta.tost(x, y, bounds=2.5 * unit).equivalent.mean()
    power = ta.tost_power(1, n_x, n_y, bounds=2.5, sd_ratio=sd_ratio)
    assert power == pytest.approx(equivalent, abs=0.004)


@pytest.mark.parametrize("d", [0.001, 0.3, 1.5])
@pytest.mark.parametrize("ratio", [0.3, 1.1, 2])
def test_a_sample_size_is_the_smallest_that_suffices(d, ratio):
    for size, power in (
        (ta.t_test_sample_size(d, ratio=ratio), lambda *n: ta.t_test_power(d, *n)),
        (ta.tost_sample_size(bounds=d, ratio=ratio), lambda *n: ta.tost_power(0, *n, bounds=d)),
    ):
        assert size.n_y == math.ceil(ratio * size.n_x - 1e-6)
        fewer = power(size.n_x - 1, math.ceil(ratio * (size.n_x - 1) - 1e-6))
        assert fewer < 0.8 <= power(size.n_x, size.n_y) == size.power
        assert power(size.n_continuous, ratio * size.n_continuous) == pytest.approx(0.8)


@pytest.mark.parametrize("sd_ratio", [None, 2.0])
def test_an_uncertain_effect_averages_the_power(sd_ratio):
    scores, weights = np.polynomial.hermite_e.hermegauss(60)
    for power in ta.t_test_power, partial(ta.tost_power, bounds=(-0.5, 0.9)):
        each = power(0.3 + 0.2 * scores, 20, 35, sd_ratio=sd_ratio)
        found = power(0.3, 20, 35, sd_ratio=sd_ratio, d_sd=0.2)
        assert found == pytest.approx(np.average(each, weights=weights))


def test_pairs_and_huge_effects():
    size = ta.t_test_sample_size(0.5, paired=True)
    assert (size.n_x, size.n_y) == (34, None)
    assert ta.t_test_sample_size(50).n_x == 2


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize("sizes", [(2, None), (12, 30)])
def test_critical_and_detectable_effects_invert_the_test(sizes, alternative):
    options = {"alpha": 0.01, "alternative": alternative}
    x = ta.Summary(mean=ta.critical_effect_size(*sizes, **options), sd=1, n=sizes[0])
    y = sizes[1] and ta.Summary(mean=0, sd=1, n=sizes[1])
    assert ta.t_test(x, y, equal_var=True, alternative=alternative).pvalue == pytest.approx(0.01)
    d = ta.detectable_effect(*sizes, power=0.33, **options)
    assert ta.t_test_power(d, *sizes, **options) == pytest.approx(0.33)


def test_critical_correlation_inverts_the_test():
    result = ta.tost_correlation(r=ta.critical_correlation(25), n=25, bounds=0.5)
    assert result.pvalue_difference == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ta.t_test_sample_size(0), "no size detects"),
        (lambda: ta.t_test_sample_size(-0.5, alternative="greater"), "no size detects"),
        (lambda: ta.t_test_sample_size(1e-9), "more than"),
        (lambda: ta.t_test_sample_size(0.5, power=80), "power must"),
        (lambda: ta.t_test_sample_size(0.5, ratio=0), "ratio"),
        (lambda: ta.t_test_sample_size(math.nan), "d must"),
        (lambda: ta.tost_sample_size(0.4, bounds=0.4), "not inside"),
        (lambda: ta.t_test_power(0.5, 1), "n_x"),
        (lambda: ta.t_test_power(0.5, 10, sd_ratio=2), "two independent"),
    ],
)
def test_impossible_plans_name_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
