"""What `plan` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from twoarm.catalogue.entry import BAYES_FACTOR, Verdict
from twoarm.methods.core.results import Result
from twoarm.planning import wording
from twoarm.planning.looks import bounds_of
from twoarm.planning.outcomes import Outcomes
from twoarm.planning.question import Question


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Plan(Result):
    """Sizes, and how probable they make each verdict. In a sequential design they are maxima.

    Attributes
    ----------
    n_x, n_y : int
        The planned sizes. Without a second group `n_y` is None, and `n_x` counts all subjects.
    probability, mcse : float
        The probability of the goal under the assumed effect, and its Monte Carlo error.
    effect : float or None
        The effect that was assumed or solved for, in the units of the options: for a binary
        outcome the rate of x, and for a test of spreads the ratio of the SDs. None for a shape.
    bounds : tuple of float or None
        The bounds or the ROPE, given or solved for.
    n_x_mcse, effect_mcse : float
        The Monte Carlo error of a size that was sought, or of an effect or a bound.
    first_n_x : int or None
        For a binary outcome, a smaller size that reaches the target, though some after it do not.
    computed_by : {"formula", "enumeration", "approximation", "simulation"}
        Where the probabilities come from. The approximation is for group sequential designs.
    exact : bool
        Whether that is a formula or an enumeration.
    goal : {"difference", "null"}
        The verdict that is aimed at.
    target : float or None
        The probability that was asked for, or None if that was to be found.
    misleading : dict
        A Bayes factor's probability of each verdict when it is false.
    mean_n_x : float or None
        In a sequential design, the mean size of x on stopping, under the assumed effect.
    boundaries : list of dict
        With `looks`, a row for each: its sizes, its bounds, and the probabilities of stopping.
    inflation : float or None
        With `looks`, the factor by which they raise the largest size of a z test with this power.
    paragraph : str
        The justification of the size, for a protocol or a paper.
    outcomes, curves : list
        The probability of each verdict, at the planned size and by size: under the assumed
        effect, and then under none if the test can favour either side or has looks.
    question
        The options, with their defaults and with what was solved for.

    Examples
    --------
    >>> import twoarm as ta
    >>> found = ta.plan("t", effect=0.5)
    >>> found.n_x, round(found.probability, 3), found.exact
    (64, 0.801, True)
    """

    n_x: int
    n_y: int | None
    question: Question
    goal: Verdict
    target: float | None
    curves: list[list[Outcomes]]
    n_x_mcse: float = 0.0
    effect_mcse: float = 0.0
    first_n_x: int | None = None

    @property
    def outcomes(self) -> list[Outcomes]:
        return [point for curve in self.curves for point in curve if point.n_x == self.n_x]

    @property
    def probability(self) -> float:
        return getattr(self.outcomes[0], self.goal)

    @property
    def mcse(self) -> float:
        return self.outcomes[0].mcse(self.goal)

    @property
    def effect(self) -> float | None:
        value = self.outcomes[0].assumed[self.question.scale.stated_by]
        return None if isinstance(value, str) else value

    @property
    def bounds(self) -> tuple[float, float] | None:
        return self.question.bounds

    @property
    def computed_by(self) -> Literal["formula", "enumeration", "approximation", "simulation"]:
        if self.question.replicates:
            return "simulation"
        if self.question.looks:
            return "approximation"
        return "enumeration" if self.question.entry.outcome == "binary" else "formula"

    @property
    def exact(self) -> bool:
        return self.computed_by in ("formula", "enumeration")

    @property
    def misleading(self) -> dict[Verdict, float]:
        if self.question.entry.kind != BAYES_FACTOR:
            return {}
        assumed, no_effect = self.outcomes[0], self.outcomes[-1]
        wrong: dict[Verdict, Any] = {"difference": no_effect.difference}
        if self.question.ceiling("difference") > 0.5 and assumed.null is not None:
            wrong["null"] = assumed.null
        return wrong

    @property
    def mean_n_x(self) -> float | None:
        return self.outcomes[0].mean_n_x

    @property
    def boundaries(self) -> list[dict[str, Any]]:
        if not self.question.looks:
            return []
        bounds, looks = bounds_of(self.question), self.outcomes[0].looks
        limits = self.question.futility_limits
        return [
            {
                "look": index + 1,
                "information": float(bounds.information[index]),
                "n_x": look.n_x,
                "n_y": look.n_y,
                "z": float(bounds.z[index]),
                "nominal_pvalue": float(bounds.nominal_pvalues[index]),
                "alpha_spent": float(bounds.alpha_spent[index]),
                "futility_z": limits[index] if index < len(limits) else None,
                "efficacy": look.efficacy,
                "futility": look.futility,
            }
            for index, look in enumerate(looks)
        ]

    @property
    def inflation(self) -> float | None:
        question, power = self.question, self.target or self.probability
        # With two bounds to clear, the factor depends on where the effect lies between them.
        if not question.looks or question.has_two_bounds or not question.alpha < power < 0.9999:
            return None
        if not question.ceiling(self.goal):
            return None
        return bounds_of(question).inflation(power, futility=question.futility)

    @property
    def paragraph(self) -> str:
        return wording.paragraph(self)

    def table(self) -> list[dict[str, Any]]:
        """The curves as rows, for `pandas.DataFrame` or a CSV file."""
        return [point.row() for curve in self.curves for point in curve]

    def _findings(self) -> str:
        error = f" ± {self.mcse:.4f}" if self.question.replicates else ""
        found = f"probability {self.probability:.4f}{error} of {self.question.word(self.goal)}"
        return f"{found} {wording.solution(self)}".rstrip()
