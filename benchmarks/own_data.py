"""`twoarm compare` beside importing pingouin, and on a large file beside a script of its peers."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks.harness import Comparison
from benchmarks.harness.commands import Finished, best_of, in_imports, python, twoarm
from benchmarks.harness.inputs import OUTCOMES, RECALL, many_outcomes

ROWS = 1_000_000
MEMORY_MB = 2048
PAGE_MB = 3
SCRIPT = """
import sys, pandas, pingouin, scipy.stats
frame = pandas.read_csv(sys.argv[1])
x, y = (frame.score[frame.arm == arm] for arm in "ab")
print(pingouin.ttest(x, y), scipy.stats.mannwhitneyu(x, y))
"""
# Each in a new process, since the import is part of what a reader costs.
READERS = {
    "twoarm": "from twoarm.reading.layouts import DataFile, read_data_sets; "
    "read_data_sets(DataFile(file=sys.argv[1], value='score', group='arm'))",
    "pandas": "import pandas; frame = pandas.read_csv(sys.argv[1]); "
    "[frame.score[frame.arm == arm] for arm in 'ab']",
}


def run() -> Iterator[Comparison]:
    # The first run fills the cache of compiled code.
    recall = best_of(4, twoarm, "compare", *RECALL, "--json")
    _check(recall, welch=2.82341, left_out=set())
    yield in_imports("compare, recall file", recall.seconds, 1)
    with tempfile.TemporaryDirectory() as folder:
        yield from _page_of_outcomes(Path(folder))
        yield from _large_files(Path(folder))


def _page_of_outcomes(folder: Path) -> Iterator[Comparison]:
    page = folder / "page.html"
    finished = best_of(2, twoarm, "compare", *many_outcomes(folder, rows=100), "--html", page)
    np.testing.assert_equal(page.read_text("utf-8").count("<details>"), OUTCOMES)
    work = f"compare --html, {OUTCOMES} outcomes"
    yield in_imports(work, finished.seconds, 5)
    yield Comparison(work, "the size limit", page.stat().st_size / 1e6, PAGE_MB, 1, unit="MB")


def _large_files(folder: Path) -> Iterator[Comparison]:
    rng = np.random.default_rng(0)
    in_x = rng.random(ROWS) < 0.5
    latent = rng.normal(size=ROWS) + 0.01 * in_x
    kinds = {"continuous": latent.round(9), "ratings": (latent + 3).round().clip(1, 5)}
    for kind, values in kinds.items():
        path = folder / f"{kind}.csv"
        rows = zip(range(ROWS), np.where(in_x, "a", "b"), values, strict=True)
        path.write_text("id,arm,score\n" + "".join(f"{i},{a},{v}\n" for i, a, v in rows))
        large = best_of(3, twoarm, "compare", path, "--value", "score", "--group", "arm", "--json")
        welch = stats.ttest_ind(values[in_x], values[~in_x], equal_var=False).statistic
        _check(large, welch, {"rank_bayes_factor", "shapiro_wilk_x", "shapiro_wilk_y"})
        work = f"compare, a million rows, {kind}"
        script = best_of(3, python, SCRIPT, path).seconds
        yield Comparison(work, "pandas, pingouin and SciPy", large.seconds, script, 1)
        ours, theirs = (
            best_of(3, python, f"import sys; {code}", path).seconds for code in READERS.values()
        )
        yield Comparison(f"reading a million rows, {kind}", "pandas", ours, theirs, None)
        yield Comparison(work, "the memory limit", large.peak_mb, MEMORY_MB, 1, unit="MB")


def _check(finished: Finished, welch: float, left_out: set[str]) -> None:
    [outcome] = json.loads(finished.stdout)["outcomes"]
    np.testing.assert_allclose(outcome["results"]["welch"]["statistic"], welch, rtol=1e-5)
    np.testing.assert_equal(set(outcome["methods_left_out"]), left_out)
