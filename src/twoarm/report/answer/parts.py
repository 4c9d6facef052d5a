"""The parts of an answer, which the terminal, the page, a notebook and JSON each arrange."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from markupsafe import Markup, escape

from twoarm.analysis.battery import adjustments
from twoarm.analysis.comparison import ComparisonResults
from twoarm.catalogue.entry import (
    BAYES_FACTOR,
    EFFECT_SIZE,
    EQUIVALENCE,
    HDI_WITH_ROPE,
    KINDS,
)
from twoarm.options import spell
from twoarm.reading.text import counted, listed, row_list
from twoarm.report.answer.conclusion import VERDICTS, conclusion
from twoarm.report.answer.sentences import apa_sentences
from twoarm.report.answer.wording import CORRECTIONS, WAYS, Wording
from twoarm.report.apa import capitalised, fixed, general, plain

HEADINGS = {"events": "Events", "rate": "Rate", "only": "In this one only"}
HEADINGS |= {"geometric_mean": "Geometric mean", "mean": "Mean", "sd": "SD", "se": "SE"}
HEADINGS |= {"min": "Min", "q1": "Q1", "median": "Median", "q3": "Q3", "max": "Max"}
DESIGNS = {"independent": "Independent groups", "paired": "Pairs", "one-sample": "One sample"}
_WITHIN = ("within the bounds", "equivalent")


class Line(NamedTuple):
    """One method's title and its result."""

    title: Markup
    result: Markup


class Answer:
    """One comparison in words. What is `Markup` is HTML with users' names escaped."""

    def __init__(self, comparison: ComparisonResults) -> None:
        self.comparison, self.words = comparison, Wording(comparison)
        self.data, self.settings = comparison.data, comparison.settings
        self.numbers = comparison.numbers

    @property
    def conclusion(self) -> Markup:
        return conclusion(self.words)

    @property
    def sentences(self) -> list[Markup]:
        return apa_sentences(self.words)

    @property
    def stem(self) -> str:
        """How the names of its files begin."""
        return file_stem(self.data.outcome or f"{self.data.x_name} vs {self.data.baseline}")

    @property
    def verdict(self) -> str:
        """The conclusion in a few words. This is plain text."""
        comparison = self.comparison
        if comparison.different is None:
            return "no answer"
        primary = self.numbers[comparison.primary]
        judge = comparison.main_test if "pvalue" in primary else comparison.primary
        if comparison.different:
            way = "higher" if comparison.direction(judge) > 0 else "lower"
            found = self.words.way(judge) if "pvalue" in primary else way
        elif "verdict" in primary:
            found = "favours the null" if primary["verdict"] == "H0" else "inconclusive"
        else:
            found = "not significant" if "pvalue" in primary else "no credible difference"
        if not comparison.within_bounds:
            return found
        low, high = self.settings.bounds or (0, 0)
        holds_null = low <= self.settings.no_effect <= high
        claims = ("superior", "non-inferior") if comparison.has_one_bound else _WITHIN
        return f"{found}, " * comparison.different + claims[holds_null]

    @property
    def contrast(self) -> Markup:
        """The design, and which is subtracted from which."""
        data, settings, x, y = self.data, self.settings, self.words.x, self.words.y
        parts = ["A 2 × 2 crossover." if data.x_first is not None else f"{DESIGNS[data.design]}."]
        if data.event:
            parts.append(f"The outcome is binary, and the event is “{escape(data.event)}”.")
            if data.design == "one-sample":
                parts.append(f"Its rate is compared with {y}.")
            else:
                parts.append(f"Every effect is {x} minus {y}, or {x} over {y}.")
        elif settings.units == "ratio":
            parts.append(f"The logs are analysed, and every ratio is {x} over {y}.")
        else:
            parts.append(f"Every effect is {x} minus {y}.")
        if names := adjustments(data):
            parts.append(f"What is marked as adjusted allows for {escape(listed(names))}.")
        if way := WAYS.get(settings.alternative):
            parts.append(f"Tests are one-sided, for {x} being {way}.")
        if "alpha" in settings.model_fields_set:
            parts.append(f"The significance level is {general(settings.alpha, bounded=True)}.")
        return Markup(" ".join(parts))

    @property
    def accounting(self) -> list[str]:
        """How many rows were left out, and why. This is plain text."""
        data = self.data
        lost = sum(len(rows) for _, rows in data.exclusions)
        if data.rows_read is None:
            return [f"{len(rows):,} left out: {reason}" for reason, rows in data.exclusions]
        return [
            f"{counted(data.rows_read, 'row')} read, {f'{lost:,}' if lost else 'none'} left out.",
            *(
                f"{len(rows):,} left out: {why} ({row_list(rows)})."
                for why, rows in data.exclusions
            ),
        ]

    @property
    def notes(self) -> list[str]:
        """What a reader should know about the file and the methods. This is plain text."""
        return [*self.data.notes, *self._method_notes(), *self._design_notes()]

    def _method_notes(self) -> Iterator[str]:
        comparison, words, results = self.comparison, self.words, self.numbers.values()
        if zeros := max((result.get("zeros", 0) for result in results), default=0):
            is_ranked = self.settings.zero_method == "pratt"
            verb = "Bayes factor ignores" if is_ranked else "methods ignore"
            yield f"The rank {verb} {counted(zeros, 'difference')} of zero."
        at_odds = []
        for key in comparison.answered(EFFECT_SIZE):
            size, name = self.numbers[key], plain(words.name(key, "the"))
            if (size["low"], size["high"]) == (-math.inf, math.inf):
                yield f"There are too few values to bound {name}."
            at_odds += [name] * words.disagrees(key, comparison.main_test)
        if at_odds:
            yield (
                f"For {listed(at_odds)}, the interval rests on other assumptions than the test, "
                "and here it comes to the other verdict."
            )
        if any(result.get("mostly_tied") for result in results):
            yield (
                "Over half of a sample's values are equal, which pulls BEST's mean towards that "
                "value: prefer the rank methods."
            )

    def _design_notes(self) -> Iterator[str]:
        comparison, data = self.comparison, self.data
        if data.event and comparison.runs[comparison.main_test].adjusted_for:
            yield (
                "The adjusted risk difference is from a linear model of the events, which is a "
                "large-sample method."
            )
        elif data.covariates and not data.event:
            yield "In adjusted results, δ and d are in residual SDs, not in SDs of the outcome."
        for label, site in data.sites.items():
            yield from (f"In the site {label!r}: {note}" for note in site.notes)
        lost = defaultdict(list)
        for key, result in self.numbers.items():
            for site, reason in result.get("sites_left_out", {}).items():
                lost[site, reason].append(plain(self.words.name(key, "the")))
        for (site, reason), names in lost.items():
            yield f"The site {site!r} is left out of {listed(names)}: {reason}."

    @property
    def omissions(self) -> list[Markup]:
        """The methods that were left out, gathered by reason."""
        by_reason = defaultdict(list)
        for key, reason in self.comparison.left_out.items():
            by_reason[reason].append(self.words.title(key))
        return [
            Markup(f"{'; '.join(titles)}: {escape(reason)}.")
            for reason, titles in by_reason.items()
        ]

    @property
    def descriptives(self) -> list[dict[str, str]]:
        """Each sample's statistics under their headings. This is plain text."""
        rows = self.comparison.descriptives
        keys = [key for key in HEADINGS if any(key in row for row in rows)]

        def cell(row: dict, key: str, of_ratios: bool) -> str:
            if key not in row:
                return ""
            if self.data.event:
                return f"{row[key]:.1%}" if key == "rate" else f"{row[key]:,}"
            return plain(fixed(row[key], 3) if of_ratios else self.words.raw(row[key]))

        return [
            {"": row["name"], "n": f"{row['n']:,}"}
            | {
                HEADINGS[key]: cell(row, key, index == 2 and "geometric_mean" in row)
                for key in keys
            }
            for index, row in enumerate(rows)
        ]

    @property
    def sites(self) -> list[dict[str, str]]:
        """Each site's own estimate, by the conclusion's Bayes factor. This is plain text."""
        key = self.comparison.bayes_factor or ""
        return [
            {
                "Site": site["site"],
                "n": " + ".join(f"{n:,}" for n in (site["n_x"], site["n_y"]) if n is not None),
                capitalised(self.words.delta(key)): plain(fixed(site["estimate"])),
                "SE": fixed(site["se"]),
            }
            for site in self.numbers.get(key, {}).get("sites", [])
        ]

    @property
    def sections(self) -> dict[str, list[Line]]:
        """The results, by kind."""
        comparison, sections = self.comparison, defaultdict(list)
        effects = comparison.answered(*KINDS)
        for key in [*effects, *(key for key in self.numbers if key not in effects)]:
            section = comparison.method(key).kind.section if key in effects else "Assumption checks"
            sections[section].append(Line(Markup(self.words.title(key)), Markup(self.result(key))))
        return dict(sections)

    def result(self, key: str) -> str:
        """One method's numbers."""
        words, numbers = self.words, self.numbers[key]
        method = self.comparison.method(key)
        symbol = {"ratio": "ratio ", "d": "<i>d</i> = "}.get(numbers.get("unit", ""), "")
        symbol *= method.estimand.unit == "raw"
        if method.kind == EFFECT_SIZE:
            return symbol + words.estimate(key)
        if method.kind == HDI_WITH_ROPE:
            decision = f", {numbers['decision']} by the bounds" if "decision" in numbers else ""
            return symbol + words.estimate(key, "HDI") + decision
        if method.kind == EQUIVALENCE:
            return f"{words.test(key)}, {words.bounds(key).removeprefix('a ').replace(' of ', ' ')}"
        if method.kind == BAYES_FACTOR:
            region = (
                f", for scales in {words.region(key)}" if "robustness_region" in numbers else ""
            )
            verdict = VERDICTS[numbers["verdict"]].removeprefix("is ")
            return f"{words.evidence(key)}, {verdict}{region}"
        return words.test(key)


def file_stem(words: str) -> str:
    """A user's words as part of a file's name, which is safe on every system."""
    return re.sub(r"\W+", "-", words).strip("-")[:50] or "outcome"


def shared_contrast(answers: Sequence[Answer]) -> Markup:
    """The contrast of several outcomes: that of the measurements, if not all are binary."""
    measured = [answer for answer in answers if not answer.data.event]
    contrasts = {answer.contrast for answer in measured or answers}
    if len(contrasts) == 1:
        return contrasts.pop()
    first = (measured or answers)[0]
    if first.data.design == "one-sample":
        return Markup(f"One sample. Each outcome is compared with {first.words.y}.")
    return first.contrast if measured else Answer(_without_event(first.comparison)).contrast


def _without_event(comparison: ComparisonResults) -> ComparisonResults:
    return replace(comparison, data=replace(comparison.data, event=None))


def remarks(answers: Sequence[Answer]) -> list[str]:
    """What an overview must not hide, each once and with the outcomes that it is about."""
    about = defaultdict(list)
    for answer in answers:
        comparison, data = answer.comparison, answer.data
        lines = [*answer.accounting, *answer.notes]
        lines += [f"The event is “{data.event}”."] * bool(data.event)
        if reason := comparison.left_out.get(comparison.primary):
            lines.append(f"{plain(answer.words.title(comparison.primary))} is left out: {reason}.")
        for line in dict.fromkeys(lines):
            about[line].append(data.outcome)
    return [
        line if len(outcomes) == len(answers) else f"{', '.join(outcomes)}: {line}"
        for line, outcomes in about.items()
    ]


def correction_note(comparisons: Sequence[ComparisonResults]) -> str:
    """What was done about several outcomes, or nothing for one. This is plain text."""
    correction, outcomes = comparisons[0].settings.correction, f"the {len(comparisons)} outcomes"
    if len(comparisons) < 2:
        return ""
    if correction == "none":
        return (
            f"The p values are not corrected across {outcomes}. That is right for co-primary "
            "outcomes, where the claim needs every one to be significant."
        )
    how = CORRECTIONS[correction].name
    return (
        f"The conclusions use p values that are corrected across {outcomes} by {how}. "
        "Intervals and Bayes factors are not corrected. Co-primary outcomes, where the claim needs "
        f"every one to be significant, need no correction: {spell('correction', 'none')}."
    )
