"""Cutoffs that are found by simulation, and the error that they add."""

import math

import numpy as np
import pytest

from tests.support.studies import BINARY, LOGNORMAL, NORMAL, generated, only_row, shifted
from twoarm.study.generate import generate
from twoarm.study.simulate import simulate


def test_five_calibrated_looks_find_pococks_level(make_study):
    procedure = {"look_every": 30, "calibrate_to": 0.05}
    row = only_row(make_study(procedure=procedure, sizes=[150], replicates=20_000))
    # Pocock's nominal level for five looks at an overall 5%.
    assert row["cutoff"] == pytest.approx(0.0158, abs=0.002)
    assert row["rejection_rate"] == pytest.approx(0.05, abs=3.5 * row["mcse"])


def test_calibration_uses_other_replicates_and_is_exact_for_a_discrete_test(make_study):
    procedure = {"test": "mann_whitney", "calibrate_to": 0.05}
    study = make_study(procedure=procedure, sizes=[4], replicates=40_000)
    assert not np.isin(generate(1, study.cells[0].calibration, 0, 50)[0], generated(study)[0]).any()
    row = only_row(study)
    # At 4 + 4 the attainable levels are 2/70 and 4/70.
    assert row["cutoff"] == pytest.approx(4 / 70)
    assert row["rejection_rate"] == pytest.approx(0.05, abs=3.5 * row["mcse"])


def test_a_t_test_matched_to_the_t_bayes_factor_has_its_power(make_study):
    procedures = [
        {"name": "bayes", "test": "t_bayes_factor", "threshold": [3, 10]},
        {"name": "t", "test": "student", "calibrate_to": "bayes"},
    ]
    rates, _ = simulate(
        make_study(shifted(0.5), procedures=procedures, sizes=[30], replicates=20_000)
    )
    for bayes, matched in zip(rates[:2], rates[2:], strict=True):
        assert matched["threshold"] == bayes["threshold"]
        assert matched["rejection_rate"] == pytest.approx(bayes["rejection_rate"], abs=0.006)


def test_calibrated_errors_match_the_spread_over_seeds(make_study):
    procedures = [
        {"name": "t", "test": "student", "calibrate_to": 0.05},
        {"name": "yuen", "test": "yuen", "calibrate_to": 0.05},
    ]
    keys = {"procedures": procedures, "sizes": [30], "replicates": 2000}
    runs = [simulate(make_study(shifted(0.5), seed=seed, **keys)) for seed in range(80)]
    for table, measure in enumerate(["rejection_rate", "difference"]):
        values, errors = np.array(
            [(run[table][0][measure], run[table][0]["mcse"]) for run in runs]
        ).T
        assert errors.mean() == pytest.approx(values.std(ddof=1), rel=0.25)
    # The binomial error alone is at most this, and would miss the cutoff's share.
    assert all(run.error_rates[0]["mcse"] > 1.1 * math.sqrt(0.25 / 2000) for run in runs)


@pytest.mark.parametrize(
    ("scenario", "procedure"),
    [
        ({"x": NORMAL | {"loc": 0.6, "scale": 2}, "y": NORMAL | {"scale": 2}}, {"units": "d"}),
        (shifted(0.3) | {"y": None}, {"paired": True}),
        (shifted(0.3) | {"paired": True, "correlation": 0.5}, {"paired": True, "units": "d"}),
        ({"x": LOGNORMAL | {"scale": 1.1}, "y": LOGNORMAL}, {"units": "ratio", "bounds": 1.1}),
        (BINARY, {"test": "tost_proportions"}),
        (
            {"x": NORMAL | {"loc": 0.24}, "baseline_correlation": 0.6},
            {"units": "d", "use_baseline": "adjust"},
        ),
        (shifted(0.3), {"test": "t_bayes_factor", "bounds": None, "null_interval": 0.3}),
    ],
)
def test_calibration_at_the_margin_holds_on_fresh_data(make_study, scenario, procedure):
    given = {
        "test": "tost",
        "bounds": 0.3,
        "calibrate_to": 0.1,
        "calibrate_at": "margin",
    } | procedure
    procedure = {name: value for name, value in given.items() if value}
    row = only_row(make_study(scenario, procedure, sizes=[20], replicates=10_000))
    assert (row["right_verdict"], row["nominal_level"], row["rejection_rate"]) == (
        "difference",
        0.1,
        0,
    )
    assert row["error_rate"] == pytest.approx(0.1, abs=3.5 * row["error_rate_mcse"])
    assert row["error_rate_mcse"] == pytest.approx(math.sqrt(2 * 0.09 / 10_000), rel=0.2)
