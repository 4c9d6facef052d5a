"""Effect sizes from ranks against their definitions, and their intervals' coverage."""

import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

import twoarm as ta
from tests.methods.frequentist.helpers import coverage

values = st.one_of(st.integers(-3, 3), st.floats(-1e200, 1e200), st.floats(-1, 1))
samples = st.lists(values, min_size=2, max_size=25).map(lambda v: np.array(v, dtype=float))


def walsh_averages(x):
    return (x[:, None] / 2 + x / 2)[np.triu_indices(len(x))]


@settings(max_examples=100)
@given(samples, samples)
def test_hodges_lehmann_is_the_median_of_all_differences(x, y):
    assume(np.ptp(np.r_[x, y]) > 1e-9 * np.abs(np.r_[x, y]).max())
    assert ta.hodges_lehmann(x, y).estimate == pytest.approx(np.median(x[:, None] - y), rel=1e-15)
    if x.any():
        for zero_method, kept in ("wilcoxon", x[x != 0]), ("pratt", x):
            result = ta.hodges_lehmann(x, zero_method=zero_method)
            assert result.estimate == pytest.approx(np.median(walsh_averages(kept)), 1e-15)
            assert result.n_x == len(kept)


@pytest.mark.parametrize("n", [6, 13, 49, 50, 300])
@pytest.mark.parametrize("level", [0.8, 0.95])
def test_hodges_lehmann_interval_holds_the_shifts_that_the_test_accepts(n, level):
    x, y = np.random.default_rng(n).standard_cauchy((2, n))
    two, pairs = (
        ta.hodges_lehmann(x, y, level=level),
        ta.hodges_lehmann(x, y, paired=True, level=level),
    )
    for result, test in (two, ta.mann_whitney), (pairs, ta.signed_rank):
        shifts = np.add.outer([result.low, result.high], [-1e-9, 1e-9]).reshape(4, 1)
        accepted = test(x - shifts, y).pvalue > 1 - level
        assert accepted.tolist() == [False, True, True, False]


def test_hodges_lehmann_admits_when_no_interval_reaches_the_level():
    result = ta.hodges_lehmann([1, 2, 3], [4, 6, 8])
    assert (result.estimate, result.low, result.high) == (-4, -math.inf, math.inf)
    result = ta.hodges_lehmann([1, 2, 3], [4, 6, 8], level=0.89)
    assert (result.low, result.high) == (-7, -1)


def test_hodges_lehmann_of_a_million_values():
    # The differences of two equal lattices are symmetric about the shift between them.
    lattice = np.random.default_rng(2).permutation(500_000) * 1.0
    assert ta.hodges_lehmann(lattice + 7, lattice).estimate == 7
    assert ta.hodges_lehmann(lattice + 1).estimate == 250_000.5


def test_rank_biserial_is_the_balance_of_pairs():
    x, y = np.random.default_rng(3).integers(0, 6, (2, 30))
    assert ta.rank_biserial(x, y).estimate == pytest.approx(np.sign(x[:, None] - y).mean())
    signed = (x - y)[x != y]
    expected = np.sign(walsh_averages(signed)).mean()
    assert ta.rank_biserial(x, y, paired=True).estimate == pytest.approx(expected)


@pytest.mark.parametrize(("n_x", "n_y", "sd_y"), [(10, 10, 1), (40, 12, 3), (100, 100, 1)])
@pytest.mark.parametrize("shift", [0, 1, 2.5, 3.5])
def test_rank_biserial_interval_covers(n_x, n_y, sd_y, shift):
    rng = np.random.default_rng(4)
    x, y = rng.normal(shift, 1, (4000, n_x)), rng.normal(0, sd_y, (4000, n_y))
    truth = 2 * stats.norm.cdf(shift / math.hypot(1, sd_y)) - 1
    assert 0.935 < coverage(ta.rank_biserial(x, y, interval="robust"), truth) < 0.995
    if truth == 0 and sd_y != 1:
        # Agreeing with the test, the interval must miss zero as often as the test rejects.
        assert coverage(ta.rank_biserial(x, y), 0) == np.mean(ta.mann_whitney(x, y).pvalue >= 0.05)
    else:
        assert 0.935 < coverage(ta.rank_biserial(x, y), truth) < 0.995
    truth = 2 * stats.norm.cdf(shift / 3 * math.sqrt(2)) - 1
    assert 0.935 < coverage(ta.rank_biserial(x - shift * 2 / 3), truth) < 0.995


def test_rank_biserial_interval_has_width_without_overlap():
    result = ta.rank_biserial(np.arange(10) + 10, np.arange(20) / 10)
    assert (result.estimate, result.high) == (1, 1)
    assert result.low == pytest.approx(2 * 10 / (10 + 1.959964**2) - 1)
