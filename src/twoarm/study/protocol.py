"""A study's methods section, in the order of Morris, White and Crowther. It needs no results."""

import hashlib
import json
from collections.abc import Iterator
from importlib.metadata import version
from itertools import takewhile
from typing import Any

from twoarm.catalogue.entry import (
    BAYES_FACTOR,
    DIRECTION,
    EFFECT_SIZE,
    EQUIVALENCE,
    HDI_WITH_ROPE,
    P_VALUE,
    Method,
)
from twoarm.printed_values import FALSE_ALARM
from twoarm.reading.text import counted, listed
from twoarm.study import views
from twoarm.study.design import Cell, Scenario, Settings, Study, Variant
from twoarm.study.findings.names import Names, own_setting, setting_words
from twoarm.study.findings.words import rate_words, value_words

MOST_SCENARIOS, MOST_VALUES = 40, 10
_DISTRIBUTIONS = {
    "bernoulli": "Bernoulli",
    "beta": "beta",
    "binom": "binomial",
    "cauchy": "Cauchy",
    "chi2": "chi-squared",
    "expon": "exponential",
    "gamma": "gamma",
    "laplace": "Laplace",
    "logistic": "logistic",
    "lognorm": "log-normal",
    "nbinom": "negative binomial",
    "poisson": "Poisson",
    "skewnorm": "skew-normal",
    "t": "Student's t",
    "weibull_min": "Weibull",
}
_RULES = [
    (P_VALUE, "A test claims a difference if its p value is below α."),
    (EQUIVALENCE, "TOST claims equivalence if both of its one-sided p values are below α."),
    (EFFECT_SIZE, "An effect size claims a difference if its 1 − α interval excludes no effect."),
    (BAYES_FACTOR, "A Bayes factor supports the hypothesis for which it reaches the threshold."),
    (DIRECTION, "A posterior claims a difference if one sign reaches the stated probability."),
    (
        HDI_WITH_ROPE,
        "A highest density interval supports equivalence if it lies inside the region of "
        "practical equivalence (ROPE), and a difference if it lies outside.",
    ),
]
_FEATURES = {
    "correlation": "pairs whose normal scores correlate at {}",
    "discordant": "pairs with the event in x alone, both, y alone or neither at rates of {}",
    "baseline_correlation": "a baseline, drawn as y is, whose normal scores correlate at {}",
}
# Settings that go without saying at these values.
_UNSAID = {
    "paired": False,
    "crossover": False,
    "use_baseline": "ignore",
    "method": "auto",
    "prior_loc": 0,
    "zero_method": "wilcoxon",
}


def config_hash(study: Study) -> str:
    """A SHA-256 of the checked config, and of the pilot values and plug-in code that it uses.

    Comments and layout do not count, and any change to a setting does.
    """
    used = [part.plug_in.source for part in study.statistics if part.plug_in]
    if study.published:
        used += [value.printed for value in study.published.values]
    if study.files:
        used += [cell.identity for cell in study.cells]
    return hashlib.sha256(json.dumps([study.config, used], sort_keys=True).encode()).hexdigest()


def protocol(study: Study, names: Names) -> dict[str, list[str]]:
    """The paragraphs under each heading."""
    return {
        "Aims": [aims(study)],
        "Data": [" ".join(_data(study, names))],
        "Estimands": [" ".join(_estimands(study, names))],
        "Methods": [" ".join(_procedures(study, names)), " ".join(_rules(study))],
        "Performance measures": [" ".join(_measures(study))],
        "Software": [
            f"The study runs in twoarm {version('twoarm')} from the seed {study.seed}. The "
            f"SHA-256 of its settings is {config_hash(study)}."
        ],
    }


def aims(study: Study) -> str:
    return study.aims or "How often does each procedure reach the wrong verdict in each scenario?"


def scenario_rows(study: Study, names: Names) -> list[list[Any]]:
    """Each scenario's name, data, sizes and mean difference. A large grid gets one row."""
    cells: dict[Scenario, list[Cell]] = {}
    for cell in study.cells:
        cells.setdefault(cell.scenario, []).append(cell)
    grids: dict[Any, list[Scenario]] = {}
    for own in cells:
        grids.setdefault(own.family if len(cells) > MOST_SCENARIOS else own, []).append(own)
    rows = []
    for first, *others in grids.values():
        name, data = names.scenario[first], _describe_data(first.definition)
        sizes = _some([names.size(cell) for cell in cells[first]])
        if others:
            crossed = (
                f"{names.parameter(first, path)} "
                + _some([value_words(own.grid[path], 4) for own in (first, *others)])
                for path in first.grid
            )
            name = first.family_label
            data = f"A grid of {'; '.join(crossed)}. At its first point, {data}"
        rows.append([name, data, sizes, None if others else first.difference])
    return rows


def _some(words: list[str]) -> str:
    distinct = list(dict.fromkeys(words))
    if len(distinct) > MOST_VALUES:
        return f"{distinct[0]}, {distinct[1]}, …, {distinct[-1]} ({len(distinct):,} values)"
    return ", ".join(distinct)


def _data(study: Study, names: Names) -> Iterator[str]:
    cells = study.cells
    scenarios = len({cell.scenario for cell in cells})
    yield (
        f"The design has {counted(scenarios, 'scenario')}, described in the table of scenarios, "
        f"and {counted(len(cells), 'cell')}, each of which is one scenario at one sample size."
    )
    yield (
        f"Each cell has {counted(cells[0].replicates, 'replicate')}, which limits the Monte Carlo "
        f"standard error of a rate to {50 / cells[0].replicates ** 0.5:.2g} percentage points."
    )
    yield "All procedures analyse the same data sets, and effects are x minus y."
    if calibration := next((c for cell in cells for c in cell.calibrations.values()), None):
        yield (
            f"A cell's calibrated cutoffs come from {calibration.replicates:,} separate replicates "
            "in which the claim would be wrong."
        )


def _describe_data(definition: Settings) -> str:
    if "generator" in definition:
        settings = (
            setting_words(f"options.{k}", v, 4) for k, v in definition["parameters"].items()
        )
        return ", ".join([f"drawn by the function {definition['generator']}", *settings])
    x, y = (_describe_source(definition[group]) for group in "xy")
    words = f"x and y: {x}" if definition["x"] == definition["y"] else f"x: {x}; y: {y}"
    words = words.replace("; y: zero", "; one sample, compared with zero")
    for key, phrase in _FEATURES.items():
        if key in definition:
            words += "; " + phrase.format(value_words(definition[key], 4))
    if period := definition.get("period"):
        changes = [f"multiplied by {value_words(period['scale'], 4)}"] * (period["scale"] != 1)
        changes += [f"raised by {value_words(period['loc'], 4)}"] * bool(period["loc"])
        words += (
            f"; a 2×2 crossover, whose second period is {listed(changes or ['like its first'])}"
        )
    if "same_rows" in definition:
        words += "; pairs are whole rows"
    if "effect" in definition:
        words += f"; added to x, one draw of {_describe_source(definition['effect'])}"
    return words


def _describe_source(source: Settings) -> str:
    loc, scale = source["loc"], source["scale"]
    details = {"location": loc} if loc else {}
    details |= {"scale": scale} if scale != 1 else {}
    if "mixture" in source:
        parts = zip(source["weights"], source["mixture"], strict=True)
        name = "a mixture of " + listed(f"{100 * w:.3g}% {_describe_source(p)}" for w, p in parts)
    elif "weights" in source:
        name = _describe_listed(source["values"], source["weights"])
        details = ({"uniform jitter": source["jitter"]} if "jitter" in source else {}) | details
    elif "values" in source:
        count = len(source["values"])
        name = f"resampled from {count:,} pilot values" if count > 1 else "zero"
    elif source["distribution"] == "norm":
        name, details = "normal", {"mean": loc, "SD": scale}
    elif source["distribution"] == "uniform":
        name, details = "uniform", {"from": loc, "to": loc + scale}
    else:
        name = _DISTRIBUTIONS.get(source["distribution"], f"SciPy's {source['distribution']}")
        details = {f"{key} =": value for key, value in source["shapes"].items()} | details
    words = ", ".join(f"{key} {value_words(value, 4)}" for key, value in details.items())
    return f"{name} ({words.replace(', to', ' to')})" if words else name


def _describe_listed(values: list[float], weights: list[float]) -> str:
    if len(values) > MOST_VALUES:
        return f"{len(values):,} listed values"
    name = "the values " + ", ".join(value_words(value, 4) for value in values)
    name = "ratings" if values == list(range(1, len(values) + 1)) else name
    return f"{name} with probabilities {', '.join(value_words(own, 4) for own in weights)}"


def _by_procedure(study: Study) -> list[list[Variant]]:
    procedures: dict[str, list[Variant]] = {}
    for variant in study.variants:
        procedures.setdefault(variant.procedure, []).append(variant)
    return list(procedures.values())


def _estimands(study: Study, names: Names) -> Iterator[str]:
    asking: dict[str, dict[str, None]] = {}
    for variant in study.variants:
        for test in variant.deciding:
            asking.setdefault(test.estimand.name, {})[f"“{names.procedure(variant)}”"] = None
    questions = "; ".join(f"the {name} for {listed(own)}" for name, own in asking.items())
    yield f"Each procedure is judged against its own estimand: {questions}."
    yield (
        "Its right verdict is a difference if the true value lies on the side that it tests and "
        "not inside its margin, and no difference otherwise. Where that is unknown, or the "
        "branches of a procedure have different right verdicts, its claims are reported but not "
        "judged."
    )


def _procedures(study: Study, names: Names) -> Iterator[str]:
    sources: set[tuple[str, str]] = set()

    def cited(method: Method) -> str:
        """With its source, the first time."""
        if not method.source or (method.title, method.source) in sources:
            return method.phrase()
        sources.add((method.title, method.source))
        return f"{method.phrase()} ({method.source.replace(' (', ', ').removesuffix(')')})"

    for own in _by_procedure(study):
        first, stage = own[0], own[0].stages[-1]
        words = listed(cited(test.method) for test in stage.tests)
        words = f"the strongest result of {words}" if stage.tests[1:] else words
        for pretest, otherwise in stage.branches:
            words += (
                f", or else {cited(otherwise.method)} if {cited(pretest.method)} is significant"
            )
        settings = list(_settings(own, names))
        if first_look := first.settings.get("first_look"):
            settings = [s for s in settings if s != setting_words("first_look", first_look)]
            settings.append(f"first look at {first_look}")
        settings += ["the calibrated rate is that of equivalence at the margin"] * first.at_margin
        yield f"“{names.procedure(own[0])}” is {words}{': ' * bool(settings)}{'; '.join(settings)}."


def _settings(variants: list[Variant], names: Names) -> Iterator[str]:
    """Each setting with all its values, defaults included."""
    values: dict[str, dict[str, Any]] = {}
    for variant in variants:
        for name, value in variant.settings.items():
            if name != "prior_df" or variant.settings["prior"] == "t":
                values.setdefault(name, {})[own_setting(variant, name, 4)] = value
    if isinstance(target := variants[0].calibrate_to, Variant):
        borrowed = listed(name.replace("_", " ") for name in target.varied) if target.varied else ""
        yield (
            f"at the type I rate of “{names.procedure(target)}”"
            + f", for each {borrowed}" * bool(borrowed)
        )
        values = {k: own for k, own in values.items() if k not in ("calibrate_to", *target.varied)}
    for name, own in values.items():
        unsaid = [] if name == "null_threshold" else [[None], [_UNSAID.get(name)]]
        if list(own.values()) not in unsaid:
            yield _alternatives(list(own))


def _alternatives(phrases: list[str]) -> str:
    """For example, "threshold 3, 6 or 10": words that all begin with are said once."""
    first, *others = phrases
    columns = zip(*(phrase.split()[:-1] for phrase in phrases), strict=False)
    shared = len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
    words = [first, *(" ".join(phrase.split()[shared:]) for phrase in others)]
    return f"{', '.join(words[:-1])} or {words[-1]}" if others else first


def _rules(study: Study) -> Iterator[str]:
    variants = study.variants
    if len(variants) > len(_by_procedure(study)):
        yield "A procedure runs at every combination of its settings."
    kinds = [m.kind for v in variants if v.calibrate_to is None for m in v.deciding_methods]
    yield from (rule for kind, rule in _RULES if kind in kinds)
    if any(variant.calibrate_to is not None for variant in variants):
        yield "A calibrated procedure makes its claim if its statistic passes the cell's cutoff."
    if any(variant.settings.get("spending") for variant in variants):
        yield "With a spending function, each look has its own share of α (Lan and DeMets, 1983)."
    if any(map(views.stops_early, variants)):
        yield (
            "A procedure with looks stops at its first decision, and at the cell's size at the "
            "latest. Looks count the values of x, and y grows in proportion."
        )


def _measures(study: Study) -> Iterator[str]:
    def has(view: views.View) -> bool:
        return any(map(view.applies_to, study.variants))

    if has(views.POWER):
        yield (
            "The share of replicates in which a difference is claimed is the type I error rate "
            "where the right verdict is no difference, and power where it is a difference."
        )
    if has(views.NULL_SUPPORT):
        yield "Support for equivalence or the null is counted too, as right or as wrong."
    if has(views.BRANCHES):
        yield "After a pretest, so are the share of each branch and the rates within it."
    if has(views.SAMPLE_SIZE):
        yield "With looks, so is the size at stopping."
    if any(variant.estimates for variant in study.variants):
        yield (
            "Estimates are judged by their bias, empirical and model standard errors and mean "
            "squared error, and intervals by their coverage and width."
        )
    yield "Each measure has its Monte Carlo standard error (Morris, White and Crowther, 2019)."
    yield "A replicate on which a procedure fails is counted, left out, and not drawn again."
    yield (
        "A level is exceeded, and any other shortfall is beyond Monte Carlo error, if it is "
        f"significant at {rate_words(FALSE_ALARM).replace('.0', '')} with Bonferroni's correction "
        "over its table. A level is kept if it is not exceeded and every rate is below "
        f"{views.TOLERATED_RATIO} times that level (Bradley, 1978), by a one-sided binomial "
        "test at 5%."
    )
