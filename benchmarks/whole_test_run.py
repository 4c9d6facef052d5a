"""The README's test command, beside importing pingouin."""

import sys
from collections.abc import Iterator

from benchmarks.harness import Comparison
from benchmarks.harness.commands import command, in_imports
from benchmarks.harness.inputs import REPOSITORY

# Three and a half minutes, where the import takes 1.2 s.
IMPORTS = 175


def run() -> Iterator[Comparison]:
    arguments = sys.executable, "-m", "pytest", "--numprocesses", "auto"
    yield in_imports("all tests", command(*arguments, cwd=REPOSITORY).seconds, IMPORTS)
