"""Folders in which the real commands run, each as a process."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import pytest

from tests.support.warm_python import warm_python
from twoarm.cli.workflow import init

#: The main table of a `Trial`.
RATES = "reports/trial/error_rates.csv"


@dataclass
class Project:
    path: Path
    environment: dict = field(default_factory=dict)

    @classmethod
    def new(cls, path, studies=True):
        """As `twoarm init` makes it."""
        init(path, studies)
        return cls(path)

    def __truediv__(self, name):
        return self.path / name

    def start(self, *arguments, cold=False, **options):
        """Start `twoarm` in a process group of its own. Both streams come as `stdout`.

        If `cold`, it and its jobs start from nothing: see `warm_python`.
        """
        return subprocess.Popen(
            [sys.executable if cold else warm_python(), "-m", "twoarm", *map(str, arguments)],
            cwd=self.path,
            env=os.environ | self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            process_group=0,
            **options,
        )

    def twoarm(self, *arguments, check=True, **options):
        process = self.start(*arguments, **options)
        printed, _ = process.communicate()
        if check and process.returncode:
            pytest.fail(printed[-10_000:], pytrace=False)
        return subprocess.CompletedProcess(process.args, process.returncode, printed)

    def run(self, *arguments, tiny=False, cores=2, **options):
        """Run the workflow, on config/tiny.yaml if `tiny`."""
        config = ["--configfile", "config/tiny.yaml"] if tiny else []
        return self.twoarm("run", *arguments, *config, "--cores", cores, **options)

    def complaint(self, *arguments):
        """What `twoarm verify` prints, which must be a plain refusal."""
        verified = self.twoarm("verify", *arguments, check=False)
        assert verified.returncode == 1
        assert "Traceback" not in verified.stdout
        return verified.stdout

    def edit(self, name, old, new):
        text = (self / name).read_text()
        assert old in text
        (self / name).write_text(text.replace(old, new))

    def copy_to(self, folder):
        shutil.copytree(self.path, folder, symlinks=True)
        return type(self)(folder)


class Trial(Project):
    """A project whose only study is named `trial`."""

    def build(self, *arguments, **options):
        return self.run("trial", *arguments, **options)

    def results(self):
        """The bytes of each table, figure and page of the study."""
        return {file.name: file.read_bytes() for file in (self / "reports/trial").iterdir()}

    def tables(self):
        """Each replicate table with its inode and time, which a rewrite would change."""
        files = sorted(self.path.glob("results/**/*.parquet"))
        return {file: (file.stat().st_ino, file.stat().st_mtime_ns) for file in files}

    def replicates(self):
        """The stored rows, in an order that does not depend on the jobs."""
        rows = pd.read_parquet(self / "results/studies/trial/replicates")
        return rows.set_index(["scenario", "n_x", "replicate"]).sort_index()
