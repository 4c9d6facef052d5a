"""A test with its options, which gives some columns of the replicate table."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from twoarm.catalogue import estimands
from twoarm.catalogue.entry import DIRECTION, EQUIVALENCE, HDI_WITH_ROPE, Method
from twoarm.catalogue.estimands import GEOMETRIC_RATIO, MEAN_DIFFERENCE, Estimand
from twoarm.catalogue.options import PRIOR_OPTIONS
from twoarm.study.config.settings import DEFAULTS
from twoarm.study.design.cells import Cell, PlugIn
from twoarm.study.design.names import Settings, digest, with_settings, word_value

#: By the key under which a config states one.
ESTIMANDS = {k.lower(): v for k, v in vars(estimands).items() if isinstance(v, Estimand)}
#: That of a user's test which states none.
LOCATION = Estimand("difference in location", "none")


@dataclass(frozen=True, kw_only=True, eq=False)
class Statistic:
    """A test with its options, on all the data or on the first part of them."""

    test: str
    method: Method
    options: Settings
    #: The size of x at an interim look, or else its share of the cell's size.
    look: int | None = None
    fraction: float | None = None
    plug_in: PlugIn | None = None
    #: How the data are put to the method, and what is taken from its result.
    handling: Settings = field(default_factory=dict)
    #: With many looks, the rule for stopping. Only the look that stops is then stored.
    stopping: Settings = field(default_factory=dict)

    @cached_property
    def name(self) -> str:
        defaults = {} if self.plug_in else DEFAULTS
        shown = {k: v for k, v in self.options.items() if k not in defaults or defaults[k] != v}
        if self.plug_in and self.method.fields != ("pvalue",):
            shown["returns"] = self.method.fields
        at = self.look or (self.fraction and f"{word_value(self.fraction)} of n")
        return with_settings(self.test, shown | self.handling | self.stopping) + (
            f" at {at}" if at else ""
        )

    @cached_property
    def identity(self) -> str:
        """All that decides its stored numbers, apart from the library's code."""
        method, own = self.method, self.plug_in and (self.plug_in.source, self.plug_in.r_function)
        call = (method.function, method.fixed, method.defaults, method.fields, self.options)
        data = (method.uses, method.outcome, method.pairs_only, method.per_sample, method.adjusts)
        units = (method.needs_units, sorted(method.in_units))
        return digest(self.name, repr(method.kind), call, data, units, own)

    @cached_property
    def curve(self) -> tuple[Any, ...] | None:
        """Bayes factors with the same value share their likelihood curve, and most of the work."""
        if self.plug_in or self.stopping or "prior" not in self.options:
            return None
        apart = (*PRIOR_OPTIONS, "alternative", "null_interval", "decide_by", "credible_mass")
        shared = (item for item in (self.options | self.handling).items() if item[0] not in apart)
        return self.test, self.look, self.fraction, *shared

    def setting(self, name: str) -> Any:
        """A setting's value for this test, or None. A user's own options are not settings."""
        own = {} if self.plug_in else {**self.method.fixed, **self.options}
        return self.handling.get(name, own.get(name))

    @property
    def paired(self) -> bool:
        return bool(self.method.pairs_only or self.setting("paired") or self.setting("crossover"))

    @property
    def is_of_ratios(self) -> bool:
        return self.setting("units") == "ratio" or self.method.outcome == "ratio"

    @property
    def is_given_logs(self) -> bool:
        """Whether the study takes the logs, since the method does not."""
        is_own = "ratio" in self.method.in_units or self.method.outcome == "ratio"
        return self.is_of_ratios and not is_own

    @property
    def needs_only_moments(self) -> bool:
        """Whether each group's mean and SD, or those of the pairs' differences, are enough."""
        adjusts = self.setting("use_baseline") == "adjust" or self.setting("crossover")
        takes_logs = self.is_of_ratios and not self.is_given_logs
        return self.method.uses == "means" and not (adjusts or takes_logs)

    @cached_property
    def estimand(self) -> Estimand:
        """What its verdict is about."""
        own = self.method.estimand_in(self.setting("units"))
        if not (self.is_given_logs and own.unit == "raw"):
            return own
        as_ratio = Estimand(f"{own.name} of the logs, as a ratio", "ratio", null=1.0)
        return GEOMETRIC_RATIO if own == MEAN_DIFFERENCE else as_ratio

    @property
    def estimated(self) -> Estimand | None:
        """What its stored estimate is of. TOST's stays raw when its bounds are in SDs."""
        if "estimate" not in self.method.fields:
            return None
        stays_raw = self.method.kind == EQUIVALENCE and self.setting("units") == "d"
        return self.method.estimand if stays_raw else self.estimand

    @property
    def analysis(self) -> str:
        return "paired" if self.paired else self.setting("use_baseline") or "plain"

    def side(self, settings: Settings) -> str:
        """The side of its verdict. A user's test may have it among its own options."""
        if self.plug_in or self.method.kind == DIRECTION:
            own = str(self.options.get("alternative"))
            return settings.get("alternative", own if own in ("greater", "less") else "two-sided")
        return self.options.get("alternative", "two-sided")

    def margin(self, settings: Settings) -> tuple[float, float] | None:
        """The values of the estimand that its verdict counts as no difference, if a region."""
        is_rope = self.method.kind == HDI_WITH_ROPE
        region = settings["rope"] if is_rope else self.setting("bounds")
        region = self.setting("null_interval") if region is None else region
        return None if region is None else region_ends(region, self.estimand)

    @property
    def null_interval(self) -> tuple[float, float] | None:
        """A Bayes factor's null region on the scale of its prior, which for ratios is of logs."""
        if self.setting("null_interval") is None:
            return None
        low, high = region_ends(self.setting("null_interval"), self.estimand)
        if self.estimand.unit == "ratio":
            return math.log(low) if low > 0 else -math.inf, math.log(high)
        return low, high

    def column(self, stored_field: str) -> str:
        """The column of the replicate table that holds one of the method's fields."""
        return f"{self.name}.{stored_field}"

    def applies_to(self, cell: Cell) -> bool:
        return self.look is None or self.look < cell.n_x

    def size_in(self, cell: Cell) -> int:
        """The values of x that it sees, at most."""
        return self.look or math.floor((self.fraction or 1) * cell.n_x + 0.5)


def region_ends(
    region: float | tuple[float, float], estimand: Estimand = MEAN_DIFFERENCE
) -> tuple[float, float]:
    """The ends of a region. One number is a half-width about zero, or a ratio's upper end."""
    if isinstance(region, tuple):
        return region
    return (1 / region if estimand.unit == "ratio" else -region), region
