"""BEST by grids beside two NUTS samplers, at 45 a group and 8,000 effective draws."""

import logging
import timeit

import arviz
import numpy as np
import nutpie
import pymc

from benchmarks.harness import Comparison
from benchmarks.harness.calls import seconds
from twoarm import best

EFFECTIVE_DRAWS = 8000
BATCH = 1000


def plain_model(x, y):
    """The model as its users write it, with none of twoarm's code."""
    pooled = np.concatenate([x, y])
    limits = np.log(pooled.std() / 1000), np.log(pooled.std() * 1000)
    with pymc.Model() as model:
        nu = 2.5 + pymc.Exponential("excess", 1 / 27.5)
        mu = pymc.Normal("mu", pooled.mean(), 1000 * pooled.std(), shape=2)
        sigma = pymc.math.exp(pymc.Uniform("log_sigma", *limits, shape=2))
        pymc.StudentT("x", nu=nu, mu=mu[0], sigma=sigma[0], observed=x)
        pymc.StudentT("y", nu=nu, mu=mu[1], sigma=sigma[1], observed=y)
    return model


def cost_at_equal_precision(sample, estimate, interval):
    """A warm sampler's time for `EFFECTIVE_DRAWS`, once it has confirmed our answer."""
    mu = sample(2000)["posterior"]["mu"].to_numpy()
    difference = mu[..., 0] - mu[..., 1]
    assert abs(difference.mean() - estimate) < 0.06 * difference.std()
    assert abs(np.mean((difference > interval[0]) & (difference < interval[1])) - 0.95) < 0.015
    draws = round(2000 * EFFECTIVE_DRAWS / float(arviz.ess(difference)))
    return min(timeit.repeat(lambda: sample(draws), number=1, repeat=2))


def run():
    logging.getLogger("pymc").setLevel(logging.ERROR)
    x, y = np.random.default_rng(0).standard_t(8, (2, BATCH, 45))
    x += 0.5
    model = plain_model(x[0], y[0])

    def by_pymc(draws):
        options = {"progressbar": False, "compute_convergence_checks": False, "random_seed": 0}
        return pymc.sample(draws, chains=4, cores=2, model=model, nuts_sampler="pymc", **options)

    cost, result = seconds(lambda: best.analyze_two(x[0], y[0], EFFECTIVE_DRAWS // 4))
    name = "Difference of means"
    peer_cost = cost_at_equal_precision(by_pymc, result.posterior_mean(name), result.hdi(name))
    yield Comparison("BEST, 8,000 draws at 45 + 45", "pm.sample, warm", cost, peer_cost, 100)

    compiled = nutpie.compile_pymc_model(model)

    def by_nutpie(draws):
        return nutpie.sample(compiled, draws=draws, chains=4, cores=2, seed=0, progress_bar=False)

    cost, found = seconds(lambda: best.hdi_decision(x, y, rope=0.1))
    peer_cost = cost_at_equal_precision(by_nutpie, found.estimate[0], (found.low[0], found.high[0]))
    yield Comparison(
        "BEST's HDI decision, batch at 45 + 45", "nutpie, compiled", cost / BATCH, peer_cost, 50
    )
