"""Every statistic of a study on a batch of replicates. NaN marks a failure."""

from collections.abc import Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from twoarm.catalogue.entry import ESTIMATE, Method, Samples
from twoarm.catalogue.posterior_rules import POSTERIOR_RULES
from twoarm.study.config.settings import DEFAULTS
from twoarm.study.design import Statistic
from twoarm.study.generate import TEST_STREAM, Array, part_of, random_stream
from twoarm.study.monitor import follow_looks
from twoarm.study.own.calls import run_plug_in
from twoarm.study.storage.jobs import Piece

Columns: TypeAlias = dict[str, Array]


def compute(seed: int, statistics: Sequence[Statistic], batch: Piece, samples: Samples) -> Columns:
    """The columns of the replicate table, for those statistics whose look the cell reaches."""
    columns: Columns = {}
    cell, curves, reached = batch.cell, dict[Any, Any](), None

    def run(statistic: Statistic, data: Samples, fields: Sequence[str], rows: Any) -> Columns:
        if statistic.plug_in:
            stream = partial(random_stream, seed, cell, TEST_STREAM)
            replicates = np.arange(batch.start, batch.stop)[rows].tolist()
            found = run_plug_in(statistic, data, fields, replicates, stream)
        else:
            found = _run_built_in(statistic, data, fields, curves)
        if statistic.is_given_logs and statistic.method.estimand.unit == "raw":
            found |= {name: np.exp(found[name]) for name in ESTIMATE if name in found}
        return found

    for statistic in (each for each in statistics if each.applies_to(cell)):
        if (n_x := statistic.size_in(cell)) != reached:
            reached, seen = n_x, part_of(samples, slice(None), n_x, cell.n_y_at(n_x))
            curves.clear()
        data, fields = as_analysed(statistic, seen), statistic.method.fields
        if statistic.stopping:
            found = follow_looks(statistic, cell, data, partial(run, statistic))
        else:
            found = run(statistic, data, fields, slice(None))
        columns |= {statistic.column(name): found[name] for name in fields}
    return columns


def as_analysed(statistic: Statistic, samples: Samples) -> Samples:
    """The data as a test gets them: with the baseline, the period or the logs that it asks for."""
    x, y = samples.x, samples.y
    covariates: Any = None
    if use := statistic.setting("use_baseline"):
        before_x, before_y = (samples.covariates or {})["baseline"]
        if use == "change":
            change = np.divide if statistic.is_of_ratios else np.subtract
            x, y = change(x, before_x), change(y, before_y)
        elif statistic.is_of_ratios:
            covariates = {"baseline": (np.log(before_x), np.log(before_y))}
        else:
            covariates = samples.covariates
    if statistic.is_given_logs:
        x, y = _logs(x), _logs(y)
    x_first = samples.x_first if statistic.setting("crossover") else None
    return Samples(x, y, statistic.paired, covariates, x_first)


def _logs(values: Array) -> Array:
    """A generator's value of zero or less fails its replicate, and is not just left out."""
    return np.log(np.where((values <= 0).any(axis=-1, keepdims=True), np.nan, values))


def _run_built_in(
    statistic: Statistic, samples: Samples, fields: Sequence[str], curves: dict[Any, Any]
) -> Columns:
    method, options = statistic.method, statistic.options
    if statistic.is_given_logs:
        options = options | {"units": "raw"}
    if method.per_sample:
        return _smaller_pvalue(method, samples)
    side = statistic.setting("alternative") or "two-sided"
    if statistic.curve in curves:
        prior = method.keywords(options)["prior"]
        result = curves[statistic.curve].with_prior(prior, alternative=side)
    else:
        result = method.run(samples, options, alternative=side)
        if statistic.curve:
            curves[statistic.curve] = result
    if rule := POSTERIOR_RULES.get(statistic.setting("decide_by")):
        settings = {name: statistic.setting(name) or DEFAULTS[name] for name in rule.settings}
        return rule.summarise(result.posterior, **settings)
    if interval := statistic.null_interval:
        return {"log_bf10": -result.interval(*interval).log_bf_inside_outside}
    ends = {}
    if "low" in fields and hasattr(result, "confidence_interval"):
        ends["low"], ends["high"] = result.confidence_interval()
    return {name: ends[name] if name in ends else getattr(result, name) for name in fields}


def _smaller_pvalue(method: Method, samples: Samples) -> Columns:
    """A test of each group is significant if either group's is."""
    pvalues = [method.run(alone, {}).pvalue for alone in samples.singly().values()]
    smaller = np.minimum.reduce(pvalues)
    return {"pvalue": smaller, "pvalue_x": pvalues[0], "pvalue_y": pvalues[-1]}
