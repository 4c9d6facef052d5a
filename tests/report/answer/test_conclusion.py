"""The conclusion answers the question that was asked, and what it says is true."""

import json
import math
import re

import numpy as np
import pytest
from scipy import stats

import twoarm as ta
from tests.support.comparisons import X, Y, from_summaries, json_of
from twoarm.report.answer.parts import Answer


def test_a_requested_bayes_factor_is_the_one_in_the_conclusion():
    answer = json_of(from_summaries(t=1.238, n=[135, 134], predicted=0.2, units="d"))
    assert answer["results"]["t_bayes_factor"]["verdict"] == "H0"
    assert "favours the null" not in answer["conclusion"]
    bf10 = answer["results"]["dienes_bayes_factor"]["bf10"]
    assert f"predicted effect is inconclusive (BF+0 = {bf10:.2f}" in answer["conclusion"]
    informed = ta.compare(X, Y, prior_loc=0.35, prior_df=3, prior_scale=0.1, predicted=4)
    assert "t(3) prior, centre 0.35, scale 0.1" in informed.conclusion
    assert "Dienes's" in informed.conclusion


@pytest.mark.parametrize(
    ("primary", "key"),
    [
        (None, "unequal_variance_bayes_factor"),
        ("student", "t_bayes_factor"),
        ("yuen", "unequal_variance_bayes_factor"),
        ("mann_whitney", "rank_bayes_factor"),
        ("brunner_munzel", "rank_bayes_factor"),
        ("t_bayes_factor", "t_bayes_factor"),
        ("wang_liu_bayes_factor", "wang_liu_bayes_factor"),
    ],
)
def test_the_bayes_factor_shares_the_main_tests_assumptions(primary, key):
    comparison = ta.compare(X, Y[:7], primary=primary)
    assert re.findall(r"BF10 = ([\d.]+\d)", comparison.conclusion) == [
        f"{comparison.results[key].bf10:.2f}"
    ]


def test_the_primary_method_gives_the_verdict():
    x, y = [*range(10), 200], range(10, 20)
    assert ta.compare(x, y).different is False
    ranked = ta.compare(x, y, primary="mann_whitney")
    assert ranked.different is True
    assert ranked.conclusion.startswith("x tends to be significantly lower than y (Mann–Whitney")
    assert "Welch's t test, by contrast, finds no significant difference" in ranked.conclusion
    strict = ta.compare(X, Y, primary="t_bayes_factor", threshold=100)
    assert (strict.rejects("welch"), strict.different) == (True, False)
    assert strict.conclusion.startswith("The t Bayes factor is inconclusive")
    with pytest.raises(ValueError, match="does not test the effect"):
        ta.compare(X, Y, primary="levene")


@pytest.mark.parametrize(
    ("bounds", "words", "verdict"),
    [
        ((-2, math.inf), "If higher is better, x is non-inferior to y", True),
        ((-math.inf, 2), "If lower is better, x is not shown to be non-inferior to y", False),
        ((2, math.inf), "x is superior to y, at a margin of 2.00", True),
    ],
)
def test_one_bound_is_never_called_equivalence(bounds, words, verdict):
    comparison = ta.compare(X, Y, bounds=bounds, units="raw")
    assert words in comparison.conclusion
    assert (comparison.non_inferior, comparison.equivalent) == (verdict, None)
    assert "equivalen" not in " ".join([repr(comparison), *comparison.sentences]).lower()
    side = "greater" if bounds[1] == math.inf else "less"
    low, high = stats.ttest_ind(X, Y, equal_var=False, alternative=side).confidence_interval()
    assert f"one-sided 95% CI [{low:.2f}, {high:.2f}]".replace("inf", "∞") in comparison.conclusion


def test_differences_of_one_sign_bound_the_effect_on_one_side():
    comparison = ta.compare([1, 2, 3, 4, 5, 6, 7])
    assert "All differences have one sign" in comparison.conclusion
    [sentence] = [s for s in comparison.sentences if "rank Bayes" in s]
    assert "on one side only" in sentence
    assert "credible interval" not in sentence
    assert "one side only" not in ta.compare([-1, 2, 3, 4, 5, 6, 7]).conclusion


def test_a_genome_wide_level():
    for t, claim in ((5.4, "does not differ significantly"), (5.6, "is significantly higher")):
        answer = json_of(from_summaries(t=t, n=[2000, 2000], alpha=5e-8))
        assert claim in answer["conclusion"]
        shown = f"p = {2 * stats.t.sf(t, 3998):.1e}".replace("e-0", " × 10^-")
        assert shown in answer["conclusion"]
        assert "99.999995% CI" in answer["sentences"][0]
    assert ta.compare(X, Y, alpha=5e-8).left_out == {}


@pytest.mark.parametrize(
    ("mean", "n", "bounds", "words"),
    [
        (0.1, 10, None, "does not show equivalence"),
        (0.1, 10, 0.5, "the data are inconclusive"),
        (0.0, 200, 0.5, "They are equivalent"),
        (0.2, 2000, 0.5, "nevertheless equivalent"),
        (-0.6, 200, 0.5, "significantly lower than y"),
    ],
)
def test_the_conclusion(mean, n, bounds, words):
    answer = json_of(from_summaries(mean=[mean, 0], sd=[1, 1], n=[n, n], bounds=bounds))
    assert words in answer["conclusion"]
    assert "no effect" not in json.dumps(answer)


def test_a_rank_test_that_disagrees_is_mentioned():
    conclusion = json_of(ta.compare([*range(10), 200], range(10, 20)))["conclusion"]
    assert "x does not differ significantly" in conclusion
    assert "The rank test, by contrast, finds x lower" in conclusion


def test_a_p_value_never_rounds_across_alpha():
    assert "p = .0498" in json_of(from_summaries(t=stats.t.isf(0.0249, 19), n=20))["conclusion"]


def test_a_one_sided_verdict_is_not_given_to_the_other_side(trial):
    found = ta.compare(trial, value=["up", "down"], group="arm", alternative="less")
    assert [Answer(each).verdict for each in found] == ["not significant", "lower"]


def test_a_permutation_test_says_whether_its_p_value_was_sampled():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    assert "Monte Carlo p" in ta.compare(x, y, primary="permutation").conclusion
    assert "exact p" in ta.compare(x[:5], y[:5], primary="permutation").conclusion
