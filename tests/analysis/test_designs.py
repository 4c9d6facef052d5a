"""Covariates, binary outcomes, ratios, crossovers, sites and replications, through `compare`."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import integrate, stats

import twoarm as ta
from twoarm.report.comparison import comparison_page

ARMS = {"group": "arm", "groups": ("a", "b")}


@pytest.fixture(scope="module")
def sites():
    """Arm a is better in each site, but most of it is in the site with the low scores."""
    rng = np.random.default_rng(3)
    sizes = {("north", "a"): 40, ("north", "b"): 10, ("south", "a"): 10, ("south", "b"): 40}
    frame = pd.DataFrame(
        [key for key, n in sizes.items() for _ in range(n)], columns=["site", "arm"]
    )
    frame["a"] = 1.0 * (frame.arm == "a")
    frame["baseline"] = rng.normal(size=100)
    frame["sex"] = rng.choice(["f", "m", "x"], 100)
    frame["score"] = 20 + 2 * frame.a + 8 * (frame.site == "south") + frame.baseline
    frame["score"] += rng.normal(size=100)
    return frame.sample(frac=1, random_state=1)


def integral(studies):
    """The product of the studies' likelihood ratios, given as (t, n_x, n_y), times the prior."""

    def density(delta):
        ratios = [
            stats.nct.pdf(t, m + n - 2, delta * math.sqrt(m * n / (m + n)))
            / stats.t.pdf(t, m + n - 2)
            for t, m, n in studies
        ]
        return math.prod(ratios) * stats.cauchy.pdf(delta, scale=0.5**0.5)

    return integrate.quad(density, -2, 4, points=[0, 1, 2])[0]


def test_covariates_give_the_adjusted_effect_beside_the_unadjusted(sites):
    comparison = ta.compare(
        sites, value="score", covariate=["baseline", "sex"], predicted=2, **ARMS
    )
    model = smf.ols("score ~ a + baseline + sex", sites)
    robust, numbers = model.fit(cov_type="HC3", use_t=True), comparison.numbers
    assert numbers["welch"]["pvalue"] == pytest.approx(robust.pvalues["a"])
    assert numbers["student"]["pvalue"] == pytest.approx(model.fit().pvalues["a"])
    low, high = robust.conf_int().loc["a"]
    plain = smf.ols("score ~ a", sites).fit().params["a"]
    assert comparison.conclusion.startswith(
        "Adjusted for baseline and sex, a is significantly lower"
    )
    assert f"[{low:.2f}, {high:.2f}]; unadjusted, it is {plain:.2f}" in comparison.conclusion
    dienes = ta.estimate_bayes_factor(
        robust.params["a"], robust.bse["a"], df=95, prior=ta.Normal(scale=2), alternative="greater"
    )
    assert numbers["dienes_bayes_factor"]["bf10"] == pytest.approx(dienes.bf10)
    text = repr(comparison)
    assert "Mann–Whitney test, unadjusted" in text
    assert "Welch" not in text
    assert "residual SDs" in text
    x, y = sites[sites.arm == "a"], sites[sites.arm == "b"]
    pairs = {name: (x[name], y[name]) for name in ("baseline", "sex")}
    in_samples = ta.compare(x.score, y.score, covariates=pairs)
    assert in_samples.numbers["welch"]["pvalue"] == pytest.approx(robust.pvalues["a"])


def test_sites_are_pooled_and_simpsons_paradox_does_not_mislead(sites):
    assert "a is significantly lower" in ta.compare(sites, value="score", **ARMS).conclusion
    comparison = ta.compare(sites, value="score", site="site", **ARMS)
    assert comparison.conclusion.startswith("Adjusted for site, a is significantly higher")
    robust = smf.ols("score ~ a + site", sites).fit(cov_type="HC3", use_t=True)
    assert comparison.numbers["welch"]["statistic"] == pytest.approx(robust.tvalues["a"])
    studies = []
    for _, site in sites.groupby("site"):
        x, y = site.score[site.arm == "a"], site.score[site.arm == "b"]
        studies.append((stats.ttest_ind(x, y).statistic, len(x), len(y)))
    pooled = comparison.numbers["t_bayes_factor"]
    assert pooled["bf10"] == pytest.approx(integral(studies), rel=1e-4)
    assert [site["site"] for site in pooled["sites"]] == ["north", "south"]
    assert "all 2 sites, which their spread does not refute (Q(1)" in comparison.conclusion
    assert "Each site&#39;s estimate" in comparison_page([comparison])


def test_a_site_without_an_answer_is_named(sites):
    lone = pd.concat([sites, sites.head(1).assign(site="east")])
    comparison = ta.compare(lone, value="score", site="site", alternative="greater", **ARMS)
    expected = ta.compare(sites, value="score", site="site", alternative="greater", **ARMS)
    assert "The site 'east' is left out of the pooled t Bayes factor" in repr(comparison)
    for key, number in (("welch", "estimate"), ("t_bayes_factor", "log_bf10")):
        assert comparison.numbers[key][number] == pytest.approx(expected.numbers[key][number])


def counted(cells):
    rows = [
        (site, arm, outcome, count)
        for (site, arm), (events, n) in cells.items()
        for outcome, count in (("yes", events), ("no", n - events))
    ]
    frame = pd.DataFrame(rows, columns=["site", "arm", "cured", "n"])
    return ta.compare(frame, value="cured", site="site", weights="n", **ARMS)


def test_a_binary_outcome_across_sites_has_the_mantel_haenszel_difference():
    cells = {(1, "a"): (81, 87), (1, "b"): (234, 270), (2, "a"): (192, 263), (2, "b"): (55, 80)}
    comparison = counted(cells)
    weights = [87 * 270 / 357, 263 * 80 / 343]
    expected = np.average([81 / 87 - 234 / 270, 192 / 263 - 55 / 80], weights=weights)
    assert comparison.numbers[comparison.primary]["estimate"] == pytest.approx(expected)
    assert "risk difference is .054" in comparison.conclusion
    assert "unadjusted, it is -.046" in comparison.conclusion


def test_with_too_few_events_to_adjust_the_pooled_bayes_factor_leads():
    comparison = counted({(1, "a"): (2, 4), (1, "b"): (6, 40), (2, "a"): (2, 90), (2, "b"): (0, 9)})
    assert comparison.primary == "proportion_bayes_factor"
    assert "Not adjusted for site" in comparison.conclusion


def test_a_binary_outcome_gets_exact_tests_in_place_of_t():
    x, y = 49 * ["yes"], 46 * ["yes"] + 4 * ["no"]
    comparison = ta.compare(x, y, method="fisher", bounds=(-0.1, math.inf))
    numbers = comparison.numbers
    table = [[49, 46], [0, 4]]
    assert numbers["proportion_test"]["pvalue"] == pytest.approx(stats.boschloo_exact(table).pvalue)
    assert numbers["fisher"]["pvalue"] == pytest.approx(stats.fisher_exact(table).pvalue)
    assert (comparison.different, comparison.non_inferior) == (False, True)
    assert "welch" not in comparison.runs
    assert "The rate of “yes” for x does not differ significantly" in comparison.conclusion
    assert numbers["risk_difference"]["low"] <= 0
    counts = ta.Counts(successes=49, n=49), ta.Counts(successes=46, n=50)
    assert numbers["proportion_bayes_factor"]["bf10"] == ta.proportion_bayes_factor(*counts).bf10
    assert ta.compare(*counts, method="fisher", bounds=(-0.1, math.inf)).numbers == numbers
    assert comparison_page([comparison]).count("<img") == 3
    for options in ({"method": "yuen"}, {"units": "d"}):
        with pytest.raises(ValueError, match="numeric=True"):
            ta.compare(*counts, **options)


def test_binary_pairs_and_one_sample():
    x, y = [1] * 1 + [0] * 7 + [1] * 5, [0] * 1 + [1] * 7 + [1] * 5
    pairs = ta.compare(x, y, paired=True)
    mid_p = 2 * stats.binom.cdf(1, 8, 0.5) - stats.binom.pmf(1, 8, 0.5)
    assert (
        f"lower than that for y (McNemar's mid-p test, p = .{1000 * mid_p:03.0f}"
        in pairs.conclusion
    )
    assert [row["only"] for row in pairs.descriptives] == [1, 7]
    single = ta.compare(ta.Counts(successes=2, n=20), test_value=0.4)
    assert single.results["proportion_test"].pvalue == pytest.approx(
        stats.binomtest(2, 20, 0.4).pvalue
    )
    assert "is significantly lower than 0.4" in single.conclusion


def test_a_prediction_of_a_risk_difference_is_the_same_from_counts():
    x, y = 30 * [1] + 20 * [0], 20 * [1] + 30 * [0]
    counts = ta.Counts(successes=30, n=50), ta.Counts(successes=20, n=50)
    found = [
        ta.compare(*data, predicted=0.2, **options).results["dienes_bayes_factor"].bf10
        for data, options in [((x, y), {"numeric": True}), ((x, y), {}), (counts, {})]
    ]
    assert found == pytest.approx(3 * found[:1])


@pytest.fixture(scope="module")
def crossover():
    rng = np.random.default_rng(5)
    rows = [(i, p, arm) for i in range(18) for p, arm in enumerate("ab" if i < 12 else "ba", 1)]
    frame = pd.DataFrame(rows, columns=["subject", "period", "arm"])
    logs = rng.normal(5, 0.5, 18)[frame.subject] + 0.3 * frame.period + rng.normal(0, 0.12, 36)
    return frame.assign(auc=np.exp(logs), a=1.0 * (frame.arm == "a"))


def test_bioequivalence_in_a_crossover(crossover):
    layout = {"value": "auc", "id": "subject", "period": "period", **ARMS}
    comparison = ta.compare(crossover, units="ratio", bounds=1.25, **layout)
    fit = smf.ols("np.log(auc) ~ a + C(period) + C(subject)", crossover).fit()
    low, high = np.exp(fit.conf_int(0.1).loc["a"])
    assert comparison.numbers["t_test"]["pvalue"] == pytest.approx(fit.pvalues["a"])
    assert comparison.equivalent == (low > 0.8 and high < 1.25) is True
    assert (
        f"= {np.exp(fit.params['a']):.3f}, 90% CI [{low:.3f}, {high:.3f}]" in comparison.conclusion
    )
    assert "every ratio is a over b" in repr(comparison)
    assert comparison_page([comparison]).count("<img") == 4
    with pytest.raises(ValueError, match=r"do not contain zero.*units='ratio'"):
        ta.compare(crossover, bounds=(0.8, 1.25), **layout)
    assert ta.compare(crossover, bounds=(0.8, 1.25), units="raw", **layout).equivalent is False


def test_a_ratio_is_the_analysis_of_the_logs_turned_back(sites):
    x, y = sites.score[:30].to_numpy(), sites.score[30:].to_numpy()
    ratio = ta.compare(x, y, units="ratio", bounds=(0.9, 1.2), predicted=1.1, method="yuen").numbers
    logs = ta.compare(
        np.log(x), np.log(y), bounds=np.log([0.9, 1.2]), predicted=math.log(1.1), method="yuen"
    ).numbers
    logs["geometric_mean_ratio"] = logs.pop("raw_difference")
    assert ratio.keys() == logs.keys()
    for key, numbers in logs.items():
        for name in numbers.keys() & {"pvalue", "log_bf10", "estimate", "low", "prob_in_rope"}:
            is_turned = name in ("estimate", "low") and numbers["unit"] == "raw"
            expected = math.exp(numbers[name]) if is_turned else numbers[name]
            assert ratio[key][name] == pytest.approx(expected), key


def test_a_value_without_a_logarithm_is_named_with_its_row(tmp_path):
    (path := tmp_path / "auc.csv").write_text("arm,auc\na,3\na,4\nb,5\nb,0\nb,2\n")
    with pytest.raises(ValueError, match="'auc' has 0 in row 5"):
        ta.compare_file(path, value="auc", units="ratio", **ARMS)


def test_an_earlier_study_gives_the_replication_bayes_factor():
    x, y = ta.Summary(mean=0.3, sd=1, n=50), ta.Summary(mean=0, sd=1, n=50)
    expected = integral([(2.5, 20, 20), (1.5, 50, 50)]) / integral([(2.5, 20, 20)])
    for options in (
        {"earlier_t": 2.5, "earlier_n": [20, 20]},
        {"earlier_mean": [2.5 * 0.1**0.5, 0], "earlier_sd": [1, 1], "earlier_n": [20, 20]},
        {"prior": ta.t_statistic_bayes_factor(2.5, 20, 20).posterior},
    ):
        comparison = ta.compare(x, y, primary="t_bayes_factor", **options)
        assert comparison.numbers["t_bayes_factor"]["bf10"] == pytest.approx(expected, rel=1e-4)
        assert f"{expected:.2f}; prior from the earlier study" in comparison.conclusion
    assert comparison_page([comparison]).count("<img") == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"earlier_t": 2}, "`earlier_n` once for each group"),
        ({"earlier_n": [9, 9]}, "`earlier_n` once for each group"),
        ({"earlier_t": 2, "earlier_n": 9}, "each of its two groups"),
        ({"earlier_successes": [2, 3], "earlier_n": [9, 9]}, "type of outcome"),
    ],
)
def test_an_earlier_study_must_be_whole_and_alike(options, message):
    with pytest.raises(ValueError, match=message):
        ta.compare([1, 4, 2], [3, 6, 8], **options)


@pytest.mark.parametrize(("k_x", "n_x"), [(1, 1000), (0, 150)])
def test_rare_events_in_unequal_groups_give_no_evidence_of_an_effect_in_equal_rates(k_x, n_x):
    x, y = ta.Counts(successes=k_x, n=n_x), ta.Counts(successes=100, n=100_000)
    assert ta.proportion_bayes_factor(x, y).bf10 > 3
    comparison = ta.compare(x, y)
    assert "equal rates" in comparison.left_out["proportion_bayes_factor"]
    assert "favours an effect" not in comparison.conclusion
    balanced = ta.compare(ta.Counts(successes=90, n=100_000), y)
    assert "proportion_bayes_factor" in balanced.results


@pytest.mark.parametrize(("n_y", "is_adjusted"), [(150, True), (400, False)])
def test_uneven_groups_need_more_events_for_the_linear_model(n_y, is_adjusted):
    x, y = np.arange(100) < 15, np.arange(n_y) < 40
    found = ta.compare(x, y, covariates=[(np.arange(100) % 7, np.arange(n_y) % 7)])
    assert found.is_adjusted(found.primary) == is_adjusted


def test_the_logit_bayes_factor_is_left_out_where_its_prior_would_shift_equal_rates():
    def left_out(n_x, n_y):
        groups = (ta.Counts(successes=n // 100, n=n) for n in (n_x, n_y))
        return ta.compare(*groups).left_out.get("proportion_bayes_factor", "")

    assert "so rare an outcome" in left_out(100, 5000)
    assert not left_out(2500, 2500)
