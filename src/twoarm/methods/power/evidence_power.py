"""How probable each verdict of a t Bayes factor is at a fixed size, without simulation.

The Bayes factor is a function of t that falls to one minimum and rises again, under any prior.
So the t values below a threshold form one interval, and the noncentral t gives its probability.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from twoarm.methods.bayes.bayes_factors import bayes_factor, check_prior
from twoarm.methods.bayes.posterior import Posterior
from twoarm.methods.bayes.priors import DEFAULT_PRIOR, Prior
from twoarm.methods.bayes.quadrature.integrator import LOC
from twoarm.methods.bayes.t_bayes import t_likelihood
from twoarm.methods.core.noncentral import probability_inside
from twoarm.methods.core.samples import Alternative, Floats, Integers, PerDataSet, check_threshold
from twoarm.methods.core.tails import frozen
from twoarm.methods.power.designs import pooled_design
from twoarm.methods.proportions.roots import rising_root

# The searches run on asinh(t), as far as a t of 2e8, which no realistic effect reaches.
_SEARCH_LIMIT = 20.0
# Each round narrows the search for a minimum to two of these 16 steps, so 9 rounds leave 2e-7 of
# asinh(t) around it, where the curve is flat.
_STEPS = np.linspace(-1, 1, 17)
_ROUNDS = 9
#: log BF10 at values of asinh(t), for the designs of the given numbers.
_Curves: TypeAlias = Callable[[Floats, Integers], Floats]


def bayes_factor_power(
    d: PerDataSet,
    n_x: ArrayLike,
    n_y: ArrayLike | None = None,
    *,
    prior: Prior = DEFAULT_PRIOR,
    alternative: Alternative = "two-sided",
    threshold: float = 3.0,
    null_threshold: float | None = None,
    d_sd: PerDataSet = 0.0,
    baseline_correlation: float | None = None,
    crossover: bool = False,
) -> tuple[PerDataSet, PerDataSet]:
    """The probabilities that BF10 reaches `threshold`, and that BF01 does. Arrays broadcast.

    BF01 is held to `null_threshold` if that is given, which may be infinite.
    The true effect is normal with mean `d` and SD `d_sd`. The designs are those of `t_test_power`.
    With a baseline, `d` is in SDs of the outcome, but the prior is in SDs of the residuals.
    """
    for_h1, for_h0 = log_thresholds(threshold, null_threshold)
    se, weights, df, residual_sd = pooled_design(n_x, n_y, baseline_correlation, crossover, 1)
    if (df < 1).any():
        raise ValueError(f"the sizes {n_x!s} and {n_y!s} leave no degree of freedom")
    effective_n, degrees = (
        each.ravel() for each in np.broadcast_arrays((residual_sd / se) ** 2, df)
    )

    def log_bf10(positions: Floats, rows: Integers) -> Floats:
        t, n, own_df = np.broadcast_arrays(np.sinh(positions), effective_n[rows], degrees[rows])
        likelihood = t_likelihood(t, n, own_df)
        return np.asarray(bayes_factor(likelihood, prior, alternative, "", {}).log_bf10)

    check_prior(prior)
    is_symmetric, bottom = _bottom(log_bf10, prior.under(alternative), se.size)
    noncentrality = np.asarray(d)[..., None] / se
    # An uncertain effect only widens the normal numerator of t.
    widening = np.hypot(1, np.asarray(d_sd)[..., None] / se)

    def probability_below(level: float) -> Floats:
        above = _crossing(log_bf10, level, bottom, 1)
        below = -above if is_symmetric else _crossing(log_bf10, level, bottom, -1)
        low, high = (
            probability_inside(-math.inf, noncentrality / widening, t / widening, df)
            for t in np.sinh([below, above]).reshape(2, *se.shape)
        )
        return ((low - high) * weights).sum(axis=-1).clip(0, 1)

    return frozen(1 - probability_below(for_h1)), frozen(probability_below(for_h0))


def log_thresholds(threshold: float, null_threshold: float | None) -> tuple[float, float]:
    """The values of log BF10 that count as evidence for H1, and for H0."""
    check_threshold(threshold)
    if null_threshold is None:
        null_threshold = threshold
    if not null_threshold > 1:
        raise ValueError(f"null_threshold must be above 1, got {null_threshold!r}")
    return math.log(threshold), -math.log(null_threshold)


def _bottom(curve: _Curves, prior: Prior, count: int) -> tuple[bool, Floats]:
    """Whether the curves are symmetric about zero, and where each is lowest."""
    low, high = prior.low, prior.high
    if low >= 0 or high <= 0:
        return False, np.full(count, -_SEARCH_LIMIT if low >= 0 else _SEARCH_LIMIT)
    if low == -high and not isinstance(prior, Posterior) and prior.parameters[0, LOC] == 0:
        return True, np.zeros(count)
    rows, centre, radius = np.arange(count)[:, None], np.zeros((count, 1)), _SEARCH_LIMIT
    for _ in range(_ROUNDS):
        positions = (centre + radius * _STEPS).clip(-_SEARCH_LIMIT, _SEARCH_LIMIT)
        lowest = curve(positions, rows).argmin(-1, keepdims=True)
        centre, radius = positions[rows, lowest], radius * (_STEPS[1] - _STEPS[0])
    return False, centre[:, 0]


def _crossing(curve: _Curves, level: float, bottom: Floats, side: int) -> Floats:
    """How far from `bottom`, to the left (-1) or the right (1), each curve stays below `level`."""
    limits = np.column_stack([bottom, np.full(len(bottom), side * _SEARCH_LIMIT)])
    starts_below, ends_below = (curve(limits, np.arange(len(bottom))[:, None]) < level).T
    found = np.where(starts_below, limits[:, 1], bottom)
    if len(rows := np.flatnonzero(starts_below & ~ends_below)):
        # Usual thresholds are crossed at a t of about 1 for H0, and 2.5 for H1.
        guess, slope = (1.6, 6.0) if level > 0 else (0.9, 1.5)
        with np.errstate(invalid="ignore", divide="ignore"):
            found[rows] = side * rising_root(
                lambda distance: curve(side * distance, rows) - level,
                side * bottom[rows],
                _SEARCH_LIMIT,
                guess,
                slope,
                tolerance=1e-10,
            )
    return found
