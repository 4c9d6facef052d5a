"""Where the latent values of ranked data most probably lie, for eight effects at once.

The rank likelihood is an integral over all those values. Their joint mode, in order of rank, is
called the path. It says where the integral has its mass and how far the mass spreads, so that
only a narrow band of it need be computed. An error here costs time or a little accuracy, since
the path is not part of the result. So its constants are rough, empirical choices.

A block is a set of tied values, or one untied value. Arrays of lanes are flat, with entry i at
offset 8 i.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from twoarm.methods._jit.lanes import (
    Lanes,
    absolute,
    aligned_zeros,
    erfc,
    exp,
    filled,
    if_positive,
    inlined,
    jitable,
    largest,
    load8,
    log,
    maximum,
    minimum,
    smallest,
    sqrt,
    store,
)
from twoarm.methods._jit.loops import each
from twoarm.methods.core.samples import Floats, Integers

# The precision of the lower bound, which is thereby fixed.
_PINNED = 1e30


class Path(NamedTuple):
    #: Lanes: a bound below all values, the value of each rank from 1 to N, a bound above.
    values: Floats
    #: Lanes: for each block, factors for an x and for a y that keep the integrand near 1.
    scalings: Floats
    #: Lanes: the precision of the largest value before each block, given the block's own.
    precisions: Floats
    #: Lanes: how far that value could stray if it were normal.
    reaches: Floats
    #: Rank k lies between the path's values at `earliest[k]` and at `latest[k]`.
    earliest: Integers
    latest: Integers


@inlined
def normal_density(z: Lanes) -> Lanes:
    return exp(-0.5 * z * z - 0.5 * math.log(2 * math.pi))


@inlined
def normal_tail(z: Lanes) -> Lanes:
    """The smaller tail's mass, negative if it is the upper one, so that no digit is lost."""
    tail = 0.5 * erfc(absolute(z) * math.sqrt(0.5))
    return if_positive(z, -1.0 * tail, tail)


@inlined
def mass_between(lower_tail: Lanes, upper_tail: Lanes) -> Lanes:
    """The normal mass between two points, from `normal_tail` of each. Not positive if reversed."""
    crossed = if_positive(lower_tail, 1.0, 0.0) - if_positive(upper_tail, 1.0, 0.0)
    return crossed + upper_tail - lower_tail


@inlined
def log_choose(a: int, b: int) -> float:
    """The log of the number of orders of a values of x and b of y."""
    return math.lgamma(a + b + 1) - math.lgamma(a + 1) - math.lgamma(b + 1)


@inlined
def rough_normal_quantile(p: float) -> float:
    """Tukey's lambda approximation, which serves for a first guess."""
    return 4.91 * (p**0.14 - (1 - p) ** 0.14)


@jitable
def expected_values(size: int, signed: bool) -> Floats:
    """Roughly where each rank of a standard normal sample lies, or of its absolute values."""
    values = np.empty(size)
    for k in each(size):
        share = (k + 0.6) / (size + 0.2)
        values[k] = rough_normal_quantile((1 + share) / 2 if signed else share)
    return values


@inlined
def _tied_group(count: int, low: Lanes, high: Lanes) -> tuple[Lanes, ...]:
    """The mass between two points, and the derivatives of `count` times its log."""
    mass = maximum(mass_between(normal_tail(low), normal_tail(high)), 1e-300)
    at_low, at_high = normal_density(low) / mass, normal_density(high) / mass
    slope_low, slope_high = count * at_low, count * at_high
    curvature_low, curvature_high = slope_low * (at_low - low), slope_high * (at_high + high)
    return mass, slope_low, slope_high, curvature_low, curvature_high, slope_low * at_high


@inlined
def _block_terms(
    scaled_blocks: tuple[Integers, Floats],
    j: int,
    low: Lanes,
    high: Lanes,
    mean_x: Lanes,
    mean_y: Lanes,
) -> tuple[Lanes, ...]:
    """For `climb_to_mode`. Also notes the scalings of a tied block.

    An untied value adds its log density and the log of the gap below it, and a tied block adds the
    log masses of its members.
    """
    blocks, scalings = scaled_blocks
    a, b = blocks[j, 0], blocks[j, 1]
    if a + b == 1:
        push = 1.0 / (high - low)
        coupling = push * push
        return push, push - (high - (mean_x if a else mean_y)), coupling, coupling + 1.0, coupling
    x = _tied_group(a, low - mean_x, high - mean_x)
    y = _tied_group(b, low - mean_y, high - mean_y)
    store(scalings, 16 * j, a / x[0] if a else filled(low, 1e-200))
    store(scalings, 16 * j + 8, b / y[0] if b else filled(low, 1e-200))
    return x[1] + y[1], x[2] + y[2], x[3] + y[3], x[4] + y[4], x[5] + y[5]


@jitable
def climb_to_mode(
    terms_of: Callable[..., tuple[Lanes, ...]],
    links: Any,
    mean_x: Lanes,
    mean_y: Lanes,
    last_is_fixed: bool,
    cuts: Floats,
    work: Floats,
) -> bool:
    """Move increasing `cuts`, but for the first, to the mode. Returns whether that was reached.

    The log density is concave, and has a term for each link between two cuts, so Newton's method
    solves a tridiagonal system. `terms_of(links, j, low, high, mean_x, mean_y)` gives link j's
    fall in `low`, its rise in `high`, its curvature in each, and their coupling. `work` ends with
    the precisions in row 0 and the variances in row 3.
    """
    count = len(cuts) // 8 - 1
    precisions, ratios, steps, variances = work[0], work[1], work[2], work[3]
    zero = filled(mean_x, 0.0)
    for _ in range(300):
        precision, gradient, decrement = zero + _PINNED, zero, zero
        for j in range(count):
            low, high = load8(cuts, 8 * j), load8(cuts, 8 * j + 8)
            terms = terms_of(links, j, low, high, mean_x, mean_y)
            slope_low, slope_high, curvature_low, curvature_high, coupling = terms
            precision, gradient = precision + curvature_low, gradient - slope_low
            variance = 1.0 / precision
            store(precisions, 8 * j, precision)
            store(variances, 8 * j, variance)
            store(ratios, 8 * j, coupling * variance)
            store(steps, 8 * j, gradient * variance)
            decrement = decrement + gradient * gradient * variance
            precision = curvature_high - coupling * coupling * variance
            gradient = slope_high + coupling * gradient * variance
        variance = zero if last_is_fixed else 1.0 / precision
        step = gradient * variance
        decrement = decrement + gradient * step
        store(steps, 8 * count, step)
        store(variances, 8 * count, variance)
        # No step may close a gap, or move a value far beyond where its curvature was taken.
        excess = maximum(absolute(step), 1.0)
        for j in range(count - 1, -1, -1):
            ratio, above = load8(ratios, 8 * j), step
            step = load8(steps, 8 * j) + ratio * step
            variance = load8(variances, 8 * j) + ratio * ratio * variance
            store(steps, 8 * j, step)
            store(variances, 8 * j, variance)
            gap = load8(cuts, 8 * j + 8) - load8(cuts, 8 * j)
            excess = maximum(excess, maximum(absolute(step), 1.4 * (step - above) / gap))
        share = 1.0 / excess
        for j in range(1, count + 1):
            store(cuts, 8 * j, load8(cuts, 8 * j) + share * load8(steps, 8 * j))
        # Newton's decrement is the squared distance from the mode, in standard deviations.
        if largest(decrement) < 0.5:
            return True
    return False


@jitable
def _spread_block(
    a: int, b: int, mean_x: Lanes, mean_y: Lanes, scalings: Floats, values: Floats
) -> None:
    """Place a tied block's members between its first and last entry of `values`."""
    size, low = a + b, load8(values, 0)
    span = load8(values, 8 * size) - low
    # Across a small block the densities seldom change by more than a factor of e.
    if size < 10 and largest(span * (absolute(low - mean_x) + absolute(low - mean_y) + span)) < 1:
        for k in range(1, size):
            store(values, 8 * k, low + span * (k / size))
        return
    # Otherwise invert the expected count of members, taken as linear on each of some pieces.
    pieces = 4 + int(4 * math.sqrt(size))
    width, counts, per_count = span / pieces, np.zeros(8 * pieces + 8), np.empty(8 * pieces)
    for i in range(pieces):
        at = low + (i + 0.5) * width
        rate = load8(scalings, 0) * normal_density(at - mean_x)
        rate = rate + load8(scalings, 8) * normal_density(at - mean_y)
        store(counts, 8 * i + 8, load8(counts, 8 * i) + rate)
        store(per_count, 8 * i, 1.0 / maximum(rate, 1e-280))
    first = stop = k = 0
    while k < size - 1:
        # Far from the block's ends the members lie almost evenly, and most are interpolated.
        stride = 1 + min(k, size - k) // 64
        k += stride
        wanted = load8(counts, 8 * pieces) * (k / size)
        while largest(load8(counts, 8 * first + 8) - wanted) < 0:
            first += 1
        while smallest(load8(counts, 8 * stop) - wanted) < 0:
            stop += 1
        passed = filled(low, first)
        for i in range(first, stop):
            share = maximum(wanted - load8(counts, 8 * i), 0.0) * load8(per_count, 8 * i)
            passed = passed + minimum(share, 1.0)
        value = low + width * passed
        store(values, 8 * k, value)
        for back in range(1, stride):
            fall = load8(values, 8 * (k - stride)) - value
            store(values, 8 * (k - back), value + fall * (back / stride))


@jitable
def _windows(
    blocks: Integers, values: Floats, variances: Floats, reach: float
) -> tuple[Integers, Integers]:
    """For each rank, the ranks that lie `reach` standard deviations below and above it."""
    size = len(values) // 8 - 2
    # Measuring the way in local standard deviations allows for the skew of the outer ranks.
    distance = np.zeros(size + 2)
    rank, previous = 0, 0.0
    for j in range(len(blocks)):
        members = blocks[j, 0] + blocks[j, 1]
        here = 8 * (rank + members)
        at = load8(values, here)
        gap = minimum(at - load8(values, here - 8), load8(values, here + 8) - at)
        variance = largest(load8(variances, 8 * j + 8) / (gap * gap))
        for k in range(1, members + 1):
            share = k / members
            between = previous + share * (variance - previous) + k * (1 - share)
            distance[rank + k] = distance[rank + k - 1] + 1 / math.sqrt(max(between, 1.0))
        rank, previous = rank + members, variance
    distance[size + 1] = math.inf
    earliest, latest = np.zeros(size + 2, np.int64), np.full(size + 2, size + 1)
    low = high = 0
    for k in range(1, size + 1):
        while distance[low + 1] <= distance[k] - reach:
            low += 1
        while distance[high] < distance[k] + reach:
            high += 1
        earliest[k], latest[k] = low, high
    return earliest, latest


@jitable
def find_path(
    blocks: Integers, mean_x: Lanes, mean_y: Lanes, signed: bool, start: Floats, reach: float
) -> tuple[Path, Lanes]:
    """The path, and the log of the product of all its scalings, which is NaN if none was found.

    `start` holds a first guess at the value of each rank.
    """
    count, size = len(blocks), len(start)
    # The largest of N normal values lies near sqrt(2 log N), with a tail beyond it.
    margin = math.sqrt(2 * math.log(size) + 0.8 * reach * reach)
    lowest = filled(mean_x, 0.0) if signed else minimum(mean_x, mean_y) - margin
    highest = maximum(mean_x, mean_y) + margin
    cuts, scalings, work = (
        np.empty(8 * count + 8),
        aligned_zeros(16 * count),
        np.empty((4, 8 * count + 8)),
    )
    store(cuts, 0, lowest)
    ranks = np.zeros(count + 1, np.int64)
    for j in range(count):
        ranks[j + 1] = ranks[j] + blocks[j, 0] + blocks[j, 1]
        store(cuts, 8 * j + 8, filled(mean_x, start[ranks[j + 1] - 1]))
    ends_tied = blocks[-1, 0] + blocks[-1, 1] > 1
    if ends_tied:
        store(cuts, 8 * count, highest)
    found = climb_to_mode(_block_terms, (blocks, scalings), mean_x, mean_y, ends_tied, cuts, work)

    values = np.empty(8 * size + 16)
    store(values, 0, lowest)
    store(values, 8 * size + 8, maximum(highest, load8(cuts, 8 * count) + 0.1))
    log_scaling = filled(mean_x, 0.0 if found else math.nan)
    for j in range(count):
        a, b, rank = blocks[j, 0], blocks[j, 1], ranks[j]
        low, high = load8(cuts, 8 * j), load8(cuts, 8 * j + 8)
        store(values, 8 * (rank + a + b), high)
        if a + b == 1:
            scaling = 1.0 / ((high - low) * normal_density(high - (mean_x if a else mean_y)))
            store(scalings, 16 * j, scaling)
            log_scaling = log_scaling + log(scaling)
        else:
            _spread_block(a, b, mean_x, mean_y, scalings[16 * j :], values[8 * rank :])
            # Left out, the binomial chance of this split would underflow over many blocks.
            split = log_choose(a, b) - (a + b) * math.log(a + b)
            split += a * math.log(max(a, 1)) + b * math.log(max(b, 1))
            for at, members in ((16 * j, a), (16 * j + 8, b)):
                store(scalings, at, load8(scalings, at) * math.exp(-split / (a + b)))
                log_scaling = log_scaling + members * log(load8(scalings, at))
    earliest, latest = _windows(blocks, values, work[3], reach)
    for j in range(count):
        store(work[3], 8 * j, sqrt(load8(work[3], 8 * j)) * reach)
    return Path(values, scalings, work[0], work[3], earliest, latest), log_scaling
