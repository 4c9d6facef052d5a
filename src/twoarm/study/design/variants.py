"""A procedure at one value of each setting, with what it runs at each look."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from twoarm.catalogue.entry import EFFECT_SIZE, EQUIVALENCE, HDI_WITH_ROPE, Method
from twoarm.catalogue.estimands import Estimand
from twoarm.study.design.cells import Cell, Margin
from twoarm.study.design.names import Settings, with_settings
from twoarm.study.design.statistics import Statistic


@dataclass(frozen=True)
class Stage:
    """What a procedure runs at one look."""

    #: The one with the strongest evidence is reported.
    tests: tuple[Statistic, ...]
    #: Pretests in their order, each with the test that it selects if it is the first to reject.
    branches: tuple[tuple[Statistic, Statistic], ...] = ()

    @property
    def test(self) -> Statistic:
        return self.tests[0]

    @property
    def pretest(self) -> Statistic | None:
        return self.branches[0][0] if self.branches else None

    @property
    def otherwise(self) -> Statistic | None:
        return self.branches[0][1] if self.branches else None

    @property
    def deciding(self) -> list[Statistic]:
        """All but the pretests."""
        return [*self.tests, *(otherwise for _, otherwise in self.branches)]

    @property
    def statistics(self) -> list[Statistic]:
        return [*self.deciding, *(pretest for pretest, _ in self.branches)]


@dataclass(frozen=True, kw_only=True, eq=False)
class Variant:
    """A procedure at one value of each setting: one row of the table for each cell."""

    procedure: str
    settings: Settings
    #: The settings that tell it from the procedure's other variants.
    varied: Settings
    #: In order of the looks. The last one sees all the data, or follows many looks by itself.
    stages: tuple[Stage, ...]
    #: The error rate to calibrate to, or the variant whose error rate is to be matched.
    calibrate_to: "float | Variant | None" = None
    #: Whether that is the rate of claiming equivalence at the margin.
    at_margin: bool = False
    #: The procedure's `label` in the config, if it has one.
    title: str | None = None

    @cached_property
    def label(self) -> str:
        """Its key in the tables."""
        return with_settings(self.procedure, self.varied)

    @cached_property
    def deciding(self) -> list[Statistic]:
        """The tests that can give its verdict."""
        stage = self.stages[-1]
        return list(stage.tests) if self.settings.get("pretest_alpha") is None else stage.deciding

    @property
    def deciding_methods(self) -> list[Method]:
        return [part.method for part in self.deciding]

    @property
    def nominal_level(self) -> float | None:
        """The rate of a wrong verdict that it promises not to pass, if it promises one."""
        if self.calibrate_to is not None:
            return None if isinstance(self.calibrate_to, Variant) else self.calibrate_to
        if self.settings.get("level") is not None:
            return self.settings["level"]
        kinds = [method.kind for method in self.deciding_methods]
        alike = all(kind.verdicts.keys() == kinds[0].verdicts.keys() for kind in kinds)
        promises = alike and all(kind.criterion == "alpha" for kind in kinds)
        return self.settings["alpha"] if promises else None

    @property
    def tests_equivalence(self) -> bool:
        """Whether its level is that of claiming equivalence, and not of claiming a difference."""
        return self.at_margin or all(m.kind == EQUIVALENCE for m in self.deciding_methods)

    @property
    def margin(self) -> tuple[float, float] | None:
        """Its region of equivalence, if all its tests have the same."""
        return _common([part.margin(self.settings) for part in self.deciding])

    @cached_property
    def calibrated_margin(self) -> Margin | None:
        """The end of its region that is nearer to no effect, if it is calibrated there."""
        if not (self.at_margin and self.margin and (estimand := self.estimand)):
            return None
        low, high = self.margin
        upper = (low > 0 and high * low <= 1 + 1e-9) if estimand.null else abs(high) <= abs(low)
        end = high if upper or (estimand.null and low <= 0) else low
        test = self.deciding[0]
        return Margin(estimand, end, "logs" if test.is_of_ratios else test.analysis)

    def rivals(self, other: "Variant") -> bool:
        """Whether the two are different procedures that calibration gives one type I rate."""
        mine, theirs = self.calibrate_to, other.calibrate_to
        level = mine is other or theirs is self or (mine is not None and mine == theirs)
        at_zero = not (self.at_margin or other.at_margin)
        return level and at_zero and self.procedure != other.procedure

    @property
    def estimand(self) -> Estimand | None:
        """What its verdict is about, if that is the same for all its tests."""
        return _common([part.estimand for part in self.deciding])

    @cached_property
    def estimated(self) -> Estimand | None:
        """What it estimates, if every branch estimates the same."""
        return _common([part.estimated for part in self.stages[-1].deciding])

    @property
    def estimates(self) -> bool:
        return self.estimated is not None

    @property
    def interval_level(self) -> float | None:
        """The share of its intervals that should hold the truth."""
        return _common([self._interval_level(part.method) for part in self.deciding])

    def _interval_level(self, method: Method) -> float | None:
        if method.kind == EFFECT_SIZE:
            return 1 - self.settings["alpha"]
        own = self.settings["credible_mass"] if method.kind == HDI_WITH_ROPE else 0.95
        return own if "low" in method.fields else None

    @property
    def can_support_null(self) -> bool:
        """Whether it can claim equivalence or the null. A calibrated cutoff has one verdict."""
        if self.calibrate_to is not None:
            return self.at_margin
        never = self.settings.get("null_threshold", 1) is None
        return any(
            "null" in kind.verdicts and not (never and kind.criterion == "threshold")
            for kind in (method.kind for method in self.deciding_methods)
        )

    @property
    def is_sequential(self) -> bool:
        """Whether its procedure has looks, even if this variant takes only one."""
        return "look_every" in self.settings or "looks" in self.settings

    def stages_in(self, cell: Cell) -> list[Stage]:
        return [stage for stage in self.stages if stage.test.applies_to(cell)]

    def looks_in(self, cell: Cell) -> list[int]:
        """The size of x at each look."""
        if stopping := self.stages[0].test.stopping:
            return [*interim_looks(stopping, cell.n_x), cell.n_x]
        return [stage.test.size_in(cell) for stage in self.stages_in(cell)]

    def counts_pairs(self, cell: Cell) -> bool:
        """Whether its size is that of x alone, as for pairs and one sample."""
        test = self.stages[0].test
        return (
            test.paired or cell.scenario.one_sample or bool(test.plug_in and cell.scenario.paired)
        )


def interim_looks(settings: Settings, n_x: int) -> range:
    """The sizes below `n_x` at which `look_every` looks."""
    step = settings.get("look_every")
    return range(settings.get("first_look") or max(step, 2), n_x, step) if step else range(0)


def _common(values: Sequence[Any]) -> Any:
    return values[0] if all(value == values[0] for value in values) else None
