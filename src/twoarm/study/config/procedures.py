"""Procedures as a config states them, and the variants that their settings sweep out."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import ConfigDict, Field, JsonValue, model_validator
from pydantic import PositiveFloat as Positive

from twoarm.catalogue.entry import (
    BAYES_FACTOR,
    DIRECTION,
    EQUIVALENCE,
    HDI_WITH_ROPE,
    P_VALUE,
    Kind,
)
from twoarm.catalogue.methods import METHODS
from twoarm.catalogue.posterior_rules import POSTERIOR_RULES
from twoarm.catalogue.sequential import MAX_STORED_LOOKS
from twoarm.study.config.distributions import Files
from twoarm.study.config.parts import Part, make_part
from twoarm.study.config.scenarios import EstimandName, GroupSize
from twoarm.study.config.settings import (
    DEFAULTS,
    Name,
    ProcedureSettings,
    Region,
    swept,
)
from twoarm.study.design import Settings, Stage, Variant, interim_looks
from twoarm.validation import suggest

MAX_VARIANTS, MAX_LOOKS = 200, 10_000
#: A rule for stopping that is planned ahead has its looks stored singly up to this many.
_FEW_LOOKS = 50
_PLANNED = ("null_threshold", "spending", "futility")
_STOPPING = ("alpha", "threshold", "rope", "probability", "alternative", "look_every", *_PLANNED)

Anything: Any = swept(JsonValue)
Tests = Annotated[list[str], Field(min_length=1, max_length=20)]


def _listed(tests: str | list[str] | None) -> list[str]:
    return [tests] if isinstance(tests, str) else tests or []


class _Parts(NamedTuple):
    tests: list[Part]
    pretests: list[Part]
    others: list[Part]

    @property
    def every(self) -> list[Part]:
        return [*self.tests, *self.others, *self.pretests]

    @property
    def kinds(self) -> list[Kind]:
        return [part.method.kind for part in self.every if part.decides]

    def are_all(self, *kinds: Kind) -> bool:
        """Whether the deciding tests are of one kind, which is among these."""
        return any(all(own == kind for own in self.kinds) for kind in kinds)

    def stage(self, settings: Settings, look: float | None) -> Stage:
        tests, pretests, others = ([p.statistic(settings, look) for p in own] for own in self)
        return Stage(tuple(tests), tuple(zip(pretests, others, strict=True)))


class ProcedureConfig(ProcedureSettings):
    """A test, or a rule that chooses among tests. Each setting is a value or a list to sweep."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    name: Name
    label: Name | None = None
    """What pages and figures call it. By default, its name."""
    test: str | None = None
    """A built-in test, or your own: module:function, or script.R:function."""
    best_of: Tests | None = None
    """In place of `test`: run all of these, and report the one with the strongest evidence."""
    pretest: str | Tests | None = None
    """A test with a p value, or a chain of them. The first to reject selects its `otherwise`."""
    otherwise: str | Tests | None = None
    """For each pretest, the test that then runs in place of `test`."""
    decide_by: Literal["hdi", "direction"] | None = None
    """Judge a Bayes factor's posterior: by its HDI against `rope`, or by its sign."""
    calibrate_at: Literal["zero", "margin"] | None = None
    """Calibrate the rate of a difference at no effect, or that of equivalence at the margin."""
    first_look: GroupSize | None = None
    """The size of x at the first look. By default, look_every."""
    returns: Literal["pvalue", "log_bf10"] = "pvalue"
    """What your own `test` or `otherwise` returns."""
    estimates: bool | list[Literal["estimate", "low", "high", "se"]] = False
    """Whether your own test also returns estimate, low and high, or a list of such fields."""
    estimand: EstimandName | None = None
    """What your own test is about."""
    batch: bool = False
    """Whether your own test takes many data sets at once, a row each."""
    options: dict[Annotated[str, Field(pattern=r"^[\w.]+$")], Anything] = Field(
        default_factory=dict
    )
    """Keyword arguments of your own `test` or `otherwise`."""
    files: list[str] = Field(default_factory=list)
    """Files that your own test has other programs read. Editing one reruns it."""
    seconds_per_call: Positive = 3e-4
    """Roughly how long your own test takes on a data set. It only sizes the jobs."""

    @model_validator(mode="after")
    def _check_tests(self) -> Self:
        if (self.test is None) == (self.best_of is None):
            raise ValueError("give either `test` or `best_of`")
        deciding, pretests = _listed(self.test or self.best_of), _listed(self.pretest)
        deciding = deciding + _listed(self.otherwise)
        for test in deciding + pretests:
            if test not in METHODS and ":" not in test:
                hint = suggest(test, METHODS) or f" The tests are {', '.join(METHODS)}."
                raise ValueError(f"unknown test {test!r}.{hint} Write your own as module:function")
        if len(pretests) != len(_listed(self.otherwise)):
            raise ValueError(
                "`pretest` and `otherwise` go together: give one test for each pretest"
            )
        for test in pretests:
            if test in METHODS and METHODS[test].kind != P_VALUE:
                raise ValueError(f"the pretest {test} gives no single p value: choose another")
        for_own = self.returns != "pvalue" or self.estimates or self.options or self.estimand
        if (for_own or self.batch) and ":" not in "".join(deciding):
            raise ValueError(
                "`returns`, `estimates`, `estimand`, `batch` and `options` go only with a test of "
                "your own (module:function). A built-in test's settings stand beside `test`"
            )
        if self.files and ":" not in "".join(deciding + pretests):
            raise ValueError("`files` goes only with a test of your own (module:function)")
        fields = self.estimates if isinstance(self.estimates, list) else ["estimate"]
        if "estimate" not in fields or ("low" in fields) != ("high" in fields):
            raise ValueError("`estimates` must list estimate, and low and high or neither")
        return self

    @model_validator(mode="after")
    def _check_settings(self) -> Self:
        if self.first_look and not self.look_every:
            raise ValueError("`first_look` needs `look_every`")
        if self.looks and self.look_every:
            raise ValueError("give either `looks` or `look_every`")
        if (self.spending or self.futility) and not (self.looks or self.look_every):
            raise ValueError("`spending` and `futility` need `looks` or `look_every`")
        if self.calibrate_at and not self.calibrate_to:
            raise ValueError("`calibrate_at` needs `calibrate_to`")
        if self.prior_df and "t" not in (self.prior or []):
            raise ValueError("`prior_df` needs `prior: t`")
        return self

    @property
    def given(self) -> dict[str, list[Any]]:
        """The values of each setting that the config names."""
        built_in = {name: getattr(self, name) for name in ProcedureSettings.model_fields}
        own = {f"options.{name}": values for name, values in self.options.items()}
        return {
            name: [value.ends if isinstance(value, Region) else value for value in values]
            for name, values in (built_in | own).items()
            if values is not None
        }

    def expand(self, files: Files, largest_n_x: int, earlier: list[Variant]) -> Iterator[Variant]:
        """A variant for each combination of settings."""
        parts = _Parts(
            [make_part(test, self, files) for test in _listed(self.test or self.best_of)],
            [make_part(test, self, files, decides=False) for test in _listed(self.pretest)],
            [make_part(test, self, files) for test in _listed(self.otherwise)],
        )
        at_margin, sweep = self._is_calibrated_at_margin(parts), self._sweep(parts)
        if (count := math.prod(map(len, sweep.values()))) > MAX_VARIANTS:
            raise ValueError(f"its settings make {count:,} variants: list at most {MAX_VARIANTS}")
        for values in itertools.product(*sweep.values()):
            settings = dict(zip(sweep, values, strict=True))
            stages = self._stages(parts, settings, largest_n_x)
            varied = {name: value for name, value in settings.items() if len(sweep[name]) > 1}
            for target, borrowed in self._targets(settings, earlier):
                variant = Variant(
                    procedure=self.name,
                    settings=settings | borrowed,
                    varied=varied | borrowed,
                    stages=stages,
                    calibrate_to=target,
                    at_margin=at_margin,
                    title=self.label,
                )
                if at_margin and not variant.calibrated_margin:
                    raise ValueError(
                        "calibrating at the margin needs one estimand and its region: `bounds`, "
                        "`rope` or `null_interval`"
                    )
                yield variant

    def _is_calibrated_at_margin(self, parts: _Parts) -> bool:
        if not self.calibrate_to:
            return False
        has_only_margin = parts.are_all(EQUIVALENCE, HDI_WITH_ROPE)
        at_margin = self.calibrate_at == "margin" or (has_only_margin and not self.calibrate_at)
        if not (parts.are_all(P_VALUE, BAYES_FACTOR, DIRECTION) or (at_margin and has_only_margin)):
            raise ValueError(
                "`calibrate_to` needs tests of one kind: at zero p values or Bayes factors, and at "
                "the margin TOST, HDIs or Bayes factors"
            )
        return at_margin

    def _sweep(self, parts: _Parts) -> dict[str, list[Any]]:
        given, first = self.given, parts.tests[0]
        if self.best_of and not parts.are_all(P_VALUE, BAYES_FACTOR, EQUIVALENCE):
            raise ValueError("`best_of` needs tests of one kind: p values, Bayes factors or TOST")
        if first.method.pairs_only and any(
            "paired" in p.options for p in parts.tests + parts.pretests
        ):
            given.setdefault("paired", [True])
        used = {kind.criterion for kind in parts.kinds}
        used = {"calibrate_to"} | (used & {"rope"}) if self.calibrate_to else used
        used |= {option for part in parts.every for option in part.options}
        used |= {"pretest_alpha"} if self.pretest else set()
        used |= set(POSTERIOR_RULES[self.decide_by].settings if self.decide_by else ())
        allowed = used | self._optional(parts)
        for name in sorted(given.keys() - allowed):
            raise ValueError(
                f"`{name}` has no effect on this procedure: remove it. Its settings are "
                f"{', '.join(sorted(allowed))}"
            )
        if "d" in given.get("units", ()) and "units" not in used:
            raise ValueError("`units: d` has no effect on this procedure: remove it")
        for name in used - given.keys() - DEFAULTS.keys():
            raise ValueError(f"add `{name}`, which has no default")
        defaults = DEFAULTS | {
            k: v for p in parts.every[::-1] for k, v in p.method.defaults.items()
        }
        order = [*ProcedureSettings.model_fields, *given]
        return {k: given.get(k) or [defaults[k]] for k in order if k in used or k in given}

    def _optional(self, parts: _Parts) -> set[str]:
        """The settings that it can have, and has only if they are given."""
        names = {"look_every", "looks", *(name for part in parts.every for name in part.handled)}
        if DIRECTION in parts.kinds or any(part.plug_in for part in parts.every):
            names.add("alternative")
        if not self.calibrate_to:
            names |= {"level", *["null_threshold"] * (BAYES_FACTOR in parts.kinds)}
            names |= {"spending", "futility"} if parts.are_all(P_VALUE, EQUIVALENCE) else set()
        return names

    def _stages(self, parts: _Parts, settings: Settings, largest_n_x: int) -> tuple[Stage, ...]:
        if fractions := settings.get("looks"):
            return tuple(parts.stage(settings, look) for look in (*fractions[:-1], None))
        first = {"first_look": self.first_look} if self.first_look else {}
        looks = interim_looks(settings | first, largest_n_x)
        if (count := len(looks) + 1) > MAX_LOOKS:
            raise ValueError(f"{count:,} looks exceed {MAX_LOOKS:,}: raise `look_every`")
        is_single = len(parts.every) == 1 and not self.calibrate_to
        is_planned = is_single and any(name in settings for name in _PLANNED)
        if count <= (_FEW_LOOKS if is_planned else MAX_STORED_LOOKS):
            return tuple(parts.stage(settings, look) for look in (*looks, None))
        if not is_single:
            raise ValueError(
                f"{count:,} looks exceed the {MAX_STORED_LOOKS} that pretests, `best_of` and "
                "calibration allow: raise `look_every`"
            )
        test = parts.stage(settings, None).test
        stopping = {name: settings[name] for name in _STOPPING if name in settings} | first
        fixed, per_value = test.method.cost
        cost = (count * min(fixed, 1e-6) / 2, per_value) if test.needs_only_moments else None
        method = replace(
            test.method,
            stores=(*test.method.fields, "look"),
            cost=cost or (count * fixed, count * per_value / 2),
        )
        return (Stage((replace(test, method=method, stopping=stopping),)),)

    def _targets(self, settings: Settings, earlier: list[Variant]) -> list[tuple[Any, Settings]]:
        """What to calibrate to, with the settings that a matched variant lends to the row."""
        target = settings.get("calibrate_to")
        if not isinstance(target, str):
            return [(target, {})]
        matched = [
            (variant, variant.varied)
            for variant in earlier
            if variant.procedure == target
            and variant.calibrate_to is None
            and all(settings.get(name, value) == value for name, value in variant.varied.items())
        ]
        if not matched:
            raise ValueError(
                f"calibrate_to: {target!r} must be a rate, or an uncalibrated procedure that is "
                "listed above this one and shares its values of the settings that both have"
            )
        return matched
