"""Plans and studies read the options of sequential designs alike."""

import math

import pytest

import twoarm as ta
from tests.support.studies import NORMAL
from twoarm.planning.question import Question


def study_settings(**procedure):
    scenario = {"name": "null", "x": NORMAL, "y": NORMAL}
    config = {"replicates": 100, "sizes": [60], "scenarios": [scenario]}
    study = ta.load_study(config | {"procedures": [{"name": "a", **procedure}]})
    return [variant.settings for variant in study.variants]


@pytest.mark.parametrize(
    "looks",
    [4, "4", 4.0, [0.25, 0.5, 0.75], [0.25, 0.5, 0.75, 1], "1/4,1/2,3/4", ["1/4", 0.5, "3/4"]],
)
def test_both_take_every_form_of_looks(looks):
    (settings,) = study_settings(test="welch", looks=looks)
    assert settings["looks"] == Question(effect=0.5, looks=looks).looks == (0.25, 0.5, 0.75, 1)


@pytest.mark.parametrize(
    "looks", [0, 2.5, True, "", "1/0", "nan", [0.5, 0.5], [0, 1], [0.5, 2], 501]
)
def test_both_refuse_what_is_no_schedule(looks):
    with pytest.raises(ValueError, match="looks"):
        study_settings(test="welch", looks=looks)
    with pytest.raises(ValueError, match="looks"):
        ta.plan("t", effect=0.5, looks=looks)


def test_one_look_is_a_fixed_design_and_a_list_of_counts_is_a_sweep():
    assert ta.plan("t", effect=0.5, looks=1).n_x == 64
    assert [own["looks"] for own in study_settings(test="welch", looks=[1, 2])] == [(1,), (0.5, 1)]


@pytest.mark.parametrize("never", ["none", math.inf])
def test_both_can_rule_out_a_verdict_for_the_null(never):
    (settings,) = study_settings(test="t_bayes_factor", null_threshold=never)
    assert settings["null_threshold"] is None
    question = Question(test="t_bayes_factor", effect=0.5, null_threshold=never)
    assert question.verdicts == ("difference",)


def test_a_plan_takes_a_futility_limit_for_each_look():
    options = {"effect": 0.3, "n": 150, "looks": 3, "alternative": "greater"}
    exact = ta.plan("t", futility="0,1.2", **options)
    simulated = ta.plan("t", futility=[0, 1.2], replicates=10_000, **options)
    assert [row["futility_z"] for row in exact.boundaries] == [0, 1.2, None]
    for ours, drawn in zip(exact.boundaries, simulated.boundaries, strict=True):
        assert ours["futility"] == pytest.approx(drawn["futility"], abs=0.015)
    with pytest.raises(ValueError, match="each of the 2 interim looks"):
        ta.plan("t", futility=[0, 0, 0], **options)
