"""Print a Markdown table for each suite. The status is 1 if a target is missed."""

import argparse
import importlib
import os
import pkgutil
import platform
import sys

import benchmarks
from benchmarks.harness import Comparison

SUITES = [
    module.name
    for module in pkgutil.iter_modules(benchmarks.__path__)
    if not module.ispkg and module.name != "__main__"
]


def amount(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = (value * 1e3, "ms") if value >= 1e-3 else (value * 1e6, "µs")
    return f"{rounded(value)} {unit}"


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def row(result: Comparison) -> str:
    cells = [
        result.work,
        result.peer,
        amount(result.cost, result.unit),
        amount(result.peer_cost, result.unit),
        f"{rounded(result.ratio)}×",
        "" if result.target is None else f"{rounded(result.target)}×",
        "" if result.target is None else "yes" if result.met else "**no**",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; all by default")
    chosen = parser.parse_args().suites or SUITES
    if unknown := set(chosen) - set(SUITES):
        parser.error(f"no suite {', '.join(sorted(unknown))}. Choose from {', '.join(SUITES)}.")
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}")
    all_met = True
    for suite in chosen:
        print(f"\n### {suite}\n")
        print("| work | peer | twoarm | peer's cost | ratio | target | met |")
        print("|---|---|--:|--:|--:|--:|---|")
        for result in importlib.import_module(f"benchmarks.{suite}").run():
            print(row(result), flush=True)
            all_met &= result.met
    return 0 if all_met else 1


sys.exit(main())
