"""The choices that are made before an analysis: its methods, direction, levels and priors."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from twoarm.catalogue.entry import EFFECT_SIZE
from twoarm.catalogue.methods import METHODS, named
from twoarm.catalogue.options import MethodOptions, Units
from twoarm.options import Metavar, spell
from twoarm.reading.sources import Count, OneOrMore, Size, Spread

_ON_REQUEST = ", ".join(method.name for method in METHODS.values() if not method.routine)
_EARLIER = ("t", "mean", "sd", "successes", "n")


class AnalysisSettings(MethodOptions):
    """Effects, bounds and predictions are all of x minus y, or of x over y."""

    primary: Annotated[str | None, Metavar("METHOD")] = None
    """The test or Bayes factor that the conclusion rests on."""
    method: Annotated[
        list[str],
        OneOrMore,
        Metavar("METHOD"),
        Field(default_factory=list, description=f"Add a method: {_ON_REQUEST}."),
    ]
    correction: Annotated[Literal["holm", "fdr", "none"], Metavar("NAME")] = "holm"
    """Of p values across several outcomes: holm, fdr or none."""
    rank_method: Annotated[Literal["auto", "exact", "asymptotic"], Metavar("HOW")] = "auto"
    """How rank tests find their p value: auto, exact or asymptotic."""
    units: Units
    predicted: Annotated[float | None, Metavar("EFFECT")] = None
    """The effect that a theory predicts."""
    predicted_shape: Annotated[Literal["half-normal", "normal"], Metavar("SHAPE")] = "half-normal"
    """The prior of that prediction: half-normal or normal."""
    earlier_n: Annotated[list[Size], OneOrMore, Metavar("SIZE")] = []
    """Each group's size in an earlier study, whose posterior becomes the prior."""
    earlier_t: Annotated[float | None, Metavar("NUMBER")] = None
    """That study's Student's or paired t."""
    earlier_mean: Annotated[list[float], OneOrMore, Metavar("NUMBER")] = []
    """Or each of its means. For pairs, that of the differences."""
    earlier_sd: Annotated[list[Spread], OneOrMore, Metavar("NUMBER")] = []
    """The standard deviation that goes with each."""
    earlier_successes: Annotated[list[Count], OneOrMore, Metavar("COUNT")] = []
    """Or, for a binary outcome, each of its counts of events."""
    error_rates: bool = False
    """Simulate each method's type I rate and power in studies like this one."""

    @field_validator("method")
    @classmethod
    def _check_methods(cls, names: list[str]) -> list[str]:
        for name in names:
            named(name)
        return names

    @field_validator("primary")
    @classmethod
    def _check_primary(cls, name: str | None) -> str | None:
        if name and any(m.kind == EFFECT_SIZE or m.estimand.is_assumption for m in named(name)):
            raise ValueError(f"{name} does not test the effect: name a test or a Bayes factor")
        return name

    @model_validator(mode="before")
    @classmethod
    def _bounds_of_a_ratio(cls, given: Any) -> Any:
        if (
            not isinstance(given, dict)
            or given.get("units") != "ratio"
            or given.get("bounds") is None
        ):
            return given
        from twoarm.methods.core.bounds import bounds_in_units

        return given | {"bounds": bounds_in_units(given["bounds"], "ratio")}

    @model_validator(mode="after")
    def _check_prediction(self) -> Self:
        predicted = spell("predicted")
        if self.predicted is None:
            if self.predicted_shape != "half-normal":
                raise ValueError(f"{spell('predicted_shape')} needs {predicted}")
        elif self.predicted == self.no_effect:
            raise ValueError(
                f"{predicted} is the effect that the theory expects, so it cannot be "
                f"{self.no_effect}"
            )
        elif self.units == "ratio" and self.predicted <= 0:
            raise ValueError(f"{predicted} is a ratio here, such as 1.2, so it must be positive")
        elif {self.alternative, self.predicted_side} == {"greater", "less"}:
            raise ValueError(
                f"{predicted} and {spell('alternative')} point in opposite directions: both are "
                "of x against y"
            )
        return self

    @model_validator(mode="after")
    def _check_earlier_study(self) -> Self:
        t, mean, sd, successes, n = (spell(f"earlier_{name}") for name in _EARLIER)
        lengths = [len(getattr(self, f"earlier_{name}")) for name in _EARLIER[1:]]
        k = len(self.earlier_n)
        forms = [[k, k, 0, k], [0, 0, k, k]] if self.earlier_t is None else [[0, 0, 0, k or 1]]
        if k > 2 or lengths not in forms:
            raise ValueError(
                f"give the earlier study's {n} once for each group, with {t}, or with a {mean} and "
                f"{sd} for each, or with {successes} for each"
            )
        if self.earlier_mean and self.units == "ratio":
            raise ValueError(f"means and SDs do not give a ratio: give the {t} of the logs")
        return self

    @property
    def level(self) -> float:
        """The coverage of intervals."""
        return 1 - self.alpha

    @property
    def no_effect(self) -> int:
        """Where bounds and predictions have x and y alike."""
        return 1 if self.units == "ratio" else 0

    @property
    def predicted_side(self) -> Literal["two-sided", "greater", "less"]:
        """The side of no effect on which the prediction's prior lies."""
        if self.predicted is None or self.predicted_shape == "normal":
            return "two-sided"
        return "greater" if self.predicted > self.no_effect else "less"

    @property
    def doubtful_bounds(self) -> bool:
        """Whether the bounds exclude zero although no units were given, as a ratio's would."""
        if self.bounds is None or "units" in self.model_fields_set:
            return False
        return not self.bounds[0] <= 0 <= self.bounds[1]

    def wants_numbers(self, event: object) -> bool:
        """Whether 0 and 1 are numbers: effects in SDs say so, unless an `event` was named."""
        return self.units == "d" and not event

    def refuse_doubtful_bounds(self) -> None:
        """Raise a ValueError that asks for their units."""
        if self.bounds and self.doubtful_bounds:
            raise ValueError(
                "the bounds {:g} and {:g} do not contain zero, ".format(*self.bounds)
                + f"so equal means would lie outside them. Give {spell('units', 'ratio')} if they "
                f"are ratios, or {spell('units', 'raw')} if they are differences"
            )
