import numpy as np
import pandas as pd
import pytest
from scipy import stats

import twoarm as ta
from tests.support.studies import generated, only_row, shifted
from twoarm.study.config import procedures
from twoarm.study.generate import generate


@pytest.mark.parametrize(
    ("spending", "side", "futility"),
    [("obrien-fleming", "greater", 0.3), ("pocock", "two-sided", [[0.2, 0.8]])],
)
def test_rates_at_each_look_are_the_exact_crossing_probabilities(
    make_study, spending, side, futility
):
    design = {"looks": [0.3, 0.6], "spending": spending, "alternative": side, "futility": futility}
    study = make_study(shifted(0.25), design, sizes=[200], replicates=20_000)
    results = ta.simulate(study)
    bounds = ta.spending_bounds([0.3, 0.6, 1], spending=spending, alternative=side)
    exact = bounds.crossing_probabilities(2.5, futility=np.squeeze(futility))
    assert [row["n_x_at_look"] for row in results.looks] == [60, 120, 200]
    expected = {"rejection_rate": exact.efficacy + exact.opposite, "stopping_rate": exact.stopping}
    for name, rates in (expected | {"futility_rate": exact.futility}).items():
        assert [row[name] for row in results.looks] == pytest.approx(rates, abs=0.012)
    (row,) = results.error_rates
    assert row["mean_n_x"] == pytest.approx(200 * exact.expected_information, abs=1.5)
    assert results.looks[-1]["cumulative_rejection_rate"] == row["rejection_rate"]


def test_spending_keeps_the_level_of_a_rank_test_and_of_tost(make_study):
    design = {"looks": 4, "spending": [None, "pocock"]}
    keys = {"sizes": [120], "replicates": 10_000}
    ranks = make_study(procedure={"test": "brunner_munzel", **design}, **keys)
    tost = make_study(shifted(0.25), {"test": "tost", "bounds": {"high": 0.25}, **design}, **keys)
    for study in (ranks, tost):
        naive, spent = ta.simulate(study).error_rates
        assert naive["error_rate"] > 0.1
        assert spent["error_rate"] == pytest.approx(spent["nominal_level"], abs=0.007)


def test_a_planned_tost_has_the_exact_power_of_its_one_sided_design(make_study):
    procedure = {"test": "tost", "bounds": {"low": -0.05}, "looks": 4, "spending": "obrien-fleming"}
    (row,) = ta.simulate(
        make_study(shifted(0.25), procedure, sizes=[200], replicates=10_000)
    ).error_rates
    bounds = ta.spending_bounds([0.25, 0.5, 0.75, 1], alternative="greater")
    assert row["null_rate"] == pytest.approx(bounds.crossing_probabilities(3).power, abs=0.01)


def test_unequal_thresholds_and_the_sizes_at_stopping_match_a_loop(make_study):
    procedure = {"test": "t_bayes_factor", "look_every": 5, "threshold": 6}
    study = make_study(shifted(0.25), procedure | {"null_threshold": [2, None]}, sizes=[[40, 80]])
    x, y = generate(1, study.cells[0], 0, 100)[:2]
    looks = np.arange(5, 41, 5)
    factors = np.array([ta.t_bayes_factor(x[:, :n], y[:, : 2 * n]).bf10 for n in looks])
    for row, lowest in zip(ta.simulate(study).error_rates, (0.5, 0), strict=True):
        stops = (factors >= 6) | (factors <= lowest) | (looks == 40)[:, None]
        sizes, last = looks[stops.argmax(0)], factors[stops.argmax(0), np.arange(100)]
        assert row["rejection_rate"] == np.mean(last >= 6)
        assert (row["null_rate"] or 0) == np.mean(last <= lowest)
        assert (row["mean_n_x"], row["mean_n"]) == pytest.approx((sizes.mean(), 3 * sizes.mean()))
        assert row["mean_n_x_mcse"] == pytest.approx(stats.sem(sizes))
        for percent in (50, 80, 90, 95):
            assert row[f"n_x_q{percent}"] == np.percentile(sizes, percent, method="inverted_cdf")


@pytest.mark.parametrize(
    "procedure",
    [
        {"test": "t_bayes_factor", "threshold": 5, "null_threshold": [3, None]},
        {"test": "t_bayes_factor", "alternative": "greater", "paired": True},
        {"test": "t_bayes_factor", "null_interval": 0.2, "threshold": 6},
        {"test": "student", "spending": "pocock", "futility": 0.02},
        {"test": "welch", "alternative": "less", "units": "ratio", "use_baseline": "change"},
        {"test": "welch", "use_baseline": "adjust"},
        {"test": "tost", "bounds": 0.5},
        {"test": "mann_whitney"},
    ],
)
def test_keeping_only_the_look_that_stops_gives_the_same_tables(make_study, monkeypatch, procedure):
    positive = {"distribution": "lognorm", "s": 0.5}
    scenario = {"x": positive | {"scale": 1.1}, "y": positive, "baseline_correlation": 0.4}
    procedure = procedure | {"look_every": 1, "first_look": 4}
    sizes = [45] if procedure.get("paired") else [[45, 70], [20, 20]]
    singly = make_study(scenario, procedure, sizes=sizes, replicates=300)
    monkeypatch.setattr(procedures, "MAX_STORED_LOOKS", 5)
    monkeypatch.setattr(procedures, "_FEW_LOOKS", 5)
    followed = make_study(scenario, procedure, sizes=sizes, replicates=300)
    assert len(followed.statistics) <= 2 < len(singly.statistics)
    expected, found = ta.simulate(singly), ta.simulate(followed)
    assert found.looks == expected.looks
    pd.testing.assert_frame_equal(
        *(pd.DataFrame(own.error_rates) for own in (found, expected)), rtol=1e-8
    )


def test_a_bayes_factor_that_stops_only_for_h1_keeps_its_level_over_thousands_of_looks(make_study):
    anytime = {"test": "t_bayes_factor", "threshold": 20, "null_threshold": None}
    both = [
        {"name": "anytime", "look_every": 1, **anytime},
        {"name": "t", "test": "student", "look_every": 1},
    ]
    study = make_study(procedures=both, sizes=[2000], replicates=1500)
    assert sum(len(own.method.fields) for own in study.statistics) < 10
    bayes, naive = ta.simulate(study).error_rates
    assert 0.02 < bayes["rejection_rate"] < 0.05 < 0.5 < naive["rejection_rate"]


def test_one_sample_counts_once_for_a_users_test(make_study, plug_in):
    procedure = {"test": plug_in("def f(x, y): return 0.5"), "look_every": 10}
    study = make_study({"y": None}, procedure, sizes=[30], replicates=5)
    (row,) = ta.simulate(study).error_rates
    assert (row["mean_n"], row["mean_n_x"], study.cells[0].size_label) == (30, 30, "30")


def test_optional_stopping_matches_a_loop(make_study):
    procedure = {"test": "t_bayes_factor", "threshold": 2.5, "first_look": 6, "look_every": 8}
    study = make_study(shifted(0.5), procedure, sizes=[[25, 50]])
    ends = []
    for x, y in zip(*generated(study)[:2], strict=True):
        for n in (6, 14, 22, 25):
            factor = ta.t_bayes_factor(x[:n], y[: 2 * n]).bf10
            if not 1 / 2.5 < factor < 2.5:
                break
        ends.append((factor >= 2.5, factor <= 1 / 2.5, 3 * n))
    row = only_row(study)
    measured = [row["rejection_rate"], row["null_rate"], row["mean_n"]]
    assert measured == pytest.approx(np.mean(ends, axis=0))
