import json
import sys
import zipfile

import pytest
from rocrate.rocrate import ROCrate

from tests.support.projects import Trial

ANALYSIS = "data: {file: data/patients.csv, value: score, group: arm}\n"
SECRET = "41.1357"


@pytest.fixture(scope="module")
def run(undisturbed, tmp_path_factory):
    project = undisturbed.copy_to(tmp_path_factory.mktemp("archived") / "project")
    scores = [SECRET, 38, 35, 40, 33, 31, 30, 36]
    rows = [f"{'ab'[number // 4]},{score}" for number, score in enumerate(scores)]
    (project / "data/patients.csv").write_text("\n".join(["arm,score", *rows]))
    (project / "data/unused.csv").write_text(SECRET)
    (project / "config/analyses/mine.yaml").write_text(ANALYSIS)
    project.run()
    return project


def unpack(archive, folder):
    with zipfile.ZipFile(archive) as crate:
        crate.extractall(folder)
    return Trial(folder, {"PYTHONPATH": str(folder / "src")})


def test_an_archive_is_an_ro_crate_that_verifies_and_rebuilds(run, tmp_path):
    assert "data/patients.csv" in run.twoarm("archive", tmp_path / "run.zip").stdout
    copy = unpack(tmp_path / "run.zip", tmp_path / "copy")
    files = {f.relative_to(copy.path).as_posix() for f in copy.path.rglob("*") if f.is_file()}
    crate = ROCrate(copy.path)
    assert {part["name"] for part in crate.data_entities} == files - {"ro-crate-metadata.json"}
    assert "ComputationalWorkflow" in crate.mainEntity.type
    assert files >= {"uv.lock", "data/patients.csv", "config/studies/probe.py"}
    assert "data/unused.csv" not in files
    for name in files:
        for folder in (run.path, sys.prefix):
            assert f"{folder}/".encode() not in (copy / name).read_bytes(), name
    assert "are current" in copy.twoarm("verify").stdout
    assert "Nothing to be done" in copy.run().stdout
    copy.build("--forceall")
    assert copy.results() == run.results()


def test_the_users_data_can_stay_out_with_all_that_shows_them(run, tmp_path):
    run.twoarm("archive", tmp_path / "run.zip", "--no-data")
    copy = unpack(tmp_path / "run.zip", tmp_path / "copy")
    kept = {file.name for file in (copy / "reports/analyses/mine").iterdir()}
    assert kept == {"results.csv", "index.card.json"}
    for file in filter(lambda file: file.is_file(), copy.path.rglob("*")):
        assert SECRET.encode() not in file.read_bytes(), file
    assert (
        "data/patients.csv" in json.loads((copy / "reports/manifest.json").read_text())["withheld"]
    )
    assert "not checked: data/patients.csv" in copy.twoarm("verify").stdout
    (copy / "data/patients.csv").write_text("other data")
    assert "data/patients.csv changed" in copy.twoarm("verify", check=False).stdout


def test_only_a_verified_run_is_archived_and_nothing_is_overwritten(finished):
    (finished / "old.zip").write_text("kept")
    assert "exists already" in finished.twoarm("archive", "old.zip", check=False).stdout
    finished.edit("config/studies/trial.yaml", "seed: 7", "seed: 8")
    assert "does not verify" in finished.twoarm("archive", "new.zip", check=False).stdout
    assert not (finished / "new.zip").exists()
