"""A plan's probabilities from formulas, which for a binary outcome sum over its tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from twoarm.catalogue.entry import load
from twoarm.methods.core.samples import Floats
from twoarm.planning.outcomes import Outcomes
from twoarm.planning.question import Question
from twoarm.planning.scales import RateScale


def exact_outcomes(question: Question, sizes: Sequence[int]) -> list[Outcomes]:
    """The outcomes of a single look, at each size of x."""
    return [
        Outcomes.of(question, n_x, **dict(zip(question.verdicts, probabilities, strict=False)))
        for n_x, probabilities in zip(sizes, formula(question, sizes).T.tolist(), strict=True)
    ]


def formula(question: Question, sizes: Sequence[int]) -> Floats:
    """The probabilities, with a row for each verdict and a column for each size of x."""
    power, parameters = load(str(question.entry.power))
    scale, settings = question.scale, {**question.entry.fixed, **question.method_settings()}
    truth: tuple[Any, ...]
    if isinstance(scale, RateScale):
        truth = scale.rates
        settings["discordant"] = question.discordant
    else:
        truth = (scale.distance / scale.sd,)
        settings |= {
            "d_sd": question.effect_sd / scale.sd,
            "sd_ratio": (question.sd_ratio or 1.0) if question.separates_variances else None,
            "baseline_correlation": question.baseline_correlation,
            "crossover": question.design == "crossover",
        }
        if scale.region:
            settings["bounds"] = np.divide(scale.region, scale.sd)
    n_y = None if question.paired else np.array([question.n_y(size) for size in sizes])
    options = {name: value for name, value in settings.items() if name in parameters}
    return np.atleast_2d(power(*truth, np.array(sizes), n_y, **options))
