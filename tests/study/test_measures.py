"""What a study measures, against closed forms, and what it does with failed replicates."""

import math

import numpy as np
import pytest
from scipy import stats

from tests.support.studies import BINARY, LOGNORMAL, NORMAL, generated, only_row, shifted
from twoarm.study.aggregate import summarise
from twoarm.study.simulate import simulate_cell


def test_power_bias_and_coverage_match_the_closed_forms(make_study):
    row = only_row(make_study(shifted(0.5), sizes=[64], replicates=20_000))
    # The noncentral t gives this power for d = 0.5 at 64 a group.
    assert row["rejection_rate"] == pytest.approx(0.8014595579, abs=3.5 * row["mcse"])
    assert row["mcse"] == pytest.approx(math.sqrt(0.8 * 0.2 / 20_000), rel=0.02)
    assert row["coverage"] == pytest.approx(0.95, abs=3.5 * row["coverage_mcse"])
    assert row["bias"] == pytest.approx(0, abs=3.5 * row["bias_mcse"])
    assert row["bias_mcse"] == pytest.approx(math.sqrt(2 / 64 / 20_000), rel=0.02)


def test_a_failed_replicate_is_counted_and_left_out(make_study):
    study = make_study({"x": NORMAL | {"loc": 1}}, replicates=5)
    estimate, se = np.array([0.8, 1.1, 1.3, 0.9, 1.4]), np.array([0.4, 0.5, np.nan, 0.4, 0.5])
    fields = {
        "statistic": estimate / se,
        "pvalue": 2 * stats.norm.sf(estimate / se),
        "estimate": estimate,
        "low": estimate - 2 * se,
        "high": estimate + 2 * se,
    }
    columns = {f"student.{name}": values for name, values in fields.items()}
    (((row,), _),) = summarise(study, lambda cell: [columns])
    assert (row["replicates"], row["failed"], row["rejection_rate"]) == (5, 1, 1)
    assert (row["relative_bias"], row["relative_bias_mcse"]) == pytest.approx((0.05, 0.1322875656))


def test_constant_ratings_fail_rather_than_being_drawn_again(make_study):
    floor = {"ratings": [0.9, 0.1]}
    study = make_study({"x": floor, "y": floor}, sizes=[4], replicates=400)
    x, y = generated(study)[:2]
    assert (
        only_row(study)["failed"] == ((np.ptp(x, axis=1) == 0) & (np.ptp(y, axis=1) == 0)).sum() > 0
    )


def test_the_measures_of_an_estimate_are_morriss(make_study):
    study = make_study(shifted(0.3), {"test": "welch"}, replicates=6000)
    x, y = generated(study)[:2]
    test, row, n = stats.ttest_ind(x, y, axis=1, equal_var=False), only_row(study), 6000
    estimate = x.mean(1) - y.mean(1)
    variance, (low, high) = (estimate / test.statistic) ** 2, test.confidence_interval()
    significant = estimate[test.pvalue < 0.05] / 0.3
    sd, model_se = estimate.std(ddof=1), math.sqrt(variance.mean())
    means = {"mse": (estimate - 0.3) ** 2, "interval_width": high - low}
    means |= {"exaggeration": abs(significant), "bias": estimate - 0.3}
    expected = {name: (own.mean(), stats.sem(own)) for name, own in means.items()}
    expected["empirical_se"] = (sd, sd / math.sqrt(2 * (n - 1)))
    expected["model_se"] = (model_se, math.sqrt(variance.var(ddof=1) / (4 * n * model_se**2)))
    expected["wrong_sign_rate"] = (np.mean(significant < 0), stats.sem(significant < 0, ddof=0))
    for name, pair in expected.items():
        assert (row[name], row[f"{name}_mcse"]) == pytest.approx(pair), name


@pytest.mark.parametrize(
    "test", ["yuen", "brunner_munzel", "hodges_lehmann", "rank_biserial", "geometric_mean_ratio"]
)
def test_each_interval_covers_its_own_estimand(make_study, test):
    scenario = {"x": LOGNORMAL | {"s": 0.5, "scale": 1.3}, "y": LOGNORMAL | {"s": 0.4}}
    row = only_row(make_study(scenario, {"test": test}, sizes=[80], replicates=3000))
    assert row["coverage"] == pytest.approx(0.95, abs=0.015)
    assert abs(row["bias"]) < 0.1 * row["empirical_se"]


def test_infinite_ratios_are_counted_and_left_out_of_the_moments(make_study):
    study = make_study(BINARY, {"test": "risk_ratio"}, replicates=1000)
    events_x, events_y = (own.sum(1) for own in generated(study)[:2])
    row, finite = only_row(study), events_x * events_y > 0
    answered = events_x + events_y > 0
    assert row["infinite_estimate_rate"] == pytest.approx(1 - finite.sum() / answered.sum())
    assert row["bias"] == pytest.approx(np.log(events_x[finite] / events_y[finite] / 2.5).mean())


def test_a_table_without_a_newer_column_leaves_only_its_measure_empty(make_study):
    study = make_study(shifted(0.3))
    (columns,) = simulate_cell(study, study.cells[0])
    del columns["student.se"]
    (((row,), _),) = summarise(study, lambda cell: [columns])
    assert row == pytest.approx(
        only_row(study) | dict.fromkeys(("model_se", "model_se_mcse"), math.nan), nan_ok=True
    )
