"""Holding a run against a stored one."""

import pytest

from tests.support.projects import RATES
from twoarm.audit.reference import compare_with_reference
from twoarm.files import read_csv, write_csv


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
    assert "holds the run itself" in finished.complaint("--save-reference", "reports")
    finished.twoarm("verify", "--save-reference", "kept")
    assert f"identical: {RATES}" in finished.twoarm("verify", "--against", "kept").stdout
    finished.edit("config/studies/trial.yaml", "pretest_alpha: 0.05", "pretest_alpha: 0.1")
    finished.build()
    assert f"different: {RATES}" in finished.complaint("--against", "kept")
    finished.twoarm("verify", "--save-reference", "kept")
    finished.twoarm("verify", "--against", "kept")
