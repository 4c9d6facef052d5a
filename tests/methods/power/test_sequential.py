"""Spending bounds against direct integration and simulated trials."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

from twoarm.methods.power.sequential import spending_bounds

SPENDING = ["obrien-fleming", "pocock"]


def test_five_looks():
    # By quadrature on fine grids. rpact agrees to 2e-6.
    bounds = spending_bounds([0.2, 0.4, 0.6, 0.8, 1])
    assert bounds.z == pytest.approx([4.87688495, 3.35701192, 2.68028006, 2.28981677, 2.03103204])
    assert bounds.inflation(0.9) == pytest.approx(1.02307833)
    assert bounds.expected_size(0.9) == pytest.approx(0.75866701)
    assert bounds.nominal_pvalues == pytest.approx(2 * stats.norm.sf(bounds.z))
    assert pickle.loads(pickle.dumps(bounds)).inflation(0.9) == bounds.inflation(0.9)


def test_one_look_is_the_fixed_design():
    bounds = spending_bounds([1], alpha=5e-8, alternative="less")
    assert (bounds.z[0], bounds.inflation()) == pytest.approx((stats.norm.ppf(5e-8), 1))


@pytest.mark.parametrize("spending", SPENDING)
@pytest.mark.parametrize("looks", [(0.3, 1), (0.5, 0.5 + 1e-7), (0.01, 0.01001), (1e-6, 0.2)])
def test_the_second_look_spends_what_it_should(looks, spending):
    bounds = spending_bounds(looks, alpha=0.025, spending=spending, alternative="greater")
    (first, second), correlation = bounds.z, math.sqrt(looks[0] / looks[1])
    sd = math.sqrt(1 - correlation**2)

    def first_crossing(z):
        return stats.norm.pdf(z) * special.ndtr((first - correlation * z) / sd)

    end = min(second + 9, (first + 12 * sd) / correlation)
    found = integrate.quad(first_crossing, second, end, epsabs=0)[0]
    assert found / np.diff(bounds.alpha_spent)[0] == pytest.approx(1, rel=1e-6)


def test_looks_too_early_for_their_alpha_to_be_a_float_change_nothing():
    early, plain = spending_bounds([1e-9, 1e-3, 0.5, 1]), spending_bounds([0.5, 1])
    assert early.z[2:] == pytest.approx(plain.z)
    assert early.z[1] == pytest.approx(stats.norm.isf(0.0125) / math.sqrt(1e-3), rel=1e-3)


@pytest.mark.parametrize(
    ("looks", "alternative", "drift", "futility"),
    [
        (4, "greater", 1.5, [-math.inf, 0.3, 1]),
        (4, "two-sided", -1, 0.6),
        (4, "greater", -4, -3),
        (200, "two-sided", 1, None),
    ],
)
def test_simulated_trials_stop_as_often_as_stated(looks, alternative, drift, futility):
    information = np.arange(1, looks + 1) / looks
    bounds = spending_bounds(information, alpha=0.2, spending="pocock", alternative=alternative)
    increments = np.random.default_rng(2).normal(drift / looks, looks**-0.5, (30_000, looks))
    z = increments.cumsum(axis=1) / np.sqrt(information)
    position, limits = abs(z) if alternative == "two-sided" else z, np.full(looks, -math.inf)
    limits[:-1] = -math.inf if futility is None else futility
    stops = (position > bounds.z) | (position < limits)
    running = stops.cumsum(axis=1) == stops
    reasons = [z > bounds.z, (position > bounds.z) & (z < 0), position < limits]
    found = bounds.crossing_probabilities(drift, futility=futility)
    expected = np.cumsum([found.efficacy, found.opposite, found.futility], axis=1)
    # Three and a half Monte Carlo errors at most.
    assert np.mean(reasons & running, axis=1).cumsum(axis=1) == pytest.approx(expected, abs=0.01)
    assert running.mean() == pytest.approx(found.expected_information, abs=0.01)


@settings(max_examples=25)
@given(
    st.lists(st.floats(-9, 0), min_size=1, max_size=7),
    st.sampled_from(SPENDING),
    st.sampled_from(["two-sided", "greater"]),
    st.sampled_from([5e-8, 0.05, 0.3]),
)
def test_any_design_keeps_its_level_and_reaches_its_power(log_gaps, spending, alternative, alpha):
    information = np.cumsum(np.power(10, log_gaps))
    bounds = spending_bounds(
        information / information[-1], alpha=alpha, spending=spending, alternative=alternative
    )
    inflation = bounds.inflation(0.9)
    fixed = stats.norm.isf(alpha / (1 + (alternative == "two-sided"))) + stats.norm.ppf(0.9)
    found = bounds.crossing_probabilities([0, fixed * math.sqrt(inflation), 40])
    assert [found.power[0] / alpha, found.efficacy[1].sum(), found.power[2]] == pytest.approx(
        [1, 0.9, 1]
    )
    assert inflation > 1 - 1e-6


def test_futility_costs_size():
    bounds = spending_bounds([0.25, 0.5, 1], alternative="greater")
    inflation = bounds.inflation(0.8, futility=0)
    drift = (stats.norm.isf(0.05) + stats.norm.ppf(0.8)) * math.sqrt(inflation)
    assert bounds.crossing_probabilities(drift, futility=0).power == pytest.approx(0.8)
    assert inflation > bounds.inflation(0.8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: spending_bounds(5), "must list the fraction"),
        (lambda: spending_bounds(np.linspace(0.1, 1, 2001)), "2,000 looks"),
        (lambda: spending_bounds([50, 100]), "divide each look's size"),
        (lambda: spending_bounds([math.nan, 1]), "must hold fractions"),
        (lambda: spending_bounds([0.5, 0.5, 1]), "must rise"),
        (lambda: spending_bounds([0.5, 1], spending="linear"), "spending must be one of"),
        (lambda: spending_bounds([0.3, 0.6]).inflation(), "end information with 1"),
        (lambda: spending_bounds([0.5, 1]).inflation(0.01), "power must lie"),
        (lambda: spending_bounds([0.5, 1]).inflation(futility=3), "below the bounds"),
        (lambda: spending_bounds([0.5, 1]).inflation(futility=[0, 0]), "interim looks"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
