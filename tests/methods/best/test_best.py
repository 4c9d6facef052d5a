import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.reference_values.best_posterior import brute_force
from tests.support.values import RECALL
from twoarm import Summary, best
from twoarm.methods.best import grid as best_grid
from twoarm.methods.best.model import prepare_groups, priors_of
from twoarm.methods.best.node_quantiles import scores_of

X = np.array([12, 15, 17, 19, 20, 22, 24, 25, 27, 30.0])
Y = np.array([5, 7, 8, 10, 11, 13, 14, 16, 18, 21.0])
MOSTLY_ZERO = np.repeat([0, -1, -2, -3, 1], [24, 9, 5, 1, 1])


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    "groups",
    [
        [[1.0, 2.5, 2.9], [0.3, -1.0, 4.0]],
        [[1, 1.2, 0.7, 1.1, 0.9, 1.4, 0.8, 9], [0, 3, -2, 1, -30]],
        [[-0.1, 0, 0.1, 0.05, 0.2, -0.15, 0.15, 5, 5.1]],
        [np.repeat([1, 2, 3, 4, 5], [2, 4, 9, 20, 10])],
    ],
    ids=["tiny", "outliers", "two peaks", "ratings"],
)
def test_draws_match_brute_force(groups, version):
    analyze = best.analyze_two if len(groups) == 2 else best.analyze_one
    trace = analyze(*groups, n_samples=100_000, version=version).trace
    masses, nu, log_sigma, means = brute_force(groups, version)
    prefixes = ["Group 1 ", "Group 2 "] if len(groups) == 2 else [""]
    for prefix, mass, mu in zip(prefixes, masses, means, strict=True):
        mean, sigma = (trace[(prefix + name).capitalize()] for name in ("mean", "sigma"))
        middle, width = np.median(mean), stats.iqr(mean)
        # A bounded function of the mean, whose own variance can be huge.
        squashed = np.tanh((mean - middle) / width), np.tanh((mu - middle) / width)
        plane, line = mass.sum(axis=0), mass.sum(axis=(1, 2))
        for drawn, nodes, weights in [
            (*squashed, plane),
            (np.log(sigma), log_sigma, plane),
            (squashed[0] * np.log(sigma), squashed[1] * log_sigma, plane),
            (np.log(trace["Normality"]), np.log(nu.ravel()), line),
        ]:
            expected = (weights * nodes).sum()
            sd = np.sqrt((weights * (nodes - expected) ** 2).sum())
            assert drawn.mean() == pytest.approx(expected, abs=0.008 * sd)
            assert drawn.std() == pytest.approx(sd, rel=0.008)


def test_recall_data_match_an_independent_integration():
    # The values are those of tests/reference_values/best_posterior.py.
    table = pd.read_csv(RECALL)
    x, y = (table.CriticalRecall[table.Condition == name] for name in ("Fixation", "Horizontal"))
    trace = best.analyze_two(x, y, 250_000).trace
    assert trace["Difference of means"].mean() == pytest.approx(4.417, abs=0.005)
    assert trace["Difference of means"].std() == pytest.approx(1.650, abs=0.005)
    assert np.log(trace["Normality"]).mean() == pytest.approx(3.213, abs=0.005)
    assert best.hdi_decision(x, y, precise=True).estimate == pytest.approx(4.417, abs=0.001)


def test_variables_follow_their_definitions():
    result = best.analyze_two(X, Y)
    trace, nu = result.trace, result.trace["Normality"]
    assert isinstance(result, best.BestResultsTwo)
    assert list(result.summary().index) == list(trace)
    assert {draws.shape for draws in trace.values()} == {(8000,)}
    sds = [trace[f"Group {i} sigma"] * np.sqrt(nu / (nu - 2)) for i in (1, 2)]
    difference = trace["Group 1 mean"] - trace["Group 2 mean"]
    np.testing.assert_allclose([trace["Group 1 SD"], trace["Group 2 SD"]], sds)
    np.testing.assert_allclose(trace["Difference of means"], difference)
    np.testing.assert_allclose(trace["Difference of SDs"], sds[0] - sds[1])
    np.testing.assert_allclose(trace["Effect size"], difference / np.sqrt(np.square(sds).mean(0)))
    assert abs(np.corrcoef(difference[1:], difference[:-1])[0, 1]) < 0.04

    original = best.analyze_one(X, ref_val=15, version=1).trace
    assert set(original) == {"Mean", "Sigma", "SD", "Normality", "Effect size"}
    np.testing.assert_allclose(original["Effect size"], (original["Mean"] - 15) / original["Sigma"])
    assert original["Normality"].min() < 2.5 <= nu.min()


def test_summaries_of_a_result():
    result = best.analyze_two(X, Y)
    low, high = result.hdi("Effect size", 0.9)
    assert result.posterior_prob("Effect size", low, high) == pytest.approx(0.9, abs=0.001)
    assert result.summary(0.9).loc["Effect size", ["hdi_low", "hdi_high"]].tolist() == [low, high]
    assert result.posterior_mode("Group 1 SD") < result.posterior_mean("Group 1 SD")
    ropes = {1: "different", 5: "undecided", (0, 20): "equivalent", (20, np.inf): "different"}
    for rope, decision in ropes.items():
        assert result.rope_decision("Difference of means", rope).decision == decision
        assert best.hdi_decision(X, Y, rope=rope).decision == decision
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    with pytest.raises(KeyError, match="choose from 'Group 1 mean'"):
        result.hdi("Mean")


def test_reruns_repeat_and_the_seed_matters():
    first, again, other = (best.analyze_one(X, random_seed=seed).trace for seed in (0, 0, 1))
    assert np.array_equal(first["Mean"], again["Mean"])
    assert not np.array_equal(first["Mean"], other["Mean"])


def test_pairs_are_their_differences_and_missing_values_are_counted():
    paired = best.analyze_two([*X, None], [*Y[::-1], 3], paired=True)
    assert (paired.n_x, paired.n_y, paired.dropped_x) == (10, None, 1)
    np.testing.assert_allclose(paired.trace["Mean"], best.analyze_one(X - Y[::-1]).trace["Mean"])


@given(st.integers(0, 10**6), st.integers(3, 60), st.integers(-150, 150), st.floats(-1e3, 1e3))
def test_units_do_not_matter_and_swapping_mirrors(seed, size, exponent, shift):
    rng = np.random.default_rng(seed)
    x, y, unit = rng.standard_t(3, size), rng.normal(1, 2, size + 2), 10.0**exponent
    plain = best.hdi_decision(x, y)
    moved = best.hdi_decision((y + shift) * unit, (x + shift) * unit)
    expected = (-plain.estimate, -plain.high, -plain.low)
    assert np.divide((moved.estimate, moved.low, moved.high), unit) == pytest.approx(expected)


@pytest.mark.parametrize("size", [3, 12, 45, 2000])
@pytest.mark.parametrize("mass", [0.5, 0.8, 0.95, 0.99])
def test_the_decisions_interval_is_that_of_many_draws(size, mass):
    rng = np.random.default_rng(size)
    x, y = rng.exponential(2, size), rng.standard_t(3, size)
    result = best.analyze_two(x, y, 100_000)
    for units, name in [("raw", "Difference of means"), ("d", "Effect size")]:
        low, high = result.hdi(name, mass)
        for precise, share, error in [(False, 0.025, 0.01), (True, 0.01, 0.003)]:
            found = best.hdi_decision(x, y, units=units, credible_mass=mass, precise=precise)
            assert (found.low, found.high) == pytest.approx((low, high), abs=share * (high - low))
            assert found.prob_positive == pytest.approx(result.posterior_prob(name, 0), abs=error)


def test_intervals_cover_the_truth_at_their_nominal_rate():
    x, y = np.random.default_rng(0).standard_t(10, (2, 4000, 40))
    found = best.hdi_decision(x + 0.5, y, rope=(0.5, 0.5))
    assert found.different.mean() == pytest.approx(0.05, abs=0.011)


def test_a_row_gets_the_same_result_alone_and_in_a_batch():
    x, y = np.random.default_rng(0).standard_t(3, (2, 2, 20, 15))
    x[0, 1, :4], x[0, 2], x[0, 3, 0], x[0, 4, 1:], y[0, 5, 2:] = np.nan, 1, np.inf, 0, np.nan
    x[0, 6, 0] = 1e7
    batch = best.hdi_decision(x, y, units="d")
    assert np.flatnonzero(batch.decision == "failed").tolist() == [2, 3, 4, 5, 6]
    assert np.isnan(batch.prob_in_rope[0, 2:7]).all()
    for row in [(0, 0), (0, 1), (0, 7), (1, 19)]:
        alone = best.hdi_decision(x[row], y[row], units="d")
        for field in ("estimate", "low", "high", "prob_positive", "n_x", "decision"):
            assert getattr(alone, field) == getattr(batch, field)[row]
    assert best.hdi_decision(np.empty((0, 5))).low.shape == (0,)


@pytest.mark.parametrize("method", ["grid", "pymc"])
@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        ([0.04] * 10, [0.04] * 30, "zero variance"),
        (X, [3, 3, 3], "the second group are equal: with zero variance"),
        ([5] * 18 + [4, 7], Y, "90% of the values of the first group are equal"),
        (X, [*Y, 1e7], "a wild outlier"),
        (X, 5 + 1e-6 * Y, "the second group lie within"),
        ([1, 2, None], Y, "at least 3"),
        ([], Y, "at least 3"),
        ([*X, np.inf], Y, "infinite"),
        (Summary(mean=0, sd=1, n=9), Y, "needs the observations"),
        ([X, X], Y, "hdi_decision for a batch"),
    ],
)
def test_data_without_an_answer_are_refused(x, y, cause, method):
    with pytest.raises(ValueError, match=cause):
        best.analyze_two(x, y, method=method)


def test_ties_that_rounding_hides_are_refused():
    before = np.arange(20) * 0.1
    with pytest.raises(ValueError, match="zero variance"):
        best.analyze_two(before + 0.3, before, paired=True)
    with pytest.raises(ValueError, match="pairs' differences are equal"):
        best.hdi_decision(before + np.r_[[0.3] * 17, 1, 2, 3], before, paired=True)


def test_a_majority_of_ties_is_flagged_or_refused():
    with pytest.warns(UserWarning, match="60% of the values of the sample are equal"):
        assert best.analyze_one(MOSTLY_ZERO).mostly_tied
    assert "most values of a group are equal" in repr(best.hdi_decision(MOSTLY_ZERO))
    with pytest.raises(ValueError, match="collapses onto the lower limit"):
        best.analyze_one(MOSTLY_ZERO, version=1)


@pytest.mark.parametrize(
    "options",
    [
        {"rope": (1, 0)},
        {"rope": -1},
        {"rope": "a"},
        {"units": "g"},
        {"version": 3},
        {"credible_mass": 95},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        best.hdi_decision(X, Y, **options)


def test_grids_that_miss_their_resolution_give_no_result():
    # At this depth the grids are cut off at once, which shows as an abrupt, coarse rim.
    groups, scores = prepare_groups(X, Y, False), scores_of(np.full((1, 5), 0.5))
    draws = best_grid.draw_from_grids(groups, priors_of(2), scores, best_grid.Resolution(0.2, 0.1))
    assert np.isnan(draws.parameters.normality).all()
    with pytest.raises(ValueError, match="cannot resolve"):
        best_grid.refuse_unresolved(draws)
