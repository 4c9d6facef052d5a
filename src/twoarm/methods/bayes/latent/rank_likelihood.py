"""The probability of an order of latent normal values, for eight effects at once.

Let F_k(t) be the probability that the first k ranks lie in order below t. Then F_0 = 1 and
F_k' = f_k F_(k-1), where f_k is the latent density of the group that holds rank k, and the
likelihood is F_N at infinity. `sweeping` solves this quickly for most orders of two groups. For the
rest, `stepping` takes the system through t, as follows.

Tied values may lie in any order. A small block of ties sums over its orders on a lattice. A large
one is crossed by `tied_blocks`, and the segments of ranks between large ones are stepped in turn.
In a large sample, `merged_ranks` first turns most ranks into large blocks.

F_k is of order 1/k!, which underflows. As in the forward algorithm of a hidden Markov model, it is
held multiplied by a scaling factor for each rank, which is taken out at the end. It is also divided
by exp(position), where the position of t is the number of the path's values below it.

The constants in `reach` and in the step lengths are empirical: they hold the error near 1e-5,
which the tests check against closed forms and against the same method with finer steps.
"""

import math
from typing import Any

import numpy as np

from twoarm.methods._jit.compiled import kernel
from twoarm.methods._jit.deferred import python_takes
from twoarm.methods._jit.lanes import (
    Lanes,
    checked_log,
    filled,
    jitable,
    load8,
    store,
    total,
)
from twoarm.methods.bayes.latent.latent_path import expected_values, find_path, log_choose
from twoarm.methods.bayes.latent.merged_ranks import MIN_SIZE, log_mean_tilt, merge_neighbours
from twoarm.methods.bayes.latent.stepping import lay_segment, step_through
from twoarm.methods.bayes.latent.sweeping import swept_log_likelihood_ratios
from twoarm.methods.bayes.latent.tied_blocks import (
    CUT_NODE,
    LargeBlock,
    cross,
    is_large,
    large_block,
    lay_cut_nodes,
    weigh_cut_nodes,
)
from twoarm.methods.core.samples import Floats, Integers


@jitable
def _log_probability(
    order: Any,
    blocks: Integers,
    mean_x: Lanes,
    mean_y: Lanes,
    signed: bool,
    start: Floats,
    fineness: float,
) -> Lanes:
    """The log probability of `blocks`. If they merge those of `order`, it is corrected for that."""
    # With more ranks, there are more chances for one of them to stray from the path.
    reach = 3.2 + 0.2 * math.log(len(start) + 50) + 0.2 * signed + fineness
    path, log_scaling = find_path(blocks, mean_x, mean_y, signed, start, reach)
    if math.isnan(total(log_scaling)):
        return log_scaling
    if len(start) >= MIN_SIZE:
        log_scaling = log_scaling + log_mean_tilt(blocks, path.values, mean_x - mean_y)
        log_scaling = log_scaling - log_mean_tilt(order, path.values, mean_x - mean_y)
    nothing = np.empty((0, CUT_NODE))
    before = LargeBlock(0, 0, mean_x, mean_x, 0.0, False, mean_x, nothing)
    first = rank = 0
    while True:
        stop, top = first, rank
        while stop < len(blocks) and not is_large(blocks, stop, len(blocks)):
            stop, top = stop + 1, top + blocks[stop, 0] + blocks[stop, 1]
        last = stop == len(blocks)
        cut_nodes = (
            nothing
            if last
            else lay_cut_nodes(
                path, stop, top, blocks[stop].sum(), mean_x, mean_y, signed, fineness
            )
        )
        if stop > first:
            segment = lay_segment(blocks[first:stop], path.scalings[16 * first :], rank, path)
            found = step_through(
                segment, rank, top, path, before, cut_nodes, mean_x, mean_y, fineness
            )
            if last:
                return found - log_scaling
        elif last:
            log_scale = filled(mean_x, rank)
            whole = cross(before, load8(path.values, 8 * rank), log_scale, mean_x, mean_y)[0]
            return checked_log(whole) + log_scale - log_scaling
        elif rank:
            weigh_cut_nodes(before, path, rank, cut_nodes, mean_x, mean_y)
        a, b = blocks[stop, 0], blocks[stop, 1]
        before = large_block(path, stop, top, a, b, cut_nodes, mean_x - mean_y)
        first, rank = stop + 1, top + a + b


@jitable
def _split_pure_ties(blocks: Any, size: int) -> tuple[Integers, float]:
    """The blocks with small ties inside one group split, and the log of the number of orders."""
    split = np.empty((size, 2), np.int64)
    count, log_orders = 0, 0.0
    for j in range(len(blocks)):
        a, b = blocks[j, 0], blocks[j, 1]
        if (a and b) or is_large(blocks, j, len(blocks)):
            split[count, 0], split[count, 1] = a, b
            count += 1
            log_orders += log_choose(a, b)
        else:
            for _ in range(a + b):
                split[count, 0], split[count, 1] = a > 0, b > 0
                count += 1
    return split[:count], log_orders


def _python_seconds(blocks: Any, lengths: Integers, rows: Integers, *_: Any) -> float:
    """Fitted to uncompiled times from 20 to 60,000 values."""
    members = blocks[rows].sum(axis=2)
    size, large = members.sum(axis=1), (members >= 10).sum(axis=1)
    cells = np.where(members < 10, np.prod(blocks[rows] + 1.0, axis=2) - 1, 0).sum(axis=1)
    stepped = 1e-4 * cells + 3e-3 * large
    return float(np.sum(0.005 + 2e-5 * size + np.where(size < MIN_SIZE, stepped, 0.3)))


# Compiling this takes over ten seconds.
@kernel
@python_takes(_python_seconds, patience=3.0)
def stepped_log_likelihood_ratios(
    blocks: Any, lengths: Integers, rows: Integers, effects: Floats, signed: bool, fineness: float
) -> Floats:
    """`log_likelihood_ratios` for any order."""
    out = np.empty_like(effects)
    start = np.empty(0)
    for i in range(len(rows)):
        order = blocks[rows[i], : lengths[rows[i]]]
        n_x, n_y = order[:, 0].sum(), order[:, 1].sum()
        size = n_x + n_y
        if len(start) != size:
            start = expected_values(size, signed)
        merges = size >= MIN_SIZE and fineness == 1
        merged = merge_neighbours(order, signed) if merges else order
        split, log_null = _split_pure_ties(merged, size)
        log_null -= math.lgamma(size + 1) + signed * size * math.log(2)
        effect = load8(effects, 8 * i)
        share_x, share_y = (1.0, -1.0) if signed else (n_y / size, -n_x / size)
        found = _log_probability(
            order, split, effect * share_x, effect * share_y, signed, start, fineness
        )
        store(out, 8 * i, found - log_null)
    return out


def log_likelihood_ratios(
    blocks: Any, lengths: Integers, rows: Integers, effects: Floats, signed: bool, fineness: float
) -> Floats:
    """log L(effect) / L(0) for the order `blocks[rows[i]]` at the eight `effects[i]`.

    A `fineness` of 1 is good to about 1e-5. Tests raise it to check that, which steps through
    every order and merges no ranks.
    """
    found: Floats = np.full(effects.shape, np.nan)
    if fineness == 1 and not signed:
        found = swept_log_likelihood_ratios(blocks, lengths, rows, effects)
    if (left := np.isnan(found).any(axis=1)).any():
        found[left] = stepped_log_likelihood_ratios(
            blocks, lengths, rows[left], effects[left], signed, fineness
        )
    return found
