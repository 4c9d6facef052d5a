"""Covariates, ratios and crossovers beside statsmodels and SciPy, and sequential bounds."""

from collections.abc import Iterator

import numpy as np
import pingouin
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats import weightstats

import twoarm as ta
from benchmarks.harness import Comparison
from benchmarks.harness.calls import beside_loop, beside_recorded, seconds

N, BATCH, PEER_BATCH = 80, 2000, 20
FIRST = np.arange(N) % 2 == 0
GROUP = np.column_stack([np.repeat([1.0, 0.0], N), np.ones(2 * N)])
LIMITS = (0.8, 1.25)
# CPU seconds of one call in R, after loading. They were measured once, and are not run again here.
LM_BF, GS_DESIGN = 0.034, 0.005


def adjusted_fit(x, y, before_x, before_y, cov_type="HC3"):
    design = np.column_stack([GROUP, np.concatenate([before_x, before_y])])
    return sm.OLS(np.concatenate([x, y]), design).fit(cov_type=cov_type, use_t=True)


def adjusted_bf10(*data):
    """pingouin's Bayes factor for one sample with the fit's t, its df and its prior of t."""
    fit = adjusted_fit(*data, cov_type="nonrobust")
    n, effective_n = int(fit.df_resid) + 1, 1 / fit.normalized_cov_params[0, 0]
    return pingouin.bayesfactor_ttest(fit.tvalues[0], n, r=np.sqrt(effective_n / n / 2))


def adjusted_tost(*data):
    fit = adjusted_fit(*data)
    return stats.t.sf((0.3 - abs(fit.params[0])) / fit.bse[0], fit.df_resid)


def crossover(x, y, *_):
    return weightstats.ttest_ind((x - y)[FIRST], (y - x)[~FIRST])[1]


def ratio_low(x, y, *_):
    groups = (weightstats.DescrStatsW(np.log(sample)) for sample in (x, y))
    return np.exp(weightstats.CompareMeans(*groups).tconfint_diff(usevar="unequal")[0])


def ratio_tost(x, y, *_):
    return weightstats.ttost_ind(x, y, *LIMITS, usevar="unequal", transform=np.log)[0]


#: Each job's name, our call and statsmodels', on x, y and their baselines.
JOBS = [
    (
        "Adjusted t test",
        lambda x, y, *before: ta.t_test(x, y, covariates=[before]).pvalue,
        lambda *data: adjusted_fit(*data).pvalues[0],
    ),
    (
        "Adjusted TOST",
        lambda x, y, *before: ta.tost(x, y, bounds=0.3, covariates=[before]).pvalue,
        adjusted_tost,
    ),
    ("Geometric mean ratio", lambda x, y, *_: ta.geometric_mean_ratio(x, y).low, ratio_low),
    (
        "TOST of a ratio",
        lambda x, y, *_: ta.tost(x, y, bounds=LIMITS, units="ratio").pvalue,
        ratio_tost,
    ),
    ("Crossover t test", lambda x, y, *_: ta.t_test(x, y, x_first=FIRST).pvalue, crossover),
]


def run() -> Iterator[Comparison]:
    rng = np.random.default_rng(1)
    before = rng.normal(size=(2, BATCH, N))
    batch = (*np.exp(0.2 * before + 0.2 * rng.normal(size=before.shape)), *before)
    for work, ours, theirs in JOBS:
        yield from beside_loop(
            f"{work}, n = {N}", ours, "statsmodels", theirs, batch, peer_items=PEER_BATCH
        )
    yield from beside_recorded(
        f"Adjusted t Bayes factor, n = {N}",
        lambda x, y, *before: ta.t_bayes_factor(x, y, covariates=[before]).bf10,
        "BayesFactor's lmBF",
        LM_BF,
        batch,
        reference=adjusted_bf10,
    )
    cost, inflation = seconds(lambda: ta.spending_bounds([0.2, 0.4, 0.6, 0.8, 1]).inflation(0.9))
    np.testing.assert_allclose(inflation, 1.0230783, rtol=1e-6)
    yield Comparison("Bounds and inflation, 5 looks", "gsDesign (recorded)", cost, GS_DESIGN, 2)
