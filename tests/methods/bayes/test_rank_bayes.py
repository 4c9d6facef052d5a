"""The rank likelihood against closed forms and a plain, slow recursion."""

import json
import math
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import integrate, special, stats

import twoarm as ta
from tests.support.values import ALTERNATIVES, seeds
from twoarm.methods.bayes.bayes_factors import bayes_factor
from twoarm.methods.bayes.latent.merged_ranks import MIN_SIZE
from twoarm.methods.bayes.latent.rank_likelihood import stepped_log_likelihood_ratios
from twoarm.methods.bayes.latent.sweeping import swept_log_likelihood_ratios
from twoarm.methods.bayes.rank_bayes import rank_likelihood
from twoarm.methods.core.ranks import pooled_ranks, signed_ranks
from twoarm.methods.limits import MAX_RANK_VALUES

CASES = json.loads((Path(__file__).parent / "reference/rank_bayes_factors.json").read_text())[
    "cases"
]
EFFECTS = np.array([-1.5, -0.2, 0.7, 2.5])


def close(expected):
    """The accuracy that the method promises."""
    return pytest.approx(expected, rel=1e-4, abs=1e-4)


def slow_log_ratio(x, y, effect):
    """Simpson's rule on one fine grid, through every order of every block of ties."""
    signed = y is None
    low, high = (np.abs(x[x > 0]), np.abs(x[x < 0])) if signed else (x, y)
    t = np.linspace(0 if signed else -9, 9, 12_001)
    means = np.array([[effect], [0]]) * (1 if signed else 0.5)
    f_x, f_y = stats.norm.pdf(t - means), stats.norm.pdf(t + means)
    below = np.ones((2, len(t)))
    for value in np.union1d(low, high):
        a, b = np.sum(low == value), np.sum(high == value)
        cells = {(0, 0): below}
        for i, j in list(product(range(a + 1), range(b + 1)))[1:]:
            rate = f_x * cells.get((i - 1, j), 0) + f_y * cells.get((i, j - 1), 0)
            cells[i, j] = integrate.cumulative_simpson(rate, dx=t[1] - t[0], initial=0)
        below = cells[a, b] / cells[a, b][1, -1]
    return math.log(below[0, -1])


def varied_samples(seed, largest):
    """Skewed, shifted, rounded or floored data of unequal sizes."""
    rng = np.random.default_rng(seed)
    draw = [rng.normal, rng.exponential, rng.standard_cauchy][rng.integers(3)]
    x, y = (draw(size=int(largest ** rng.uniform(0.2, 1))) for _ in "xy")
    x = x * math.exp(rng.normal()) + rng.normal() * rng.choice([0.3, 3])
    if steps := rng.choice([0, 0.7, 2, 10]):
        x, y = np.round(x * steps), np.round(y * steps)
    return (np.maximum(x, 0), np.maximum(y, 0)) if rng.random() < 0.2 else (x, y)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_values(case):
    prior = ta.Cauchy(scale=case["cauchy_scale"])
    for side, expected in case["log_bf10"].items():
        result = ta.rank_bayes_factor(case["x"], case["y"], prior=prior, alternative=side)
        assert result.log_bf10 == close(expected)


def test_small_cases_by_brute_force_quadrature():
    result = ta.rank_bayes_factor(
        [12, 15, 17, 19, 20, 22, 24, 25, 27, 30], [5, 7, 8, 10, 11, 13, 14, 16, 18, 21]
    )
    assert result.bf10 == close(15.3895)
    assert result.posterior.median == pytest.approx(1.3, abs=0.01)
    tied = [2, 3, 3, 4, 4, 4, 5, 5, 5, 5], [1, 1, 2, 2, 2, 3, 3, 3, 4, 4]
    for side, expected in {"two-sided": 7.2394, "greater": 14.3403, "less": 0.13849}.items():
        assert ta.rank_bayes_factor(*tied, alternative=side).bf10 == close(expected)
    shares = np.array([0.42, 0.55, 0.61, 0.47, 0.38, 0.57, 0.52, 0.44, 0.59, 0.49])
    assert ta.rank_bayes_factor(shares - 0.5).bf10 == close(0.31216)
    signs = [1, -2, 3, 4, 5, -6, 7, 8, -9, 10, 11, 12, 13, 14, 15]
    assert ta.rank_bayes_factor(signs).bf10 == pytest.approx(5.251, abs=1e-3)


@pytest.mark.parametrize("seed", range(24))
def test_curve_matches_the_slow_recursion(seed):
    x, y = varied_samples(seed, 30)
    x, y = np.append(x, 1), None if seed % 3 == 0 else y
    found = ta.rank_bayes_factor(x, y).likelihood.log_ratio([-0.6, 1.2])
    assert found == close([slow_log_ratio(x, y, effect) for effect in (-0.6, 1.2)])


@pytest.mark.parametrize(
    ("counts_x", "counts_y"),
    [
        ([1, 9, 14, 6, 5], [7, 12, 8, 1, 0]),
        ([1, 0, 0], [0, 40, 30]),
        ([20, 1, 0, 1, 12], [15, 0, 1, 1, 3]),
        ([1, 25, 1], [0, 20, 2]),
    ],
)
@pytest.mark.parametrize("signed", [False, True])
def test_large_ties_beside_untied_values(counts_x, counts_y, signed):
    x, y = (np.repeat(np.arange(1.0, len(c) + 1), c) for c in (counts_x, counts_y))
    x, y = (np.append(x, -y), None) if signed else (x, y)
    found = ta.rank_bayes_factor(x, y).likelihood.log_ratio([-0.8, 0.5])
    assert found == close([slow_log_ratio(x, y, effect) for effect in (-0.8, 0.5)])


@pytest.mark.parametrize("steps_an_sd", [1e9, 10, 2], ids=["untied", "small ties", "large ties"])
@pytest.mark.parametrize(("n_x", "n_y"), [(25, 25), (12, 45), (40, 41)])
def test_ordinary_orders_are_swept_and_match_the_slow_recursion(n_x, n_y, steps_an_sd):
    rng = np.random.default_rng(n_x)
    x, y = (np.round(rng.normal(*group) * steps_an_sd) for group in [(0.4, 1, n_x), (0, 1, n_y)])
    ranks, effects = pooled_ranks(x, y), np.linspace(-0.6, 1.4, 8)[None]
    (found,) = swept_log_likelihood_ratios(ranks.blocks, ranks.lengths, np.array([0]), effects)
    expected = [slow_log_ratio(x, y, effect) for effect in (-0.6, 1.4)]
    assert found[[0, -1]] == pytest.approx(expected, abs=1e-5)


def test_a_sweep_agrees_with_fine_steps_or_gives_no_answer():
    answered = []
    for seed in range(600):
        x, y = varied_samples(seed, 400)
        if not np.ptp(np.append(x, y)):
            continue
        ranks, ends = pooled_ranks(x, y), np.random.default_rng(seed).normal(0, 2, 2)
        order = ranks.blocks, ranks.lengths, np.array([0]), np.linspace(*ends, 8)[None]
        swept = swept_log_likelihood_ratios(*order)
        answered.append(not np.isnan(swept).any())
        if answered[-1]:
            fine = stepped_log_likelihood_ratios(*order, False, 2.0)
            assert swept == pytest.approx(fine, rel=3e-6, abs=3e-5), seed
    assert 0.2 < np.mean(answered) < 0.8


def test_probabilities_of_all_orders_sum_to_one():
    x = np.array(list(combinations(range(9), 4)))
    y = np.array([np.setdiff1d(range(9), row) for row in x])
    ratios = np.exp(ta.rank_bayes_factor(x, y).likelihood.log_ratio(EFFECTS))
    assert ratios.mean(axis=0) == close(1)
    signed = np.array(list(product([-1, 1], repeat=7))) * np.arange(1, 8)
    assert np.exp(ta.rank_bayes_factor(signed).likelihood.log_ratio(EFFECTS)).mean(0) == close(1)


@pytest.mark.parametrize(("n_x", "n_y"), [(1, 1), (3, 400), (60, 60), (2000, 1500), (30_000, 9000)])
def test_groups_that_do_not_overlap_need_one_integral(n_x, n_y):
    t = np.linspace(-20, 20, 400_001)
    effects = [-0.5, 0.1, 3, 7, 18]
    top_y = math.log(n_y) + stats.norm.logpdf(t) + (n_y - 1) * special.log_ndtr(t)
    logs = [special.logsumexp(top_y + n_x * special.log_ndtr(d - t)) for d in [0, *effects]]
    result = ta.rank_bayes_factor(np.arange(n_x) + n_y, np.arange(n_y))
    assert result.likelihood.log_ratio(effects) == close(np.subtract(logs[1:], logs[0]))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("counts_x", "counts_y"),
    [([31, 38], [69]), ([22, 41, 3, 1], [42, 63]), ([12], [5]), ([400, 2], [1, 30]), ([9], [150])],
)
def test_ties_change_nothing_where_groups_do_not_overlap(counts_x, counts_y, sign):
    x = sign * np.repeat(np.arange(len(counts_x)) + 10.0, counts_x)
    y = sign * np.repeat(np.arange(len(counts_y)), counts_y)
    tied = ta.rank_bayes_factor(x, y)
    untied = ta.rank_bayes_factor(sign * (np.arange(len(x)) + len(y)), sign * np.arange(len(y)))
    effects = sign * np.linspace(0, 12, 25)
    assert tied.likelihood.log_ratio(effects) == close(untied.likelihood.log_ratio(effects))
    assert tied.bf10 == pytest.approx(untied.bf10, rel=1e-4)


@pytest.mark.parametrize("positive", [8, 11, 13])
def test_one_small_negative_difference_beside_tied_positive_ones(positive):
    def log_probability(effect):
        def density(t):
            return stats.norm.pdf(t + effect) * special.ndtr(effect - t) ** positive

        return math.log(integrate.quad(density, 0, 12, epsabs=0)[0])

    effects = [1, 3, 3.5, 4]
    found = ta.rank_bayes_factor([-1] + [4] * positive).likelihood.log_ratio(effects)
    expected = [log_probability(effect) - log_probability(0) for effect in effects]
    assert found == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(("positive", "negative"), [(12, 0), (5, 2), (2600, 2400)])
def test_signs_alone_are_binomial(positive, negative):
    def ratio(effect):
        signs = positive * special.log_ndtr(effect) + negative * special.log_ndtr(-effect)
        return math.exp(signs + (positive + negative) * math.log(2)) * stats.cauchy.pdf(effect)

    pieces = [(-np.inf, 0), (0, 0.2), (0.2, np.inf)]
    expected = math.log(sum(integrate.quad(ratio, *piece)[0] for piece in pieces))
    result = ta.rank_bayes_factor([1] * positive + [-1] * negative, prior=ta.Cauchy(scale=1))
    assert result.log_bf10 == close(expected)


@given(seeds, st.booleans(), st.sampled_from(ALTERNATIVES), st.floats(-2, 2))
def test_finer_steps_and_wider_windows_change_nothing(seed, signed, side, loc):
    x, y = varied_samples(seed, 1500)
    assume(np.any(x) and np.ptp(np.append(x, y)))
    ranks = signed_ranks(x, None) if signed else pooled_ranks(x, y)
    prior = ta.StudentT(df=1 + seed % 30, loc=loc, scale=0.3)
    plain, fine = (bayes_factor(rank_likelihood(ranks, f), prior, side, "", {}) for f in (1.0, 2.0))
    assert plain.log_bf10 == close(fine.log_bf10)


@given(seeds)
def test_symmetries(seed):
    x, y = varied_samples(seed, 60)
    assume(np.ptp(np.append(x, y)))
    both, greater, less = (
        ta.rank_bayes_factor(x, y, alternative=side).log_bf10
        for side in ("two-sided", "greater", "less")
    )
    assert np.logaddexp(greater, less) - math.log(2) == close(both)
    assert ta.rank_bayes_factor(y, x, alternative="less").log_bf10 == close(greater)
    assert ta.rank_bayes_factor(-x, -y, alternative="less").log_bf10 == close(greater)
    assert ta.rank_bayes_factor(np.arcsinh(x) * 1e-9, np.arcsinh(y) * 1e-9).log_bf10 == both


def test_effects_out_of_reach_have_no_probability_and_no_interval_factor():
    result = ta.rank_bayes_factor([1, 3, 5, 8], [2, 4, 6, 7])
    assert result.posterior.cdf([-50, 50]) == pytest.approx([0, 1])
    with pytest.raises(ValueError, match="too far"):
        result.interval(40, 50)


def test_rounding_does_not_break_ties():
    after = np.array([5.3, 7.4, 1.1, 100.3, 0.3, 9.0, 0.1 + 0.2])
    before = np.array([5.1, 7.6, 0.9, 100.5, 0.1, 8.0, 0.3])
    paired = ta.rank_bayes_factor(after, before, paired=True)
    assert paired.log_bf10 == ta.rank_bayes_factor([2, -2, 2, -2, 2, 10]).log_bf10
    rounded = ta.rank_bayes_factor([0.1 + 0.2, 1, 2], [0.3, 0.3, 0])
    assert rounded.log_bf10 == ta.rank_bayes_factor([3, 10, 20], [3, 3, 0]).log_bf10


def test_batch_rows_equal_single_data_sets_and_invalid_rows_are_nan():
    x, y = np.random.default_rng(0).normal(size=(2, 8, 20))
    x[0, :9], x[1, 0], x[2], y[2], x[3] = np.nan, np.inf, 1, 1, np.nan
    x[4], x[5], x[6], y[6] = x[4] + 9, x[5] + 9, x[6].round(), y[6].round()
    batch = ta.rank_bayes_factor(x, y, alternative="less")
    assert np.flatnonzero(np.isnan(batch.log_bf10)).tolist() == [1, 2, 3]
    assert (batch.n_x[0], batch.dropped_x[0]) == (11, 9)
    for row in (0, 4, 5, 6, 7):
        alone = ta.rank_bayes_factor(x[row], y[row], alternative="less")
        assert alone.log_bf10 == batch.log_bf10[row]
        assert alone.posterior.median == batch.posterior.median[row]


@pytest.mark.parametrize(
    ("x", "y", "options", "cause"),
    [
        ([1, 1], [1, 1, 1], {}, "zero variance"),
        ([0, 0], None, {}, "zero variance"),
        ([None], [1, 2], {}, "too few"),
        ([1, -math.inf], [1, 2], {}, "infinite"),
        (ta.Summary(mean=0, sd=1, n=9), [1, 2], {}, "needs the observations"),
        (np.arange(MAX_RANK_VALUES), [0.5], {}, "at most 200,000"),
        ([1, 3], [2, 4], {"prior": ta.Uniform(low=40, high=41)}, "too far apart"),
    ],
)
def test_refusals_name_the_cause(x, y, options, cause):
    with pytest.raises(ValueError, match=cause):
        ta.rank_bayes_factor(x, y, **options)


@pytest.mark.parametrize(
    "form",
    [
        lambda x, y: (x + 0.08, y),
        lambda x, y: (x.round(3) + 0.05, y.round(3)),
        lambda x, y: (np.maximum(4 * x, 0), np.maximum(y, 0)),
        lambda x, y: (x + 5.5, y),
        lambda x, y: (x[:4], np.append(x[4:], y)),
        lambda x, y: (np.append(x, y).round(3) + 0.04, None),
    ],
)
def test_merging_ranks_agrees_with_stepping_through_all(form):
    x, y = form(*np.random.default_rng(0).normal(size=(2, MIN_SIZE // 2 + 50)))
    ranks = signed_ranks(x, None) if y is None else pooled_ranks(x, y)
    merged, stepped = (
        bayes_factor(rank_likelihood(ranks, f), ta.Cauchy(), "two-sided", "", {})
        for f in (1.0, 1.3)
    )
    assert merged.log_bf10 == close(stepped.log_bf10)
    assert merged.posterior.interval() == pytest.approx(stepped.posterior.interval(), abs=2e-5)


def test_slope_at_zero_is_the_normal_scores_statistic_at_the_largest_size():
    n = MAX_RANK_VALUES // 2
    x, y = np.random.default_rng(1).normal(size=(2, n))
    # Blom's approximation to the expected order statistics, whose error here sums to under 0.1.
    scores = special.ndtri((stats.rankdata(np.append(x + 0.01, y)) - 0.375) / (2 * n + 0.25))
    below, above = ta.rank_bayes_factor(x + 0.01, y).likelihood.log_ratio([-1e-3, 1e-3])
    assert (above - below) / 2e-3 == pytest.approx(scores[:n].sum(), abs=0.1)
