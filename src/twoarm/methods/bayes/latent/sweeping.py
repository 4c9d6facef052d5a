"""The short way to the likelihood of two groups' order, where latent values lie close together.

Write the F_k of `rank_likelihood` as M_k times the product of the first k ranks' densities. Then
M_k' - s_k M_k = M_(k-1), where s_k(t) is the sum of those ranks' distances from their means. M_1
is Mills's ratio, and near the place of rank k, M_k is a normal curve times a polynomial that is
almost constant. So a rank costs one small tridiagonal system, whatever the sample's size. At each
of the `stages` the polynomial moves to a new centre, and hands its slope and bend to the curve.

This holds only while F_k rises steeply, so one sweep starts from each end and they meet in the
middle. Tied values may lie in any order, so a rank has a cell for each number of x that can lie at
or below it. An order with too wide a gap, or too large an effect, gets NaN and is left to stepping.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from twoarm.methods._jit import loops
from twoarm.methods._jit.compiled import kernel
from twoarm.methods._jit.deferred import python_takes
from twoarm.methods._jit.lanes import (
    Lanes,
    absolute,
    aligned_zeros,
    checked_log,
    exp,
    filled,
    inlined,
    jitable,
    largest,
    load8,
    minimum,
    smallest,
    sqrt,
    store,
    total,
)
from twoarm.methods._jit.loops import each, summed
from twoarm.methods.bayes.latent.hermite_series import (
    SERIES,
    WORK,
    last_terms,
    mean_product,
    prepare_transform,
    solve,
    transform,
)
from twoarm.methods.bayes.latent.latent_path import expected_values, log_choose
from twoarm.methods.bayes.latent.merged_ranks import MIN_SIZE
from twoarm.methods.bayes.latent.stages import Stages, lay_stages
from twoarm.methods.core.samples import Floats, Integers

# A block of ties with more cells is crossed faster by one integral.
_MOST_CELLS = 260
# The least slope of log F, per width, and the most `_doubt`, at which the error stays near 1e-5.
_LEAST_RATE, _MOST_DOUBT = 0.4, 1000.0


class Band(NamedTuple):
    """For each number of ranks from one end, the fewest and the most x that can be among them."""

    fewest: Integers
    most: Integers
    #: The largest number of cells that a rank has.
    room: int
    #: A series of zeros, then the cells' polynomials. Odd and even ranks have a row of them each.
    cells: Floats


class Front(NamedTuple):
    """M at the last rank swept.

    With u = t - centre, it is exp(log_height + slope u + bend u^2 / 2) q(u / width), where each
    cell has its own polynomial q.
    """

    centre: Lanes
    width: Lanes
    log_height: Lanes
    slope: Lanes
    bend: Lanes


@jitable
def _lay_bands(order: Any, size: int) -> tuple[Band, Band, Floats, float]:
    """The bands from below and above, each rank's share of x, and the log number of orders."""
    counts, shares_of_x = np.empty((4, size + 1), np.int64), np.empty(size)
    counts[0, 0] = counts[1, 0] = rank = of_x = 0
    room, log_orders = 1, 0.0
    for j in range(len(order)):
        a, b = int(order[j, 0]), int(order[j, 1])
        share = 1.0 if a else 0.0
        if a * b:
            room, share = max(room, min(a, b) + 1), a / (a + b)
            log_orders += log_choose(a, b)
        for k in range(1, a + b + 1):
            counts[0, rank + k], counts[1, rank + k] = of_x + max(k - b, 0), of_x + min(k, a)
            shares_of_x[rank + k - 1] = share
        rank, of_x = rank + a + b, of_x + a
    for k in each(size + 1):
        counts[2, k], counts[3, k] = of_x - counts[1, size - k], of_x - counts[0, size - k]
    upward = Band(counts[0], counts[1], room, aligned_zeros((1 + 2 * room) * SERIES))
    downward = Band(counts[2], counts[3], room, aligned_zeros((1 + 2 * room) * SERIES))
    return upward, downward, shares_of_x, log_orders


@inlined
def _cell(band: Band, rank: int, of_x: Any) -> Any:
    """Where the series of a cell starts. Outside the band it is the series of zeros."""
    inside = (of_x >= band.fewest[rank]) & (of_x <= band.most[rank])
    return inside * (1 + (rank & 1) * band.room + of_x - band.fewest[rank]) * SERIES


@inlined
def _middle(band: Band, rank: int) -> int:
    return int(band.fewest[rank] + band.most[rank]) // 2


@inlined
def _doubt(cut_off: Lanes, span: Lanes, rate: Lanes, effect: Lanes, more_cells: int) -> Lanes:
    """How far a stage can be trusted. All but `cut_off` are measured by the stage's width.

    The error is about the product of what is cut off this sweep and off one from the other end, so
    `cut_off` enters squared. Values that stray from the centre magnify it. The constants are fitted
    to stepping with finer steps, on 70,000 random orders of many kinds.
    """
    # An effect sorts the values within a block of ties, which the stages do not foresee.
    sorting = effect * more_cells
    straying = 6.6 * span + 12.6 * effect + (1.5 + 2.1 * sorting * sorting) / rate
    return cut_off * cut_off * exp(straying)


@inlined
def _move(
    front: Front,
    band: Band,
    rank: int,
    centre: Lanes,
    width: Lanes,
    slope: Lanes,
    bend: Lanes,
    work: Floats,
) -> Front:
    """The same M about a new centre, with this much more slope and bend taken out of q."""
    move, per_width = centre - front.centre, 1.0 / front.width
    # What q loses is a normal density over the standard one, times a constant.
    variance = 1.0 / (1.0 + bend * width * width)
    mean = -1.0 * slope * width * variance
    height = load8(band.cells, _cell(band, rank, _middle(band, rank)))
    log_height = front.log_height + move * (front.slope + 0.5 * front.bend * move)
    log_height = log_height + checked_log(height * sqrt(variance)) - 0.5 * slope * width * mean
    growth = prepare_transform(
        work, move * per_width, width * per_width, mean, variance, 1.0 / height
    )
    for i in each(band.most[rank] - band.fewest[rank] + 1):
        transform(band.cells, _cell(band, rank, band.fewest[rank] + i), growth, work)
    slope = slope + front.slope + front.bend * move
    return Front(centre, width, log_height, slope, bend + front.bend)


@inlined
def _shape_ahead(
    front: Front,
    band: Band,
    rank: int,
    centre: Lanes,
    ranks_ahead: float,
    mean_x: Lanes,
    mean_y: Lanes,
) -> tuple[Lanes, Lanes]:
    """The slope and bend that log q would have at `centre`, after so many more ranks."""
    of_x, move, per_width = _middle(band, rank), centre - front.centre, 1.0 / front.width
    at = _cell(band, rank, of_x)
    per_height = per_width / load8(band.cells, at)
    slope = load8(band.cells, at + 8) * per_height
    bend = load8(band.cells, at + 16) * per_height * per_width - slope * slope
    slope = slope + bend * move
    # Each rank divides M by about the slope of log F, which falls as t grows.
    rate = front.slope + front.bend * move + slope
    rate = rate + of_x * (mean_x - mean_y) + rank * (mean_y - centre)
    gain = (rank - front.bend - bend) / rate
    return slope + ranks_ahead * gain, bend + ranks_ahead * gain * gain


@jitable
def _sweep(
    band: Band, stages: Stages, way: int, mean_x: Lanes, mean_y: Lanes, work: Floats
) -> tuple[Front, Lanes]:
    """M for the ranks before the middle knot, and its doubt. Downwards, `way` is -1 and t is -t."""
    mean_x, mean_y, zero = way * mean_x, way * mean_y, filled(mean_x, 0.0)
    difference, cells = mean_x - mean_y, band.cells
    store(cells, _cell(band, 0, 0), zero + 1.0)
    front, doubt = Front(zero, zero, zero, zero, zero), zero
    knot, rank = 0 if way > 0 else len(stages.knots) - 1, 0
    for _ in range(len(stages.knots) // 2):
        here, there = 8 * knot, 8 * (knot + way)
        length, knot = way * (stages.knots[knot + way] - stages.knots[knot]), knot + way
        ends = load8(stages.values, here), load8(stages.values, there)
        centre = (0.5 * way) * (ends[0] + ends[1])
        width = sqrt(0.5 * (load8(stages.variances, here) + load8(stages.variances, there)))
        if rank:
            slope, bend = _shape_ahead(front, band, rank, centre, length / 2, mean_x, mean_y)
            front = _move(front, band, rank, centre, width, slope, bend, work)
        else:
            front = Front(centre, width, zero, zero, zero)

        per_width, least_rate, more_cells = 1.0 / width, zero + math.inf, 0
        for _ in range(length):
            rank += 1
            fewest, most = band.fewest[rank], band.most[rank]
            rate, down = front.slope + rank * (mean_y - centre), (rank - front.bend) * width
            for i in each(most - fewest + 1):
                of_x = fewest + i
                sources = _cell(band, rank - 1, of_x - 1), _cell(band, rank - 1, of_x)
                own_rate = rate + filled(rate, of_x) * difference
                solve(
                    cells, sources, _cell(band, rank, of_x), own_rate, per_width - down, down, work
                )
            least_rate = minimum(least_rate, rate + minimum(fewest * difference, most * difference))
            more_cells = max(more_cells, most - fewest)

        cut_off = last_terms(cells, _cell(band, rank, _middle(band, rank)))
        span, effect = absolute(ends[1] - ends[0]) * per_width, absolute(difference) * width
        doubt = doubt + _doubt(cut_off, span, least_rate * width, effect, more_cells)
        if smallest(least_rate * width) < _LEAST_RATE or largest(doubt) > _MOST_DOUBT:
            return front, zero + math.nan
    return front, doubt


@jitable
def _log_meeting(
    below: Front, above: Front, upward: Band, downward: Band, rank: int, work: Floats
) -> Lanes:
    """The log integral of exp(-N t^2 / 2) times both M, over the value t of the middle `rank`."""
    size, zero = len(upward.most) - 1, filled(below.centre, 0.0)
    variance = 1.0 / (size - below.bend - above.bend)
    pull = below.slope - below.bend * below.centre - (above.slope - above.bend * above.centre)
    centre, width = pull * variance, sqrt(variance)
    below = _move(below, upward, rank - 1, centre, width, zero, zero, work)
    above = _move(above, downward, size - rank, -1.0 * centre, -1.0 * width, zero, zero, work)
    mean = zero
    for i in each(upward.most[rank] - upward.fewest[rank] + 1):
        of_x = upward.fewest[rank] + i
        rest = _cell(downward, size - rank, upward.most[size] - of_x)
        for is_x in range(2):
            before = _cell(upward, rank - 1, of_x - is_x)
            mean = mean + summed(mean_product(upward.cells, before, downward.cells, rest))
    log_heights = below.log_height + above.log_height - 0.5 * size * centre * centre
    return log_heights + checked_log(mean * width * math.sqrt(2 * math.pi))


@inlined
def _is_promising(size: int, effect: float) -> bool:
    """Few values or a large effect nearly always leave too wide a gap. Many are better merged."""
    return 30 <= size < MIN_SIZE and effect * effect < min(size / 5, 25)


@inlined
def _stage_length(size: int, effect: float) -> float:
    """In standard deviations of a rank. Over more than about 40 ranks, q could underflow."""
    root = math.sqrt(size)
    return min(min(0.3 * root, 3.2) / (1 + 0.5 * effect + 0.12 * effect * effect), 80 / root)


def _python_seconds(blocks: Any, lengths: Integers, rows: Integers, *_: Any) -> float:
    sizes = blocks[rows].sum(axis=(1, 2))
    return float(np.sum(0.005 + np.where(sizes < MIN_SIZE, 6e-5, 2e-7) * sizes))


@kernel
@python_takes(_python_seconds, patience=3.0)
def swept_log_likelihood_ratios(
    blocks: Any, lengths: Integers, rows: Integers, effects: Floats
) -> Floats:
    """log L(effect) / L(0) for the order `blocks[rows[i]]` at the eight `effects[i]`, or NaN."""
    out, start, work = np.full(effects.shape, np.nan), np.empty(0), aligned_zeros(WORK)
    for i in range(len(rows)):
        order, effect = blocks[rows[i], : lengths[rows[i]]], load8(effects, 8 * i)
        n_x = n_y = most_cells = 0
        for j in each(len(order)):
            a, b = np.int64(order[j, 0]), np.int64(order[j, 1])
            n_x, n_y = n_x + summed(a), n_y + summed(b)
            most_cells = max(most_cells, loops.largest((a + 1) * (b + 1)))
        size, farthest = n_x + n_y, largest(absolute(effect))
        if most_cells > _MOST_CELLS or not _is_promising(size, farthest):
            continue
        if len(start) != size:
            start = expected_values(size, False)
        upward, downward, shares_of_x, log_orders = _lay_bands(order, size)
        mean_x, mean_y = effect * (n_y / size), effect * (-n_x / size)
        stages = lay_stages(shares_of_x, start, mean_x, mean_y, _stage_length(size, farthest))
        below, doubt = _sweep(upward, stages, 1, mean_x, mean_y, work)
        if not stages.found or math.isnan(total(doubt)):
            continue
        above, more_doubt = _sweep(downward, stages, -1, mean_x, mean_y, work)
        if math.isnan(total(more_doubt)) or largest(doubt + more_doubt) > _MOST_DOUBT:
            continue
        middle = stages.knots[len(stages.knots) // 2]
        # What the product of all densities holds beside exp(-N t^2 / 2).
        log_densities = 0.5 * size * (mean_x * mean_y - math.log(2 * math.pi))
        log_null = log_orders - math.lgamma(size + 1)
        found = _log_meeting(below, above, upward, downward, middle, work)
        store(out, 8 * i, found + log_densities - log_null)
    return out
