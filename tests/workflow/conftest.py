"""The shipped project, and one whose only study is study/trial.yaml, which makes two jobs."""

import shutil
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.projects import Project, Trial
from twoarm.pipeline.sources import PROJECT


@pytest.fixture(scope="session")
def made_once(tmp_path_factory, worker_id):
    """Gives the folder that `make` fills, in whichever worker asks for it first."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent

    def folder_of(make):
        folder, done = shared / make.__name__, shared / f"{make.__name__}.done"
        with FileLock(f"{folder}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)  # Another worker's attempt failed.
                make(folder)
                done.touch()
        return folder

    return folder_of


@pytest.fixture(scope="session")
def whole_report(made_once):
    """Every shipped study and example, built on the tiny config. It is for reading only."""

    def whole_report(folder):
        Project.new(folder).run(tiny=True)

    return Project(made_once(whole_report))


def new_trial(folder):
    project = Trial.new(folder, studies=False)
    study = Path(__file__).with_name("study")
    shutil.copytree(study, project / "config/studies", dirs_exist_ok=True)
    return project


@pytest.fixture(scope="session")
def undisturbed(made_once):
    """A finished run, for reading only. Its processes share nothing with those of other runs."""

    def undisturbed(folder):
        project = new_trial(folder)
        # Its jobs must keep to one thread, although more are on offer.
        project.environment = {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
        (project / "count-threads").touch()
        project.build(cores=1, cold=True)

    return Trial(made_once(undisturbed))


@pytest.fixture
def fresh(tmp_path):
    return new_trial(tmp_path / "a user's project")


@pytest.fixture
def finished(undisturbed, tmp_path):
    return undisturbed.copy_to(tmp_path / "a user's project")


@pytest.fixture
def checkout(tmp_path):
    """The package in a copy of the code, free to be edited. Put its parent on PYTHONPATH."""
    folder = tmp_path / "checkout"
    for part in ("src", "workflow", "profiles"):
        shutil.copytree(PROJECT / part, folder / part)
    shutil.copy2(PROJECT / "Snakefile", folder)
    return folder / "src/twoarm"
