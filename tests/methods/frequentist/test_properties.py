"""What every frequentist method promises, whatever it computes."""

import dataclasses
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import twoarm as ta

RANK_METHODS = {
    "mann_whitney": ta.mann_whitney,
    "exact mann_whitney": partial(ta.mann_whitney, method="exact"),
    "brunner_munzel": ta.brunner_munzel,
}
TESTS = RANK_METHODS | {
    "welch": ta.t_test,
    "student": partial(ta.t_test, equal_var=True),
    "paired t": partial(ta.t_test, paired=True),
    "signed_rank": ta.signed_rank,
    "exact signed_rank": partial(ta.signed_rank, method="exact"),
    "yuen": ta.yuen,
    "permutation": partial(ta.permutation_test, resamples=199),
    "paired permutation": partial(ta.permutation_test, resamples=199, paired=True),
}
EFFECTS = {
    f"{effect.__name__}, paired={paired}": partial(effect, paired=paired)
    for effect in (ta.raw_difference, ta.hedges_g, ta.rank_biserial, ta.hodges_lehmann)
    for paired in (False, True)
} | {"unpooled g": partial(ta.hedges_g, equal_var=False)}
METHODS = (TESTS | EFFECTS) | {
    "shapiro_wilk": lambda x, _: ta.shapiro_wilk(x),
    "levene": ta.levene,
    "levene about the mean": partial(ta.levene, center="mean"),
    "tost": partial(ta.tost, bounds=(-0.5, 0.7), units="d"),
    "tost_correlation": partial(ta.tost_correlation, bounds=0.4),
}
quick = settings(max_examples=15)


@st.composite
def data_sets(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    size, digits = draw(st.integers(8, 20)), draw(st.sampled_from([0, 1, 9]))
    return rng.normal([[1], [0]], [[3], [5]], (2, size)).round(digits)


def each(methods):
    return pytest.mark.parametrize("name", methods)


def numbers(result):
    fields = ("low", "estimate", "high") if hasattr(result, "low") else ("statistic", "pvalue")
    return np.array([getattr(result, field) for field in fields])


@each(TESTS)
@quick
@given(data=data_sets())
def test_swapping_the_groups_mirrors_a_test(name, data):
    x, y = data
    for side, mirrored in ("two-sided", "two-sided"), ("greater", "less"):
        swapped = TESTS[name](y, x, alternative=mirrored)
        assert TESTS[name](x, y, alternative=side).pvalue == pytest.approx(swapped.pvalue)


@each(TESTS)
def test_greater_means_that_x_lies_above_y(name):
    x, y = np.random.default_rng(0).normal([[2], [0]], 1, (2, 15))
    assert TESTS[name](x, y, alternative="greater").pvalue < 0.01
    assert TESTS[name](x, y, alternative="less").pvalue > 0.99
    with pytest.raises(ValueError, match="alternative must be one of"):
        TESTS[name](x, y, alternative="larger")


@each(TESTS)
def test_the_estimate_gives_the_direction(name):
    x, y = np.random.default_rng(0).normal([[1], [0]], 1, (2, 15))
    higher, lower = TESTS[name](x, y), TESTS[name](y, x)
    assert lower.estimate < lower.null_value == higher.null_value < higher.estimate


@each(EFFECTS)
@quick
@given(data=data_sets())
def test_swapping_the_groups_mirrors_an_effect(name, data):
    forward, backward = numbers(EFFECTS[name](*data)), numbers(EFFECTS[name](*data[::-1]))
    assert forward == pytest.approx(-backward[::-1], abs=1e-9)
    assert forward[0] <= forward[1] <= forward[2]


@quick
@given(data=data_sets())
def test_swapping_the_groups_mirrors_tost(data):
    forward, backward = ta.tost(*data, bounds=(-2, 5)), ta.tost(*data[::-1], bounds=(-5, 2))
    assert forward.pvalue_lower == pytest.approx(backward.pvalue_upper)
    assert forward.outcome == backward.outcome


@each([*RANK_METHODS, "rank_biserial, paired=False"])
@quick
@given(data=data_sets())
def test_rank_results_ignore_monotone_transforms(name, data):
    assert (numbers(METHODS[name](*data)) == numbers(METHODS[name](*np.exp(data)))).all()


@each(METHODS)
@pytest.mark.parametrize("unit", [1e-300, 1e-9, 0.1, 1e9, 1e300])
@pytest.mark.parametrize("digits", [0, 9])
def test_the_unit_of_measurement_does_not_matter(name, unit, digits):
    data = np.random.default_rng(1).normal([[1], [0]], 3, (2, 14)).round(digits)
    scale = unit if name.startswith(("raw", "hodges")) else 1
    found = numbers(METHODS[name](*data * unit)) / scale
    assert found == pytest.approx(numbers(METHODS[name](*data)), rel=1e-9)


@each(METHODS)
@pytest.mark.filterwarnings("error")
def test_a_data_set_gets_the_same_answer_alone_and_in_a_batch(name):
    x, y = np.random.default_rng(2).normal(size=(2, 12, 11))
    x[1], y[1] = x[1].round(), y[1].round()
    x[2, :2] = x[3, 5] = y[4, :2] = x[5] = np.nan
    x[6, 3], x[7, 0] = np.inf, -np.inf
    x[8] = y[8] = 0.04
    x[9] += 100
    causes = {5: "too few", 6: "infinite", 7: "infinite", 8: "zero variance"}
    before = x.copy()
    batch = METHODS[name](x.reshape(3, 4, 11), y.reshape(3, 4, 11))
    np.testing.assert_array_equal(x, before)
    assert "a batch of 3 × 4" in str(batch)
    for row, found in enumerate(numbers(batch).reshape(-1, 12).T):
        if row in causes:
            assert np.isnan(found).all()
            with pytest.raises(ValueError, match=causes[row]):
                METHODS[name](x[row], y[row])
        else:
            alone = METHODS[name](x[row].tolist(), y[row].tolist())
            assert (found == numbers(alone)).all()
            assert (alone.n_x, alone.dropped_x) == (batch.n_x.flat[row], batch.dropped_x.flat[row])
            assert "\n" not in str(alone)


@each(METHODS)
def test_missing_values_are_dropped_and_results_are_frozen(name):
    x, y = np.random.default_rng(3).normal(size=(2, 10))
    result = METHODS[name]([None, *x], [np.nan, *y])
    assert numbers(result) == pytest.approx(numbers(METHODS[name](x, y)), rel=1e-12)
    assert (result.n_x, result.dropped_x) == (10, 1)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.n_x = 11


@each(METHODS)
@pytest.mark.filterwarnings("error")
def test_empty_input(name):
    assert numbers(METHODS[name](np.empty((0, 5)), np.empty((0, 5)))).shape[1:] == (0,)
    with pytest.raises(ValueError, match="too few"):
        METHODS[name]([], [])
