"""Permutation tests, against full enumeration."""

import math
from itertools import product

import numpy as np
import pytest
from scipy import stats

import twoarm as ta
from tests.methods.frequentist.helpers import assigned, enumerated, pvalues


@pytest.mark.filterwarnings("ignore:Precision loss")
@pytest.mark.parametrize("equal_var", [True, False])
@pytest.mark.parametrize(("n_x", "n_y", "digits"), [(4, 7, 9), (7, 4, 0), (5, 5, 1)])
def test_small_permutation_tests_count_every_permutation(n_x, n_y, digits, equal_var):
    pool = (np.random.default_rng(n_x).normal(0, 2, n_x + n_y)).round(digits) + 1000.1
    x, y = assigned(pool[:n_x] - 1000, pool[n_x:] - 1000)
    t = stats.ttest_ind(x, y, axis=1, equal_var=equal_var).statistic
    found = pvalues(ta.permutation_test, pool[:n_x], pool[n_x:], equal_var=equal_var)
    assert found == enumerated(t, t[0])


def test_small_paired_permutation_tests_count_every_pattern():
    x = np.array([0.3, -0.1, 0.2, 0.0, 0.7, -0.3, 0.4])
    sums = [x @ signs for signs in product((1, -1), repeat=len(x))]
    assert pvalues(ta.permutation_test, x) == enumerated(sums, sums[0])


@pytest.mark.parametrize("paired", [True, False])
def test_sampled_permutations_estimate_the_exact_p_value(paired):
    x, y = np.random.default_rng(3).normal([[0.4], [0]], 1, (2, 16 if paired else 10))
    options = {"paired": paired, "alternative": "greater"}
    exact = ta.permutation_test(x, y, resamples=200_000, **options)
    sampled = [ta.permutation_test(x, y, seed=seed, **options) for seed in range(20)]
    assert exact.exact
    assert not sampled[0].exact
    error = math.sqrt(exact.pvalue * (1 - exact.pvalue) / 9999)
    found = [result.pvalue for result in sampled]
    assert abs(np.mean(found) - exact.pvalue) < 4 * error / math.sqrt(20) + 1e-4
    assert 0.5 < np.std(found) / error < 1.6


@pytest.mark.parametrize("paired", [True, False])
def test_permutation_test_holds_its_level_with_few_resamples(paired):
    x, y = np.random.default_rng(4).exponential(size=(2, 20_000, 70))
    pvalue = ta.permutation_test(x, y, paired=paired, resamples=19, alternative="less").pvalue
    assert pvalue.min() == 0.05
    assert np.mean(pvalue <= 0.05) == pytest.approx(0.05, abs=0.005)


def test_permutation_test_refuses_too_much_work():
    with pytest.raises(ValueError, match="limited to"):
        ta.permutation_test(np.arange(100), np.arange(100), resamples=10**9)
    with pytest.raises(ValueError, match="seed"):
        ta.permutation_test([1, 2], [3, 5], seed=None)
