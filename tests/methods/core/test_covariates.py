"""Adjusted differences against statsmodels' least squares, and what is refused."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

import twoarm as ta


def trial(seed=0, n_x=14, n_y=9, count=2):
    rng = np.random.default_rng(seed)
    columns, slopes = rng.normal(40, 8, (count, n_x + n_y)), rng.normal(size=count)
    outcome = slopes @ columns + rng.normal(size=n_x + n_y) * np.repeat([3, 9], [n_x, n_y])
    return outcome[:n_x] + 4, outcome[n_x:], [(each[:n_x], each[n_x:]) for each in columns]


def least_squares(x, y, covariates, robust):
    group = np.repeat([1.0, 0.0], [len(x), len(y)])
    design = np.column_stack([group, np.ones(len(group)), *map(np.concatenate, covariates)])
    model = sm.OLS(np.concatenate([x, y]), design)
    return model.fit(cov_type="HC3" if robust else "nonrobust", use_t=True)


def numbers(result):
    return [result.estimate, result.se, result.df, result.pvalue]


@settings(max_examples=25)
@given(
    st.integers(0, 999), st.integers(4, 30), st.integers(4, 30), st.integers(1, 4), st.booleans()
)
def test_every_method_agrees_with_least_squares(seed, n_x, n_y, count, robust):
    x, y, covariates = trial(seed, n_x, n_y, count)
    fit = least_squares(x, y, covariates, robust)
    options = {"covariates": covariates, "equal_var": not robust}
    expected = [fit.params[0], fit.bse[0], fit.df_resid, fit.pvalues[0]]
    assert numbers(ta.t_test(x, y, **options)) == pytest.approx(expected, rel=1e-8)
    effect = ta.raw_difference(x, y, level=0.9, **options)
    assert [effect.low, effect.high] == pytest.approx(fit.conf_int(0.1)[0])
    tost = ta.tost(x, y, bounds=(-2, 7), **options)
    assert tost.statistic_upper == pytest.approx((fit.params[0] - 7) / fit.bse[0])
    assert tost.bounds_d[1] == pytest.approx(7 / math.sqrt(fit.scale))


def test_the_bayes_factor_integrates_the_noncentral_t():
    x, y, covariates = trial()
    fit = least_squares(x, y, covariates, robust=False)
    t, df, root_n = fit.tvalues[0], fit.df_resid, math.sqrt(fit.scale) / fit.bse[0]
    marginal = integrate.quad(
        lambda d: stats.nct.pdf(t, df, d * root_n) * stats.norm.pdf(d), -5, 5
    )[0]
    result = ta.t_bayes_factor(x, y, covariates=covariates, prior=ta.Normal(scale=1))
    assert result.bf10 == pytest.approx(marginal / stats.t.pdf(t, df), rel=1e-6)
    assert "residual SDs" in repr(result)


@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_units_and_origins_do_not_matter(unit, offset):
    x, y, (first, second) = trial()
    moved = [tuple(values / unit + offset for values in first), second]
    result = ta.t_test(x * unit + offset, y * unit + offset, covariates=moved)
    assert result.pvalue == pytest.approx(ta.t_test(x, y, covariates=[first, second]).pvalue, 1e-6)


def test_rows_with_a_missing_value_are_left_out_and_counted():
    x, y, [(in_x, in_y)] = trial(count=1)
    result = ta.t_test(x, [None, *y[1:]], covariates=[([np.nan, None, *in_x[2:]], in_y)])
    assert numbers(result) == numbers(ta.t_test(x[2:], y[1:], covariates=[(in_x[2:], in_y[1:])]))
    assert (result.n_x, result.n_y, result.dropped_x, result.dropped_y) == (12, 8, 2, 1)


@pytest.mark.parametrize(
    "convert", [list, lambda v: pd.Series(v, dtype="string"), lambda v: np.array(v, object)]
)
def test_text_becomes_indicators(convert):
    x, y, _ = trial()
    sites = np.array(list("zabcabcabcabcaabcabcabc"))
    # The only member of z has no outcome, so that category is not in the model.
    x[0], given_sites = np.nan, [*sites[:-1].tolist(), None]
    result = ta.t_test(x, y, covariates=[(convert(given_sites[:14]), convert(given_sites[14:]))])
    indicators = [(sites[1:14] == site, sites[14:-1] == site) for site in "bc"]
    fit = least_squares(x[1:], y[:-1], indicators, robust=True)
    assert numbers(result) == pytest.approx([fit.params[0], fit.bse[0], 17, fit.pvalues[0]])


def test_a_pandas_category_of_numbers_is_a_category():
    x, y, _ = trial()
    sites = pd.Series(np.arange(23) % 3)
    results = [
        numbers(ta.t_test(x, y, covariates=[(column[:14], column[14:])]))
        for column in (sites.astype("category"), sites.astype(str), sites)
    ]
    assert results[0] == results[1] != results[2]


def test_the_only_member_of_a_category_counts_for_nothing():
    x, y, _ = trial()
    in_x, in_y = list("zababababababa"), list("ababababa")
    without = ta.t_test(x[1:], y, covariates=[(in_x[1:], in_y)])
    assert numbers(ta.t_test(x, y, covariates=[(in_x, in_y)])) == pytest.approx(numbers(without))


def test_a_group_of_one_needs_the_classical_error():
    x, y, covariates = trial(n_y=1)
    with pytest.raises(ValueError, match=r"leverage 1.*equal_var=True"):
        ta.t_test(x, y, covariates=covariates)
    result = ta.t_test(x, y, covariates=covariates, equal_var=True)
    assert result.se == pytest.approx(least_squares(x, y, covariates, robust=False).bse[0])


def test_series_are_matched_by_label():
    x, y, [(in_x, in_y)] = trial(count=1)
    shuffled = tuple(pd.Series(v, name="age").sample(frac=1, random_state=1) for v in (in_x, in_y))
    result = ta.t_test(pd.Series(x), pd.Series(y), covariates=[shuffled])
    assert numbers(result) == numbers(ta.t_test(x, y, covariates=[(in_x, in_y)]))
    assert result.method == "HC3 t test adjusted for age"


X, Y, (AGE, WEIGHT) = trial()


@pytest.mark.parametrize(
    ("covariate", "message"),
    [
        (([0.1 + 0.2] * 14, [0.3] * 9), "it is constant, so"),
        ((["a"] * 14, ["a"] * 9), "it is constant, so"),
        (([1] * 14, [0] * 9), "it is constant within each group"),
        ((["a"] * 14, ["b"] * 9), "it is constant within each group"),
        ((["a", "b"] * 7, ["c"] * 9), "it is collinear with the group"),
        ((AGE[0] * 12 + 1, AGE[1] * 12 + 1), "it is collinear with the group and age"),
        ((X / 3, Y / 3), "predict the outcome exactly"),
        (([np.inf, *WEIGHT[0][1:]], WEIGHT[1]), "infinite"),
        ((["n/a", *WEIGHT[0][1:]], WEIGHT[1]), "it mixes numbers with text, such as 'n/a'"),
        (([f"x{i}" for i in range(14)], [f"x{i}" for i in range(12, 21)]), "too few values"),
        (([None] * 14, WEIGHT[1]), "too few values"),
        (WEIGHT[::-1], "it has 9 values for the 14 of x"),
        (WEIGHT[0], "list of pairs"),
    ],
)
def test_a_covariate_that_cannot_be_used_is_named(covariate, message):
    with pytest.raises(ValueError, match=message):
        ta.t_test(X, Y, covariates={"age": AGE, "it": covariate})


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((X,), {}, "two independent groups"),
        ((X, X), {"paired": True}, "two independent groups"),
        ((X, ta.Summary(mean=0, sd=1, n=9)), {}, "not a Summary"),
    ],
)
def test_other_designs_refuse_covariates(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        ta.t_bayes_factor(*arguments, covariates=[AGE], **options)


def test_a_batch_broadcasts_and_only_its_bad_row_has_no_answer():
    x = X + np.arange(6).reshape(2, 3, 1)
    in_x, in_y = (np.array([values, values**2, 0 * values]) for values in AGE)
    for method, field in (ta.t_test, "pvalue"), (ta.t_bayes_factor, "log_bf10"):
        batch = getattr(method(x, Y, covariates=[(in_x, in_y)]), field)
        assert np.isnan(batch).tolist() == [[False, False, True]] * 2
        alone = method(x[1, 1], Y, covariates=[(in_x[1], in_y[1])])
        assert batch[1, 1] == pytest.approx(getattr(alone, field))


def test_no_covariates_is_the_plain_test():
    assert repr(ta.t_test(X, Y, covariates=[])) == repr(ta.t_test(X, Y))
