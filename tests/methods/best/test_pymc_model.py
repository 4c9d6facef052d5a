import numpy as np
import pytest

from twoarm import best
from twoarm.papers.best.tables import agreement_rows

rng = np.random.default_rng(4)
NORMAL_GROUPS = rng.normal(101, 3, 30), rng.normal(100, 2, 25)
CASES = {
    "normal": (NORMAL_GROUPS, {}),
    "heavy tails, in units of 1e-9": (1e-9 * rng.standard_t(1.5, (2, 40)), {"version": 1}),
    "two peaks, in units of 1e9": (
        (1e9 * np.r_[rng.normal(0, 0.3, 15), rng.normal(6, 0.3, 5)], rng.normal(0, 1e9, 20)),
        {},
    ),
    "tiny": (rng.normal(size=(2, 3)), {}),
    "large": (rng.standard_t(6, (2, 5000)), {}),
    "pairs": (rng.normal(size=(2, 12)), {"paired": True}),
}


@pytest.mark.parametrize(("groups", "options"), CASES.values(), ids=CASES)
def test_both_methods_agree(groups, options):
    # Small samples mix slowly, and are cheap to draw from.
    draws = 800 if len(groups[0]) > 1000 else 2000
    sampled = best.analyze_two(*groups, draws, method="pymc", tune=400, **options)
    rows = agreement_rows(best.analyze_two(*groups, 50_000, **options), sampled)
    assert [row for row in rows if not row["agrees"]] == []
    assert "R-hat" in repr(sampled)
    assert "Normality" in sampled.model.named_vars
    assert sampled.inference_data["posterior"]["Effect size"].shape == (4, draws)
    assert (sampled.summary().ess != 4 * draws).all()


def test_a_shifted_posterior_does_not_agree():
    x, y = NORMAL_GROUPS
    rows = agreement_rows(best.analyze_two(x, y), best.analyze_two(x + 0.1, y, random_seed=1))
    apart = {row["variable"] for row in rows if not row["agrees"]}
    assert apart == {"Group 1 mean", "Difference of means", "Effect size"}


def test_a_run_that_has_not_converged_gives_no_result():
    with pytest.raises(best.ConvergenceError, match="effective sample size"):
        best.analyze_two(*NORMAL_GROUPS, 25, method="pymc", tune=100)
