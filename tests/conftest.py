import gc
import os

import pytest
from hypothesis import HealthCheck, settings

# Small work would run uncompiled, which agrees with the compiled form only to rounding.
os.environ.setdefault("TWOARM_COMPILE", "always")
# The workers fill the cores already.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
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
    gc.freeze()  # What is loaded by now stays, and need not be searched for garbage.


@pytest.fixture
def project(tmp_path_factory):
    from tests.support.projects import Project  # NumPy must load after the settings above.

    return Project.new(tmp_path_factory.mktemp("project"))
