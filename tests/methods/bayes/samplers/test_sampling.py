import numpy as np
import pytest

from twoarm.methods.bayes.samplers.sampling import (
    ConvergenceError,
    effective_sample_size,
    judge_chains,
    sample_posterior,
)


def autoregressive(correlation, draws=5000):
    chains = np.random.default_rng(1).normal(size=(4, draws))
    for step in range(1, draws):
        chains[:, step] += correlation * chains[:, step - 1]
    return chains


def test_effective_sample_size_matches_the_closed_form():
    assert effective_sample_size(autoregressive(0.5)) == pytest.approx(20_000 / 3, rel=0.1)


def test_well_mixed_chains_converge():
    convergence = judge_chains({"a": autoregressive(0.0), "b": autoregressive(0.5)})
    assert convergence.converged
    assert convergence.ess < 10_000  # the worse variable counts


@pytest.mark.parametrize(
    ("chains", "divergences"),
    [
        (autoregressive(0.0) + np.array([[0], [0], [0], [1]]), 0),
        (autoregressive(0.0, draws=50), 0),
        (np.ones((4, 1000)), 0),
        (autoregressive(0.0), 1),
    ],
    ids=["one chain apart", "too short", "stuck", "a divergence"],
)
def test_bad_chains_are_refused(chains, divergences):
    convergence = judge_chains({"good": autoregressive(0.0), "bad": chains}, divergences)
    with pytest.raises(ConvergenceError, match="did not converge"):
        convergence.require()


def test_a_model_is_sampled_and_a_short_run_is_refused():
    import pymc

    with pymc.Model() as model:
        pymc.Normal("effect", 3, 2)
    draws = sample_posterior(model, ["effect"], draws=600, tune=200).draws["effect"]
    assert draws.shape == (4, 600)
    assert (draws.mean(), draws.std()) == pytest.approx((3, 2), abs=0.3)
    with pytest.raises(ConvergenceError, match="effective sample size"):
        sample_posterior(model, ["effect"], draws=30, tune=100)
