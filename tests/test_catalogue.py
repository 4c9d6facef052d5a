"""Every entry, through every interface, against a call of the library that is written out here."""

import json
import math
import shlex

import numpy as np
import pytest
from scipy import stats

import twoarm as ta
from tests.support.commands import compare
from twoarm import best
from twoarm.catalogue.methods import METHODS
from twoarm.study.generate import generate
from twoarm.study.simulate import regenerate

BOUND, SCALE, N = 0.6, 0.5, 14
PRIOR = ta.Normal(scale=SCALE)


def dienes(x, y, **design):
    test = ta.t_test(x, y, **design)
    return ta.estimate_bayes_factor(test.estimate, test.se, df=test.df, prior=PRIOR)


def shapiro_wilk(x, y, paired=False):
    return ta.shapiro_wilk(x - y if paired else x)


def residuals(x, y):
    centred = [sample - sample.mean(-1, keepdims=True) for sample in (x, y)]
    return ta.shapiro_wilk(np.concatenate(centred, axis=-1))


def with_options(function, **options):
    return lambda x, y, **design: function(x, y, **design, **options)


def for_pairs(function):
    return lambda x, y, paired: function(x, y)


DIRECT = {
    "welch": ta.t_test,
    "student": with_options(ta.t_test, equal_var=True),
    "paired_t": ta.t_test,
    "mann_whitney": ta.mann_whitney,
    "signed_rank": for_pairs(ta.signed_rank),
    "brunner_munzel": ta.brunner_munzel,
    "yuen": with_options(ta.yuen, trim=0.1),
    "permutation": with_options(ta.permutation_test, resamples=199),
    "raw_difference": ta.raw_difference,
    "hedges_g": ta.hedges_g,
    "rank_biserial": ta.rank_biserial,
    "hodges_lehmann": ta.hodges_lehmann,
    "t_bayes_factor": with_options(ta.t_bayes_factor, prior=PRIOR),
    "unequal_variance_bayes_factor": with_options(ta.unequal_variance_bayes_factor, prior=PRIOR),
    "rank_bayes_factor": with_options(ta.rank_bayes_factor, prior=PRIOR),
    "wang_liu_bayes_factor": ta.wang_liu_bayes_factor,
    "best": with_options(best.hdi_decision, rope=BOUND, units="d"),
    "tost": with_options(ta.tost, bounds=BOUND),
    "student_tost": with_options(ta.tost, bounds=BOUND, equal_var=True),
    "tost_correlation": for_pairs(with_options(ta.tost_correlation, bounds=BOUND)),
    "estimate_bayes_factor": dienes,
    "shapiro_wilk": shapiro_wilk,
    "shapiro_wilk_residuals": residuals,
    "levene": with_options(ta.levene, center="mean"),
    "geometric_mean_ratio": ta.geometric_mean_ratio,
    "proportion_test": ta.proportion_test,
    "boschloo": with_options(ta.proportion_test, method="boschloo"),
    "fisher": with_options(ta.proportion_test, method="fisher"),
    "score": with_options(ta.proportion_test, method="score"),
    "mcnemar": with_options(ta.proportion_test, method="mid-p"),
    "binomial": with_options(ta.proportion_test, method="binomial"),
    "risk_difference": ta.risk_difference,
    "risk_ratio": ta.risk_ratio,
    "odds_ratio": ta.odds_ratio,
    "proportion_bayes_factor": with_options(ta.proportion_bayes_factor, prior=PRIOR),
    "beta_bayes_factor": with_options(ta.proportion_bayes_factor, model="beta"),
    "tost_proportions": with_options(ta.tost_proportions, bounds=BOUND),
}
OPTIONS = {"prior": "normal", "prior_scale": SCALE, "bounds": BOUND}
OPTIONS |= {"trim": 0.1, "resamples": 199, "center": "mean"}
CASES = [(name, design == "paired") for name in METHODS for design in METHODS[name].designs]
RATE_X, RATE_Y, DISCORDANT = 0.7, 0.3, 0.5


def cases(*outcomes):
    chosen = [case for case in CASES if METHODS[case[0]].outcome in outcomes]
    return pytest.mark.parametrize(("name", "paired"), chosen)


def direct(name, paired, x, y):
    return DIRECT[name](x, y, **{"paired": True} if paired else {})


def deciding_number(result):
    return next(key for key in ("pvalue", "log_bf10", "low") if hasattr(result, key))


def own_options(name):
    return {key: value for key, value in OPTIONS.items() if key in METHODS[name].options}


def study_of(name, paired, replicates):
    """As `plan` draws its data, so that the two share their random numbers."""
    method, normal = METHODS[name], {"distribution": "norm", "standardise": True}
    scenario = {"name": "s", "x": normal | {"loc": 0.4}} | ({} if paired else {"y": normal})
    if method.estimand.name.startswith("correlation"):
        scenario |= {"x": normal, "y": normal, "paired": True, "correlation": 0.4}
    if method.outcome == "ratio":
        positive = {"distribution": "lognorm", "s": 0.4}
        scenario |= {"x": positive | {"scale": 1.2}, "y": positive}
    if method.outcome == "binary":
        rates = {"x": RATE_X, "y": RATE_Y}
        scenario |= {arm: {"distribution": "bernoulli", "p": rate} for arm, rate in rates.items()}
        scenario |= {"paired": True, "discordant": DISCORDANT} if paired else {}
    procedure = {"name": "p", "test": name, **own_options(name)}
    procedure |= {"paired": paired} if "paired" in method.options else {}
    procedure |= {"rope": BOUND, "units": "d"} if method.kind.criterion == "rope" else {}
    config = {"sizes": [N], "scenarios": [scenario], "procedures": [procedure]}
    return ta.load_study(config | {"replicates": replicates})


@cases("continuous", "ratio", "binary")
def test_a_study_stores_the_direct_calls_number(name, paired):
    study = study_of(name, paired, 5)
    replicate = regenerate(study, study.cells[0], 3)
    expected = direct(name, paired, replicate.x, replicate.y)
    number = deciding_number(expected)
    column = study.statistics[0].column(number + "_x" * METHODS[name].per_sample)
    assert replicate.statistics[column] == pytest.approx(getattr(expected, number), rel=1e-9)


def first_verdict(result, method):
    if hasattr(result, "pvalue"):
        return result.pvalue < 0.05
    if hasattr(result, "log_bf10"):
        return result.bf10 >= 3
    null = method.estimand.null
    return getattr(result, "different", (result.low > null) | (result.high < null))


@cases("binary")
def test_a_binary_plan_sums_the_direct_calls_verdicts_over_all_tables(name, paired):
    first, second = np.indices((N + 1, N + 1)).reshape(2, -1, 1)
    places, method = np.arange(N), METHODS[name]
    if paired:
        x, y = places < first, places >= N - second
        shares = (DISCORDANT + np.array([1, -1]) * (RATE_X - RATE_Y)) / 2
        possible = (first + second <= N)[:, 0]
        x, y, counts = x[possible], y[possible], np.c_[first, second, N - first - second][possible]
        weights = stats.multinomial.pmf(counts, N, [*shares, 1 - DISCORDANT])
    else:
        x, y = places < first, places < second
        weights = (stats.binom.pmf(first, N, RATE_X) * stats.binom.pmf(second, N, RATE_Y))[:, 0]
    expected = weights[first_verdict(direct(name, paired, x, y), method)].sum()
    options = own_options(name) | ({"paired": True, "discordant": DISCORDANT} if paired else {})
    goal = next(iter(method.kind.verdicts))
    planned = ta.plan(name, rate_x=RATE_X, rate_y=RATE_Y, n=N, goal=goal, **options)
    assert planned.probability == pytest.approx(expected, abs=1e-8)


@cases("ratio")
def test_a_ratios_plan_agrees_with_direct_calls(name, paired):
    sigma = math.sqrt(math.log1p(0.3**2))
    x, y = np.random.default_rng(2).lognormal(0, sigma, (2, 20_000, N))
    expected = first_verdict(direct(name, paired, 1.25 * x, y), METHODS[name]).mean()
    planned = ta.plan(name, effect=1.25, cv=0.3, n=N, paired=paired)
    assert planned.probability == pytest.approx(expected, abs=0.014)


@cases("continuous")
def test_a_plan_counts_the_direct_calls_verdicts(name, paired):
    study, method = study_of(name, paired, 100), METHODS[name]
    x, y = generate(study.seed, study.cells[0], 0, 100)[:2]
    verdicts = first_verdict(direct(name, paired, x, y), method)
    if method.per_sample and not paired:
        verdicts |= ta.shapiro_wilk(y).pvalue < 0.05
    options = own_options(name) | ({"bounds": BOUND} if method.kind.criterion == "rope" else {})
    # Giving the ratio of SDs keeps a test that may pool them from doing so.
    options |= {"paired": True} if paired else {"sd_ratio": 1}
    goal = next(iter(method.kind.verdicts))
    planned = ta.plan(name, effect=0.4, n=N, replicates=100, goal=goal, **options)
    assert planned.probability == verdicts.mean()


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("outcome", ["continuous", "ratio", "binary"])
def test_compare_gives_every_direct_call_with_its_correction_and_words(outcome, paired, tmp_path):
    rng = np.random.default_rng(7)
    x, y = rng.normal(0.3, 1, (2, N)), rng.normal(0, 1.6, (2, N))
    x, y = {"continuous": (x, y), "ratio": np.exp([x, y]), "binary": 1 * (np.array([x, y]) > 0)}[
        outcome
    ]
    rows = [
        f"{arm},{i},{a!r},{b!r}"
        for arm, sample in (("a", x), ("b", y))
        for i, (a, b) in enumerate(sample.T.tolist())
    ]
    (file := tmp_path / "data.csv").write_text("\n".join(["arm,id,u,v", *rows]))
    names = [n for n, in_pairs in CASES if (in_pairs, METHODS[n].outcome) == (paired, outcome)]
    options = {key: value for name in names for key, value in own_options(name).items()}
    options |= {"group": "arm"} | ({"units": "ratio"} if outcome == "ratio" else {})
    if outcome == "continuous":
        options |= {"predicted": SCALE, "predicted_shape": "normal"}
    options |= {"id": "id"} if paired else {}
    flags = [f"--{k.replace('_', '-')}={v}" for k, v in options.items() if k != "bounds"]
    flags += ["--bounds", f"-{BOUND}", f"{BOUND}"] * ("bounds" in options)
    flags += [f"--method={name}" for name in names]
    printed = compare(shlex.join([str(file), "--value=u", "--value=v", *flags, "--json"]))
    first, other = json.loads(printed.stdout)["outcomes"]
    comparison = ta.compare_file(file, value=["u", "v"], method=names, **options)[0]

    assert first["methods_left_out"] == {}
    for name in names:
        method, expected = METHODS[name], direct(name, paired, x[0], y[0])
        if method.kind.criterion == "rope":
            expected = best.hdi_decision(x[0], y[0], paired=paired, rope=BOUND, precise=True)
        key, number = (
            method.key + "_x" * (method.per_sample and not paired),
            deciding_number(expected),
        )
        found = first["results"][key]
        assert found[number] == pytest.approx(getattr(expected, number), rel=1e-9), name
        assert found[number] == getattr(comparison.results[key], number)
        is_corrected = number == "pvalue" and not method.estimand.is_assumption
        assert ("pvalue_holm" in found) == is_corrected, name
        if is_corrected:
            family = [found["pvalue"], other["results"][key]["pvalue"]]
            assert found["pvalue_holm"] == ta.holm(family)[0]
        # These are worded as the test that they turn out to be, or are spoken for by another.
        is_alias = name in ("student", "proportion_test", "binomial")
        if number != "low" and not method.estimand.is_assumption and not is_alias:
            assert any(method.title in sentence for sentence in first["sentences"]), name


def test_a_method_that_does_not_fit_is_refused_with_one_that_does():
    x, y = np.random.default_rng(1).normal(size=(2, 9))
    with pytest.raises(ValueError, match="needs two independent groups: use signed_rank"):
        ta.compare(x, y, paired=True, method="brunner_munzel")
    with pytest.raises(ValueError, match="Did you mean 'yuen'"):
        ta.compare(x, y, method="yeun")


def test_a_plan_takes_a_function_of_ones_own():
    own = ta.plan("scipy.stats:ttest_ind", effect=0.8, n=12, replicates=100)
    assert own.probability == ta.plan("t", effect=0.8, n=12, replicates=100).probability


@pytest.mark.parametrize(
    ("options", "prior"),
    [
        ({"prior_loc": 0.3}, ta.Cauchy(loc=0.3)),
        ({"prior_df": 3, "prior_scale": 0.1}, ta.StudentT(df=3, scale=0.1)),
        ({"prior_df": math.inf, "prior_scale": 2}, ta.Normal(scale=2)),
        ({"prior": "uniform", "prior_loc": 1, "prior_scale": 1}, ta.Uniform(low=0, high=2)),
        ({"prior": ta.Normal().truncated(-1, 2)}, ta.Normal().truncated(-1, 2)),
    ],
)
def test_compare_and_plan_read_a_prior_alike(options, prior):
    x, y = ta.Summary(mean=1, sd=2, n=20), ta.Summary(mean=0, sd=2, n=20)
    assert ta.compare(x, y, **options).results["t_bayes_factor"].prior == prior
    assert ta.plan("t_bayes_factor", effect=0.5, n=20, **options).question.effect_prior == prior


def test_an_error_names_an_option_as_its_reader_types_it():
    with pytest.raises(ValueError, match="`predicted_shape` needs `predicted`"):
        ta.compare([1, 2, 4], predicted_shape="normal")
    printed = compare("--t=2 --n=9 --predicted-shape=normal")
    assert "--predicted-shape needs --predicted" in printed.stderr
