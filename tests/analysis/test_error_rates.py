"""Simulated error rates: against SciPy on the true populations, and against what they say."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import twoarm as ta
from tests.support.projects import Project
from twoarm.analysis.error_rates import rates
from twoarm.analysis.error_rates.populations import Events
from twoarm.analysis.error_rates.trials import Trials
from twoarm.study.generate import generate
from twoarm.study.truth.verdicts import truth_of


@pytest.fixture(autouse=True)
def few_replicates(monkeypatch):
    monkeypatch.setattr(rates, "REPLICATES", (200,))


def typical(distribution, n):
    """A sample with the distribution's shape, mean and SD."""
    values = distribution.ppf((np.arange(n) + 0.5) / n)
    return distribution.mean() + distribution.std() * stats.zscore(values, ddof=1)


def rates_of(monkeypatch, keys, *samples, **options):
    """Of some methods only, and so from more replicates."""
    monkeypatch.setattr(rates, "REPLICATES", (10_000,))
    comparison = ta.compare(*samples, **options)
    for key in comparison.numbers.keys() - set(keys):
        del comparison.numbers[key]
    return rates.simulate_rates(comparison).rates


def null_data(comparison, key, replicates=2000):
    trials = Trials(comparison)
    study = ta.load_study(trials.study(replicates))
    cell = study.cell(trials.by_method[key].nulls[0], study.cells[0].n_x)
    return generate(1, cell, 0, replicates)


def test_it_recovers_the_rates_under_unequal_variances(monkeypatch):
    x, y = typical(stats.norm(5, 3), 15), typical(stats.norm(), 45)
    found = rates_of(monkeypatch, ["student", "welch"], x, y, predicted=2)
    rng = np.random.default_rng(1)
    xs, ys = rng.normal(0, 3, (20_000, 15)), rng.normal(0, 1, (20_000, 45))
    for key, pooled in (("student", True), ("welch", False)):
        for measure, shift in (("type_1_rate", 0), ("power", 2)):
            true = np.mean(stats.ttest_ind(xs + shift, ys, axis=1, equal_var=pooled).pvalue < 0.05)
            error = found[key][f"{measure}_mcse"]
            assert found[key][measure] == pytest.approx(true, abs=4 * error)
    assert found["student"]["type_1_rate"] > 0.18


@pytest.mark.parametrize("side", ["greater", "less"])
def test_it_recovers_the_lopsided_rates_of_a_skewed_sample(monkeypatch, side):
    x = typical(stats.expon(), 40)
    found = rates_of(monkeypatch, ["t_test"], x, test_value=0.3, alternative=side)["t_test"]
    many = np.random.default_rng(2).exponential(size=(40_000, 40))
    true = np.mean(stats.ttest_1samp(many, 1, axis=1, alternative=side).pvalue < 0.05)
    assert abs(true - 0.05) > 0.02
    assert found["type_1_rate"] == pytest.approx(true, abs=0.012)


def test_equivalence_is_judged_at_the_bound_and_powered_at_no_effect(monkeypatch):
    x, y = typical(stats.norm(9), 40), typical(stats.norm(), 40)
    found = rates_of(monkeypatch, ["tost"], np.exp(x), np.exp(y), units="ratio", bounds=2)["tost"]
    xs, ys = np.random.default_rng(3).normal(size=(2, 20_000, 40))
    low, high = stats.ttest_ind(xs, ys, axis=1, equal_var=False).confidence_interval(0.9)
    power = np.mean((low > -np.log(2)) & (high < np.log(2)))
    assert found["power"] == pytest.approx(power, abs=0.02)
    assert found["type_1_rate"] == pytest.approx(0.05, abs=0.01)


def test_binary_rates_are_those_of_all_possible_tables(monkeypatch):
    x, y = ta.Counts(successes=9, n=12), ta.Counts(successes=3, n=12)
    found = rates_of(monkeypatch, ["fisher"], x, y, method="fisher", predicted=0.4)["fisher"]
    counts = np.arange(13)
    rejects = np.array(
        [[stats.fisher_exact([[a, 12 - a], [b, 12 - b]])[1] < 0.05 for b in counts] for a in counts]
    )
    for measure, (p, q) in (("type_1_rate", (0.5, 0.5)), ("power", (0.7, 0.3))):
        true = stats.binom.pmf(counts, 12, p) @ rejects @ stats.binom.pmf(counts, 12, q)
        assert found[measure] == pytest.approx(true, abs=4 * found[f"{measure}_mcse"])


def test_each_method_gets_its_own_null_with_the_samples_sds_and_no_ties():
    x, y = typical(stats.lognorm(1), 12), typical(stats.norm(4, 0.5), 20)
    comparison = ta.compare(x, y, method="yuen")
    gaps = {
        "welch": lambda a, b: a.mean() - b.mean(),
        "yuen": lambda a, b: stats.trim_mean(a, 0.2) - stats.trim_mean(b, 0.2),
        "mann_whitney": lambda a, b: np.mean(a > b[: len(a)]) - 0.5,
    }
    for key in gaps:
        xs, ys = (own.ravel() for own in null_data(comparison, key, 10_000)[:2])
        assert abs(gaps[key](xs, ys)) < (0.004 if key == "mann_whitney" else 0.02)
        assert key == "welch" or xs.mean() - ys.mean() > 0.3
        assert [xs.std(), ys.std()] == pytest.approx([x.std(ddof=1), 0.5], rel=0.015)
        assert len(np.unique(xs)) == len(xs)


def test_ratings_keep_their_levels_and_ties_under_the_null_of_ranks():
    x, y = np.repeat([1, 2, 3, 4, 5], [3, 3, 4, 10, 20]), np.repeat([2, 3, 4], [10, 22, 8])
    xs, ys = null_data(ta.compare(x, y), "mann_whitney")[:2]
    assert set(np.unique([xs, ys])) <= {1, 2, 3, 4, 5}
    assert np.mean(np.sign(xs - ys)) == pytest.approx(0, abs=0.012)
    assert xs.std() > 1.5 * ys.std()


ratings = st.lists(st.integers(1, 7), min_size=8, max_size=14).filter(lambda v: len(set(v)) > 2)


@settings(max_examples=12)
@given(ratings, ratings, st.booleans(), st.sampled_from([1, 0.1]))
def test_the_engine_agrees_that_each_null_holds(x, y, paired, step):
    n = min(len(x), len(y))
    x, y = step * np.array(x[:n]), step * np.array(y[:n])
    if np.ptp(x - y) < 1e-9 or not (np.ptp(x) and np.ptp(y)):
        return
    trials = Trials(ta.compare(x, y, paired=paired))
    study = ta.load_study(trials.study(1))
    for variant, trial in zip(study.variants, trials.by_method.values(), strict=True):
        truth = truth_of(variant, study.cell(trial.nulls[0], n))
        assert truth.value == pytest.approx(variant.estimand.null, abs=1e-6)


@settings(max_examples=50)
@given(st.floats(0, 1), st.floats(-0.99, 0.99), st.none() | st.floats(0.01, 1))
def test_rates_differ_as_asked_and_stay_possible(rate, difference, discordant):
    scenario = Events([20, 20], rate, discordant).scenario(difference) | {"name": "a"}
    procedure = {"name": "a", "test": "score"}
    study = {"replicates": 1, "sizes": [20], "scenarios": [scenario], "procedures": [procedure]}
    assert ta.load_study(study).cells[0].scenario.difference == pytest.approx(difference, abs=1e-9)


X, Y = typical(stats.norm(1, 3), 15), typical(stats.norm(), 45)


def test_the_observed_effect_changes_no_rate_and_the_rates_no_conclusion():
    def compared(mean, **options):
        return ta.compare(
            ta.Summary(mean=mean, sd=3, n=15), ta.Summary(mean=0, sd=1, n=45), **options
        )

    near, far = (compared(mean, error_rates=True, primary="student") for mean in (0.1, 9))
    assert near.error_rates.rates == far.error_rates.rates
    assert far.primary == "student"
    assert far.conclusion == compared(9, primary="student").conclusion
    assert "Student's t test erred at more than 1.5 times" in far.error_rates.notes[0]
    assert "normal data only" in far.error_rates.notes[1]


def test_the_options_apply():
    options = {"alpha": 0.1, "alternative": "less", "threshold": 6, "trim": 0.1, "method": "yuen"}
    found = ta.compare(X, Y, error_rates=True, prior=ta.Normal(scale=2), **options).error_rates
    procedures = {own["name"]: own for own in found.study["procedures"]}
    assert {"alpha": 0.1, "alternative": "less", "trim": 0.1}.items() <= procedures["yuen"].items()
    prior = {"threshold": 6, "prior": "normal", "prior_scale": 2}
    assert prior.items() <= procedures["t_bayes_factor"].items()
    assert found.effect.size < 0
    assert found.rates["welch"]["power"] == pytest.approx(0.78, abs=0.1)


def test_a_saved_study_gives_the_same_rates_and_replaces_nothing(tmp_path):
    found = ta.compare(X, Y, bounds=2, error_rates=True).error_rates
    found.save(path := tmp_path / "mine.yaml")
    rows = ta.simulate(ta.load_study(path)).error_rates
    rows = {(row["procedure"], row["scenario"]): row for row in rows}
    for key, own in found.rates.items():
        column = "rejection_rate" if own["claim"] == "difference" else "null_rate"
        assert rows[key, own["null_scenario"]][column] == own["type_1_rate"]
        assert rows[key, own["power_scenario"]][column] == own["power"]
    with pytest.raises(ValueError, match="exists"):
        found.save(path)
    assert found.too_small
    assert len(found.plot().axes) == 4
    assert len(found.to_frame()) == len(found.rates)


def test_what_cannot_be_simulated_gets_a_reason():
    adjusted = ta.compare(X, Y, covariates={"age": (X**2, Y**2)}, error_rates=True)
    assert "covariates" in adjusted.error_rates.unavailable
    assert adjusted.different is not None
    replication = ta.compare(X, Y, earlier_t=2, earlier_n=[20, 20], error_rates=True).error_rates
    assert "prior" in replication.left_out["t_bayes_factor"]
    assert "welch" in replication.rates
    with pytest.raises(ValueError, match="20,000 values"):
        ta.compare(np.arange(20_001.0), error_rates=True)


def test_the_command(tmp_path):
    folder = Project(tmp_path)
    rng = np.random.default_rng(4)
    frame = {"a": rng.integers(0, 2, 80), "b": rng.integers(0, 2, 80), "arm": ["p", "<q>"] * 40}
    pd.DataFrame(frame).to_csv(tmp_path / "d.csv", index=False)
    command = "compare d.csv --value a --value b --group arm --json --save-study s.yaml"

    outcome = json.loads(folder.twoarm(*command.split(), "--html", "p.html").stdout)["outcomes"][1]
    own = outcome["error_rates"]["proportion_test"]
    assert 0.03 < own["type_1_rate"] < 0.05 + 3 * own["type_1_rate_mcse"]
    assert f"{own['power']:.1%}" in (tmp_path / "p.html").read_text()
    saved = (tmp_path / "s-2.yaml").read_text()
    assert "exists" in folder.twoarm(*command.split(), "--alpha", "0.1", check=False).stdout
    assert (tmp_path / "s-2.yaml").read_text() == saved
