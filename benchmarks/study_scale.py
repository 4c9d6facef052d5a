"""How the workflow grows with replicates and with cells."""

from collections.abc import Iterator

from benchmarks.harness import Comparison
from benchmarks.harness.commands import empty_project, twoarm
from benchmarks.studies import (
    NORMAL,
    THREE_TESTS,
    add_study,
    fill_compile_caches,
    pingouin_loop_seconds,
    run_afresh,
    run_kelter,
)
from twoarm.pipeline.sources import PROJECT
from twoarm.validation import read_yaml


def run() -> Iterator[Comparison]:
    fill_compile_caches("kelter")
    study = read_yaml(PROJECT / "config/studies/kelter.yaml")
    once, rates = run_kelter()
    tenfold, more = run_afresh("kelter", study=study | {"replicates": 10 * study["replicates"]})
    for few, many in zip(rates, more, strict=True):
        error = max(few["mcse"], 3 * many["mcse"], 3e-4)
        assert abs(few["rejection_rate"] - many["rejection_rate"]) < 5 * error, many
    work, peer = "ten times Kelter's replicates", "Kelter's study"
    yield Comparison(f"{work}, time", peer, tenfold.seconds, once.seconds, 1 / 11)
    loop = 10 * pingouin_loop_seconds()
    yield Comparison(f"{work}, time", "a `pingouin.ttest` loop", tenfold.seconds, loop, 100)
    yield Comparison(f"{work}, memory", peer, tenfold.peak_mb, once.peak_mb, 1 / 1.5, unit="MB")

    grid = {"x.loc": [i / 50 for i in range(50)], "x.scale": [1 + i / 10 for i in range(25)]}
    scenario = {"name": "normal", "x": NORMAL, "y": NORMAL, "grid": grid}
    with empty_project() as folder:
        add_study(folder, "wide", THREE_TESTS | {"scenarios": [scenario]})
        planned = twoarm("run", "wide", "--dry-run", cwd=folder)
    assert "study_test" in planned.stdout
    yield Comparison("planning 5,000 cells", "an allowance", planned.seconds, 10, 1)
