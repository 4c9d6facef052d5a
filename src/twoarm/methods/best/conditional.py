"""One group's posterior given the normality, on a grid of means and log sigmas.

The grid has a row of means for each sigma. A larger sigma leaves the mean less certain, so a
row's nodes are spaced in proportion to its sigma. The grid grows outwards from the maximum
likelihood fit until the density at its edge is negligible. So funnels and twin peaks get the
nodes that they need, and other data get few.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from twoarm.methods._jit.compiled import kernel
from twoarm.methods._jit.lanes import compiled_form_of, inlined
from twoarm.methods.best.condensed import Sample, size_of
from twoarm.methods.best.fit import log_mass
from twoarm.methods.best.model import Priors
from twoarm.methods.core.samples import Floats

# In tiny samples log sigma's density is wide, but too skewed for steps of a whole SD. With this
# limit, groups of 3 match the brute-force posterior of the tests.
MAX_LOG_SIGMA_STEP = 0.2
# What is recorded of a row (or grid): where its nodes (or rows) are stored, how many there are,
# the mean (or log sigma) of the first, the step between them, and their total mass.
START, COUNT, FIRST, STEP, MASS = range(5)
#: The next free node (-1 if there is none), the row's first step from the centre, its mass, and the
#: range of the means that matter, less the centre.
_Row: TypeAlias = tuple[int, int, float, float, float]


@kernel
def fill_grid(
    sample: Sample,
    normality: float,
    fit: Floats,
    priors: Priors,
    spacing: float,
    depth: float,
    nodes: Floats,
    rows: Floats,
    row: int,
    node: int,
) -> tuple[int, int, float, float]:
    """Append a grid's masses, relative to the fit's, to `rows` and `nodes`.

    Returns the next free row and node, the first log sigma and its step. The row is -1 if the
    arrays are full.
    """
    centre, log_fit = fit[0], math.log(fit[1])
    top = log_mass(sample, normality, centre, fit[1], log_fit, priors)
    # These steps come from upper bounds on the curvature of the log likelihood.
    log_step = spacing * min(1 / math.sqrt(2 * size_of(sample)), MAX_LOG_SIGMA_STEP)
    width = spacing * math.sqrt(normality / (normality + 1) / size_of(sample))
    first_row, lowest, negligible = row, log_fit, math.exp(-depth)
    for direction in (-1, 1):
        level = max(direction, 0)
        # The means that mattered in the last row, less the centre. The next row covers them.
        low, high = 0.0, 0.0
        while low <= high:
            log_sigma = log_fit + level * log_step
            sigma = math.exp(log_sigma)
            if level and not priors.min_sigma <= sigma <= priors.max_sigma:
                break
            step, start = width * sigma, node
            ends = round(low / step), round(high / step)
            line = sample, normality, centre, step, sigma, log_sigma, priors, top
            node, leftmost, total, low, high = _fill_row(line, ends, negligible, nodes, node)
            if node < 0 or row == rows.shape[1]:
                return -1, start, lowest, log_step
            rows[START, row], rows[COUNT, row], rows[MASS, row] = start, node - start, total
            rows[FIRST, row], rows[STEP, row] = centre + leftmost * step, step
            row, level, lowest = row + 1, level + direction, min(lowest, log_sigma)
        if direction < 0:
            for column in range(len(rows)):
                _reverse(rows[column, first_row:row])
    return row, node, lowest, log_step


@inlined
def _log_mass_at(line: Any, j: Any) -> Any:
    """That of the node j steps from a row's centre, relative to the fit's."""
    sample, normality, centre, step, sigma, log_sigma, priors, top = line
    return log_mass(sample, normality, centre + j * step, sigma, log_sigma, priors) - top


def _fill_row_at_once(
    line: Any, ends: tuple[int, int], negligible: float, nodes: Floats, node: int
) -> _Row:
    """The same nodes from a few more, since Python is slow one node at a time."""
    (origin, last), step, reach = ends, line[3], 3
    while node + last - origin + reach < nodes.size:
        first = origin - reach
        logs = _log_mass_at(line, np.arange(first, last + reach + 1))
        masses = np.exp(np.maximum(logs, -200.0))
        matters = (masses > negligible).tolist()
        if all(matters[: reach + 1]) or all(matters[-reach:]):
            reach *= 4
            continue
        start = reach - matters[reach::-1].index(False)
        stop = matters.index(False, len(matters) - reach) + 1
        if node + stop - start > nodes.size:
            break
        nodes[node : node + stop - start] = row = masses[start:stop]
        means = [(first + i) * step for i in range(start, stop) if matters[i]]
        low, high = min(means, default=math.inf), max(means, default=-math.inf)
        return node + len(row), first + start, float(np.add.reduce(row)), low, high
    return -1, 0, 0.0, 0.0, 0.0


@compiled_form_of(_fill_row_at_once)
def _fill_row(
    line: Any, ends: tuple[int, int], negligible: float, nodes: Floats, node: int
) -> _Row:
    """Append a row's masses, outwards from the first of `ends` and at least to the second."""
    (origin, last), step, start = ends, line[3], node
    total, low, high, leftmost = 0.0, math.inf, -math.inf, origin
    for side in (-1, 1):
        j = origin + max(side, 0)
        while True:
            if node == nodes.size:
                return -1, leftmost, total, low, high
            nodes[node] = mass = math.exp(max(_log_mass_at(line, j), -200.0))
            node, total, leftmost = node + 1, total + mass, min(leftmost, j)
            if mass > negligible:
                low, high = min(low, j * step), max(high, j * step)
            elif side < 0 or j > last:
                break
            j += side
        if side < 0:
            _reverse(nodes[start:node])
    return node, leftmost, total, low, high


@kernel
def _reverse(values: Floats) -> None:
    for j in range(values.size // 2):
        values[j], values[-1 - j] = values[-1 - j], values[j]
