"""The data files that several suites give to `twoarm compare`."""

from pathlib import Path

import numpy as np

REPOSITORY = Path(__file__).parents[2]
RECALL = (REPOSITORY / "data" / "recall.csv", "--value", "CriticalRecall", "--group", "Condition")
OUTCOMES = 20


def many_outcomes(folder: Path, rows: int) -> tuple[str | Path, ...]:
    """Write a file of two groups and `OUTCOMES` outcomes, and give the arguments that read it."""
    values = np.random.default_rng(1).normal(50, 10, (rows, OUTCOMES)).round(2)
    lines = [",".join(["arm", *(f"y{index}" for index in range(OUTCOMES))])]
    lines += [",".join(["ab"[index % 2], *map(str, row)]) for index, row in enumerate(values)]
    path = folder / "outcomes.csv"
    path.write_text("\n".join(lines))
    return path, "--value", "y*", "--group", "arm"
