"""Crossing a large block of ties in one integral, over the cut point below it.

The cut point s is the largest latent value below the block. Given s, the chance that a values of
x and b of y all lie between s and t is mass_x(s, t)^a mass_y(s, t)^b / (a! b!), whatever their
order. The integral over s is a trapezoid sum. Its nodes, `cut_nodes`, are an array with one row
for each s, whose columns are the lanes named below.

The nodes' range and spacing follow the cut point's normal approximation. Their constants are
empirical, and the tests check them against brute force and against finer steps.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from twoarm.methods._jit.lanes import (
    Lanes,
    absolute,
    compiled_form_of,
    exp,
    filled,
    if_positive,
    inlined,
    jitable,
    largest,
    load8,
    log,
    log1p,
    maximum,
    minimum,
    smallest,
    sqrt,
    store,
)
from twoarm.methods._jit.loops import each, summed
from twoarm.methods.bayes.latent.latent_path import Path, mass_between, normal_density, normal_tail
from twoarm.methods.core.samples import Floats, Integers

VALUE, LOG_WEIGHT, _TAIL_X, _TAIL_Y, _WEIGHT, CUT_NODE = range(0, 48, 8)
#: The log weight of a node that adds nothing.
NOTHING = -1e30


class LargeBlock(NamedTuple):
    a: int
    b: int
    #: The reciprocals of each group's mass in the block, on the path.
    per_mass_x: Lanes
    per_mass_y: Lanes
    #: The log of what that leaves of its scalings' product, over a! b!.
    log_factor: float
    #: Whether powers of the masses stay within floating point. They are far faster than logs.
    in_range: bool
    #: The block's values span no more than this, but for a negligible chance.
    widest: Lanes
    cut_nodes: Floats


@inlined
def is_large(blocks: Any, j: int, count: int) -> bool:
    """Whether block j has members enough for a smooth integrand, which an outer one needs less."""
    return blocks[j, 0] + blocks[j, 1] >= (4 if j == 0 or j == count - 1 else 10)


@inlined
def _set_cut_node(cut_nodes: Floats, i: int, value: Lanes, mean_x: Lanes, mean_y: Lanes) -> None:
    store(cut_nodes, i * CUT_NODE + VALUE, value)
    store(cut_nodes, i * CUT_NODE + _TAIL_X, normal_tail(value - mean_x))
    store(cut_nodes, i * CUT_NODE + _TAIL_Y, normal_tail(value - mean_y))


@jitable
def lay_cut_nodes(
    path: Path,
    block: int,
    rank: int,
    members: int,
    mean_x: Lanes,
    mean_y: Lanes,
    signed: bool,
    fineness: float,
) -> Floats:
    """Trapezoid nodes and log weights for the value of `rank`, the last one before `block`."""
    if rank == 0:
        cut_nodes = np.zeros((1, CUT_NODE))
        _set_cut_node(cut_nodes, 0, load8(path.values, 0), mean_x, mean_y)
        return cut_nodes
    low, high = (
        load8(path.values, 8 * path.earliest[rank]),
        load8(path.values, 8 * path.latest[rank]),
    )
    centre, reach = load8(path.values, 8 * rank), load8(path.reaches, 8 * block)
    # The fewer values lie beyond a cut, the longer its tail on that side.
    above = len(path.earliest) - 2 - rank
    # Between groups far apart the path's cut may lie anywhere, but the true one is at the low end.
    below = load8(path.values, 8 * max(rank - 1, 1))
    low = maximum(low, below - reach * (0.95 + 1.5 / math.sqrt(rank)))
    # A few values next to zero have an exponential tail, which reaches up to the block.
    start = load8(path.values, 8 * (rank + signed))
    high = minimum(
        high, start + reach * (0.95 + 1.5 / math.sqrt(min(above, rank) if signed else above))
    )
    # A shift of all values has precision N, so no feature is sharper than this allows for.
    # Steps of 1.15 SDs err by 7e-7, which is too much only for a long chain of blocks.
    spacing = 1.15 if len(path.precisions) < 8 * 16 else 1.05
    step = spacing / fineness / sqrt(maximum(load8(path.precisions, 8 * block), len(path.earliest)))
    # The block's factor grows from nothing as gap^members, and the error of that corner falls
    # only as a power of the step. Many blocks must share the error that is allowed.
    span = load8(path.values, 8 * (rank + members)) - centre
    corner = math.sqrt((3e4 * len(path.earliest) / members) ** (2 / members) - 1)
    step = (
        minimum(step, span * (2 * math.pi / (members * corner * fineness)))
        if members >= 10
        else step
    )
    # Absolute values start at zero with a jump, which nodes that crowd towards it smooth away.
    crowded = 36 if signed and path.earliest[rank] == 0 else 0
    if crowded:
        step *= 0.5
    count = int(largest((high - low) / step)) + 2
    step = (high - low) / (count - 1)
    cut_nodes, log_step = np.empty((count + crowded, CUT_NODE)), log(step)
    for i in each(count + crowded):
        place, log_weight = filled(step, i - crowded), log_step
        if crowded:
            # The place becomes 2 log(1 + exp(place / 2)), whose slope joins the weight.
            bend = log1p(exp(-0.5 * absolute(place)))
            log_weight = log_step + 0.5 * minimum(place, 0.0) - bend
            place = maximum(place, 0.0) + 2.0 * bend
        _set_cut_node(cut_nodes, i, low + place * step, mean_x, mean_y)
        store(cut_nodes, i * CUT_NODE + LOG_WEIGHT, log_weight)
    return cut_nodes


@jitable
def large_block(
    path: Path, block: int, rank: int, a: int, b: int, cut_nodes: Floats, difference: Lanes
) -> LargeBlock:
    """The block above `rank`, once its cut nodes are weighed."""
    one = filled(difference, 1.0)
    per_mass_x = load8(path.scalings, 16 * block) * (1 / a) if a else one
    per_mass_y = load8(path.scalings, 16 * block + 8) * (1 / b) if b else one
    log_factor = a * math.log(max(a, 1)) + b * math.log(max(b, 1))
    log_factor -= math.lgamma(a + 1) + math.lgamma(b + 1)
    # Within these limits a power is at most about e^350.
    in_range = len(path.earliest) < 400 and largest(absolute(difference)) < 3
    if in_range:
        log_factor += rank
        for i in each(len(cut_nodes)):
            log_weight = load8(cut_nodes, i * CUT_NODE + LOG_WEIGHT)
            store(cut_nodes, i * CUT_NODE + _WEIGHT, exp(log_weight - rank))
    span = load8(path.values, 8 * (rank + a + b)) - load8(path.values, 8 * rank)
    # Where the densities are nearly constant across the block, its span has a gamma tail.
    widest = if_positive(0.05 - span, span * (1 + 7 / math.sqrt(a + b) + 16 / (a + b)), math.inf)
    return LargeBlock(a, b, per_mass_x, per_mass_y, log_factor, in_range, widest, cut_nodes)


@inlined
def _powers(x: Lanes, a: int, y: Lanes, b: int, top_bit: int) -> Lanes:
    """x^a y^b by repeated squaring. `top_bit` is the highest power of two in a or b."""
    product = (x * y if b & top_bit else x) if a & top_bit else y
    bit = top_bit >> 1
    while bit:
        product = product * product
        if a & bit:
            product = product * x
        if b & bit:
            product = product * y
        bit >>= 1
    return product


@inlined
def _log_derivatives(count: int, z: Lanes, rate: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Three derivatives of `count` log mass in its upper end z, where density / mass is `rate`."""
    second = -1.0 * rate * (z + rate)
    return count * rate, count * second, -count * (rate + second * (z + 2.0 * rate))


def _nodes_in_reach_of_each(block: LargeBlock, t: Lanes) -> Any:
    """As `each` does: one pass, over a band of as many nodes for each t."""
    gaps = t[..., None, :] - block.cut_nodes[:, VALUE : VALUE + 8]
    firsts = (gaps > block.widest).all(axis=-1).sum(axis=-1)
    count = max(np.max((gaps > 0).any(axis=-1).sum(axis=-1) - firsts), 1)
    return (np.add.outer(np.arange(count), np.minimum(firsts, len(block.cut_nodes) - count)),)


@compiled_form_of(_nodes_in_reach_of_each)
def _nodes_in_reach(block: LargeBlock, t: Lanes) -> Any:
    """The cut nodes, from the first that is not too far below t for the block to span."""
    cut_nodes = block.cut_nodes
    first, beyond = 0, len(cut_nodes) - 1 if smallest(block.widest) < math.inf else 0
    while first < beyond:
        middle = (first + beyond) // 2
        if smallest(t - load8(cut_nodes, middle * CUT_NODE + VALUE) - block.widest) > 0:
            first = middle + 1
        else:
            beyond = middle
    return range(first, len(cut_nodes))


@compiled_form_of(lambda node, gap: False)
def _has_passed(node: int, gap: Lanes) -> bool:
    """Whether this cut node lies above t, as all later ones then do. Every fourth is tested."""
    return node % 4 == 0 and largest(gap) <= 0


@inlined
def cross(
    block: LargeBlock, t: Lanes, log_scale: Lanes, mean_x: Lanes, mean_y: Lanes
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """F(t) after the block and its three derivatives, each divided by exp(log_scale)."""
    tails = normal_tail(t - mean_x), normal_tail(t - mean_y)
    return _cross(block, t, tails, log_scale, mean_x, mean_y)


@inlined
def _cross(
    block: LargeBlock,
    t: Lanes,
    tails: tuple[Lanes, Lanes],
    log_scale: Lanes,
    mean_x: Lanes,
    mean_y: Lanes,
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    cut_nodes, z_x, z_y = block.cut_nodes, t - mean_x, t - mean_y
    tail_x, tail_y = tails
    density_x, density_y = normal_density(z_x), normal_density(z_y)
    log_outer, top_bit = block.log_factor - log_scale, 1
    while 2 * top_bit <= max(block.a, block.b):
        top_bit *= 2
    f0 = f1 = f2 = f3 = filled(t, 0.0)
    for i in _nodes_in_reach(block, t):
        at = i * CUT_NODE
        gap = t - load8(cut_nodes, at + VALUE)
        if _has_passed(i, gap):
            break
        mass_x = maximum(mass_between(load8(cut_nodes, at + _TAIL_X), tail_x), 1e-290)
        mass_y = maximum(mass_between(load8(cut_nodes, at + _TAIL_Y), tail_y), 1e-290)
        ratio_x, ratio_y = mass_x * block.per_mass_x, mass_y * block.per_mass_y
        if block.in_range:
            term = _powers(ratio_x, block.a, ratio_y, block.b, top_bit)
            term = term * load8(cut_nodes, at + _WEIGHT)
        else:
            exponent = block.a * log(ratio_x) + block.b * log(ratio_y)
            term = exp(exponent + load8(cut_nodes, at + LOG_WEIGHT) + log_outer)
        term = if_positive(gap, term, 0.0)
        x = _log_derivatives(block.a, z_x, minimum(density_x / mass_x, 1e30))
        y = _log_derivatives(block.b, z_y, minimum(density_y / mass_y, 1e30))
        slope, bend = x[0] + y[0], x[1] + y[1]
        f0 = f0 + summed(term)
        f1 = f1 + summed(term * slope)
        f2 = f2 + summed(term * (slope * slope + bend))
        f3 = f3 + summed(term * (slope * (slope * slope + 3.0 * bend) + x[2] + y[2]))
    outer = exp(log_outer) if block.in_range else filled(t, 1.0)
    return outer * f0, outer * f1, outer * f2, outer * f3


@inlined
def rank_at(path: Path, rank: int, t: Lanes) -> Lanes:
    """About how many values the path has below t, which lies in the window of `rank`."""
    count = filled(t, path.earliest[rank])
    stride = 50 + (path.latest[rank] - path.earliest[rank]) // 16
    for k in range(path.earliest[rank], path.latest[rank], stride):
        top = min(k + stride, path.latest[rank])
        low, high = load8(path.values, 8 * k), load8(path.values, 8 * top)
        count = count + (top - k) * minimum(maximum((t - low) / (high - low), 0.0), 1.0)
    return count


@jitable
def weigh_cut_nodes(
    block: LargeBlock, path: Path, rank: int, cut_nodes: Floats, mean_x: Lanes, mean_y: Lanes
) -> None:
    """Multiply the next block's cut_nodes by the density of this block's largest value."""
    for i in each(len(cut_nodes)):
        t = load8(cut_nodes, i * CUT_NODE + VALUE)
        log_scale = rank_at(path, rank, t)
        tails = load8(cut_nodes, i * CUT_NODE + _TAIL_X), load8(cut_nodes, i * CUT_NODE + _TAIL_Y)
        density = _cross(block, t, tails, log_scale, mean_x, mean_y)[1]
        found = if_positive(density - 1e-300, log(density) + log_scale, NOTHING)
        store(
            cut_nodes,
            i * CUT_NODE + LOG_WEIGHT,
            load8(cut_nodes, i * CUT_NODE + LOG_WEIGHT) + found,
        )


@inlined
def weigh_passed_cut_nodes(
    cut_nodes: Floats, filled_to: Integers, ends: Floats, low_rank: float, high_rank: float
) -> None:
    """Weigh the cut_nodes that the last step passed by the density there, which is F'.

    `ends` holds the states at the step's two ends, with t in place of F. What the scale leaves
    of the density is nearly flat, so a Hermite polynomial of degree 5 interpolates it well.
    """
    rise = high_rank - low_rank
    for lane in range(8):
        start, h = ends[lane], ends[32 + lane] - ends[lane]
        while filled_to[lane] < len(cut_nodes):
            node = cut_nodes[filled_to[lane]]
            u = (node[VALUE + lane] - start) / h
            # The last node can lie on the last step's end, and rounding must not decide its side.
            if u > 1 + 1e-9:
                break
            density = 0.0
            for at, near, sign in ((lane, u, 1.0), (32 + lane, 1 - u, -1.0)):
                q0, q1, q2 = ends[at + 8], ends[at + 16] * h, ends[at + 24] * h * h
                slope, bend = sign * (q1 - rise * q0), q2 - 2 * rise * q1 + rise * rise * q0
                density += (1 - near) ** 3 * (
                    q0 + near * (3 * q0 + slope + near * (6 * q0 + 3 * slope + bend / 2))
                )
            found = math.log(density) + low_rank + u * rise if density > 0 else NOTHING
            node[LOG_WEIGHT + lane] += found
            filled_to[lane] += 1
