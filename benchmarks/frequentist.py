"""The frequentist methods beside SciPy and pingouin, for one data set and for a batch."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import pingouin
from scipy import stats

import twoarm as ta
from benchmarks.harness import Comparison
from benchmarks.harness.calls import compare

BATCH_ROWS = {10: 5000, 80: 2000, 5000: 40}
BOUND = 0.5


def scipy_t(x, y):
    return stats.ttest_ind(x, y, axis=-1, equal_var=False).pvalue


def rank_method(x, ties):
    """The method that both sides are told to use. SciPy's exact tests ignore ties."""
    return "exact" if x.shape[-1] < 50 and not ties else "asymptotic"


def scipy_mann_whitney(x, y, ties):
    method = rank_method(x, ties)
    return stats.mannwhitneyu(x, y, axis=-1, method=method).pvalue


def scipy_signed_rank(x, y, ties):
    method = rank_method(x, ties)
    return stats.wilcoxon(x, y, axis=-1, method=method, correction=True).pvalue


def scipy_tost(x, y):
    welch = partial(stats.ttest_ind, axis=-1, equal_var=False)
    lower, upper = (
        welch(x + BOUND, y, alternative="greater"),
        welch(x - BOUND, y, alternative="less"),
    )
    return np.maximum(lower.pvalue, upper.pvalue)


def tests(ties):
    """Each test's name, our p value, SciPy's, and the target for a batch.

    Batches of tests on t need only be no slower: in small groups, about half of our time goes to
    the t distribution, which is SciPy's own.
    """
    return [
        ("Welch", lambda x, y: ta.t_test(x, y).pvalue, scipy_t, 1),
        (
            "Mann–Whitney",
            lambda x, y: ta.mann_whitney(x, y, method=rank_method(x, ties)).pvalue,
            partial(scipy_mann_whitney, ties=ties),
            2,
        ),
        ("TOST", lambda x, y: ta.tost(x, y, bounds=BOUND).pvalue, scipy_tost, 1),
        (
            "Shapiro–Wilk",
            lambda x, _: ta.shapiro_wilk(x).pvalue,
            lambda x, _: stats.shapiro(x, axis=-1 if x.ndim > 1 else None).pvalue,
            1,
        ),
        (
            "signed-rank",
            lambda x, y: ta.signed_rank(x, y, method=rank_method(x, ties)).pvalue,
            partial(scipy_signed_rank, ties=ties),
            2,
        ),
        (
            "Levene",
            lambda x, y: ta.levene(x, y).pvalue,
            lambda x, y: stats.levene(x, y, axis=-1).pvalue,
            1,
        ),
        (
            "Brunner–Munzel",
            lambda x, y: ta.brunner_munzel(x, y, method="asymptotic").pvalue,
            lambda x, y: stats.brunnermunzel(x, y, axis=-1).pvalue,
            2,
        ),
        (
            "Yuen",
            lambda x, y: ta.yuen(x, y).pvalue,
            lambda x, y: stats.ttest_ind(x, y, axis=-1, equal_var=False, trim=0.2).pvalue,
            1,
        ),
    ]


def close(ours, theirs, rtol=1e-4):
    # SciPy's Shapiro–Wilk weights have about seven digits, and its far tails fewer.
    np.testing.assert_allclose(ours, theirs, rtol=rtol, atol=1e-12, equal_nan=False)


def beside_scipy() -> Iterator[Comparison]:
    for (n, rows), ties in product(BATCH_ROWS.items(), (False, True)):
        x, y = np.random.default_rng(n).normal(0, 2, (2, rows, n))
        if ties:
            x, y = x.round(), y.round()
            y[:, 0] = x[:, 0]
        case = f"{n:,} a group" + (", ties" if ties else "")
        for name, ours, theirs, batch_target in tests(ties):
            one, batch = (x[0], y[0]), (x, y)
            for kind, data, items, target in (
                ("one", one, 1, 2),
                ("batch", batch, rows, batch_target),
            ):
                yield compare(
                    f"{name}, {kind}, {case}",
                    partial(ours, *data),
                    "SciPy",
                    partial(theirs, *data),
                    target=target,
                    items=items,
                    peer_items=items,
                    check=close,
                )


def exact_with_ties() -> Iterator[Comparison]:
    """SciPy is exact with ties only by listing every rearrangement."""
    x, y = np.random.default_rng(0).integers(1, 6, (2, 8))
    every = stats.PermutationMethod(n_resamples=np.inf)
    for name, ours, theirs in (
        ("Mann–Whitney", ta.mann_whitney, stats.mannwhitneyu),
        ("signed-rank", ta.signed_rank, stats.wilcoxon),
    ):
        yield compare(
            f"{name}, exact, 8 ratings a group",
            lambda ours=ours: ours(x, y).pvalue,
            "SciPy",
            lambda theirs=theirs: theirs(x, y, method=every).pvalue,
            target=2,
            check=close,
        )


def other_calls() -> Iterator[Comparison]:
    x, y = np.random.default_rng(0).normal(size=(2, 80))
    yield compare(
        "TOST, one, 80 a group",
        lambda: ta.tost(x, y, bounds=BOUND).pvalue,
        "pingouin",
        lambda: pingouin.tost(x, y, BOUND, correction=True)["pval"].item(),
        target=2,
    )
    yield compare(
        "permutation test, 9,999 resamples, 80 a group",
        lambda: ta.permutation_test(x, y).pvalue,
        "SciPy",
        lambda: stats.permutation_test((x, y), lambda a, b, axis: (a - b).mean(axis), rng=0).pvalue,
        target=2,
        check=partial(close, rtol=0.2),
    )
    yield compare(
        "Hodges–Lehmann with its interval, 2,000 a group",
        lambda: ta.hodges_lehmann(np.tile(x, 25), np.tile(y, 25)).estimate,
        "NumPy, the estimate alone",
        lambda: np.median(np.tile(x, 25)[:, None] - np.tile(y, 25)),
        target=2,
    )


def run() -> Iterator[Comparison]:
    yield from beside_scipy()
    yield from exact_with_ties()
    yield from other_calls()
