"""The manifest, and what `twoarm verify` and the next run make of each change."""

import getpass
import hashlib
import json
import re
import sys
from importlib import metadata

from tests.support.projects import RATES


def test_the_manifest_accounts_for_every_file(undisturbed):
    manifest = json.loads((undisturbed / "reports/manifest.json").read_text())
    built = [*undisturbed.path.glob("reports/trial/*"), *undisturbed.tables()]
    for file in [*built, undisturbed / "reports/index.html"]:
        entry = manifest["outputs"][file.relative_to(undisturbed.path).as_posix()]
        assert entry["sha256"] == hashlib.sha256(file.read_bytes()).hexdigest()
    assert manifest["format_version"] == 1
    assert manifest["outputs"][RATES]["rule"] == "study_aggregate"
    assert manifest["seeds"] == {"config/studies/trial.yaml": 7}
    assert manifest["config"]["config/studies/trial.yaml"]["sizes"] == [[8, 8], [15, 15]]
    assert manifest["packages"]["numpy"] == metadata.version("numpy")
    assert {"config/studies/probe.py", "config/studies/trial.yaml"} <= manifest["inputs"].keys()
    assert {"workflow/Snakefile", "src/twoarm/methods/frequentist/t_tests.py"} <= manifest[
        "sources"
    ].keys()
    assert (
        manifest["outputs"][RATES]["sha256"] in (undisturbed / "reports/manifest.html").read_text()
    )


def test_a_file_outside_the_project_is_checked_but_its_path_is_not_told(fresh, tmp_path):
    pilot = tmp_path / "private" / "pilot.csv"
    pilot.parent.mkdir()
    pilot.write_text("score\n" + "\n".join(str(value / 10) for value in range(14)))
    source = json.dumps({"pilot": str(pilot), "column": "score"})
    fresh.edit("config/studies/trial.yaml", "{distribution: expon}", source)
    fresh.build()
    for name in ("manifest.json", "manifest.html"):
        text = (fresh / "reports" / name).read_text()
        assert "pilot.csv" in text
        assert not re.search(rf'private|"/\w|{sys.prefix}|["/]{getpass.getuser()}\b', text)
    fresh.twoarm("verify")
    pilot.write_text("score\n1\n2\n")
    assert re.search(rf"stale: {RATES} \(\S+pilot.csv changed\)", fresh.complaint())


def test_an_altered_table_is_named_and_made_again(finished, undisturbed):
    finished.edit(RATES, ",300,", ",301,")
    assert f"altered: {RATES}" in finished.complaint()
    finished.build()
    finished.twoarm("verify")
    assert finished.results() == undisturbed.results()


def test_a_missing_figure_is_named_and_rebuilt(finished, undisturbed):
    figure = min(finished.path.glob("reports/trial/*.pdf"))
    figure.unlink()
    assert f"missing: reports/trial/{figure.name}" in finished.complaint()
    finished.build()
    assert finished.results() == undisturbed.results()


def test_an_edited_config_makes_its_results_stale_until_the_next_run(finished):
    tables = finished.tables()
    finished.edit("config/studies/trial.yaml", "pretest_alpha: 0.05", "pretest_alpha: 0.1")
    stale = finished.complaint()
    assert f"stale: {RATES} (config/studies/trial.yaml changed)" in stale
    assert "stale: reports/index.html" in stale
    finished.build()
    finished.twoarm("verify")
    assert finished.tables() == tables


def test_a_page_is_stale_although_its_table_was_rebuilt_with_the_same_bytes(finished):
    finished.edit("config/studies/trial.yaml", "A trial of", "A test of")
    finished.run(RATES)
    assert "stale: reports/trial/index.html" in finished.complaint()
    assert "Out of date" in (finished / "reports/index.html").read_text("utf-8")
    finished.build()
    assert b"A test of" in finished.results()["index.html"]


def test_results_of_another_version_of_a_library_are_told_apart(finished):
    record = finished / f"results/records/{RATES}.json"
    finished.edit(record, f'"numpy": "{metadata.version("numpy")}"', '"numpy": "1.0"')
    assert "another version of numpy" in finished.build().stdout
    verified = finished.twoarm("verify").stdout
    assert f"numpy 1.0: {RATES}" in verified
    assert "current" not in verified
    assert "Mixed versions" in (finished / "reports/index.html").read_text("utf-8")
    assert f"numpy 1.0: {RATES}" in (finished / "reports/manifest.html").read_text("utf-8")


def test_a_removed_study_leaves_the_report_but_nothing_is_deleted(finished, undisturbed):
    (finished / "config/studies/trial.yaml").unlink()
    assert "trial.yaml is gone" in finished.complaint()
    finished.run()
    finished.twoarm("verify")
    assert not (finished / "reports/trial").exists()
    retired = {
        file.name: file.read_bytes() for file in (finished / "results/retired/trial").iterdir()
    }
    assert retired == undisturbed.results()
    assert len(finished.tables()) == 2


def test_verify_needs_a_manifest_that_it_can_read(finished):
    finished.edit("reports/manifest.json", '"format_version": 1', '"format_version": 2')
    assert "has format 2" in finished.complaint()
    (finished / "reports/manifest.json").write_text("{")
    assert "is damaged" in finished.complaint()
    (finished / "reports/manifest.json").unlink()
    assert "there is no reports/manifest.json" in finished.complaint()
