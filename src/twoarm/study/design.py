"""A study as plain data: what a checked config becomes, and all that the jobs see of it."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from twoarm.catalogue import estimands
from twoarm.catalogue.entry import DIRECTION, EFFECT_SIZE, EQUIVALENCE, HDI_WITH_ROPE, Method
from twoarm.catalogue.estimands import GEOMETRIC_RATIO, MEAN_DIFFERENCE, Estimand
from twoarm.catalogue.options import PRIOR_OPTIONS
from twoarm.study.config.settings import DEFAULTS

#: Of the replicate tables and of the layout of jobs.
FORMAT_VERSION = 1

NullHolds: TypeAlias = Literal["distributions", "means", "neither"]
Settings: TypeAlias = dict[str, Any]

#: By the key under which a config states one.
ESTIMANDS = {k.lower(): v for k, v in vars(estimands).items() if isinstance(v, Estimand)}
#: That of a user's test which states none.
LOCATION = Estimand("difference in location", "none")
#: The y of one sample.
ZEROS: Settings = {"values": [0.0], "loc": 0.0, "scale": 1.0}


def digest(*parts: Any) -> str:
    """A name for plain data that is the same on every machine."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def word_value(value: Any, digits: int = 17) -> str:
    """A setting as it would be written in a config."""
    if isinstance(value, float):
        return repr(float(f"{value:.{digits}g}")).removesuffix(".0")
    if isinstance(value, tuple | list):
        return f"[{', '.join(word_value(item, digits) for item in value)}]"
    return "none" if value is None else str(value).lower() if type(value) is bool else str(value)


def with_settings(name: str, settings: Settings, digits: int = 17) -> str:
    """A name followed by the settings that tell it from its siblings."""
    words = ", ".join(f"{key}={word_value(value, digits)}" for key, value in settings.items())
    return f"{name} ({words})" if words else name


@dataclass(frozen=True)
class PlugIn:
    """A user's function, the folder to import it from, and a hash of the code that it runs."""

    path: str
    folder: str
    source: str
    #: The script and the name of an R function, which the Python function then calls.
    r_function: tuple[str, str] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Scenario:
    """One way to make data. `definition` alone decides the values: a name never does."""

    name: str
    definition: Settings
    null_holds: NullHolds
    #: The true mean of x minus that of y, where it is known.
    difference: float | None = None
    #: The name in the config, and this scenario's point on that entry's grid.
    family: str = ""
    grid: Settings = field(default_factory=dict)
    generator: PlugIn | None = None
    #: What pages and figures call it, and what they call its family.
    label: str = ""
    family_label: str = ""
    #: The true values that a generator states.
    stated: dict[Estimand, float] = field(default_factory=dict)
    #: What all of its values are. None for a generator, which may give any.
    outcome: Literal["binary", "positive", "any"] | None = None

    @property
    def one_sample(self) -> bool:
        return self.definition.get("y") == ZEROS

    @property
    def paired(self) -> bool:
        return bool(self.definition.keys() & {"correlation", "same_rows", "discordant"})

    @property
    def has_baseline(self) -> bool:
        return bool(self.definition.keys() & {"baseline_correlation", "returns_baseline"})

    @property
    def is_crossover(self) -> bool:
        return "period" in self.definition

    @cached_property
    def key(self) -> str:
        return digest(self.definition)


@dataclass(frozen=True, kw_only=True, eq=False)
class Cell:
    """One scenario at one pair of sizes."""

    scenario: Scenario
    n_x: int
    n_y: int
    replicates: int
    #: The separate null replicates that set this cell's calibrated cutoffs.
    calibration: "Cell | None" = None
    #: Those for cutoffs at a margin, by the variant's `calibrated_margin`.
    at_margins: "dict[Margin, Cell]" = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        """All that seeds the data, apart from the study's seed."""
        return digest(self.scenario.key, self.n_x, self.n_y)

    @cached_property
    def identity(self) -> str:
        """All that decides whether stored rows still belong to this cell."""
        generator = self.scenario.generator
        return digest(self.key, self.scenario.name, generator and generator.source)

    @property
    def calibrations(self) -> "dict[Margin | None, Cell]":
        """Each set of separate replicates, by its margin, or by None for no effect."""
        every = [(None, self.calibration), *self.at_margins.items()]
        return {margin: cell for margin, cell in every if cell}

    @property
    def size_label(self) -> str:
        if self.scenario.one_sample or self.scenario.paired:
            return f"{self.n_x}{' pairs' * self.scenario.paired}"
        return f"{self.n_x} + {self.n_y}"

    def n_y_at(self, look: Any) -> Any:
        """The size of y when x has reached `look`: the groups grow in proportion."""
        return -(-look * self.n_y // self.n_x)

    def __str__(self) -> str:
        return f"“{self.scenario.name}” at n = {self.size_label}"


class Margin(NamedTuple):
    """One end of a region of equivalence."""

    estimand: Estimand
    value: float
    #: Whether the estimand is that of the plain groups, or of pairs, change scores, logs and so on.
    analysis: str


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


class PrintedValue(NamedTuple):
    """A number that a publication prints, and the row and column of ours that it stands for."""

    cell: Cell
    variant: Variant
    measure: str
    printed: str
    #: The publication's, or None for an exact value.
    replicates: int | None
    note: str


class Published(NamedTuple):
    path: str
    values: tuple[PrintedValue, ...]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Study:
    """A checked simulation study: cells crossed with variants.

    Attributes
    ----------
    title, aims : str
        The heading of its page, and what it asks.
    seed : int
        Seeds all data.
    cells : tuple
        Each is one scenario at one pair of sizes.
    variants : tuple
        Each is one procedure at one value of each setting.
    setting_names : tuple of str
        The settings that the config names, which get a column each.
    baseline : str or None
        The procedure that the others are compared with. Without one, all pairs are compared.
    config : dict
        The config, with its defaults filled in.
    files : tuple of str
        The pilot files and plug-in sources that it uses.
    published : Published or None
        The printed values that it is checked against.
    capped : bool
        Whether `max_replicates` cut it short.

    Examples
    --------
    >>> import twoarm as ta
    >>> len(ta.load_study("config/studies/kelter.yaml").cells)
    96
    """

    title: str
    aims: str
    seed: int
    cells: tuple[Cell, ...]
    variants: tuple[Variant, ...]
    setting_names: tuple[str, ...]
    baseline: str | None
    config: Settings
    files: tuple[str, ...] = ()
    published: Published | None = None
    capped: bool = False

    @cached_property
    def statistics(self) -> tuple[Statistic, ...]:
        """Each distinct statistic, in an order that the order of procedures does not change."""
        stages = (stage for variant in self.variants for stage in variant.stages)
        distinct = {part.name: part for stage in stages for part in stage.statistics}
        return tuple(sorted(distinct.values(), key=lambda s: (s.look or s.fraction or 0, s.name)))

    @cached_property
    def simulated_cells(self) -> tuple[Cell, ...]:
        """The reported cells, then those that serve only to calibrate."""
        extra = {own.identity: own for cell in self.cells for own in cell.calibrations.values()}
        return (*self.cells, *extra.values())

    @cached_property
    def comparisons(self) -> list[tuple[int, int]]:
        """The pairs of variants whose difference is reported, by position."""
        positions = range(len(self.variants))
        chosen = [self.baseline in (None, variant.procedure) for variant in self.variants]
        return [
            (a, b) for a in positions for b in positions if chosen[b] and (a > b or not chosen[a])
        ]

    @property
    def has_looks(self) -> bool:
        return any(variant.is_sequential for variant in self.variants)

    @cached_property
    def grid_paths(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(path for cell in self.cells for path in cell.scenario.grid))

    @property
    def table_rows(self) -> int:
        """The rows of all its tables together."""
        sequential = [variant for variant in self.variants if variant.is_sequential]
        sizes = {cell.n_x: cell for cell in self.cells}
        looks = {n: sum(len(own.looks_in(cell)) for own in sequential) for n, cell in sizes.items()}
        return sum(len(self.variants) + len(self.comparisons) + looks[c.n_x] for c in self.cells)

    def __repr__(self) -> str:
        return f"{self.title}: {len(self.cells):,} cells, {len(self.variants)} variants"

    def cell(self, scenario: str, n_x: int, n_y: int | None = None) -> Cell:
        """Find a cell. `n_y` may be left out where `n_x` is enough to tell."""
        named = [cell for cell in self.simulated_cells if cell.scenario.name == scenario]
        if not named:
            names = dict.fromkeys(cell.scenario.name for cell in self.cells)
            raise ValueError(
                f"no scenario {scenario!r}: the study has {', '.join(list(names)[:20])}"
            )
        found = [cell for cell in named if cell.n_x == n_x and n_y in (None, cell.n_y)]
        if len(found) != 1:
            sizes = ", ".join(f"{cell.n_x} + {cell.n_y}" for cell in named)
            raise ValueError(f"choose one of the sizes of {scenario}: {sizes}")
        return found[0]


def region_ends(
    region: float | tuple[float, float], estimand: Estimand = MEAN_DIFFERENCE
) -> tuple[float, float]:
    """The ends of a region. One number is a half-width about zero, or a ratio's upper end."""
    if isinstance(region, tuple):
        return region
    return (1 / region if estimand.unit == "ratio" else -region), region


def interim_looks(settings: Settings, n_x: int) -> range:
    """The sizes below `n_x` at which `look_every` looks."""
    step = settings.get("look_every")
    return range(settings.get("first_look") or max(step, 2), n_x, step) if step else range(0)


def _common(values: Sequence[Any]) -> Any:
    return values[0] if all(value == values[0] for value in values) else None
