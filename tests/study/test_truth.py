"""True values against closed forms and large samples, and the verdicts that follow from them."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import twoarm as ta
from tests.support.studies import NORMAL, OUTLIERS, shifted
from twoarm.catalogue.methods import METHODS
from twoarm.study.generate import generate
from twoarm.study.truth.verdicts import truth_of

EXPON = {"distribution": "expon"}
UNIFORM, GAMMA = {"distribution": "uniform"}, {"distribution": "gamma", "a": 0.7}
VERY_SKEWED = {"distribution": "lognorm", "s": 0.8}
CENTRAL, POLAR = {"ratings": [0.1, 0.2, 0.4, 0.2, 0.1]}, {"ratings": [0.35, 0.1, 0.1, 0.1, 0.35]}
YES, NO = "difference", "no difference"
PHI = stats.norm.cdf


def rate(p):
    return {"distribution": "bernoulli", "p": p}


@pytest.fixture(scope="module")
def truth(make_study):
    def find(scenario, test, sizes=(10,), **settings):
        study = make_study(scenario, {"test": test, **settings}, sizes=list(sizes))
        return truth_of(study.variants[0], study.cells[0])

    return find


WIDE = {"x": NORMAL | {"loc": 1, "scale": 2}}
PAIRS = shifted(0.5, paired=True, correlation=0.6)
RATES = {"x": rate(0.5), "y": rate(0.2)}
RATIOS = {"x": VERY_SKEWED | {"scale": 1.2}, "y": VERY_SKEWED}
# The mean of an exponential's values between its 20% and 80% points.
TRIMMED = (0.8 * (1 - math.log(0.8)) - 0.2 * (1 - math.log(0.2))) / 0.6


@pytest.mark.parametrize(
    ("scenario", "test", "settings", "value"),
    [
        (WIDE, "mann_whitney", {}, PHI(1 / math.sqrt(5))),
        (WIDE, "rank_biserial", {}, 2 * PHI(1 / math.sqrt(5)) - 1),
        (WIDE, "levene", {}, 2),
        (WIDE, "hedges_g", {"sizes": [[11, 31]]}, 1 / math.sqrt(1.75)),
        (WIDE, "tost", {"sizes": [[11, 31]], "bounds": 1, "units": "d"}, 1 / math.sqrt(2.5)),
        (WIDE, "best", {"rope": 1, "units": "d"}, 1 / math.sqrt(2.5)),
        (shifted(0.7), "rank_bayes_factor", {}, 0.7),
        (RATIOS, "rank_bayes_factor", {}, math.log(1.2) / 0.8),
        ({"x": EXPON | {"scale": 3}, "y": EXPON}, "brunner_munzel", {}, 0.75),
        ({"x": EXPON | {"scale": 3}, "y": EXPON}, "hodges_lehmann", {}, 3 * math.log(1.5)),
        ({"x": EXPON | {"scale": 3}, "y": EXPON}, "yuen", {}, 2 * TRIMMED),
        ({"x": EXPON}, "levene", {}, math.log(2) / math.sqrt(2 / math.pi)),
        ({"x": EXPON}, "levene", {"center": "mean"}, 2 / math.e / math.sqrt(2 / math.pi)),
        ({"x": UNIFORM | {"loc": 0.3}, "y": UNIFORM}, "mann_whitney", {}, 1 - 0.7**2 / 2),
        ({"x": GAMMA, "y": EXPON}, "mann_whitney", {}, 1 - 2**-0.7),
        ({"x": OUTLIERS}, "mann_whitney", {}, 0.4 + 0.2 * PHI(3 / math.sqrt(26))),
        ({"x": OUTLIERS | {"loc": 0.4}, "y": OUTLIERS}, "best", {"rope": 1}, 0.4),
        ({"x": {"ratings": [0.2, 0.8]}, "y": {"ratings": [0.6, 0.4]}}, "mann_whitney", {}, 0.7),
        ({"x": CENTRAL | {"loc": 2}, "y": POLAR}, "hodges_lehmann", {}, 2),
        (PAIRS, "hedges_g", {"paired": True}, 0.5 / math.sqrt(0.8)),
        (PAIRS, "signed_rank", {}, PHI(1 / math.sqrt(1.6))),
        (PAIRS, "rank_bayes_factor", {"paired": True}, 0.5 / math.sqrt(0.8)),
        (PAIRS, "tost_correlation", {"bounds": 0.3}, 0.6),
        ({"x": EXPON | {"loc": -1}, "y": None}, "signed_rank", {}, 3 * math.exp(-2)),
        (
            RATIOS | {"paired": True, "correlation": 0.5},
            "tost_correlation",
            {"bounds": 0.3},
            math.expm1(0.32) / math.expm1(0.64),
        ),
        (RATIOS, "geometric_mean_ratio", {}, 1.2),
        (RATIOS, "welch", {"units": "ratio"}, 1.2),
        (RATIOS, "t_bayes_factor", {"units": "ratio"}, math.log(1.2) / 0.8),
        (RATES, "boschloo", {}, 0.3),
        (RATES, "risk_ratio", {}, 2.5),
        (RATES, "odds_ratio", {}, 4),
        (
            RATES | {"paired": True, "discordant": 0.4},
            "proportion_bayes_factor",
            {"paired": True},
            math.log(0.35 / 0.05),
        ),
        (shifted(1, baseline_correlation=0.6), "t_bayes_factor", {"use_baseline": "adjust"}, 1.25),
        (shifted(1, baseline_correlation=0.82), "hedges_g", {"use_baseline": "change"}, 1 / 0.6),
    ],
)
def test_true_values_match_closed_forms(truth, scenario, test, settings, value):
    assert truth(scenario, test, **settings).value == pytest.approx(value, rel=1e-7)


@pytest.mark.parametrize("x", [GAMMA, OUTLIERS, {"distribution": "poisson", "mu": 2}])
@pytest.mark.parametrize("y", [VERY_SKEWED, CENTRAL])
def test_true_values_are_what_large_samples_estimate(make_study, truth, x, y):
    scenario = {"x": x, "y": y, "paired": True, "correlation": 0.5}
    a, b = (own[0] for own in generate(1, make_study(scenario, sizes=[400_000]).cells[0], 0, 1)[:2])
    differences = (a - b)[a != b]
    sums = differences + np.roll(differences, 1)
    sampled = {
        "mann_whitney": np.sign(a - np.roll(b, 1)).mean() / 2 + 0.5,
        "signed_rank": np.sign(sums).mean() / 2 + 0.5,
        "yuen": stats.trim_mean(a, 0.2) - stats.trim_mean(b, 0.2),
        "levene": abs(a - np.median(a)).mean() / abs(b - np.median(b)).mean(),
    }
    for test, value in sampled.items():
        assert truth(scenario, test).value == pytest.approx(value, rel=0.008, abs=0.003), test
    found = truth(scenario, "tost_correlation", bounds=0.3).value
    assert found == pytest.approx(np.corrcoef(a, b)[0, 1], abs=0.006)


def test_a_robust_mean_is_that_of_a_t_distribution_fitted_to_a_large_sample(truth):
    _, centre, _ = stats.t.fit(stats.lognorm(0.8).ppf((np.arange(4000) + 0.5) / 4000))
    found = truth({"x": VERY_SKEWED, "y": None}, "best", rope=1, paired=True).value
    assert found == pytest.approx(centre, rel=1e-3)


@given(st.sampled_from([1e-9, 1, 1e7]), st.sampled_from([0, -3, 1e4]), st.booleans())
def test_symmetric_groups_about_one_centre_have_no_difference(truth, unit, centre, paired):
    moved = {"loc": centre * unit, "scale": unit, "standardise": True}
    scenario = {"x": UNIFORM | moved | {"scale": 3 * unit}, "y": POLAR | moved}
    scenario |= {"paired": True, "correlation": 0.3} if paired else {}
    assert truth(scenario, "hodges_lehmann", paired=paired) == (0, NO)
    assert truth(scenario, "rank_biserial", paired=paired) == (0, NO)
    assert truth(scenario, "yuen") == (0, NO)
    scenario["x"] |= {"loc": (centre + 0.001) * unit}
    assert truth(scenario, "yuen") == (pytest.approx(0.001 * unit, rel=1e-4), YES)


SKEWED = VERY_SKEWED | {"standardise": True}
EQUAL_MEANS = {"x": SKEWED | {"scale": 2}, "y": SKEWED}
UNCERTAIN = {"effect": NORMAL | {"loc": 0.3, "scale": 0.3}}
CHAIN = {"pretest": "shapiro_wilk", "otherwise": "mann_whitney"}
BAYES = "t_bayes_factor"


@pytest.mark.parametrize(
    ("scenario", "test", "settings", "verdict"),
    [
        (EQUAL_MEANS, "welch", {}, NO),
        (EQUAL_MEANS, "brunner_munzel", {}, YES),
        (EQUAL_MEANS, "levene", {}, YES),
        (EQUAL_MEANS, "student", CHAIN, None),
        (EQUAL_MEANS, "student", CHAIN | {"pretest_alpha": None}, NO),
        (EQUAL_MEANS, "scipy.stats:ks_2samp", {}, None),
        (EQUAL_MEANS, "scipy.stats:brunnermunzel", {"estimand": "superiority"}, YES),
        ({}, "scipy.stats:ks_2samp", {}, NO),
        (shifted(1), "scipy.stats:ttest_ind", {}, YES),
        (shifted(1), "scipy.stats:ttest_ind", {"options": {"alternative": "less"}}, NO),
        (shifted(1), "student", CHAIN, YES),
        ({"x": UNIFORM | {"loc": -0.5}, "y": None}, "scipy.stats:wilcoxon", {}, NO),
        ({"x": rate(0.3), "y": rate(0)}, "levene", {}, YES),
        (shifted(1), "levene", {}, NO),
        (WIDE, "shapiro_wilk", {}, NO),
        (WIDE, "shapiro_wilk_residuals", {}, YES),
        ({"x": EXPON, "y": EXPON}, "shapiro_wilk", {}, YES),
        (shifted(-0.5), "welch", {"alternative": "greater"}, NO),
        (shifted(-0.5), "mann_whitney", {"alternative": "less"}, YES),
        (shifted(0.1), "tost", {"bounds": 0.3}, NO),
        (shifted(0.1 + 0.2), "tost", {"bounds": 0.3}, YES),
        ({"x": NORMAL | {"loc": 0.7}, "y": NORMAL | {"loc": 0.4}}, "tost", {"bounds": 0.3}, YES),
        (shifted(0.2999), "tost", {"bounds": 0.3}, NO),
        (shifted(2), "tost", {"bounds": {"low": -0.3}}, NO),
        (WIDE, "tost", {"bounds": 0.8, "units": "d"}, NO),
        (shifted(-0.3), BAYES, {"null_interval": 0.3}, YES),
        (shifted(-0.5), BAYES, {"null_interval": 0.3, "alternative": "greater"}, NO),
        (shifted(0.1), BAYES, {"decide_by": "hdi", "rope": 0.3}, NO),
        (shifted(0.1), BAYES, {"decide_by": "direction"}, YES),
        (RATIOS, "tost", {"bounds": 1.25, "units": "ratio"}, NO),
        (RATIOS, "tost", {"bounds": 1.2, "units": "ratio"}, YES),
        ({"x": rate(0.3), "y": rate(0.2)}, "tost_proportions", {"bounds": 0.1}, YES),
        ({"x": rate(0.3), "y": rate(0)}, "risk_ratio", {}, YES),
        (UNCERTAIN, "welch", {}, YES),
        (UNCERTAIN, "levene", {}, NO),
        (UNCERTAIN, "welch", {"alternative": "greater"}, None),
        (UNCERTAIN, "tost", {"bounds": 0.01}, None),
        ({"effect": UNIFORM}, "yuen", {"alternative": "greater"}, YES),
        ({"effect": rate(0.5)}, "welch", {}, None),
        ({"x": {"distribution": "cauchy", "loc": 1}, "null_holds": "neither"}, "yuen", {}, YES),
    ],
)
def test_the_right_verdict(truth, scenario, test, settings, verdict):
    assert truth(scenario, test, **settings).right_verdict == verdict


def test_pilot_rows_and_generators(truth, plug_in, tmp_path):
    (tmp_path / "pilot.csv").write_text("a,b\n1,2\n2,3\n3,4\n4,1\n")
    rows = {k: {"pilot": "pilot.csv", "column": c} for k, c in ("xa", "yb")} | {"paired": True}
    assert truth(rows, "paired_t") == (0, NO)
    # The differences are -1, -1, -1 and 3, so a sum is positive unless both are -1.
    assert truth(rows, "signed_rank") == (7 / 16, YES)
    own = {"x": None, "y": None, "generator": plug_in("def f(rng, n_x, n_y): ..."), "difference": 0}
    assert truth(own, "t_bayes_factor") == (0, NO)
    assert truth(own, "mann_whitney") == (None, None)
    own["truth"] = {"superiority": 0.4}
    assert truth(own, "mann_whitney", alternative="less") == (0.4, YES)
    assert truth(own, "rank_bayes_factor", alternative="greater") == (None, NO)


@pytest.mark.parametrize("name", METHODS)
def test_every_method_has_a_right_verdict(truth, name):
    method = METHODS[name]
    needs = {k: 0.1 for k in ("bounds", "rope") if k in (*method.options, method.kind.criterion)}
    scenario = RATES if method.outcome == "binary" else RATIOS
    assert truth(scenario, name, **needs).right_verdict


def test_a_row_holds_the_rate_of_the_wrong_verdict_and_the_level_promised_for_it(make_study):
    procedures = [
        {"name": "t", "test": "student", "look_every": 47, "alpha": 0.0294, "level": 0.05},
        {"name": "tost", "test": "tost", "bounds": 0.3},
    ]
    study = make_study({"grid": {"x.loc": [0, 0.3]}}, procedures=procedures, sizes=[94])
    null_t, inside, power, margin = ta.simulate(study).error_rates
    assert (null_t["error_rate"], null_t["nominal_level"]) == (null_t["rejection_rate"], 0.05)
    assert (inside["error_rate"], inside["nominal_level"]) == (inside["rejection_rate"], None)
    assert (math.isnan(power["error_rate"]), power["nominal_level"]) == (True, None)
    (small,) = ta.simulate(make_study(shifted(0.1), procedures=procedures[1:])).error_rates
    assert (small["right_verdict"], math.isnan(small["error_rate"])) == (NO, True)
    assert (margin["error_rate"], margin["nominal_level"]) == (margin["null_rate"], 0.05)
