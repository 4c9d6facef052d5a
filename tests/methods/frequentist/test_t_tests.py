"""t tests, against SciPy and closed forms."""

import math

import numpy as np
import pytest
from scipy import stats

import twoarm as ta
from tests.support.values import ALTERNATIVES

RNG = np.random.default_rng(1)
X, Y = RNG.normal(0.4, 1, (6, 12)), RNG.normal(0, 2, (6, 17))


def summary(values):
    return ta.Summary(mean=values.mean(-1), sd=values.std(-1, ddof=1), n=values.shape[-1])


def assert_same_test(ours, theirs):
    np.testing.assert_allclose(ours.statistic, theirs.statistic, rtol=1e-11)
    np.testing.assert_allclose(ours.df, theirs.df, rtol=1e-11)
    np.testing.assert_allclose(ours.pvalue, theirs.pvalue, rtol=1e-10)
    np.testing.assert_allclose(
        ours.confidence_interval(0.9), theirs.confidence_interval(0.9), rtol=1e-8
    )


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize("equal_var", [True, False])
@pytest.mark.parametrize("given", [np.asarray, summary])
def test_two_groups_match_scipy(alternative, equal_var, given):
    options = {"equal_var": equal_var, "alternative": alternative}
    ours = ta.t_test(given(X), given(Y), **options)
    assert_same_test(ours, stats.ttest_ind(X, Y, axis=1, **options))


@pytest.mark.parametrize("alternative", ALTERNATIVES)
def test_pairs_and_one_sample_match_scipy(alternative):
    y = Y[:, :12]
    paired = stats.ttest_rel(X, y, axis=1, alternative=alternative)
    assert_same_test(ta.t_test(X, y, paired=True, alternative=alternative), paired)
    assert_same_test(ta.t_test(X - y, alternative=alternative), paired)
    r = stats.pearsonr(X, y, axis=1).statistic
    differences = ta.paired_summary(summary(X), summary(y), correlation=r)
    assert_same_test(ta.t_test(differences, alternative=alternative), paired)


def test_a_statistic_and_sizes_give_the_test_back():
    two, one = ta.t_test(X, Y, equal_var=True), ta.t_test(X[0], alternative="less")
    np.testing.assert_allclose(ta.t_statistic_test(two.statistic, 12, 17).pvalue, two.pvalue)
    again = ta.t_statistic_test(one.statistic, 12, alternative="less")
    assert (again.pvalue, again.df) == pytest.approx((one.pvalue, 11))
    assert again.estimate == pytest.approx(X[0].mean() / X[0].std(ddof=1))


def test_an_incomplete_pair_is_dropped_whole():
    result = ta.t_test([12, 21, 33, 41, 54, None], [10, 20, 30, 40, 50, 60], paired=True)
    assert (result.n_x, result.dropped_x) == (5, 1)
    assert (result.statistic, result.pvalue) == pytest.approx((3.772968873, 0.01955421272), 1e-9)


def test_mostly_equal_differences_still_have_a_t_test():
    result = ta.t_test(np.repeat([0, -1, -2, -3, 1], [24, 9, 5, 1, 1]))
    found = (result.estimate, result.statistic, result.pvalue)
    assert found == pytest.approx((-0.525, -3.920455738, 0.0003471180815), rel=1e-8)


@pytest.mark.parametrize("value", [0.04, 0.1, 1 / 3, 1e-200, 1e15 + 0.5, 0.0])
@pytest.mark.parametrize("equal_var", [True, False])
def test_constant_groups_are_refused(value, equal_var):
    for other in value, value + 1:
        with pytest.raises(ValueError, match="zero variance"):
            ta.t_test([value] * 10, [other] * 30, equal_var=equal_var)


def test_a_far_tail_keeps_its_digits():
    # With 2 df the tail is 1/2 - t / (2 sqrt(2 + t²)), which tends to 1 / (2 t²).
    assert ta.t_statistic_test(1e9, 3, alternative="greater").pvalue * 2e18 == pytest.approx(1)


def test_results_print_as_a_line():
    assert str(ta.t_test([1, 2, 3, None], [2, 4, 6], equal_var=True)) == (
        "Student t test: t(4) = -1.549, p = 0.1963, estimate -2, 95% CI [-5.584, 1.584] "
        "(n = 3 + 3, 1 missing dropped)"
    )


def test_impossible_summaries_are_refused():
    one = ta.Summary(mean=0, sd=1, n=10)
    with pytest.raises(ValueError, match="correlation"):
        ta.paired_summary(one, one, correlation=1.2)
    with pytest.raises(ValueError, match="one size"):
        ta.paired_summary(one, ta.Summary(mean=0, sd=1, n=11), correlation=0.5)
    with pytest.raises(ValueError, match="t must"):
        ta.t_statistic_test(math.nan, 10, 10)
