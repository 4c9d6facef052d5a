"""Each kind of work loads only the libraries that it needs, so that it starts quickly."""

import subprocess
import sys

import pytest

import twoarm
from tests.support.commands import ON_RECALL
from twoarm.pipeline.sources import PROJECT
from twoarm.study.storage.store import study_files


def loaded_by(program, *arguments):
    """The modules that a new process holds as it ends."""
    tell = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
    command = [sys.executable, "-c", tell + program, *arguments]
    loaded = set(subprocess.check_output(command, encoding="utf-8").splitlines()[-1].split())
    assert "twoarm" in loaded
    return loaded


def test_every_public_name_loads():
    assert "t_test" in twoarm.__all__
    assert all(getattr(twoarm, name) is not None for name in twoarm.__all__)


@pytest.mark.parametrize("module", ["twoarm", "twoarm.cli.main"])
def test_starting_loads_no_heavy_library(module):
    heavy = {"matplotlib", "numba", "pandas", "pymc", "scipy.stats", "snakemake"}
    assert not heavy & loaded_by(f"import {module}")


def test_the_answer_needs_no_heavy_library(data_folder):
    loaded = loaded_by("import twoarm.__main__", "compare", *ON_RECALL.split())
    assert "numpy" in loaded
    assert not loaded & {"pandas", "matplotlib", "scipy.stats", "pymc", "jinja2"}


@pytest.mark.parametrize(("copies", "used"), [(1, set()), (50_000, {"pyarrow"})])
def test_reading_imports_only_what_pays(tmp_path, copies, used):
    rows = "".join(f"a,{i}.25\nb,{i}\n" for i in range(copies))
    (tmp_path / "a.csv").write_text(f"g,v\na,1.5\nb,2\na,3\nb,7\n{rows}a,NA\n")
    program = (
        "from twoarm.reading.layouts import DataFile, read_data_sets;"
        "read_data_sets(DataFile(file=sys.argv[1], value='v', group='g'))"
    )
    assert loaded_by(program, tmp_path / "a.csv") & {"pandas", "pyarrow"} == used


def test_best_loads_heavy_libraries_only_when_used():
    loaded = loaded_by("from twoarm import best; print(best.analyze_one([1, 2, 4]))")
    assert not loaded & {"matplotlib", "pymc", "pandas", "scipy.stats"}
    loaded = loaded_by("from twoarm import best; best.plot_all")
    assert loaded & {"matplotlib", "pymc"} == {"matplotlib"}


def test_the_methods_of_a_study_do_not_load_scipy_stats():
    program = (
        "import twoarm as ta; x, y = [1, 2, 4], [3, 5, 9];"
        "ta.t_test(x, y), ta.mann_whitney(x, y), ta.shapiro_wilk(x)"
    )
    assert "scipy.stats" not in loaded_by(program)


def test_planning_the_shipped_studies_loads_no_numerical_library():
    program = (
        "import twoarm.study.storage.store, twoarm.study.views;"
        "from twoarm.study.config.study import load_study;"
        "[load_study(path) for path in sys.argv[1:]]"
    )
    loaded = loaded_by(program, *study_files(PROJECT / "config/studies").values())
    assert not loaded & {"numpy", "numba", "scipy", "pandas", "pyarrow"}
