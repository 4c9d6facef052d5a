"""The Brunner–Munzel test, against SciPy and full enumeration."""

import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from scipy import stats

import twoarm as ta
from tests.methods.frequentist.helpers import assigned, enumerated, pvalues, ratings
from tests.support.values import ALTERNATIVES


def studentized(x, y):
    """The Brunner–Munzel statistic from its definition, for each row."""
    above = np.sign(x[:, :, None] - y[:, None, :]) / 2 + 0.5
    variance = sum(above.mean(3 - k).var(1, ddof=1) / above.shape[k] for k in (1, 2))
    with np.errstate(divide="ignore"):
        return (above.mean((1, 2)) - 0.5) / np.sqrt(variance)


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize("digits", [0, 9])
def test_brunner_munzel_matches_scipy(digits, alternative):
    rng = np.random.default_rng(2)
    x, y = rng.normal(1, 3, (5, 14)).round(digits), rng.normal(0, 1, (5, 23)).round(digits)
    ours = ta.brunner_munzel(x, y, alternative=alternative)
    theirs = stats.brunnermunzel(x, y, axis=1, alternative=alternative)
    np.testing.assert_allclose([-ours.statistic, ours.pvalue], theirs, rtol=1e-10)


def test_brunner_munzel_without_overlap_is_the_permutation_test():
    x, y = [5, 6, 6, 8], [1, 2, 3]
    assert pvalues(ta.brunner_munzel, x, y) == pytest.approx([2 / 35, 1 / 35, 1])
    low, high = ta.brunner_munzel(x, y).confidence_interval()
    assert (low, high) == pytest.approx((3 / (3 + 1.959964**2), 1))


@settings(max_examples=60)
@given(ratings, ratings)
def test_small_brunner_munzel_counts_every_assignment(x, y):
    assume(len(set(x + y)) > 1 and min(len(x), len(y)) > 1)
    t = studentized(*assigned(x, y))
    assert pvalues(ta.brunner_munzel, x, y) == enumerated(t, t[0])
    assert ta.brunner_munzel(x, y).exact


def test_brunner_munzel_keeps_its_t_form_on_request():
    x, y = [2, 4, 7], [7, 8, 11]
    assert ta.brunner_munzel(x, y).pvalue == 0.2
    t_form = ta.brunner_munzel(x, y, method="asymptotic")
    assert t_form.pvalue == pytest.approx(stats.brunnermunzel(x, y).pvalue)
    assert not t_form.permuted
    with pytest.raises(ValueError, match="40,000"):
        ta.brunner_munzel(range(300), range(300), method="permutation")


def test_brunner_munzel_draws_assignments_where_there_are_too_many():
    rng = np.random.default_rng(5)
    x, y = rng.normal(1, 2, 8).round(1), rng.normal(0, 1, 30).round(1)
    shuffled = rng.permuted(np.tile(np.r_[x, y], (20_000, 1)), axis=1)
    expected = np.mean(studentized(*np.split(shuffled, [8], 1)) >= studentized(x[None], y[None]))
    result = ta.brunner_munzel(x, y, alternative="greater")
    assert (result.permuted, result.exact) == (True, False)
    assert result.pvalue == pytest.approx(expected, abs=4 * math.sqrt(expected / 16_000))
    assert result.pvalue == ta.brunner_munzel(y, x, alternative="less").pvalue


def test_brunner_munzel_gives_no_p_value_that_the_sizes_cannot():
    x, y = [8.5, *range(10, 19)], range(10)
    assert stats.brunnermunzel(x, y).pvalue < 1e-12
    assert ta.brunner_munzel(x, y).pvalue == pytest.approx(2 / math.comb(20, 10))
