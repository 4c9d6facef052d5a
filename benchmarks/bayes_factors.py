"""The Bayes factors beside `pingouin.bayesfactor_ttest`, the fastest peer for any of them."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import pingouin
from scipy import stats

import twoarm as ta
from benchmarks.harness import Comparison
from benchmarks.harness.calls import beside_recorded, compare, seconds
from benchmarks.harness.commands import in_imports
from twoarm.methods.bayes.rank_bayes import rank_likelihood
from twoarm.methods.core.ranks import pooled_ranks

PEER = "pingouin.bayesfactor_ttest"
PEER_ROWS = 100
# Seconds of CPU time for one call in R, measured apart: three studies, and one replication.
META_TTEST_BF, REPLICATION_BF = 0.0045, 0.29
PRIORS = {
    "Cauchy": ta.Cauchy(),
    "informed t": ta.StudentT(df=3, loc=0.35, scale=0.102),
    "normal": ta.Normal(loc=0.4, scale=0.25),
    "uniform": ta.Uniform(low=-0.5, high=1.5),
}


def samples(rows, n, ties="no ties"):
    x, y = np.random.default_rng(n).normal(size=(2, rows, n))
    x += 2 / np.sqrt(n)
    if ties == "five-point ratings":
        return np.clip(np.round([x, y]), -2, 2)
    return np.round([x, y], 1) if ties == "one decimal" else (x, y)


def peer_loop(x, y):
    """The peer on the first rows. It is handed t, so it does less work than we do."""
    n = x.shape[-1]
    values = np.atleast_1d(ta.t_test(x, y, equal_var=True).statistic)[:PEER_ROWS].tolist()
    return lambda: [pingouin.bayesfactor_ttest(t, n, n, r=2**-0.5) for t in values]


def t_batches() -> Iterator[Comparison]:
    for n, rows in {10: 20_000, 80: 20_000, 5000: 2000}.items():
        x, y = samples(rows, n)
        t = ta.t_test(x, y, equal_var=True).statistic
        timed = partial(
            compare, peer=PEER, theirs=peer_loop(x, y), items=rows, peer_items=PEER_ROWS
        )
        yield timed(
            f"t Bayes factor, batch from t, {n} a group",
            lambda t=t, n=n: ta.t_statistic_bayes_factor(t, n, n).bf10,
            target=50,
        )
        # At 5,000 a group, merely reading the data takes longer than the target allows.
        yield timed(
            f"t Bayes factor, batch from data, {n} a group",
            lambda x=x, y=y: ta.t_bayes_factor(x, y).bf10,
            target=50 if n < 5000 else None,
        )


def t_calls() -> Iterator[Comparison]:
    sides = ("two-sided", "greater", "less")
    for n in (10, 80, 5000):
        (x,), (y,) = samples(1, n)
        groups = [ta.Summary(mean=float(v.mean()), sd=float(v.std(ddof=1)), n=n) for v in (x, y)]

        def check(result, peer):
            # The peer knows one prior, so the result's curve is checked under that.
            jzs = result.with_prior(PRIORS["Cauchy"], alternative="two-sided")
            np.testing.assert_allclose(jzs.bf10, peer, rtol=1e-6)

        timings = [
            compare(
                f"t Bayes factor, one call, {n} a group, slowest prior and side ({name}, {side})",
                partial(ta.t_bayes_factor, *groups, prior=PRIORS[name], alternative=side),
                PEER,
                peer_loop(x, y),
                target=2,
                check=check,
            )
            for name, side in product(PRIORS, sides)
        ]
        yield min(timings, key=lambda timing: timing.ratio)


def ranks() -> Iterator[Comparison]:
    """No peer computes this exactly, so answers are checked against steps twice as fine."""
    for n, ties in product((10, 40, 80, 5000), ("no ties", "one decimal", "five-point ratings")):
        rows = 2000 if n < 5000 else 2
        x, y = samples(rows, n, ties)
        finer = rank_likelihood(pooled_ranks(x[:50], y[:50]), fineness=2.0)
        expected = finer.log_integrals(PRIORS["Cauchy"].parameters)[:, 0]

        def check(logs, _, expected=expected):
            np.testing.assert_allclose(
                np.atleast_1d(logs)[:50], expected[: np.size(logs)], 1e-4, 1e-4
            )

        timed = partial(compare, peer=PEER, theirs=peer_loop(x, y), check=check)
        yield timed(
            f"rank Bayes factor, batch, {n} a group, {ties}",
            lambda x=x, y=y: ta.rank_bayes_factor(x, y).log_bf10,
            target=2 if n == 40 else None,
            items=rows,
            peer_items=min(rows, PEER_ROWS),
        )
        yield timed(
            f"rank Bayes factor, one call, {n} a group, {ties}",
            lambda x=x, y=y: ta.rank_bayes_factor(x[0], y[0]).log_bf10,
            target=None,
            peer_items=min(rows, PEER_ROWS),
        )


def unequal_variances() -> Iterator[Comparison]:
    for n in (10, 40, 5000):
        rows = 1000
        x, y = samples(rows, n)
        alone = [ta.unequal_variance_bayes_factor(x[i], 2 * y[i]).log_bf10 for i in range(20)]
        yield compare(
            f"unequal-variance Bayes factor, batch, {n} a group",
            lambda x=x, y=2 * y: ta.unequal_variance_bayes_factor(x, y).log_bf10,
            PEER,
            peer_loop(x, y),
            target=1 / 2 if n == 40 else None,
            items=rows,
            peer_items=PEER_ROWS,
            check=lambda logs, _, alone=alone: np.testing.assert_allclose(
                logs[:20], alone, 0, 1e-9
            ),
        )


def common_effect_bf10(*studies):
    """A sum over effects with SciPy's densities, for studies given as t and the size of a group."""
    effects = np.linspace(-2, 2, 801)
    ratios = [
        stats.nct.pdf(t, 2 * n - 2, effects * np.sqrt(n / 2)) / stats.t.pdf(t, 2 * n - 2)
        for t, n in studies
    ]
    prior = stats.cauchy.pdf(effects, scale=2**-0.5)
    return np.prod(ratios, axis=0) @ prior * (effects[1] - effects[0])


def replications() -> Iterator[Comparison]:
    def pooled(*statistics):
        result = ta.pool([ta.t_statistic_bayes_factor(t, 40, 40) for t in statistics])
        _ = result.heterogeneity  # Part of the work that is timed.
        return result.bf10

    def replicated(original, new):
        earlier = ta.t_statistic_bayes_factor(original, 40, 40).posterior
        return ta.t_statistic_bayes_factor(new, 60, 60, prior=earlier).bf10

    batch = np.random.default_rng(0).normal(1.5, 1, (3, 5000))
    yield from beside_recorded(
        "pooling three studies",
        pooled,
        "BayesFactor's meta.ttestBF",
        META_TTEST_BF,
        batch,
        reference=lambda *statistics: common_effect_bf10(*((t, 40) for t in statistics)),
    )
    yield from beside_recorded(
        "replication Bayes factor",
        replicated,
        "ReplicationBF",
        REPLICATION_BF,
        batch[:2],
        reference=lambda original, new: (
            common_effect_bf10((original, 40), (new, 60)) / common_effect_bf10((original, 40))
        ),
    )


def intervals() -> Iterator[Comparison]:
    x, y = samples(2000, 40)
    scale = seconds(peer_loop(x, y))[0] / PEER_ROWS
    cost, _ = seconds(lambda: ta.t_bayes_factor(x, y).posterior.hdi())
    yield Comparison(
        "highest-density interval, batch, 40 a group", PEER, cost / len(x), scale, None
    )


def large_ranks() -> Iterator[Comparison]:
    for ties in ("no ties", "five-point ratings"):
        (x,), (y,) = samples(1, 5000, ties)
        cost, result = seconds(partial(ta.rank_bayes_factor, x, y))
        # With so many normal values, their ranks say nearly all that they do.
        np.testing.assert_allclose(result.log_bf10, ta.t_bayes_factor(x, y).log_bf10, atol=0.3)
        yield Comparison(f"rank Bayes factor, 5,000 a group, {ties}", "one second", cost, 1.0, 1)
    forms = {
        "no ties": lambda x, y: (x, y),
        "small ties": lambda x, y: (x.round(4), y.round(4)),
        "no overlap": lambda x, y: (x + 20, y),
    }
    for name, form in forms.items():
        tenth, whole = (
            seconds(partial(ta.rank_bayes_factor, *form(*np.squeeze(samples(1, n)))))[0]
            for n in (10_000, 100_000)
        )
        work = f"rank Bayes factor, 100,000 a group, {name}"
        yield in_imports(work, whole, 1)
        yield Comparison(work, "a tenth of the data", whole, tenth, 1 / 15)


def run() -> Iterator[Comparison]:
    yield from t_batches()
    yield from t_calls()
    yield from ranks()
    yield from unequal_variances()
    yield from replications()
    yield from intervals()
    yield from large_ranks()
