"""One data set through all methods, in every design, against SciPy and closed forms."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

import twoarm as ta
from tests.support.comparisons import X, Y, from_summaries, json_of, recall
from twoarm.report.answer.exports import as_text


def test_the_recall_data():
    # The Bayes factors are from brute-force quadrature, and BEST's mean from a fine grid.
    comparison = recall(rank_method="asymptotic")
    x, y, numbers = comparison.data.x, comparison.data.y, comparison.numbers
    assert comparison.left_out == {}
    for name, expected in {
        "welch": stats.ttest_ind(x, y, equal_var=False),
        "student": stats.ttest_ind(x, y),
        "mann_whitney": stats.mannwhitneyu(x, y),
        "levene": stats.levene(x, y),
        "shapiro_wilk_x": stats.shapiro(x),
        "shapiro_wilk_y": stats.shapiro(y),
    }.items():
        assert (numbers[name]["statistic"], numbers[name]["pvalue"]) == pytest.approx(
            expected[:2], rel=1e-5
        )
    bayes = numbers["t_bayes_factor"]
    assert bayes["bf10"] == pytest.approx(6.7596, rel=1e-4)
    assert [bayes[key] for key in ("estimate", "low", "high")] == pytest.approx(
        [0.700, 0.144, 1.288], abs=1e-3
    )
    assert numbers["rank_bayes_factor"]["bf10"] == pytest.approx(5.155, rel=1e-3)
    assert numbers["best"]["estimate"] == pytest.approx(4.417, abs=0.005)
    assert numbers["hodges_lehmann"]["estimate"] == np.median(np.subtract.outer(x, y))
    assert comparison.descriptives[0]["sd"] == pytest.approx(np.std(x, ddof=1))


def test_one_sided_tests_keep_a_two_sided_estimate_and_own_up_to_the_direction():
    comparison = recall(alternative="less", primary="student")
    assert comparison.numbers["t_bayes_factor"]["bf01"] == pytest.approx(11.7124, rel=1e-5)
    assert comparison.numbers["rank_bayes_factor"]["bf01"] == pytest.approx(11.1936, rel=1e-4)
    assert comparison.numbers["t_bayes_factor"]["estimate"] == pytest.approx(0.700, abs=1e-3)
    conclusion = json_of(comparison)["conclusion"]
    assert "not significantly lower" in conclusion
    assert "In these data it is higher" in conclusion
    assert "BF0- = 11.71" in conclusion


def test_swapping_the_groups_mirrors_every_result():
    one = recall(bounds=(-1, 3), predicted=2).numbers
    other = recall(bounds=(-3, 1), predicted=-2, groups=("Horizontal", "Fixation")).numbers
    for name in one.keys() - {"shapiro_wilk_x", "shapiro_wilk_y"}:
        for key in one[name].keys() & {"pvalue", "log_bf10", "estimate"}:
            mirrored = other[name][key]
            if key == "estimate":
                mirrored = 2 * one[name]["null_value"] - mirrored
            assert one[name][key] == pytest.approx(mirrored, rel=1e-3), name


@pytest.mark.parametrize(("units", "predicted"), [("raw", 2), ("d", -0.5)])
def test_dienes_bayes_factor_and_its_region(units, predicted):
    comparison = recall(predicted=predicted, units=units)
    x, y = comparison.data.x, comparison.data.y
    welch, estimate = stats.ttest_ind(x, y, equal_var=False), x.mean() - y.mean()
    likelihood = stats.t(welch.df, estimate, estimate / welch.statistic).pdf

    def factor(scale):
        weighted = integrate.quad(
            lambda z: 2 * stats.norm.pdf(z) * likelihood(np.sign(predicted) * scale * z),
            0,
            9,
            points=[0.01, 0.1],
        )
        return weighted[0] / likelihood(0)

    unit = math.sqrt((x.var(ddof=1) + y.var(ddof=1)) / 2) if units == "d" else 1
    numbers = comparison.numbers["dienes_bayes_factor"]
    assert numbers["bf10"] == pytest.approx(factor(abs(predicted) * unit))
    edge = factor(numbers["robustness_region"][0][0])
    assert edge == pytest.approx(3 if predicted > 0 else 1 / 3, rel=1e-5)


def test_pairs_are_matched_by_id(tmp_path):
    path = tmp_path / "pairs.csv"
    pre = [f"{id},pre,{10 * id}" for id in range(1, 7)]
    post = ["5,post,54", "3,post,33", "1,post,12", "4,post,41", "2,post,21"]
    path.write_text("\n".join(["id,time,value", *pre, *post]))
    [comparison] = ta.compare_file(path, value="value", group="time", id="id")
    test, expected = comparison.numbers["t_test"], stats.ttest_1samp([2, 1, 3, 1, 4], 0)
    assert (test["n_x"], test["statistic"], test["pvalue"]) == pytest.approx((5, *expected))
    assert "Every effect is post minus pre" in as_text([comparison])
    assert "1 left out: its 'id' has no row in the other group (row 7)" in as_text([comparison])


def test_one_sample_keeps_ties_that_rounding_would_break():
    x = [0.42, 0.55, 0.61, 0.47, 0.38, 0.57, 0.52, 0.44, 0.59, 0.49, 0.45]
    numbers = ta.compare(x, test_value=0.5).numbers
    hundredths = np.round(100 * np.array(x)) - 50
    assert numbers["t_test"]["pvalue"] == pytest.approx(stats.ttest_1samp(x, 0.5).pvalue)
    assert (
        numbers["signed_rank"]["statistic"]
        == stats.wilcoxon(hundredths, alternative="greater").statistic
    )
    assert numbers["best"]["estimate"] == pytest.approx(np.mean(x) - 0.5, abs=0.005)


def test_missing_values_in_memory_are_counted():
    comparison = ta.compare([*X, None, 3], [*Y, 1, math.nan], paired=True)
    assert comparison.numbers["t_test"]["pvalue"] == pytest.approx(stats.ttest_rel(X, Y).pvalue)
    assert comparison.data.exclusions == (("incomplete pair", [10, 11]),)


def test_summaries_give_what_the_observations_give():
    full = ta.compare(X, Y[:8], bounds=5, predicted=4)
    means, sds, n = (
        [np.mean(X), np.mean(Y[:8])],
        np.array([stats.tstd(X), stats.tstd(Y[:8])]),
        [10, 8],
    )
    for spread in ({"sd": list(sds)}, {"se": list(sds / np.sqrt(n))}):
        brief = from_summaries(mean=means, n=n, bounds=5, predicted=4, **spread)
        assert brief.numbers.keys() == {
            name for name in full.numbers if full.method(name).uses == "means"
        }
        assert set(brief.left_out.values()) == {"needs the observations"}
        for name, numbers in brief.numbers.items():
            for key in numbers.keys() & {"estimate", "low", "pvalue", "log_bf10"}:
                assert numbers[key] == pytest.approx(full.numbers[name][key])


@pytest.mark.parametrize("paired", [False, True])
def test_t_alone_gives_only_what_it_determines(paired):
    full, name = ta.compare(X, Y, paired=paired).numbers, "t_test" if paired else "student"
    options = {"t": full[name]["statistic"], "n": [10] if paired else [10, 10], "paired": paired}
    brief = from_summaries(**options).numbers
    assert brief.keys() == {name, "hedges_g", "t_bayes_factor"}
    for method, key in ((name, "pvalue"), ("hedges_g", "low"), ("t_bayes_factor", "bf10")):
        assert brief[method][key] == pytest.approx(full[method][key])
    with pytest.raises(ValueError, match="units='d'"):
        from_summaries(bounds=1, **options)


def test_paired_and_one_sample_summaries():
    # The differences have mean 2 and SD 2, so t = (2 - 3) / (2 / sqrt(10)) at the upper bound.
    expected = stats.t.cdf(-math.sqrt(10) / 2, 9)
    pairs = from_summaries(mean=[24, 22], sd=[2, 2], n=10, paired=True, correlation=0.5, bounds=3)
    single = from_summaries(mean=102, sd=2, n=10, test_value=100, bounds=3)
    assert [each.numbers["tost"]["pvalue"] for each in (pairs, single)] == pytest.approx(
        [expected] * 2
    )


def test_holm_corrects_across_outcomes_and_decides(tmp_path):
    path = tmp_path / "outcomes.csv"
    rows = [f"x,{v},{v - 4},7" for v in X] + [f"y,{v},{v - 1},7" for v in Y]
    path.write_text("\n".join(["arm,a,b,constant", *rows]))
    a, b, constant = ta.compare_file(path, value=["a", "b", "constant"], group="arm", alpha=0.004)
    p = [stats.ttest_ind(np.subtract(X, shift), Y, equal_var=False).pvalue for shift in (0, 3)]
    assert [each.numbers["welch"]["pvalue_holm"] for each in (a, b)] == pytest.approx(
        [2 * p[0], p[1]]
    )
    assert p[0] < 0.004 < 2 * p[0]
    assert (a.different, constant.different) == (False, None)
    assert "zero variance" in constant.left_out["welch"]


def test_a_method_without_an_answer_leaves_the_others():
    constant = ta.compare([1, 1, 1, 1], [2, 2, 2, 2])
    assert "zero variance" in constant.left_out["welch"]
    assert constant.numbers["mann_whitney"]["statistic"] == 0
    large = ta.compare(np.random.default_rng(0).normal(size=5001), Y)
    assert list(large.left_out) == ["shapiro_wilk_x"]
    assert "5,000" in as_text([large])


def test_json_stays_strict_when_numbers_overflow():
    results = json_of(from_summaries(t=1000, n=[100, 100], bounds=(-1, math.inf), units="d"))[
        "results"
    ]
    assert results["t_bayes_factor"]["bf10"] is None
    assert results["t_bayes_factor"]["log_bf10"] == pytest.approx(836.053607)
    assert results["tost"]["bounds_d"] == [-1, None]


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([1, 2, math.inf], {}, "infinite"),
        ([X, X], {}, "batch"),
        (X[1:], {"paired": True}, "one length"),
        (X, {"test_value": 3}, "one sample"),
        (X, {"bound": 3}, "Did you mean 'bounds'"),
    ],
)
def test_a_faulty_call_is_refused(x, options, message):
    with pytest.raises(ValueError, match=message):
        ta.compare(x, Y, **options)


SMALL = st.lists(st.sampled_from([0, 1, 2, 2.5, -40, math.nan]), max_size=6)


@settings(max_examples=150)
@given(SMALL, SMALL, st.sampled_from(["independent", "paired", "one-sample"]))
def test_every_method_answers_or_says_why_not(x, y, design):
    y = {"independent": y, "paired": (y + x)[: len(x)], "one-sample": None}[design]
    comparison = ta.compare(x, y, paired=design == "paired", bounds=1, predicted=1, numeric=True)
    answer = json_of(comparison)
    assert len(answer["results"]) + len(answer["methods_left_out"]) == (
        16 if design == "independent" else 12
    )
    assert not any(value != value for row in comparison.numbers.values() for value in row.values())
    assert "nan" not in as_text([comparison])


def test_the_interval_and_tost_pool_variances_if_the_primary_test_does():
    comparison, student = (
        ta.compare(X, Y[:4], primary="student", bounds=20),
        stats.ttest_ind(X, Y[:4]),
    )
    assert comparison.results["tost"].df == 12
    assert comparison.results["raw_difference"].low == pytest.approx(
        student.confidence_interval().low
    )


@pytest.mark.parametrize("correction", ["holm", "fdr", "none"])
def test_the_conclusions_tests_are_corrected_together_whatever_their_method(correction):
    frame = pd.DataFrame({"arm": 10 * ["a"] + 10 * ["b"], "score": X + Y})
    frame["other"] = frame.score + 3 * (frame.arm == "b")
    frame["high"] = frame.score > 16
    found = ta.compare(frame, value=["score", "other", "high"], group="arm", correction=correction)
    tests = [each.numbers[each.primary] for each in found]
    p = np.array([test["pvalue"] for test in tests])
    assert [each.primary for each in found] == ["welch", "welch", "proportion_test"]
    assert p[0] < p[2] < p[1]
    expected = {"holm": p * [3, 1, 2], "fdr": stats.false_discovery_control(p), "none": p}
    assert [test.get(f"pvalue_{correction}", test["pvalue"]) for test in tests] == pytest.approx(
        expected[correction]
    )
    assert [each.different for each in found] == list(expected[correction] < 0.05)
    assert ("pvalue_holm" in tests[0]) == (correction == "holm")
    assert "o-primary outcomes" in repr(found)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trim": 0.1}, "`trim` has no effect.*add method='yuen'"),
        ({"resamples": 99}, "add method='permutation'"),
        ({"zero_method": "pratt"}, "has no effect on the methods that run: leave it out"),
        ({"method": "fisher"}, "needs a binary outcome"),
    ],
)
def test_an_option_without_effect_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        ta.compare(X, Y, **options)
