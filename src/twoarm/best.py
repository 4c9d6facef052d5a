"""BEST (Kruschke, 2013): Bayesian estimation of means and spreads that resists outliers.

The names are those of the `best` package. Matplotlib loads with the first plot, and PyMC with
the first `method="pymc"`.
"""

from importlib import import_module
from typing import Any

from twoarm.analysis.best_fit import analyze_one, analyze_two
from twoarm.analysis.best_results import BestResults, BestResultsOne, BestResultsTwo
from twoarm.methods.bayes.samplers.sampling import ConvergenceError
from twoarm.methods.best.decision import HdiDecision, hdi_decision

_PLOTS = ("plot_all", "plot_data_and_prediction", "plot_posterior", "plot_t_distributions")
__all__ = [
    "BestResults",
    "BestResultsOne",
    "BestResultsTwo",
    "ConvergenceError",
    "HdiDecision",
    "analyze_one",
    "analyze_two",
    "hdi_decision",
    *_PLOTS,
]


def __getattr__(name: str) -> Any:
    if name not in _PLOTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("twoarm.figures.best"), name)


def __dir__() -> list[str]:
    return __all__
