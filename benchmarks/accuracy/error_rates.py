"""How near `--error-rates` comes to the true rates, as docs/guides/error-rates.md quotes.

The true rates come from SciPy's tests on fresh draws from the populations themselves. The
estimates come from single samples of those populations, as a user would have one.
"""

import sys
from dataclasses import replace

import numpy as np
from scipy import stats

import twoarm as ta
from twoarm.analysis.error_rates.rates import simulate_rates

TRUE_REPLICATES, SAMPLES = 40_000, 60
RATINGS = np.arange(1.0, 6)


def normal(sd):
    return lambda rng, size: rng.normal(0, sd, size)


def exponential(rng, size):
    return rng.exponential(1, size) - 1


def lognormal(rng, size):
    return rng.lognormal(0, 1, size) - np.exp(0.5)


def ratings(*shares):
    return lambda rng, size: rng.choice(RATINGS, size, p=shares)


PEERS = {
    "student": lambda x, y: stats.ttest_ind(x, y, axis=1),
    "welch": lambda x, y: stats.ttest_ind(x, y, axis=1, equal_var=False),
    "mann_whitney": lambda x, y: stats.mannwhitneyu(x, y, axis=1, method="asymptotic"),
    "t_test": lambda x, y: stats.ttest_1samp(x, 0, axis=1),
}
#: Each has x, y (of three times the size), and the methods whose null holds in it.
CASES = {
    "normal, SDs 3 and 1": (normal(3), normal(1), ["student", "welch", "mann_whitney"]),
    "exponential, normal": (exponential, normal(1), ["welch"]),
    "ratings, wide and narrow": (
        ratings(0.3, 0.15, 0.1, 0.15, 0.3),
        ratings(0.03, 0.2, 0.54, 0.2, 0.03),
        ["mann_whitney"],
    ),
    "one exponential sample": (exponential, None, ["t_test"]),
    "one lognormal sample": (lognormal, None, ["t_test"]),
}


def main(sizes):
    print("case | n of x | method | true | median estimate | middle 80% of estimates")
    for name, (draw_x, draw_y, keys) in CASES.items():
        for n in sizes:
            rng = np.random.default_rng(n)

            def draw(count, n=n, rng=rng, draw_x=draw_x, draw_y=draw_y):
                return draw_x(rng, (count, n)), draw_y(rng, (count, 3 * n)) if draw_y else None

            many, (xs, ys) = draw(TRUE_REPLICATES), draw(SAMPLES)
            pairs = list(zip(xs, ys if draw_y else [None] * SAMPLES, strict=True))
            first = ta.compare(*pairs[0], rank_method="asymptotic")
            first = replace(first, numbers={key: first.numbers[key] for key in keys})
            found = [
                simulate_rates(replace(first, data=replace(first.data, x=x, y=y))).rates
                for x, y in pairs
            ]
            for key in keys:
                true = np.mean(PEERS[key](*many).pvalue < 0.05)
                rates = [own[key]["type_1_rate"] for own in found if key in own]
                low, median, high = np.percentile(rates, [10, 50, 90])
                print(f"{name} | {n} | {key} | {true:.1%} | {median:.1%} | {low:.1%} to {high:.1%}")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [5, 10, 15, 30, 60])
