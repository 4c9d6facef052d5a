"""Exact power of t tests and TOST for normal data, and the effects and sizes that follow.

Given the sample's SD, a test rejects when the estimate, which is normal, falls in a known range.
Power is the probability of that range, averaged over the distribution of the sample's SD.
Effects and bounds are in population SDs.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from twoarm.methods.core.bounds import Bounds, as_bounds, as_correlation_bounds
from twoarm.methods.core.noncentral import probability_inside
from twoarm.methods.core.results import Result
from twoarm.methods.core.samples import (
    ALTERNATIVES,
    Alternative,
    FloatOrArray,
    Floats,
    PerDataSet,
    as_floats,
    check_choice,
    check_probability,
)
from twoarm.methods.core.tails import critical_t, frozen
from twoarm.methods.power.designs import SCORE_WEIGHTS, SCORES, as_size, pooled_design

#: No search for a sample size goes beyond this, which is more than the people on Earth.
MAX_SAMPLE_SIZE = 10**10


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class SampleSize(Result):
    """The smallest sizes that reach a target power.

    Attributes
    ----------
    n_x : int
        The size of x, or the number of pairs.
    n_y : int or None
        The size of y, or None for pairs and one sample.
    power : float
        The power at these sizes.
    n_continuous : float
        The fractional `n_x` that has just the target power, or the smallest possible size if that
        already has more.
    method : str
        The test that was planned for.
    dropped_x, dropped_y : int
        Always 0.

    Examples
    --------
    >>> import twoarm as ta
    >>> size = ta.t_test_sample_size(0.5)
    >>> size.n_x, round(size.n_continuous, 2)
    (64, 63.77)
    """

    power: float
    n_continuous: float

    def _findings(self) -> str:
        return f"power {self.power:.4f}"


def t_test_power(
    d: ArrayLike,
    n_x: ArrayLike,
    n_y: ArrayLike | None = None,
    *,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    sd_ratio: float | None = None,
    d_sd: float = 0.0,
    baseline_correlation: float | None = None,
    crossover: bool = False,
) -> FloatOrArray:
    """The probability that a t test rejects when the true effect is `d`.

    Parameters
    ----------
    d : float or array_like
        The true effect, x minus y, in population SDs. For pairs, the SD is that of the differences.
    n_x : float or array_like
        The size of x, or the number of pairs. Arrays broadcast.
    n_y : float or array_like, optional
        The size of y. Leave it out for pairs and for one sample.
    alpha : float, default 0.05
        The significance level.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        With "greater", the alternative is that x has the larger mean.
    sd_ratio : float, optional
        The SD of x over that of y. With it the test is Welch's, and effects are in units of the
        root of the mean variance. Without it the test is Student's.
    d_sd : float, default 0
        If positive, power is averaged over a true effect that is normal about `d` with this SD.
    baseline_correlation : float, optional
        The correlation, within groups, of the outcome with a normal baseline that the test
        adjusts for, with classical standard errors. Effects stay in SDs of the unadjusted outcome.
    crossover : bool, default False
        Whether the subjects, `n_x` in all, are split between the two orders of a 2 × 2 crossover.
        Effects are in SDs of the differences, as for pairs.

    Returns
    -------
    float or ndarray
        The power, which is exact for normal data.

    References
    ----------
    Cohen (1988). Statistical Power Analysis for the Behavioral Sciences, 2nd edition.

    Examples
    --------
    >>> import twoarm as ta
    >>> round(ta.t_test_power(0.5, 64, 64), 4)
    0.8015
    """
    se, critical, df, weights = _design(
        n_x, n_y, alpha, alternative, sd_ratio, baseline_correlation, crossover
    )
    spread = _spread(se, d_sd)
    ncp, critical = _effect(d)[..., None] / spread, critical * se / spread
    signs = {"two-sided": (1, -1), "greater": (1,), "less": (-1,)}[alternative]
    power = sum(probability_inside(-math.inf, sign * ncp, critical, df) for sign in signs)
    return frozen(np.minimum((power * weights).sum(axis=-1), 1.0))


def tost_power(
    d: ArrayLike,
    n_x: ArrayLike,
    n_y: ArrayLike | None = None,
    *,
    bounds: Bounds,
    alpha: float = 0.05,
    sd_ratio: float | None = None,
    d_sd: float = 0.0,
    known_sd: bool = False,
    baseline_correlation: float | None = None,
    crossover: bool = False,
) -> FloatOrArray:
    """The probability that TOST finds equivalence when the true effect is `d`.

    Parameters
    ----------
    d : float or array_like
        The true effect, x minus y, in population SDs. For pairs, the SD is that of the differences.
    n_x : float or array_like
        The size of x, or the number of pairs. Arrays broadcast.
    n_y : float or array_like, optional
        The size of y. Leave it out for pairs and for one sample.
    bounds : float or (float, float)
        The raw bounds in population SDs, or one positive number for plus and minus it.
    alpha : float, default 0.05
        The level of each one-sided test, below 0.5.
    sd_ratio : float, optional
        The SD of x over that of y. With it the test is Welch's, and effects are in units of the
        root of the mean variance. Without it the test is Student's.
    d_sd : float, default 0
        If positive, power is averaged over a true effect that is normal about `d` with this SD.
    known_sd : bool, default False
        Whether to use the usual normal approximation, which takes the SD as known.
    baseline_correlation : float, optional
        The correlation, within groups, of the outcome with a normal baseline that the test
        adjusts for, with classical standard errors. Effects stay in SDs of the unadjusted outcome.
    crossover : bool, default False
        Whether the subjects, `n_x` in all, are split between the two orders of a 2 × 2 crossover.
        Effects are in SDs of the differences, as for pairs.

    Returns
    -------
    float or ndarray
        The power, which is exact for normal data.

    References
    ----------
    Phillips (1990). Power of the two one-sided tests procedure in bioequivalence. Journal of
    Pharmacokinetics and Biopharmaceutics, 18, 137-144.

    Examples
    --------
    >>> import twoarm as ta
    >>> round(ta.tost_power(0.1, 136, 136, bounds=0.4), 3)
    0.788
    """
    low, high = as_bounds(bounds)
    check_probability("alpha", alpha, below=0.5)
    se, critical, df, weights = _design(
        n_x, n_y, alpha, "greater", sd_ratio, baseline_correlation, crossover
    )
    if known_sd:
        critical, df = critical_t(math.inf, alpha, "greater"), math.inf
    d, spread = _effect(d)[..., None], _spread(se, d_sd)
    power = probability_inside((low - d) / spread, (high - d) / spread, critical * se / spread, df)
    return frozen(np.minimum((power * weights).sum(axis=-1), 1.0))


def critical_effect_size(
    n_x: ArrayLike,
    n_y: ArrayLike | None = None,
    *,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> FloatOrArray:
    """The observed Cohen's d nearest to zero that a t test finds significant.

    Parameters
    ----------
    n_x : float or array_like
        The size of x, or the number of pairs. Arrays broadcast.
    n_y : float or array_like, optional
        The size of y. Leave it out for pairs and for one sample.
    alpha : float, default 0.05
        The significance level.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        With "greater", the alternative is that x has the larger mean.

    Returns
    -------
    float or ndarray
        The critical d, which is negative for "less".

    References
    ----------
    Lakens, McLatchie, Isager, Scheel and Dienes (2020). Improving inferences about null effects
    with Bayes factors and equivalence tests. The Journals of Gerontology: Series B, 75, 45-57.

    Examples
    --------
    >>> import twoarm as ta
    >>> round(ta.critical_effect_size(38, 39), 4)
    0.4541
    """
    se, critical, _, _ = _design(n_x, n_y, alpha, alternative)
    return frozen((-1 if alternative == "less" else 1) * (critical * se)[..., 0])


def critical_correlation(n: ArrayLike, *, alpha: float = 0.05) -> FloatOrArray:
    """The smallest correlation that a two-sided test finds significant.

    Parameters
    ----------
    n : float or array_like
        The number of pairs, at least 3.
    alpha : float, default 0.05
        The significance level.

    Returns
    -------
    float or ndarray
        The critical value of Pearson's r.

    References
    ----------
    Lakens, McLatchie, Isager, Scheel and Dienes (2020). Improving inferences about null effects
    with Bayes factors and equivalence tests. The Journals of Gerontology: Series B, 75, 45-57.

    Examples
    --------
    >>> import twoarm as ta
    >>> round(ta.critical_correlation(218), 4)
    0.1329
    """
    check_probability("alpha", alpha)
    df = as_size(n, "n", 3) - 2
    t = critical_t(df, alpha)
    return frozen(t / np.sqrt(t * t + df))


def detectable_effect(
    n_x: float,
    n_y: float | None = None,
    *,
    power: float = 0.8,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    sd_ratio: float | None = None,
    baseline_correlation: float | None = None,
    crossover: bool = False,
) -> float:
    """The true effect that a t test detects with this `power`.

    Parameters
    ----------
    n_x : float
        The size of x, or the number of pairs.
    n_y : float, optional
        The size of y. Leave it out for pairs and for one sample.
    power : float, default 0.8
        The power to reach.
    alpha : float, default 0.05
        The significance level.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        With "greater", the alternative is that x has the larger mean.
    sd_ratio : float, optional
        The SD of x over that of y. With it the test is Welch's, and effects are in units of the
        root of the mean variance. Without it the test is Student's.
    baseline_correlation : float, optional
        The correlation, within groups, of the outcome with a normal baseline that the test
        adjusts for, with classical standard errors. Effects stay in SDs of the unadjusted outcome.
    crossover : bool, default False
        Whether the subjects, `n_x` in all, are split between the two orders of a 2 × 2 crossover.
        Effects are in SDs of the differences, as for pairs.

    Returns
    -------
    float
        The effect in population SDs, which is negative for "less".

    References
    ----------
    Cohen (1988). Statistical Power Analysis for the Behavioral Sciences, 2nd edition.

    Examples
    --------
    >>> import twoarm as ta
    >>> round(ta.detectable_effect(38, 39, power=0.33), 4)
    0.3508
    """
    _check_target(power, alpha)
    step = critical_effect_size(
        n_x, n_y, alternative="less" if alternative == "less" else "greater"
    )

    def excess_power(steps: float) -> PerDataSet:
        reached = t_test_power(
            steps * step,
            n_x,
            n_y,
            alpha=alpha,
            alternative=alternative,
            sd_ratio=sd_ratio,
            baseline_correlation=baseline_correlation,
            crossover=crossover,
        )
        return reached - power

    return float(step * _crossing(excess_power, 0.0, 2.0))


def t_test_sample_size(
    d: float,
    *,
    power: float = 0.8,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    ratio: float = 1.0,
    paired: bool = False,
    sd_ratio: float | None = None,
    baseline_correlation: float | None = None,
    crossover: bool = False,
) -> SampleSize:
    """The smallest sizes at which a t test detects `d` with this `power`.

    Parameters
    ----------
    d : float
        The true effect, x minus y, in population SDs. For pairs, the SD is that of the differences.
    power : float, default 0.8
        The power to reach.
    alpha : float, default 0.05
        The significance level.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        With "greater", the alternative is that x has the larger mean.
    ratio : float, default 1
        The size of y over the size of x.
    paired : bool, default False
        Whether to plan for pairs, or one sample, in place of two groups.
    sd_ratio : float, optional
        The SD of x over that of y. With it the test is Welch's, and effects are in units of the
        root of the mean variance. Without it the test is Student's.
    baseline_correlation : float, optional
        The correlation, within groups, of the outcome with a normal baseline that the test
        adjusts for, with classical standard errors. Effects stay in SDs of the unadjusted outcome.
    crossover : bool, default False
        Whether the subjects, `n_x` in all, are split between the two orders of a 2 × 2 crossover.
        Effects are in SDs of the differences, as for pairs.

    Returns
    -------
    SampleSize
        With `n_x`, `n_y` and the `power` that they have.

    References
    ----------
    Cohen (1988). Statistical Power Analysis for the Behavioral Sciences, 2nd edition.

    Examples
    --------
    >>> import twoarm as ta
    >>> ta.t_test_sample_size(0.5, power=0.8)
    Sample size for t test: power 0.8015 (n = 64 + 64)
    """
    _check_target(power, alpha)
    if d == 0 or alternative == ("less" if d > 0 else "greater"):
        raise ValueError(f"no size detects d = {d} with alternative={alternative!r}")

    def power_at(n_x: float, n_y: float | None) -> PerDataSet:
        return t_test_power(
            d,
            n_x,
            n_y,
            alpha=alpha,
            alternative=alternative,
            sd_ratio=sd_ratio,
            baseline_correlation=baseline_correlation,
            crossover=crossover,
        )

    return _sample_size(
        "t test",
        power_at,
        power,
        None if paired or crossover else ratio,
        step=2 if crossover else 1,
    )


def tost_sample_size(
    d: float = 0.0,
    *,
    bounds: Bounds,
    power: float = 0.8,
    alpha: float = 0.05,
    ratio: float = 1.0,
    paired: bool = False,
    sd_ratio: float | None = None,
    known_sd: bool = False,
    baseline_correlation: float | None = None,
    crossover: bool = False,
) -> SampleSize:
    """The smallest sizes at which TOST finds equivalence with this `power`.

    Parameters
    ----------
    d : float, default 0
        The true effect, x minus y, in population SDs. For pairs, the SD is that of the differences.
    bounds : float or (float, float)
        The raw bounds in population SDs, or one positive number for plus and minus it.
    power : float, default 0.8
        The power to reach.
    alpha : float, default 0.05
        The level of each one-sided test, below 0.5.
    ratio : float, default 1
        The size of y over the size of x.
    paired : bool, default False
        Whether to plan for pairs, or one sample, in place of two groups.
    sd_ratio : float, optional
        The SD of x over that of y. With it the test is Welch's, and effects are in units of the
        root of the mean variance. Without it the test is Student's.
    known_sd : bool, default False
        Whether to use the usual normal approximation, which takes the SD as known.
    baseline_correlation : float, optional
        The correlation, within groups, of the outcome with a normal baseline that the test
        adjusts for, with classical standard errors. Effects stay in SDs of the unadjusted outcome.
    crossover : bool, default False
        Whether the subjects, `n_x` in all, are split between the two orders of a 2 × 2 crossover.
        Effects are in SDs of the differences, as for pairs.

    Returns
    -------
    SampleSize
        With `n_x`, `n_y` and the `power` that they have.

    References
    ----------
    Phillips (1990). Power of the two one-sided tests procedure in bioequivalence. Journal of
    Pharmacokinetics and Biopharmaceutics, 18, 137-144.

    Examples
    --------
    >>> import twoarm as ta
    >>> ta.tost_sample_size(bounds=0.4, power=0.9)
    Sample size for TOST: power 0.9001 (n = 136 + 136)
    """
    _check_target(power, alpha)
    _check_inside(d, *as_bounds(bounds))

    def power_at(n_x: float, n_y: float | None) -> PerDataSet:
        return tost_power(
            d,
            n_x,
            n_y,
            bounds=bounds,
            alpha=alpha,
            sd_ratio=sd_ratio,
            known_sd=known_sd,
            baseline_correlation=baseline_correlation,
            crossover=crossover,
        )

    return _sample_size(
        "TOST", power_at, power, None if paired or crossover else ratio, step=2 if crossover else 1
    )


def tost_correlation_sample_size(
    r: float = 0.0, *, bounds: Bounds, power: float = 0.8, alpha: float = 0.05
) -> SampleSize:
    """The pairs that `tost_correlation` needs for this `power`, taking Fisher's z as normal.

    Parameters
    ----------
    r : float, default 0
        The true correlation.
    bounds : float or (float, float)
        The lower and the upper bound in r, or one positive number for plus and minus it.
    power : float, default 0.8
        The power to reach.
    alpha : float, default 0.05
        The level of each one-sided test, below 0.5.

    Returns
    -------
    SampleSize
        With the number of pairs as `n_x`, and the `power` that they have.

    References
    ----------
    Goertzen and Cribbie (2010). Detecting a lack of association: an equivalence testing approach.
    British Journal of Mathematical and Statistical Psychology, 63, 527-537.

    Examples
    --------
    >>> import twoarm as ta
    >>> ta.tost_correlation_sample_size(0.12, bounds=0.14).n_x
    14941
    """
    _check_target(power, alpha)
    check_probability("alpha", alpha, below=0.5)
    low, high = as_correlation_bounds(bounds)
    _check_inside(r, low, high)
    ends, critical = np.arctanh([low, high]) - math.atanh(r), critical_t(math.inf, alpha, "greater")

    def power_at(n: float, _: float | None) -> float:
        below, above = ends * math.sqrt(n - 3)
        return float(probability_inside(below, above, critical, math.inf))

    return _sample_size("correlation TOST", power_at, power, None, fewest=4)


def other_size(n_x: int, ratio: float) -> int:
    """The n_y that goes with `n_x`: `ratio` times as many, rounded up, and at least 2."""
    # Rounded first, or 1.1 * 50 would count as 56.
    return max(math.ceil(round(ratio * n_x, 6)), 2)


def smallest_size(enough: Callable[[int], bool], fewest: int) -> int:
    """The first size from `fewest` on that is `enough`, given that all larger ones are too."""
    low, high = fewest - 1, fewest
    while not enough(high):
        if high >= MAX_SAMPLE_SIZE:
            raise ValueError(f"the target needs a sample of more than {MAX_SAMPLE_SIZE:,}")
        low, high = high, min(4 * high, MAX_SAMPLE_SIZE)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def _sample_size(
    test: str,
    power_at: Callable[[float, float | None], float],
    target: float,
    ratio: float | None,
    fewest: int = 2,
    step: int = 1,
) -> SampleSize:
    """The smallest multiple of `step`, from `fewest` steps on, that reaches the target."""
    if ratio is not None and not 0 < ratio < math.inf:
        raise ValueError(f"ratio must be a positive number, got {ratio!r}")

    def other(n_x: float) -> float | None:
        return None if ratio is None else max(ratio * n_x, 2)

    def whole_other(n_x: int) -> int | None:
        return None if ratio is None else other_size(n_x, ratio)

    n_x = step * smallest_size(
        lambda k: power_at(k * step, whole_other(k * step)) >= target, fewest
    )
    return SampleSize(
        method=f"Sample size for {test}",
        n_x=n_x,
        n_y=whole_other(n_x),
        power=power_at(n_x, whole_other(n_x)),
        n_continuous=_crossing(
            lambda n: power_at(n, other(n)) - target, max(n_x - step, fewest * step), n_x
        ),
    )


def _crossing(excess_power: Callable[[float], float], low: float, likely_high: float) -> float:
    """Where a rising function reaches zero, from `low` on."""
    from scipy.optimize import brentq

    if excess_power(low) >= 0:
        return float(low)
    high = likely_high
    while excess_power(high) < 0:
        low, high = high, 2 * high
    return brentq(excess_power, low, high, rtol=1e-12)


def _design(
    n_x: PerDataSet,
    n_y: PerDataSet,
    alpha: float,
    side: Alternative,
    sd_ratio: float | None = None,
    baseline_correlation: float | None = None,
    crossover: bool = False,
) -> tuple[PerDataSet, ...]:
    """The true SE, the critical values, the df and the values' weights, along a last axis."""
    check_choice("alternative", side, ALTERNATIVES)
    check_probability("alpha", alpha)
    se, weights, df, _ = pooled_design(n_x, n_y, baseline_correlation, crossover)
    if sd_ratio is None:
        return se, critical_t(df, alpha, side), df, weights
    if n_y is None:
        raise ValueError("sd_ratio needs two independent groups")
    if baseline_correlation is not None:
        raise ValueError("power with a baseline is exact only for one variance: leave out sd_ratio")
    n_x, n_y = (as_floats(n, "n")[..., None] for n in (n_x, n_y))
    if not 0 < sd_ratio < math.inf:
        raise ValueError(f"sd_ratio must be a positive number, got {sd_ratio!r}")
    error_x, error_y = 2 / (1 + sd_ratio**-2) / n_x, 2 / (1 + sd_ratio**2) / n_y
    # The two chi-squares' sum is independent of x's share in it, and the share fixes Welch's df.
    share = special.betaincinv((n_x - 1) / 2, (n_y - 1) / 2, special.ndtr(SCORES))
    seen_x, seen_y = error_x * share * df / (n_x - 1), error_y * (1 - share) * df / (n_y - 1)
    welch_df = (seen_x + seen_y) ** 2 / (seen_x**2 / (n_x - 1) + seen_y**2 / (n_y - 1))
    critical = critical_t(welch_df, alpha, side) * np.sqrt((seen_x + seen_y) / (error_x + error_y))
    return np.sqrt(error_x + error_y), critical, df, SCORE_WEIGHTS


def _effect(d: PerDataSet) -> Floats:
    values = as_floats(d, "d")
    if not np.isfinite(values).all():
        raise ValueError(f"d must be finite, got {d}")
    return values


def _spread(se: Floats, d_sd: float) -> Floats:
    """The SD of the estimate about `d`, from sampling and from doubt about the true effect."""
    if not 0 <= d_sd < math.inf:
        raise ValueError(f"d_sd must be finite and not negative, got {d_sd!r}")
    return np.hypot(se, d_sd)


def _check_target(power: float, alpha: float) -> None:
    check_probability("alpha", alpha)
    if not alpha < power < 1:
        raise ValueError(f"power must lie between alpha ({alpha:g}) and 1, got {power!r}")


def _check_inside(effect: float, low: float, high: float) -> None:
    if not low < effect < high:
        raise ValueError(
            f"no size shows equivalence, since the true effect {effect} is not inside the "
            f"bounds {low} and {high}"
        )
