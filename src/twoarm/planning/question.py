"""What a plan asks: its options, checked against the test and completed with its defaults."""

import math
from functools import cached_property
from itertools import pairwise
from statistics import NormalDist
from typing import Any, Literal, Self

from pydantic import model_validator

from twoarm.catalogue.entry import (
    BAYES_FACTOR,
    EQUIVALENCE,
    HDI_WITH_ROPE,
    Method,
    Verdict,
    own_method,
)
from twoarm.catalogue.methods import METHODS, for_design, named
from twoarm.catalogue.options import PRIOR_OPTIONS, MethodOptions
from twoarm.methods.core.bounds import bounds_in_units
from twoarm.methods.core.samples import check_whole
from twoarm.methods.limits import MAX_ENUMERATED_SIZE
from twoarm.methods.power.t_power import MAX_SAMPLE_SIZE, other_size
from twoarm.options import spell
from twoarm.planning.options import PlanOptions
from twoarm.planning.scales import SCALE_OPTIONS, Scale, scale_of

MAX_SIMULATED_SIZE, MAX_LOOKS = 20_000, 10_000
USUAL_FIRST_LOOK, MOST_USUAL_REPLICATES = 10, 10_000
_OF_BAYES_FACTORS = ("null_threshold", "look_every", "first_look")
_OF_LOOKS = ("looks", "spending", "futility")
#: The options that only some tests have.
_OF_TESTS = (
    *MethodOptions.model_fields,
    *("method", "credible_mass", "returns"),
    *_OF_BAYES_FACTORS,
    *_OF_LOOKS,
)
_NEEDS = {"first_look": "look_every", "spending": "looks", "futility": "looks"}

Unknown = Literal["size", "probability", "effect", "bounds"]


class Question(PlanOptions):
    """A plan's options, checked against the test and completed with the defaults that it sets."""

    @model_validator(mode="before")
    @classmethod
    def _read_bounds(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.get("bounds") is None:
            return given
        units: Any = "ratio" if given.get("cv") else given.get("units")
        # Bounds on a correlation, or on one sample's mean, are not mistaken for ratios.
        may_exclude_zero = given.get("design") == "one-sample" or not (
            ":" in (test := str(given.get("test", "t"))) or "units" in named(test)[0].options
        )
        plain = "raw" if given.get("sd") else "d"
        bounds = bounds_in_units(
            given["bounds"],
            units,
            one_sample=may_exclude_zero,
            spell=lambda unit: spell("cv") if unit == "ratio" else spell("units", plain),
        )
        return given | {"bounds": bounds}

    @model_validator(mode="after")
    def _complete(self) -> Self:
        self._complete_design()
        self._check_options()
        self.scale.check()
        self._complete_truth()
        if self.replicates is None and not self.has_formula:
            self._set(replicates=_usual_replicates(self.entry))
        if self.replicates:
            self._check_can_be_drawn()
        if self.look_every is not None:
            least = self._least(self.entry.fewest)
            if self.first_look is None:
                self._set(first_look=max(self.look_every, USUAL_FIRST_LOOK, least))
            check_whole("first_look", self.first_look, least, self.most)
        if self.fewest > self.most:
            raise ValueError(f"this design needs more than the limit of {self.most:,} in x")
        if self.n is not None:
            check_whole("n", self.n, self.fewest, self.most)
        return self

    def _complete_design(self) -> None:
        if "design" not in self.model_fields_set:
            only_pairs = ":" not in self.test and all(e.pairs_only for e in named(self.test))
            if self.paired or only_pairs or self.discordant:
                self._set(design="paired")
            if only_pairs and not (self.paired or self.discordant) and _takes_one_rate(self.test):
                self._set(design="one-sample")
        elif self.paired and self.design == "parallel":
            raise ValueError(f"{spell('paired')} contradicts {spell('design', 'parallel')}")
        self._set(paired=self.design != "parallel")
        if self.paired and (self.ratio != 1 or self.sd_ratio or self.adjusts):
            names = ", ".join(map(spell, ("ratio", "sd_ratio", "baseline_correlation")))
            raise ValueError(f"{names} need two independent groups")
        if not self.entry.adjusts and (self.adjusts or self.design == "crossover"):
            design = "paired" if self.paired else "independent"
            able = ", ".join(e.name for e in METHODS.values() if e.adjusts and design in e.designs)
            what = "a baseline" if self.adjusts else "the periods of a crossover"
            raise ValueError(f"{self.test} cannot adjust for {what}. Those that can are {able}")

    def _check_options(self) -> None:
        entry, given, own = self.entry, self.model_fields_set, self._own_options
        if entry.outcome != "binary" and given & {"rate_x", "rate_y"}:
            binary = [e for e in METHODS.values() if e.outcome == "binary"]
            names = [e.name for e in binary if e.kind == entry.kind] or [e.name for e in binary]
            raise ValueError(f"{self.test} takes no rates: name one of {', '.join(names)}")
        for name in sorted(given.intersection(_OF_TESTS).difference(own)):
            raise ValueError(f"{self.test} has no setting {name}: it has {', '.join(own)}")
        for name in sorted(given.intersection(SCALE_OPTIONS).difference(self.scale.options)):
            if getattr(self, name) != PlanOptions.model_fields[name].default:
                taken = ", ".join(map(spell, self.scale.options))
                raise ValueError(f"{spell(name)} does not apply to this plan, which takes {taken}")
        for name in given.intersection(_NEEDS):
            if getattr(self, _NEEDS[name]) is None:
                raise ValueError(f"{spell(name)} needs {spell(_NEEDS[name])}")
        if self.futility is not None and len(self.futility_limits) != len(self.fractions) - 1:
            raise ValueError(
                f"{spell('futility')} needs one z, or one for each of the "
                f"{len(self.fractions) - 1} interim looks"
            )
        if isinstance(self.prior, str):
            self._set(**{k: v for k, v in entry.defaults.items() if k not in given})
            has_raw_prior = "prior" in own and entry.estimand.unit == "raw"
            if has_raw_prior and (self.sd or self.cv) and "prior_scale" not in given:
                unit = "the logs" if self.cv else "the outcome"
                raise ValueError(f"this prior is in the unit of {unit}: add {spell('prior_scale')}")

    def _check_can_be_drawn(self) -> None:
        if self.design == "one-sample" and self.entry.outcome == "binary":
            raise ValueError(
                f"one rate is not simulated: leave out {spell('replicates')} and "
                f"{spell('look_every')}"
            )
        if self.entry.outcome == "ratio" and (self.effect_sd or self.distribution != "normal"):
            raise ValueError(
                f"{self.test} is simulated only for lognormal data with a known effect: plan a t "
                f"test with {spell('cv')}, which gives the same verdict"
            )

    def _complete_truth(self) -> None:
        scale, kind = self.scale, self.entry.kind
        if kind == HDI_WITH_ROPE and not self.bounds:
            width = scale.usual_rope_in_sds * scale.sd
            self._set(bounds=(scale.value_at(-width), scale.value_at(width)))
        if self.unknown in ("effect", "bounds"):
            if self.unknown == "effect" and scale.stated_by in self.model_fields_set:
                raise ValueError(
                    f"give two of {spell(scale.stated_by)}, {spell('n')} and {spell('power')}, "
                    "and the plan finds the third"
                )
        elif kind == EQUIVALENCE:
            self._set(bounds=self.bounds or scale.usual_bounds)
            if self.bounds is None:
                example = spell("bounds", scale.example_bounds)
                raise ValueError(f"{self.test} needs bounds, such as {example}")
        elif scale.stated_by not in self.model_fields_set and not (
            self.n and self.entry.estimand.is_assumption
        ):
            raise ValueError(f"give {scale.request}")
        if scale.stated_by == "effect" and self.effect is None:
            self._set(**scale.stating(0.0))

    def _set(self, **values: Any) -> None:
        vars(self).update(values)

    def but(self, **changes: Any) -> Self:
        """This question with some options changed, which are not checked again."""
        return self.model_copy(update=changes)

    @cached_property
    def entry(self) -> Method:
        """The test's entry in the catalogue, or one for a user's own function."""
        if ":" in self.test:
            return own_method(self.test, self.returns)
        return for_design(self.test, "paired" if self.paired else "independent")

    def entry_with(self, method: str | None) -> Method:
        """The entry that fixes this value of the test's `method`, if there is one."""
        alike = (entry for entry in METHODS.values() if entry.function == self.entry.function)
        return next((e for e in alike if method and e.fixed.get("method") == method), self.entry)

    @property
    def scale(self) -> Scale:
        return scale_of(self.entry, self)

    @cached_property
    def unknown(self) -> Unknown:
        """What the plan is to find. A copy that holds the solution still says so."""
        if self.n is None or self.power is None:
            return "size" if self.n is None else "probability"
        lacks_bounds = self.entry.kind == EQUIVALENCE and "bounds" not in self.model_fields_set
        return "bounds" if lacks_bounds else "effect"

    @property
    def _own_options(self) -> list[str]:
        kind = self.entry.kind
        own = [*self.entry.options, "bounds" if kind == HDI_WITH_ROPE else kind.criterion]
        own += _OF_BAYES_FACTORS if kind == BAYES_FACTOR else ()
        own += _OF_LOOKS if "pvalue" in kind.fields else ()
        own += ["returns"] if ":" in self.test else []
        return [name for name in _OF_TESTS if name in own]

    @property
    def adjusts(self) -> bool:
        return self.baseline_correlation is not None

    @property
    def separates_variances(self) -> bool:
        """Whether each group gets its own variance: by HC3 errors, if there is a baseline.

        A test with a choice pools them unless an SD ratio or a baseline is given.
        """
        if "equal_var" in self.entry.options:
            return self.sd_ratio is not None or self.adjusts
        return self.entry.unequal_variances and not self.paired

    @property
    def has_one_bound(self) -> bool:
        """Whether an equivalence test has one bound, and so is of non-inferiority."""
        return self.entry.kind == EQUIVALENCE and any(map(math.isinf, self.scale.region or ()))

    @property
    def has_two_bounds(self) -> bool:
        return self.entry.kind == EQUIVALENCE and not self.has_one_bound

    @property
    def has_formula(self) -> bool:
        if self.entry.power is None or self.distribution != "normal" or self.look_every:
            return False
        if self.looks and (self.effect_sd or self.has_two_bounds):
            return False
        if self.looks and self._has_few_counts:
            return False
        # HC3 has less power than the classical test, for which the formula holds.
        return not self.adjusts if self.separates_variances else self.sd_ratio in (None, 1)

    @property
    def _has_few_counts(self) -> bool:
        """Whether a binary study is so small that its looks must be simulated, and can be."""
        if self.entry.outcome != "binary" or self.design == "one-sample":
            return False
        scale = self.scale
        gap = min(abs(scale.distance - edge) for edge in scale.region or [0.0])
        # By Lehr's rule, if the size is not given.
        size = self.n or 16 * (scale.sd / max(gap, 1e-9)) ** 2
        return size * max(self.ratio, 1) < MAX_SIMULATED_SIZE / 4

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        verdicts = tuple(self.entry.kind.verdicts)
        return verdicts[:1] if self.null_threshold == math.inf else verdicts

    def word(self, verdict: Verdict) -> str:
        """What this test calls a verdict."""
        return "non-inferiority" if self.has_one_bound else self.entry.kind.verdicts[verdict]

    @property
    def fractions(self) -> tuple[float, ...]:
        """The share of the last size at each of `looks`."""
        return self.looks or ()

    @property
    def futility_limits(self) -> tuple[float, ...]:
        """The z below which each interim look gives up, if they do."""
        if self.futility is None or isinstance(self.futility, tuple):
            return self.futility or ()
        return (self.futility,) * (len(self.fractions) - 1)

    @property
    def fewest(self) -> int:
        """The smallest size of x at which the test has enough values, at every look."""
        is_plain = not (self.replicates or self.looks or self.design == "crossover")
        least = 2 if is_plain else self._least(self.entry.fewest)
        if not self.looks:
            return self.first_look or least
        gaps = [self.fractions[0] / least, *(b - a for a, b in pairwise(self.fractions))]
        return math.ceil(round(1 / min(gaps), 6))

    @property
    def most(self) -> int:
        """The limit on the size of x."""
        if self.replicates is None and self.entry.outcome != "binary":
            return MAX_SAMPLE_SIZE
        entry = self.entry_with(self.method)
        limit = MAX_SIMULATED_SIZE if self.replicates else MAX_ENUMERATED_SIZE
        in_group = min(limit, entry.most_in_group) / max(self.ratio, 1)
        most = int(min(in_group, entry.most_in_all / (1 + self.ratio)))
        if self.look_every:
            return min(most, self.fewest + (MAX_LOOKS - 1) * self.look_every)
        return most

    @property
    def size_step(self) -> int:
        """A planned size is a multiple of this, so that a crossover's orders are equally large."""
        return 2 if self.design == "crossover" else 1

    def _least(self, each: int) -> int:
        """The size of x at which y has `each` values too."""
        each = max(each, 4 if self.design == "crossover" else 3 if self.adjusts else 2)
        return max(each, math.floor((each - 1) / self.ratio) + 1)

    def n_y(self, n_x: int) -> int | None:
        """The size of y that goes with a size of x."""
        return None if self.paired else other_size(n_x, self.ratio)

    @property
    def truths(self) -> list[Self]:
        """This question, and then the same with no effect, where that tells more than alpha."""
        kind, scale = self.entry.kind, self.scale
        is_telling = len(kind.verdicts) == 2 or (self.looks and kind != EQUIVALENCE)
        if is_telling and (scale.distance or self.effect_sd):
            return [self, self.but(**scale.stating(0.0), effect_sd=0.0)]
        return [self]

    def ceiling(self, goal: Verdict) -> float:
        """The probability that the verdict is true, which is what large samples tend to."""
        region, effect = self.scale.region, self.scale.distance
        low, high = region or (0.0, 0.0)
        if self.alternative != "two-sided":
            low, high = (-math.inf, 0.0) if self.alternative == "greater" else (0.0, math.inf)
        if self.effect_sd:
            below = NormalDist(effect, self.effect_sd).cdf
            null = below(high) - below(low)
        elif region and effect in region:
            return 0.0
        else:
            null = float(low <= effect <= high)
        return null if goal == "null" else 1 - null

    def method_settings(self) -> dict[str, Any]:
        """The test's own options, with the prior as one object."""
        unused = (*PRIOR_OPTIONS, *(() if self.looks else _OF_LOOKS))
        values = {name: getattr(self, name) for name in self._own_options}
        prior = {"prior": self.effect_prior} if "prior" in values else {}
        return {k: v for k, v in values.items() if v is not None and k not in unused} | prior

    def settings(self) -> dict[str, Any]:
        """All that applies to this plan."""
        apart = {*_OF_TESTS, "power", "n", "goal", *(() if self.replicates else ["seed"])}
        apart |= set(SCALE_OPTIONS).difference(self.scale.options)
        values = {name: value for name, value in self if name in PlanOptions.model_fields}
        design = {k: v for k, v in values.items() if v is not None and k not in apart}
        return design | self.method_settings()


def _takes_one_rate(test: str) -> bool:
    entry = named(test)[0]
    if entry.outcome != "binary":
        return False
    from twoarm.methods.proportions.score import OneGroup
    from twoarm.methods.proportions.significance import TITLES

    return entry.fixed.get("method") in TITLES[OneGroup]


def _usual_replicates(entry: Method) -> int:
    """Fewer for a costly method, judged by its time for 100 values a group."""
    seconds = entry.cost[0] + 200 * entry.cost[1]
    return MOST_USUAL_REPLICATES if seconds < 2.5e-5 else 4_000 if seconds < 2.5e-4 else 2_000
