"""The probabilities that a plan finds at one size."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from twoarm.methods.core.rates import rate_mcse
from twoarm.planning.question import Question


class Look(NamedTuple):
    """One look of a group sequential design, and the probabilities of stopping there."""

    n_x: int
    n_y: int | None
    #: With the verdict, and for futility.
    efficacy: float
    futility: float


@dataclass(frozen=True, kw_only=True)
class Outcomes:
    """How probable each verdict is under one truth. It is None if the test cannot give it."""

    #: The truth as a clause, and as the first columns of a table.
    truth: str
    assumed: dict[str, Any]
    n_x: int
    n_y: int | None
    difference: float | None = None
    null: float | None = None
    #: None where the probabilities come from a formula.
    replicates: int | None = None
    #: The name of the test that served as a control variate, if one did.
    control: str | None = None
    #: The Monte Carlo errors, where they are not the binomial ones.
    errors: dict[str, float] = field(default_factory=dict)
    #: Replicates on which the method had no answer. They count as undecided.
    failed: int = 0
    #: In a sequential design, where `n_x` is the most that x may grow to: its size on stopping.
    mean_n_x: float | None = None
    mean_n_x_mcse: float | None = None
    looks: tuple[Look, ...] = ()

    @classmethod
    def of(cls, question: Question, n_x: int, **numbers: Any) -> Self:
        """Those under the question's truth, at this size of x."""
        scale, n_y = question.scale, question.n_y(n_x)
        return cls(truth=scale.truth, assumed=scale.columns, n_x=n_x, n_y=n_y, **numbers)

    @property
    def undecided(self) -> float:
        return max(1 - (self.difference or 0) - (self.null or 0), 0.0)

    def mcse(self, outcome: str) -> float:
        """The Monte Carlo standard error of "difference", "null" or "undecided"."""
        if not self.replicates:
            return 0.0
        return self.errors.get(outcome, rate_mcse(getattr(self, outcome), self.replicates))

    def row(self) -> dict[str, Any]:
        """The numbers that apply, as a row of a table."""
        row = self.assumed | {"n_x": self.n_x, "n_y": self.n_y}
        for outcome in ("difference", "null", "undecided"):
            if (probability := getattr(self, outcome)) is not None:
                row[outcome] = probability
                if self.replicates:
                    row[f"{outcome}_mcse"] = self.mcse(outcome)
        for name in ("mean_n_x", "mean_n_x_mcse"):
            if (size := getattr(self, name)) is not None:
                row[name] = size
        if self.replicates:
            row |= {"replicates": self.replicates, "failed": self.failed}
        return row
