import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from twoarm.pipeline.garbage import KEEP_FREED_MEMORY, collect_garbage_rarely

# NumPy reads its settings as it loads, so the fixtures below import what they need themselves.
# The workers fill the cores already.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.environ.update(KEEP_FREED_MEMORY)
# Small work would run uncompiled, which agrees with the compiled form only to rounding.
os.environ.setdefault("TWOARM_COMPILE", "always")
# Commands run as users' do, from bytecode, which an edit must never leave stale.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# The same examples in every run. No deadline, because a first call may compile a kernel.
settings.register_profile(
    "twoarm",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("twoarm")

SLOW_FIRST = ("tests/workflow/test_whole_report.py", "tests/workflow/", "tests/methods/", "")


def pytest_collection_modifyitems(items):
    """Workers take a file at a time, and end together only if the quick files come last."""
    items.sort(key=lambda item: [item.nodeid.startswith(each) for each in SLOW_FIRST].index(True))
    collect_garbage_rarely()


@pytest.fixture
def project(tmp_path_factory):
    from tests.support.projects import Project

    return Project.new(tmp_path_factory.mktemp("project"))


@pytest.fixture
def trial():
    from tests.support.comparisons import trial_frame

    return trial_frame()


@pytest.fixture
def data_folder(trial, tmp_path, monkeypatch):
    """Work in a folder that holds recall.csv and trial.csv."""
    from tests.support.values import RECALL

    monkeypatch.chdir(tmp_path)
    shutil.copy(RECALL, tmp_path)
    trial.to_csv("trial.csv", index=False)
