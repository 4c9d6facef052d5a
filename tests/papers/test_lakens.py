"""The examples of Lakens et al., from the summaries in data/ to the page."""

import pytest

import twoarm as ta
from tests.support.values import DATA
from twoarm.analysis.equivalence import equivalence_curves
from twoarm.figures.equivalence import equivalence_figure
from twoarm.files import read_csv
from twoarm.papers.lakens.checks import AGREES, EXPLAINED, UNEXPLAINED, beside_printed
from twoarm.papers.lakens.examples import EXAMPLES, recompute
from twoarm.papers.lakens.inputs import Summaries
from twoarm.validation import load_yaml

GIVEN = load_yaml(Summaries, DATA / "lakens_summaries.yaml")
PRINTED = read_csv(DATA / "lakens_printed.csv", text=["example", "printed"])

# Computed apart from this package, by closed forms and adaptive quadrature, to six digits.
REFERENCE = {
    "1": {
        "nhst_t": 0.349442,
        "df": 62,
        "nhst_p": 0.727941,
        "cohens_d": 0.0873606,
        "nhst_t_from_text_inputs": 0.471405,
        "critical_t": 1.9921,
        "critical_d": 0.454081,
        "raw_bound": 0.0883622,
        "tost_t_lower": 2.16576,
        "tost_p_lower": 0.017092,
        "tost_t_upper": -1.46688,
        "tost_p_upper": 0.0737315,
        "ci90_low": -0.0642342,
        "ci90_high": 0.0982342,
        "ci95_low": -0.0802479,
        "ci95_high": 0.114248,
        "B_vague": 0.13137,
        "inverse_B_vague": 7.61207,
        "rr_vague_lower": 0.189991,
        "rr_vague_lower_as_computed": 0.14689,
        "B_informed": 0.416767,
        "rr_informed_upper": 0.104995,
        "rr_informed_upper_as_computed": 0.189991,
        "B_vague_footnote": 0.0753769,
        "footnote_ratio": 5.52911,
        "d_33_percent_power": 0.350811,
    },
    "2": {
        "raw_bound": 0.545455,
        "prior_scale": 1.21212,
        "alpha": 0.0166667,
        "ci_level_percent": 96.6667,
    },
    "2a": {
        "tost_t": -4.88067,
        "df": 1791.71,
        "tost_p": 5.75505e-07,
        "ci96.67_low": -0.166192,
        "ci96.67_high": 0.266192,
        "B": 0.129823,
        "inverse_B": 7.70278,
        "rr_lower": 0.457054,
        "B_two_sided": 0.0943218,
        "rr_two_sided_lower": 0.324674,
    },
    "2b": {
        "tost_t": 3.29882,
        "df": 904.224,
        "tost_p": 0.000504412,
        "ci96.67_low": -0.409034,
        "ci96.67_high": 0.0890343,
        "B": 0.444672,
        "B_as_computed": 0.375495,
        "rr_upper": 1.6245,
        "rr_upper_as_computed": 1.36826,
        "B_two_sided": 0.24342,
        "B_two_sided_as_computed": 0.217231,
        "rr_two_sided_lower": 0.873002,
        "rr_two_sided_lower_as_computed": 0.771112,
    },
    "2c": {
        "tost_t": 3.2955,
        "df": 1246.34,
        "tost_p": 0.000505063,
        "ci96.67_low": -0.391504,
        "ci96.67_high": 0.171504,
        "B": 0.243477,
        "B_as_computed": 0.246335,
        "inverse_B": 4.10717,
        "rr_lower": 0.874503,
        "rr_lower_as_computed": 0.883395,
        "B_two_sided": 0.152946,
        "B_two_sided_as_computed": 0.161195,
        "rr_two_sided_lower": 0.533522,
        "rr_two_sided_lower_as_computed": 0.561474,
    },
    "3": {
        "nhst_p_r0.14": 0.0388876,
        "nhst_p_r0.12": 0.0770631,
        "slope_prior": 0.186667,
        "slope_observed": 0.2,
        "slope_se": 0.113118,
        "B": 2.97907,
        "rr_upper": 3.05169,
        "B_unrounded": 3.0392,
        "rr_unrounded_first_crossing": 0.148886,
        "rr_unrounded_second_crossing": 0.208087,
        "rr_unrounded_third_crossing": 3.10602,
        "B_fisher_scale": 2.91891,
        "tost_z_upper": -0.29831,
        "tost_p_upper": 0.382733,
        "tost_z_lower": 3.83444,
        "ci90_low": 0.00840274,
        "ci90_high": 0.228645,
        "n_for_80_percent_power": 14941,
    },
    "4": {
        "sd_difference_young": 0.089666,
        "sd_difference_old": 0.0657267,
        "prior_scale": 0.04,
        "raw_bound": 0.0388482,
        "ci90_low": -0.0328171,
        "ci90_high": 0.0328171,
        "tost_t_upper": -1.97668,
        "tost_p": 0.026265,
        "B": 0.441555,
        "rr_upper": 0.0557354,
    },
    "design": {
        "tost_n_per_group": 136,
        "bayes_N_for_H1": 82,
        "B_at_82": 3.02122,
        "bayes_N_for_H0": 209,
        "inverse_B_at_207": 2.9933,
    },
}


@pytest.fixture(scope="module")
def recomputed():
    return recompute(GIVEN)


@pytest.fixture(scope="module")
def rows(recomputed):
    return {
        (row["example"], row["quantity"]): row for row in beside_printed(recomputed[0], PRINTED)
    }


@pytest.mark.parametrize(
    ("example", "quantity"),
    [(example, name) for example in REFERENCE for name in REFERENCE[example]],
)
def test_each_value_to_five_digits(rows, example, quantity):
    expected = REFERENCE[example][quantity]
    assert rows[example, quantity]["recomputed"] == pytest.approx(expected, rel=5e-6, abs=0)


@pytest.mark.parametrize(
    ("key", "summed"),
    [
        (("1", "B_vague_footnote"), 0.073533),
        (("2a", "B"), 0.128074),
        (("2a", "rr_lower"), 0.334085),
        (("2b", "B"), 0.374230),
        (("2c", "rr_lower"), 0.333939),
    ],
)
def test_replays_match_a_separate_copy_of_the_authors_sum(rows, key, summed):
    assert rows[key]["replayed"] == pytest.approx(summed, rel=1e-4)
    assert rows[key]["verdict"] == EXPLAINED


def test_verdicts_follow_the_printed_value(recomputed):
    def verdict(quantity, printed):
        entry = {"example": "2b", "quantity": quantity, "printed": printed, "source": "paper"}
        (row,) = (row for row in beside_printed(recomputed[0], [entry]) if row["verdict"])
        return row["verdict"]

    assert [verdict("B", b) for b in ("0.44", "0.37", "0.51")] == [AGREES, EXPLAINED, UNEXPLAINED]
    assert verdict("df", "900") == verdict("rr_upper", "1.2") == UNEXPLAINED
    with pytest.raises(ValueError, match="nothing is recomputed"):
        verdict("tost_f", "1")


def test_conclusions(recomputed):
    found = {(row["case"], row["prior"].split(",")[0]): row for row in recomputed[1]}
    assert found["2b: ages 70–79 and 80+", "half-normal"]["supports"] == "inconclusive"
    assert found["2b: ages 70–79 and 80+", "normal"]["supports"] == "H0"
    assert found["3: inputs rounded", "half-normal"]["supports"] == "inconclusive"
    assert found["3: not rounded", "half-normal"]["robust_for"] == "0.149 to 0.208"
    assert found["4: interaction", "half-normal"]["tost_outcome"] == "equivalent, not different"


@pytest.mark.parametrize(
    ("number", "key"),
    [(3, ("1", "B_informed")), (4, ("2a", "B")), (5, ("3", "B")), (6, ("4", "B"))],
)
def test_the_figures_dots_are_in_the_ratio_of_b(number, key):
    shown = EXAMPLES[number](GIVEN).figure
    assert shown.at_zero[0] / shown.at_zero[1] == pytest.approx(REFERENCE[key[0]][key[1]], rel=1e-5)
    assert shown.effects[shown.curves["likelihood"].argmax()] == pytest.approx(
        shown.estimate, abs=1e-9
    )


def test_the_figure_works_with_tost_alone_and_one_bound():
    result = ta.tost(ta.Summary(mean=0.1, sd=1, n=50), bounds=(-0.3, float("inf")))
    shown = equivalence_curves(result.estimate, result.se, tost=result)
    (ax,) = equivalence_figure(shown).axes
    drawn = {line.get_label(): tuple(line.get_xdata()) for line in ax.lines}
    assert drawn["Equivalence bounds"] == (-0.3, -0.3)
    assert drawn["90% CI"] == result.interval


def test_no_size_supports_an_effect_on_the_wrong_side():
    with pytest.raises(ValueError, match="more than"):
        ta.bayes_factor_sample_size(
            -1, earlier_se=1, earlier_n=50, prior=ta.Normal(scale=1), alternative="greater"
        )
