"""The Mann–Whitney and signed-rank tests, against SciPy and full enumeration."""

import math
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

import twoarm as ta
from tests.methods.frequentist.helpers import enumerated, pvalues, ratings
from tests.support.values import ALTERNATIVES


@settings(max_examples=60)
@given(ratings, ratings)
def test_exact_mann_whitney_counts_every_assignment(x, y):
    assume(len(set(x + y)) > 1)
    ranks = stats.rankdata(x + y)
    sums = [sum(chosen) for chosen in combinations(ranks, len(x))]
    assert pvalues(ta.mann_whitney, x, y) == enumerated(sums, sums[0])
    assert ta.mann_whitney(x, y).estimate == pytest.approx(np.sign(np.c_[x] - y).mean() / 2 + 0.5)


@settings(max_examples=60)
@given(
    st.lists(st.integers(-4, 5), min_size=1, max_size=9),
    st.sampled_from([0, 1, 4, 500]),
    st.sampled_from(["wilcoxon", "pratt"]),
)
def test_exact_signed_rank_counts_every_pattern_of_signs(x, zeros, zero_method):
    x = np.array(x + [0] * zeros)
    signed = x[x != 0]
    assume(len(signed))
    pratt = zero_method == "pratt"
    ranks = stats.rankdata(abs(x))[x != 0] if pratt else stats.rankdata(abs(signed))
    sums = [ranks @ signs for signs in product((0, 1), repeat=len(ranks))]
    v = ranks @ (signed > 0)
    assert pvalues(ta.signed_rank, x, zero_method=zero_method) == enumerated(sums, v)
    result = ta.signed_rank(x, zero_method=zero_method)
    assert (result.statistic, result.estimate) == pytest.approx((v, v / ranks.sum()))


def test_asymptotic_pratt_test_matches_scipy():
    x = np.random.default_rng(0).integers(-3, 5, 120)
    theirs = stats.wilcoxon(x, zero_method="pratt", correction=True, method="approx")
    assert ta.signed_rank(x, zero_method="pratt").pvalue == pytest.approx(theirs.pvalue, rel=1e-10)


def test_ties_give_no_p_value_that_the_sizes_cannot():
    assert str(ta.mann_whitney([1, 1, 1], [2, 2, 2])).count("exact p = 0.1 ") == 1
    old = ta.mann_whitney([1, 1, 1], [2, 2, 2], method="asymptotic")
    assert old.pvalue == pytest.approx(stats.mannwhitneyu([1, 1, 1], [2, 2, 2]).pvalue)


@pytest.mark.parametrize(("n_x", "n_y"), [(49, 49), (30, 80), (9, 200)])
def test_exact_test_of_ratings_sums_over_all_tables(n_x, n_y):
    rng = np.random.default_rng(n_x)
    x, y = rng.integers(0, 4, n_x), rng.binomial(3, 0.35, n_y)
    sizes = np.bincount(np.r_[x, y])
    midranks = sizes.cumsum() - (sizes - 1) / 2
    tables = np.indices(sizes + 1).reshape(4, -1).T
    tables = tables[tables.sum(axis=1) == n_x]
    chances = stats.multivariate_hypergeom.pmf(tables, sizes, n_x)
    excess = tables @ midranks - midranks[x].sum()
    expected = [chances[excess >= 0].sum(), chances[excess <= 0].sum()]
    assert pvalues(ta.mann_whitney, x, y)[1:] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("n", [100, 100_000])
@pytest.mark.parametrize("rare", [1, -1])
def test_rare_events_get_an_exact_test_at_any_size(n, rare):
    x, y = np.repeat([rare, 0], [9, n - 9]), np.repeat([rare, 0], [2, 2 * n - 2])
    fisher = stats.fisher_exact([[9, n - 9], [2, 2 * n - 2]], alternative="greater").pvalue
    ours = ta.mann_whitney(x, y, alternative="greater" if rare > 0 else "less")
    assert ours.exact
    assert ours.pvalue == pytest.approx(fisher, rel=1e-8)


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize(
    ("n_x", "n_y", "digits", "method"),
    [
        (10, 14, 9, "exact"),
        (49, 49, 9, "exact"),
        (200, 3, 9, "exact"),
        (50, 50, 9, "asymptotic"),
        (60, 70, 0, "asymptotic"),
    ],
)
def test_mann_whitney_matches_scipy(n_x, n_y, digits, method, alternative):
    rng = np.random.default_rng(n_x)
    x, y = rng.normal(0.5, 1, (3, n_x)).round(digits), rng.normal(0, 1, (3, n_y)).round(digits)
    ours = ta.mann_whitney(x, y, alternative=alternative)
    theirs = stats.mannwhitneyu(x, y, axis=1, method=method, alternative=alternative)
    np.testing.assert_allclose([ours.statistic, ours.pvalue], theirs, rtol=1e-10)
    assert (ours.exact == (method == "exact")).all()


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize(
    ("n", "digits", "method"), [(49, 9, "exact"), (50, 9, "approx"), (90, 0, "approx")]
)
def test_signed_rank_matches_scipy(n, digits, method, alternative):
    x, y = np.random.default_rng(n).normal(0, 2, (2, n)).round(digits)
    ours = ta.signed_rank(x, y, alternative=alternative)
    theirs = stats.wilcoxon(x, y, method=method, correction=True, alternative=alternative)
    assert ours.pvalue == pytest.approx(theirs.pvalue, rel=1e-10)
    assert ours.statistic == stats.wilcoxon(x, y, alternative="greater").statistic
    assert (ours.exact, ours.zeros) == (method == "exact", np.sum(x == y))


def test_a_tied_row_does_not_change_its_neighbour():
    x = [[0, 1, 2, 3, 9], [20, 20, 22, 23, 29]]
    y = [[4, 5, 6, 7, 8, 10, 11], [24, 25, 26, 27, 28, 30, 31]]
    result = ta.mann_whitney(x, y)
    assert (result.statistic[0], result.pvalue[0]) == pytest.approx((5, 0.04797979798), rel=1e-9)
    assert result.exact.tolist() == [True, True]


def test_missing_values_are_counted_and_never_ranked():
    result = ta.mann_whitney([1, 2, 3, None, None], [4, 5, 6, None])
    assert (result.n_x, result.n_y, result.dropped_x, result.dropped_y) == (3, 3, 2, 1)
    assert (result.statistic, result.pvalue) == pytest.approx((0, 0.1), rel=1e-9)


def test_rounding_breaks_no_ties():
    after, before = np.array([5.3, 7.4, 1.0, 9.9, 0.3]), np.array([5.1, 7.2, 1.2, 9.4, 0.1 + 0.2])
    whole = np.array([2, 2, -2, 5, 0])
    for method in "exact", "asymptotic":
        assert pvalues(ta.signed_rank, after, before, method=method) == pvalues(
            ta.signed_rank, whole, method=method
        )
    assert ta.mann_whitney([5.3 - 5.1, 1], [7.4 - 7.2, 2]).statistic == 1.5
    assert pvalues(ta.permutation_test, after, before, paired=True) == pvalues(
        ta.permutation_test, whole
    )


def test_exact_tails_keep_their_digits_at_the_limits():
    values = np.arange(400.0)
    apart = ta.mann_whitney(values[200:], values[:200], method="exact", alternative="greater")
    assert apart.pvalue * math.comb(400, 200) == pytest.approx(1)
    assert ta.signed_rank(np.arange(1, 1001), method="exact").pvalue * 2**999 == pytest.approx(1)
    with pytest.raises(ValueError, match="40,000"):
        ta.mann_whitney(values[:201], values[:200], method="exact")
    with pytest.raises(ValueError, match="1,000"):
        ta.signed_rank(np.arange(1, 1002), method="exact")


def test_exact_test_of_binary_data_is_fishers():
    x, y = np.repeat([1, 0], [50, 30]), np.repeat([1, 0], [40, 80])
    fisher = stats.fisher_exact([[50, 30], [40, 80]], alternative="greater").pvalue
    ours = ta.mann_whitney(x, y, method="exact", alternative="greater")
    assert ours.pvalue == pytest.approx(fisher, rel=1e-10)


@pytest.mark.parametrize("test", [ta.mann_whitney, ta.signed_rank, ta.brunner_munzel])
def test_a_batch_of_ratings_equals_its_rows(test):
    rng = np.random.default_rng(6)
    x, y = np.where(rng.random((2, 200, 6)) < 0.1, np.nan, rng.integers(0, 4, (2, 200, 6)))
    batch = test(x, y).pvalue
    rows = np.flatnonzero(~np.isnan(batch))
    assert len(rows) > 190
    assert batch[rows].tolist() == [test(x[i], y[i]).pvalue for i in rows]
