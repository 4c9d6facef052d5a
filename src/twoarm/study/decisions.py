"""From stored statistics to what a procedure decides on each replicate."""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from twoarm.catalogue.entry import (
    BAYES_FACTOR,
    DIRECTION,
    EFFECT_SIZE,
    EQUIVALENCE,
    ESTIMATE,
    P_VALUE,
)
from twoarm.study.design import Cell, Settings, Stage, Statistic, Variant
from twoarm.study.generate import Array

_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


class Decisions(NamedTuple):
    """One entry for each replicate. A failed replicate has no decision."""

    failed: Array
    #: Whether a difference was claimed, and whether equivalence or the null was.
    difference: Array
    null: Array
    #: Whether it gave up at an interim look.
    futile: Array
    #: Whether a pretest selected another test.
    otherwise: Array
    #: The evidence for a difference, or for equivalence where that is what is tested.
    score: Array
    #: The size of x at the decision.
    n_x: Array
    #: The estimate, its interval and its standard error, or NaN.
    estimate: Array
    low: Array
    high: Array
    se: Array

    @property
    def stop(self) -> Array:
        return self.failed | self.difference | self.null | self.futile


class Verdicts(NamedTuple):
    """What one test says at one look. A verdict that it cannot give is a single False."""

    score: Array
    difference: Any = False
    null: Any = False
    futile: Any = False

    @property
    def stop(self) -> Array:
        return np.isnan(self.score) | self.difference | self.null | self.futile


class Cutoff(NamedTuple):
    """Reject above `score`, and at exactly that score in the share `tie_share` of replicates."""

    score: float
    tie_share: float

    def rejects(self, scores: Array, first_replicate: int) -> Array:
        # The replicate's number stands in for a coin, so a discrete test meets its rate exactly.
        coins = np.arange(first_replicate + 1, first_replicate + len(scores) + 1) * _GOLDEN_RATIO
        return (scores > self.score) | ((scores == self.score) & (coins % 1 < self.tie_share))


def decide(
    variant: Variant,
    cell: Cell,
    columns: Mapping[str, Array],
    cutoff: Cutoff | None = None,
    first_replicate: int = 0,
) -> Decisions:
    """Follow the looks until the first decision or failure. `cutoff` is a calibrated variant's."""
    result = None
    for now in _at_each_look(variant, cell, columns):
        if cutoff:
            claimed = cutoff.rejects(now.score, first_replicate)
            now = now._replace(failed=now.failed | math.isnan(cutoff.score))
            now = (
                now._replace(null=claimed)
                if variant.at_margin
                else now._replace(difference=claimed)
            )
        result = now if result is None else _select(result.stop, result, now)
    assert result is not None
    return Decisions(*np.broadcast_arrays(*result))


def strongest_scores(variant: Variant, cell: Cell, columns: Mapping[str, Array]) -> Array:
    """Each replicate's highest score over the looks, or NaN if a look failed."""
    return np.max([now.score for now in _at_each_look(variant, cell, columns)], axis=0)


def judge(
    test: Statistic,
    settings: Settings,
    stored: Mapping[str, Array],
    looks: tuple[int, ...],
    number: Any,
) -> Verdicts:
    """A test's verdicts at the look of this number, which may differ between replicates."""
    kind = test.method.kind
    sides = 2 if test.side(settings) == "two-sided" and kind != EQUIVALENCE else 1
    if kind in (P_VALUE, EQUIVALENCE):
        pvalue, futile = stored["pvalue"], False
        if "alpha" not in settings:
            return Verdicts(-pvalue)
        significant = pvalue < _nominal_level(settings, looks, number, sides)
        if settings.get("futility") is not None and len(looks) > 1:
            futile = pvalue > _futile_pvalues(settings["futility"], len(looks), sides)[number]
        if kind == P_VALUE:
            return Verdicts(-pvalue, significant, False, futile & ~significant)
        differs = stored["pvalue_difference"] < settings["alpha"]
        if any(settings.get(name) is not None for name in ("looks", "spending", "futility")):
            # A planned design goes on after a difference, since equivalence may yet be shown.
            differs = differs & (number == len(looks) - 1)
        futile = futile & ~significant
        return Verdicts(-pvalue, differs & ~significant, significant, futile)
    if kind == BAYES_FACTOR:
        score, threshold = stored["log_bf10"], settings.get("threshold", math.inf)
        for_null = settings.get("null_threshold", threshold)
        null = for_null is not None and score <= -math.log(for_null)
        return Verdicts(score, score >= math.log(threshold), null)
    if kind == DIRECTION:
        above, side = stored["prob_positive"], test.side(settings)
        score = {"greater": above, "less": 1 - above}.get(side, np.maximum(above, 1 - above))
        return Verdicts(score, score >= settings.get("probability", math.inf))
    low, high = stored["low"], stored["high"]
    if kind == EFFECT_SIZE:
        return Verdicts(low, (low > test.estimand.null) | (high < test.estimand.null))
    start, end = test.margin(settings) or (math.nan, math.nan)
    # The factor by which the interval could be widened about its middle, and still fit.
    with np.errstate(divide="ignore", invalid="ignore"):
        room = 1 + 2 * np.minimum(low - start, end - high) / (high - low)
    return Verdicts(room, (low > end) | (high < start), (low >= start) & (high <= end))


def _nominal_level(settings: Settings, looks: tuple[int, ...], number: Any, sides: int) -> Any:
    alpha, spending = settings["alpha"], settings.get("spending")
    return _spent(looks, alpha, spending, sides)[number] if spending and len(looks) > 1 else alpha


@lru_cache(256)
def _spent(looks: tuple[int, ...], alpha: float, spending: Any, sides: int) -> Array:
    from twoarm.methods.power.sequential import spending_bounds

    side: Any = "two-sided" if sides == 2 else "greater"
    information = np.divide(looks, looks[-1])
    return spending_bounds(
        information, alpha=alpha, spending=spending, alternative=side
    ).nominal_pvalues


@lru_cache(256)
def _futile_pvalues(z: float | tuple[float, ...], looks: int, sides: int) -> Array:
    """The p value above which each look gives up. The last one never does."""
    limits = np.broadcast_to(z, looks - 1)
    return np.array([*(sides * NormalDist().cdf(-limit) for limit in limits), math.inf])


def _at_each_look(
    variant: Variant, cell: Cell, columns: Mapping[str, Array]
) -> Iterator[Decisions]:
    looks = tuple(variant.looks_in(cell))
    for number, stage in enumerate(variant.stages_in(cell)):
        yield _decide_stage(stage, variant, columns, looks, number)


def _select(condition: Array, chosen: Decisions, other: Decisions) -> Decisions:
    pairs = zip(chosen, other, strict=True)
    return Decisions(*(a if a is b else np.where(condition, a, b) for a, b in pairs))


def _decide_stage(
    stage: Stage, variant: Variant, columns: Mapping[str, Array], *look: Any
) -> Decisions:
    result, *others = (_decide_test(test, variant, columns, *look) for test in stage.tests)
    for other in others:
        result = _select(result.failed | (other.score > result.score), other, result)
    if (alpha := variant.settings.get("pretest_alpha")) is None:
        return result
    always: Any = np.True_
    for pretest, otherwise in reversed(stage.branches):
        pvalue = columns[pretest.column("pvalue")]
        selected = _decide_test(otherwise, variant, columns, *look)._replace(otherwise=always)
        result = _select(pvalue < alpha, selected, result)
        if (failed := np.isnan(pvalue)).any():
            never = ~always
            nothing = result._replace(difference=never, null=never, futile=never, otherwise=never)
            result = _select(failed, nothing._replace(failed=failed, score=pvalue), result)
    return result


def _decide_test(
    test: Statistic,
    variant: Variant,
    columns: Mapping[str, Array],
    looks: tuple[int, ...],
    number: Any,
) -> Decisions:
    """What is the same for all replicates stays a single value, which spares most of the work."""
    # Tables of earlier releases lack some estimates, whose measures then stay empty.
    names = (name for name in test.method.fields if test.column(name) in columns)
    stored = {name: columns[test.column(name)] for name in names}
    if test.stopping:
        number = np.searchsorted(looks, stored["look"])
    score, *verdicts = judge(test, variant.settings, stored, looks, number)
    if variant.calibrate_to is not None:
        verdicts = [False] * 3
        score = -score if variant.at_margin and test.method.kind == BAYES_FACTOR else score
    n_x = stored["look"].astype(int) if test.stopping else looks[number]
    estimates = stored if variant.estimates else {}
    fields: list[Any] = [*verdicts, False, score, n_x]
    return Decisions(
        np.isnan(score), *fields, *(estimates.get(k, math.nan) for k in (*ESTIMATE, "se"))
    )
