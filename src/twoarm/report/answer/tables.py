"""Comparisons as tables for a journal: the overview of outcomes, and every method's numbers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from markupsafe import Markup, escape

from twoarm.catalogue.entry import BAYES_FACTOR, EFFECT_SIZE, EQUIVALENCE, HDI_WITH_ROPE, P_VALUE
from twoarm.reading.text import listed
from twoarm.report.answer.effects import main_effects
from twoarm.report.answer.methods import methods_paragraph
from twoarm.report.answer.parts import HEADINGS, Answer
from twoarm.report.answer.wording import CORRECTIONS
from twoarm.report.apa import capitalised, italic_symbols, p_value, percent
from twoarm.report.tables.model import Block, Number, Passage, Table

Row = dict[str, Any]

_P, _N = "<i>p</i>", "<i>n</i>"
_SYMBOLS = {"n": _N, "Mean": "<i>M</i>", "SD": "<i>SD</i>", "SE": "<i>SE</i>", "": "Sample"}
_SYMBOLS |= {"Median": "<i>Mdn</i>"}
#: Beside the names of several outcomes, a page has no room for these.
_ONLY_OF_ONE = ("SE", "Min", "Max")
_KEYS = {heading: key for key, heading in HEADINGS.items()} | {"n": "n"}


def manuscript(answers: Sequence[Answer]) -> list[Block]:
    """The tables, then the methods paragraph and the sentences of a results section."""
    tables = [overview_table(answers)] if len(answers) > 1 else []
    tables += [make(answers) for make in (descriptives_table, _tests, _estimates, _bayes_factors)]
    tables += [_error_rates(answer) for answer in answers if answer.comparison.error_rates]
    results = [Markup(" ").join(answer.sentences) for answer in answers]
    return [
        *(table for table in tables if table.rows),
        Passage("Method", [methods_paragraph([answer.comparison for answer in answers])]),
        Passage("Results", list(filter(None, results))),
    ]


def _table(name: str, caption: str, rows: Sequence[Row], note: str, stubs: int = 1) -> Table:
    """The rows' keys, which are HTML, are the headings. A column that is empty is dropped."""
    headings = [key for key in {k: 0 for row in rows for k in row} if any(r.get(key) for r in rows)]
    cells = [[row.get(key) for key in headings] for row in rows]
    return Table(Markup(caption), list(map(Markup, headings)), cells, Markup(note), stubs, name)


def _by_outcome(
    name: str, subject: str, answers: Sequence[Answer], rows: Sequence[Sequence[Row]], note: str
) -> Table:
    """The `rows` of each answer. With several, a first column names the outcome."""
    several, words = len(answers) > 1, answers[0].words
    named = [
        {"Outcome": answer.data.outcome * several} | row
        for answer, own in zip(answers, rows, strict=True)
        for row in own
    ]
    outcome = Markup("{}: ").format(words.data.outcome) if words.data.outcome else ""
    caption = f"{subject} for {'' if several else outcome}{words.x} compared with {words.y}"
    return _table(name, caption, named, note, 1 + several)


def _number(value: float, text: str) -> Number:
    return Number(value, Markup(text.replace("&minus;", "−")))


def _pvalues(answer: Answer, key: str | None) -> Row:
    test, settings = answer.numbers.get(key or "", {}), answer.settings
    headings = {"pvalue": _P}
    headings |= {f"pvalue_{how}": f"{own.adjective} {_P}" for how, own in CORRECTIONS.items()}
    return {
        heading: _number(test[field], p_value(test[field], settings.alpha, bare=True))
        if field in test
        else None
        for field, heading in headings.items()
    }


def _factor(answer: Answer, key: str, *, of_null: bool = False) -> Number:
    numbers, sign = answer.numbers[key], -1 if of_null else 1
    text = answer.words.factor(sign * numbers["log_bf10"])
    return _number(numbers["bf01" if of_null else "bf10"], text)


def overview_table(answers: Sequence[Answer]) -> Table:
    """A row for each outcome: its effect, its test, its Bayes factor and the verdict."""
    settings, words = answers[0].settings, answers[0].words
    rows: list[Row] = []
    sources: dict[str, dict[str, list[str]]] = {}
    for answer in answers:
        comparison, own = answer.comparison, answer.words
        effect = next(iter(main_effects(own)), None)
        factor = comparison.prediction or comparison.bayes_factor
        if comparison.method(comparison.primary).kind == BAYES_FACTOR:
            factor = comparison.primary
        bounds, sizes = comparison.equivalence_test, [row["n"] for row in comparison.descriptives]
        estimate, interval = own.estimate_and_interval(effect) if effect else ("", "")
        is_independent = answer.data.design == "independent"
        symbol = own.factor_symbol(factor) if factor in answer.numbers else "BF"
        against = [*filter(None, _pvalues(answer, bounds).values())]
        bounds_heading = f"{'Margin' if comparison.has_one_bound else 'Bounds'} {_P}"
        rows.append(
            {
                "Outcome": answer.data.outcome,
                _N: " + ".join(f"{n:,}" for n in sizes[: 1 + is_independent]),
                "Effect": effect and _number(answer.numbers[effect]["estimate"], estimate),
                f"{percent(settings.level)} CI": Markup(interval),
                **_pvalues(answer, comparison.main_test),
                bounds_heading: against[-1] if against else None,
                symbol: _factor(answer, factor) if factor in answer.numbers else None,
            }
        )
        behind = {"Effect": effect, _P: comparison.main_test, bounds_heading: bounds}
        for heading, key in (behind | {symbol: factor}).items():
            if key in answer.numbers:
                name = own.quantity(key) if heading == "Effect" else italic_symbols(own.name(key))
                name = ", ".join(filter(None, [name, own.adjustment(key)]))
                sources.setdefault(heading, {}).setdefault(name, []).append(answer.data.outcome)
    legend = [f"{heading}: {_kinds(names)}." for heading, names in sources.items()]
    if settings.bounds and settings.correction != "none":
        adjusted = CORRECTIONS[settings.correction].adjective
        legend.append(f"The test against the bounds is {adjusted} too.")
    legend.append(f"“Higher” and “lower” are of {words.x}.")
    table = _table("Overview", f"{words.x} compared with {words.y}", rows, " ".join(legend))
    verdicts = [[*row, answer.verdict] for row, answer in zip(table.rows, answers, strict=True)]
    return replace(
        table,
        caption=table.caption + f" on {len(answers)} outcomes",
        headings=[*table.headings, "Verdict"],
        rows=verdicts,
    )


def _kinds(outcomes: dict[str, list[str]]) -> str:
    """The commonest name, and then the others with their outcomes."""
    usual, *others = sorted(outcomes, key=lambda name: -len(outcomes[name]))
    exceptions = [f"for {escape(listed(outcomes[name]))}, {name}" for name in others]
    return "; ".join([usual, *exceptions])


def descriptives_table(answers: Sequence[Answer]) -> Table:
    """Each sample's statistics."""
    rows = [
        [
            {
                _SYMBOLS.get(heading, heading): Number(
                    values[_KEYS[heading]], text.replace("-", "−")
                )
                if heading and text
                else text
                for heading, text in texts.items()
                if len(answers) == 1 or heading not in _ONLY_OF_ONE
            }
            for values, texts in zip(each.comparison.descriptives, each.descriptives, strict=True)
        ]
        for each in answers
    ]
    return _by_outcome("Descriptives", "Descriptive statistics", answers, rows, "")


def _title(answer: Answer, key: str) -> Markup:
    # A title may end in a user's label, whose letters stay upright.
    name, comma, rest = answer.words.title(key).partition(",")
    return Markup(italic_symbols(name) + comma + rest)


def _tests(answers: Sequence[Answer]) -> Table:
    def row(answer: Answer, key: str) -> Row:
        symbol, df, value = answer.words.statistic(key)
        test = answer.numbers[key]
        title = _title(answer, key) + f" ({answer.words.computed(key)})" * ("computed" in test)
        return {
            "Test": title,
            "Statistic": Markup(symbol + f"({df})" * bool(df)),
            "Value": value and _number(test["statistic"], value),
            **_pvalues(answer, key),
        }

    rows = [
        [
            row(answer, key)
            for key in answer.numbers
            if answer.comparison.method(key).kind in (P_VALUE, EQUIVALENCE)
        ]
        for answer in answers
    ]
    notes: list[str] = [*dict.fromkeys(answer.contrast for answer in answers)]
    for answer in answers:
        if key := answer.comparison.equivalence_test:
            outcome = Markup(" for {}").format(answer.data.outcome) if len(answers) > 1 else ""
            name = capitalised(answer.words.name(key, "the"))
            notes.append(f"{name}{outcome} is against {answer.words.bounds(key)}.")
    return _by_outcome("Tests", "Tests", answers, rows, " ".join(notes))


def _estimates(answers: Sequence[Answer]) -> Table:
    def row(answer: Answer, key: str) -> Row:
        numbers, words, kind = answer.numbers[key], answer.words, answer.comparison.method(key).kind
        title = _title(answer, key)
        if kind != EFFECT_SIZE:
            title += Markup(
                f": {words.delta(key) if kind == BAYES_FACTOR else words.quantity(key)}"
            )
        elif numbers["unit"] == "ratio" and answer.comparison.method(key).estimand.unit == "raw":
            title += ", as a ratio"
        interval = "CrI" if kind == BAYES_FACTOR else "HDI" if kind == HDI_WITH_ROPE else "CI"
        extra, brackets = words.precision(key)
        cells = {
            heading: _number(numbers[end], words.number(key, numbers[end], extra))
            for heading, end in (("Estimate", "estimate"), ("LL", "low"), ("UL", "high"))
        }
        sides = "one-sided " * bool(numbers.get("non_inferiority"))
        left_out = {"(]": ", without LL", "[)": ", without UL", "()": ", open"}.get(brackets, "")
        return {
            "Effect": title,
            "Estimate": cells["Estimate"],
            "Interval": f"{sides}{percent(numbers['level'])} {interval}{left_out}",
            "<i>LL</i>": cells["LL"],
            "<i>UL</i>": cells["UL"],
        }

    kinds = (EFFECT_SIZE, EQUIVALENCE, BAYES_FACTOR, HDI_WITH_ROPE)
    rows = [
        [row(each, key) for key in each.comparison.answered(*kinds) if "low" in each.numbers[key]]
        for each in answers
    ]
    note = (
        "CI = confidence interval; CrI = central credible interval, beside the posterior median "
        "under the two-sided prior; HDI = highest-density interval; <i>LL</i>, <i>UL</i> = lower "
        "and upper limit."
    )
    return _by_outcome("Estimates", "Estimates", answers, rows, note)


def _bayes_factors(answers: Sequence[Answer]) -> Table:
    def row(answer: Answer, key: str) -> Row:
        prior = answer.words.prior(key) if "prior" in answer.numbers[key] else ""
        return {
            "Bayes factor": _title(answer, key),
            "Prior": Markup(prior.replace(" prior", "", 1)),
            "BF<sub>10</sub>": _factor(answer, key),
            "BF<sub>01</sub>": _factor(answer, key, of_null=True),
        }

    rows = [[row(each, key) for key in each.comparison.answered(BAYES_FACTOR)] for each in answers]
    note = (
        "BF<sub>10</sub> is the evidence for an effect under that prior, and BF<sub>01</sub> that "
        "for none."
    )
    return _by_outcome("Bayes factors", "Bayes factors", answers, rows, note)


def _error_rates(answer: Answer) -> Table:
    from twoarm.report.error_rates import error_rates_of

    rates = error_rates_of(answer.comparison)
    note = str(escape(" ".join(rates.notes)))
    return _by_outcome("Error rates", "Simulated error rates", [answer], [rates.table], note)
