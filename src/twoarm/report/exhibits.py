"""The figures that a comparison's results allow, each with its numbers and its caption."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from matplotlib.figure import Figure

from twoarm.analysis.battery import adjustments, takes_prior
from twoarm.analysis.calls import on_logs
from twoarm.analysis.comparison import ComparisonResults
from twoarm.analysis.effects import Forest, Interval
from twoarm.analysis.equivalence import equivalence_curves
from twoarm.analysis.evidence import (
    curve_rows,
    evidence_sequence,
    posterior_curves,
    robustness_curve,
)
from twoarm.analysis.findings import describe
from twoarm.analysis.observations import MAX_POINTS, plotted_points, points_table, shares_of
from twoarm.catalogue.entry import BAYES_FACTOR, EFFECT_SIZE, ESTIMATE, load
from twoarm.figures.comparison import posterior_figure, robustness_figure, sequence_figure
from twoarm.figures.equivalence import equivalence_figure
from twoarm.figures.estimation import (
    draw_dots,
    draw_shares,
    draw_summaries,
    estimation_figure,
    quantile_figure,
)
from twoarm.figures.forest import forest_figure
from twoarm.methods.frequentist.equivalence import Tost
from twoarm.report.answer.effects import forest_of, main_effects, outcome_forests, shows_bounds
from twoarm.report.answer.parts import Answer
from twoarm.report.answer.wording import Wording
from twoarm.report.apa import capitalised, percent, plain

if TYPE_CHECKING:
    from twoarm.report.error_rates import ErrorRates

ERROR_RATES = "error-rates"
_ERROR_RATES_CAPTION = (
    "Each method's type I rate and power in simulated studies like this one, with 95% Monte Carlo "
    "intervals. A grey line is the level that a method promises, and a triangle marks one that "
    "errs well above it."
)


class Exhibit(NamedTuple):
    """A figure, the numbers that it draws, its caption as plain text, and its files' name."""

    figure: Figure
    rows: Any
    caption: str
    name: str = ""


def possible_figures(comparison: ComparisonResults) -> dict[str, Callable[[], Exhibit]]:
    """By its kind, what draws each figure that the results allow."""
    data, factor, words = comparison.data, comparison.bayes_factor, Wording(comparison)
    predicted = comparison.prediction in comparison.numbers
    is_measured = comparison.results and data.has_observations and not data.event
    is_plain = is_measured and not (data.sites or adjustments(data))
    effects = main_effects(words)
    needs_bounds = comparison.equivalence_test and not any(shows_bounds(words, k) for k in effects)
    figures: list[tuple[str, Callable[[Wording], Exhibit], Any]] = [
        ("estimation", _estimation, effects if data.standardised else comparison.results),
        ("sites", _sites, factor and data.sites),
        ("bounds", _bounds, needs_bounds),
        ("qq", _quantiles, is_measured),
        ("posterior", _posterior, factor),
        ("robustness", _robustness, _scaled_models(comparison)),
        ("sequence", _sequence, is_plain and _scaled_models(comparison, "means")),
        ("prediction", _equivalence, predicted),
        ("prediction-robustness", _prediction, predicted),
        (ERROR_RATES, _error_rates, comparison.error_rates and comparison.error_rates.rates),
    ]
    return {kind: partial(draw, words) for kind, draw, possible in figures if possible}


def exhibits(comparison: ComparisonResults, only: Sequence[str] = ()) -> dict[str, Exhibit | str]:
    """By its kind, each figure that the results allow, or why it could not be drawn."""
    found: dict[str, Exhibit | str] = {}
    for kind, draw in possible_figures(comparison).items():
        try:
            if kind in only or not only:
                found[kind] = draw()._replace(name=f"{Answer(comparison).stem}-{kind}")
        except ValueError as error:
            found[kind] = f"The {kind} figure is left out: {error}."
    return found


def figure_files(comparisons: Sequence[ComparisonResults], folder: Path) -> dict[Path, Figure]:
    """Every figure, under its name in each format."""
    several = len(comparisons) > 1 and outcome_forests(comparisons)
    found = [outcomes_exhibit(comparisons)] if several else []
    for own in comparisons:
        found += [each for each in exhibits(own).values() if isinstance(each, Exhibit)]
    files: dict[Path, Figure] = {}
    seen = Counter[str]()
    for figure, _, _, name in found:
        # Outcomes may differ only in signs that a name drops, or in case, which a disk may ignore.
        seen[name.casefold()] += 1
        stem = name + f"-{seen[name.casefold()]}" * (seen[name.casefold()] > 1)
        files |= {folder / f"{stem}.{kind}": figure for kind in ("png", "pdf", "svg")}
    return files


def first_figure(comparisons: Sequence[ComparisonResults]) -> Figure:
    """The estimation plot of one outcome, or the forest plot of several."""
    if len(comparisons) > 1:
        return outcomes_exhibit(comparisons).figure
    return figure_of(comparisons[0], "estimation")


def figure_of(comparison: ComparisonResults, kind: str) -> Figure:
    """One figure, by its kind."""
    figures = possible_figures(comparison)
    if kind not in figures:
        others = f"choose from {', '.join(figures)}" if figures else "no method has an answer"
        raise ValueError(f"these results have no figure {kind!r}: {others}")
    return figures[kind]().figure


def error_rates_in(comparison: ComparisonResults) -> "ErrorRates":
    """They bring the whole study engine with them, so they load only for those who asked."""
    from twoarm.report.error_rates import error_rates_of

    return error_rates_of(comparison)


def _error_rates(words: Wording) -> Exhibit:
    rates = error_rates_in(words.comparison)
    return Exhibit(rates.plot(), rates.rows, _ERROR_RATES_CAPTION)


def outcomes_exhibit(comparisons: Sequence[ComparisonResults]) -> Exhibit:
    """A forest plot of the outcomes' effects, with a panel for each scale."""
    if not (forests := outcome_forests(comparisons)):
        raise ValueError("no outcome has an effect size to plot")
    data = comparisons[0].data
    subject = "each outcome" if data.y is None else data.x_name
    caption = (
        f"The effect of {subject} against {data.baseline}, free of the units of measurement. The "
        "intervals are not corrected across the outcomes."
    )
    if any(forest.bounds for forest in forests):
        caption += " Dashed lines are the bounds, which judge the thick intervals."
    rows = [row for forest in forests for row in forest.table()]
    return Exhibit(forest_figure(forests), rows, caption, "outcomes-forest")


def _shares_axis(comparison: ComparisonResults) -> bool:
    """Whether the test against bounds is of a difference of means, as a prediction is."""
    key = comparison.equivalence_test or ""
    is_tost = isinstance(comparison.results.get(key), Tost)
    return is_tost and comparison.numbers[key]["unit"] in ("raw", "d")


def _scaled_models(comparison: ComparisonResults, uses: str | None = None) -> list[str]:
    """The Bayes factors whose prior has a scale to vary."""
    return [
        key
        for key in comparison.answered(BAYES_FACTOR, uses=uses)
        if takes_prior(comparison.method(key)) and "prior_scale" in comparison.numbers[key]
    ]


def _estimation(words: Wording) -> Exhibit:
    data, keys = words.data, main_effects(words)
    effect, caption = _effect(words, keys) if keys else (None, "")
    rows = effect.table() if effect else []
    if effect and data.standardised:
        return Exhibit(forest_figure([effect]), rows, capitalised(caption))
    descriptives = words.comparison.descriptives[:2]
    names = [row["name"] for row in descriptives]
    reference = data.test_value if data.design == "one-sample" else None
    label, is_ratio = data.outcome or "Value", words.settings.units == "ratio"
    if not is_ratio and (shares := shares_of(data)):
        draw = partial(draw_shares, shares=shares, reference=reference if data.event else None)
        drawn, points = "each value", shares.table(names)
        if data.event:
            drawn = f"the event “{data.event}”"
            label = f"{data.outcome}: {data.event}" if data.outcome else "Rate of events"
        drawn = f"the share of each sample with {drawn}"
    elif data.has_observations:
        samples = plotted_points(data)[: len(names)]
        looks: dict[str, Any] = {"paired": data.paired, "on_logs": is_ratio, "reference": reference}
        draw = partial(draw_dots, samples=samples, descriptives=descriptives, **looks)
        points = [{"sample": each.name, "value": v} for each in samples for v in each.values]
        drawn = (
            f"the observations{', with a line for each pair,' * data.paired} and their quartiles "
            f"(box), median (line) and {'geometric ' * is_ratio}mean (diamond)"
            f"{', on a log axis' * is_ratio}{_thinning(words)}"
        )
    else:
        draw = partial(draw_summaries, descriptives=descriptives, reference=reference)
        drawn, points = "each mean, with one SD to either side", descriptives
    caption = f"Left: {drawn}. Right: {caption}" if effect else f"{capitalised(drawn)}."
    return Exhibit(estimation_figure(draw, names, label, effect), [*points, *rows], caption)


def _effect(words: Wording, keys: Sequence[str]) -> tuple[Forest, str]:
    """The panel of the effect, and what the caption says of it."""
    runs, data, key = words.comparison.runs, words.data, keys[0]
    labels = ["Adj." if runs[each].adjusted_for else "Unadj." for each in keys]
    rows = [
        (words, each, label * (len(keys) > 1)) for each, label in zip(keys, labels, strict=True)
    ]
    name = words.name(key) if words.comparison.method(key).kind == EFFECT_SIZE else None
    effect = forest_of(name or words.quantity(key), rows)
    details = ", ".join(filter(None, [words.adjustment(key, naming=True), words.estimate(key)]))
    subject = words.name(key, "the") if name else f"the {words.quantity(key)}"
    caption = plain(f"{subject} of {words.x} against {words.y} ({details})".replace("&minus;", "−"))
    caption += ", beside the unadjusted one." if labels == ["Adj.", "Unadj."] else "."
    if effect.bounds:
        test = words.numbers[words.comparison.equivalence_test or ""]
        sides = "one-sided " * words.comparison.has_one_bound
        caption += " " + _decides(words, f"thick {sides}{percent(test['level'])} interval")
    if data.event and data.design == "one-sample":
        caption += f" The lines across mark the rate of {data.baseline}."
    return effect, caption


def _thinning(words: Wording) -> str:
    is_large = any(row["n"] > MAX_POINTS for row in words.comparison.descriptives)
    return f"; a large sample is shown by {MAX_POINTS} evenly spaced ranks" * is_large


def _quantiles(words: Wording) -> Exhibit:
    is_ratio = words.settings.units == "ratio"
    data = on_logs(words.data) if is_ratio else words.data
    samples, label = plotted_points(data), "log " * is_ratio + (data.outcome or "value")
    label = f"Difference in {label}" if data.paired else label
    shown = ("differences of " * data.paired + "logs") if is_ratio else "differences" * data.paired
    caption = f"Q–Q plot. Normal {shown or 'data'} would lie along the line{_thinning(words)}."
    return Exhibit(quantile_figure(samples, describe(data), label), points_table(samples), caption)


def _sites(words: Wording) -> Exhibit:
    key = words.comparison.bayes_factor or ""
    pooled = words.numbers[key]
    intervals = [
        Interval(site["site"], *(site[end] for end in ESTIMATE)) for site in pooled["sites"]
    ]
    intervals.append(
        Interval("Pooled", pooled["estimate"], pooled["low"], pooled["high"], is_summary=True)
    )
    forest = Forest(capitalised(words.delta(key)), intervals)
    caption = (
        f"Each site's estimate with an approximate {percent(words.settings.level)} interval, and "
        f"the posterior median and credible interval of {plain(words.name(key, 'the'))}."
    )
    if "heterogeneity" in pooled:
        caption += f" Heterogeneity: {plain(words.heterogeneity(key))}."
    return Exhibit(forest_figure([forest]), forest.table(), caption)


def _posterior(words: Wording) -> Exhibit:
    comparison, settings = words.comparison, words.settings
    keys = dict.fromkeys(
        [comparison.bayes_factor or "", *comparison.answered(BAYES_FACTOR, uses="ranks")]
    )
    panels = {
        plain(words.title(key)): posterior_curves(comparison.results[key], settings.level)
        for key in keys
    }
    caption = (
        f"The prior and posterior of the effect, with the central {percent(settings.level)} "
        "shaded. The Bayes factor is the prior's height at zero divided by the posterior's."
    )
    if settings.alternative != "two-sided":
        caption += " A one-sided posterior stays on its side of zero whatever the data show."
    figure = posterior_figure(panels, [capitalised(words.delta(key)) for key in keys])
    return Exhibit(figure, curve_rows(panels, "model"), caption)


def _band(words: Wording) -> str:
    threshold = words.settings.threshold
    return f"The grey band, from 1/{threshold:g} to {threshold:g}, is inconclusive."


def _robustness(words: Wording) -> Exhibit:
    comparison = words.comparison
    curves = {
        plain(words.title(key)): robustness_curve(comparison.results[key], words.settings.threshold)
        for key in _scaled_models(comparison)
    }
    caption = "Each Bayes factor under other widths of the prior. A marker shows the chosen width."
    figure = robustness_figure(curves, "Scale of the prior")
    return Exhibit(figure, curve_rows(curves, "model"), f"{caption} {_band(words)}")


def _sequence(words: Wording) -> Exhibit:
    settings, key = words.settings, _scaled_models(words.comparison, "means")[0]
    sequence = evidence_sequence(
        load(words.comparison.method(key).function)[0],
        on_logs(words.data) if settings.units == "ratio" else words.data,
        prior=settings.effect_prior,
        alternative=settings.alternative,
        threshold=settings.threshold,
    )
    caption = (
        f"{capitalised(words.name(key, 'the'))} as the rows accumulate. This is the study's "
        f"history only if the rows are in the order of collection. {_band(words)}"
    )
    return Exhibit(sequence_figure(sequence), sequence.table(), caption)


def _prediction(words: Wording) -> Exhibit:
    key = words.comparison.prediction or ""
    result, title = words.comparison.results[key], plain(words.title(key))
    curve = robustness_curve(result, words.settings.threshold, widest=5 * result.prior.scale)
    caption = f"{title} under other predictions. The marker shows the one that was made."
    size = "log ratio" if words.settings.units == "ratio" else "effect"
    figure = robustness_figure({title: curve}, f"Size of the predicted {size}")
    return Exhibit(figure, curve.table(), f"{caption} {_band(words)}")


def _decides(words: Wording, interval: str) -> str:
    comparison = words.comparison
    place = (
        "stays on the good side of the margin"
        if comparison.has_one_bound
        else "is within the bounds"
    )
    name = plain(words.name(comparison.equivalence_test or "", "the"))
    numbers = words.numbers[comparison.equivalence_test or ""]
    if f"pvalue_{words.settings.correction}" in numbers:
        name = f"before the correction, {name}"
    return f"{capitalised(name)} is significant if the {interval} {place} (dashed)."


def _bounds(words: Wording) -> Exhibit:
    key = words.comparison.equivalence_test or ""
    label = "One-sided" if words.comparison.has_one_bound else ""
    forest = forest_of(words.quantity(key), [(words, key, label)])
    return Exhibit(forest_figure([forest]), forest.table(), _decides(words, "interval"))


def _equivalence(words: Wording) -> Exhibit:
    comparison, data = words.comparison, words.data
    tost = (
        comparison.results[comparison.equivalence_test or ""] if _shares_axis(comparison) else None
    )
    prediction = comparison.results.get(comparison.prediction or "")
    if prediction:
        estimate, se = (float(each[0]) for each in prediction.likelihood.estimates())
    if tost:
        estimate, se = tost.estimate, tost.se
    shown = equivalence_curves(estimate, se, bayes_factor=prediction, tost=tost)
    caption = f"The estimate of {data.x_name} against {data.baseline}."
    if tost:
        caption += " " + _decides(words, "thick interval")
    if prediction:
        caption += f" The curves are those of {words.name(comparison.prediction or '', 'the')}."
    effect = "Effect size d" if data.standardised else "Mean difference"
    effect = (
        "Risk difference"
        if data.event
        else "Log ratio"
        if words.settings.units == "ratio"
        else effect
    )
    bounds = "Margin" if comparison.has_one_bound else "Equivalence bounds"
    return Exhibit(equivalence_figure(shown, effect, bounds), shown.table(), caption)
