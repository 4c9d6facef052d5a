"""The Brunner–Munzel statistic among all assignments of the pooled values to the groups.

An assignment is the list of positions that the smaller group takes in the pooled order. Those
that differ only within blocks of ties give one statistic, so one of them stands for the rest.

A first call waits for these kernels to compile. Each of `np.zeros`, `np.ones` and `np.arange` would
add a tenth to that, so arrays are filled in loops.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import binom

from twoarm.methods._jit.compiled import kernel
from twoarm.methods._jit.deferred import python_takes
from twoarm.methods._jit.lanes import uncounted
from twoarm.methods.core.samples import Floats, Integers
from twoarm.methods.frequentist.permutation import next_random

#: Distinct assignments are all counted up to this number, which covers 9 + 10 without ties.
#: Beyond it as many are drawn, which leaves a standard error of 0.001 at a two-sided p of 0.05.
ASSIGNMENTS = 99_999


def _python_seconds(blocks: NDArray[np.int32], lengths: Integers, rows: Integers, _: Any) -> float:
    """From a bound on the distinct assignments, each of which takes about 20 µs."""
    sizes = blocks[rows].sum(axis=1)
    k = sizes.min(axis=1)
    places = np.minimum(sizes.sum(axis=1), lengths[rows] + k - 1)
    return 2e-5 * float(np.minimum(binom(places, k), ASSIGNMENTS).sum())


@kernel
@python_takes(_python_seconds)
def permutation_tails(
    blocks: NDArray[np.int32], lengths: Integers, rows: Integers, swap: NDArray[np.bool_]
) -> Floats:
    """P(T <= t), P(T >= t), and 1 if they are exact. `swap` says that y is the smaller group.

    Neighbours in `rows` with the same sizes and ties share the work.
    """
    out = np.empty((3, len(rows)))
    last_starts, last_k = np.empty(0, np.int64), 0
    null, exact = np.empty((2, 0)), False
    for i in range(len(rows)):
        row, group = rows[i], int(swap[rows[i]])
        # With a literal 0, Numba would compile each kernel that takes k twice.
        n: Any = np.int64(0)
        k = n
        for j in range(lengths[row]):
            n, k = n + blocks[row, j, 0] + blocks[row, j, 1], k + blocks[row, j, group]
        # For each position, where its block of ties starts and ends.
        starts, ends, chosen = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(k, np.int64)
        start = taken = 0
        same = k == last_k and n == len(last_starts)
        for j in range(lengths[row]):
            end = start + blocks[row, j, 0] + blocks[row, j, 1]
            for position in range(start, end):
                starts[position], ends[position] = start, end
                same = same and last_starts[position] == start
                if position - start < blocks[row, j, group]:
                    chosen[taken], taken = position, taken + 1
            start = end
        if not same:
            count = _count_assignments(ends, k)
            exact = count <= ASSIGNMENTS
            null = _enumerate(starts, ends, k, int(count)) if exact else _draw(starts, ends, k)
            last_starts, last_k = starts, k
        observed = _statistic(chosen, starts, ends)
        # Statistics that agree to ten digits differ only by rounding.
        tolerance = 1e-10 * abs(observed) if math.isfinite(observed) else 0.0
        # Among drawn assignments the observed one counts too, so that p is never zero.
        below = above = total = 0.0 if exact else 1.0
        for j in range(null.shape[1]):
            below += null[1, j] * (null[0, j] <= observed + tolerance)
            above += null[1, j] * (null[0, j] >= observed - tolerance)
            total += null[1, j]
        out[group, i], out[1 - group, i], out[2, i] = below / total, above / total, 1.0 * exact
    return out


@uncounted
def _statistic(chosen: Integers, starts: Integers, ends: Integers) -> float:
    """The studentized statistic of the group at the ascending positions `chosen`."""
    k, rest = len(chosen), len(starts) - len(chosen)
    total = squares = other_squares = 0.0
    j = passed = 0
    while j < k:
        start, end, taken = starts[chosen[j]], ends[chosen[j]], 1
        while j + taken < k and chosen[j + taken] < end:
            taken += 1
        others_below, others_tied = start - j, end - start - taken
        placement = others_below + others_tied / 2
        total, squares = total + taken * placement, squares + taken * placement**2
        other_squares += (others_below - passed) * j**2 + others_tied * (j + taken / 2) ** 2
        j, passed = j + taken, others_below + others_tied
    other_squares += (rest - passed) * k**2
    variance = (k * squares - total**2) / (k - 1)
    variance += (rest * other_squares - (k * rest - total) ** 2) / (rest - 1)
    return (total - k * rest / 2) / math.sqrt(max(variance, 0.0))


@kernel
def _count_assignments(ends: Integers, k: int) -> float:
    """The number of ways to share k values among the blocks."""
    counts, start = np.empty(k + 1), 0
    for total in range(k + 1):
        counts[total] = total == 0
    while start < len(ends):
        for total in range(k, 0, -1):
            for taken in range(1, min(ends[start] - start, total) + 1):
                counts[total] += counts[total - taken]
        start = ends[start]
    return float(counts[k])


@kernel
def _enumerate(starts: Integers, ends: Integers, k: int, count: int) -> Floats:
    """The statistic of each distinct assignment, and how many it stands for."""
    null, chosen = np.empty((2, count)), np.empty(k, np.int64)
    for i in range(count):
        j = first = 0
        if i:
            # The last value that can do so moves to the next block, and the later ones follow it.
            j = k - 1
            while ends[chosen[j]] + k - j > len(ends):
                j -= 1
            first = ends[chosen[j]]
        for later in range(j, k):
            chosen[later] = first + later - j
        ways = 1.0
        for position in chosen:
            if ends[position] - starts[position] > 1:
                ways = ways * (ends[position] - position) / (position - starts[position] + 1)
        null[0, i], null[1, i] = _statistic(chosen, starts, ends), ways
    return null


@kernel
def _draw(starts: Integers, ends: Integers, k: int) -> Floats:
    """The statistics of random assignments, which are the same in every call."""
    null, n = np.empty((2, ASSIGNMENTS)), len(starts)
    positions, chosen, state = np.empty(n, np.int64), np.empty(k, np.int64), np.uint64(0)
    for position in range(n):
        positions[position] = position
    for i in range(ASSIGNMENTS):
        for j in range(k):
            state, bits = next_random(state)
            other = j + np.int64((bits >> np.uint64(32)) * np.uint64(n - j) >> np.uint64(32))
            positions[j], positions[other] = positions[other], positions[j]
        # Sorted by counting, which for so few values is faster than any search.
        for j in range(k):
            smaller = 0
            for rival in range(k):
                smaller += positions[rival] < positions[j]
            chosen[smaller] = positions[j]
        null[0, i], null[1, i] = _statistic(chosen, starts, ends), 1.0
    return null
