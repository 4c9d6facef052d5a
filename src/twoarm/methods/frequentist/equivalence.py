"""Two one-sided tests (TOST) of equivalence, for means and for correlations.

One test rejects effects at or below the lower bound, and the other those at or above the upper
bound. Equivalence needs both to reject, so no correction for two tests is needed.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from twoarm.methods.core.bounds import Bounds, Units, as_correlation_bounds, bounds_in_units
from twoarm.methods.core.covariates import Covariates
from twoarm.methods.core.moments import ROUNDING, mean_difference, moments
from twoarm.methods.core.ratios import as_ratio, logarithms
from twoarm.methods.core.results import Result
from twoarm.methods.core.samples import (
    INFINITE,
    NO_VARIANCE,
    TOO_FEW,
    VALID,
    BoolOrArray,
    FloatOrArray,
    PerDataSet,
    Sample,
    as_floats,
    batch_shape,
    check_probability,
    paired_samples,
    raise_if_undefined,
)
from twoarm.methods.core.tails import frozen, t_interval, t_pvalue, word_interval, word_pvalue
from twoarm.methods.frequentist.t_tests import method_name

Interval: TypeAlias = tuple[FloatOrArray, FloatOrArray]

OUTCOMES = (
    "inconclusive",
    "different, not equivalent",
    "equivalent, not different",
    "equivalent and different",
    "no answer",
)
#: The same outcomes when one bound is infinite.
NON_INFERIORITY_OUTCOMES = (
    "inconclusive",
    "different, non-inferiority not shown",
    "non-inferior, not different",
    "non-inferior and different",
    "no answer",
)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class OneSidedTests(Result):
    """The verdicts of a test against a lower bound and one against an upper bound.

    A subclass says how to test against no effect, and how to make an interval.
    """

    estimate: FloatOrArray
    bounds_raw: Interval
    alpha: float
    statistic_lower: FloatOrArray
    statistic_upper: FloatOrArray
    pvalue_lower: FloatOrArray
    pvalue_upper: FloatOrArray
    pvalue: FloatOrArray

    #: The ends of the estimate's scale. A bound that lies there is no bound.
    _SCALE: ClassVar[tuple[float, float]] = (-math.inf, math.inf)

    @property
    def pvalue_difference(self) -> FloatOrArray:
        """The two-sided p value of the ordinary test against no effect."""
        raise NotImplementedError

    def confidence_interval(self, level: float = 0.95) -> Interval:
        """A two-sided interval for the estimate, at the confidence `level`."""
        raise NotImplementedError

    @property
    def statistic(self) -> FloatOrArray:
        """The statistic of the nearer bound, which goes with `pvalue`."""
        lower, upper = self.statistic_lower, self.statistic_upper
        return frozen(np.where(lower < -upper, lower, upper))

    @property
    def non_inferiority(self) -> bool:
        """Whether there is only one bound, which makes this a test of non-inferiority."""
        return any(self._open_ends)

    @property
    def equivalent(self) -> BoolOrArray:
        """Whether `pvalue` is below `alpha`. With one bound, that shows only non-inferiority."""
        return self.pvalue < self.alpha

    @property
    def different(self) -> BoolOrArray:
        """Whether the ordinary test rejects at `alpha`."""
        return self.pvalue_difference < self.alpha

    @property
    def outcome(self) -> str | NDArray[np.str_]:
        """The verdicts of this test and of the ordinary one, in words."""
        index = np.where(np.isnan(self.pvalue), 4, 2 * self.equivalent + self.different)
        return frozen(
            np.take(NON_INFERIORITY_OUTCOMES if self.non_inferiority else OUTCOMES, index)
        )

    @property
    def interval(self) -> Interval:
        """The 1 - 2 alpha interval, which lies inside the bounds just when the test rejects."""
        return self.confidence_interval(1 - 2 * self.alpha)

    @property
    def deciding_interval(self) -> Interval:
        """`interval`, or for non-inferiority the one-sided 1 - alpha interval."""
        low, high = (
            frozen(np.where(np.isnan(end), np.nan, limit)) if is_open else end
            for end, limit, is_open in zip(self.interval, self._SCALE, self._open_ends, strict=True)
        )
        return low, high

    @property
    def _open_ends(self) -> list[bool]:
        ends = zip(self.bounds_raw, self._SCALE, strict=True)
        return [bool(np.any(bound == limit)) for bound, limit in ends]

    def _word_deciding_interval(self) -> str:
        if self.non_inferiority:
            return f"one-sided {word_interval(self.deciding_interval, 1 - self.alpha)}"
        return word_interval(self.interval, 1 - 2 * self.alpha)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Tost(OneSidedTests):
    """The result of two one-sided tests, against a lower and an upper bound.

    Numbers are floats for one data set, and arrays for a batch. The verdicts are the properties
    `equivalent`, `different` and `outcome`, and `deciding_interval` is the interval behind them.

    Attributes
    ----------
    estimate : float or ndarray
        The mean of x minus the mean of y, or the mean of x alone.
    se : float or ndarray
        The standard error of the estimate.
    df : float or ndarray
        The degrees of freedom.
    bounds_raw : tuple
        The lower and the upper bound, in the units of the estimate.
    bounds_d : tuple
        The same bounds as Cohen's d.
    alpha : float
        The level of each one-sided test.
    statistic_lower, statistic_upper : float or ndarray
        The distance of the estimate from each bound, in standard errors.
    pvalue_lower, pvalue_upper : float or ndarray
        The one-sided p values against each bound.
    pvalue : float or ndarray
        The larger of those two, which is the p value of equivalence.
    method : str
        The method and design that were used.
    n_x, n_y : int or ndarray
        The sizes analysed. For pairs and one sample, `n_y` is None.
    dropped_x, dropped_y : int or ndarray
        The numbers of missing values, or of incomplete pairs, that were left out.

    Examples
    --------
    >>> import twoarm as ta
    >>> result = ta.tost([4, 6, 7, 9], [5, 6, 7, 8], bounds=3)
    >>> result.outcome, result.bounds_raw
    ('equivalent, not different', (-3.0, 3.0))
    """

    se: FloatOrArray
    df: FloatOrArray
    bounds_d: Interval

    _ESTIMATE: ClassVar[str] = "estimate"

    @property
    def pvalue_difference(self) -> FloatOrArray:
        """The two-sided p value of the ordinary test against zero."""
        return t_pvalue(self.estimate / self.se, self.df, "two-sided")

    def confidence_interval(self, level: float = 0.95) -> Interval:
        """A two-sided interval for the estimate.

        Parameters
        ----------
        level : float, default 0.95
            The confidence level.

        Returns
        -------
        low, high : float or ndarray
            The ends of the interval.
        """
        return t_interval(self.estimate, self.se, self.df, level)

    def _findings(self) -> str:
        symbol = "z" if math.isinf(self.df) else f"t({self.df:.6g})"
        raw, d = (f"[{low:.4g}, {high:.4g}]" for low, high in (self.bounds_raw, self.bounds_d))
        return (
            f"{self.outcome}; {symbol} = {self.statistic:.4g}, {word_pvalue(self.pvalue)}, "
            f"{self._ESTIMATE} {self.estimate:.4g}, {self._word_deciding_interval()}, "
            f"bounds {raw} or d = {d}"
        )


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class RatioTost(Tost):
    """The result of two one-sided tests of a ratio, with the properties of `Tost`.

    Attributes
    ----------
    estimate : float or ndarray
        The geometric mean of x over that of y. The intervals are ratios too.
    se : float or ndarray
        The standard error of the log of that ratio.
    df : float or ndarray
        The degrees of freedom.
    bounds_raw : tuple
        The lower and the upper bound, as ratios.
    bounds_d : tuple
        The same bounds as Cohen's d of the logs.
    alpha : float
        The level of each one-sided test.
    statistic_lower, statistic_upper : float or ndarray
        The distance of the estimate from each bound, in standard errors.
    pvalue_lower, pvalue_upper : float or ndarray
        The one-sided p values against each bound.
    pvalue : float or ndarray
        The larger of those two, which is the p value of equivalence.
    method : str
        The method and design that were used.
    n_x, n_y : int or ndarray
        The sizes analysed. For pairs and one sample, `n_y` is None.
    dropped_x, dropped_y : int or ndarray
        The numbers of missing values, or of incomplete pairs, that were left out.

    Examples
    --------
    >>> import twoarm as ta
    >>> x, y = [98, 115, 72, 140, 88], [102, 108, 75, 131, 90]
    >>> result = ta.tost(x, y, bounds=(0.8, 1.25), units="ratio", paired=True)
    >>> round(result.estimate, 3), [round(end, 3) for end in result.interval]
    (1.005, [0.954, 1.059])
    """

    _SCALE = (0.0, math.inf)
    _ESTIMATE = "ratio"

    @property
    def pvalue_difference(self) -> FloatOrArray:
        """The two-sided p value of the ordinary test against a ratio of 1."""
        return t_pvalue(np.log(self.estimate) / self.se, self.df, "two-sided")

    def confidence_interval(self, level: float = 0.95) -> Interval:
        """A two-sided interval for the ratio.

        Parameters
        ----------
        level : float, default 0.95
            The confidence level.

        Returns
        -------
        low, high : float or ndarray
            The ends of the interval.
        """
        low, high = t_interval(np.log(self.estimate), self.se, self.df, level)
        return as_ratio(low), as_ratio(high)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CorrelationTost(Tost):
    """The result of two one-sided tests of a correlation, with the properties of `Tost`.

    Attributes
    ----------
    estimate : float or ndarray
        Pearson's r. The intervals are in r too.
    se : float or ndarray
        The standard error of Fisher's z, the inverse hyperbolic tangent of r.
    df : float
        Infinite, since Fisher's z is taken as normal.
    bounds_raw : tuple
        The lower and the upper bound, in r.
    bounds_d : tuple
        The same bounds as Cohen's d.
    alpha : float
        The level of each one-sided test.
    statistic_lower, statistic_upper : float or ndarray
        The distance of the estimate from each bound, in standard errors.
    pvalue_lower, pvalue_upper : float or ndarray
        The one-sided p values against each bound.
    pvalue : float or ndarray
        The larger of those two, which is the p value of equivalence.
    method : str
        The method and design that were used.
    n_x, n_y : int or ndarray
        The sizes analysed. For pairs and one sample, `n_y` is None.
    dropped_x, dropped_y : int or ndarray
        The numbers of missing values, or of incomplete pairs, that were left out.

    Examples
    --------
    >>> import twoarm as ta
    >>> result = ta.tost_correlation(r=0.12, n=218, bounds=0.14)
    >>> [round(end, 3) for end in result.interval]
    [0.008, 0.229]
    """

    @property
    def pvalue_difference(self) -> FloatOrArray:
        """The two-sided p value of the t test of a zero correlation."""
        r, df = self.estimate, np.asarray(self.n_x) - 2
        return t_pvalue(r * np.sqrt(df / (1 - r * r)), df, "two-sided")

    def confidence_interval(self, level: float = 0.95) -> Interval:
        """A two-sided interval for the correlation.

        Parameters
        ----------
        level : float, default 0.95
            The confidence level.

        Returns
        -------
        low, high : float or ndarray
            The ends of the interval.
        """
        low, high = t_interval(np.arctanh(self.estimate), self.se, self.df, level)
        return frozen(np.tanh(low)), frozen(np.tanh(high))


def tost(
    x: Sample,
    y: Sample | None = None,
    *,
    bounds: Bounds,
    units: Units | None = None,
    paired: bool = False,
    equal_var: bool = False,
    alpha: float = 0.05,
    covariates: Covariates | None = None,
    x_first: ArrayLike | None = None,
) -> Tost:
    """Test whether the mean of x minus the mean of y, or of x alone, lies between `bounds`.

    Parameters
    ----------
    x : array_like or Summary
        The first sample. Observations lie along the last axis, and leading axes count data sets.
        Missing values are left out and counted.
    y : array_like or Summary, optional
        The second sample. Without it, x is compared with zero.
    bounds : float or (float, float)
        The lower and the upper bound. One number b means (-b, b), or (1/b, b) for a ratio. One
        infinite bound, or a ratio's lower bound of 0, makes a test of non-inferiority.
    units : {"raw", "d", "ratio"}, optional
        The units of the bounds. Left out, they are raw, and bounds on a difference must then
        contain zero. "ratio" tests the logs, and gives the ratio of the geometric means. "d"
        is the sample's SD: the pooled one, the root of the mean variance for Welch's test, the
        residual SD with covariates, or that of the one sample or of the differences.
    paired : bool, default False
        Whether x and y are pairs, whose differences are analysed.
    equal_var : bool, default False
        Whether two groups share one variance (Student) or each has its own (Welch).
    alpha : float, default 0.05
        The level of each one-sided test, below 0.5.
    covariates : list of pairs, or mapping from name to pair, optional
        What to adjust for, as in `[(age_x, age_y)]`. Each pair is shaped like x and y, and holds
        numbers, or categories as text. The slopes are common to the groups. Rows with a missing
        covariate are left out and counted.
        The standard error is HC3, or the classical one with `equal_var=True`.
    x_first : array_like of bool, optional
        For a 2 × 2 crossover, whether each subject got x in the first period. It makes x and y
        pairs, and takes out the effect of the period.

    Returns
    -------
    Tost
        With `pvalue`, `equivalent`, `outcome`, `estimate` and `interval`. For a ratio it is a
        `RatioTost`, whose estimate, intervals and bounds are ratios.

    References
    ----------
    Schuirmann (1987). A comparison of the two one-sided tests procedure and the power approach for
    assessing the equivalence of average bioavailability. Journal of Pharmacokinetics and
    Biopharmaceutics, 15, 657-680.

    Examples
    --------
    >>> import twoarm as ta
    >>> x, y = ta.Summary(mean=5.1, sd=1.2, n=80), ta.Summary(mean=5.0, sd=1.4, n=75)
    >>> result = ta.tost(x, y, bounds=0.5)
    >>> result.outcome, round(result.pvalue, 4)
    ('equivalent, not different', 0.0294)
    """
    check_probability("alpha", alpha, below=0.5)
    low, high = given = bounds_in_units(bounds, units, one_sample=y is None)
    if units == "ratio":
        x, y = logarithms(x, y)
        low, high = math.log(low) if low else -math.inf, math.log(high)
    estimate, se, df, sd, sizes = mean_difference(
        x, y, paired=paired, equal_var=equal_var, covariates=covariates, x_first=x_first
    )
    if units == "d":
        tested, bounds_d = (frozen(low * sd), frozen(high * sd)), given
    else:
        tested, bounds_d = (low, high), (frozen(low / sd), frozen(high / sd))
    test = "non-inferiority test" if math.isinf(high - low) else "TOST"
    method = method_name(test, y, paired, equal_var, covariates, x_first)
    if covariates:
        method += " (d in residual SDs)"
    fields = {"method": method, "bounds_d": bounds_d, "alpha": alpha, **sizes}
    fields |= _one_sided_tests(estimate, se, df, *tested)
    if units == "ratio":
        return RatioTost(estimate=as_ratio(estimate), bounds_raw=given, **fields)
    return Tost(estimate=estimate, bounds_raw=tested, **fields)


def tost_correlation(
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    r: ArrayLike | None = None,
    n: ArrayLike | None = None,
    bounds: Bounds,
    alpha: float = 0.05,
) -> CorrelationTost:
    """Test by Fisher's z whether a Pearson correlation lies between `bounds`.

    Parameters
    ----------
    x, y : array_like, optional
        The pairs, along the last axis. Incomplete pairs are left out and counted.
    r : float or array_like, optional
        A printed correlation, in place of x and y.
    n : int or array_like, optional
        The number of pairs behind `r`.
    bounds : float or (float, float)
        The lower and the upper bound in r, or one positive number for plus and minus it.
    alpha : float, default 0.05
        The level of each one-sided test, below 0.5.

    Returns
    -------
    CorrelationTost
        With `pvalue`, `equivalent`, `outcome`, `estimate` and `interval`.

    References
    ----------
    Goertzen and Cribbie (2010). Detecting a lack of association: an equivalence testing approach.
    British Journal of Mathematical and Statistical Psychology, 63, 527-537.

    Examples
    --------
    >>> import twoarm as ta
    >>> result = ta.tost_correlation(r=0.12, n=218, bounds=0.14)
    >>> result.outcome, round(result.pvalue, 3)
    ('inconclusive', 0.383)
    """
    check_probability("alpha", alpha, below=0.5)
    low, high = as_correlation_bounds(bounds)
    if x is not None and y is not None and np.ndim(x) and r is None and n is None:
        r, n, dropped, statuses = _correlate(x, y)
    elif x is None and y is None and r is not None and n is not None:
        r, n, dropped, statuses = _printed_correlation(r, n)
    else:
        raise ValueError("give either the samples x and y, or the keywords r= and n=")
    raise_if_undefined(statuses.ravel(), r.shape, needs="at least 4 pairs")
    perfect = abs(r) >= 1 - ROUNDING
    if perfect.ndim == 0 and perfect:
        raise ValueError("the correlation is perfect, so Fisher's z is infinite")
    r = np.where((statuses == VALID) & ~perfect, r, np.nan)
    se = frozen(1 / np.sqrt(np.where(np.isnan(r), np.nan, n - 3)))
    return CorrelationTost(
        method="Correlation TOST",
        estimate=frozen(r),
        bounds_raw=(low, high),
        bounds_d=(2 * low / math.sqrt(1 - low**2), 2 * high / math.sqrt(1 - high**2)),
        alpha=alpha,
        **_one_sided_tests(np.arctanh(r), se, math.inf, math.atanh(low), math.atanh(high)),
        n_x=frozen(n),
        dropped_x=frozen(dropped),
    )


def _one_sided_tests(
    estimate: PerDataSet, se: PerDataSet, df: PerDataSet, low: PerDataSet, high: PerDataSet
) -> dict[str, PerDataSet]:
    lower, upper = frozen((estimate - low) / se), frozen((estimate - high) / se)
    pvalue_lower, pvalue_upper = t_pvalue(lower, df, "greater"), t_pvalue(upper, df, "less")
    return {
        "se": se,
        "df": df,
        "statistic_lower": lower,
        "statistic_upper": upper,
        "pvalue_lower": pvalue_lower,
        "pvalue_upper": pvalue_upper,
        "pvalue": frozen(np.maximum(pvalue_lower, pvalue_upper)),
    }


def _printed_correlation(r: PerDataSet, n: PerDataSet) -> tuple[PerDataSet, ...]:
    r, n = as_floats(r, "r"), as_floats(n, "n")
    shape = batch_shape(r.shape, n.shape)
    r, n = np.broadcast_to(r, shape), np.broadcast_to(n, shape)
    if (abs(r) > 1).any() or (not shape and np.isnan(r)):
        raise ValueError(f"r must lie between -1 and 1, got {r}")
    if not (np.isfinite(n) & (n == np.floor(n))).all():
        raise ValueError(f"n must be a whole number, got {n}")
    return r, n.astype(np.int64), np.zeros(shape, np.int64), np.where(n < 4, TOO_FEW, VALID)


def _correlate(x: ArrayLike, y: ArrayLike) -> tuple[PerDataSet, ...]:
    x_rows, y_rows, shape = paired_samples(x, y)
    incomplete = np.isnan(x_rows) | np.isnan(y_rows)
    samples = [np.where(incomplete, np.nan, rows) for rows in (x_rows, y_rows)]
    (mean_x, sd_x, n, dropped), (mean_y, sd_y, _, _) = (moments(rows, "x").T for rows in samples)
    statuses = np.select(
        [np.isinf(mean_x) | np.isinf(mean_y), n < 4, (sd_x == 0) | (sd_y == 0)],
        [INFINITE, TOO_FEW, NO_VARIANCE],
        VALID,
    )
    with np.errstate(all="ignore"):
        scores_x = (samples[0] - mean_x[:, None]) / sd_x[:, None]
        scores_y = (samples[1] - mean_y[:, None]) / sd_y[:, None]
        r = np.nansum(scores_x * scores_y, axis=1) / (n - 1)
    return tuple(
        v.reshape(shape) for v in (r, n.astype(np.int64), dropped.astype(np.int64), statuses)
    )
