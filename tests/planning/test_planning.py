import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import twoarm as ta


def test_known_answers():
    # The powers are those of SciPy's noncentral t.
    found = ta.plan("t", effect=0.5, power=0.8)
    assert (found.n_x, found.n_y, found.exact, found.mcse) == (64, 64, True, 0)
    assert found.probability == pytest.approx(0.8014595579, rel=1e-9)
    assert ta.plan("t", effect=0.5, n=63).probability == pytest.approx(0.7951683381, rel=1e-9)
    assert ta.plan("tost", bounds=0.4, power=0.9).n_x == 136
    assert ta.plan("t", effect=0.5, paired=True).n_x == 34
    assert repr(ta.plan("t", effect=-0.5, ratio=2)).endswith("(n = 48 + 96)")


def test_an_uncertain_effect_averages_the_power():
    critical = stats.t.isf(0.05, 98)
    expected = integrate.quad(
        lambda d: stats.nct.sf(critical, 98, 5 * d) * stats.norm.pdf(d, 0.4, 0.15), -0.6, 1.4
    )[0]
    found = ta.plan("t", effect=0.4, effect_sd=0.15, n=50, alternative="greater")
    assert found.probability == pytest.approx(expected, abs=1e-8)


@given(
    st.sampled_from(["t", "welch", "t_bayes_factor"]),
    st.floats(0.01, 1),
    st.floats(0.5, 0.99),
    st.floats(0.3, 3),
)
def test_an_exact_size_is_the_smallest_that_reaches_the_target(test, effect, power, ratio):
    found = ta.plan(test, effect=effect, power=power, ratio=ratio)
    smaller = ta.plan(test, effect=effect, n=found.n_x - 1, ratio=ratio)
    assert smaller.probability < power <= found.probability


@pytest.mark.parametrize(
    ("test", "options"),
    [
        ("t", {"effect": -0.4, "alternative": "less", "ratio": 1.5, "alpha": 0.01}),
        ("t", {"effect": 0.3, "effect_sd": 0.3, "paired": True}),
        ("welch", {"effect": 0.8, "sd_ratio": 0.3, "ratio": 0.25}),
        ("tost", {"effect": 0.1, "effect_sd": 0.1, "bounds": (-0.4, 0.7)}),
        ("tost", {"bounds": (-0.5, np.inf), "sd_ratio": 3, "ratio": 2}),
        ("tost", {"bounds": 0.4, "paired": True}),
        ("t_bayes_factor", {"effect": 0.4, "effect_sd": 0.2, "ratio": 2}),
        ("t_bayes_factor", {"effect": 0.3, "paired": True, "prior": ta.Uniform(low=0, high=1)}),
        ("t_bayes_factor", {"effect": 0.5, "prior": ta.Normal().truncated(-0.2, 1)}),
        ("t_bayes_factor", {"effect": 0.5, "prior": ta.StudentT(df=3, loc=0.35, scale=0.1)}),
        ("t_bayes_factor", {"effect": 0.2, "alternative": "greater", "threshold": 6}),
        ("t_bayes_factor", {"effect": 0.3, "threshold": 10, "null_threshold": 2}),
        ("t", {"effect": 4, "effect_sd": 1, "sd": 10, "baseline_correlation": 0.6}),
        ("raw_difference", {"effect": 5, "sd": 10, "sd_ratio": 2}),
        ("tost", {"effect": 0.95, "cv": 0.3, "design": "crossover"}),
        ("tost", {"effect": 1.05, "cv": 0.3, "bounds": (0.85, np.inf)}),
        ("geometric_mean_ratio", {"effect": 1.15, "cv": 0.3}),
        ("geometric_mean_ratio", {"effect": 1.15, "cv": 0.3, "paired": True}),
        ("geometric_mean_ratio", {"effect": 1.15, "cv": 0.3, "design": "crossover"}),
        ("proportion_test", {"rate_x": 0.6, "rate_y": 0.3, "ratio": 2}),
        ("mcnemar", {"rate_x": 0.6, "rate_y": 0.4, "discordant": 0.3}),
        ("risk_ratio", {"rate_x": 0.5, "rate_y": 0.2}),
        ("odds_ratio", {"rate_x": 0.5, "rate_y": 0.2}),
        ("risk_difference", {"rate_x": 0.6, "rate_y": 0.4, "discordant": 0.3}),
        ("tost_proportions", {"rate_x": 0.8, "rate_y": 0.75, "bounds": (-0.15, np.inf)}),
        ("beta_bayes_factor", {"rate_x": 0.6, "rate_y": 0.4, "null_threshold": 2}),
    ],
)
def test_formulas_agree_with_simulation(test, options):
    exact, simulated = (ta.plan(test, n=40, replicates=r, **options) for r in (None, 10_000))
    assert (exact.exact, simulated.exact) == (True, False)
    for formula, counted in zip(exact.outcomes, simulated.outcomes, strict=True):
        assert formula.n_y == counted.n_y
        for verdict in exact.question.verdicts:
            expected = pytest.approx(
                getattr(formula, verdict), abs=4 * counted.mcse(verdict) + 2e-4
            )
            assert getattr(counted, verdict) == expected


def test_a_simulated_size_is_within_its_error_of_the_exact_one():
    plans = [ta.plan("t", effect=0.5, replicates=1000, seed=seed) for seed in range(12)]
    sizes, errors = np.array([(found.n_x, found.n_x_mcse) for found in plans]).T
    assert all(found.probability >= 0.8 for found in plans)
    assert sizes.mean() == pytest.approx(64, abs=2)
    assert 0.5 < sizes.std(ddof=1) / errors.mean() < 2
    assert ta.plan("t", effect=0.5, replicates=1000, seed=0).table() == plans[0].table()


def test_rank_tests_have_their_known_efficiencies():
    # Beside the t test: 3/π for normal data, and 1.9 for t with 3 degrees of freedom.
    for test, paired in [("mann_whitney", False), ("brunner_munzel", False), ("signed_rank", True)]:
        expected = ta.plan("t", effect=0.35, paired=paired).n_x * np.pi / 3
        assert ta.plan(test, effect=0.35, replicates=4000).n_x == pytest.approx(expected, rel=0.06)
    heavy = ta.plan("mann_whitney", effect=0.25, distribution="heavy-tailed", replicates=4000)
    assert heavy.n_x == pytest.approx(ta.plan("t", effect=0.25).n_x / 1.9, rel=0.08)


def test_best_and_the_rank_bayes_factor_match_direct_calls():
    from twoarm import best

    x, y = np.random.default_rng(0).normal(size=(2, 2000, 30))
    direct = best.hdi_decision(x + 0.1, y, rope=0.7, units="d").equivalent.mean()
    planned = ta.plan("best", effect=0.1, bounds=0.7, n=30, replicates=500)
    assert planned.goal == "null"
    assert planned.probability == pytest.approx(direct, abs=4 * planned.mcse)
    direct = (ta.rank_bayes_factor(x + 0.7, y).bf10 >= 3).mean()
    planned = ta.plan("rank_bayes_factor", effect=0.7, n=30, replicates=1000)
    assert planned.probability == pytest.approx(direct, abs=4 * planned.mcse)


def test_a_sequential_design_matches_a_plain_loop():
    x, y = np.random.default_rng(0).normal(size=(2, 20_000, 120))
    verdicts, stops = np.zeros(len(x)), np.full(len(x), 60)
    for look in (20, 35, 50, 60):
        factors = ta.t_bayes_factor(x[:, :look] + 0.3, y[:, : 2 * look]).bf10
        now = (verdicts == 0) & ((factors >= 3) | (factors <= 1 / 3))
        verdicts[now], stops[now] = np.sign(factors[now] - 1), look
    found = ta.plan("t_bayes_factor", effect=0.3, ratio=2, n=60, first_look=20, look_every=15)
    point = found.outcomes[0]
    assert [(p.n_x, p.n_y) for p in found.curves[0]] == [(20, 40), (35, 70), (50, 100), (60, 120)]
    assert point.difference == pytest.approx((verdicts > 0).mean(), abs=4 * found.mcse)
    assert found.misleading["null"] == pytest.approx((verdicts < 0).mean(), abs=4 * found.mcse)
    assert point.mean_n_x == pytest.approx(stops.mean(), abs=4 * point.mean_n_x_mcse)
    fixed = ta.plan("t_bayes_factor", effect=0.3, ratio=2, n=60)
    assert found.misleading["difference"] > fixed.misleading["difference"]


def test_a_sequential_size_is_the_first_look_that_reaches_the_target():
    found = ta.plan("t_bayes_factor", effect=0, paired=True, look_every=7, replicates=1000)
    chances = {point.n_x: point.null for point in found.curves[0]}
    assert chances[found.n_x - 7] < 0.8 <= chances[found.n_x]


def test_a_huge_effect_needs_the_smallest_size():
    assert ta.plan("t", effect=20).n_x == 2
    assert ta.plan("best", effect=50, ratio=0.5, power=0.5, replicates=100).n_y == 3
    # Three against three can never be significant.
    assert ta.plan("mann_whitney", effect=20).n_x == 4


@pytest.mark.parametrize(
    ("test", "options", "cause"),
    [
        ("anova", {"effect": 1}, "unknown method"),
        ("t", {}, "give the true effect"),
        ("t", {"effect": np.nan}, "`effect`.*finite"),
        ("t", {"effect": 0}, "would be wrong"),
        ("t", {"effect": 0.5, "alternative": "less"}, "would be wrong"),
        ("t", {"effect": 0.1, "effect_sd": 0.2, "alternative": "greater"}, "probability 0.691"),
        ("t", {"effect": 1e-7}, "more than 10,000,000,000"),
        ("t", {"effect": 0.5, "power": 80}, "`power`.*less than 1"),
        ("t", {"effect": 0.5, "power": 0.8, "n": 10}, "give two of"),
        ("t", {"effect": 0.5, "n": 10.5}, "`n`.*integer"),
        ("t", {"effect": 0.5, "ratio": 0}, "`ratio`.*0.001"),
        ("t", {"effect": 0.5, "ratio": 2, "paired": True}, "two independent groups"),
        ("t", {"effect": 0.5, "look_every": 5}, "no setting look_every"),
        ("t", {"effect": 0.5, "goal": "null"}, "goal must be"),
        ("tost", {}, "needs bounds"),
        ("tost", {"bounds": 0.4, "effect": 0.4}, "would be wrong"),
        ("best", {"effect": 0.5, "n": 2}, "from 3 to 20,000"),
        ("best", {"effect": 0.5, "power": 0.999}, "at least 10,000 replicates"),
        ("mann_whitney", {"effect": 0.5, "paired": True}, "signed_rank"),
        ("mann_whitney", {"effect": 0.001}, "more than 20,000"),
        ("t_bayes_factor", {"effect": 0.2, "look_every": 5}, "the other verdict"),
        ("t_bayes_factor", {"effect": 1, "look_every": 50_000}, "first_look must be"),
        ("t_bayes_factor", {"effect": 1, "look_every": 1, "first_look": 2, "ratio": 0.2}, "from 6"),
        ("t_bayes_factor", {"effect": 0.5, "threshold": 1 / 3}, "`threshold`.*greater than 1"),
        ("t", {"effect": 5, "units": "raw"}, "need the outcome's SD"),
        ("t", {"effect": 5, "sd": 2, "cv": 0.2}, "`sd` does not apply"),
        ("t", {"effect": 500}, "within 100 SDs"),
        ("t", {"effect": -1, "cv": 0.2}, "positive ratio"),
        ("t", {"rate_x": 0.5, "rate_y": 0.3}, "name one of proportion_test"),
        ("t", {"effect": 0.5, "futility": 0}, "needs `looks`"),
        ("t", {"effect": 0.5, "looks": [0.5, 0.2]}, "must rise"),
        ("t", {"effect": 0.5, "looks": 2.5}, "number of looks"),
        ("t", {"effect": 0.5, "looks": 2, "futility": 3}, "below the bounds"),
        ("t", {"effect": 0.5, "paired": True, "design": "parallel"}, "contradicts"),
        ("t", {"n": 20, "power": 0.04}, "0.050 at the very least"),
        ("tost", {"bounds": (0.8, 1.25), "effect": 0.95}, "`cv` if they are ratios"),
        ("tost", {"cv": 20}, "0.2 for 20%"),
        ("tost", {"cv": 0.2, "ratio": 0.95}, "groups' sizes"),
        ("tost", {"bounds": 0.2, "n": 5, "power": 0.9}, "no effect can give"),
        ("yuen", {"effect": 0.5, "baseline_correlation": 0.5}, "cannot adjust"),
        ("geometric_mean_ratio", {"effect": 2, "cv": 1, "distribution": "skewed"}, "lognormal"),
        ("fisher", {"effect": 0.5}, "`rate_x`"),
        ("fisher", {"rate_x": 0.01000001, "rate_y": 0.01}, "more than 10,000,000"),
        ("mcnemar", {"rate_x": 0.6, "rate_y": 0.4}, "discordant"),
        ("mcnemar", {"rate_x": 0.6, "rate_y": 0.4, "discordant": 0.1}, "from 0.2 to 1"),
        ("levene", {"effect": 0.5}, "sd_ratio=2"),
        ("shapiro_wilk", {"n": 50, "power": 0.8}, "no size to solve for"),
        ("estimate_bayes_factor", {"effect": 5, "sd": 10}, "add `prior_scale`"),
        ("t_bayes_factor", {"effect": 0.5, "looks": 3}, "no setting looks"),
        ("t_bayes_factor", {"effect": 0, "null_threshold": np.inf}, "would be wrong"),
    ],
)
def test_questions_without_an_answer_are_refused(test, options, cause):
    with pytest.raises(ValueError, match=cause):
        ta.plan(test, **options)
