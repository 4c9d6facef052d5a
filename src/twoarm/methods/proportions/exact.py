"""Tails of the hypergeometric and binomial distributions, for counts of any size.

Probabilities are built from the ratios of neighbours, which keep their digits where differences of
log factorials would not. Only the counts that can matter are visited: about 9 SDs on each side.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from twoarm.methods.core.samples import Alternative, Floats, Integers, PerDataSet
from twoarm.methods.proportions.roots import where
from twoarm.methods.proportions.score import OneGroup, Pairs, TwoGroups

# Counts tie if their probabilities agree to this share.
_TIE = 1e-10
# So many terms at a time stay in the cache, and their memory is used again.
_BLOCK = 12_000
_SIDES = np.array([[1.0], [-1.0]])


def fisher_pvalue(table: TwoGroups, alternative: Alternative) -> Floats:
    """Fisher's p value. Two-sided, it sums the tables that are no more probable."""
    k_x, n_x, k_y, n_y = table
    events = k_x + k_y
    mean, variance = _hypergeometric_moments(n_x, n_y, events)
    sides = (n_x, n_y, events), (n_y, n_x, events)
    return _pvalue(k_x, events, mean, variance, _hypergeometric_ratio, sides, alternative)


def binomial_pvalue(table: OneGroup, rate: float, alternative: Alternative) -> PerDataSet:
    """The binomial p value. Two-sided, it sums the counts that are no more probable."""
    k, n = table
    if alternative == "greater":
        return _at_least(k, n, rate)
    if alternative == "less":
        return where(k < n, special.betaincc(k + 1, n - k + (k == n), rate), 1.0)
    odds = rate / (1 - rate) + 0 * n
    sides = (n, odds), (n, 1 / odds)
    return _pvalue(k, n, n * rate, n * rate * (1 - rate), _binomial_ratio, sides, alternative)


def mcnemar_pvalue(table: Pairs, alternative: Alternative, *, mid: bool) -> PerDataSet:
    """The binomial test of the discordant pairs. With `mid`, the observed count weighs half."""
    only_x, only_y, _ = table
    if alternative == "two-sided":
        k = where(only_x > only_y, only_x, only_y)
    else:
        k = only_x if alternative == "greater" else only_y
    tail = _at_least(k, only_x + only_y, 0.5)
    if mid:
        tail = (tail + _at_least(k + 1, only_x + only_y, 0.5)) / 2
    if alternative == "two-sided":
        return where((only_x == only_y) | (tail > 0.5), 1.0, 2 * tail)
    return tail


def _at_least(k: PerDataSet, n: PerDataSet, rate: float) -> PerDataSet:
    return where(k > n, 0.0, where(k == 0, 1.0, special.betainc(k, n - k + 1, rate)))


def log_probability_above(a_x: Floats, b_x: Floats, a_y: Floats, b_y: Floats) -> Floats:
    """log P(X > Y) for X ~ Beta(a_x, b_x) and Y ~ Beta(a_y, b_y), with whole parameters.

    It is a hypergeometric tail (Altham, 1969). The smaller tail is summed from its inner end.
    """
    above = a_x * b_y > a_y * b_x
    # From here on, the tail is P(X > Y) after putting the smaller mean into x.
    a_x, b_x, a_y, b_y = np.where(above, [a_y, b_y, a_x, b_x], [a_x, b_x, a_y, b_y])
    n_x, n_y, failures = a_x + b_x - 1, a_y + b_y - 1, b_x + b_y - 1
    log_first = _log_choose(n_x, b_x) + _log_choose(n_y, a_y) - _log_choose(n_x + n_y, failures)
    _, variance = _hypergeometric_moments(n_x, n_y, failures)

    def log_sum(rows: slice, steps: Floats) -> Floats:
        counts = b_x[rows, None] + steps
        ratios = _hypergeometric_ratio(counts, *(v[rows, None] for v in (n_x, n_y, failures)))
        return np.log1p(np.cumprod(ratios, axis=1).sum(axis=1))

    lengths = np.minimum(bernstein_reach(40, variance), np.minimum(a_x, b_y))
    log_tail = log_first + _in_blocks(log_sum, lengths)
    return np.where(above, np.log1p(-np.exp(log_tail)), log_tail)


def _log_choose(n: Floats, k: Floats) -> Floats:
    return -special.betaln(k + 1, n - k + 1) - np.log1p(n)


def _hypergeometric_moments(
    n_x: PerDataSet, n_y: PerDataSet, events: PerDataSet
) -> tuple[PerDataSet, PerDataSet]:
    size = n_x + n_y
    mean = events * n_x / size
    return mean, mean * n_y * (size - events) / (size * (size - 1))


def _hypergeometric_ratio(k: Floats, n_x: Floats, n_y: Floats, events: Floats) -> Floats:
    """P(k + 1) / P(k), for the events in x."""
    return (n_x - k) * (events - k) / ((k + 1) * (n_y - events + 1 + k))


def _binomial_ratio(k: Floats, n: Floats, odds: Floats) -> Floats:
    return odds * (n - k) / (k + 1)


def bernstein_reach(depth: PerDataSet, variance: PerDataSet) -> PerDataSet:
    """Beyond this distance from the mean lies at most exp(-depth), by Bernstein's inequality."""
    return depth / 3 + (depth * depth / 9 + 2 * depth * variance) ** 0.5


def _in_blocks(function: Callable[[slice, Floats], Floats], lengths: Floats) -> Floats:
    """Call `function(rows, steps)` on blocks of rows, with as many steps as the longest needs."""
    step = 1 + _BLOCK // (1 + int(lengths.max(initial=0)))
    found = np.empty(len(lengths))
    for start in range(0, len(lengths), step):
        rows = slice(start, start + step)
        found[rows] = function(rows, np.arange(math.ceil(lengths[rows].max()) + 1.0))
    return found


def _pvalue(
    k: PerDataSet,
    total: PerDataSet,
    mean: PerDataSet,
    variance: PerDataSet,
    ratio: Callable[..., Floats],
    sides: tuple[tuple[PerDataSet, ...], tuple[PerDataSet, ...]],
    alternative: Alternative,
) -> Floats:
    """The p value of a count k out of `total`.

    `ratio(k, *sides[0])` is P(k + 1) / P(k), and `sides[1]` gives the same for total - k. So the
    probabilities are built outwards from the mean, where they are highest, and none overflows.
    """
    # Chi-square bounds minus the log probability of k. Below exp(-750), floats are zero.
    depth = 32 + (k - mean) ** 2 / (variance + 1e-30)
    reach = bernstein_reach(where(depth < 750, depth, 750.0), variance)
    lengths, centre = where(reach < total, reach, total), (mean + 0.5) // 1
    # By side: the count from which it starts, and its parameters.
    by_side = np.array([(centre, *sides[0]), (total - centre, *sides[1])]).T[..., None]

    def pvalue(steps: Floats, offset: Any, by_side: Floats, *rows: Integers) -> Floats:
        starts, *parameters = by_side.swapaxes(0, -3)
        weights = np.ones((*starts.shape[:-1], len(steps) + 1))
        ratio(starts + steps, *parameters).cumprod(axis=-1, out=weights[..., 1:])
        if alternative == "two-sided":
            place = where(abs(offset) < len(steps), abs(offset), len(steps))
            observed = weights[*rows, np.int64(offset < 0), np.int64(place)]
            extreme = weights <= (observed * (1 + _TIE))[..., None, None]
        else:
            beyond = _SIDES * np.arange(len(steps) + 1) - np.asarray(offset)[..., None, None]
            extreme = beyond >= 0 if alternative == "greater" else beyond <= 0
        weights[..., 1, 0] = 0  # The centre is on both sides.
        return (weights * extreme).sum(axis=(-2, -1)) / weights.sum(axis=(-2, -1))

    offsets = k - centre
    if not isinstance(k, np.ndarray):
        return pvalue(np.arange(lengths + 1.0), offsets, by_side)

    def in_block(rows: slice, steps: Floats) -> Floats:
        return pvalue(steps, offsets[rows], by_side[rows], np.arange(len(offsets[rows])))

    return _in_blocks(in_block, lengths)
