"""Exact power for binary outcomes, by summing the probabilities of tables.

Counts are discrete, so power is saw-toothed in the size: one more subject can lower it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from twoarm.methods.bayes.priors import Prior
from twoarm.methods.core.bounds import Bounds
from twoarm.methods.core.samples import (
    ALTERNATIVES,
    Alternative,
    FloatOrArray,
    Floats,
    as_floats,
    check_choice,
    check_probability,
)
from twoarm.methods.core.tails import frozen
from twoarm.methods.limits import MAX_ENUMERATED_SIZE
from twoarm.methods.power.evidence_power import log_thresholds
from twoarm.methods.proportions.bayes_factors import LOG_ODDS_PRIOR, Model, tabulated_bayes_factor
from twoarm.methods.proportions.boschloo import Boschloo
from twoarm.methods.proportions.enumeration import (
    Enumeration,
    OneGroupTables,
    PairedTables,
    TwoGroupTables,
)
from twoarm.methods.proportions.equivalence import as_risk_bounds, score_at_bound
from twoarm.methods.proportions.score import critical_z
from twoarm.methods.proportions.significance import Method, chosen_methods, pvalues
from twoarm.methods.proportions.tables import Tabulated


def proportion_test_power(
    rate_x: ArrayLike,
    rate_y: ArrayLike,
    n_x: ArrayLike,
    n_y: ArrayLike | None = None,
    *,
    discordant: float | None = None,
    method: Method = "auto",
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> FloatOrArray:
    """The probability that `proportion_test` gives p < `alpha`. Arrays broadcast.

    Parameters
    ----------
    rate_x, rate_y : float or array_like
        The true rates. For one sample, `rate_y` is the rate that it is tested against.
    n_x, n_y : int or array_like
        The sizes, each at most 10,000,000. Leave `n_y` out for pairs and for one sample.
    discordant : float, optional
        For pairs, the probability that the two outcomes of a pair differ.
    method : str, default "auto"
        As in `proportion_test`.
    alpha : float, default 0.05
        The level of the test.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        "greater" says that x has the higher rate.

    Returns
    -------
    float or ndarray
        The power. At equal rates it is the true type I error rate.

    References
    ----------
    Lydersen, S., Fagerland, M. W. and Laake, P. (2009). Recommended tests for association in 2 × 2
    tables. *Statistics in Medicine*, 28, 1159–1175.

    Examples
    --------
    >>> import twoarm as ta
    >>> round(ta.proportion_test_power(0.6, 0.4, 100, 100), 2)
    0.79
    """
    check_probability("alpha", alpha)
    check_choice("alternative", alternative, ALTERNATIVES)

    def power(tables: Enumeration, null: float) -> float:
        starts, ends = tables.starts, tables.ends
        (used,) = chosen_methods(
            tables.table(*np.array([tables.totals, starts], np.float64)), method
        )
        rejects = _rejection_rule(tables, used, null, alpha, alternative)

        def rejects_on(side: int, totals: Floats, counts: Floats) -> NDArray[np.bool_]:
            beyond = side * (tables.table(totals, counts).estimate - null) > 0
            return rejects(totals, counts) & (beyond | (alternative != "two-sided"))

        low, high = starts, ends
        if alternative != "greater":
            low = tables.first(lambda *table: ~rejects_on(-1, *table), starts, ends)
        if alternative != "less":
            high = tables.first(partial(rejects_on, 1), low, ends)
        return min(tables.probability(starts, low) + tables.probability(high, ends), 1.0)

    return frozen(_for_each_plan(power, rate_x, rate_y, n_x, n_y, discordant))


def score_interval_power(
    rate_x: ArrayLike,
    rate_y: ArrayLike,
    n_x: ArrayLike,
    n_y: ArrayLike | None = None,
    *,
    discordant: float | None = None,
    alpha: float = 0.05,
) -> FloatOrArray:
    """The probability that a score interval excludes no effect, as when its test rejects."""
    return proportion_test_power(
        rate_x, rate_y, n_x, n_y, discordant=discordant, method="score", alpha=alpha
    )


def tost_proportions_power(
    rate_x: ArrayLike,
    rate_y: ArrayLike,
    n_x: ArrayLike,
    n_y: ArrayLike | None = None,
    *,
    bounds: Bounds,
    discordant: float | None = None,
    alpha: float = 0.05,
) -> FloatOrArray:
    """The probability that `tost_proportions` rejects at both bounds. Arrays broadcast.

    Parameters
    ----------
    rate_x, rate_y : float or array_like
        The true rates.
    n_x, n_y : int or array_like
        The sizes, each at most 10,000,000. Leave `n_y` out for pairs.
    bounds : float or tuple of float
        As in `tost_proportions`. One infinite bound gives the power to show non-inferiority.
    discordant : float, optional
        For pairs, the probability that the two outcomes of a pair differ.
    alpha : float, default 0.05
        The level of each one-sided test.

    Returns
    -------
    float or ndarray
        The power. With the true difference on a bound, it is the true type I error rate.

    References
    ----------
    Miettinen, O. and Nurminen, M. (1985). Comparative analysis of two rates. *Statistics in
    Medicine*, 4, 213–226.

    Examples
    --------
    >>> import twoarm as ta
    >>> round(ta.tost_proportions_power(0.8, 0.8, 280, 280, bounds=0.1), 2)
    0.81
    """
    check_probability("alpha", alpha, below=0.5)
    low, high = as_risk_bounds(bounds)
    z = critical_z(1 - 2 * alpha)

    def power(tables: Enumeration, _: float) -> float:
        def score(bound: float, totals: Floats, counts: Floats) -> Floats:
            return score_at_bound(tables.table(totals, counts), bound)

        starts = tables.first(lambda *table: score(low, *table) > z, tables.starts, tables.ends)
        ends = tables.first(lambda *table: score(high, *table) >= -z, starts, tables.ends)
        return tables.probability(starts, ends)

    return frozen(_for_each_plan(power, rate_x, rate_y, n_x, n_y, discordant))


def proportion_bayes_factor_power(
    rate_x: ArrayLike,
    rate_y: ArrayLike,
    n_x: ArrayLike,
    n_y: ArrayLike | None = None,
    *,
    discordant: float | None = None,
    model: Model = "logit",
    prior: Prior = LOG_ODDS_PRIOR,
    alternative: Alternative = "two-sided",
    threshold: float = 3.0,
    null_threshold: float | None = None,
) -> tuple[FloatOrArray, FloatOrArray]:
    """How probable each verdict of `proportion_bayes_factor` is. Arrays broadcast.

    Parameters
    ----------
    rate_x, rate_y : float or array_like
        The true rates. For one sample, `rate_y` is the rate under H0.
    n_x, n_y : int or array_like
        The sizes, each at most 10,000,000. Leave `n_y` out for pairs and for one sample.
    discordant : float, optional
        For pairs, the probability that the two outcomes of a pair differ.
    model : {"logit", "beta"}, default "logit"
        As in `proportion_bayes_factor`.
    prior : Prior, default Normal(scale=1)
        The logit model's prior on the log odds ratio.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        "greater" says that x has the higher rate.
    threshold : float, default 3
        The Bayes factor that counts as evidence.
    null_threshold : float, optional
        The BF01 that counts as evidence for H0, if not `threshold`. It may be infinite.

    Returns
    -------
    for_h1, for_h0 : float or ndarray
        The probabilities that BF10 exceeds `threshold`, and that BF01 does.

    References
    ----------
    Schönbrodt, F. D. and Wagenmakers, E.-J. (2018). Bayes factor design analysis: Planning for
    compelling evidence. *Psychonomic Bulletin & Review*, 25, 128–142.

    Examples
    --------
    >>> import twoarm as ta
    >>> [round(p, 2) for p in ta.proportion_bayes_factor_power(0.6, 0.4, 100, 100)]
    [0.74, 0.01]
    """
    levels = log_thresholds(threshold, null_threshold)

    def power(tables: Enumeration, null: float) -> Floats:
        known: dict[tuple[float, float], float] = {}

        def log_bf10(totals: Floats, counts: Floats) -> Floats:
            """Each table is integrated once, though several searches pass it."""
            wanted = list(zip(totals.tolist(), counts.tolist(), strict=True))
            if new := list(set(wanted).difference(known)):
                table = tables.table(*np.transpose(new))
                data = Tabulated(table, {}, (len(new),))
                logs = tabulated_bayes_factor(data, model, prior, null, alternative).log_bf10
                if np.isnan(logs).any():
                    raise ValueError(f"the likely data and the prior {prior} lie too far apart")
                known.update(zip(new, np.ravel(logs).tolist(), strict=True))
            return np.array([known[table] for table in wanted])

        def rising(totals: Floats, counts: Floats) -> NDArray[np.bool_]:
            here, after = np.split(log_bf10(np.tile(totals, 2), np.append(counts, counts + 1)), 2)
            return after > here

        # Along a line the factor is a mixture of exponentials in the count, so it is log-convex.
        starts, ends = tables.starts, tables.ends
        bottom = tables.first(rising, starts, ends - 1)
        below = []
        for level in levels:
            starts = tables.first(lambda *at, b=level: log_bf10(*at) < b, starts, bottom)
            ends = tables.first(lambda *at, b=level: log_bf10(*at) >= b, bottom, ends)
            below.append((starts, ends))
        (low, high), for_h0 = below
        for_h1 = tables.probability(tables.starts, low) + tables.probability(high, tables.ends)
        return np.array([min(for_h1, 1.0), tables.probability(*for_h0)])

    found = _for_each_plan(power, rate_x, rate_y, n_x, n_y, discordant)
    return frozen(found[..., 0]), frozen(found[..., 1])


def _rejection_rule(
    tables: Enumeration, method: str, null: float, alpha: float, alternative: Alternative
) -> Callable[[Floats, Floats], NDArray[np.bool_]]:
    if method == "boschloo" and isinstance(tables, TwoGroupTables):
        test = Boschloo(tables.n_x, tables.n_y)
        level = test.raised_level(alpha / 2 if alternative == "two-sided" else alpha)
        return lambda totals, counts: test.fisher(counts, totals - counts, alternative) < level
    return lambda *table: pvalues(tables.table(*table), method, null, alternative) < alpha


def _for_each_plan(
    power: Callable[[Enumeration, float], FloatOrArray],
    rate_x: ArrayLike,
    rate_y: ArrayLike,
    n_x: ArrayLike,
    n_y: ArrayLike | None,
    discordant: float | None,
) -> Floats:
    """Call `power(tables, null value)` for each combination, and keep the arguments' shape."""
    if n_y is not None and discordant is not None:
        raise ValueError("discordant is for pairs, whose number is n_x: leave out it, or n_y")
    given = {"rate_x": rate_x, "rate_y": rate_y, "n_x": n_x, "n_y": 1 if n_y is None else n_y}
    arrays = {name: as_floats(value, name) for name, value in given.items()}
    for name, values in arrays.items():
        if name.startswith("rate"):
            valid, wanted = (values >= 0) & (values <= 1), "lie from 0 to 1"
        else:
            valid = (values >= 1) & (values <= MAX_ENUMERATED_SIZE) & (values == np.floor(values))
            wanted = f"be a whole number from 1 to {MAX_ENUMERATED_SIZE:,}"
        if not valid.all():
            raise ValueError(f"{name} must {wanted}, got {given[name]}")

    plans, found = np.broadcast(*arrays.values()), []
    for x, y, size_x, size_y in plans:
        if n_y is not None:
            found.append(power(TwoGroupTables(x, y, int(size_x), int(size_y)), 0.0))
        elif discordant is not None:
            found.append(
                power(PairedTables(*_discordant_rates(x, y, discordant), int(size_x)), 0.0)
            )
        else:
            check_probability("for one sample, rate_y", float(y))
            found.append(power(OneGroupTables(x, int(size_x)), y))
    powers = np.array(found)
    return powers.reshape(plans.shape + powers.shape[1:])


def _discordant_rates(rate_x: float, rate_y: float, discordant: float) -> tuple[float, float]:
    """The probabilities of an event in x alone, and in y alone."""
    difference = rate_x - rate_y
    least, most = abs(difference), min(rate_x + rate_y, 2 - rate_x - rate_y)
    if not least - 1e-12 <= discordant <= most + 1e-12:
        raise ValueError(
            f"with rates of {rate_x:g} and {rate_y:g}, discordant must lie from {least:g} to "
            f"{most:g}, got {discordant!r}"
        )
    return max((discordant + difference) / 2, 0), max((discordant - difference) / 2, 0)
