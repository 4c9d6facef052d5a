"""The exact distribution of the Mann–Whitney U, given the ties.

If both groups come from one distribution, every assignment of the pooled values to the groups is
equally likely. The assignments that give each U are counted without listing them, by adding one
block of tied values at a time. Only sums of positive terms occur, unlike in the faster recursion
on the generating function, so the far tails are right to rounding.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from twoarm.methods._jit.compiled import kernel
from twoarm.methods._jit.lanes import compiled_form_of
from twoarm.methods._jit.loops import each, summed
from twoarm.methods.core.samples import Floats, Integers
from twoarm.methods.frequentist.ranks.rank_sums import add_scaled


@lru_cache(maxsize=128)
def untied_u_counts(n_x: int, n_y: int) -> Floats:
    """The number of orders of untied values that give each U."""
    few, many = sorted((n_x, n_y))
    return _u_counts(np.ones(n_x + n_y, np.int64), few, many, 1)[few].copy()


@kernel
def tied_u_tails(blocks: NDArray[np.int32], lengths: Integers, rows: Integers, u: Floats) -> Floats:
    """P(U <= u) and P(U >= u) for the chosen rows."""
    out = np.empty((2, len(rows)))
    for i in range(len(rows)):
        row = rows[i]
        sizes = np.empty(lengths[row], np.int64)
        n_x = n_y = 0
        for j in range(len(sizes)):
            sizes[j] = blocks[row, j, 0] + blocks[row, j, 1]
            n_x, n_y = n_x + int(blocks[row, j, 0]), n_y + int(blocks[row, j, 1])
        if n_x <= n_y:
            out[0, i], out[1, i] = _tails(sizes, n_x, n_y, int(2 * u[row]))
        else:
            out[1, i], out[0, i] = _tails(sizes, n_y, n_x, int(2 * (n_x * n_y - u[row])))
    return out


@kernel
def _tails(sizes: Integers, few: int, many: int, twice_u: int) -> tuple[float, float]:
    """Both tails of the smaller group's U.

    The values below and above the median's block are counted apart, and joined only at the
    observed U. That is several times less work, and a huge middle block costs nothing.
    """
    middle = n_below = 0
    while 2 * (n_below + sizes[middle]) <= few + many:
        middle, n_below = middle + 1, n_below + sizes[middle]
    size = sizes[middle]
    n_above = few + many - n_below - size
    lower = _u_counts(sizes[:middle], few, many, 2)
    upper = _u_counts(sizes[middle + 1 :], few, many, 2)
    fewest, most = max(few - n_below - n_above, 0), min(few, size)
    # Binomial coefficients. Where they would overflow, only their ratios are kept.
    ways, coefficient = np.empty(most - fewest + 1), 1.0
    for taken in range(0 if size <= 1000 else fewest, most + 1):
        ways[max(taken - fewest, 0)] = coefficient
        coefficient = coefficient * (size - taken) / (taken + 1)
    at_most, at_least = np.zeros(upper.shape[1] + 1), np.zeros(upper.shape[1] + 1)
    below = above = total = 0.0
    for k_above in range(max(n_above - many, 0), len(upper)):
        reach = 2 * k_above * (n_above - k_above) + 1
        # at_most[v] counts the values under v, and at_least[v] those from v up.
        _running_sums(upper[k_above, :reach], at_most, at_least)
        for k in range(max(few - k_above - size, 0), min(len(lower) - 1, few - k_above) + 1):
            taken, others = few - k_above - k, n_below - k
            across = taken * (2 * others + size - taken) + 2 * k_above * (others + size - taken)
            for v in each(2 * k * others + 1):
                count, left = lower[k, v] * ways[taken - fewest], twice_u - across - v
                below += summed(count * at_most[np.minimum(np.maximum(left + 1, 0), reach)])
                above += summed(count * at_least[np.minimum(np.maximum(left, 0), reach)])
                total += summed(count * at_least[0])
    return below / total, above / total


def _running_sums_at_once(counts: Floats, at_most: Floats, at_least: Floats) -> None:
    reach = len(counts)
    at_most[1 : reach + 1] = counts.cumsum()
    at_least[:reach], at_least[reach] = counts[::-1].cumsum()[::-1], 0.0


@compiled_form_of(_running_sums_at_once)
def _running_sums(counts: Floats, at_most: Floats, at_least: Floats) -> None:
    reach = len(counts)
    at_least[reach] = 0.0
    for v in range(reach):
        at_most[v + 1] = at_most[v] + counts[v]
        at_least[reach - 1 - v] = at_least[reach - v] + counts[reach - 1 - v]


@kernel
def _u_counts(sizes: Integers, few: int, many: int, steps_per_pair: int) -> Floats:
    """Count the assignments of these blocks to groups of at most `few` and `many` values.

    `counts[k, u]` has k values in the smaller group, with a U of u / `steps_per_pair`.
    """
    n = 0
    for size in sizes:
        n += size
    widest = min(few, n // 2)
    counts = np.zeros((min(few, n) + 1, steps_per_pair * widest * (n - widest) + 1))
    counts[0, 0] = 1.0
    seen = 0
    for size in sizes:
        # From the top, so that each row is read before this block is added to it.
        for k in range(min(few, seen), max(seen - many, 0) - 1, -1):
            others, ways = seen - k, 1.0
            for taken in range(1, min(size, few - k) + 1):
                ways = ways * (size - taken + 1) / taken
                shift = steps_per_pair * taken * (2 * others + size - taken) // 2
                reach = steps_per_pair * k * others + 1
                add_scaled(counts[k + taken, shift:], counts[k, :reach], ways)
        seen += size
    return counts
