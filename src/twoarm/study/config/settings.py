"""A procedure's settings: the options of its methods and its own, each a value or a sweep."""

import math
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, create_model, model_validator
from pydantic import PositiveFloat as Positive
from pydantic.fields import FieldInfo

from twoarm.catalogue.options import CredibleMass, Level, MethodOptions, Units
from twoarm.catalogue.sequential import (
    Futility,
    LookEvery,
    Looks,
    NullThreshold,
    Spending,
    as_numbers,
)
from twoarm.validation import Section

Name = Annotated[str, Field(min_length=1, max_length=100)]


def _distinct(values: list[Any]) -> list[Any]:
    if len(set(map(repr, values))) < len(values):
        raise ValueError("a value is listed twice: remove one")
    return values


def swept(kind: Any, check: Callable[[list[Any]], list[Any]] = list) -> Any:
    """One value, or a list of values to try in turn."""
    as_list = BeforeValidator(
        lambda given: check(given) if isinstance(given, list) else [given],
        json_schema_input_type=kind | list[kind],
    )
    return Annotated[list[kind], Field(min_length=1), as_list, AfterValidator(_distinct)]


def _refuse_pair_of_ends(given: list[Any]) -> list[Any]:
    if any(type(end) in (int, float) and end <= 0 for end in given):
        raise ValueError("a list is a sweep of half-widths. Write ends as {low: -0.2, high: 0.4}")
    return given


def _one_list_of_fractions(given: list[Any]) -> list[Any]:
    alone = [numbers[0] for numbers in map(as_numbers, given) if len(numbers) == 1]
    is_nested = any(isinstance(look, list | tuple) for look in given)
    return [given] if not is_nested and any(look < 1 for look in alone) else given


def _none_if_never(threshold: float | None) -> float | None:
    return None if threshold == math.inf else threshold


class Region(Section):
    """An interval of effects. An end that is left out is infinite."""

    low: float | None = None
    high: float | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.ends[0] < self.ends[1] or self.low is self.high:
            raise ValueError("give low, high or both, with low below high")
        return self

    @property
    def ends(self) -> tuple[float, float]:
        low, high = self.low, self.high
        return -math.inf if low is None else low, math.inf if high is None else high


class _OneVariant(MethodOptions):
    calibrate_to: Level | Name
    """In place of alpha or threshold: an error rate, or the procedure whose rate to match."""
    level: Level | None = None
    """The overall error rate that the procedure promises, where that is not alpha."""
    null_threshold: Annotated[NullThreshold, AfterValidator(_none_if_never)]
    probability: Annotated[float, Field(gt=0.5, lt=1)] = 0.975
    """A posterior probability of direction of at least this is a verdict."""
    looks: Looks
    spending: Spending | None = None
    """Spend alpha over the looks by this function. null tests each look at alpha."""
    futility: Futility
    use_baseline: Literal["ignore", "adjust", "change"] = "ignore"
    """Ignore a scenario's baseline, adjust for it, or analyse the change from it."""
    crossover: bool = False
    """Analyse pairs as a 2×2 crossover, which takes out the effect of the period."""
    pretest_alpha: Annotated[float, Field(gt=0, lt=1)] | None = 0.05
    """The pretest's level. null leaves the pretest out."""
    paired: bool = False
    """Analyse the differences of pairs, or one sample."""
    equal_var: bool = False
    """Pool the variances of the two groups."""
    method: Literal[
        "auto", "exact", "asymptotic", "permutation", "boschloo", "fisher", "score", "mid-p",
        "binomial",
    ] = "auto"  # fmt: skip
    """How a rank test or a test of proportions finds its p value."""
    null_interval: Positive | Region | None = None
    """Weigh effects outside this region against those inside, in place of the point null."""
    bounds: Positive | Region  # type: ignore[assignment]
    """TOST's equivalence bounds: a half-width, or {low, high}."""
    rope: Positive | Region
    """An HDI's region of practical equivalence: a half-width, or {low, high}."""
    units: Units
    credible_mass: CredibleMass
    look_every: LookEvery


def _as_sweep(name: str, field: FieldInfo) -> tuple[Any, Any]:
    kind: Any = field.rebuild_annotation()
    is_region = Region in getattr(field.annotation, "__args__", ())
    check = _one_list_of_fractions if name == "looks" else list
    sweep = swept(kind, _refuse_pair_of_ends if is_region else check)
    return sweep, Field(default=None, description=field.description)


_FIELDS = _OneVariant.model_fields
#: Stored tables name each variant by its settings in this order. Any others follow.
_ORDER = (
    *("alpha", "threshold", "calibrate_to", "pretest_alpha", "alternative", "paired", "prior"),
    *("prior_loc", "prior_scale", "prior_df", "null_interval", "bounds", "rope", "units"),
    "credible_mass",
)
_SWEEPS: dict[str, Any] = {name: _as_sweep(name, _FIELDS[name]) for name in (*_ORDER, *_FIELDS)}
# It has no source, and pydantic's search for its docstrings would slow the start of every job.
ProcedureSettings: Any = create_model(
    "ProcedureSettings",
    __base__=Section,
    __cls_kwargs__={"use_attribute_docstrings": False},
    **_SWEEPS,
)

DEFAULTS = {name: field.default for name, field in _FIELDS.items() if not field.is_required()}
# A rate over many replicates needs fewer rearrangements than one p value does.
DEFAULTS["resamples"] = 999
