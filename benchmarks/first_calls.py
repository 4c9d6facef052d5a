"""What a new user waits for: a whole process with an empty cache, beside importing pingouin."""

from collections.abc import Iterator

from benchmarks.harness import Comparison
from benchmarks.harness.commands import empty_cache, in_imports, python, twoarm
from benchmarks.harness.inputs import OUTCOMES, RECALL, many_outcomes

DATA = "import numpy, twoarm as ta; x, y, a, b = numpy.random.default_rng(0).normal(size=(4, {}))"
#: Each call, with the sizes of a group at which it is slowest or changes its method.
CALLS = {
    "t_test(x, y, covariates=[(a, b)])": [3000],
    "hedges_g(x, y)": [10],
    "mann_whitney(x.round(1), y.round(1))": [49],
    "signed_rank(x.round(1), y.round(1))": [49],
    "hodges_lehmann(x.round(1), y.round(1))": [49, 3000],
    "brunner_munzel(x[:9], y)": [9, 30],
    "permutation_test(x, y)": [30],
    "proportion_test(x > 0, y > 0)": [3000],
    "t_bayes_factor(x, y)": [50],
    "unequal_variance_bayes_factor(x, y)": [10],
    "rank_bayes_factor(x, y)": [50, 1900, 10_000],
    "rank_bayes_factor(x.round(2), y.round(2))": [1900],
    "best.hdi_decision(x, y)": [3000],
}
COMPARISONS = {
    "compare(x, y)": [10, 1900, 10_000],
    "compare(x.round(1), y.round(1))": [45, 3000],
    "compare(x, y, paired=True)": [3000],
    "compare(x, y, covariates=[(a, b)])": [3000],
    "compare(x > 0, y > 0)": [3000],
}
PLANS = ["t --effect 0.5", "t_bayes_factor --effect 0.5", "mann_whitney --effect 0.5"]


def run() -> Iterator[Comparison]:
    for calls, allowed in ((CALLS, 2), (COMPARISONS, 3)):
        for call, sizes in calls.items():
            for size in sizes:
                with empty_cache():
                    finished = python(f"{DATA.format(size)}; ta.{call}")
                yield in_imports(f"first `{call}`, {size:,} a group", finished.seconds, allowed)
    with empty_cache():
        finished = twoarm("compare", *RECALL)
    yield in_imports("first `twoarm compare`, recall file", finished.seconds, 3)
    with empty_cache() as folder:
        finished = twoarm(
            "compare", *many_outcomes(folder, rows=80), "--html", folder / "page.html"
        )
    yield in_imports(f"first `--html` with {OUTCOMES} outcomes", finished.seconds, 5)
    for line in PLANS:
        with empty_cache():
            finished = twoarm("plan", *line.split())
        yield in_imports(f"first `twoarm plan {line}`", finished.seconds, 5)
