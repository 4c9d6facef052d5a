"""Group sequential designs: their bounds, and their probabilities without simulation.

The bounds are exact, and so are the probabilities for a z statistic. Another test is taken as a z
statistic whose drift gives it its own exact power, alone at a look's size and nominal level. The
probability of having rejected by that look is found with that drift, which carries over what a
small sample or a discrete test loses.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import special

from twoarm.methods.core.samples import Floats
from twoarm.methods.power.sequential import SpendingBounds, spending_bounds
from twoarm.planning.exact import formula
from twoarm.planning.outcomes import Look, Outcomes
from twoarm.planning.question import Question

# Smaller levels, and powers nearer to 0 or 1, are beyond the formulas' precision.
_TINY = 1e-9
_bounds = lru_cache(maxsize=8)(spending_bounds)


def bounds_of(question: Question) -> SpendingBounds:
    """Each of an equivalence test's one-sided tests has one-sided bounds."""
    side = question.alternative if "difference" in question.verdicts else "greater"
    return _bounds(
        question.looks, alpha=question.alpha, spending=question.spending, alternative=side
    )


def look_sizes(question: Question, n_x: int) -> list[int]:
    return [math.floor(fraction * n_x + 0.5) for fraction in question.fractions]


def sequential_outcomes(question: Question, sizes: Sequence[int]) -> list[Outcomes]:
    """The outcomes at each largest size of x."""
    bounds = bounds_of(question)
    at_looks = np.array([look_sizes(question, size) for size in sizes])
    crossings = bounds.crossing_probabilities(
        _drifts(question, bounds, at_looks), futility=question.futility
    )
    # The axes are the size, the look whose drift is used, and the look that is crossed.
    rejected = (crossings.efficacy + crossings.opposite).cumsum(-1).diagonal(0, 1, 2)
    rejected = np.minimum.accumulate(rejected[:, ::-1], axis=1)[:, ::-1].clip(0, 1)
    efficacy, futility = np.diff(rejected, prepend=0), crossings.futility[:, -1]
    goes_on = (1 - (efficacy + futility).cumsum(1)[:, :-1]).clip(0)
    mean_sizes = at_looks[:, 0] + (goes_on * np.diff(at_looks)).sum(1)
    outcomes = []
    for row, size in enumerate(sizes):
        stops = zip(*(part[row].tolist() for part in (at_looks, efficacy, futility)), strict=True)
        verdict: dict[str, Any] = {question.verdicts[0]: float(rejected[row, -1])}
        outcomes.append(
            Outcomes.of(
                question,
                size,
                mean_n_x=float(mean_sizes[row]),
                looks=tuple(Look(n, question.n_y(n), *chances) for n, *chances in stops),
                **verdict,
            )
        )
    return outcomes


def _drifts(question: Question, bounds: SpendingBounds, at_looks: Any) -> Floats:
    """For each size and look, the drift at which a z test alone there has the test's power."""
    if not question.scale.distance and "difference" in question.verdicts:
        return np.zeros(at_looks.shape)
    sides = 2 if bounds.alternative == "two-sided" else 1
    levels = bounds.nominal_pvalues.clip(100 * _TINY)
    powers = np.transpose(
        [
            formula(question.but(alpha=level), sizes.tolist())[0]
            for level, sizes in zip(levels, at_looks.T, strict=True)
        ]
    ).clip(_TINY, 1 - _TINY)
    z = -special.ndtri(levels / sides)
    means = z + special.ndtri(powers)
    if sides == 2:
        # The far tail counts too, so bisect for the mean at which the two add up to the power.
        low, high = np.zeros_like(means), means.clip(0)
        for _ in range(40):
            means = (low + high) / 2
            is_short = special.ndtr(means - z) + special.ndtr(-means - z) < powers
            low, high = np.where(is_short, means, low), np.where(is_short, high, means)
    return means / np.sqrt(bounds.information)
