"""A rank test and the interval beside it agree, and the interval still covers."""

from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import twoarm as ta
from tests.support.values import ALTERNATIVES

EFFECTS = (ta.rank_biserial, ta.hodges_lehmann)
pytestmark = pytest.mark.filterwarnings("error")


def assert_agree(test, low, estimate, high, alpha, null=0):
    defined = ~np.isnan(estimate)
    significant, upward = test.pvalue < alpha, test.estimate > 0.5
    np.testing.assert_array_equal((low > null)[defined], (significant & upward)[defined])
    np.testing.assert_array_equal((high < null)[defined], (significant & ~upward)[defined])
    assert ((low <= estimate) & (estimate <= high))[defined].all()


def check_independent(x, y, alpha, alternative, method):
    options = {"alternative": alternative, "method": method}
    test = ta.mann_whitney(x, y, **options)
    for effect in EFFECTS:
        found = effect(x, y, level=1 - alpha, **options)
        assert_agree(test, found.low, found.estimate, found.high, alpha)
    test = ta.brunner_munzel(x, y, **options)
    low, high = test.confidence_interval(1 - alpha)
    assert_agree(test, low, test.estimate, high, alpha, null=0.5)


def check_signed(x, y, alpha, **options):
    test = ta.signed_rank(x, y, **options)
    for effect in EFFECTS:
        found = effect(x, y, paired=y is not None, level=1 - alpha, **options)
        assert_agree(test, found.low, found.estimate, found.high, alpha)


def covers(result, truth):
    defined = ~np.isnan(result.estimate)
    return np.mean(((result.low <= truth) & (truth <= result.high))[defined])


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize("method", ["auto", "asymptotic"])
@pytest.mark.parametrize(("n_x", "n_y"), [(3, 3), (3, 7), (6, 5)])
def test_every_pair_of_small_samples_of_ratings(n_x, n_y, method, alternative):
    samples = product(*(combinations_with_replacement(range(4), n) for n in (n_x, n_y)))
    x, y = map(np.array, zip(*samples, strict=True))
    for alpha in 0.05, 0.1:
        check_independent(x, y, alpha, alternative, method)


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize("method", ["auto", "asymptotic"])
@pytest.mark.parametrize("zero_method", ["wilcoxon", "pratt"])
def test_every_small_sample_of_differences(zero_method, method, alternative):
    tied = np.array(list(combinations_with_replacement(range(-3, 4), 9)))
    untied = np.array(list(product((-1, 1), repeat=9))) * np.arange(1, 10)
    for x in tied, untied:
        check_signed(x, None, 0.05, zero_method=zero_method, method=method, alternative=alternative)


@given(
    seed=st.integers(0, 10**6),
    sizes=st.sampled_from([(12, 12), (10, 40), (30, 30), (70, 70), (150, 60)]),
    digits=st.sampled_from([0, 1, 9]),
    alpha=st.sampled_from([0.2, 0.05, 0.01, 5e-8]),
    alternative=st.sampled_from(ALTERNATIVES),
    zero_method=st.sampled_from(["wilcoxon", "pratt"]),
)
def test_larger_samples_and_small_alphas(seed, sizes, digits, alpha, alternative, zero_method):
    rng = np.random.default_rng(seed)
    shifts, sd = rng.normal(0, 1.5, (40, 1)) ** 3 / 3, rng.choice([0.3, 1, 3])
    x, y = rng.normal(shifts, sd, (40, sizes[0])), rng.normal(0, sd, (40, sizes[1]))
    x, y = x.round(digits), y.round(digits)
    check_independent(x, y, alpha, alternative, "auto")
    n = min(sizes)
    check_signed(x[:, :n], y[:, :n], alpha, alternative=alternative, zero_method=zero_method)


def test_differences_of_one_sign():
    assert ta.rank_biserial(range(1, 8)).low > 0 > ta.rank_biserial(range(1, 6)).low
    assert ta.rank_biserial(range(1, 8), interval="robust").low == pytest.approx(-0.123, abs=1e-3)


def test_the_shift_leaves_out_the_zeros_that_its_test_does():
    differences = np.repeat([0, 1, 2, 3, -1], [8, 4, 3, 2, 1])
    result = ta.hodges_lehmann(differences)
    assert str(result) == str(ta.hodges_lehmann(differences[8:]))
    assert (result.estimate, result.n_x) == (1.5, ta.signed_rank(differences).n_x)
    assert result.low > 0


def test_an_end_is_open_where_the_test_rejects_zero_alone():
    x, y = np.repeat([0, 1], [60, 40]), np.repeat([0, 1], [90, 10])
    assert "0, 95% CI (0, 1]" in str(ta.hodges_lehmann(x, y))
    assert "0, 95% CI [-1, 0)" in str(ta.hodges_lehmann(y, x))
    after, before = [5.3] * 9 + [7.2], [5.1] * 9 + [7.4]
    for x, y in (after, before), (before, after):
        assert ta.hodges_lehmann(x, y, paired=True).open_at_zero


@pytest.mark.parametrize("n", [6, 9, 20])
@pytest.mark.parametrize("shift", [0, 0.15, 0.4, 1])
def test_coverage_on_normal_data(n, shift):
    x, y = np.random.default_rng(n).normal([[[shift]], [[0]]], 1, (2, 3000, n))
    superiority = stats.norm.cdf(shift / 2**0.5)
    assert covers(ta.rank_biserial(x, y), 2 * superiority - 1) > 0.935
    assert covers(ta.rank_biserial(x), 2 * stats.norm.cdf(shift * 2**0.5) - 1) > 0.935
    assert covers(ta.hodges_lehmann(x, y), shift) > 0.935
    assert covers(ta.hodges_lehmann(x), shift) > 0.935
    if n < 10:
        low, high = ta.brunner_munzel(x, y).confidence_interval()
        assert np.mean((low <= superiority) & (superiority <= high)) > 0.935


@pytest.mark.parametrize("n", [9, 25, 80])
@pytest.mark.parametrize("shift", [0, 1])
def test_coverage_on_ratings(n, shift):
    rng = np.random.default_rng(n)
    x, y = rng.binomial(6, 0.5, (2, 2000, n)) - 3 + np.array([[[shift]], [[0]]])
    values, chances = np.arange(-3, 4), stats.binom.pmf(range(7), 6, 0.5)
    r = chances @ np.sign(np.c_[values + shift] - values) @ chances
    assert covers(ta.rank_biserial(x, y), r) > 0.935
    assert covers(ta.hodges_lehmann(x, y), shift) > 0.935
    assert covers(ta.hodges_lehmann(x, zero_method="pratt"), shift) > 0.935
    values = values + shift
    balance, zero = np.sign(np.c_[values] + values), chances[values == 0].item()
    r = chances @ balance @ chances / (1 - zero**2)
    assert covers(ta.rank_biserial(x, zero_method="pratt"), r) > 0.935
    kept = chances * (values != 0) / (1 - zero)
    assert covers(ta.rank_biserial(x), kept @ balance @ kept) > 0.935
