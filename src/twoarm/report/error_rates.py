"""How far to trust each method: its error rates as words, a table, a figure and a study file."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from twoarm.analysis.comparison import ComparisonResults
from twoarm.analysis.error_rates.rates import ENOUGH_EVENTS, ENOUGH_VALUES, SimulatedRates
from twoarm.analysis.error_rates.trials import YARDSTICK_POWER
from twoarm.catalogue.entry import BAYES_FACTOR, HDI_WITH_ROPE
from twoarm.files import is_missing, write_text
from twoarm.options import spell
from twoarm.reading.text import listed
from twoarm.report.answer.wording import Wording
from twoarm.report.apa import capitalised, percent, plain
from twoarm.report.terminal import text_table
from twoarm.validation import yaml_text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

HEADING = "How far to trust each method"
#: Bradley's (1978) liberal criterion: a robust test errs at most this many times its level.
TOLERATED = 1.5
_CLAIMS = {"difference": "a difference", "equivalence": "equivalence"}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ErrorRates(SimulatedRates):
    """Each method's type I rate and power, in simulated studies like the one that was analysed.

    `compare(..., error_rates=True)` gives one as its `error_rates`.

    Attributes
    ----------
    rates : dict
        By a method's key, its `type_1_rate` and `power`, each with its `_mcse`. `claim` says
        whether they count findings of a difference or of equivalence.
    notes : list of str
        What stands out, what the rates mean, and how far the samples can support them.
    left_out : dict
        Why a method has no rates.
    unavailable : str or None
        Why no method has any.
    replicates : int
        The simulated studies behind each rate.
    effect : tuple or None
        The `size`, `units` and `source` of the effect that power to find a difference is about.
    inside_bounds : float or None
        The true difference at which power to find equivalence is taken. For ratios, its log.
    too_small, skewed : bool
        Whether the samples are too small to show their shape, and whether one is clearly skewed.
    rows : list of dict
        The rates with each method's name, and whether it is `liberal`: well above its level.
    table : list of dict
        The rows that the terminal and the page show.
    study : dict
        The simulation, as `load_study` takes it. It holds the observed values.
    comparison : Comparison
        The results that the rates go with.

    References
    ----------
    Efron and Tibshirani (1993), An Introduction to the Bootstrap, chapter 16, on resampling under
    a null hypothesis. Bradley (1978), British Journal of Mathematical and Statistical Psychology
    31, 144-152, for what counts as liberal.

    Examples
    --------
    >>> import twoarm as ta
    >>> x, y = ta.Summary(mean=1, sd=3, n=15), ta.Summary(mean=0, sd=1, n=45)
    >>> rates = ta.compare(x, y, error_rates=True).error_rates.rates
    >>> round(rates["student"]["type_1_rate"], 1), rates["welch"]["type_1_rate"] < 0.07
    (0.2, True)
    """

    comparison: ComparisonResults

    @property
    def notes(self) -> list[str]:
        """What stands out, what the rates mean, and how far the samples can support them."""
        if self.unavailable:
            return [f"No error rates were simulated: {self.unavailable}."]
        left_out = [f"Left out: {self._title(key)}: {why}." for key, why in self.left_out.items()]
        notes = [self._finding(), self._caution(), self._design(), self._effects()]
        notes += [self._criteria(), *left_out]
        return [note for note in notes if note]

    def to_frame(self) -> pd.DataFrame:
        """A row for each method.

        Returns
        -------
        pandas.DataFrame
        """
        import pandas as pd

        return pd.DataFrame(self.rows)

    def plot(self) -> Figure:
        """Draw each method's type I rate beside its power.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from twoarm.figures.error_rates import error_rates_figure

        self._require_rates()
        panels: dict[str, list[dict[str, Any]]] = {}
        for row in self.rows:
            panels.setdefault(self._claim(row["claim"]), []).append(row)
        return error_rates_figure(panels)

    def save(self, path: str | Path) -> None:
        """Write a study file, which the workflow or `simulate` runs to the same rates.

        Parameters
        ----------
        path : str or Path
            A file that does not exist yet. It will hold the observed values.
        """
        self._require_rates()
        if Path(path).is_symlink() or Path(path).exists():
            raise ValueError(f"{path} exists, and this would overwrite it: choose another name")
        outcome = self.comparison.data.outcome or "one data set"
        about = {
            "format_version": 1,
            "title": f"Error rates in studies like that of {outcome}",
            "aims": "How often does each method err, and find an effect, with samples of these "
            "sizes and shapes? Each scenario is named after what is true in it.",
        }
        write_text(yaml_text(about | self.study), path)

    def __repr__(self) -> str:
        return rates_as_text([self.comparison])

    def _repr_html_(self) -> str:
        return str(Markup('<pre class="tex2jax_ignore mathjax_ignore">{}</pre>').format(repr(self)))

    def _require_rates(self) -> None:
        if self.unavailable:
            raise ValueError(f"no error rates were simulated: {self.unavailable}")

    def _title(self, key: str) -> str:
        return plain(Wording(self.comparison).title(key))

    def _name(self, key: str) -> str:
        return plain(Wording(self.comparison).name(key, "the"))

    def _claim(self, claim: str) -> str:
        has_one_bound = claim == "equivalence" and self.comparison.has_one_bound
        return "non-inferiority" if has_one_bound else _CLAIMS[claim]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The rates with each method's name, and whether it errs well above its level."""
        rows = [
            {"method": key, "label": self._title(key), **own, "liberal": _is_liberal(own)}
            for key, own in self.rates.items()
        ]
        return sorted(rows, key=lambda row: row["claim"])

    @property
    def table(self) -> list[dict[str, str]]:
        """The rows that the terminal and the page show."""
        return [
            {
                "Method": row["label"],
                "Finds": self._claim(row["claim"]),
                "Type I rate (MCSE)": "(!) " * row["liberal"] + _with_error(row, "type_1_rate"),
                "Power (MCSE)": _with_error(row, "power"),
            }
            | ({"No answer": f"{row['failed'] / self.replicates:.1%}"} if self._fails else {})
            for row in self.rows
        ]

    @property
    def _fails(self) -> bool:
        return any(own["failed"] for own in self.rates.values())

    def _finding(self) -> str:
        primary, said = self.comparison.primary, []
        if primary in self.rates and not is_missing(self.rates[primary]["type_1_rate"]):
            own = self.rates[primary]
            level = own["nominal_level"]
            said.append(
                f"{capitalised(self._name(primary))}, on which the conclusion rests, wrongly found "
                f"{self._claim(own['claim'])} in {own['type_1_rate']:.1%} of simulated studies "
                "under its null hypothesis"
                + (f", at a level of {percent(level)}." if level else ".")
            )
        if liberal := [self._name(key) for key, own in self.rates.items() if _is_liberal(own)]:
            said.append(
                f"{capitalised(listed(liberal))} erred at more than {TOLERATED} times the level "
                "(!), which also inflates power."
            )
        return " ".join([*said, "These rates do not change which method the conclusion rests on."])

    def _caution(self) -> str:
        data, alpha, said = self.comparison.data, self.comparison.settings.alpha, []
        if self.too_small and data.event:
            counted = "pairs whose values differ" if data.paired else "of the rarer outcome"
            said.append(
                f"With fewer than {ENOUGH_EVENTS} {counted}, the samples are too small to show "
                "their rates: take these figures as a rough guide."
            )
        elif self.too_small:
            said.append(
                f"A sample of fewer than {ENOUGH_VALUES} values is too small to show its shape: "
                "take these rates as a rough guide. Unseen skew or outliers could change them by "
                "more than their Monte Carlo errors."
            )
        if self.skewed:
            said.append(
                "The values are clearly skewed. A sample tends to miss part of a long tail, so "
                "methods for means may err more often than is shown."
            )
        if not (data.has_observations or data.event):
            said.append("Summaries do not show a shape, so the rates hold for normal data only.")
        if alpha * self.replicates < 5:
            said.append(
                f"{self.replicates:,} studies are too few to check a level of {percent(alpha)}: "
                "save the study, and raise its replicates."
            )
        return " ".join(said)

    def _design(self) -> str:
        data = self.comparison.data
        drawn = "with the sizes and SDs of these samples"
        if data.event:
            drawn = "with these sizes and this " + (
                "share of pairs that differ" if data.paired else "overall rate"
            )
        elif data.has_observations:
            drawn = "resampled with each sample's size, spread and shape"
            drawn = "resampled from the differences of the pairs" if data.paired else drawn
            drawn += ", as logs" * (self.comparison.settings.units == "ratio")
        said = [
            f"Each rate is from {self.replicates:,} studies, {drawn}, and has its Monte Carlo "
            "standard error (MCSE). For the type I rate, the method's own null hypothesis holds."
        ]
        if self._fails:
            said.append("A method's rates leave out the studies in which it had no answer.")
        if any("_family" in name for own in self.comparison.numbers.values() for name in own):
            said.append("The rates are for this outcome alone, before any correction.")
        return " ".join(said)

    def _effects(self) -> str:
        settings, said = self.comparison.settings, []
        claims = {own["claim"] for own in self.rates.values()}
        if "difference" in claims and self.effect:
            size, units, source = self.effect
            side = "" if settings.alternative == "two-sided" else " on the tested side"
            origin = {
                "predicted": "as predicted",
                "bound": f"the nearest bound{side}",
                "yardstick": f"a yardstick that a z test would find about {YARDSTICK_POWER:.0%} of "
                f"the time; for an effect that matters to you, give {spell('predicted')}",
            }[source]
            said.append(
                f"Power to find a difference is at {_effect(size, units)} ({origin}). It is not "
                "at the observed effect, and says nothing of whether that is real."
            )
        if "equivalence" in claims:
            place = "the bound" if self.comparison.has_one_bound else "the worse bound"
            said.append(f"The type I rate of {self._claim('equivalence')} is at {place}")
            if (inside := self.inside_bounds) is None:
                said[-1] += f". For its power, give {spell('predicted')} beyond the bound."
            else:
                size = math.exp(inside) if settings.units == "ratio" else inside
                said[-1] += f", and its power at {_effect(size, settings.units)}."
        if any(own["claim"] == "difference" for own in self.rates.values() if own["power"] is None):
            said.append("Power is left out where the outcome's scale has no room for that effect.")
        return " ".join(said)

    def _criteria(self) -> str:
        settings, said = self.comparison.settings, []
        kinds = [self.comparison.method(key).kind for key in self.rates]
        if BAYES_FACTOR in kinds:
            said.append(
                f"A Bayes factor finds a difference when it reaches {settings.threshold:g}."
            )
        if HDI_WITH_ROPE in kinds:
            lies = "lies within the bounds" if settings.bounds else "excludes no effect"
            said.append(f"An HDI counts when it {lies}.")
        if BAYES_FACTOR in kinds or HDI_WITH_ROPE in kinds:
            said.append("Bayesian methods promise no level.")
        return " ".join(said)


def _is_liberal(rates: dict[str, Any]) -> bool:
    """Past the criterion, and above the level by more than Monte Carlo error explains."""
    level, rate = rates["nominal_level"], rates["type_1_rate"]
    return bool(level and rate > max(TOLERATED * level, level + 3 * rates["type_1_rate_mcse"]))


def _with_error(row: dict[str, Any], measure: str) -> str:
    if is_missing(row[measure]):
        return "–"
    decimals = 2 if measure == "type_1_rate" and (row["nominal_level"] or 1) < 0.01 else 1
    return f"{row[measure]:.{decimals}%} ({100 * row[f'{measure}_mcse']:.{decimals}f})"


def _effect(size: float, units: str) -> str:
    return f"a true {'ratio' if units == 'ratio' else 'difference'} of {size:,.4g}" + (
        " SD" * (units == "d" and size != 0)
    )


def error_rates_of(comparison: ComparisonResults) -> ErrorRates:
    """The rates of a comparison that has them, with their words."""
    fields: dict[str, Any] = vars(comparison.error_rates) | {"comparison": comparison}
    return ErrorRates(**fields)


def rates_as_text(comparisons: Sequence[ComparisonResults]) -> str:
    """A table and notes for each outcome. Notes that all of them share come once, at the end."""
    found = [error_rates_of(each) for each in comparisons]
    shared = [note for note in found[0].notes if all(note in own.notes for own in found)]

    def wrapped(notes: list[str]) -> str:
        return "\n".join(
            textwrap.fill(note, 100, subsequent_indent="  ", break_on_hyphens=False)
            for note in notes
        )

    parts = [HEADING]
    for own in found:
        parts.append(own.comparison.data.outcome * (len(found) > 1))
        parts.append("\n".join(text_table(own.table, labels=2)) if own.rates else "")
        parts.append(wrapped([note for note in own.notes if note not in shared]))
    return "\n\n".join(filter(None, [*parts, wrapped(shared)]))


def rates_as_json(comparison: ComparisonResults) -> dict[str, Any]:
    """The keys that an outcome's JSON gains."""
    found = error_rates_of(comparison)
    about = {
        "replicates": found.replicates,
        "effect": found.effect and found.effect._asdict(),
        "too_small": found.too_small,
        "skewed": found.skewed,
        "methods_left_out": found.left_out,
        "unavailable": found.unavailable,
        "notes": found.notes,
    }
    return {"error_rates": found.rates, "error_rates_about": about}


def save_studies(comparisons: Sequence[ComparisonResults], path: Path) -> None:
    """One study file or, for several outcomes, one for each that has rates, by its number."""
    found = [error_rates_of(each) for each in comparisons]
    paths = {
        path if len(found) == 1 else path.with_stem(f"{path.stem}-{number}"): own
        for number, own in enumerate(found, 1)
        if not own.unavailable
    }
    for taken in filter(Path.exists, paths):
        raise ValueError(f"{taken} exists, and this would overwrite it: choose another name")
    for place, own in (paths or {path: found[0]}).items():
        own.save(place)
