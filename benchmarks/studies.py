"""Whole studies through the workflow on two cores, from an empty results/."""

import math
import shutil
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Comparison
from benchmarks.harness.calls import seconds
from benchmarks.harness.commands import Finished, command, empty_project, twoarm
from twoarm.files import read_csv
from twoarm.validation import yaml_text

NORMAL = {"distribution": "norm"}
THREE_TESTS = {
    "replicates": 25_000,
    "sizes": [10, 20, 40, 80],
    "scenarios": [{"name": "normal", "x": NORMAL, "y": NORMAL, "grid": {"x.loc": [0, 0.5]}}],
    "procedures": [
        {"name": "student", "test": "student"},
        {"name": "welch", "test": "welch"},
        {"name": "jzs", "test": "t_bayes_factor"},
    ],
}
KELTER_DATA_SETS = 480_000
R_REPLICATES = (100, 1_100)


def add_study(project: Path, name: str, study: dict[str, Any]) -> None:
    (project / "config/studies" / f"{name}.yaml").write_text(yaml_text(study), "utf-8")


def run_afresh(*targets: str, study: dict[str, Any] | None = None) -> tuple[Finished, list[Any]]:
    """Build the targets in a new folder, and give the first study's rates. `study` defines it."""
    with empty_project() as folder:
        if study:
            add_study(folder, targets[0], study)
        finished = twoarm("run", *targets, "--cores", "2", cwd=folder)
        return finished, read_csv(folder / "reports" / targets[0] / "error_rates.csv")


@cache
def run_kelter() -> tuple[Finished, list[Any]]:
    """One run serves every suite that measures against it."""
    return run_afresh("kelter")


def fill_compile_caches(*targets: str) -> None:
    """Compiling is paid once for an installation, so it is kept out of the timings."""
    with empty_project() as folder:
        twoarm("run", *targets, "--cores", "2", "--configfile", "config/tiny.yaml", cwd=folder)


def pingouin_loop_seconds() -> float:
    """One `pingouin.ttest` call for each of Kelter's data sets, extrapolated from 80 calls."""
    import pingouin

    rng = np.random.default_rng(1)
    samples = [rng.normal(size=(2, n)) for n in range(10, 81, 10) for _ in range(10)]
    cost, _ = seconds(lambda: [pingouin.ttest(x, y) for x, y in samples], budget=3)
    return cost / len(samples) * KELTER_DATA_SETS


def simdesign(rscript: str) -> tuple[float, list[Any]]:
    """R's time for the whole study, extrapolated from two runs so that start-up counts once."""
    script, times = Path(__file__).with_name("simdesign_study.R"), []
    with empty_project() as folder:
        for replicates in R_REPLICATES:
            times.append(command(rscript, script, str(replicates), "r.csv", cwd=folder).seconds)
        rates = read_csv(folder / "r.csv")
    line = np.polyfit(R_REPLICATES, times, 1)
    return float(np.polyval(line, THREE_TESTS["replicates"])), rates


def against_simdesign(rscript: str) -> Comparison:
    """Both run the same study, and their rates must agree within Monte Carlo error."""
    ours, rates = run_afresh("three", study=THREE_TESTS)
    peer_seconds, peer_rates = simdesign(rscript)
    theirs = {(row["n"], row["d"]): row for row in peer_rates}
    for row in rates:
        rate, other = row["rejection_rate"], theirs[row["n_x"], row["x.loc"]][row["procedure"]]
        assert abs(rate - other) < 4.5 * math.sqrt(rate * (1 - rate) / R_REPLICATES[-1]), row
    work = "Student, Welch and JZS on 200,000 data sets"
    return Comparison(work, "SimDesign with BayesFactor", ours.seconds, peer_seconds, 10)


def run() -> Iterator[Comparison]:
    fill_compile_caches("all")

    kelter, rates = run_kelter()
    assert sum(row["replicates"] for row in rates) == 12 * KELTER_DATA_SETS
    assert not any(row["failed"] for row in rates)
    loop = pingouin_loop_seconds()
    yield Comparison("`kelter` target", "a `pingouin.ttest` loop", kelter.seconds, loop, 55)
    yield Comparison("largest job of `kelter`", "the limit", kelter.peak_mb, 1000, 1, unit="MB")

    if rscript := shutil.which("Rscript"):
        yield against_simdesign(rscript)
    else:
        print("SimDesign was not timed: put Rscript, with BayesFactor, on PATH.", file=sys.stderr)

    everything, _ = run_afresh("kelter", "all")
    yield Comparison(
        "all targets", "the `kelter` target", everything.seconds, kelter.seconds, 1 / 5
    )
