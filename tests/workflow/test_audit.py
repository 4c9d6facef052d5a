import getpass
import hashlib
import json
import re
import subprocess
import sys
from importlib import metadata

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import stats

from twoarm.audit import environment
from twoarm.audit.reference import compare_with_reference
from twoarm.files import read_csv, write_csv

RATES = "reports/trial/error_rates.csv"
REPLAY = ("replay", "trial", "--scenario", "shifted", "--n", 15, "--replicate")


def manifest_of(project):
    return json.loads((project / "reports/manifest.json").read_text())


def complaint(project, *arguments):
    verified = project.twoarm("verify", *arguments, check=False)
    assert verified.returncode == 1
    assert "Traceback" not in verified.stdout
    return verified.stdout


def test_the_manifest_accounts_for_every_file(undisturbed):
    manifest = manifest_of(undisturbed)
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
    assert re.search(rf"stale: {RATES} \(\S+pilot.csv changed\)", complaint(fresh))


def test_the_commit_and_uncommitted_changes_are_recorded(tmp_path, monkeypatch):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=tmp_path, text=True)

    (tmp_path / "src").mkdir()
    for name in ("kept", "edited", "deleted"):
        (tmp_path / "src" / name).write_text(name)
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "--no-gpg-sign", "--message", "Start")
    (tmp_path / "src/deleted").unlink()
    for name in ("src/edited", "src/new file", "diary"):
        (tmp_path / name).write_bytes(b"x")
    monkeypatch.setattr(environment, "PROJECT", tmp_path)
    monkeypatch.setattr(environment, "PACKAGE", tmp_path / "src/twoarm")
    digest = hashlib.sha256(b"x").hexdigest()
    assert environment.version_control() == {
        "commit": git("rev-parse", "HEAD").strip(),
        "uncommitted": {"src/edited": digest, "src/new file": digest, "src/deleted": None},
    }


def test_an_altered_table_is_named_and_made_again(finished, undisturbed):
    finished.edit(RATES, ",300,", ",301,")
    assert f"altered: {RATES}" in complaint(finished)
    finished.build()
    finished.twoarm("verify")
    assert finished.results() == undisturbed.results()


def test_a_missing_figure_is_named_and_rebuilt(finished, undisturbed):
    figure = min(finished.path.glob("reports/trial/*.pdf"))
    figure.unlink()
    assert f"missing: reports/trial/{figure.name}" in complaint(finished)
    finished.build()
    assert finished.results() == undisturbed.results()


def test_an_edited_config_makes_its_results_stale_until_the_next_run(finished):
    tables = finished.tables()
    finished.edit("config/studies/trial.yaml", "pretest_alpha: 0.05", "pretest_alpha: 0.1")
    stale = complaint(finished)
    assert f"stale: {RATES} (config/studies/trial.yaml changed)" in stale
    assert "stale: reports/index.html" in stale
    finished.build()
    finished.twoarm("verify")
    assert finished.tables() == tables


def test_a_page_is_stale_although_its_table_was_rebuilt_with_the_same_bytes(finished):
    finished.edit("config/studies/trial.yaml", "A trial of", "A test of")
    finished.run(RATES)
    assert "stale: reports/trial/index.html" in complaint(finished)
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
    assert "trial.yaml is gone" in complaint(finished)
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
    assert "has format 2" in complaint(finished)
    (finished / "reports/manifest.json").write_text("{")
    assert "is damaged" in complaint(finished)
    (finished / "reports/manifest.json").unlink()
    assert "there is no reports/manifest.json" in complaint(finished)


@pytest.mark.parametrize(
    ("column", "change", "verdict"),
    [
        ("mcse", lambda value: value, "identical"),
        ("mcse", lambda value: value * (1 + 1e-8), "within tolerance"),
        ("mcse", lambda value: value * (1 + 1e-5), "different"),
        ("mcse", lambda value: None, "different"),
        ("failed", lambda value: value + 1, "different"),
    ],
)
def test_each_table_gets_a_verdict(finished, monkeypatch, column, change, verdict):
    finished.twoarm("verify", "--save-reference", "kept")
    monkeypatch.chdir(finished.path)
    rows = read_csv(RATES)
    rows[2][column] = change(rows[2][column])
    write_csv(rows, RATES)
    verdicts = {each.path: each for each in compare_with_reference(finished / "kept", 1e-6)}
    assert verdicts[RATES].verdict == verdict
    assert verdicts[RATES].fails == (f"row 4, {column}" in str(verdicts[RATES]))
    assert verdicts["reports/trial/differences.csv"].verdict == "identical"


def test_a_run_that_differs_from_the_reference_fails(finished):
    assert "holds the run itself" in complaint(finished, "--save-reference", "reports")
    finished.twoarm("verify", "--save-reference", "kept")
    assert f"identical: {RATES}" in finished.twoarm("verify", "--against", "kept").stdout
    finished.edit("config/studies/trial.yaml", "pretest_alpha: 0.05", "pretest_alpha: 0.1")
    finished.build()
    assert f"different: {RATES}" in complaint(finished, "--against", "kept")
    finished.twoarm("verify", "--save-reference", "kept")
    finished.twoarm("verify", "--against", "kept")


def test_replay_shows_the_data_behind_the_stored_row(undisturbed):
    shown = undisturbed.twoarm(*REPLAY, 299).stdout
    x, y = (json.loads(values) for values in re.findall(r"^[xy] = (.*)", shown, re.MULTILINE))
    row = undisturbed.replicates().loc["shifted", 15, 299]
    assert row["student.pvalue"] == pytest.approx(stats.ttest_ind(x, y).pvalue, rel=1e-9)
    assert "Every statistic matches" in shown
    assert "0 to 299" in undisturbed.twoarm(*REPLAY, 300, check=False).stdout


def test_replay_notices_a_wrong_stored_value(finished):
    for path in finished.tables():
        file = pq.ParquetFile(pa.BufferReader(path.read_bytes()))
        with pq.ParquetWriter(path, file.schema_arrow) as writer:
            for group in map(file.read_row_group, range(file.num_row_groups)):
                place = group.schema.get_field_index("student.pvalue")
                wrong = pa.array(group[place].to_numpy() * 1.000001)
                writer.write_table(group.set_column(place, "student.pvalue", wrong))
    replayed = finished.twoarm(*REPLAY, 0, check=False)
    assert replayed.returncode == 1
    assert re.findall(r"^ *(\S+) .* differs$", replayed.stdout, re.MULTILINE) == ["student.pvalue"]
