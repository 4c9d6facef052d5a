"""The phrases for one comparison's methods and numbers. All text is HTML, with names escaped."""

import math
from typing import NamedTuple

from markupsafe import escape

from twoarm.analysis.battery import adjustments
from twoarm.analysis.comparison import ComparisonResults
from twoarm.analysis.priors import prior_for
from twoarm.catalogue.entry import EFFECT_SIZE, EQUIVALENCE, ESTIMATE, HDI_WITH_ROPE, P_VALUE
from twoarm.catalogue.estimands import MEAN_DIFFERENCE, SUPERIORITY
from twoarm.methods.bayes.posterior import Posterior
from twoarm.methods.bayes.priors import Prior, ScaledPrior, StudentT
from twoarm.reading.text import listed
from twoarm.report.apa import (
    capitalised,
    decimals_to_keep_side,
    fixed,
    general,
    p_value,
    percent,
    plain,
    scientific,
)

WAYS = {"greater": "higher", "less": "lower"}
_SIDES = {"two-sided": "1", "greater": "+", "less": "&minus;"}
#: How many decimals are added, at most, to tell an interval's end from a bound or from no effect.
_MOST_EXTRA = 3


class Correction(NamedTuple):
    """How a correction across outcomes reads: opening a summary, before "p", by name and cited."""

    opening: str
    adjective: str = ""
    name: str = ""
    cited: str = ""


CORRECTIONS = {
    "holm": Correction(
        "After Holm's correction", "Holm-adjusted", "Holm's method", "by Holm's method (Holm, 1979)"
    ),
    "fdr": Correction(
        "At a controlled false discovery rate",
        "FDR-adjusted",
        "Benjamini and Hochberg's false discovery rate (FDR)",
        "for the false discovery rate (Benjamini &amp; Hochberg, 1995)",
    ),
    "none": Correction("Without correction"),
}


class Wording:
    """Words one comparison's numbers, with as many decimals as their precision deserves."""

    def __init__(self, comparison: ComparisonResults) -> None:
        self.comparison, self.data = comparison, comparison.data
        self.numbers, self.settings = comparison.numbers, comparison.settings
        self.x, self.y = str(escape(self.data.x_name)), str(escape(self.data.baseline))
        usual, rows = self.numbers.get(comparison.usual_test, {}), comparison.descriptives
        error = usual.get("se") if usual.get("unit") == "raw" else rows[0].get("se")
        self.resolution = error or max(abs(row.get("mean", 0)) for row in rows) or 1

    # Methods

    def name(self, key: str, article: str | None = None) -> str:
        """What a method is called in this design, after the article if it takes one."""
        run, numbers = self.comparison.runs[key], self.numbers.get(key, {})
        method, title = run.method, run.method.title
        if method.kind == P_VALUE and method.outcome == "binary" and numbers:
            title = numbers["method"]
            title = title if "'s " in title else title.lower()
        elif method.kind == P_VALUE and run.adjusted_for and not self.data.paired:
            title = "ANCOVA with " + ("HC3 errors" if method.unequal_variances else "one variance")
        elif method.kind == EQUIVALENCE and self.comparison.has_one_bound:
            title = title.replace("TOST", "non-inferiority test")
        elif method.kind == EFFECT_SIZE and self._is_rate(key):
            title = self.quantity(key)
        design = "crossover" if run.adjusted_for and self.data.paired else self.data.design
        title = "pooled " * run.pooled + title.replace("paired", design)
        if article is None or "'s " in title or title.split()[0].isupper():
            return title
        is_vowel = article == "a" and title[0] in "aeiou" and not title.startswith("one")
        return f"{article}{'n' * is_vowel} {title}"

    def adjustment(self, key: str, *, naming: bool = False) -> str:
        """Whether a method allows for the covariates, site and period. Empty if there are none."""
        allowed = [str(escape(name)) for name in self.comparison.runs[key].adjusted_for]
        if not allowed:
            return "unadjusted" * bool(adjustments(self.data))
        if not self.comparison.is_adjusted(key):
            return f"adjusted for {listed(allowed)} only"
        return f"adjusted for {listed(allowed)}" if naming else "adjusted"

    def title(self, key: str) -> str:
        """A method's name as a heading, with its sample and its adjustment."""
        run = self.comparison.runs[key]
        parts = [capitalised(self.name(key))]
        if run.method.per_sample and self.data.design != "one-sample":
            parts.append({"x": self.x, "y": self.y, "": "differences"}[run.part])
        return ", ".join(filter(None, [*parts, self.adjustment(key)]))

    def _is_rate(self, key: str) -> bool:
        """Whether the estimate is a rate or a difference of rates."""
        unit = self.comparison.method(key).estimand.unit
        return bool(self.data.event) and unit in ("raw", "bounded")

    def quantity(self, key: str) -> str:
        """What a method estimates."""
        method, unit = self.comparison.method(key), self.numbers.get(key, {}).get("unit")
        estimand = method.estimand
        if self._is_rate(key):
            is_single = self.data.design == "one-sample" and method.outcome == "binary"
            return "rate" if is_single else "risk difference"
        if estimand.unit == "raw" and unit == "d":
            return "<i>d</i>" if self.data.standardised else "effect size"
        if estimand.unit == "raw" and unit == "ratio":
            if estimand == MEAN_DIFFERENCE:
                return "ratio of geometric means"
            return estimand.name.replace("difference", "ratio").replace("means", "geometric means")
        if estimand == SUPERIORITY and self.data.design != "independent":
            return f"signed-rank {estimand.name}"
        return estimand.name

    def delta(self, key: str) -> str:
        """What a Bayes factor's prior and posterior are of."""
        if self.numbers[key]["unit"] == "log odds":
            return "log odds ratio"
        in_residuals = self.data.covariates and self.comparison.method(key).adjusts
        return "effect δ in residual SDs" if in_residuals else "effect δ"

    def disagrees(self, size: str, test: str) -> bool:
        """Whether an interval and the two-sided test that it is reported with part at no effect."""
        effect, numbers, runs = self.numbers[size], self.numbers.get(test, {}), self.comparison.runs
        together = [(runs[key].method.uses, runs[key].adjusted_for) for key in (size, test)]
        if together[0] != together[1] or numbers.get("alternative") != "two-sided":
            return False
        excludes = not effect["low"] <= effect["null_value"] <= effect["high"]
        return excludes != (numbers["pvalue"] < self.settings.alpha)

    def way(self, key: str) -> str:
        """The side that a test is about: the predicted one, or else the observed one."""
        observed = "higher" if self.comparison.direction(key) > 0 else "lower"
        return WAYS.get(self.settings.alternative, observed)

    def prior(self, key: str) -> str:
        """A Bayes factor's prior, such as "Cauchy prior, scale 0.707"."""
        numbers, settings = self.numbers[key], self.settings
        if "robustness_region" in numbers:
            scale = self.number(key, numbers["prior_scale"])
            log = "log " * (numbers["unit"] == "ratio")
            return f"{settings.predicted_shape} prior, scale {log}{scale}"
        prior = prior_for(self.comparison.method(key), self.data, settings)
        return "one-sided " * (numbers["alternative"] != "two-sided") + prior_words(prior)

    # Numbers

    def raw(self, value: float, extra: int = 0) -> str:
        """A number in the data's unit."""
        magnitude = math.floor(math.log10(self.resolution))
        if -6 < magnitude < 9 or abs(value) < 1e-300 or not math.isfinite(value):
            return fixed(value, extra + (max(2, 1 - magnitude) if -6 < magnitude < 3 else 0))
        digits = max(2, math.floor(math.log10(abs(value))) - magnitude + 1)
        return scientific(f"{value:.{digits + extra}e}")

    def number(self, key: str, value: float, extra: int = 0) -> str:
        """A number in the unit of a method's estimate."""
        numbers = self.numbers[key]
        if numbers["unit"] == "raw":
            return self.raw(value, extra)
        low, high = numbers.get("low", 0), numbers.get("high", 1)
        # A ratio near zero needs digits of its own.
        size = min(high - low, low) if numbers["unit"] == "ratio" and low else high - low
        decimals = (
            3 if self._is_rate(key) or self.settings.units == numbers["unit"] == "ratio" else 2
        )
        if 0 < size < math.inf:
            decimals = max(decimals, 1 - math.floor(math.log10(size)))
        return fixed(value, decimals + extra, bounded=numbers["unit"] == "bounded")

    def estimate(self, key: str, kind: str = "CI", *, naming_sides: bool = False) -> str:
        """An estimate, and its interval if it has one."""
        numbers = self.numbers[key]
        if "low" not in numbers:
            return self.number(key, numbers["estimate"])
        sides = "two-sided " * naming_sides
        if numbers.get("non_inferiority") or (kind == "CI" and numbers.get("alternative") in WAYS):
            sides = "one-sided "
        estimate, interval = self.estimate_and_interval(key)
        return f"{estimate}, {sides}{percent(numbers['level'])} {kind} {interval}"

    def estimate_and_interval(self, key: str) -> tuple[str, str]:
        """For example, "4.41" and "[1.25, 7.57]"."""
        extra, brackets = self.precision(key)
        estimate, low, high = (self.number(key, self.numbers[key][end], extra) for end in ESTIMATE)
        return estimate, f"{brackets[0]}{low}, {high}{brackets[1]}"

    def precision(self, key: str) -> tuple[int, str]:
        """The extra decimals that keep an interval's ends off the values that judge it.

        An end that is too near such a value for that, but leaves it out, gets a round bracket.
        """
        numbers = self.numbers[key]
        low, high = numbers["low"], numbers["high"]
        limits = numbers.get("bounds_raw") or numbers.get("rope") or [numbers["null_value"]]

        def blurred(end: float, extra: int) -> bool:
            shown = self.number(key, end, extra)
            return any(self.number(key, v, extra) == shown for v in limits if v != end)

        for extra in range(_MOST_EXTRA + 1):
            if not (blurred(low, extra) or blurred(high, extra)):
                return extra, "[]"
        is_open = [
            blurred(end, _MOST_EXTRA) and not low <= min(limits, key=lambda v: abs(v - end)) <= high
            for end in (low, high)
        ]
        return 0, "[("[is_open[0]] + "])"[is_open[1]]

    def effect(self, key: str) -> str:
        """What a method estimates, with its estimate and interval."""
        kind = "HDI" if self.comparison.method(key).kind == HDI_WITH_ROPE else "CI"
        adjusted = "adjusted " * bool(self.comparison.runs[key].adjusted_for)
        return f"{adjusted}{self.quantity(key)} = {self.estimate(key, kind)}"

    def computed(self, key: str) -> str:
        """How a p value was found, for a test that has several ways."""
        way: str = self.numbers[key].get("computed", "")
        # All of a permutation test's ways permute, so this one is told by its random draws.
        return "Monte Carlo" if "resamples" in self.numbers[key] and way == "permutation" else way

    def pvalues(self, key: str) -> str:
        """A test's p value, how it was found, and the corrected one if there is one."""
        test, alpha, correction = self.numbers[key], self.settings.alpha, self.settings.correction
        text = f"{self.computed(key)} {p_value(test['pvalue'], alpha)}".lstrip()
        if (corrected := test.get(f"pvalue_{correction}")) is not None:
            text += f", {CORRECTIONS[correction].adjective} {p_value(corrected, alpha)}"
        return text

    def statistic(self, key: str) -> tuple[str, str, str]:
        """A test's symbol, degrees of freedom and value, or those of them that it has."""
        test, symbol = self.numbers[key], self.comparison.method(key).symbol
        letter, statistic, df = plain(symbol), test.get("statistic", math.nan), ""
        if not math.isfinite(statistic):
            return "", "", ""
        if math.isfinite(test.get("df", math.inf)) and not test.get("permuted"):
            # APA style puts no commas into degrees of freedom.
            df = "1, " * (letter == "F") + f"{test['df']:.2f}".removesuffix(".00")
        if letter in "UV":  # Sums of ranks.
            return symbol, df, f"{statistic:,.15g}"
        return symbol, df, fixed(statistic, 3, bounded=True) if letter == "W" else fixed(statistic)

    def test(self, key: str) -> str:
        """A test's statistic and p value."""
        symbol, df, value = self.statistic(key)
        return f"{symbol}{f'({df})' * bool(df)} = {value}, " * bool(value) + self.pvalues(key)

    def bounds(self, key: str, *, also_in_d: bool = True) -> str:
        """For example, "bounds of -2.00 to 2.00 (d = -0.37 to 0.37)", or "a margin of -2.00"."""
        test, one = self.numbers[key], self.comparison.has_one_bound
        own = test.get("bounds_raw") or test["rope"]
        ends = [0, 1] if not one else [0] if own[1] == math.inf else [1]
        extra = self.precision(key)[0]
        text = " to ".join(self.number(key, own[end], extra) for end in ends)
        if test["unit"] == "d":
            text = f"<i>d</i> = {text}"
        elif test["unit"] == "raw" and "bounds_d" in test and also_in_d:
            in_d = " to ".join(fixed(test["bounds_d"][end]) for end in ends)
            text += f" (<i>d</i> = {in_d})"
        return f"a margin of {text}" if one else f"bounds of {text}"

    def evidence(self, key: str) -> str:
        """A Bayes factor, turned so that it is at least 1."""
        log_bf10 = self.numbers[key]["log_bf10"]
        return f"{self.factor_symbol(key, of_null=log_bf10 < 0)} = {self.factor(abs(log_bf10))}"

    def factor_symbol(self, key: str, *, of_null: bool = False) -> str:
        """BF10 or BF01, with a sign in place of the 1 if the hypothesis is one-sided."""
        side = _SIDES[self.numbers[key].get("alternative", "two-sided")]
        return f"BF<sub>{'0' + side if of_null else side + '0'}</sub>"

    def factor(self, log_factor: float) -> str:
        """The value of a Bayes factor, however large or small."""
        power, threshold = log_factor / math.log(10), self.settings.threshold
        if not math.isfinite(power):
            return "∞" if power > 0 else "0"
        if -3 <= power < 5:
            limit, fewest = (threshold, 2) if power >= 0 else (1 / threshold, 1 - math.floor(power))
            size = math.exp(log_factor)
            return fixed(size, decimals_to_keep_side(size, limit, fewest))
        digits, _, carry = f"{10 ** (power % 1):.2e}".partition("e")
        return scientific(f"{digits}e{math.floor(power) + int(carry)}")

    def region(self, key: str) -> str:
        """The prior scales at which a Bayes factor keeps its verdict."""
        pieces = self.numbers[key]["robustness_region"]
        return " and ".join(f"[{self.number(key, a)}, {self.number(key, b)}]" for a, b in pieces)

    def heterogeneity(self, key: str) -> str:
        """Cochran's Q and I² of a pooled Bayes factor's sites."""
        found = self.numbers[key]["heterogeneity"]
        pvalue = p_value(found["pvalue"], self.settings.alpha)
        return (
            f"<i>Q</i>({found['df']}) = {fixed(found['q'])}, {pvalue}, "
            f"<i>I</i>² = {found['i_squared']:.0%}"
        )

    @property
    def separation(self) -> str:
        """Why the ranks bound the effect on one side only, if they do."""
        tests = [self.numbers[key] for key in self.comparison.answered(P_VALUE, uses="ranks")]
        if not any(test["estimate"] in (0, 1) for test in tests):
            return ""
        if self.data.design == "independent":
            cause = "The groups do not overlap"
        else:
            cause = f"All {'nonzero ' * bool(tests[0].get('zeros'))}differences have one sign"
        return f"{cause}, so in ranks the data bound the effect on one side only"


def prior_words(prior: Prior) -> str:
    """For example, "Cauchy prior, scale 0.707"."""
    if isinstance(prior, Posterior):
        return "prior from the earlier study's posterior"
    if not isinstance(prior, ScaledPrior) or math.isfinite(min(-prior.low, prior.high)):
        return f"prior {prior}"
    family = type(prior).__name__.replace("Normal", "normal")
    if isinstance(prior, StudentT):
        family = f"<i>t</i>({prior.df:g})"
    centre = f", centre {general(prior.loc, 3)}" if prior.loc else ""
    return f"{family} prior{centre}, scale {general(prior.scale, 3)}"
