"""A study's findings: at most one sentence for each measure, and the three that open its page."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from statistics import fmean

from twoarm.reading.text import counted, listed
from twoarm.study import views
from twoarm.study.design import Variant
from twoarm.study.findings.judging import marked, standings, yardstick
from twoarm.study.findings.words import points, rate_words, span, value_words
from twoarm.study.results import (
    RATE,
    Entry,
    Results,
    by_cell,
    by_variant,
    highest,
    in_shared_cells,
)
from twoarm.study.views import View

MOST_NAMED, MOST_LETTERS = 5, 75


def findings(results: Results) -> dict[View, str]:
    """The sentences, with those that are most particular to the design first."""
    order = list(_SENTENCES)
    if not any(variant.margin for variant in results.study.variants):
        # Support for no effect is then a side issue.
        order.sort(key=lambda view: view in (views.FALSE_SUPPORT, views.RIGHT_SUPPORT))
    found = {
        view: _SENTENCES[view](results)
        for view in order
        if (results.published if view is views.PUBLISHED else results.shown(view))
    }
    return {view: sentence for view, sentence in found.items() if sentence}


def opening(results: Results, found: dict[View, str]) -> list[View]:
    """The findings that open the page. Power leads if errors are rare and were a side issue."""
    first = [view for view in found if view is not views.BRANCHES][:3] or list(found)
    if first[:2] == [views.FALSE_POSITIVES, views.POWER]:
        nulls, effects = (len(by_cell(results.shown(view))) for view in first[:2])
        if effects > 2 * nulls and not marked(results, views.FALSE_POSITIVES):
            first[:2] = first[1::-1]
    return first


def failures(results: Results) -> str:
    """A sentence on the replicates that gave no answer, if there were any."""
    if not (failing := [entry for entry in results.rates if entry.row["failed"]]):
        return ""
    worst = min(failing, key=lambda entry: entry.used)
    return (
        f"Replicates on which a procedure failed are left out of its measures: at most "
        f"{worst.row['failed']:,} of {worst.row['replicates']:,}, {_for(results, worst)}."
    )


def mean_powers(results: Results) -> dict[Variant, float]:
    """Over the cells in which every variant has a difference to find."""
    shared = in_shared_cells(results.shown(views.POWER))
    return {variant: fmean(e.row[RATE] for e in own) for variant, own in shared.items()}


def has_figure(results: Results, view: View) -> bool:
    """Whether the results give a view anything to draw."""
    if view is views.PUBLISHED:
        return bool(results.checked)
    if view is views.TRADE_OFF:
        errors = by_variant(results.shown(views.FALSE_POSITIVES))
        return len(errors.keys() & mean_powers(results).keys()) > 1
    return bool(results.shown(view))


def _for(results: Results, entry: Entry) -> str:
    return f"for {results.names.variant[entry.variant]} in {results.names.cell(*entry[:2])}"


def _named(results: Results, variants: list[Variant], *, others: bool = False) -> str:
    """Some variants by name, or their number where the names would fill the sentence."""
    words = listed(results.names.variant[variant] for variant in variants)
    few = len(variants) == 1 or (len(variants) <= MOST_NAMED and len(words) <= MOST_LETTERS)
    noun = "variant" if any(variant.varied for variant in variants) else "procedure"
    return words if few else counted(len(variants), "other" if others else noun)


def _supported(results: Results) -> str:
    """What the variants that can support a null support."""
    able = (variant for variant in results.study.variants if variant.can_support_null)
    words = {"non-inferiority" if views.tests_non_inferiority(v) else "no effect" for v in able}
    return " or ".join(sorted(words))


def _published(results: Results) -> str:
    verdicts = Counter(entry.row["verdict"] for entry in results.published)
    alike, differ = verdicts["agrees"] + verdicts["within error"], verdicts["differs"]
    if not results.checked:
        return "There are too few replicates to check any published value."
    parts = [f"{alike:,} agree{'s' * (alike == 1)} with ours within rounding and Monte Carlo error"]
    parts += [f"{differ:,} differ{'s' * (differ == 1)}"] * bool(differ)
    rest = verdicts.total() - alike - differ
    parts += [f"{rest:,} had too few replicates to be checked"] * bool(rest)
    parts[-1] = "and " * bool(parts[1:]) + parts[-1]
    return f"Of {counted(verdicts.total(), 'published value')}, {', '.join(parts)}."


def _contrasts(results: Results) -> str:
    entries = results.shown(views.CONTRASTS)
    clear = marked(results, views.CONTRASTS)
    if not clear:
        return (
            "At equal type I rates, no difference in power was beyond Monte Carlo error (the "
            f"largest was {100 * max(abs(e.row['difference']) for e in entries):.1f} percentage "
            "points)."
        )
    top = max((e for e in entries if e[:2] in clear), key=lambda e: abs(e.row["difference"]))
    return (
        f"At equal type I rates, power differed beyond Monte Carlo error in {len(clear):,} of "
        f"{counted(len(entries), 'comparison')}, most in {results.names.cell(top.cell)}, "
        f"where {results.names.variant[top.variant]} was {points(top.row['difference'])} "
        "percentage points."
    )


def _errors(results: Results, view: View, subject: str) -> str:
    """The highest rate of an error, and what is known of the levels that were promised."""
    entries, standing = results.shown(view), standings(results, view)
    top = highest(entries, view.measure)
    if not top.row[view.measure]:
        return f"{subject} was 0% throughout."
    reached = "reached" if len(entries) > 1 else "was"
    words = f"{subject} {reached} {rate_words(top.row[view.measure])}, {_for(results, top)}"
    # The highest of many rates is above the level by chance alone.
    if top.row[view.measure] > (aim := yardstick(view, top) or 1) and not marked(results, view):
        words += f", which is within Monte Carlo error of {100 * aim:.3g}%"
    clauses: list[str] = []
    for verdict in ("exceeded", "kept"):
        if own := [variant for variant in standing if standing[variant] == verdict]:
            whose = "its" if len(own) == 1 else "their"
            clauses.append(f"{_named(results, own, others=bool(clauses))} {verdict} {whose} level")
    if standing and not clauses:
        clauses = ["there are too few replicates to say whether any level was kept"]
    return words + "; " * bool(clauses) + ", and ".join(clauses) + "."


def _between(results: Results, values: dict[Variant, float]) -> str:
    """The lowest and the highest of some rates, each with its variant."""
    low, *_, high = 2 * sorted(values, key=values.__getitem__)
    names = results.names.variant
    if rate_words(values[low]) == rate_words(values[high]):
        return (
            f"was {rate_words(values[low])} for {names[low] if low is high else 'each procedure'}"
        )
    return (
        f"ran from {rate_words(values[low])} for {names[low]} to {rate_words(values[high])} for "
        f"{names[high]}"
    )


def _power(results: Results) -> str:
    entries, means = results.shown(views.POWER), mean_powers(results)
    if results.shown(views.CONTRASTS):  # Those compare fairly, and these would not.
        return ""
    if len(means) < 2:
        top = highest(entries)
        most = ", and was highest" if len(entries) > 1 else ""
        return f"Power was {span(e.row[RATE] for e in entries)}{most} {_for(results, top)}."
    cells = [entry.cell for entry in next(iter(in_shared_cells(entries).values()))]
    where = (
        f"Averaged over {len(cells):,} cells" if cells[1:] else f"In {results.names.cell(cells[0])}"
    )
    words = _between(results, means)
    best = sorted(means, key=means.__getitem__)[-1]
    liberal = standings(results, views.FALSE_POSITIVES).get(best) == "exceeded"
    is_named = words.endswith(results.names.variant[best])
    return f"{where}, power {words}{', which exceeded its level' * (liberal and is_named)}."


def _right_support(results: Results) -> str:
    cells = by_cell(results.shown(views.RIGHT_SUPPORT))
    cell = max(cells, key=lambda own: (len(cells[own]), own.n_x + own.n_y))
    rates = {entry.variant: entry.row["null_rate"] for entry in cells[cell]}
    subject = f"right support for {_supported(results)}"
    return f"In {results.names.cell(cell)}, {subject} {_between(results, rates)}."


def _sample_size(results: Results) -> str:
    def most(entry: Entry) -> int:
        cell = entry.cell
        return cell.n_x if entry.variant.counts_pairs(cell) else cell.n_x + cell.n_y

    entries = results.shown(views.SAMPLE_SIZE)
    cells = by_cell([e for e in entries if e.right_verdict == views.DIFFERENCE] or entries)
    # The largest cell, and of those the one in which studies stop soonest.
    cell = max(cells, key=lambda c: (c.n_x + c.n_y, -fmean(e.row["mean_n"] for e in cells[c])))
    shares = {entry.variant: entry.row["mean_n"] / most(entry) for entry in cells[cell]}
    return (
        f"In {results.names.cell(cell)}, the share of the full sample that was used before "
        f"stopping {_between(results, shares)}."
    )


def _unjudged(results: Results) -> str:
    entries = results.shown(views.UNJUDGED)
    return (
        f"Where the right verdict of {_named(results, list(by_variant(entries)))} is unknown, a "
        f"difference was claimed in {span(entry.row[RATE] for entry in entries)} of replicates."
    )


def _branches(results: Results) -> str:
    rates = span(entry.row["otherwise_rate"] for entry in results.shown(views.BRANCHES))
    return f"A pretest selected another test in {rates} of replicates."


def _within_branch(view: View, results: Results) -> str:
    over = marked(results, view)
    if not (excesses := [entry for entry in results.shown(view) if entry[:2] in over]):
        return ""
    # A branch that is seldom taken has too noisy a rate to be called the worst.
    worst = max(
        excesses,
        key=lambda e: e.row[view.measure] - 3 * e.mcse(view.measure) - (not e.mcse(view.measure)),
    )
    rate = rate_words(worst.row[view.measure])
    return f"The {view.title[0].lower()}{view.title[1:]} was {rate}, {_for(results, worst)}."


def _coverage(results: Results) -> str:
    low = marked(results, views.COVERAGE)
    if not (short := [entry for entry in results.shown(views.COVERAGE) if entry[:2] in low]):
        return ""
    worst = min(short, key=lambda entry: entry.row["coverage"])
    return f"Coverage fell to {rate_words(worst.row['coverage'])}, {_for(results, worst)}."


def _bias(results: Results) -> str:
    clear = marked(results, views.BIAS)
    if not (biased := [entry for entry in results.shown(views.BIAS) if entry[:2] in clear]):
        return ""
    # Estimands differ in their units, so the clearest bias is named, and not the largest.
    worst = max(biased, key=lambda entry: abs(entry.row["bias"]) / entry.mcse("bias"))
    bias, error = value_words(worst.row["bias"], 2), value_words(worst.mcse("bias"), 2)
    return f"The clearest bias was {bias} (Monte Carlo error {error}), {_for(results, worst)}."


_SENTENCES: dict[View, Callable[[Results], str]] = {
    views.PUBLISHED: _published,
    views.CONTRASTS: _contrasts,
    views.FALSE_SUPPORT: lambda results: _errors(
        results, views.FALSE_SUPPORT, f"Wrong support for {_supported(results)}"
    ),
    views.RIGHT_SUPPORT: _right_support,
    views.FALSE_POSITIVES: lambda results: _errors(
        results, views.FALSE_POSITIVES, "The type I error rate"
    ),
    views.POWER: _power,
    views.SAMPLE_SIZE: _sample_size,
    views.COVERAGE: _coverage,
    views.BIAS: _bias,
    **{view: partial(_within_branch, view) for view in views.BRANCH_ERRORS},
    views.UNJUDGED: _unjudged,
    views.BRANCHES: _branches,
}
