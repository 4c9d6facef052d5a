"""Equivalence bounds as users give them. Reading a config checks these, so they load no kernel."""

import math
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from twoarm.methods.core.samples import as_floats, check_choice

#: A lower and an upper bound, or one positive number for bounds at plus and minus it.
Bounds: TypeAlias = float | tuple[float, float]
Units: TypeAlias = Literal["raw", "d", "ratio"]


def as_bounds(bounds: Bounds) -> tuple[float, float]:
    """The lower and the upper bound, checked."""
    values = as_floats(bounds, "bounds")
    pair = [-values.item(), values.item()] if values.ndim == 0 else values.tolist()
    if values.shape not in ((), (2,)) or not pair[0] < pair[1] or all(map(math.isinf, pair)):
        raise ValueError(
            "bounds must be one positive number, or (lower, upper) with lower < upper and at "
            f"most one of them infinite, got {bounds!r}"
        )
    return pair[0], pair[1]


def bounds_in_units(
    bounds: Bounds,
    units: Units | None,
    *,
    one_sample: bool = False,
    spell: Callable[[str], str] = 'units="{}"'.format,
) -> tuple[float, float]:
    """The lower and the upper bound, checked against their units, which are None if not given.

    `spell` words a choice of units as the user would type it.
    """
    if units is not None:
        check_choice("units", units, ("raw", "d", "ratio"))
    low, high = as_bounds(bounds)
    # A single sample's mean has no natural zero, and no ratio to be mistaken for.
    if units is None and not one_sample and not low <= 0 <= high:
        raise ValueError(
            f"the bounds {low:g} and {high:g} do not contain zero, so as a raw difference they "
            f"would exclude equal means: give {spell('ratio')} if they are ratios, or "
            f"{spell('raw')} if that is what you mean"
        )
    if units != "ratio":
        return low, high
    if np.ndim(bounds) == 0:
        if high <= 1:
            raise ValueError(
                f"a single bound on a ratio is the upper one and must be above 1, got {high:g}: "
                "1.25 stands for the bounds 0.8 and 1.25"
            )
        low = 1 / high
    if -math.inf < low < 0 or high <= 0 or (low <= 0 and high == math.inf):
        raise ValueError(
            f"bounds on a ratio must be positive, as in 0.8 and 1.25, got {low:g} and {high:g}"
        )
    if not one_sample and 10 <= low < 100 < high:
        raise ValueError(
            f"bounds on a ratio are not percentages: 80% and 125% are 0.8 and 1.25, got {bounds}"
        )
    return max(low, 0.0), high


def as_correlation_bounds(bounds: Bounds) -> tuple[float, float]:
    """Like `as_bounds`, for bounds in r."""
    low, high = as_bounds(bounds)
    if low <= -1 or high >= 1:
        raise ValueError(f"bounds on a correlation must lie between -1 and 1, got {bounds!r}")
    return low, high
