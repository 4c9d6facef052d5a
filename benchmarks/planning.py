"""Plans beside what a user of pingouin or SciPy would run."""

import numpy as np
import pingouin
from scipy import stats

import twoarm as ta
from benchmarks.harness.calls import compare
from benchmarks.harness.commands import best_of, in_imports, twoarm

LOOP_REPLICATES = 200
#: How many imports of pingouin each may take.
COMMANDS = {
    "t --effect 0.5": 1,
    "t_bayes_factor --effect 0.5": 1,
    "t --effect 0.5 --looks 5": 1,
    "proportion_test --rate-x 0.6 --rate-y 0.4": 1,
    "rank_bayes_factor --effect 0.2": 5,
    "best --effect 0.5": 5,
    "t_bayes_factor --effect 0.2 --look-every 1 --threshold 20 --null-threshold inf": 5,
}
OUT_OF_REACH = [
    "rank_bayes_factor --effect 0.01",
    "best --effect 0.11",
    "rank_bayes_factor --effect 0.01 --distribution skewed",
]


def simulated_power(decides, n):
    """One point of a curve, by a loop over data sets."""
    x, y = np.random.default_rng(0).normal(size=(2, LOOP_REPLICATES, n))
    return np.mean([decides(a + 0.5, b) for a, b in zip(x, y, strict=True)])


def has_evidence(x, y):
    t = stats.ttest_ind(x, y).statistic
    return pingouin.bayesfactor_ttest(t, len(x), len(y)) >= 3


def within_error(ours, theirs):
    assert abs(ours - theirs) < 4 * np.sqrt(ours * (1 - ours) / LOOP_REPLICATES)


def t_tests():
    yield compare(
        "Power of a t test",
        lambda: ta.t_test_power(0.5, 64, 64),
        "pingouin",
        lambda: pingouin.power_ttest(d=0.5, n=64),
        target=2,
    )
    yield compare(
        "Size for a t test",
        lambda: ta.t_test_sample_size(0.5).n_continuous,
        "pingouin",
        lambda: pingouin.power_ttest(d=0.5, power=0.8),
        target=2,
    )
    yield compare(
        "Size for a t test, with its curve",
        lambda: ta.plan("t", effect=0.5).n_x,
        "pingouin.power_ttest, size alone",
        lambda: np.ceil(pingouin.power_ttest(d=0.5, power=0.8)),
        target=2,
    )


def other_tests():
    yield compare(
        "Fixed Bayes factor design, exact, with its curves",
        lambda: ta.plan("t_bayes_factor", effect=0.5, n=80).probability,
        f"a pingouin loop, one size, {LOOP_REPLICATES} replicates",
        lambda: simulated_power(has_evidence, 80),
        target=2,
        check=within_error,
    )
    ranks = ta.plan("mann_whitney", effect=0.5, n=60)
    yield compare(
        "Simulated Mann–Whitney plan, for each data set",
        lambda: ta.plan("mann_whitney", effect=0.5, n=60).probability,
        "a scipy.stats.mannwhitneyu loop",
        lambda: simulated_power(lambda x, y: stats.mannwhitneyu(x, y).pvalue < 0.05, 60),
        target=2,
        items=sum(row["replicates"] for row in ranks.table()),
        peer_items=LOOP_REPLICATES,
        check=within_error,
    )


def commands():
    for line, imports in COMMANDS.items():
        cost = best_of(2, twoarm, "plan", *line.split()).seconds
        yield in_imports(f"`twoarm plan {line}`", cost, imports)
    for line in OUT_OF_REACH:
        refused = best_of(2, twoarm, "plan", *line.split(), fails=True)
        assert "needs more than" in refused.stderr
        yield in_imports(f"Refusing `{line}`", refused.seconds, 2)


def run():
    yield from t_tests()
    yield from other_tests()
    yield from commands()
