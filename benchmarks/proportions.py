"""The methods for binary outcomes beside SciPy, statsmodels and R's abtest."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy import special, stats
from statsmodels.stats import contingency_tables, proportion

import twoarm as ta
from benchmarks.harness import Comparison
from benchmarks.harness.calls import beside_loop, beside_recorded, compare

BATCH_ROWS, PEER_ROWS = 10_000, 5
MARGIN = 0.1
#: CPU seconds for one call of `ab_test` in R's abtest, measured apart from this suite.
ABTEST_SECONDS = 0.011


def scipy_boschloo(k_x, n_x, k_y, n_y):
    return stats.boschloo_exact([[k_x, k_y], [n_x - k_x, n_y - k_y]]).pvalue


def scipy_fisher(k_x, n_x, k_y, n_y):
    return stats.fisher_exact([[k_x, n_x - k_x], [k_y, n_y - k_y]]).pvalue


def statsmodels_score(*table):
    return proportion.score_test_proportions_2indep(*table).pvalue


def statsmodels_tost(*table):
    return proportion.tost_proportions_2indep(*table, -MARGIN, MARGIN, method="score").pvalue


def statsmodels_low(effect, *table):
    return proportion.confint_proportions_2indep(*table, method="score", compare=effect)[0]


def statsmodels_mcnemar(only_x, only_y):
    return contingency_tables.mcnemar([[0, only_x], [only_y, 0]]).pvalue


def scipy_binomial(k, n):
    return stats.binomtest(k, n, 0.3).pvalue


def logit_bf10(k_x, n_x, k_y, n_y):
    """Sums over a grid of the mean log odds and the log odds ratio, both standard normal."""
    grid = np.linspace(-6, 6, 601)
    weights = stats.norm.pdf(grid) * (grid[1] - grid[0])

    def marginal(ratio):
        rate_x, rate_y = special.expit(grid + ratio / 2), special.expit(grid - ratio / 2)
        return stats.binom.pmf(k_x, n_x, rate_x) * stats.binom.pmf(k_y, n_y, rate_y) @ weights

    return marginal(grid[:, None]) @ weights / marginal(0)


def groups(k_x, n_x, k_y, n_y):
    return ta.Counts(successes=k_x, n=n_x), ta.Counts(successes=k_y, n=n_y)


def pairs(only_x, only_y):
    return [ta.PairedCounts(both=0, only_x=only_x, only_y=only_y, neither=0)]


def one_group(k, n):
    return [ta.Counts(successes=k, n=n)]


def tables(n_x: int, n_y: int, rate_x: float, rate_y: float) -> np.ndarray:
    """The events and sizes of x and y in four rows, with a column for each table."""
    generator = np.random.default_rng(1)
    k_x, k_y = generator.binomial([n_x, n_y], [rate_x, rate_y], (BATCH_ROWS, 2)).T
    return np.stack(np.broadcast_arrays(k_x, n_x, k_y, n_y))


def pvalue(**options) -> Callable:
    return lambda *data: ta.proportion_test(*data, **options).pvalue


def run() -> Iterator[Comparison]:
    small, huge = tables(70, 80, 0.4, 0.3), tables(10**6, 10**6, 0.0505, 0.05)
    both = partial(beside_loop, peer_items=PEER_ROWS, prepare=groups)
    yield from both("Boschloo, 70 + 80", pvalue(), "SciPy", scipy_boschloo, small)
    fisher = pvalue(method="fisher")
    yield from both("Fisher, 70 + 80", fisher, "SciPy", scipy_fisher, small)
    yield from both("Fisher, a million each", fisher, "SciPy", scipy_fisher, huge)
    yield from both("score test, a million each", pvalue(), "statsmodels", statsmodels_score, huge)
    yield compare(
        f"score test, a million each, each of {BATCH_ROWS:,}",
        partial(pvalue(), *groups(*huge)),
        "statsmodels, on arrays",
        partial(statsmodels_score, *huge),
        target=1,
        items=BATCH_ROWS,
        peer_items=BATCH_ROWS,
    )
    mcnemar = pvalue(method="binomial")
    yield from both(
        "McNemar", mcnemar, "statsmodels", statsmodels_mcnemar, small[::2], prepare=pairs
    )
    yield from both(
        "binomial", pvalue(rate=0.3), "SciPy", scipy_binomial, small[:2], prepare=one_group
    )
    # Away from zero, statsmodels has the likeliest rates under a risk difference only roughly.
    # Its interval for the risk ratio is Koopman's, which lacks the factor N / (N - 1).
    for name, function, effect, rtol in (
        ("risk difference", ta.risk_difference, "diff", 0.05),
        ("risk ratio", ta.risk_ratio, "ratio", 0.01),
        ("odds ratio", ta.odds_ratio, "odds-ratio", 1e-6),
    ):
        yield from both(
            f"{name}, 70 + 80",
            lambda x, y, function=function: function(x, y).low,
            "statsmodels",
            partial(statsmodels_low, effect),
            small,
            rtol=rtol,
        )
    yield from both(
        "TOST of proportions, 70 + 80",
        lambda x, y: ta.tost_proportions(x, y, bounds=MARGIN).pvalue,
        "statsmodels",
        statsmodels_tost,
        small,
        rtol=0.05,
    )
    yield from beside_recorded(
        "logit Bayes factor, 70 + 80",
        lambda x, y: ta.proportion_bayes_factor(x, y).bf10,
        "abtest",
        ABTEST_SECONDS,
        small,
        reference=logit_bf10,
        prepare=groups,
    )
