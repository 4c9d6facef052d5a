import secrets
import sys
import textwrap

import pytest

from tests.support.studies import NORMAL
from twoarm.study.config.study import load_study


@pytest.fixture(scope="session")
def make_study():
    """A small study, with changes to its one scenario, its one procedure or its other keys."""

    def make(scenario=None, procedure=None, **keys):
        scenario = {"name": "s", "x": NORMAL, "y": NORMAL} | (scenario or {})
        config = {
            "replicates": 100,
            "sizes": [10],
            "scenarios": [{key: value for key, value in scenario.items() if value is not None}],
            "procedures": [{"name": "p", "test": "student"} | (procedure or {})],
        }
        return load_study(config | keys)

    return make


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    """Write a module into the working directory, and get the import path of its function f."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(source):
        name = f"own_{secrets.token_hex(4)}"
        (tmp_path / f"{name}.py").write_text(textwrap.dedent(source))
        sys.path_importer_cache.clear()
        return f"{name}:f"

    return write
