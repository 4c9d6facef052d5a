"""A whole study: its cells crossed with its variants."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from twoarm.study.design.cells import Cell
from twoarm.study.design.names import Settings
from twoarm.study.design.statistics import Statistic
from twoarm.study.design.variants import Variant

#: Of the replicate tables and of the layout of jobs.
FORMAT_VERSION = 1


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
