"""The ways to state a true effect, each with its options, its checks and its words.

Whatever the user's units, a *distance* is an effect as the method sees it: zero where there is
none, and the log where it is a ratio.
"""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

from twoarm.catalogue import estimands
from twoarm.catalogue.entry import Method
from twoarm.methods.core.bounds import as_correlation_bounds
from twoarm.methods.power.designs import log_sd
from twoarm.options import spell
from twoarm.planning.options import MAX_RATIO, PlanOptions

#: In SDs.
MAX_EFFECT = 100
_OF_MEANS = ("effect", "effect_sd", "sd_ratio", "distribution", "baseline_correlation", "units")
_OF_RATES = ("rate_x", "rate_y", "discordant")
SCALE_OPTIONS = (*_OF_MEANS, "sd", "cv", *_OF_RATES)


@dataclass(frozen=True)
class Scale:
    """Effects in population SDs."""

    given: PlanOptions
    #: The options that apply, and the one of them that states the effect.
    options: ClassVar[tuple[str, ...]] = _OF_MEANS
    stated_by: ClassVar[str] = "effect"
    #: What follows a pair of bounds.
    unit: ClassVar[str] = " SDs"
    #: Whether the effect is a shift of one distribution, as in a t test.
    is_shift: ClassVar[bool] = True
    usual_bounds: ClassVar[tuple[float, float] | None] = None
    # Half of what Cohen calls a small effect, as Kruschke suggests.
    usual_rope_in_sds: ClassVar[float] = 0.1

    @property
    def sd(self) -> float:
        """The distance that makes a standardised effect of 1."""
        return 1.0

    def distance_of(self, value: float) -> float:
        return value

    def value_at(self, distance: float) -> float:
        return distance

    def stating(self, distance: float) -> dict[str, Any]:
        """The options that state this effect."""
        return {self.stated_by: self.value_at(distance)}

    @property
    def distance(self) -> float:
        """That of the assumed effect."""
        value = getattr(self.given, self.stated_by)
        return 0.0 if value is None else self.distance_of(value)

    @property
    def region(self) -> tuple[float, float] | None:
        """The bounds as distances."""
        bounds = self.given.bounds
        return bounds and (self.distance_of(bounds[0]), self.distance_of(bounds[1]))

    @property
    def reach(self) -> tuple[float, float]:
        """The least and the greatest distance that can be assumed."""
        return -MAX_EFFECT * self.sd, MAX_EFFECT * self.sd

    def check(self) -> None:
        if max(abs(self.distance), self.given.effect_sd) > MAX_EFFECT * self.sd:
            raise ValueError(
                f"the effect and its SD must be within {MAX_EFFECT} SDs of the outcome: for raw "
                f"units, give that SD as {spell('sd')}"
            )

    @property
    def request(self) -> str:
        """How to ask for an effect that is missing."""
        return f"the true effect to plan for, in SDs, such as {spell('effect', 0.5)}"

    @property
    def example_bounds(self) -> tuple[float, float]:
        return -0.4 * self.sd, 0.4 * self.sd

    @property
    def columns(self) -> dict[str, Any]:
        """The assumed truth, for a table."""
        return {"effect": self.value_at(self.distance), "effect_sd": self.given.effect_sd}

    @property
    def truth(self) -> str:
        """The assumed truth, as a clause."""
        if spread := self.given.effect_sd:
            return f"d is normal with mean {number(self.distance)} and SD {spread:g}"
        return f"d = {number(self.distance)}" if self.distance else "there is no effect"

    @property
    def data(self) -> str:
        """What else is assumed of the data."""
        if self.given.paired:
            return f"{self._values}, with effects in units of their SD"
        return f"{self._values} {self._spreads}"

    @property
    def _values(self) -> str:
        in_pairs = self.given.design in ("paired", "crossover")
        return f"{self.given.distribution} {'differences' if in_pairs else 'data'}"

    @property
    def _spreads(self) -> str:
        ratio = self.given.sd_ratio
        return "with equal SDs" if ratio in (None, 1) else f"whose SDs have the ratio {ratio:g}"


class RawScale(Scale):
    """Differences in the outcome's own unit."""

    options = (*_OF_MEANS, "sd")
    unit = ""

    @property
    def sd(self) -> float:
        return self.given.sd or 1.0

    def check(self) -> None:
        if self.given.sd is None:
            raise ValueError(f"raw units need the outcome's SD, such as {spell('sd', 10)}")
        if max(abs(self.distance), self.given.effect_sd) > MAX_EFFECT * self.sd:
            raise ValueError(f"the effect and its SD must be within {MAX_EFFECT} × {spell('sd')}")

    @property
    def request(self) -> str:
        return f"the true difference to plan for, such as {spell('effect', self.sd / 2)}"

    @property
    def truth(self) -> str:
        name = "the mean difference"
        if spread := self.given.effect_sd:
            return f"{name} is normal with mean {number(self.distance)} and SD {spread:g}"
        if not self.distance:
            return super().truth
        return f"{name} is {number(self.distance)} (d = {self.distance / self.sd:.3g})"

    @property
    def data(self) -> str:
        if self.given.sd_ratio in (None, 1):
            return f"{self._values} with an SD of {self.sd:g}"
        return f"{self._values} {self._spreads} and the root mean square {self.sd:g}"


class RatioScale(Scale):
    """Ratios of geometric means, which are analysed as differences of logs."""

    options = (*_OF_MEANS, "cv")
    unit = " on the ratio"
    # The usual limits of bioequivalence.
    usual_bounds = (0.8, 1.25)

    @property
    def sd(self) -> float:
        return log_sd(self.given.cv or 1.0, paired=self._within_subjects)

    @property
    def _within_subjects(self) -> bool:
        return self.given.design in ("paired", "crossover")

    def distance_of(self, value: float) -> float:
        return math.log(value) if value > 0 else -math.inf

    def value_at(self, distance: float) -> float:
        return math.exp(distance)

    def check(self) -> None:
        given = self.given
        if given.cv is None:
            raise ValueError(f"a ratio needs a coefficient of variation: {spell('cv', 0.2)} is 20%")
        if given.effect is None and given.ratio != 1 and not (given.n and given.power):
            raise ValueError(
                f"{spell('ratio')} is that of the groups' sizes: give the true ratio of geometric "
                f"means as {spell('effect')}"
            )
        if max(abs(self.distance), given.effect_sd) > MAX_EFFECT * self.sd:
            raise ValueError(
                f"the effect must be a positive ratio, such as {spell('effect', 0.95)}, whose log "
                f"is within {MAX_EFFECT} SDs of zero"
            )

    @property
    def request(self) -> str:
        return f"the true ratio of geometric means to plan for, such as {spell('effect', 1.2)}"

    @property
    def truth(self) -> str:
        ratio = number(self.value_at(self.distance))
        if spread := self.given.effect_sd:
            return f"the ratio of geometric means is lognormal about {ratio} with log SD {spread:g}"
        return f"the ratio of geometric means is {ratio}"

    @property
    def data(self) -> str:
        shape, cv = self.given.distribution, f"{100 * (self.given.cv or 0):g}%"
        where = " within subjects" if self._within_subjects else ""
        if shape == "normal" and self.given.sd_ratio in (None, 1):
            return f"lognormal data with a coefficient of variation of {cv}{where}"
        spreads = "" if self.given.paired else f" {self._spreads}"
        return f"{shape} logs{spreads}, as variable as lognormal data with a CV of {cv}{where}"


class CorrelationScale(Scale):
    """The correlation of the pairs."""

    options = ("effect", "distribution")
    unit = " on r"
    is_shift = False

    @property
    def reach(self) -> tuple[float, float]:
        return -0.9999, 0.9999

    def check(self) -> None:
        if not abs(self.distance) < 1:
            raise ValueError("the effect is a correlation: give one value between -1 and 1")
        if self.given.design != "paired":
            raise ValueError(f"a correlation needs pairs: leave out {spell('design')}")
        if self.given.bounds:
            as_correlation_bounds(self.given.bounds)

    @property
    def truth(self) -> str:
        of_what = "" if self.given.distribution == "normal" else " of the normal scores"
        return f"the correlation{of_what} is {number(self.distance)}"

    @property
    def data(self) -> str:
        return f"pairs of {self.given.distribution} values"


class RateScale(Scale):
    """The two rates of a binary outcome. A distance is their difference."""

    options = _OF_RATES
    stated_by = "rate_x"
    unit = " on the risk difference"
    is_shift = False

    @property
    def _rate_y(self) -> float:
        return self.given.rate_y or 0.0

    @property
    def sd(self) -> float:
        if discordant := self.given.discordant:
            return math.sqrt(discordant)
        mean_rate = self._rate_y + self.distance / 2
        return math.sqrt(max(mean_rate * (1 - mean_rate), 1e-9))

    def stating(self, distance: float) -> dict[str, Any]:
        stated = {"rate_x": min(max(self._rate_y + distance, 0.0), 1.0)}
        if discordant := self.given.discordant:
            # Only the discordant pairs matter, so with no effect the two rates meet halfway.
            rate = self._rate_y + self.distance / 2
            is_possible = discordant <= 2 * min(self._rate_y, 1 - self._rate_y)
            return stated if distance or is_possible else {"rate_x": rate, "rate_y": rate}
        return stated

    @property
    def distance(self) -> float:
        # Rounded, so that 0.7 against 0.8 lies on a bound of -0.1.
        return 0.0 if self.given.rate_x is None else round(self.given.rate_x - self._rate_y, 14)

    @property
    def reach(self) -> tuple[float, float]:
        rate = self._rate_y
        if discordant := self.given.discordant:
            return max(-discordant, discordant - 2 * rate), min(
                discordant, 2 - 2 * rate - discordant
            )
        return -rate, 1 - rate

    def check(self) -> None:
        from twoarm.methods.proportions.equivalence import as_risk_bounds

        given = self.given
        if given.rate_y is None:
            raise ValueError(f"give {self.request}")
        if given.bounds:
            as_risk_bounds(given.bounds)
        if given.design == "paired" and given.discordant is None:
            raise ValueError(
                "binary pairs need the share whose two outcomes differ, such as "
                f"{spell('discordant', 0.3)}. For one rate, give {spell('design', 'one-sample')}"
            )
        if given.discordant and given.design != "paired":
            raise ValueError(f"{spell('discordant')} needs {spell('design', 'paired')}")
        if given.design == "one-sample" and (given.bounds or given.rate_y in (0, 1)):
            raise ValueError(
                f"one sample is tested against a {spell('rate_y')} between 0 and 1, with no bounds"
            )
        low, high = self.reach
        if not low - 1e-12 <= self.distance <= high + 1e-12:
            rates = 2 * self._rate_y + self.distance
            raise ValueError(
                f"if {self.truth}, {spell('discordant')} must lie from {abs(self.distance):g} to "
                f"{min(rates, 2 - rates):g}"
            )

    @property
    def request(self) -> str:
        return f"the true rates, such as {spell('rate_x', 0.6)} and {spell('rate_y', 0.4)}"

    @property
    def example_bounds(self) -> tuple[float, float]:
        return -0.1, 0.1

    @property
    def rates(self) -> tuple[float, float]:
        return self._rate_y if self.given.rate_x is None else self.given.rate_x, self._rate_y

    @property
    def columns(self) -> dict[str, Any]:
        return dict(zip(("rate_x", "rate_y"), self.rates, strict=True))

    @property
    def truth(self) -> str:
        x, y = map(number, self.rates)
        if self.given.design == "one-sample":
            return f"the rate is {x}"
        return f"the rates are {x} in x and {y} in y" if self.distance else f"both rates are {y}"

    @property
    def data(self) -> str:
        if discordant := self.given.discordant:
            return f"a binary outcome that differs within {100 * discordant:g}% of pairs"
        if self.given.design == "one-sample":
            return f"a binary outcome, tested against a rate of {self._rate_y:g}"
        return "a binary outcome"


class SpreadScale(Scale):
    """The ratio of the SDs. A shift of x is drawn if it is given, but is not what is tested."""

    options = ("effect", "sd_ratio", "distribution")
    stated_by = "sd_ratio"
    is_shift = False

    def distance_of(self, value: float) -> float:
        return math.log(value)

    def value_at(self, distance: float) -> float:
        return math.exp(distance)

    @property
    def reach(self) -> tuple[float, float]:
        return -math.log(MAX_RATIO), math.log(MAX_RATIO)

    @property
    def request(self) -> str:
        return f"the true SD of x over that of y, such as {spell('sd_ratio', 2)}"

    @property
    def columns(self) -> dict[str, Any]:
        return {"sd_ratio": self.given.sd_ratio or 1.0}

    @property
    def truth(self) -> str:
        if not self.distance:
            return "the SDs are equal"
        return f"the SD of x is {number(self.value_at(self.distance))} times that of y"

    @property
    def data(self) -> str:
        return self._values


class ShapeScale(Scale):
    """The shape of the distribution, which is normal or not."""

    options = ("effect", "sd_ratio", "distribution")
    stated_by = "distribution"
    is_shift = False

    @property
    def distance(self) -> float:
        return float(self.given.distribution != "normal")

    def stating(self, distance: float) -> dict[str, Any]:
        if distance:
            raise ValueError(
                f"a shape has no size to solve for: give {spell('n')} or {spell('power')}, not both"
            )
        return {"distribution": "normal"}

    @property
    def request(self) -> str:
        return f"the true shape, such as {spell('distribution', 'skewed')}"

    @property
    def columns(self) -> dict[str, Any]:
        return {"distribution": self.given.distribution}

    @property
    def truth(self) -> str:
        return (
            f"the {'differences' if self.given.design == 'paired' else 'data'} are "
            + {
                "normal": "normal",
                "heavy-tailed": "heavy-tailed (t with 3 df)",
                "skewed": "skewed (exponential)",
            }[self.given.distribution]
        )

    @property
    def data(self) -> str:
        return "independent values" if self.given.paired else f"groups {self._spreads}"


_BY_ESTIMAND: dict[estimands.Estimand, type[Scale]] = {
    estimands.CORRELATION: CorrelationScale,
    estimands.SPREAD_RATIO: SpreadScale,
    estimands.NON_NORMALITY: ShapeScale,
}
_BY_UNITS: dict[str, type[Scale]] = {"d": Scale, "raw": RawScale, "ratio": RatioScale}


def scale_of(entry: Method, given: PlanOptions) -> Scale:
    """The scale that the method's question and the options call for."""
    if entry.outcome == "binary":
        return RateScale(given)
    by_units = _BY_UNITS["ratio" if entry.outcome == "ratio" else units_of(given)]
    return _BY_ESTIMAND.get(entry.estimand, by_units)(given)


def units_of(given: PlanOptions) -> str:
    return given.units or ("ratio" if given.cv else "raw" if given.sd else "d")


def number(value: float) -> str:
    """An assumed value as it was typed, or one that was solved for to four digits."""
    return f"{value:g}" if float(f"{value:g}") == round(value, 12) else f"{float(f'{value:.4g}'):g}"
