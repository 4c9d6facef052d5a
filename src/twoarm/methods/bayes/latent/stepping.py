"""Stepping a segment of ranks through t, by `hermite_rule`. `rank_likelihood` defines F.

The steps follow `latent_path`, and only the ranks that can lie near t take part. Machine code goes
node by node, and hands a state through the ranks. Python is fast only on long arrays, so it goes
rank by rank, and takes all of a rank's nodes at once. The nodes and the rule are the same.
"""

import math
from typing import NamedTuple

import numpy as np

from twoarm.methods._jit.lanes import (
    Lanes,
    absolute,
    aligned_zeros,
    checked_log,
    compiled_form_of,
    filled,
    inlined,
    jitable,
    largest,
    load8,
    smallest,
    store,
)
from twoarm.methods.bayes.latent.hermite_rule import (
    RULE,
    State,
    advance,
    lattice,
    load_state,
    scaled,
    set_rule,
    store_state,
)
from twoarm.methods.bayes.latent.latent_path import (
    Path,
)
from twoarm.methods.bayes.latent.tied_blocks import (
    LOG_WEIGHT,
    NOTHING,
    LargeBlock,
    cross,
    weigh_passed_cut_nodes,
)
from twoarm.methods.core.samples import Floats, Integers


class Segment(NamedTuple):
    """Small blocks that are stepped together. All but `scalings` have an entry for each block."""

    blocks: Integers
    #: The positions between which a block takes part.
    opens: Integers
    closes: Integers
    #: Where its cells start among the carried numbers.
    cells: Integers
    #: The first block from this one on that is tied or rescales F. A fast loop leads there.
    run_ends: Integers
    #: The offset of its group's rule, for an untied value.
    rules: Integers
    scalings: Floats


@jitable
def lay_segment(blocks: Integers, scalings: Floats, rank: int, path: Path) -> Segment:
    count, size = len(blocks), len(path.earliest) - 2
    opens, closes, cells, run_ends, rules = np.zeros((5, count + 1), np.int64)
    # Every density is already scaled by N. What consecutive untied values need beyond that is
    # applied once, at the last of them, which saves a fifth of the arithmetic.
    pending = one = filled(load8(scalings, 0), 1.0)
    for j in range(count):
        a, b = blocks[j, 0], blocks[j, 1]
        opens[j], rank = path.earliest[rank + 1], rank + a + b
        closes[j], cells[j + 1] = path.latest[rank + 1], cells[j] + (a + 1) * (b + 1) - 1
        pending = pending * (load8(scalings, 16 * j) * (1 / size))
        store(scalings, 16 * j, pending)
        store(scalings, 16 * j + 8, load8(scalings, 16 * j + 8) * (1 / size))
        run_ends[j], rules[j] = -1, b * RULE
        untied_pair = j + 1 < count and a + b + blocks[j + 1, 0] + blocks[j + 1, 1] == 2
        if not (untied_pair and smallest(pending) > 1e-40 and largest(pending) < 1e40):
            run_ends[j], pending = j, one
    for j in range(count - 2, -1, -1):
        if run_ends[j] < 0:
            run_ends[j] = run_ends[j + 1]
    opens[count] = size + 2
    return Segment(blocks, opens, closes, cells, run_ends, rules, scalings)


@inlined
def _pass_node(
    segment: Segment,
    j: int,
    stop: int,
    state: State,
    rule: Floats,
    carried: Floats,
    row: Floats,
    decay: float,
) -> State:
    """Hand the state through the blocks from `j` to `stop`."""
    while j < stop:
        cell, run_end = segment.cells[j], min(segment.run_ends[j], stop)
        for i in range(run_end - j):
            state = advance(carried, cell + i, rule, segment.rules[np.uint64(j + i)], state, decay)
        if run_end == stop:
            break
        j, cell = run_end, segment.cells[run_end]
        a, b, scaling = segment.blocks[j, 0], segment.blocks[j, 1], load8(segment.scalings, 16 * j)
        if a + b == 1:
            state = advance(carried, cell, rule, b * RULE, scaled(scaling, state), decay)
        else:
            scalings = scaling, load8(segment.scalings, 16 * j + 8)
            state = lattice(a, b, scalings, state, rule, carried, cell, decay, row)
        j += 1
    return state


@inlined
def _gap(path: Path, rank: int) -> Lanes:
    return load8(path.values, 8 * rank + 8) - load8(path.values, 8 * rank)


@inlined
def _next_node(
    path: Path,
    whole: int,
    part: float,
    end: int,
    steps_a_unit: float,
    steps_a_rank: float,
    interpolated: bool,
) -> tuple[int, float]:
    """The whole and fractional position one step further along the path."""
    step_left = 1.0
    while whole < end:
        gap = _gap(path, whole)
        steps = largest(gap) * steps_a_unit
        wide = steps > 1.5
        # Beyond the outermost values lies little mass, so longer steps serve there.
        if whole == 0:
            steps = max(steps * (0.6 + part * part), steps_a_rank)
        elif whole == len(path.earliest) - 2:
            steps *= 0.6
        else:
            steps = math.sqrt(1.8 * steps * steps + steps_a_rank * steps_a_rank)
        # Next to crowded values F is steep, so steps lengthen only gradually away from them.
        if wide and whole > 0:
            steps = max(steps, 1 / (smallest(_gap(path, whole - 1) / gap) + 0.2 * part))
        if wide and whole < len(path.earliest) - 2:
            steps = max(steps, 1 / (smallest(_gap(path, whole + 1) / gap) + 0.2 * (1 - part)))
        if interpolated and whole < 12:
            steps *= 2
        if (1 - part) * steps > step_left:
            return whole, part + step_left / steps
        step_left, whole, part = step_left - (1 - part) * steps, whole + 1, 0.0
    return whole, 0.0


@inlined
def _step_rates(path: Path, difference: Lanes, fineness: float) -> tuple[float, float]:
    """The steps for a unit of t, which resolve the densities, and the steps for a rank."""
    # A step of z ranks errs by 4e-8 z^8 a rank.
    steps_a_rank = fineness * max(0.7, ((len(path.earliest) - 2) / 300) ** 0.125)
    return fineness * (3.0 + 0.4 * largest(absolute(difference))), steps_a_rank


def _step_rank_by_rank(
    segment: Segment,
    rank: int,
    top: int,
    path: Path,
    before: LargeBlock,
    cut_nodes: Floats,
    mean_x: Lanes,
    mean_y: Lanes,
    fineness: float,
) -> Lanes:
    count, size, end = len(segment.blocks), len(path.earliest) - 2, path.latest[top]
    rates = _step_rates(path, mean_x - mean_y, fineness)
    nodes = [(segment.opens[0], 0.0)]
    while len(nodes) < 2 or sum(nodes[-2]) != end:
        nodes.append(_next_node(path, *nodes[-1], end, *rates, len(cut_nodes) > 0))
    wholes, parts = map(np.array, zip(*nodes, strict=True))
    positions = wholes + parts
    t = load8(path.values, 8 * wholes) + parts[:, None] * _gap(path, np.minimum(wholes, size))
    t, ahead, decays = t[:-1], np.diff(t, axis=0), np.exp(-np.diff(positions))
    # The step after the last node has no length, and so serves as the one before the first.
    back, rule = -np.roll(ahead, 1, axis=0), dict[int, Lanes]()
    for offset, mean in ((0, mean_x), (RULE, mean_y)):
        set_rule(rule, offset, t - mean, back, ahead, size, decays[:, None])

    states = np.zeros((4, *t.shape))
    entered = positions[:-1].searchsorted(path.latest[rank + 1], "right")
    if rank:
        states[:, :entered] = cross(before, t[:entered], positions[:entered, None], mean_x, mean_y)
    else:
        states[0, :entered] = np.exp(-positions[:entered, None])
    firsts = positions[1:].searchsorted(segment.opens[:count])
    stops = positions[:-1].searchsorted(segment.closes[:count], "right")
    for j, window in enumerate(map(slice, firsts.tolist(), stops.tolist())):
        part = {offset: lanes[window] for offset, lanes in rule.items()}
        state = tuple(states[:, window])
        states[:, window] = _pass_node(segment, j, j + 1, state, part, None, {}, decays[window])
    states[:, : firsts[-1]] = 0.0

    found, weighed = checked_log(states[0, -1]) + end, np.zeros(8, np.int64)
    states[0] = t
    for node in range(1, len(t) if len(cut_nodes) else 0):
        ends = states[:, node - 1 : node + 1].swapaxes(0, 1).ravel()
        weigh_passed_cut_nodes(cut_nodes, weighed, ends, positions[node - 1], positions[node])
    _drop_unweighed(cut_nodes, weighed)
    return found


@compiled_form_of(_step_rank_by_rank, inline=False)
def step_through(
    segment: Segment,
    rank: int,
    top: int,
    path: Path,
    before: LargeBlock,
    cut_nodes: Floats,
    mean_x: Lanes,
    mean_y: Lanes,
    fineness: float,
) -> Lanes:
    """Step the ranks above `rank` up to `top`, and return log F at the last node.

    Also weighs the `cut_nodes` of a large block that follows.
    """
    count, size = len(segment.blocks), len(path.earliest) - 2
    carried, rule = aligned_zeros(8 * segment.cells[count]), aligned_zeros(2 * RULE)
    row = aligned_zeros(32 * segment.blocks[:, 1].max() + 32)
    ends, weighed = np.empty(64), np.zeros(8, np.int64)
    steps_a_unit, steps_a_rank = _step_rates(path, mean_x - mean_y, fineness)

    zero = filled(mean_x, 0.0)
    whole, part, end = segment.opens[0], 0.0, path.latest[top]
    t, back, last_position = load8(path.values, 8 * whole), zero, -1.0
    lowest = highest = 0
    scale = math.exp(-whole)
    while True:
        position = whole + part
        whole, part = _next_node(
            path, whole, part, end, steps_a_unit, steps_a_rank, len(cut_nodes) > 0
        )
        t_next = load8(path.values, 8 * whole)
        if part:
            t_next = t_next + part * _gap(path, whole)
        decay = math.exp(position - (whole + part))
        set_rule(rule, 0, t - mean_x, back, t_next - t, size, decay)
        set_rule(rule, RULE, t - mean_y, back, t_next - t, size, decay)

        while segment.opens[highest] <= whole + part:
            highest += 1
        while segment.closes[lowest] < position:
            lowest += 1
        state = zero, zero, zero, zero
        if position <= path.latest[rank + 1]:
            if rank:
                state = cross(before, t, zero + position, mean_x, mean_y)
            else:
                state = zero + scale, zero, zero, zero
        state = _pass_node(segment, lowest, highest, state, rule, carried, row, decay)

        if len(cut_nodes):
            store_state(ends, 0, load_state(ends, 1))
            reached = state if highest == count else (zero, zero, zero, zero)
            store_state(ends, 1, (t, reached[1], reached[2], reached[3]))
            if last_position >= 0:
                weigh_passed_cut_nodes(cut_nodes, weighed, ends, last_position, position)
        if position == end:
            break
        t, back, last_position, scale = t_next, t - t_next, position, scale * decay
    _drop_unweighed(cut_nodes, weighed)
    return checked_log(state[0]) + position


@jitable
def _drop_unweighed(cut_nodes: Floats, weighed: Integers) -> None:
    for lane in range(8):
        cut_nodes[weighed[lane] :, LOG_WEIGHT + lane] = NOTHING
