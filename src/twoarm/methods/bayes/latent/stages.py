"""Runs of ranks whose latent values lie close together, and roughly where each run lies.

A stage leads from one knot, which is a rank, to the next. `sweeping` serves all its ranks with one
centre and width. These come from the joint mode of the knots' values, with the ranks between them
evenly spaced and tied values given their block's share of x.
"""

import math
from typing import NamedTuple

import numpy as np

from twoarm.methods._jit.lanes import Lanes, absolute, filled, inlined, jitable, sqrt, store
from twoarm.methods.bayes.latent.latent_path import climb_to_mode
from twoarm.methods.core.samples import Floats, Integers


class Stages(NamedTuple):
    """An even number of stages, from rank 1 to rank N."""

    knots: Integers
    #: Lanes: the most probable value of each knot, and its variance.
    values: Floats
    variances: Floats
    #: Whether that mode was reached.
    found: bool


@jitable
def _lay_knots(size: int, length: float) -> Integers:
    """Rank 0, and then knots about `length` standard deviations of a rank apart."""
    # The arcsine of a rank's share has the same variance everywhere.
    first = math.asin(math.sqrt(1 / (size + 1)))
    half = math.ceil((0.5 * math.pi * math.sqrt(size) - 1.6) / length)
    knots, count = np.zeros(2 * half + 2, np.int64), 1
    for stage in range(half):
        rank = int((size + 1) * math.sin(first + (math.pi / 4 - first) * stage / half) ** 2 + 0.5)
        if knots[count - 1] < rank < (size + 1) // 2:
            knots[count], count = rank, count + 1
    knots[count] = (size + 1) // 2
    for below in range(1, count):
        knots[count + below] = size + 1 - knots[count - below]
    return knots[: 2 * count]


@inlined
def _stage_terms(
    sums: Floats, stage: int, low: Lanes, high: Lanes, mean_x: Lanes, mean_y: Lanes
) -> tuple[Lanes, ...]:
    """For `climb_to_mode`: each rank adds its log density and the log of the gap below it."""
    low_low, low_high, high_high = sums[stage, 1], sums[stage, 2], sums[stage, 1] + 1
    difference, z_low, z_high = mean_x - mean_y, low - mean_y, high - mean_y
    pull_low = sums[stage, 3] * difference - low_low * z_low - low_high * z_high
    pull_high = sums[stage, 4] * difference - low_high * z_low - high_high * z_high
    per_gap = 1.0 / (high - low)
    push = sums[stage, 0] * per_gap
    stiffness = push * per_gap
    return (
        push - pull_low,
        push + pull_high,
        stiffness + low_low,
        stiffness + high_high,
        stiffness - low_high,
    )


@jitable
def lay_stages(
    shares_of_x: Floats, start: Floats, mean_x: Lanes, mean_y: Lanes, length: float
) -> Stages:
    """`start` holds each rank's value without an effect. The means average zero over all ranks."""
    knots = _lay_knots(len(start), length)
    # A rank lies at a weighted mean of two knots. These are the sums that its weights enter.
    sums = np.empty((len(knots) - 1, 5))
    values, work = np.empty(8 * len(knots)), np.empty((4, 8 * len(knots)))
    # Rank 0 is fixed, too far below to push the others.
    store(values, 0, filled(mean_x, -1e3))
    spread = sqrt(1.0 + absolute(mean_x * mean_y))
    for stage in range(len(sums)):
        count, all_x, high_x = knots[stage + 1] - knots[stage], 0.0, 0.0
        for k in range(count):
            share = shares_of_x[knots[stage] + k]
            all_x, high_x = all_x + share, high_x + share * (k + 1)
        sums[stage, 0] = count
        sums[stage, 1] = (count - 1) * (2 * count - 1) / (6 * count)
        sums[stage, 2] = (count * count - 1) / (6 * count)
        sums[stage, 3], sums[stage, 4] = all_x - high_x / count, high_x / count
        store(values, 8 * stage + 8, spread * start[knots[stage + 1] - 1])
    found = climb_to_mode(_stage_terms, sums, mean_x, mean_y, False, values, work)
    return Stages(knots[1:], values[8:], work[3, 8:], found)
