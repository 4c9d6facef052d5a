"""The order of a pooled sample, as blocks of tied values: all that the rank methods need.

Sort x and y together, and count how many of each share every distinct value. Rank sums, tie
corrections, exact distributions and the rank likelihood all follow from those counts. For pairs,
the absolute differences are sorted, and the positive and the negative ones are counted.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from twoarm.methods._jit.compiled import kernel
from twoarm.methods._jit.deferred import python_takes
from twoarm.methods.core.moments import ROUNDING, count_present
from twoarm.methods.core.samples import (
    INFINITE,
    NO_VARIANCE,
    TOO_FEW,
    VALID,
    Floats,
    Integers,
    PerDataSet,
    Shape,
    paired_samples,
    per_data_set,
    raise_if_undefined,
    two_samples,
)

# Values that agree to 13 digits are tied: 5.3 - 5.1 and 7.4 - 7.2 differ only by rounding.
# A float holds 16 digits, which leaves three for what subtractions such as these lose.
TIE_TOLERANCE = 1e-13


class Ranks(NamedTuple):
    """Each data set's blocks of tied values, from the smallest.

    `blocks[row, j]` counts the x and the y in block j. For signed ranks the blocks are of
    absolute differences, and count the positive and the negative ones. A row has `lengths[row]`
    blocks and zeros after them, and no block at all if it has no answer.
    """

    blocks: NDArray[np.int32]
    lengths: Integers
    #: Each block's value, or absolute difference. Not set beyond a row's length.
    values: Floats
    shape: Shape
    #: The fields that `Result` records. Zero differences are not among the `n_x` pairs.
    sizes: dict[str, PerDataSet]
    #: The number of zero differences, which have no sign and are left out.
    zeros: PerDataSet = 0

    @property
    def signed(self) -> bool:
        return self.sizes["n_y"] is None


def ranks_of(x: ArrayLike, y: ArrayLike | None, paired: bool) -> Ranks:
    """Signed ranks for pairs or one sample, and else pooled ones."""
    if paired and y is None:
        raise ValueError("paired=True needs y")
    return signed_ranks(x, y) if y is None or paired else pooled_ranks(x, y)


def pooled_ranks(x: ArrayLike, y: ArrayLike) -> Ranks:
    """Order two independent samples together."""
    x_rows, y_rows, shape = two_samples(x, y)
    blocks, lengths, values, statuses, n_x, n_y = _merge(np.sort(x_rows), np.sort(y_rows))
    raise_if_undefined(statuses, shape, needs="at least 1 in each group")
    sizes = {
        "n_x": per_data_set(n_x, shape),
        "n_y": per_data_set(n_y, shape),
        "dropped_x": per_data_set(x_rows.shape[1] - n_x, shape),
        "dropped_y": per_data_set(y_rows.shape[1] - n_y, shape),
    }
    return Ranks(blocks, lengths, values, shape, sizes)


def signed_ranks(x: ArrayLike, y: ArrayLike | None) -> Ranks:
    """Order the absolute differences of pairs, or of one sample from zero."""
    x_rows, y_rows, shape = paired_samples(x, y)
    with np.errstate(invalid="ignore"):
        order = np.argsort(np.abs(x_rows - y_rows))
    blocks, lengths, values, statuses, n, zeros = _group_differences(x_rows, y_rows, order)
    raise_if_undefined(statuses, shape, needs="at least 1 difference")
    dropped = per_data_set(x_rows.shape[1] - n - zeros, shape)
    sizes = {"n_x": per_data_set(n, shape), "n_y": None, "dropped_x": dropped, "dropped_y": 0}
    return Ranks(blocks, lengths, values, shape, sizes, per_data_set(zeros, shape))


@kernel
def _tied(smaller: float, larger: float, rounding_error: float) -> bool:
    gap = larger - smaller
    if gap > max(TIE_TOLERANCE * abs(larger), rounding_error):
        return False
    # Whole numbers that a float holds exactly, such as time stamps, carry no rounding error.
    exact = abs(larger) < 2.0**53 and larger == np.floor(larger) and smaller == np.floor(smaller)
    return gap == 0 or not exact


def _merge_seconds(x: Floats, y: Floats) -> float:
    """A batch this long is one of a simulation's many, so running it uncompiled saves nothing."""
    return 3e-6 * (x.size + y.size) * (10 if len(x) >= 1000 else 1)


@kernel
@python_takes(_merge_seconds)
def _merge(x: Floats, y: Floats) -> tuple[Any, ...]:
    rows = len(x)
    blocks = np.zeros((rows, x.shape[1] + y.shape[1], 2), np.int32)
    values = np.empty(blocks.shape[:2])
    lengths, statuses = np.zeros(rows, np.int64), np.zeros(rows, np.int64)
    sizes_x, sizes_y = np.zeros(rows, np.int64), np.zeros(rows, np.int64)
    for row in range(rows):
        n_x, n_y = count_present(x, row), count_present(y, row)
        sizes_x[row], sizes_y[row] = n_x, n_y
        if n_x == 0 or n_y == 0:
            statuses[row] = TOO_FEW
            continue
        first = min(x[row, 0], y[row, 0])
        if math.isinf(first) or math.isinf(max(x[row, n_x - 1], y[row, n_y - 1])):
            statuses[row] = INFINITE
            continue
        i = j = block = 0
        for _ in range(n_x + n_y):
            next_x = x[row, i] if i < n_x else math.inf
            next_y = y[row, j] if j < n_y else math.inf
            from_y = int(next_y < next_x)
            value = min(next_x, next_y)
            if not _tied(first, value, 0.0):
                block, first = block + 1, value
            blocks[row, block, from_y] += 1
            values[row, block] = first
            i, j = i + 1 - from_y, j + from_y
        if block == 0:
            blocks[row, 0, 0] = blocks[row, 0, 1] = 0
            statuses[row] = NO_VARIANCE
        else:
            lengths[row] = block + 1
    return blocks, lengths, values, statuses, sizes_x, sizes_y


@kernel
def _group_differences(x: Floats, y: Floats, order: Integers) -> tuple[Any, ...]:
    rows = len(x)
    blocks = np.zeros((rows, x.shape[1], 2), np.int32)
    values = np.empty(blocks.shape[:2])
    lengths, statuses = np.zeros(rows, np.int64), np.zeros(rows, np.int64)
    sizes, zeros = np.zeros(rows, np.int64), np.zeros(rows, np.int64)
    for row in range(rows):
        count, first, first_error, status = 0, 0.0, 0.0, VALID
        for j in order[row]:
            if math.isnan(x[row, j]) or math.isnan(y[row, j]):
                continue
            difference = x[row, j] - y[row, j]
            error = ROUNDING * max(abs(x[row, j]), abs(y[row, j]))
            if math.isinf(error):
                status = INFINITE
            elif _tied(0.0, abs(difference), error):
                zeros[row] += 1
                continue
            if count == 0 or not _tied(first, abs(difference), max(error, first_error)):
                count, first, first_error = count + 1, abs(difference), error
            blocks[row, count - 1, int(difference < 0)] += 1
            values[row, count - 1] = first
            sizes[row] += 1
        if count == 0:
            status = NO_VARIANCE if zeros[row] else TOO_FEW
        if status != VALID:
            blocks[row], count = 0, 0
        lengths[row], statuses[row] = count, status
    return blocks, lengths, values, statuses, sizes, zeros
