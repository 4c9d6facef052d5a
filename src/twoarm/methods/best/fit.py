"""Where BEST's posterior lies, so that its grids can be put there.

At a given normality, the EM algorithm finds each group's maximum likelihood mean and sigma. The
posterior's height at those fits shows which normalities matter, and how closely their nodes must
be spaced.
"""

import math
from typing import Any

import numpy as np

from twoarm.methods._jit.compiled import kernel
from twoarm.methods._jit.lanes import compiled_form_of, filled, jitable, load8, log, total
from twoarm.methods._jit.loops import each, summed
from twoarm.methods.best.condensed import REPEATS, Sample, size_of
from twoarm.methods.best.model import Priors
from twoarm.methods.best.node_quantiles import coarseness
from twoarm.methods.core.samples import Floats

# Normality's nodes are evenly spaced in a position between these ends: see `excess_normality`.
# They are 3e-10 and 24,000 above the minimum, which leaves out under 1e-10 of the prior.
FIRST_POSITION, LAST_POSITION = -3.0, 9.0
# These two only end a loop that does not settle. The grids check their own accuracy afterwards.
MAX_NORMALITIES = 2000
MAX_FIT_STEPS = 500
# Eight products of 18 terms each. Within sigma's limits a term is under 1e16, so none overflows.
BLOCK = 144


def excess_normality(position: Any) -> Any:
    """Normality above its minimum: a log axis whose long way down to the minimum is squeezed."""
    return 3 * np.exp(position - np.exp(-position))


_excess_normality = kernel(excess_normality)


@kernel
def normality_at(position: float, priors: Priors) -> tuple[float, float]:
    """Normality at a position, and the position's log prior density up to a constant."""
    excess = _excess_normality(position)
    log_jacobian = math.log(excess * (1 + math.exp(-position)))
    return priors.min_normality + excess, log_jacobian - excess / priors.mean_excess_normality


def _sums_of_logs(values: Floats, mean: Any, weight: float) -> Any:
    """Uncompiled, this and `log_mass` also take an array of means."""
    return np.add.reduce(np.log1p(weight * np.subtract.outer(mean, values) ** 2), -1)


@compiled_form_of(_sums_of_logs)
def _sum_of_logs(values: Floats, mean: float, weight: float) -> float:
    whole, rest, log_terms = values.size // 8 * 8, 1.0, 0.0
    # The logarithm of a product stands in for a sum of logarithms, at a fraction of the cost.
    for i in range(whole, values.size):
        rest *= 1 + weight * (values[i] - mean) ** 2
    for start in range(0, whole, BLOCK):
        product = filled(load8(values, 0), 1.0)
        for i in range(start, min(start + BLOCK, whole), 8):
            deviations = load8(values, i) - mean
            product *= weight * deviations * deviations + 1.0
        log_terms += total(log(product))
    return log_terms + math.log(rest)


@kernel
def log_mass(
    sample: Sample, normality: float, mean: Any, sigma: float, log_sigma: float, priors: Priors
) -> Any:
    """A group's log posterior mass in a cell of log sigma and of a width in step with sigma."""
    weight = 1 / (normality * sigma * sigma)
    log_terms = _sum_of_logs(sample.values, mean, weight)
    if sample.points:
        log_terms += (REPEATS - 1) * _sum_of_logs(sample.values[: sample.points], mean, weight)
    sigma_power = 1 + priors.sigma_is_uniform - size_of(sample)
    return (
        sigma_power * log_sigma - (normality + 1) / 2 * log_terms - (mean / priors.mean_sd) ** 2 / 2
    )


@kernel
def fit_t(
    sample: Sample, normality: float, mean: float, sigma: float, priors: Priors
) -> tuple[float, float]:
    """Climb from a guess to the likelihood's peak by EM. With normality over 1 there is one."""
    # 3% of a standard error, which is ample for a grid's centre.
    values, tolerance = sample.values, 0.03 / math.sqrt(size_of(sample))
    for _ in range(MAX_FIT_STEPS):
        weights = first = second = 0.0
        spread = normality * sigma * sigma
        for i in each(values.size):
            deviation = values[i] - mean
            weight = (1 + (REPEATS - 1) * (i < sample.points)) / (spread + deviation * deviation)
            weights += summed(weight)
            first += summed(weight * deviation)
            second += summed(weight * deviation * deviation)
        shift, previous = first / weights, sigma
        mean += shift
        sigma = math.sqrt(max(second / weights - shift * shift, priors.min_sigma**2))
        if max(abs(shift), abs(sigma - previous)) < tolerance * sigma:
            break
    return mean, sigma


@jitable
def group_at(values: Floats, bounds: Any, group: int) -> Sample:
    """The rows of `bounds` are where each group starts, and its number of points."""
    return Sample(values[bounds[0, group] : bounds[0, group + 1]], bounds[1, group])


@kernel
def _scan(
    values: Floats, bounds: Any, priors: Priors, first: float, step: float, count: int
) -> tuple[Floats, Floats]:
    """Each node's log posterior mass at the fit, and the fits as [node, group, mean or sigma]."""
    groups, size = bounds.shape[1] - 1, 0
    for group in range(groups):
        size += size_of(group_at(values, bounds, group))
    log_masses, fits = np.empty(count), np.empty((count, groups, 2))
    for node in range(count - 1, -1, -1):
        normality, log_masses[node] = normality_at(first + node * step, priors)
        log_constant = math.lgamma((normality + 1) / 2) - math.lgamma(normality / 2)
        log_masses[node] += size * (log_constant - math.log(normality) / 2)
        for group in range(groups):
            sample = group_at(values, bounds, group)
            mean, sigma = 0.0, 1.0
            if node < count - 1:
                mean, sigma = fits[node + 1, group, 0], fits[node + 1, group, 1]
            mean, sigma = fit_t(sample, normality, mean, sigma, priors)
            fits[node, group, 0], fits[node, group, 1] = mean, sigma
            log_masses[node] += log_mass(sample, normality, mean, sigma, math.log(sigma), priors)
    return log_masses, fits


@kernel
def normality_nodes(
    values: Floats, bounds: Any, priors: Priors, spacing: float, depth: float
) -> tuple[float, float, Floats, Floats]:
    """Zoom in until the nodes within `depth` of the top are at most `spacing` SDs apart.

    `group_at` finds the groups. Returns the first position, the step, the log masses at the fits
    relative to the highest, and the fits.
    """
    first, last, step = FIRST_POSITION, LAST_POSITION, 0.6 * spacing
    while True:
        count = math.ceil((last - first) / step) + 1
        log_masses, fits = _scan(values, bounds, priors, first, step, count)
        top, low, high = log_masses.max(), count, 0
        masses = np.empty(count)
        for node in range(count):
            log_masses[node] -= top
            masses[node] = math.exp(log_masses[node])
        for node in range(count):
            here = log_masses[node]
            before, after = log_masses[max(node - 1, 0)], log_masses[min(node + 1, count - 1)]
            # A narrow peak may rise far above the nodes on either side of it.
            rise = (2 * here - before - after) / 4 if here >= max(before, after) else 0.0
            if here + rise > -depth:
                low, high = min(low, max(node - 1, 0)), min(node + 1, count - 1)
        first, last = first + low * step, first + high * step
        finer = step * 0.9 * spacing / coarseness(masses)
        if finer >= 0.9 * step or last - first > MAX_NORMALITIES * finer:
            return first, step, log_masses[low : high + 1], fits[low : high + 1]
        step = finer
