"""BEST's posterior on grids, and draws from it.

The posterior has five dimensions, but given the normality the groups are independent, with two
parameters each. So each node of normality gets one small grid of (mean, log sigma) for each
group, and the product of their total masses is the weight of that node. A draw inverts three
distribution functions in turn: of normality, of sigma given normality, and of the mean given both.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from twoarm.methods._jit.compiled import kernel
from twoarm.methods._jit.deferred import python_takes
from twoarm.methods._jit.loops import each
from twoarm.methods.best.condensed import REPEATS, Sample, condense, size_of
from twoarm.methods.best.conditional import COUNT, FIRST, MASS, START, STEP, fill_grid
from twoarm.methods.best.fit import excess_normality, group_at, normality_at, normality_nodes
from twoarm.methods.best.model import Groups, Parameters, Priors, group_names
from twoarm.methods.best.node_quantiles import (
    coarseness,
    edge_scores,
    find,
    node_scores,
    quantile,
)
from twoarm.methods.core.samples import VALID, Floats, Integers


class Resolution(NamedTuple):
    """The widest spacing of nodes in posterior SDs, and how far down the log density they go."""

    spacing: float
    depth: float


# The trapezoid rule integrates a normal density to 5e-9 at a spacing of 1 SD, so the error is that
# of interpolating quantiles. A depth of 9 leaves out about exp(-9) of a grid's mass.
COARSE, FINE = Resolution(1.0, 9.0), Resolution(0.6, 13.0)

# These continue the statuses of `samples`.
TIED, COLLAPSED, UNRESOLVED = 4, 5, 6
# The posterior has collapsed if this much of it is within a factor of 2 of sigma's lower limit.
MAX_MASS_AT_LIMIT = 0.01
# In standard units. Differences of pairs that should be equal differ by rounding.
TIE_TOLERANCE = 1e-9
# Each attempt has 0.6 of the spacing of the one before, so the last has about 20 times the nodes.
REFINEMENTS = 3
# Memory that is never written to costs nothing. Usual data fill a thousandth of it.
MAX_NODES, MAX_ROWS = 4_000_000, 200_000


class GridDraws(NamedTuple):
    """Draws with one row for each data set, which is NaN unless its status is VALID."""

    parameters: Parameters
    statuses: Integers
    #: The group that is to blame for a failure, or that has the largest share of equal values.
    worst_group: Integers
    #: That share. If it is over a half it is exact, but for two runs of a condensed sample.
    tied_shares: Floats


def draw_from_grids(
    groups: Groups, priors: Priors, scores: Floats, resolution: Resolution
) -> GridDraws:
    """Turn each row of `scores` (of five uniform numbers) into a draw for every data set."""
    standardised, points = zip(*map(condense, groups.standardised()), strict=True)
    statuses = groups.statuses.copy()
    draws, worst_group, tied_shares = _draw_all(
        np.concatenate(standardised, axis=1),
        np.cumsum([0] + [group.shape[1] for group in standardised]),
        np.array(points),
        statuses,
        priors,
        scores,
        resolution,
    )
    draws = draws.swapaxes(0, 1)
    normality = priors.min_normality + excess_normality(draws[0])
    sigmas = np.exp(draws[2::2]).clip(priors.min_sigma, priors.max_sigma)
    parameters = Parameters(normality, list(draws[1::2]), list(sigmas))
    return GridDraws(parameters, statuses, worst_group, tied_shares)


def refuse_degenerate(draws: GridDraws, paired: bool) -> None:
    """Raise if a lone data set is one that the model cannot describe."""
    name = group_names(len(draws.parameters.means), paired)[draws.worst_group[0]]
    if draws.statuses[0] == TIED or (draws.statuses[0] == COLLAPSED and draws.tied_shares[0] > 0.5):
        raise ValueError(
            f"{draws.tied_shares[0]:.0%} of the values of {name} are equal. With so many ties, "
            "BEST's sigma collapses onto the lower limit of its prior and the effect means "
            "nothing: use a rank method or a t test"
        )
    if draws.statuses[0] == COLLAPSED:
        raise ValueError(
            f"most values of {name} lie within about a thousandth of the SD of all the data, so "
            "BEST's sigma collapses onto the lower limit of its prior: look for near ties, a "
            "wild outlier, or groups in different units"
        )


def refuse_unresolved(draws: GridDraws) -> None:
    """Raise if the grids failed their own check on a lone data set."""
    if draws.statuses[0] == UNRESOLVED:
        raise ValueError("the grids cannot resolve this posterior: use method='pymc'")


@kernel
def _majority_share(sample: Sample) -> float:
    """The share of the value that wins Boyer and Moore's majority vote."""
    leader, lead, equal = 0.0, 0, 0
    for i, value in enumerate(sample.values):
        if lead == 0:
            leader = value
        votes = REPEATS if i < sample.points else 1
        lead += votes if abs(value - leader) <= TIE_TOLERANCE else -votes
    for i, value in enumerate(sample.values):
        equal += (abs(value - leader) <= TIE_TOLERANCE) * (REPEATS if i < sample.points else 1)
    return equal / size_of(sample)


@kernel
def _draw_one(
    values: Floats,
    bounds: Any,
    priors: Priors,
    scores: Floats,
    resolution: Resolution,
    refinement: float,
    workspace: tuple[Floats, Floats, Floats, Floats],
    out: Floats,
) -> tuple[int, int]:
    """Fill the grids, check them, and draw. Returns a status and the group to blame."""
    nodes, rows, row_edges, row_picks = workspace
    spacing, depth, groups = resolution.spacing * refinement, resolution.depth, bounds.shape[1] - 1
    first, step, log_masses, fits = normality_nodes(values, bounds, priors, spacing, depth)
    # With a literal 0, Numba would compile `fill_grid` twice.
    row: Any = np.int64(0)
    count, node = log_masses.size, row
    weights, grids = np.empty(count), np.empty((count, groups, 4))
    at_limit, sigma_spacing = np.zeros((groups, count)), np.empty((groups, count))
    for k in range(count):
        normality = normality_at(first + k * step, priors)[0]
        weights[k] = math.exp(max(log_masses[k], -200.0))
        for g in range(groups):
            sample, start = group_at(values, bounds, g), row
            reach = max(depth + log_masses[k], 3.0)
            row, node, lowest, log_step = fill_grid(
                sample, normality, fits[k, g], priors, spacing, reach, nodes, rows, row, node
            )
            if row < 0:
                return UNRESOLVED, g
            grids[k, g, START], grids[k, g, COUNT] = start, row - start
            grids[k, g, FIRST], grids[k, g, STEP] = lowest, log_step
            masses = rows[MASS, start:row]
            total = masses.sum()
            # Of the cells' size, only this factor changes with normality.
            weights[k] *= total * math.sqrt(normality / (normality + 1))
            near_limit = math.ceil((math.log(2 * priors.min_sigma) - lowest) / log_step)
            at_limit[g, k] = masses[: max(near_limit, 0)].sum() / total
            sigma_spacing[g, k] = coarseness(masses)
            edge_scores(masses, row_edges[start:row])
            node_scores(masses, row_picks[start:row])

    # The masses themselves must confirm the spacing that the fits and bounds promised.
    widest = coarseness(weights)
    for g in range(groups):
        if _average(at_limit[g], weights) > MAX_MASS_AT_LIMIT:
            return COLLAPSED, g
        widest = max(widest, _average(sigma_spacing[g], weights))
    if not widest <= 1.2 * resolution.spacing:
        return UNRESOLVED, 0

    for r in range(row):
        means = nodes[int(rows[START, r]) : int(rows[START, r] + rows[COUNT, r])]
        edge_scores(means, means)
    edges, picks = np.empty(count), np.empty(count)
    edge_scores(weights, edges)
    node_scores(weights, picks)
    # The higher group takes the first scores, so that swapping the groups mirrors every draw.
    swapped = fits[0, 0, 0] < fits[0, groups - 1, 0]
    # One score gives a continuous value, and also the node at which the next variable is drawn.
    # A short loop for each variable lets the processor overlap the searches of many draws.
    grid_of, row_of = np.empty(len(scores), np.uint32), np.empty(len(scores), np.uint32)
    for i in each(len(scores)):
        out[0, i] = first + step * quantile(edges, 0, count, scores[i, 0])
        grid_of[i] = find(picks, 0, count, scores[i, 0])
    for g in range(groups):
        column = 1 + 2 * (g ^ swapped)
        for i in each(len(scores)):
            k, target = grid_of[i], scores[i, column + 1]
            start, length = np.int64(grids[k, g, START]), np.int64(grids[k, g, COUNT])
            levels = quantile(row_edges, start, length, target)
            out[2 + 2 * g, i] = grids[k, g, FIRST] + grids[k, g, STEP] * levels
            row_of[i] = start + find(row_picks, start, length, target)
        for i in each(len(scores)):
            r = row_of[i]
            start, length = np.int64(rows[START, r]), np.int64(rows[COUNT, r])
            steps = quantile(nodes, start, length, scores[i, column])
            out[1 + 2 * g, i] = rows[FIRST, r] + rows[STEP, r] * steps
    return VALID, 0


@kernel
def _average(values: Floats, weights: Floats) -> float:
    total = 0.0
    for j in range(values.size):
        total += values[j] * weights[j]
    return total / weights.sum()


# Measured on t-distributed data, at the fine resolution. Compiling takes over six seconds.
@kernel
@python_takes(lambda data, *_: 0.08 * len(data) + 1e-5 * data.size, patience=3.0)
def _draw_all(
    data: Floats,
    columns: Any,
    points: Integers,
    statuses: Integers,
    priors: Priors,
    scores: Floats,
    resolution: Resolution,
) -> tuple[Floats, Integers, Floats]:
    """Each data set's draws of position, then each mean and log sigma. Adds to `statuses`."""
    groups = columns.size - 1
    draws = np.empty((len(data), 1 + 2 * groups, len(scores)))
    worst_group, tied_shares = np.zeros(len(data), np.int64), np.zeros(len(data))
    workspace = np.empty(MAX_NODES), np.empty((5, MAX_ROWS)), np.empty(MAX_ROWS), np.empty(MAX_ROWS)
    values, bounds = np.empty(data.shape[1]), np.zeros((2, groups + 1), np.int64)
    for i in range(len(data)):
        size = 0
        for g in range(groups):
            for value in data[i, columns[g] : columns[g + 1]]:
                values[size] = value
                size += not math.isnan(value)
            bounds[0, g + 1], bounds[1, g] = size, points[g, i]
            share = _majority_share(group_at(values, bounds, g))
            if share > tied_shares[i]:
                worst_group[i], tied_shares[i] = g, share
        # Past this share the likelihood grows without bound as sigma falls.
        most_tied = priors.min_normality / (priors.min_normality + 1)
        if statuses[i] == VALID and tied_shares[i] > most_tied:
            statuses[i] = TIED
        if statuses[i] == VALID:
            for attempt in range(REFINEMENTS):
                statuses[i], group = _draw_one(
                    values[:size],
                    bounds,
                    priors,
                    scores,
                    resolution,
                    0.6**attempt,
                    workspace,
                    draws[i],
                )
                if statuses[i] != UNRESOLVED:
                    break
            if statuses[i] == COLLAPSED:
                worst_group[i] = group
                tied_shares[i] = _majority_share(group_at(values, bounds, group))
        if statuses[i] != VALID:
            draws[i] = math.nan
    return draws, worst_group, tied_shares
