"""Timing whole processes, and the folders that they run in."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks.harness import Comparison


@dataclass(frozen=True)
class Finished:
    """A command's wall time, the peak memory of its largest process, and what it printed."""

    seconds: float
    peak_mb: float
    stdout: str
    stderr: str


# A child inherits its parent's peak memory, so the command is started from a small process.
_MEASURE = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
print("", resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, sep="\\n", file=sys.stderr)
sys.exit(status)
"""


def command(*arguments: str | Path, cwd: Path | None = None, fails: bool = False) -> Finished:
    """Run a command once. It must succeed, or fail if `fails` says so."""
    start = time.perf_counter()
    process = subprocess.run(
        [sys.executable, "-S", "-c", _MEASURE, *arguments], cwd=cwd, capture_output=True, text=True
    )
    elapsed = time.perf_counter() - start
    if bool(process.returncode) != fails:
        raise RuntimeError(
            f"{arguments} gave status {process.returncode}:\n{process.stderr[-4000:]}"
        )
    units_in_mb = 2**20 if sys.platform == "darwin" else 2**10
    peak_mb = int(process.stderr.split()[-1]) / units_in_mb
    return Finished(elapsed, peak_mb, process.stdout, process.stderr)


def twoarm(*arguments: str | Path, cwd: Path | None = None, fails: bool = False) -> Finished:
    """Run the `twoarm` command of this environment."""
    return command(sys.executable, "-m", "twoarm", *arguments, cwd=cwd, fails=fails)


def python(code: str, *arguments: str | Path) -> Finished:
    return command(sys.executable, "-c", code, *arguments)


def best_of(times: int, run: Callable[..., Finished], *arguments: Any, **options: Any) -> Finished:
    """The fastest of several runs of a command."""
    return min((run(*arguments, **options) for _ in range(times)), key=lambda one: one.seconds)


@cache
def import_seconds() -> float:
    """The yardstick for whole commands: a process that only imports pingouin."""
    return best_of(3, python, "import pingouin").seconds


def in_imports(work: str, seconds: float, allowed: float) -> Comparison:
    """The row of work that may take `allowed` times as long as importing pingouin."""
    return Comparison(work, "importing pingouin", seconds, import_seconds(), 1 / allowed)


@contextmanager
def empty_cache() -> Iterator[Path]:
    """Commands run as just after installing. The folder is theirs to write in too."""
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, NUMBA_CACHE_DIR=folder, TWOARM_COMPILE=""),
    ):
        yield Path(folder)


@contextmanager
def empty_project() -> Iterator[Path]:
    """A temporary folder for `twoarm("run", "--cores", "2", cwd=folder)`."""
    with tempfile.TemporaryDirectory() as folder:
        twoarm("init", folder)
        yield Path(folder)
