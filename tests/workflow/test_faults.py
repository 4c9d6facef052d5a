"""After each fault, the same command gives the undisturbed results and keeps finished work."""

import os
import resource
import signal
import time

import numpy as np
import pandas as pd
import pytest

from twoarm.study.config.study import load_study
from twoarm.study.generate import generate

START = ("run", "trial", "--cores", "1")


@pytest.fixture
def recovers(undisturbed):
    def check(project, kept):
        project.build()
        assert project.results() == undisturbed.results()
        assert kept
        assert kept.items() <= project.tables().items()
        assert not list(project.path.rglob("*.partial"))
        project.twoarm("verify")

    return check


@pytest.fixture
def hanging_run(fresh):
    """A run with one table finished, whose second job is in the middle of writing its own."""
    (fresh / "hang").touch()
    with fresh.start(*START) as process:
        try:
            while not (fresh / "hanging").exists():
                assert process.poll() is None, process.stdout.read()
                time.sleep(0.05)
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def test_a_job_is_killed(fresh, recovers):
    (fresh / "kill-job").touch()
    assert fresh.build(cores=1, check=False).returncode != 0
    assert len(fresh.tables()) == 1
    assert not (fresh / "reports/trial/error_rates.csv").exists()
    recovers(fresh, kept=fresh.tables())


def test_the_whole_run_is_killed(fresh, hanging_run, recovers):
    os.killpg(hanging_run.pid, signal.SIGKILL)
    hanging_run.wait()
    assert len(fresh.tables()) == 1
    assert list(fresh.path.glob("results/**/*.partial"))
    recovers(fresh, kept=fresh.tables())


def test_a_run_that_died_keeps_its_jobs_under_another_job_size(fresh, hanging_run, recovers):
    os.killpg(hanging_run.pid, signal.SIGKILL)
    hanging_run.wait()
    fresh.edit("config/config.yaml", "job_seconds: 15", "job_seconds: 4")
    recovers(fresh, kept=fresh.tables())


def test_an_edit_during_a_run_fails_it(fresh, hanging_run):
    fresh.edit("config/studies/trial.yaml", "A trial of", "A test of")
    (fresh / "hanging").unlink()
    assert "config/studies/trial.yaml changed" in hanging_run.communicate()[0]
    assert hanging_run.returncode == 1


def test_a_second_run_waits_for_the_first(fresh, hanging_run, undisturbed):
    second = fresh.start(*START)
    assert any("Another run is using this folder" in line for line in second.stdout)
    (fresh / "hanging").unlink()
    hanging_run.communicate()
    assert "Nothing to be done" in second.communicate()[0]
    assert (hanging_run.returncode, second.returncode) == (0, 0)
    assert fresh.results() == undisturbed.results()
    fresh.twoarm("verify")


def test_the_disk_fills_in_the_middle_of_a_write(finished, recovers):
    """A limit on file sizes stands in for the disk. .ci/full-disk fills a real one, as root."""
    lost, kept = finished.tables().items()
    lost[0].unlink()

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    failed = finished.build(check=False, cold=True, preexec_fn=limit_files)
    assert failed.returncode != 0
    assert "File too large" in failed.stdout
    assert not list(finished.path.glob("results/**/*.npz"))
    recovers(finished, kept=dict([kept]))


@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, 5_000)])
def test_a_table_is_missing_or_truncated(finished, recovers, damage):
    lost, kept = finished.tables().items()
    damage(lost[0])
    assert lost[0].name in finished.twoarm("verify", check=False).stdout
    recovers(finished, kept=dict([kept]))


def test_a_table_is_damaged_without_a_change_of_size(finished, recovers):
    lost, kept = finished.tables().items()
    with lost[0].open("r+b") as table:
        table.seek(5_000)
        table.write(bytes(64))
    recovers(finished, kept=dict([kept]))


def test_a_users_test_that_raises_is_counted_as_failed(undisturbed, monkeypatch):
    monkeypatch.chdir(undisturbed.path)
    study = load_study("config/studies/trial.yaml")
    rates = pd.read_csv("reports/trial/error_rates.csv").set_index(["procedure", "scenario", "n_x"])
    for cell in study.cells:
        x, y = generate(study.seed, cell, 0, 300)[:2]
        answered = x[:, 0] <= 1.5
        row = rates.loc["own", cell.scenario.name, cell.n_x]
        assert (row.replicates, row.failed) == (300, np.sum(~answered))
        assert row.failed > 0
        assert row.rejection_rate == pytest.approx(np.mean((x[:, 0] > y[:, 0])[answered]))
    assert (rates.loc["two-stage"].failed == 0).all()
