"""Polynomials that are accurate where a standard normal y has its mass.

A series holds the first `TERMS` moments E[q(y) He_n(y)] of a polynomial q, where He_n is a Hermite
polynomial. They are also the means of q's derivatives. Cutting a series short leaves the best
approximation in mean square. Its terms are lanes, and it starts at an offset into a flat array.

Machine code goes term by term. Python is fast only on whole arrays, so it builds the same matrices
and leaves the rest to NumPy. There an offset is an array, with an entry for each of several series.
"""

import math
from typing import Any

import numpy as np

from twoarm.methods._jit.lanes import (
    Lanes,
    absolute,
    compiled_form_of,
    filled,
    inlined,
    load8,
    sqrt,
    store,
)
from twoarm.methods.core.samples import Floats

TERMS = 12
SERIES = 8 * TERMS
#: The size of the `work` array that the functions below share.
WORK = 3 * SERIES
_FACTORIALS = tuple(float(math.factorial(n)) for n in range(TERMS))
_DEGREES = np.arange(TERMS)


def _rows(series: Floats) -> Floats:
    return series.reshape(-1, TERMS, 8)


@inlined
def _last_pivot(rate: Lanes, up: Lanes, down: Lanes) -> Lanes:
    """About the tail of the pivots' continued fraction, which stands in for all later terms."""
    return 0.5 * rate + sqrt(0.25 * rate * rate + up * down * (TERMS - 0.4))


def _solve_with_lapack(
    series: Floats, sources: Any, to: Any, rate: Lanes, up: Lanes, down: Lanes, work: Floats
) -> None:
    from scipy.linalg.lapack import dgtsv

    rows, diagonals = _rows(series), np.empty((3, *rate.shape, TERMS))
    sides = (rows[sources[0] // SERIES] + rows[sources[1] // SERIES]).swapaxes(1, 2)
    diagonals[0], diagonals[1] = -down[:, None] * _DEGREES, rate[..., None]
    diagonals[2] = up[:, None] * (_DEGREES > 0)
    diagonals[1, ..., -1] = _last_pivot(rate, up, down)
    lower, middle, upper = diagonals.reshape(3, -1)
    moments = dgtsv(lower[1:], middle, upper[1:], sides.ravel())[3]
    rows[to // SERIES] = moments.reshape(sides.shape).swapaxes(1, 2)


@compiled_form_of(_solve_with_lapack)
def solve(
    series: Floats, sources: Any, to: Any, rate: Lanes, up: Lanes, down: Lanes, work: Floats
) -> None:
    """Find the q for which (up + down) q' + (rate - down y) q is the sum of two `sources`.

    Its moments solve a tridiagonal system. The pivots are taken as ratios of determinants, so that
    no step waits for a division.
    """
    determinant, later, side = _last_pivot(rate, up, down), filled(rate, 1.0), filled(rate, 0.0)
    for n in range(TERMS - 1, -1, -1):
        source = load8(series, sources[0] + 8 * n) + load8(series, sources[1] + 8 * n)
        side, inverse, coupling = source * later - up * side, 1.0 / determinant, n * down * later
        store(work, 8 * n, side * inverse)
        store(work, SERIES + 8 * n, coupling * inverse)
        determinant, later = rate * determinant + up * coupling, determinant
    moment = filled(rate, 0.0)
    for n in range(TERMS):
        moment = load8(work, 8 * n) + load8(work, SERIES + 8 * n) * moment
        store(series, to + 8 * n, moment)


@inlined
def _expand_exponential(work: Floats, at: int, first: Lanes, slope: Lanes, bend: Lanes) -> None:
    """The Taylor coefficients of first * exp(slope s + bend s^2 / 2)."""
    term, before = first, filled(slope, 0.0)
    for n in range(TERMS):
        store(work, at + 8 * n, term)
        term, before = (slope * term + bend * before) * (1 / (n + 1)), term


@inlined
def prepare_transform(
    work: Floats, shift: Lanes, stretch: Lanes, mean: Lanes, variance: Lanes, factor: Lanes
) -> Lanes:
    """Prepare to turn q(y) into factor q(shift + stretch y) N(y; mean, variance) / N(y; 0, 1).

    Returns the `growth` that `transform` takes.
    """
    spread = stretch * stretch * variance - 1.0
    _expand_exponential(work, 0, filled(mean, 1.0), shift + stretch * mean, spread)
    _expand_exponential(work, SERIES, factor, mean, variance - 1.0)
    return stretch * variance


def _transform_with_matrices(series: Floats, at: Any, growth: Lanes, work: Floats) -> None:
    lags, factorials = _DEGREES[:, None] - _DEGREES, np.array(_FACTORIALS)[:, None]
    first, second = _rows(work)[:2, lags] * (lags >= 0)[..., None]
    moments = np.einsum("knl,ckl->cnl", first, _rows(series)[at // SERIES])
    moments *= growth ** _DEGREES[:, None] / factorials
    _rows(series)[at // SERIES] = np.einsum("nkl,ckl->cnl", second, moments) * factorials


@compiled_form_of(_transform_with_matrices)
def transform(series: Floats, at: Any, growth: Lanes, work: Floats) -> None:
    """Apply what was prepared: an upper triangular matrix, a diagonal one and a lower one."""
    power, between = filled(growth, 1.0), 2 * SERIES
    for n in range(TERMS):
        moment = load8(series, at + 8 * n)
        for k in range(1, TERMS - n):
            moment = moment + load8(series, at + 8 * (n + k)) * load8(work, 8 * k)
        store(work, between + 8 * n, moment * (power * (1 / _FACTORIALS[n])))
        power = power * growth
    for n in range(TERMS):
        term = load8(work, between) * load8(work, SERIES + 8 * n)
        for k in range(1, n + 1):
            term = term + load8(work, between + 8 * k) * load8(work, SERIES + 8 * (n - k))
        store(series, at + 8 * n, term * _FACTORIALS[n])


@inlined
def mean_product(series: Floats, at: Any, others: Floats, other_at: Any) -> Lanes:
    """The mean of the product of two polynomials."""
    mean = load8(series, at) * load8(others, other_at)
    for n in range(1, TERMS):
        product = load8(series, at + 8 * n) * load8(others, other_at + 8 * n)
        mean = mean + product * (1 / _FACTORIALS[n])
    return mean


@inlined
def last_terms(series: Floats, at: int) -> Lanes:
    """The size of the last two terms beside the first, which hints at what was cut off."""
    last = absolute(load8(series, at + SERIES - 8)) * (1 / math.sqrt(_FACTORIALS[-1]))
    before = absolute(load8(series, at + SERIES - 16)) * (1 / math.sqrt(_FACTORIALS[-2]))
    return (last + before) / absolute(load8(series, at))
