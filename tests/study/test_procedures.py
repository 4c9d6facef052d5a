"""Designs and decision rules, against SciPy and statsmodels on the same data."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import twoarm as ta
from tests.support.studies import BINARY, LOGNORMAL, NORMAL, generated, only_row, shifted
from twoarm.methods.best.decision import hdi_decision
from twoarm.study.simulate import regenerate, simulate


def test_baselines_are_drawn_alike_and_used_as_asked(make_study):
    uses = {"use_baseline": ["ignore", "change", "adjust"]}
    procedures = [{"name": test, "test": test, **uses} for test in ("welch", "student")]
    scenario = shifted(0.3) | {"baseline_correlation": 0.6}
    study = make_study(scenario, procedures=procedures, sizes=[[12, 20]], replicates=3000)
    samples = generated(study)
    for after, before in zip(samples[:2], samples.covariates["baseline"], strict=True):
        assert np.corrcoef(after.ravel(), before.ravel())[0, 1] == pytest.approx(0.6, abs=0.015)
        assert (before.mean(), before.std()) == pytest.approx((0, 1), abs=0.02)
    (x, y, _, covariates, _), stored = regenerate(study, study.cells[0], 7)
    before_x, before_y = covariates["baseline"]
    design = np.column_stack([np.arange(32) < 12, np.ones(32), [*before_x, *before_y]])
    model = sm.OLS([*x, *y], design)
    expected = {
        "student": stats.ttest_ind(x, y).pvalue,
        "student (use_baseline=change)": stats.ttest_ind(x - before_x, y - before_y).pvalue,
        "student (use_baseline=adjust)": model.fit().pvalues[0],
        "welch (use_baseline=adjust)": model.fit(cov_type="HC3", use_t=True).pvalues[0],
    }
    assert {name: stored[f"{name}.pvalue"] for name in expected} == pytest.approx(expected)


def test_a_generators_unequal_baselines_bias_all_but_the_adjusted_estimate(make_study, plug_in):
    path = plug_in(
        """
        def f(rng, n_x, n_y):
            before = rng.normal(1, 1, n_x), rng.normal(0, 1, n_y)
            return *(rng.normal(0.4 * own) for own in before), *before
        """
    )
    scenario = {"x": None, "y": None, "generator": path, "difference": 0, "returns_baseline": True}
    study = make_study(scenario, {"use_baseline": ["ignore", "change", "adjust"]}, replicates=2000)
    biases = [row["bias"] for row in ta.simulate(study).error_rates]
    assert biases == pytest.approx([0.4, -0.6, 0], abs=0.04)


def test_a_crossover_has_the_exact_power_whatever_the_period_does(make_study):
    scenario = {"x": LOGNORMAL | {"scale": 0.95}, "y": LOGNORMAL, "paired": True}
    scenario |= {"correlation": 0.5, "period_ratio": 1.4}
    procedure = {"test": "tost", "bounds": 1.25, "units": "ratio", "paired": True}
    study = make_study(
        scenario, procedure | {"crossover": [True, False]}, sizes=[24], replicates=8000
    )
    adjusted, ignored = ta.simulate(study).error_rates
    d, bound = math.log(0.95) / 0.3, math.log(1.25) / 0.3
    power = ta.tost_power(d, 24, bounds=bound, crossover=True)
    assert adjusted["null_rate"] == pytest.approx(power, abs=3.5 * adjusted["null_rate_mcse"])
    assert ignored["null_rate"] < power - 0.2
    assert adjusted["model_se"] == pytest.approx(0.3 / math.sqrt(24), rel=0.01)


def test_binary_groups_and_pairs(make_study):
    study = make_study(BINARY, {"test": "fisher"}, sizes=[25], replicates=200)
    tables = [[[a, 25 - a], [b, 25 - b]] for a, b in np.sum(generated(study)[:2], axis=2).T]
    assert only_row(study)["rejection_rate"] == np.mean(
        [stats.fisher_exact(t)[1] < 0.05 for t in tables]
    )
    study = make_study(
        BINARY | {"paired": True, "discordant": 0.4}, {"test": "mcnemar"}, sizes=[500]
    )
    x, y = generated(study)[:2]
    assert (x.mean(), y.mean(), (x != y).mean()) == pytest.approx((0.5, 0.2, 0.4), abs=0.008)


def test_a_chain_of_pretests_and_the_best_of_several(make_study):
    chain = {"pretest": ["shapiro_wilk", "levene"], "otherwise": ["mann_whitney", "welch"]}
    procedures = [
        {"name": "chain", "test": "student", "pretest_alpha": 0.2, "method": "asymptotic", **chain},
        {"name": "best", "best_of": ["student", "welch", "mann_whitney"], "method": "asymptotic"},
    ]
    scenario = {"x": NORMAL | {"scale": 2}}
    study = make_study(scenario, procedures=procedures, sizes=[[8, 24]], replicates=400)
    x, y = generated(study)[:2]
    student, welch = (stats.ttest_ind(x, y, axis=1, equal_var=own).pvalue for own in (True, False))
    ranks = stats.mannwhitneyu(x, y, axis=1, method="asymptotic").pvalue
    skewed = np.minimum(stats.shapiro(x, axis=1).pvalue, stats.shapiro(y, axis=1).pvalue) < 0.2
    unequal = stats.levene(x, y, axis=1).pvalue < 0.2
    chained, best = ta.simulate(study).error_rates
    assert chained["rejection_rate"] == np.mean(
        np.select([skewed, unequal], [ranks, welch], student) < 0.05
    )
    assert chained["otherwise_rate"] == np.mean(skewed | unequal)
    assert best["error_rate"] == np.mean(np.min([student, welch, ranks], axis=0) < 0.05)


@pytest.mark.parametrize("name", ["t_bayes_factor", "rank_bayes_factor"])
def test_verdicts_from_a_posterior(make_study, name):
    procedures = [
        {"name": "factor", "test": name, "alternative": "less"},
        {"name": "hdi", "test": name, "decide_by": "hdi", "rope": 0.5, "credible_mass": 0.8},
        {
            "name": "pd",
            "test": name,
            "decide_by": "direction",
            "alternative": ["two-sided", "less"],
        },
    ]
    study = make_study({"effect": NORMAL}, procedures=procedures, sizes=[40], replicates=60)
    posterior = getattr(ta, name)(*generated(study)[:2]).posterior
    low, high = posterior.hdi(0.8)
    _, hdi, either, less = ta.simulate(study).error_rates
    assert hdi["null_rate"] == np.mean((low > -0.5) & (high < 0.5)) > 0
    assert hdi["rejection_rate"] == np.mean((low > 0.5) | (high < -0.5)) > 0
    assert either["rejection_rate"] == np.mean(posterior.probability_of_direction >= 0.975)
    assert less["rejection_rate"] == np.mean(posterior.cdf(0) >= 0.975) > 0


@pytest.mark.parametrize(
    ("scenario", "procedure", "message"),
    [
        ({}, {"test": "fisher"}, "values of 0 and 1"),
        ({}, {"units": "ratio"}, "above zero"),
        (BINARY, {"test": "geometric_mean_ratio"}, "above zero"),
        (BINARY, {"test": "tost_proportions", "bounds": 10}, "between -1 and 1"),
        (BINARY | {"y": None}, {"test": "binomial"}, "add `y`"),
        (BINARY | {"paired": True, "discordant": 0.1}, {}, "from 0.3 to 0.7"),
        (BINARY, {"test": "proportion_test", "method": "exact"}, "boschloo"),
        ({}, {"test": "mann_whitney", "method": "fisher"}, "asymptotic"),
        ({"sizes": [500]}, {"test": "mann_whitney", "method": "exact"}, "limited to"),
        ({}, {"use_baseline": "change"}, "`baseline_correlation`"),
        ({}, {"test": "yuen", "use_baseline": "adjust"}, "cannot adjust"),
        ({}, {"test": "paired_t", "crossover": True}, "`period_effect`"),
        ({}, {"test": "tost", "units": "ratio", "bounds": [0.8, 1.25]}, "above 1"),
        ({}, {"looks": [0.5, 0.4]}, "must rise"),
        ({}, {"looks": [0.5, 0.52]}, "same size"),
        ({}, {"looks": [0.1, 1]}, "needs 2 values"),
        ({}, {"looks": 3, "futility": [[0, 0, 0]]}, "2 interim looks"),
        ({}, {"spending": "pocock"}, "need `looks`"),
        ({}, {"test": "t_bayes_factor", "looks": 2, "spending": "pocock"}, "no effect"),
        ({}, {"null_threshold": 3}, "no effect"),
        ({}, {"decide_by": "hdi", "rope": 1}, "takes a prior"),
        ({}, {"calibrate_to": 0.1, "calibrate_at": "margin"}, "its region"),
        (
            {"calibrate_margin_on": "s"},
            {"test": "tost", "bounds": 1, "calibrate_to": 0.1},
            "not at",
        ),
        ({}, {"test": None, "best_of": ["welch", "t_bayes_factor"]}, "one kind"),
        ({}, {"files": ["a.txt"]}, "test of your own"),
    ],
)
def test_what_cannot_run_is_refused_first(make_study, scenario, procedure, message):
    with pytest.raises(ValueError, match=message):
        make_study(scenario, procedure)


def test_branches_and_paired_differences_match_scipy_on_the_same_data(make_study):
    procedures = [
        {"name": "plain", "test": "welch"},
        {"name": "two", "test": "student", "pretest": "shapiro_wilk", "otherwise": "mann_whitney"},
    ]
    study = make_study(
        {"x": {"distribution": "expon", "loc": -0.4}}, procedures=procedures, replicates=300
    )
    (_, row), (difference,) = simulate(study)
    x, y = generated(study)[:2]
    ranks = np.array(
        [min(stats.shapiro(a)[1], stats.shapiro(b)[1]) < 0.05 for a, b in zip(x, y, strict=True)]
    )
    by_ranks = stats.mannwhitneyu(x, y, axis=1, method="exact").pvalue
    rejected = np.where(ranks, by_ranks, stats.ttest_ind(x, y, axis=1).pvalue) < 0.05
    gap = rejected - 1.0 * (stats.ttest_ind(x, y, axis=1, equal_var=False).pvalue < 0.05)
    assert row["rejection_rate"] == rejected.mean()
    assert row["otherwise_rate"] == ranks.mean()
    assert row["otherwise_rejection_rate"] == rejected[ranks].mean()
    assert row["test_rejection_rate"] == rejected[~ranks].mean()
    assert (difference["variant"], difference["baseline"]) == ("two", "plain")
    assert difference["difference"] == pytest.approx(gap.mean())
    assert difference["mcse"] == pytest.approx(gap.std() / math.sqrt(300))


def test_three_way_outcomes_are_those_of_the_library(make_study):
    procedures = [
        {"name": "tost", "test": "tost", "bounds": {"low": -0.5, "high": 0.7}, "units": "d"},
        {"name": "best", "test": "best", "rope": 0.6},
        {"name": "point", "test": "t_bayes_factor"},
        {"name": "sided", "test": "t_bayes_factor", "prior": "normal", "alternative": "greater"},
        {"name": "region", "test": "t_bayes_factor", "null_interval": 0.3, "threshold": 2},
    ]
    study = make_study({"effect": NORMAL | {"scale": 0.7}}, procedures=procedures, sizes=[60])
    x, y = generated(study)[:2]
    tost, best = ta.tost(x, y, bounds=(-0.5, 0.7), units="d"), hdi_decision(x, y, rope=0.6)
    point = ta.t_bayes_factor(x, y)
    sided = ta.t_bayes_factor(x, y, prior=ta.Normal(scale=0.5**0.5), alternative="greater")
    region = point.interval(-0.3, 0.3).bf_inside_outside
    expected = [
        (tost.different & ~tost.equivalent, tost.equivalent),
        (best.different, best.equivalent),
        (point.bf10 >= 3, point.bf01 >= 3),
        (sided.bf10 >= 3, sided.bf01 >= 3),
        (region <= 1 / 2, region >= 2),
    ]
    for row, (difference, null) in zip(simulate(study).error_rates, expected, strict=True):
        assert (row["rejection_rate"], row["null_rate"]) == (difference.mean(), null.mean())
        assert row["undecided_rate"] == (~difference & ~null).mean() > 0
        assert min(difference.mean(), null.mean()) > 0


def test_one_sample_and_pairs(make_study):
    one = make_study(shifted(0.5) | {"y": None}, {"test": "paired_t"})
    expected = stats.ttest_1samp(generated(one)[0], 0, axis=1).pvalue < 0.05
    assert only_row(one)["rejection_rate"] == expected.mean()
    procedure = {"test": "paired_t", "pretest": "shapiro_wilk", "otherwise": "signed_rank"}
    pairs = make_study({"paired": True, "correlation": 0.5}, procedure | {"pretest_alpha": 0.3})
    x, y = generated(pairs)[:2]
    assert only_row(pairs)["otherwise_rate"] == np.mean([stats.shapiro(d)[1] < 0.3 for d in x - y])
