"""The data of a study: its scenarios, and each of them at a pair of sizes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from twoarm.catalogue.estimands import Estimand
from twoarm.study.design.names import Settings, digest

NullHolds: TypeAlias = Literal["distributions", "means", "neither"]

#: The y of one sample.
ZEROS: Settings = {"values": [0.0], "loc": 0.0, "scale": 1.0}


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
