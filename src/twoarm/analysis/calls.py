"""How a method is called on a data set: its samples, scale, prior and options."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from twoarm.analysis.battery import SITE, Run, is_prediction, takes_prior
from twoarm.analysis.priors import prior_for
from twoarm.analysis.settings import AnalysisSettings
from twoarm.catalogue.entry import EFFECT_SIZE, HDI_WITH_ROPE, Method, Samples, load
from twoarm.methods.bayes.priors import Normal
from twoarm.methods.core.moments import mean_difference
from twoarm.methods.core.samples import Summary
from twoarm.methods.proportions.counts import Counts
from twoarm.options import spell
from twoarm.reading.datasets import DataSet

#: A method for means needs so many events, and so many others, in each group of a binary outcome.
FEWEST_EVENTS = 10
#: Where one group is over so many times the other's size, t is skewed, and more are needed. Without
#: them one tail of a nominal 2.5% reaches 4.4%, and with them it stays under 3.75%.
UNEVEN, FEWEST_EVENTS_IF_UNEVEN = 3, 30
#: BEST's draws reach no further into the tails.
WIDEST_HDI = 0.999


def lacking(method: Method, data: DataSet) -> str | None:
    """What the data lack for this method, if anything."""
    if data.event and method.outcome != "binary":
        counts = [counts_of(sample) for sample in (data.x, data.y) if sample is not None]
        sizes = [each.n for each in counts]
        fewest = FEWEST_EVENTS_IF_UNEVEN if max(sizes) > UNEVEN * min(sizes) else FEWEST_EVENTS
        if any(min(each.successes, each.n - each.successes) < fewest for each in counts):
            return f"needs {fewest} events, and as many other values, in each sample"
    if method.objection and (reason := load(method.objection)[0](data)):
        return str(reason)
    if method.uses not in ("means", "counts") and not data.has_observations:
        return "needs the observations"
    return "needs means and SDs" if method.needs_units and data.standardised else None


def counts_of(sample: Any) -> Any:
    """A sample of events as `Counts`."""
    if isinstance(sample, Counts):
        return sample
    return Counts(successes=int(sample.sum()), n=len(sample))


def _as_numbers(events: Any, less: float = 0.0) -> Any:
    """A sample of events, less a rate, as a method for means takes it."""
    if not isinstance(events, Counts):
        return None if events is None else events - less
    rate, n = events.successes / events.n, events.n
    return Summary(mean=rate - less, sd=math.sqrt(rate * (1 - rate) * n / (n - 1)), n=n)


def on_logs(data: DataSet) -> DataSet:
    """The data set of the natural logs. A value without one is named."""
    ratio = spell("units", "ratio")
    if not data.has_observations:
        raise ValueError(
            f"{ratio} needs the observations, since a mean and SD do not give a geometric mean"
        )
    if data.y is None and data.test_value <= 0:
        raise ValueError(f"{ratio} needs a positive {spell('test_value')}")
    if faulty := data.first_not_positive():
        column = f"{data.outcome!r} has" if data.outcome else "there is"
        raise ValueError(
            f"{ratio} needs positive values, but {column} {faulty}. A value of zero or less has "
            "no logarithm: correct it, or compare differences"
        )
    x, y = data.x, data.y
    return replace(
        data,
        x=np.log(np.asarray(x)),
        y=None if y is None else np.log(np.asarray(y)),
        test_value=math.log(data.test_value) if y is None else 0.0,
    )


def needs_logs(method: Method, settings: AnalysisSettings) -> bool:
    """Whether it must be given the logs. Others take the logs themselves."""
    return settings.units == "ratio" and method.estimand_in("ratio").unit != "ratio"


def _samples_for(run: Run, data: DataSet, settings: AnalysisSettings) -> Samples:
    """The data as this run's method takes them."""
    samples = Samples(*(on_logs(data) if needs_logs(run.method, settings) else data).samples())
    if data.event and run.method.outcome != "binary":
        samples = samples._replace(x=_as_numbers(data.x, data.test_value), y=_as_numbers(data.y))
    if run.part in ("x", "y"):
        return samples.singly()[run.part]
    if not run.adjusted_for:
        return samples
    covariates = dict[str, Any](data.covariates)
    if data.sites and SITE in run.adjusted_for:
        covariates[SITE] = _site_labels(data)
    return samples._replace(covariates=covariates or None, x_first=data.x_first)


def _site_labels(data: DataSet) -> tuple[Any, Any]:
    """The site of each x and of each y."""
    rows = [np.asarray(each) for each in (data.x_rows, data.y_rows)]
    of_row = np.empty(max(each.max(initial=0) for each in rows) + 1, object)
    for label, site in data.sites.items():
        of_row[site.x_rows] = of_row[site.y_rows] = label
    return of_row[rows[0]], of_row[rows[1]]


def call(run: Run, data: DataSet, settings: AnalysisSettings, *, equal_var: bool) -> Any:
    """The method's result. A ValueError says why there is none."""
    method, samples = run.method, _samples_for(run, data, settings)
    how = settings.rank_method if method.uses == "ranks" else "auto"
    options = dict(settings) | {"equal_var": equal_var, "method": how}
    further: dict[str, Any] = {"alpha": settings.alpha}
    if takes_prior(method):
        options["prior"] = prior_for(method, data, settings)
    if is_prediction(method):
        options["prior"] = _prediction(samples, settings, equal_var=equal_var)
        options["alternative"] = settings.predicted_side
    if method.kind == EFFECT_SIZE and method.unequal_variances:
        further["equal_var"] = equal_var
    if method.outcome == "binary" and data.design == "one-sample":
        further["rate"] = data.test_value
    if method.kind == HDI_WITH_ROPE:
        rope = settings.bounds
        if rope and settings.units == "ratio":
            rope = (math.log(rope[0]) if rope[0] else -math.inf, math.log(rope[1]))
        options["units"] = "d" if rope and settings.units == "d" else "raw"
        options["credible_mass"] = min(settings.level, WIDEST_HDI)
        further |= {"rope": rope or 0.0, "precise": True}
    return method.run(samples, options, **further)


def _prediction(samples: Samples, settings: AnalysisSettings, *, equal_var: bool) -> Normal:
    """The prior that a predicted effect stands for, in the unit of the samples."""
    effect = settings.predicted or 0
    if settings.units == "ratio":
        effect = math.log(effect)
    if settings.units == "d":
        effect *= mean_difference(**samples._asdict(), equal_var=equal_var).sd
    return Normal(scale=abs(effect))
