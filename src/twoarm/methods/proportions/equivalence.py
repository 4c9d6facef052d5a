"""Equivalence and non-inferiority of two rates, by two one-sided score tests."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import special

from twoarm.methods.core.bounds import Bounds, as_bounds
from twoarm.methods.core.samples import FloatOrArray, PerDataSet, check_probability
from twoarm.methods.core.tails import word_pvalue
from twoarm.methods.frequentist.equivalence import Interval, OneSidedTests
from twoarm.methods.proportions.counts import BinarySample, PairedCounts
from twoarm.methods.proportions.roots import where
from twoarm.methods.proportions.score import OneGroup, Pairs, Table, critical_z
from twoarm.methods.proportions.significance import ProportionTest, tabulated_test
from twoarm.methods.proportions.tables import Tabulated, tabulate


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ProportionTost(OneSidedTests):
    """Two one-sided score tests of a risk difference, against a lower and an upper bound.

    The verdicts are the properties `equivalent`, `different` and `outcome`, as for means. The test
    against zero, behind `different`, is the default of `proportion_test`.

    Attributes
    ----------
    estimate : float or ndarray
        The rate of x minus the rate of y.
    bounds_raw : tuple
        The lower and the upper bound on that difference.
    alpha : float
        The level of each one-sided test.
    statistic_lower, statistic_upper : float or ndarray
        The score z against each bound.
    pvalue_lower, pvalue_upper : float or ndarray
        The one-sided p values against each bound.
    pvalue : float or ndarray
        The larger of those two.
    method : str
        The method and design that were used.
    n_x, n_y : int or ndarray
        The sizes analysed. For pairs, `n_y` is None.
    dropped_x, dropped_y : int or ndarray
        The numbers of missing values, or of incomplete pairs, that were left out.

    Examples
    --------
    >>> import twoarm as ta
    >>> x, y = ta.Counts(successes=160, n=200), ta.Counts(successes=158, n=200)
    >>> ta.tost_proportions(x, y, bounds=0.1).outcome
    'equivalent, not different'
    """

    _data: Tabulated = field(repr=False)

    @property
    def pvalue_difference(self) -> FloatOrArray:
        """The two-sided p value of `proportion_test`."""
        return self._against_zero.pvalue

    @property
    def interval(self) -> Interval:
        """The 1 - 2 alpha score interval, which lies inside the bounds just when both reject."""
        data = self._data.distinct()
        low, high = data.table.interval(critical_z(1 - 2 * self.alpha))
        return data.per_data_set(low), data.per_data_set(high)

    def confidence_interval(self, level: float = 0.95) -> Interval:
        """The two-sided interval that goes with `pvalue_difference`.

        Parameters
        ----------
        level : float, default 0.95
            The confidence level.

        Returns
        -------
        low, high : float or ndarray
            The ends of the interval.
        """
        return self._against_zero.confidence_interval(level)

    @cached_property
    def _against_zero(self) -> ProportionTest:
        return tabulated_test(self._data, "auto", 0.0, "two-sided")

    def _findings(self) -> str:
        low, high = self.bounds_raw
        return (
            f"{self.outcome}; z = {self.statistic:.4g}, {word_pvalue(self.pvalue)}, "
            f"estimate {self.estimate:.4g}, {self._word_deciding_interval()}, "
            f"bounds [{low:.4g}, {high:.4g}]"
        )


def tost_proportions(
    x: BinarySample | PairedCounts,
    y: BinarySample | None = None,
    *,
    bounds: Bounds,
    paired: bool = False,
    alpha: float = 0.05,
) -> ProportionTost:
    """Test whether the rate of x minus the rate of y lies between `bounds`.

    Each bound gets a one-sided score test: Miettinen and Nurminen's for two groups, and Tango's
    for pairs. One infinite bound makes a test of non-inferiority.

    Parameters
    ----------
    x, y : array_like or Counts
        Outcomes as 0 and 1 or as booleans, along the last axis, or their counts. Missing values
        are dropped. For pairs, x may be `PairedCounts`, without y.
    bounds : float or tuple of float
        The lower and the upper bound, or one number for plus and minus it. 0.1 is ten percentage
        points. `(-0.1, math.inf)` asks whether x falls short of y by less than that.
    paired : bool, default False
        Whether each value of x belongs with the value of y in the same place.
    alpha : float, default 0.05
        The level of each one-sided test.

    Returns
    -------
    ProportionTost
        Both tests, their verdict and the interval that goes with it.

    References
    ----------
    Miettinen, O. and Nurminen, M. (1985). Comparative analysis of two rates. *Statistics in
    Medicine*, 4, 213–226.

    Tango, T. (1998). Equivalence test and confidence interval for the difference in proportions
    for the paired-sample design. *Statistics in Medicine*, 17, 891–908.

    Examples
    --------
    >>> import math
    >>> import twoarm as ta
    >>> x, y = ta.Counts(successes=10, n=27), ta.Counts(successes=5, n=25)
    >>> round(ta.tost_proportions(x, y, bounds=(-0.1, math.inf)).pvalue, 4)
    0.0175
    """
    check_probability("alpha", alpha, below=0.5)
    low, high = as_risk_bounds(bounds)
    data = tabulate(x, y, paired)
    table, held = data.table, data.per_data_set
    lower, upper = score_at_bound(table, low), score_at_bound(table, high)
    pvalue_lower, pvalue_upper = special.ndtr(-lower), special.ndtr(upper)
    return ProportionTost(
        method=f"Score TOST of {'paired' if isinstance(table, Pairs) else 'two'} proportions",
        estimate=held(table.estimate),
        bounds_raw=(low, high),
        alpha=alpha,
        statistic_lower=held(lower),
        statistic_upper=held(upper),
        pvalue_lower=held(pvalue_lower),
        pvalue_upper=held(pvalue_upper),
        pvalue=held(where(pvalue_lower > pvalue_upper, pvalue_lower, pvalue_upper)),
        _data=data,
        **data.sizes,
    )


def as_risk_bounds(bounds: Bounds) -> tuple[float, float]:
    """The lower and the upper bound on a risk difference, checked."""
    low, high = as_bounds(bounds)
    if 1 <= abs(low) < math.inf or 1 <= abs(high) < math.inf:
        raise ValueError(
            "bounds on a difference of rates must lie between -1 and 1, or be infinite: ten "
            f"percentage points are 0.1. Got {bounds!r}"
        )
    return low, high


def score_at_bound(table: Table, bound: float) -> PerDataSet:
    """The score z against a bound, which may be infinite."""
    if isinstance(table, OneGroup):
        raise ValueError(
            "a test of equivalence compares two rates, and needs y. To test one rate against a "
            "bound, run the one-sided test of proportions with that bound as the null rate"
        )
    return np.full_like(table[0], -bound)[()] if math.isinf(bound) else table.score(bound)
