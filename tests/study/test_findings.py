import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import stats

from tests.support.studies import BOTH_T_TESTS, NORMAL, results_of
from twoarm.study import views
from twoarm.study.findings.judging import marked, standings
from twoarm.study.findings.names import Names
from twoarm.study.findings.summary import failures, findings, opening
from twoarm.study.results import Results
from twoarm.study.simulate import simulate

TYPE_ONE = views.FALSE_POSITIVES


def with_rates(study, rates):
    """The study's results, had its type I rates been these."""
    rows = simulate(study).error_rates
    return Results(study, [row | {"rejection_rate": r} for row, r in zip(rows, rates, strict=True)])


def test_an_excess_is_named_with_its_cell(make_study):
    wide = {"x": NORMAL | {"scale": 3}}
    results = results_of(
        make_study(wide, procedures=BOTH_T_TESTS, sizes=[[10, 40]], replicates=4000)
    )
    assert findings(results)[TYPE_ONE] == (
        f"The type I error rate reached {results.rates[0].row['rejection_rate']:.1%}, for pooled "
        "in “s” at n = 10 + 40; pooled exceeded its level, and Welch kept its level."
    )


@pytest.mark.parametrize(
    ("rate", "replicates", "standing"),
    [
        (0.0865, 2000, "exceeded"),
        (0.05, 2000, "kept"),
        (0.08, 100, "unclear"),
        (0.0, 20, "unclear"),
        (0.057, 20000, "exceeded"),
    ],
)
def test_a_level_is_kept_only_if_the_replicates_show_it(make_study, rate, replicates, standing):
    results = with_rates(make_study(replicates=replicates), [rate])
    assert list(standings(results, TYPE_ONE).values()) == [standing]
    assert ("kept its level" in findings(results)[TYPE_ONE]) == (standing == "kept")


def test_marks_follow_the_binomial_test_with_bonferronis_correction(make_study):
    counts = range(55, 95)
    study = make_study(sizes=list(range(5, 45)), replicates=1000)
    found = marked(with_rates(study, [count / 1000 for count in counts]), TYPE_ONE)
    expected = [stats.binom.sf(count - 1, 1000, 0.05) < 0.01 / 40 for count in counts]
    assert 0 < sum(expected) < 40
    assert [(cell, study.variants[0]) in found for cell in study.cells] == expected


@pytest.mark.parametrize(
    ("x", "test"),
    [
        (NORMAL | {"scale": 3}, "levene"),
        ({"distribution": "expon", "standardise": True}, "brunner_munzel"),
    ],
)
def test_equal_means_make_no_type_one_error_of_another_question(make_study, x, test):
    found = findings(results_of(make_study({"x": x}, {"test": test}, sizes=[50])))
    assert TYPE_ONE not in found
    assert views.POWER in found


def test_the_wrong_side_is_no_power(make_study):
    grid = {"grid": {"x.loc": [-0.8, 0.8]}}
    results = results_of(make_study(grid, {"alternative": "greater"}, sizes=[20]))
    right_side = results.rates[1].row["rejection_rate"]
    assert findings(results)[views.POWER].startswith(f"Power was {right_side:.1%} for p in")


def test_equivalence_is_right_inside_the_margin_and_wrong_on_it(make_study):
    procedures = [
        {"name": "TOST", "test": "tost", "bounds": 0.3},
        {"name": "interval", "test": "t_bayes_factor", "null_interval": 0.3},
    ]
    grid = {"grid": {"x.loc": [0.1, 0.3]}}
    results = results_of(make_study(grid, procedures=procedures, sizes=[200], replicates=1500))
    found = findings(results)
    assert opening(results, found)[0] is views.FALSE_SUPPORT
    assert found[views.FALSE_SUPPORT] == (
        f"Wrong support for no effect reached {results.rates[3].row['null_rate']:.1%}, for "
        "interval in “s, effect 0.3” at n = 200 + 200; TOST kept its level."
    )
    assert marked(results, views.NULL_SUPPORT) == {results.rates[3][:2]}


@pytest.mark.parametrize(("level", "standing"), [({"level": 0.05}, "kept"), ({}, "exceeded")])
def test_a_sequential_design_is_held_to_its_overall_level(make_study, level, standing):
    pocock = {"look_every": 47, "alpha": 0.0294} | level
    results = results_of(make_study(procedure=pocock, sizes=[94], replicates=4000))
    assert list(standings(results, TYPE_ONE).values()) == [standing]


def test_only_a_bias_beyond_its_error_is_a_finding(make_study):
    shifted = {"x": NORMAL | {"loc": 0.4}}
    fixed = results_of(make_study(shifted, sizes=list(range(10, 40)), replicates=500))
    stopped = results_of(make_study(shifted, {"look_every": 5}, sizes=[60], replicates=1000))
    assert not {views.BIAS, views.COVERAGE} & findings(fixed).keys()
    assert f"bias was {stopped.rates[0].row['bias']:.2g} (" in findings(stopped)[views.BIAS]


def test_a_difference_in_calibrated_power_has_the_right_sign(make_study):
    heavy = {"distribution": "t", "df": 1.5}
    procedures = [
        {"name": "ranks", "test": "mann_whitney"},
        {"name": "t", "test": "student", "calibrate_to": "ranks"},
    ]
    scenario = {"x": heavy | {"loc": 1}, "y": heavy}
    results = results_of(make_study(scenario, procedures=procedures, sizes=[30], replicates=3000))
    ranks, t = (entry.row["rejection_rate"] for entry in results.rates)
    assert f"ranks minus t was +{100 * (ranks - t):.1f} perc" in findings(results)[views.CONTRASTS]


def test_one_sample_has_one_size(make_study):
    results = results_of(
        make_study({"y": None}, {"test": "paired_t", "look_every": 10}, sizes=[30])
    )
    share = results.rates[0].row["mean_n"] / 30
    words = findings(results)[views.SAMPLE_SIZE]
    assert "at n = 30," in words
    assert f"was {share:.1%}" in words


def test_a_study_with_no_answers_says_so(make_study):
    constant = {"ratings": [1, 0]}
    results = results_of(make_study({"x": constant, "y": constant}))
    assert not findings(results)
    assert "at most 100 of 100" in failures(results)


PROCEDURES = [
    {"name": "A", "test": "student"},
    {"name": "B", "test": "welch", "alternative": "less", "alpha": [0.05, 0.2]},
    {"name": "C", "test": "tost", "bounds": 0.5},
    {"name": "D", "test": "student", "look_every": 4},
    {"name": "E", "test": "levene"},
    {"name": "F", "test": "wang_liu_bayes_factor"},
]


@settings(max_examples=20, suppress_health_check=list(HealthCheck))
@given(
    procedures=st.lists(st.sampled_from(PROCEDURES), min_size=1, unique_by=lambda own: own["name"]),
    effects=st.lists(st.sampled_from([-0.7, 0, 0.2, 0.5]), min_size=1, unique=True),
    scale=st.sampled_from([1, 3]),
    replicates=st.sampled_from([1, 30, 1500]),
)
def test_the_sentences_of_random_studies_are_true(
    make_study, procedures, effects, scale, replicates
):
    scenario = {"x": NORMAL | {"scale": scale}, "grid": {"x.loc": effects}}
    study = make_study(scenario, procedures=procedures, sizes=[[9, 30], 20], replicates=replicates)
    results = results_of(study)
    found, names = findings(results), results.names

    def is_null(entry):
        effect = entry.row["x.loc"]
        rules = {"B": effect >= 0, "C": abs(effect) < 0.5, "E": scale == 1}
        return rules.get(entry.variant.procedure, effect == 0)

    testing = [entry for entry in results.rates if entry.variant.procedure != "C"]
    wrong = {
        TYPE_ONE: [entry for entry in testing if is_null(entry)],
        views.FALSE_SUPPORT: [
            e for e in results.rates if e.variant.procedure in "CF" and not is_null(e)
        ],
    }
    for view, entries in wrong.items():
        assert (view in found) == bool(entries)
        if top := max((entry.row[view.measure] for entry in entries), default=0):
            named = (e for e in entries if e.row[view.measure] == top)
            assert any(
                f"{top:.1%}, for {names.variant[e.variant]} in {names.cell(e.cell)}" in found[view]
                for e in named
            )
        for variant, standing in standings(results, view).items():
            most = max(entry.row[view.measure] for entry in entries if entry.variant is variant)
            ratio = most / variant.settings["alpha"]
            assert {"kept": ratio < 1.5, "exceeded": ratio > 1, "unclear": True}[standing]
    shared = [c for c in study.cells if not any(is_null(e) for e in testing if e.cell is c)]
    if shared and len(variants := {entry.variant for entry in testing}) > 1:
        means = [
            np.mean(
                [e.row["rejection_rate"] for e in testing if e.variant is v and e.cell in shared]
            )
            for v in variants
        ]
        quoted = [float(own) / 100 for own in re.findall(r"([\d.]+)%", found[views.POWER])]
        assert [quoted[0], quoted[-1]] == pytest.approx([min(means), max(means)], abs=6e-4)
    assert not re.search(r"x\.loc|\w=|_|nan", " ".join(found.values()))


@pytest.mark.parametrize(
    ("scenario", "name"),
    [
        ({"grid": {"x.loc": [0.6]}}, "s, effect 0.6"),
        ({"grid": {"y.loc": [0.6]}, "label": "Shift"}, "Shift, location of y = 0.6"),
        ({"y": NORMAL | {"loc": 1}, "grid": {"x.loc": [0.6]}}, "s, location of x = 0.6"),
        ({"grid": {"x.scale, y.scale": [2]}}, "s, scale 2"),
        ({"grid": {"x.loc": [0.12341, 0.12342]}}, "s, effect 0.12341"),
    ],
)
def test_a_scenario_is_named_in_true_words(make_study, scenario, name):
    assert next(iter(Names(make_study(scenario)).scenario.values())) == name


def test_a_variant_is_named_in_words(make_study):
    study = make_study(procedure={"label": "t test", "look_every": [None, 5]})
    assert list(Names(study).variant.values()) == ["t test (one look)", "t test (a look every 5)"]


def test_a_rate_within_a_branch_is_judged_by_that_branchs_replicates(make_study):
    skewed = {"distribution": "expon"}
    two_stage = {"pretest": "shapiro_wilk", "otherwise": "mann_whitney"}
    study = make_study({"x": skewed, "y": skewed}, two_stage, replicates=1000)
    passed, (row,) = views.BRANCH_ERRORS[0], simulate(study).error_rates
    for switched, is_finding in [(0.99, False), (0.5, True)]:
        rows = [row | {"otherwise_rate": switched, "test_rejection_rate": 0.2}]
        assert (passed in findings(Results(study, rows))) == is_finding


def test_non_inferiority_is_not_called_no_effect(make_study):
    better = {"x": NORMAL | {"loc": 1}}
    found = findings(results_of(make_study(better, {"test": "tost", "bounds": {"low": -0.3}})))
    assert "right support for non-inferiority" in found[views.RIGHT_SUPPORT]


def test_a_highest_rate_that_chance_explains_is_called_so(make_study):
    words = findings(with_rates(make_study(), [0.08]))[TYPE_ONE]
    assert "8.0%, for p in “s” at n = 10 + 10, which is within Monte Carlo error of 5%" in words
