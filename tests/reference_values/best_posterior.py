"""BEST's posterior, as a plain sum over a dense box of its parameters."""

import numpy as np
import pandas as pd
from scipy import special, stats


def brute_force(groups, version):
    """Each group's posterior masses on one dense box of (normality, log sigma, mean)."""
    pooled = np.concatenate(groups)
    centre, unit = pooled.mean(), pooled.std()
    shift, mean_excess = {1: (1, 29), 2: (2.5, 27.5)}[version]
    excess = np.exp(np.arange(-9, 6.2, 0.3))
    nu = (shift + excess)[:, None, None]
    log_sigma = np.log(unit) + np.linspace(-np.log(1000), np.log(1000), 231)[:, None]
    positions = np.linspace(-11, 11, 301)
    grids, means = [], []
    for values in groups:
        mu = np.median(values) + unit / 20 * np.sinh(positions)
        logs = stats.norm.logpdf(mu, centre, 1000 * unit) + np.log(np.cosh(positions))
        logs = logs + (log_sigma if version == 1 else 0)
        # The t densities, as their peak and each value's fall from it.
        logs = logs + len(values) * (stats.t.logpdf(0, nu) - log_sigma)
        for value, count in zip(*np.unique(values, return_counts=True), strict=True):
            logs -= count * (nu + 1) / 2 * np.log(1 + ((value - mu) / np.exp(log_sigma)) ** 2 / nu)
        grids.append(logs)
        means.append(mu)
    shares = [special.softmax(logs, axis=(1, 2)) for logs in grids]
    # Any point's log density less the log of its share is the log of the sum.
    evidence = sum(
        logs.max(axis=(1, 2)) - np.log(share.max(axis=(1, 2)))
        for logs, share in zip(grids, shares, strict=True)
    )
    weights = special.softmax(evidence + np.log(excess) - excess / mean_excess)[:, None, None]
    masses = [weights * share for share in shares]
    return masses, nu, log_sigma, means


def two_group_moments(x, y):
    """The mean and SD of the difference of means, and the mean of log normality."""
    masses, nu, _, means = brute_force([x, y], version=2)
    weights = masses[0].sum(axis=(1, 2))
    (mean_x, square_x), (mean_y, square_y) = (
        [(mass * mu**power).sum(axis=(1, 2)) / weights for power in (1, 2)]
        for mass, mu in zip(masses, means, strict=True)
    )
    # Given normality, the groups are independent.
    mean = weights @ (mean_x - mean_y)
    variance = weights @ (square_x - 2 * mean_x * mean_y + square_y) - mean**2
    return mean, np.sqrt(variance), weights @ np.log(nu.ravel())


if __name__ == "__main__":
    groups = pd.read_csv("data/recall.csv").groupby("Condition").CriticalRecall
    moments = two_group_moments(groups.get_group("Fixation"), groups.get_group("Horizontal"))
    print("difference of means {:.4f} (SD {:.4f}), mean log normality {:.4f}".format(*moments))
