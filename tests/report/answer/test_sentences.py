"""The sentences for a manuscript say what their numbers say."""

import math
import re
from importlib.metadata import version

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import twoarm as ta
from tests.support.comparisons import X, Y, json_of, recall
from tests.support.values import ALTERNATIVES
from twoarm.report.answer.wording import Wording
from twoarm.report.apa import p_value, plain

NUMBER = r"(-?[\d.]+(?:e[-+]\d+)?|-?∞)"
INTERVAL = re.compile(rf"CI ([\[(]){NUMBER}, {NUMBER}([\])])")


def holds(text, value):
    """Whether the first interval in the text holds the value, as a reader would see it."""
    opening, *ends, closing = INTERVAL.search(text).groups()
    low, high = (float(end.replace("∞", "inf")) for end in ends)
    return (low < value or (low == value and opening == "[")) and (
        value < high or (value == high and closing == "]")
    )


SMALL = ta.compare(ta.Summary(mean=1, sd=1, n=9), ta.Summary(mean=2, sd=1, n=9))


def test_the_apa_sentence():
    assert json_of(recall())["sentences"][0].startswith(
        "By Welch's t test, CriticalRecall for Fixation (M = 15.29, SD = 6.38, n = 24) was "
        "significantly higher than that for Horizontal (M = 10.88, SD = 4.32, n = 25), "
        "t(40.27) = 2.82, p = .007, mean difference = 4.41, 95% CI [1.25, 7.57]"
    )


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_small_and_large_units_keep_their_digits(unit):
    sentence = json_of(ta.compare(np.multiply(X, unit), np.multiply(Y, unit)))["sentences"][0]
    assert float(sentence.split("M = ")[1].split(",")[0].replace(" × 10^", "e")) == pytest.approx(
        21.1 * unit, rel=1e-3
    )


def test_ratings_are_worded_by_the_probability_of_superiority():
    x, y = 45 * [0] + 5 * [2], 28 * [0] + 22 * [2]
    [sentence] = [s for s in ta.compare(x, y).sentences if "Mann–Whitney" in s]
    share = stats.mannwhitneyu(x, y).statistic / 2500
    assert "tended to be significantly lower" in sentence
    assert f"probability of superiority = {share:.2f}".replace("0.", ".") in sentence
    assert not re.search("Mdn|shift", sentence)


@pytest.mark.parametrize(
    ("options", "key", "stored", "shown"),
    [
        ({}, "mann_whitney", "exact", "exact"),
        ({"rank_method": "asymptotic"}, "mann_whitney", "asymptotic", "asymptotic"),
        ({"method": "permutation", "resamples": 99}, "permutation", "permutation", "Monte Carlo"),
    ],
)
def test_the_output_says_how_a_p_value_was_found(options, key, stored, shown):
    comparison = ta.compare(X, Y, **options)
    assert comparison.numbers[key]["computed"] == stored
    assert f"{shown} p " in repr(comparison)


def test_an_added_method_shows_its_own_estimate():
    comparison = ta.compare([*X, 90], Y, method=["yuen", "brunner_munzel"], trim=0.1)
    yuen = stats.ttest_ind([*X, 90], Y, equal_var=False, trim=0.1).confidence_interval()
    estimate = stats.trim_mean([*X, 90], 0.1) - stats.trim_mean(Y, 0.1)
    text = " ".join(comparison.sentences)
    assert f"trimmed means = {estimate:.2f}, 95% CI [{yuen.low:.2f}, {yuen.high:.2f}]" in text
    share = stats.mannwhitneyu([*X, 90], Y).statistic / 110
    [own] = [sentence for sentence in comparison.sentences if "Brunner" in sentence]
    assert f"superiority = .{100 * share:.0f}, 95% CI" in own


@given(st.floats(0.5, 2), st.sampled_from([0.05, 0.005, 0.001, 1e-4, 5e-8]))
def test_a_printed_p_value_is_on_its_own_side_of_alpha(factor, alpha):
    pvalue = round(factor, 7) * alpha
    _, sign, shown = plain(p_value(pvalue, alpha)).replace(" × 10^", "e").split()
    assert (float(shown) < alpha or (sign == "<" and float(shown) <= alpha)) == (pvalue < alpha)


@settings(max_examples=120)
@given(
    seed=st.integers(0, 10**6),
    kind=st.sampled_from(["normal", "ratings", "binary", "ratio"]),
    paired=st.booleans(),
    alternative=st.sampled_from(ALTERNATIVES),
    one_bound=st.booleans(),
)
def test_every_sentence_agrees_with_its_numbers(seed, kind, paired, alternative, one_bound):
    rng = np.random.default_rng(seed)
    x, y = rng.normal([[rng.normal(0, 0.6)], [0]], 1, (2, rng.integers(4, 40)))
    shape = {"normal": np.positive, "ratings": np.round, "binary": np.signbit, "ratio": np.exp}
    x, y = shape[kind](x) + 0.0, shape[kind](y) + 0.0
    low, high = {"binary": (-0.3, 0.3), "ratio": (0.5, 2)}.get(kind, (-0.7, 0.7))
    options = {"units": "ratio"} if kind == "ratio" else {"numeric": kind != "binary"}
    options |= {"bounds": (low, math.inf if one_bound else high), "alternative": alternative}
    comparison = ta.compare(x, y, paired=paired, **options)
    if kind == "ratio":
        x, y = np.log(x), np.log(y)
    for sentence in comparison.sentences:
        if not (p := re.search(r"\bp ([<=>]) ([\d.]+\d)", sentence)):
            continue
        significant = float(p[2]) < 0.05
        assert significant == ("not" not in sentence.split()), sentence
        if "against" in sentence:
            inside = not holds(sentence, low) and (one_bound or not holds(sentence, high))
            estimate = float(re.search(rf"= {NUMBER}, (one-sided )?\d+% CI", sentence)[1])
            within = low <= estimate and (one_bound or estimate <= high)
            assert significant == (inside and within), sentence
            assert significant == (comparison.non_inferior if one_bound else comparison.equivalent)
            continue
        if share := re.search(r"superiority = ([\d.]+\d)", sentence):
            higher = float(share[1]) >= 0.5
            is_two_sided = alternative == "two-sided"
            assert not is_two_sided or significant != holds(sentence, 0), sentence
        else:
            higher = x.mean() > y.mean()
            assert significant != holds(sentence, 1 if kind == "ratio" else 0), sentence
            assert (
                significant == comparison.different == ("is significantly" in comparison.conclusion)
            )
        if significant:
            assert f"significantly {'higher' if higher else 'lower'}" in sentence


def test_the_methods_paragraph_names_what_was_run_and_nothing_else(trial):
    options = {"primary": "yuen", "trim": 0.1, "alpha": 0.01, "prior_scale": 0.5}
    text = ta.compare(trial, value="up", group="arm", **options).methods_paragraph
    assert "rested on Yuen's trimmed-mean test (10% trimmed from each end; Yuen, 1974)" in text
    for words in ("α = .01", "99% confidence", "scale 0.5", f"twoarm {version('twoarm')}"):
        assert words in text
    text = ta.compare(
        ta.Summary(mean=1, sd=1, n=9), ta.Summary(mean=2, sd=1, n=9)
    ).methods_paragraph
    assert "Mann" not in text
    text = ta.compare([1, 1, 0, 1, 1], [0, 1, 0, 0, 1], paired=True).methods_paragraph
    assert "McNemar's mid-p test (Fagerland et al., 2013)" in text
    assert "Boschloo" not in text


@given(st.floats(-5000, 5000))
def test_a_bayes_factor_of_any_size_reads_back(log_factor):
    digits, _, power = plain(Wording(SMALL).factor(log_factor)).partition(" × 10^")
    shown = np.log(float(digits.replace(",", ""))) + int(power or 0) * np.log(10)
    assert shown == pytest.approx(log_factor, abs=0.05)
