"""Draws from BEST's posterior for one data set, and their summaries."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from twoarm.methods.bayes.samplers.sampling import (
    CHAINS,
    Convergence,
    effective_sample_size,
)
from twoarm.methods.best.decision import HdiDecision, summarise_draws
from twoarm.methods.best.draws import Interval, as_rope, density_mode, highest_density_interval
from twoarm.methods.best.model import (
    group_variables,
)
from twoarm.methods.core.results import Result
from twoarm.methods.core.samples import Floats, check_choice

if TYPE_CHECKING:
    import arviz
    import pandas
    import pymc

# From very heavy tails to nearly normal ones.
TYPICAL_NORMALITIES = (1, 2.5, 5, 30)


class Trace(dict[str, Floats]):
    """A flat array of draws for each variable."""

    def __missing__(self, name: str) -> Floats:
        raise KeyError(f"no variable {name!r}: choose from {', '.join(map(repr, self))}")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class BestResults(Result):
    """Draws from BEST's posterior for one data set, and their summaries.

    Attributes
    ----------
    trace : dict of str to ndarray
        A flat array of draws for each variable.
    data : tuple of ndarray
        Each group's values, without the missing ones. Pairs give one group of differences.
    version : int
        The model: 2 for the `best` package's, 1 for Kruschke's.
    ref_val : float
        The value from which one group's effect size is measured.
    mostly_tied : bool
        Whether over half of a group's values are equal, which pulls its mean towards that value.
    model : pymc.Model or None
        The model that PyMC sampled. This and the next two are None for the grids.
    inference_data : arviz.InferenceData or None
        PyMC's chains, for ArviZ.
    convergence : Convergence or None
        The chains' `r_hat`, `ess` and `divergences`.
    method : str
        The model's version, and how its posterior was computed.
    n_x, n_y : int
        The sizes that were used. `n_y` is None for one sample and for pairs.
    dropped_x, dropped_y : int
        The numbers of missing values, or of incomplete pairs.

    References
    ----------
    Kruschke, J. K. (2013). Bayesian estimation supersedes the t test. Journal of Experimental
    Psychology: General, 142(2), 573-603.

    Examples
    --------
    >>> import twoarm as ta
    >>> x = [12, 15, 17, 19, 20, 22, 24, 25, 27, 30, 61]
    >>> y = [5, 7, 8, 10, 11, 13, 14, 16, 18, 21]
    >>> result = ta.best.analyze_two(x, y)
    >>> result.trace["Effect size"].shape
    (8000,)
    """

    #: The variable that answers the question in the unit of measurement.
    contrast: ClassVar[str]

    trace: Trace
    data: tuple[Floats, ...]
    version: int
    ref_val: float
    mostly_tied: bool
    model: pymc.Model | None = None
    inference_data: arviz.InferenceData | None = None
    convergence: Convergence | None = None

    def observed_data(self, group_id: int = 1) -> Floats:
        """The values of a group that were analysed.

        Parameters
        ----------
        group_id : {1, 2}, default 1
            The first or the second group.

        Returns
        -------
        ndarray
            The values, without the missing ones.

        Examples
        --------
        >>> import twoarm as ta
        >>> x = [12, 15, 17, 19, 20, 22, 24, 25, 27, 30, 61]
        >>> y = [5, 7, 8, 10, 11, 13, 14, 16, 18, 21]
        >>> result = ta.best.analyze_two(x, y)
        >>> result.observed_data(2).size
        10
        """
        check_choice("group_id", group_id, tuple(range(1, len(self.data) + 1)))
        return self.data[group_id - 1]

    def hdi(self, var_name: str, credible_mass: float = 0.95) -> Interval:
        """The highest density interval (HDI): the shortest one that holds a given probability.

        Parameters
        ----------
        var_name : str
            A key of the result's `trace`, such as "Difference of means".
        credible_mass : float, default 0.95
            The posterior probability that the HDI holds.

        Returns
        -------
        low, high : float
            The interval's ends.

        Examples
        --------
        >>> import twoarm as ta
        >>> x = [12, 15, 17, 19, 20, 22, 24, 25, 27, 30, 61]
        >>> y = [5, 7, 8, 10, 11, 13, 14, 16, 18, 21]
        >>> result = ta.best.analyze_two(x, y)
        >>> [round(end) for end in result.hdi("Difference of means")]
        [3, 19]
        """
        low, high = highest_density_interval(np.sort(self.trace[var_name]), credible_mass)
        return float(low), float(high)

    def posterior_prob(
        self, var_name: str, low: float = -math.inf, high: float = math.inf
    ) -> float:
        """The posterior probability that a variable lies in a range.

        Parameters
        ----------
        var_name : str
            A key of the result's `trace`, such as "Difference of means".
        low, high : float, optional
            The ends of the range. One that is left out is infinite.

        Returns
        -------
        float
            The share of the draws in the range.

        Examples
        --------
        >>> import twoarm as ta
        >>> x = [12, 15, 17, 19, 20, 22, 24, 25, 27, 30, 61]
        >>> y = [5, 7, 8, 10, 11, 13, 14, 16, 18, 21]
        >>> result = ta.best.analyze_two(x, y)
        >>> round(result.posterior_prob("Difference of means", low=5), 2)
        0.94
        """
        if not low <= high:
            raise ValueError(f"low must not exceed high, got {low} and {high}")
        draws = self.trace[var_name]
        return float(np.mean((draws >= low) & (draws <= high)))

    def posterior_mean(self, var_name: str) -> float:
        """A variable's posterior mean.

        Parameters
        ----------
        var_name : str
            A key of the result's `trace`, such as "Difference of means".

        Returns
        -------
        float
            The mean of its draws.

        Examples
        --------
        >>> import twoarm as ta
        >>> x = [12, 15, 17, 19, 20, 22, 24, 25, 27, 30, 61]
        >>> y = [5, 7, 8, 10, 11, 13, 14, 16, 18, 21]
        >>> result = ta.best.analyze_two(x, y)
        >>> round(result.posterior_mean("Difference of means"), 1)
        10.7
        """
        return float(self.trace[var_name].mean())

    def posterior_mode(self, var_name: str) -> float:
        """A variable's most probable value, which suits skewed ones such as an SD.

        Parameters
        ----------
        var_name : str
            A key of the result's `trace`, such as "Difference of means".

        Returns
        -------
        float
            The peak of a Gaussian kernel density of its draws.

        Examples
        --------
        >>> import twoarm as ta
        >>> x = [12, 15, 17, 19, 20, 22, 24, 25, 27, 30, 61]
        >>> y = [5, 7, 8, 10, 11, 13, 14, 16, 18, 21]
        >>> result = ta.best.analyze_two(x, y)
        >>> round(result.posterior_mode("Group 2 mean"))
        12
        """
        return density_mode(self.trace[var_name])

    def rope_decision(
        self, var_name: str, rope: float | Interval, credible_mass: float = 0.95
    ) -> HdiDecision:
        """Judge a variable's HDI against a region of practical equivalence.

        Parameters
        ----------
        var_name : str
            A key of the result's `trace`, such as "Difference of means".
        rope : float or (float, float)
            The values that are too small to matter, as (low, high) or as a half-width.
        credible_mass : float, default 0.95
            The posterior probability that the HDI holds.

        Returns
        -------
        HdiDecision
            The highest density interval (HDI) and the decision.

        Examples
        --------
        >>> import twoarm as ta
        >>> x = [12, 15, 17, 19, 20, 22, 24, 25, 27, 30, 61]
        >>> y = [5, 7, 8, 10, 11, 13, 14, 16, 18, 21]
        >>> result = ta.best.analyze_two(x, y)
        >>> result.rope_decision("Effect size", 0.1).decision
        'different'
        """
        rope = as_rope(rope)
        numbers: dict[str, Any] = summarise_draws(self.trace[var_name], rope, credible_mass)
        return HdiDecision(
            variable=var_name,
            credible_mass=credible_mass,
            rope=rope,
            mostly_tied=self.mostly_tied,
            **{name: value.item() for name, value in numbers.items()},
            **{name: getattr(self, name) for name in Result.__dataclass_fields__},
        )

    def summary(self, credible_mass: float = 0.95) -> pandas.DataFrame:
        """A table of the posterior, with a row for each variable.

        Parameters
        ----------
        credible_mass : float, default 0.95
            The posterior probability that the HDI holds.

        Returns
        -------
        pandas.DataFrame
            The columns are `mean`, `mode`, `sd`, `hdi_low`, `hdi_high`, `mcse` (the mean's Monte
            Carlo error) and `ess` (the effective number of draws).

        Examples
        --------
        >>> import twoarm as ta
        >>> x = [12, 15, 17, 19, 20, 22, 24, 25, 27, 30, 61]
        >>> y = [5, 7, 8, 10, 11, 13, 14, 16, 18, 21]
        >>> result = ta.best.analyze_two(x, y)
        >>> print(result.summary().loc["Difference of means", "mean"].round(1))
        10.7
        """
        import pandas

        rows = {}
        for name, draws in self.trace.items():
            ess: float = draws.size
            if self.convergence:
                ess = effective_sample_size(draws.reshape(CHAINS, -1), "mean")
            low, high = self.hdi(name, credible_mass)
            # Squares of the draws themselves could overflow or vanish in extreme units.
            sd = float(np.std(draws / (high - low), ddof=1)) * (high - low)
            rows[name] = {
                "mean": self.posterior_mean(name),
                "mode": self.posterior_mode(name),
                "sd": sd,
                "hdi_low": low,
                "hdi_high": high,
                "mcse": sd / math.sqrt(ess),
                "ess": round(ess),
            }
        return pandas.DataFrame.from_dict(rows, orient="index")

    def predictive_densities(self, group_id: int, values: Floats, count: int = 50) -> Floats:
        """The densities of some t distributions that the posterior finds credible for a group.

        Parameters
        ----------
        group_id : {1, 2}
            The first or the second group.
        values : ndarray
            Where to evaluate them, in the unit of measurement.
        count : int, default 50
            How many draws to use, evenly spaced through the trace.

        Returns
        -------
        ndarray
            A row for each draw, and a column for each value.

        Examples
        --------
        >>> import twoarm as ta
        >>> x = [12, 15, 17, 19, 20, 22, 24, 25, 27, 30, 61]
        >>> y = [5, 7, 8, 10, 11, 13, 14, 16, 18, 21]
        >>> result = ta.best.analyze_two(x, y)
        >>> result.predictive_densities(1, result.observed_data(1)).shape
        (50, 11)
        """
        self.observed_data(group_id)
        mean_name, sigma_name, _ = group_variables(group_id if len(self.data) == 2 else None)
        chosen = np.linspace(0, self.trace[mean_name].size - 1, count).astype(int)[:, None]
        mean, sigma = self.trace[mean_name][chosen], self.trace[sigma_name][chosen]
        return t_density((values - mean) / sigma, self.trace["Normality"][chosen]) / sigma

    def _findings(self) -> str:
        low, high = self.hdi(self.contrast)
        mean = self.posterior_mean(self.contrast)
        line = f"{self.contrast.lower()} {mean:.3g}, 95% HDI [{low:.3g}, {high:.3g}]"
        return f"{line}; {self.convergence}" if self.convergence else line


class BestResultsOne(BestResults):
    """BEST's posterior for one sample, or for the differences of pairs.

    Attributes
    ----------
    trace : dict of str to ndarray
        Draws of "Mean", "Sigma" (the t distribution's scale), "SD", "Normality" (its degrees of
        freedom) and "Effect size", which is (mean - ref_val) / SD.
    data, version, ref_val, mostly_tied, model, inference_data, convergence
        As in `BestResults`, which also has the methods.
    method, n_x, n_y, dropped_x, dropped_y
        Likewise.

    References
    ----------
    Kruschke, J. K. (2013). Bayesian estimation supersedes the t test. Journal of Experimental
    Psychology: General, 142(2), 573-603.

    Examples
    --------
    >>> import twoarm as ta
    >>> list(ta.best.analyze_one([5, 7, 8, 10, 11, 13]).trace)
    ['Mean', 'Sigma', 'SD', 'Normality', 'Effect size']
    """

    contrast = "Mean"


class BestResultsTwo(BestResults):
    """BEST's posterior for two independent groups.

    Attributes
    ----------
    trace : dict of str to ndarray
        Draws of "Group 1 mean", "Group 1 sigma" (the t distribution's scale), "Group 1 SD", the
        same for group 2, "Normality" (the shared degrees of freedom), "Difference of means",
        "Difference of SDs" and "Effect size", which divides by the root mean square of the SDs.
    data, version, ref_val, mostly_tied, model, inference_data, convergence
        As in `BestResults`, which also has the methods.
    method, n_x, n_y, dropped_x, dropped_y
        Likewise.

    References
    ----------
    Kruschke, J. K. (2013). Bayesian estimation supersedes the t test. Journal of Experimental
    Psychology: General, 142(2), 573-603.

    Examples
    --------
    >>> import twoarm as ta
    >>> x = [12, 15, 17, 19, 20, 22, 24, 25, 27, 30, 61]
    >>> y = [5, 7, 8, 10, 11, 13, 14, 16, 18, 21]
    >>> result = ta.best.analyze_two(x, y)
    >>> round(result.posterior_mean("Group 2 mean"))
    12
    """

    contrast = "Difference of means"


def t_density(values: Floats, normality: Any) -> Floats:
    """Student's t density with location 0 and sigma 1."""
    from scipy.special import beta

    kernel = (1 + values**2 / normality) ** (-(normality + 1) / 2)
    return kernel / (np.sqrt(normality) * beta(0.5, normality / 2))


def t_densities(normalities: Sequence[float] = TYPICAL_NORMALITIES) -> dict[str, Floats]:
    """Columns of standard values, their normal density, and their t density at each normality."""
    if not all(0 < normality < math.inf for normality in normalities):
        raise ValueError(f"normalities must be positive and finite, got {normalities}")
    values = np.linspace(-6, 6, 241)
    columns = {"value": values, "normal": np.exp(-(values**2) / 2) / math.sqrt(2 * math.pi)}
    return columns | {f"ν = {nu:g}": t_density(values, nu) for nu in normalities}
