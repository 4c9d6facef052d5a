"""A plan in sentences: its analysis, its answer, and the paragraph that justifies the size."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING

from twoarm.catalogue.entry import BAYES_FACTOR, EFFECT_SIZE, HDI_WITH_ROPE, Method, Verdict
from twoarm.catalogue.methods import METHODS
from twoarm.planning.question import Question
from twoarm.planning.scales import RateScale, number
from twoarm.planning.sizes import steady_run
from twoarm.reading.text import listed

if TYPE_CHECKING:
    from twoarm.planning.result import Plan

SPENDING_NAMES = {"obrien-fleming": "O'Brien–Fleming", "pocock": "Pocock"}


def analysed_by(question: Question, n_x: int) -> Method:
    """The entry of the test that is really run, where the one that was named chooses by design."""
    entry = question.entry
    if entry.outcome != "binary" or "method" not in entry.options:
        return entry
    from twoarm.methods.proportions.score import OneGroup, Pairs, Table, TwoGroups
    from twoarm.methods.proportions.significance import chosen_methods

    (rate_x, rate_y), n_y = RateScale(question).rates, question.n_y(n_x)
    expected: Table = Pairs(0, 0, n_x) if question.design == "paired" else OneGroup(0, n_x)
    if n_y is not None:
        expected = TwoGroups(rate_x * n_x, n_x, rate_y * n_y, n_y)
    (used,) = chosen_methods(expected, question.method or "auto")
    return question.entry_with(used)


def title(question: Question, n_x: int) -> str:
    """The test's name in this design, after its article."""
    name = analysed_by(question, n_x).phrase()
    if question.design == "crossover":
        return name.replace("paired ", "") + " in a 2 × 2 crossover"
    return name.replace("paired", "one-sample") if question.design == "one-sample" else name


def analysis(question: Question) -> list[str]:
    """What sets the analysis apart, as phrases."""
    entry, given = question.entry, question.settings()
    is_interval = entry.kind == EFFECT_SIZE
    phrases = ["on the logs"] if question.cv and entry.outcome != "ratio" else []
    if question.adjusts:
        errors = "HC3" if question.separates_variances else "classical"
        phrases.append(f"adjusted for a baseline (ANCOVA with {errors} standard errors)")
    elif not question.paired and ((is_interval and entry.adjusts) or "equal_var" in entry.options):
        phrases.append("separate variances" if question.separates_variances else "pooled variance")
    if entry.per_sample and not question.paired:
        phrases.append("significant if either group's is")
    if "alternative" in given:
        side = question.alternative
        phrases.append(side if side == "two-sided" else f"one-sided ({side})")
    if question.bounds:
        phrases.append(_region(question))
    words = {
        "alpha": f"{100 * (1 - question.alpha):g}% interval" if is_interval else "alpha {:g}",
        "method": "method {}",
        "credible_mass": "HDI of mass {:g}",
        "prior": "prior {}",
        "threshold": "threshold {:g}",
        "trim": "trimmed by {:g} at each end",
        "center": "centred at the {}",
    }
    phrases += [word.format(given[name]) for name, word in words.items() if name in given]
    if (for_null := question.null_threshold) is not None:
        phrases[-1] += f" for H1 and {'none' if for_null == math.inf else f'{for_null:g}'} for H0"
    return phrases


def _region(question: Question) -> str:
    scale = question.scale
    ends = zip(question.bounds or (), scale.region or (), strict=True)
    low, high = (number(end) if math.isfinite(distance) else "" for end, distance in ends)
    if question.has_one_bound:
        return f"{'lower' if low else 'upper'} bound {low or high}{scale.unit}"
    name = "ROPE" if question.entry.kind == HDI_WITH_ROPE else "bounds"
    return f"{name} {low or '-inf'} to {high or 'inf'}{scale.unit}"


def schedule(question: Question) -> list[str]:
    """When the data are looked at, as phrases."""
    if question.look_every:
        return [f"first look at {question.first_look}", f"then after every {question.look_every}"]
    if not question.looks:
        return []
    phrases = [f"{len(question.looks)} looks with {SPENDING_NAMES[question.spending]} spending"]
    if question.futility is not None:
        phrases.append(f"futility if {_futile(question)}")
    return phrases


def _futile(question: Question) -> str:
    is_less = question.alternative == "less" and not question.bounds
    shown = [f"{0 - z if is_less else z:g}" for z in question.futility_limits]
    limits = shown[0] if len(set(shown)) == 1 else f"{_series(shown)} in turn"
    if question.bounds:
        which = "nearer bound" if question.has_two_bounds else "bound"
        return f"z against the {which} is below {limits}"
    if is_less:
        return f"z is above {limits}"
    return f"{'z' if question.alternative == 'greater' else '|z|'} is below {limits}"


def assumptions(question: Question) -> str:
    if question.adjusts:
        return (
            f"{question.scale.data} and a baseline correlation of {question.baseline_correlation:g}"
        )
    return question.scale.data


def heading(question: Question, verdict: Verdict) -> str:
    """A verdict without its article."""
    return question.word(verdict).removeprefix("a ").removeprefix("an ")


def size(plan: Plan) -> str:
    n_x, n_y = plan.n_x, plan.n_y
    at_most = "at most " if plan.mean_n_x is not None else ""
    if n_y is None:
        half = n_x // 2
        orders = (
            f"{half:,} in each order" if 2 * half == n_x else f"{half + 1:,} and {half:,} by order"
        )
        names = {"paired": "pairs", "crossover": f"subjects ({orders})", "one-sample": "values"}
        return f"{at_most}{n_x:,} {names[plan.question.design]}"
    if n_x == n_y:
        return f"{at_most}{n_x:,} in each group ({2 * n_x:,} in all)"
    return f"{at_most}{n_x:,} in x and {n_y:,} in y ({n_x + n_y:,} in all)"


def solution(plan: Plan) -> str:
    """The effect or the bounds that were solved for, to end a sentence with. Else nothing."""
    question = plan.question
    if question.unknown == "bounds":
        return f"with {_region(question)}"
    return f"if {question.scale.truth}" if question.unknown == "effect" else ""


def remarks(plan: Plan) -> list[str]:
    """What a reader must know beside the answer, as sentences."""
    question, found = plan.question, []
    if question.unknown == "effect":
        least = "furthest true" if plan.goal == "null" else "smallest"
        found.append(f"That is the {least} effect on that side that reaches this probability.")
    elif question.unknown == "bounds":
        found.append("Those are the narrowest symmetric bounds that reach this probability.")
    elif question.unknown == "size" and plan.n_x == question.fewest:
        found.append("The design allows no smaller size.")
    if plan.n_x_mcse:
        found.append(f"That size has a Monte Carlo error of about {math.ceil(plan.n_x_mcse):,}.")
    if plan.effect_mcse:
        found.append(f"That value has a Monte Carlo error of about {plan.effect_mcse:.2g}.")
    if plan.first_n_x:
        found.append(
            f"Power for counts is saw-toothed: a size of {plan.first_n_x:,} reaches the target "
            f"too, but {plan.n_x - 1:,} does not, whereas the {steady_run(question)} sizes after "
            f"{plan.n_x:,} all do."
        )
    if not question.ceiling(plan.goal):
        found.append("Under the assumed effect that verdict is wrong, so this is an error rate.")
    if plan.mean_n_x is not None:
        unit = {"parallel": "in each group" if plan.n_x == plan.n_y else "in x"}
        cases = zip(plan.outcomes, ("under the assumed effect", "with no effect"), strict=False)
        means = [f"{point.mean_n_x:,.1f} {case}" for point, case in cases]
        where = f"{unit[question.design]} " if question.design in unit else ""
        found.append(f"The expected size {where}on stopping is {', and '.join(means)}.")
    if inflation := plan.inflation:
        found.append(f"The design's inflation factor, beside a single look, is {inflation:.3f}.")
    return found


def advice(question: Question) -> list[str]:
    """A warning where the analysis that is planned is not the one that is run by default."""
    if not question.adjusts or question.separates_variances or question.entry.kind == BAYES_FACTOR:
        return []
    robust = next(
        other.name
        for other in METHODS.values()
        if other.function == question.entry.function and not other.fixed.get("equal_var")
    )
    return [f"An analysis uses HC3 by default, which has less power. For that, plan {robust}."]


def misleading(plan: Plan) -> list[str]:
    """A Bayes factor's errors, as a sentence if there are any to tell."""
    parts = [
        f"{chance:.3f} for {'H0' if verdict == 'null' else 'H1'} when it is false"
        for verdict, chance in plan.misleading.items()
    ]
    return [f"Misleading evidence has probability {', and '.join(parts)}."] if parts else []


def paragraph(plan: Plan) -> str:
    """The justification of a size: the analysis, the assumptions, the result and its source."""
    from importlib.metadata import version

    question = plan.question
    source = re.sub(r" \((\d{4})\)", r", \1", analysed_by(question, plan.n_x).source)
    named = title(question, plan.n_x) + (f" ({source})" if source else "")
    assumed = "" if question.unknown == "effect" else f"that {question.scale.truth}, for "
    error = (
        f" (Monte Carlo SE {max(100 * plan.mcse, 0.1):.1f} points)" if question.replicates else ""
    )
    chance = _probability_words(plan.probability)
    verdict = f"the probability of {question.word(plan.goal)} is {chance}{error}"
    if question.unknown == "size":
        verdict += f", which meets the target of {100 * (plan.target or 0):g}%"
    return " ".join(
        [
            f"We planned the study for {named}{_listed(analysis(question))}.",
            *_stopping(plan),
            f"We assumed {assumed}{assumptions(question)}.",
            f"With {size(plan)}, {verdict} {solution(plan)}".rstrip() + ".",
            *remarks(plan),
            *misleading(plan),
            f"Probabilities were {_computation(plan)}, with twoarm {version('twoarm')}.",
        ]
    )


def _listed(phrases: list[str]) -> str:
    return f": {', '.join(phrases)}" if phrases else ""


def _stopping(plan: Plan) -> list[str]:
    question = plan.question
    if question.look_every:
        unit = "pairs" if question.design == "paired" else "subjects"
        where = "" if question.paired else " in each group" if question.ratio == 1 else " in x"
        further = f"{question.look_every:,} more" if question.look_every > 1 else "further one"
        return [
            f"The Bayes factor is first computed at {question.first_look:,} {unit}{where} and then "
            f"after every {further}, and the study stops when it reaches a "
            "threshold (Schönbrodt and Wagenmakers, 2018)."
        ]
    if not (rows := plan.boundaries):
        return []
    shares = _series([f"{100 * row['information']:.3g}%" for row in rows])
    levels = _series([f"{row['nominal_pvalue']:.3g}" for row in rows])
    rules = [
        f"The data are analysed at {shares} of the largest size, and the study stops if p is below "
        f"{levels} respectively, by {SPENDING_NAMES[question.spending]}-type alpha spending (Lan "
        "and DeMets, 1983)."
    ]
    if question.futility is not None:
        rules.append(
            f"It stops for futility if {_futile(question)} at an interim look (not binding)."
        )
    return rules


def _series(items: list[str]) -> str:
    if len(items) > 8:
        items = [*items[:3], "…", *items[-2:]]
    return listed(items)


def _probability_words(probability: float) -> str:
    """To one decimal, but never as certain or impossible."""
    shown = f"{probability:.1%}"
    return {"100.0%": "above 99.9%", "0.0%": "below 0.1%"}.get(shown, shown)


def _computation(plan: Plan) -> str:
    point = plan.outcomes[0]
    control = f" and {point.control} as a control variate" if point.control else ""
    return {
        "formula": "computed exactly",
        "enumeration": "computed exactly, by summing over the possible counts",
        "approximation": "computed from the test's exact power at each look, joined by the normal "
        "approximation (Jennison and Turnbull, 2000)",
        "simulation": f"estimated from {point.replicates or 0:,} simulated studies (seed "
        f"{plan.question.seed}){control}",
    }[plan.computed_by]
