"""The paragraph for a manuscript's methods section: what was run, how, and from which source."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache

from markupsafe import Markup, escape

from twoarm.analysis.battery import adjustments, is_prediction
from twoarm.analysis.comparison import ComparisonResults
from twoarm.catalogue.entry import (
    BAYES_FACTOR,
    EFFECT_SIZE,
    EQUIVALENCE,
    HDI_WITH_ROPE,
    P_VALUE,
)
from twoarm.catalogue.methods import METHODS
from twoarm.reading.text import listed
from twoarm.report.answer.wording import CORRECTIONS, WAYS, Wording
from twoarm.report.apa import capitalised, general, italic_symbols, percent

_UNITS = {"raw": "difference", "d": "<i>d</i>", "ratio": "ratio"}
#: How each option of a method reads, given its value.
_OPTIONS = {
    "trim": lambda share: f"{percent(share)} trimmed from each end",
    "center": lambda centre: f"centred at the {centre}s",
    "zero_method": lambda rule: "zeros " + ("ranked" if rule == "pratt" else "dropped"),
}


@cache
def twoarm_version() -> str:
    from importlib.metadata import version

    return version("twoarm")


def methods_paragraph(comparisons: Sequence[ComparisonResults]) -> Markup:
    """Outcomes that went through the same methods share their sentences."""
    kinds: dict[tuple[object, ...], list[Wording]] = {}
    for each in comparisons:
        words = Wording(each)
        kinds.setdefault((*each.runs, each.primary, words.name(each.main_test)), []).append(words)
    first, settings = Wording(comparisons[0]), comparisons[0].settings
    sentences = [_design(first, comparisons)]
    for alike in kinds.values():
        outcomes = listed([str(escape(words.data.outcome)) for words in alike])
        own = list(_methods(alike))
        if len(kinds) > 1:
            own[0] = f"For {outcomes}, {own[0]}"
        sentences += map(capitalised, own)
    way = WAYS.get(settings.alternative)
    sides = f"one-sided, for {first.x} being {way}" if way else "two-sided"
    sentences.append(
        f"Tests of a difference were {sides}, with α = {general(settings.alpha, bounded=True)}."
    )
    if any(each.answered(BAYES_FACTOR) for each in comparisons):
        limit = general(settings.threshold)
        sentences.append(f"A Bayes factor between 1/{limit} and {limit} counted as inconclusive.")
    if len(comparisons) > 1:
        how = CORRECTIONS[settings.correction].cited
        sentences.append(
            f"Across the {len(comparisons)} outcomes, <i>p</i> values were "
            + (f"corrected {how}; intervals and Bayes factors were not." if how else "uncorrected.")
        )
    sentences.append(f"All analyses were run with twoarm {twoarm_version()}.")
    return Markup(" ".join(sentences))


def _design(words: Wording, comparisons: Sequence[ComparisonResults]) -> str:
    data, count = words.data, len(comparisons)
    design = {"independent": " as independent groups", "paired": " in pairs"}.get(data.design, "")
    design = " in a 2 × 2 crossover" if data.x_first is not None else design
    outcome = f"{count} outcomes" if count > 1 else escape(data.outcome)
    text = f"We compared {words.x} with {words.y}"
    text += f" on {outcome}" * bool(outcome and outcome != words.x) + design
    text += ", from summary statistics." if not data.has_observations else "."
    if words.settings.units == "ratio":
        text += " Natural logs were analysed, and differences are reported as ratios."
    if names := adjustments(data):
        text += f" Adjusted analyses allowed for {escape(listed(names))}."
    if events := {each.data.event for each in comparisons if each.data.event}:
        named = listed([f"“{escape(event)}”" for event in sorted(events)])
        text += f" In binary data, {named} counted as the event."
    if any(each.data.exclusions for each in comparisons):
        text += " Incomplete or excluded rows were left out, and nothing was imputed."
    return text


def _methods(alike: Sequence[Wording]) -> Iterator[str]:
    """A sentence for the primary method, and one for each kind of the others."""
    first = alike[0]
    primary, settings = first.comparison.primary, first.settings
    # Each method is described by the first outcome at which it has an answer.
    answered = {key: words for words in reversed(alike) for key in words.numbers}
    phrases = {key: _phrase(key, alike) for key in first.comparison.runs if key in answered}
    had_none = f"{italic_symbols(first.name(primary, 'the'))}, which had no answer"
    yield f"the conclusion rested on {phrases.pop(primary, had_none)}."
    levels = f"with {percent(settings.level)} confidence intervals"
    frames = [
        ([P_VALUE], False, "we also ran {}."),
        ([EFFECT_SIZE], False, f"effects were estimated, {levels}, by {{}}."),
        ([EQUIVALENCE], False, "the effect was tested against the bounds by {}."),
        ([BAYES_FACTOR, HDI_WITH_ROPE], False, "Bayesian analyses used {}."),
        ([P_VALUE], True, "assumptions were checked by {}, without bearing on the choice of test."),
    ]
    for kinds, of_assumptions, frame in frames:
        named = [
            phrase
            for key, phrase in phrases.items()
            if (method := first.comparison.method(key)).kind in kinds
            if method.estimand.is_assumption == of_assumptions
        ]
        if named:
            yield frame.format(listed([*dict.fromkeys(named)]))


def _phrase(key: str, alike: Sequence[Wording]) -> str:
    """A method's name, with its settings and its source in brackets."""
    answered = [words for words in alike if key in words.numbers]
    words = answered[0]
    method, numbers, settings = words.comparison.method(key), words.numbers[key], words.settings
    details = [] if method.estimand.is_assumption else [words.adjustment(key)]
    if method.kind == P_VALUE:
        ways = sorted({each.computed(key) for each in answered} - {""})
        details += [f"{' or '.join(ways)} <i>p</i>"] * bool(ways)
        details += [say(getattr(settings, o)) for o, say in _OPTIONS.items() if o in method.options]
        if "resamples" in numbers and not numbers.get("exact"):
            details.append(f"{numbers['resamples']:,} resamples")
    if "prior" in numbers and not is_prediction(method):
        details.append(f"{words.prior(key)}, on the {words.delta(key)}")
    elif "prior" in numbers:
        details.append(
            f"{settings.predicted_shape} prior from a predicted "
            f"{_UNITS[settings.units]} of {general(settings.predicted or 0)}"
        )
    if method.kind == HDI_WITH_ROPE:
        details.append(f"{percent(numbers['level'])} highest-density interval")
    if settings.bounds and (method.kind == EQUIVALENCE or "decision" in numbers):
        details.append(_bounds(words))
    details.append(_citation(words, key))
    inside = "; ".join(filter(None, details))
    return italic_symbols(words.name(key, "the")) + f" ({inside})" * bool(inside)


def _bounds(words: Wording) -> str:
    """As the user gave them."""
    low, high = words.settings.bounds or (0, 0)
    unit = {"raw": "", "d": " SDs", "ratio": " as a ratio"}[words.settings.units]
    if words.comparison.has_one_bound:
        return f"margin of {general(low if high == math.inf else high)}{unit}"
    return f"bounds of {general(low)} to {general(high)}{unit}"


def _citation(words: Wording, key: str) -> str:
    """The catalogue's source, as APA cites it in brackets. None where it is of another design."""
    run, data = words.comparison.runs[key], words.data
    method, source = run.method, run.method.source
    if method.kind == P_VALUE and method.outcome == "binary":
        # The default test of proportions chooses among others, which have their own sources.
        used = words.name(key).casefold()
        source = next((m.source for m in METHODS.values() if m.title.casefold() == used), "")
    elif method.kind == P_VALUE and run.adjusted_for and not data.paired:
        source = "MacKinnon and White (1985)" * method.unequal_variances
    elif method.outcome == "binary" and data.design != "independent":
        source = ""
    elif method.kind == EFFECT_SIZE and method.estimand.unit == "raw" and method.uses == "means":
        source = ""  # Its interval is that of the t test.
    source = re.sub(r", .* and \w+", " et al.", source).replace(" and ", " &amp; ")
    return source.replace(" (", ", ").removesuffix(")")
