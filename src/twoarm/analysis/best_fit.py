"""BEST for one data set, by grids or by PyMC."""

from __future__ import annotations

import math
import warnings
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from twoarm.analysis.best_results import BestResults, BestResultsOne, BestResultsTwo, Trace
from twoarm.methods.bayes.samplers.sampling import (
    CHAINS,
    sample_posterior,
)
from twoarm.methods.best.grid import FINE, draw_from_grids, refuse_degenerate, refuse_unresolved
from twoarm.methods.best.model import (
    group_names,
    named_variables,
    prepare_groups,
    priors_of,
)
from twoarm.methods.best.node_quantiles import scores_of
from twoarm.methods.core.samples import check_choice
from twoarm.methods.core.tails import frozen

# From 100 draws in all, where a 95% HDI still leaves some out, to about 300 MB of them.
MIN_SAMPLES, MAX_SAMPLES = 25, 1_000_000


def analyze_two(
    group1_data: ArrayLike,
    group2_data: ArrayLike,
    n_samples: int = 2000,
    *,
    paired: bool = False,
    method: Literal["grid", "pymc"] = "grid",
    version: int = 2,
    random_seed: int = 0,
    tune: int = 1000,
) -> BestResults:
    """Estimate how two groups differ in mean and spread, in a way that resists outliers.

    Each group follows a t distribution with its own mean and scale. Their shared degrees of
    freedom, the "normality", fall if the data hold outliers. The priors are broad, and follow the
    data's scale.

    Parameters
    ----------
    group1_data, group2_data : array_like
        The observations. Differences are group 1 minus group 2. Missing values are dropped.
    n_samples : int, default 2000
        The draws in each of four chains. The grids return as many in all, but independent.
    paired : bool, default False
        Whether to analyse the differences of pairs, as one sample.
    method : {"grid", "pymc"}, default "grid"
        Whether to integrate the posterior on grids, or to sample it with PyMC's NUTS.
    version : {2, 1}, default 2
        2 is the model of the `best` package: normality is above 2.5, log sigma is uniform, and the
        effect size divides by the SD. 1 is Kruschke's: normality is above 1, sigma is uniform, and
        the effect size divides by sigma.
    random_seed : int, default 0
        The seed of the draws.
    tune : int, default 1000
        PyMC's tuning steps in each chain.

    Returns
    -------
    BestResultsTwo, or BestResultsOne for pairs
        Draws of every variable.

    Raises
    ------
    ValueError
        If a group has under 3 values, an infinite one, or so many ties that sigma collapses.
    ConvergenceError
        If PyMC's chains do not converge.

    References
    ----------
    Kruschke, J. K. (2013). Bayesian estimation supersedes the t test. Journal of Experimental
    Psychology: General, 142(2), 573-603.

    Examples
    --------
    >>> import twoarm as ta
    >>> x = [12, 15, 17, 19, 20, 22, 24, 25, 27, 30, 61]
    >>> y = [5, 7, 8, 10, 11, 13, 14, 16, 18, 21]
    >>> result = ta.best.analyze_two(x, y)
    >>> round(result.posterior_mean("Difference of means"), 1)
    10.7
    """
    if group2_data is None:
        raise ValueError("group2_data is None: use analyze_one for one group")
    return _analyze(
        group1_data, group2_data, paired, 0.0, n_samples, method, version, random_seed, tune
    )


def analyze_one(
    group_data: ArrayLike,
    ref_val: float = 0,
    n_samples: int = 2000,
    *,
    method: Literal["grid", "pymc"] = "grid",
    version: int = 2,
    random_seed: int = 0,
    tune: int = 1000,
) -> BestResults:
    """Estimate one group's mean and spread, in a way that resists outliers.

    The model is that of `analyze_two`, with one t distribution.

    Parameters
    ----------
    group_data : array_like
        The observations. Missing values are dropped.
    ref_val : float, default 0
        The value from which the effect size is measured.
    n_samples : int, default 2000
        The draws in each of four chains. The grids return as many in all, but independent.
    method : {"grid", "pymc"}, default "grid"
        Whether to integrate the posterior on grids, or to sample it with PyMC's NUTS.
    version : {2, 1}, default 2
        2 is the model of the `best` package: normality is above 2.5, log sigma is uniform, and the
        effect size divides by the SD. 1 is Kruschke's: normality is above 1, sigma is uniform, and
        the effect size divides by sigma.
    random_seed : int, default 0
        The seed of the draws.
    tune : int, default 1000
        PyMC's tuning steps in each chain.

    Returns
    -------
    BestResultsOne
        Draws of every variable.

    Raises
    ------
    ValueError
        If a group has under 3 values, an infinite one, or so many ties that sigma collapses.
    ConvergenceError
        If PyMC's chains do not converge.

    References
    ----------
    Kruschke, J. K. (2013). Bayesian estimation supersedes the t test. Journal of Experimental
    Psychology: General, 142(2), 573-603.

    Examples
    --------
    >>> import twoarm as ta
    >>> result = ta.best.analyze_one([5, 7, 8, 10, 11, 13, 14, 16, 18, 21], ref_val=10)
    >>> round(result.posterior_prob("Effect size", low=0), 1)
    0.9
    """
    if not math.isfinite(ref_val):
        raise ValueError(f"ref_val must be a finite number, got {ref_val}")
    return _analyze(group_data, None, False, ref_val, n_samples, method, version, random_seed, tune)


def _analyze(
    x: ArrayLike,
    y: ArrayLike | None,
    paired: bool,
    ref_val: float,
    n_samples: int,
    method: str,
    version: int,
    seed: int,
    tune: int,
) -> BestResults:
    check_choice("method", method, ("grid", "pymc"))
    if not (MIN_SAMPLES <= n_samples <= MAX_SAMPLES and n_samples % 1 == 0):
        raise ValueError(
            f"n_samples must be a whole number from {MIN_SAMPLES} to {MAX_SAMPLES:,}, "
            f"got {n_samples!r}"
        )
    priors, groups = priors_of(version), prepare_groups(x, y, paired)
    if groups.shape:
        raise ValueError("this analyses one data set: use best.hdi_decision for a batch")
    # PyMC would sample a collapsed posterior without complaint, so the grids vet its data too.
    count = CHAINS * int(n_samples) if method == "grid" else 0
    scores = scores_of(np.random.default_rng(seed).random((count, 5)))
    draws = draw_from_grids(groups, priors, scores, FINE)
    refuse_degenerate(draws, paired)
    sampled: dict[str, Any] = {}
    if method == "grid":
        refuse_unresolved(draws)
        variables = named_variables(
            draws.parameters, priors, groups.centre.item(), groups.unit.item(), ref_val
        )
    else:
        from twoarm.methods.best.pymc_model import build_model

        model, names = build_model(groups, priors, ref_val)
        run = sample_posterior(model, names, draws=int(n_samples), tune=tune, seed=seed)
        variables = run.draws
        sampled = {
            "model": model,
            "inference_data": run.inference_data,
            "convergence": run.convergence,
        }
    if mostly_tied := bool(draws.tied_shares[0] > 0.5):
        name = group_names(len(groups.values), paired)[draws.worst_group[0]]
        warnings.warn(
            f"{draws.tied_shares[0]:.0%} of the values of {name} are equal. Such ties pull "
            "BEST's sigma down and its mean towards the tied value: compare with a rank method",
            stacklevel=3,
        )
    return (BestResultsTwo if len(groups.values) == 2 else BestResultsOne)(
        method=f"BEST version {version}, by {'grids' if method == 'grid' else 'PyMC'}",
        trace=Trace({name: frozen(values.ravel()) for name, values in variables.items()}),
        data=tuple(frozen(row[~np.isnan(row)]) for row in groups.values),
        version=version,
        ref_val=ref_val,
        mostly_tied=mostly_tied,
        **sampled,
        **groups.sizes,
    )
