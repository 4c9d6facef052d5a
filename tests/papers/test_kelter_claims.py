import itertools
import math

import numpy as np
import pytest
from scipy import stats

from tests.support.values import DATA
from twoarm.figures.style import figure_bytes
from twoarm.files import write_csv
from twoarm.papers.kelter.example_claims import example_findings, formula_findings
from twoarm.papers.kelter.figures import PANELS, error_rate_figure
from twoarm.papers.kelter.monte_carlo import Estimate, PairedErrors, estimate, judge_estimates
from twoarm.papers.kelter.page import write_kelter_page
from twoarm.papers.kelter.rates import SCENARIOS, Rate, read_rates, select
from twoarm.papers.kelter.statements import Statement, judge_numbers, read_paper, verdict_rows
from twoarm.papers.kelter.study_claims import study_findings
from twoarm.papers.recall.data import read_recall

PAPER = read_paper(DATA / "kelter_statements.yaml")


def rate(value, replicates=5000, **design):
    fields = {"family": "normal", "step": 0, "n": 10, "procedure": "bayesian"} | design
    fields = {"pretest_alpha": None, "prior_scale": None} | fields
    return Rate(
        **fields,
        error_rate=value,
        mcse=math.sqrt(value * (1 - value) / replicates),
        replicates=replicates,
        variant=f"{fields['procedure']} {fields['pretest_alpha']}",
    )


def invented_rates(levels, replicates=5000):
    """Rates of z tests at the given level for each procedure, which no pretest changes."""
    design = itertools.product(SCENARIOS.values(), range(10, 90, 10), levels, (None, 0.05, 0.01))
    rates = []
    for (family, step), n, procedure, pretest in design:
        level = levels[procedure]
        miss = stats.norm.cdf(stats.norm.isf(level / 2) - 0.25 * step * math.sqrt(n / 2))
        place = {"family": family, "step": step, "n": n, "procedure": procedure}
        scale = 1 if procedure == "bayesian" else None
        value = miss if step else level
        rates.append(rate(value, replicates, **place, pretest_alpha=pretest, prior_scale=scale))
    return rates


@pytest.fixture
def unpaired(tmp_path):
    (tmp_path / "none.csv").write_text("scenario,n_x,n_y,variant,baseline,mcse\n")
    return PairedErrors(tmp_path / "none.csv")


def verdicts(rates, errors):
    return {
        name: found.verdict for name, found in study_findings(rates, errors, PAPER.study).items()
    }


def test_verdicts_follow_the_rates(unpaired):
    names = ["fewer_type_1", "more_type_2", "nominal_level", "half_as_large", "bayesian_t_level"]
    as_claimed = verdicts(invented_rates({"frequentist": 0.05, "bayesian": 0.022}, 10**5), unpaired)
    reversed_ = verdicts(invented_rates({"frequentist": 0.022, "bayesian": 0.05}), unpaired)
    assert {as_claimed[name] for name in names} == {"agrees"}
    assert {reversed_[name] for name in names} == {"differs"}
    assert (as_claimed["largest_type_1"], reversed_["largest_type_1"]) == (
        "within error",
        "differs",
    )
    assert set(as_claimed) == set(PAPER.study)
    assert as_claimed["mean_differences"] == "agrees"


def test_a_maximum_far_below_the_printed_one_differs(unpaired):
    rates = invented_rates({"frequentist": 0.05, "bayesian": 0.005})
    assert verdicts(rates, unpaired)["largest_type_1"] == "differs"


def test_a_claim_needs_to_hold_at_only_one_of_the_papers_scales(unpaired):
    right = invented_rates({"frequentist": 0.05, "bayesian": 0.02}, 10**5)
    wrong = [each._replace(prior_scale=0.5) for each in invented_rates({"bayesian": 0.1})]
    found = study_findings(right + wrong, unpaired, PAPER.study)["fewer_type_1"]
    assert found.verdict == "agrees"
    assert found.ours.endswith("At scale 0.5 the verdict is “differs”.")


def test_type_1_claims_are_not_held_to_sizes_that_the_paper_does_not_give(unpaired):
    rates = invented_rates({"frequentist": 0.05, "bayesian": 0.022}, 10**5)
    for size, verdict in [(40, "differs"), (50, "agrees")]:
        fallen = select(rates, step=0, n=size, procedure="bayesian")
        changed = [each._replace(error_rate=0.005) if each in fallen else each for each in rates]
        assert verdicts(changed, unpaired)["bayesian_t_level"] == verdict


def test_a_reason_that_no_computation_confirms_is_not_shown(unpaired):
    name = "normal_effect_1"
    for printed, shown in [("0.308", True), ("0.5", False)]:
        statements = PAPER.study | {
            name: PAPER.study[name].model_copy(update={"printed": [printed]})
        }
        row = verdict_rows("study", statements, study_findings([], unpaired, statements))[0]
        assert (row["verdict"], bool(row["reason"])) == ("differs", shown)


def test_few_replicates_settle_nothing(unpaired):
    found = verdicts(invented_rates({"frequentist": 0.022, "bayesian": 0.05}, 20), unpaired)
    assert found["fewer_type_1"] == found["nominal_level"] == "within error"


def test_a_true_claim_rarely_differs_by_chance():
    counts = np.random.default_rng(0).binomial(5000, 0.05, (400, 96))
    found = [
        judge_estimates("", (estimate(rate(k / 5000)) for k in run), high=0.05) for run in counts
    ]
    assert np.mean([finding.verdict == "differs" for finding in found]) < 0.02


def test_one_clear_miss_is_enough_and_is_named():
    estimates = [Estimate(0.02, 0.002, rate(0.02))] * 50 + [Estimate(0.07, 0.002, rate(0.07, n=30))]
    verdict, words, _ = judge_estimates("Rate", estimates, high=0.05)
    assert verdict == "differs"
    assert "0.070 ± 0.002 (normal, no difference, n = 30" in words


def test_paired_errors_match_those_from_the_replicates(tmp_path):
    scores = np.random.default_rng(1).random(5000)
    strict, loose = scores < 0.02, scores < 0.05
    first, second = rate(strict.mean()), rate(loose.mean(), procedure="frequentist")
    paired = np.std(1.0 * strict - loose) / math.sqrt(5000)
    row = {"scenario": "normal-0", "n_x": 10, "n_y": 10, "mcse": paired}
    write_csv([row | {"variant": second.variant, "baseline": first.variant}], tmp_path / "d.csv")
    errors = PairedErrors(tmp_path / "d.csv")
    assert errors.difference(first, second).mcse == pytest.approx(paired, rel=0.01)
    # One rule's rejections are among the other's, so their ratio is a binomial share.
    share = strict.sum() / loose.sum()
    binomial = math.sqrt(share * (1 - share) / loose.sum())
    assert errors.ratio(first, second).mcse == pytest.approx(binomial, rel=0.02)


@pytest.mark.parametrize("count", [0, 3, 20])
def test_bands_are_wilson_intervals(count):
    expected = stats.binomtest(count, 20).proportion_ci(method="wilson")
    assert rate(count / 20, 20).band() == pytest.approx(tuple(expected), abs=1e-4)


def test_rejections_become_errors_of_the_right_type(tmp_path):
    row = {"n_x": 10, "n_y": 10, "procedure": "frequentist", "rejection_rate": 0.3, "mcse": 0.1}
    row |= {"replicates": 20, "failed": 2, "variant": "t"}
    names = ["uniform-0", "uniform-2", "added"]
    write_csv([row | {"scenario": name} for name in names], tmp_path / "rates.csv")
    rates = read_rates(tmp_path / "rates.csv")
    assert [(each.error_rate, each.replicates) for each in rates] == [(0.3, 18), (0.7, 18)]


@pytest.mark.parametrize(
    "kept", [{"n": 20}, {"family": "uniform", "step": 1}, {"procedure": "frequentist"}, {"n": 0}]
)
def test_a_cut_down_study_still_gets_its_page_and_figures(kept, unpaired, tmp_path):
    rates = select(invented_rates({"frequentist": 0.05, "bayesian": 0.02}, 20), **kept)
    rows = verdict_rows("study", PAPER.study, study_findings(rates, unpaired, PAPER.study))
    write_kelter_page(rates, rows, tmp_path / "paper.html")
    assert "This run has no cells that bear on it." in (tmp_path / "paper.html").read_text()
    for number in list(PANELS)[::3]:
        assert figure_bytes(error_rate_figure(number, rates)).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("printed", "ours", "verdict"),
    [("0.65", 0.654, "agrees"), ("16.28", 16.35, "close"), ("1", 0.4, "differs")],
)
def test_printed_numbers(printed, ours, verdict):
    assert judge_numbers(Statement(section="", says="", printed=[printed]), ours).verdict == verdict


def test_the_recall_statements():
    recall = read_recall(DATA / "recall.csv")
    found = example_findings(recall, PAPER.example) | formula_findings(recall)
    assert set(found) == {*PAPER.example, *PAPER.formulas}
    # By brute-force quadrature.
    right = {"bf_default": [22.967], "bf_wide": [16.3525], "bf_rank": [11.1936]}
    for name, values in (right | {"posterior": [-0.0631, -0.2943, -0.0024]}).items():
        ours = [float(text) for text in found[name].ours.split(";")]
        assert ours == pytest.approx(values, rel=1e-4, abs=1e-4)
    assert {name for name in PAPER.formulas if found[name].verdict == "agrees"} == {
        "gonen_closed_form",
        "wang_liu_limit",
    }
    assert {
        name for name in found if found[name].verdict == "differs" and not found[name].explained
    } == {"bf_rank", "posterior"}
    assert (found["small_effect"].verdict, found["normality"].verdict) == ("differs", "agrees")
