import json
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twoarm.study.aggregate import write_tables
from twoarm.study.simulate import regenerate, simulate
from twoarm.study.storage.data_files import compute_on_data, write_data
from twoarm.study.storage.jobs import Table
from twoarm.study.storage.packing import plan_jobs
from twoarm.study.storage.replicate_tables import ReplicateTables, write_table


def replicates_of(jobs):
    pieces = (piece for job in jobs for piece in job.pieces)
    return sorted((cell.identity, i) for cell, start, stop in pieces for i in range(start, stop))


def table_of(job, study, path=""):
    """A finished job's table, as a later study finds it."""
    held = [statistic.identity for statistic in job.statistics]
    usable = frozenset(held if job.seed == study.seed else ())
    current = bool(usable) and held == [statistic.identity for statistic in study.statistics]
    return Table(job.name, str(path), [piece.address for piece in job.pieces], usable, current)


def replan(study, jobs, seconds):
    """The new jobs that a study needs after `jobs` have finished."""
    planned = plan_jobs(study, seconds, [table_of(job, study) for job in jobs])
    assert replicates_of(planned) == replicates_of(plan_jobs(study, 1e9))
    return [job for job in planned if job.name not in {old.name for old in jobs}]


def store(study, seconds, folder, earlier=()):
    def tables(jobs):
        return [table_of(job, study, folder / f"{job.name}.parquet") for job in jobs]

    jobs = plan_jobs(study, seconds, tables(earlier))
    for job in jobs:
        write_data(job, folder / "data.npz")
        write_table(job, compute_on_data(job, folder / "data.npz"), folder / f"{job.name}.parquet")
    return jobs, tables(jobs)


@given(
    st.lists(st.integers(2, 3000), min_size=1, max_size=6, unique=True),
    st.integers(1, 400),
    st.floats(1e-4, 1),
)
def test_jobs_hold_each_replicate_once(make_study, sizes, replicates, seconds):
    study = make_study(sizes=sizes, replicates=replicates)
    wanted = sorted((cell.identity, i) for cell in study.cells for i in range(replicates))
    jobs = plan_jobs(study, seconds)
    assert replicates_of(jobs) == wanted
    assert replan(study, jobs, seconds) == []


def test_small_cells_share_a_job_and_a_big_one_splits(make_study):
    assert len(plan_jobs(make_study(sizes=list(range(2, 500))), 15)) == 1
    big = make_study(procedure={"test": "rank_bayes_factor"}, replicates=10**8)
    short, long = plan_jobs(big, 15), plan_jobs(big, 60)
    assert len(short) > 50
    assert all(10 < job.seconds <= 15.01 for job in short)
    assert long[0].minutes > short[0].minutes
    assert plan_jobs(make_study(sizes=[10**6]), 15)[0].megabytes > short[0].megabytes
    with pytest.raises(ValueError, match=r"jobs for about .* CPU hours.*raise job_seconds"):
        plan_jobs(big, 0.001)


def test_only_what_is_new_is_planned(make_study):
    jobs = plan_jobs(make_study({"grid": {"x.loc": [1, 2, 3]}}), 1e-3)
    assert replan(make_study({"grid": {"x.loc": [3, 1, 2]}}, {"alpha": 0.01}), jobs, 1e-3) == []
    added = replan(make_study({"grid": {"x.loc": [0, 1, 2, 3]}}), jobs, 1e-3)
    assert {piece.cell.scenario.name for job in added for piece in job.pieces} == {"s (x.loc=0)"}
    more = replan(make_study({"grid": {"x.loc": [1, 2, 3]}}, replicates=150), jobs, 1e-3)
    assert {number for _, number in replicates_of(more)} == set(range(100, 150))
    for changed in ({"seed": 2}, {"procedure": {"alternative": "less"}}):
        again = replan(make_study({"grid": {"x.loc": [1, 2, 3]}}, **changed), jobs, 1e-3)
        assert len(replicates_of(again)) == 300
    fewer = replan(make_study({"grid": {"x.loc": [2]}}, replicates=70), jobs, 1e-3)
    assert fewer
    assert not any(job.to_compute(piece) for job in fewer for piece in job.pieces)


def test_only_a_new_statistic_is_computed_and_the_rows_are_a_fresh_runs(make_study, tmp_path):
    old = [{"name": "bayes", "test": "t_bayes_factor", "prior_scale": 1}]
    earlier, _ = store(make_study(procedures=old, replicates=6000), 0.02, tmp_path)
    new = [
        old[0] | {"prior_scale": [0.5, 1, 2]},
        {"name": "looks", "test": "welch", "look_every": 4},
    ]
    study = make_study(procedures=new, replicates=6500)
    jobs, stored = store(study, 0.05, tmp_path, earlier)
    for job in jobs:
        for piece in job.pieces:
            assert len(job.to_compute(piece)) == len(study.statistics) - (piece.start < 6000)
    _, fresh = store(study, 100, tmp_path)
    rows = [pq.read_table([table.path for table in tables]) for tables in (stored, fresh)]
    assert rows[0].to_pydict() == rows[1].to_pydict()


def test_tables_are_the_same_bytes_for_any_job_size(make_study, tmp_path):
    procedures = [
        {"name": "=looks", "test": "welch", "look_every": 4},
        {"name": "bayes", "test": "t_bayes_factor", "prior_scale": [0.5, 1]},
        {"name": "matched", "test": "mann_whitney", "calibrate_to": "bayes"},
    ]
    study = make_study(
        {"grid": {"x.loc": [0, 1]}}, procedures=procedures, replicates=7001, sizes=[6, 11]
    )
    tables = []
    for seconds in (100, 0.037):
        jobs, stored = store(study, seconds, tmp_path)
        files = [tmp_path / "rates.csv", tmp_path / "differences.csv"]
        write_tables(study, ReplicateTables(stored).read, *files)
        tables.append([file.read_bytes() for file in files])
    assert len(jobs) > 10
    assert tables[0] == tables[1]
    assert b",'=looks," in tables[0][0]
    assert repr(simulate(study).error_rates[-5]["bias"]).encode() in tables[0][0]


def test_one_replicate_can_be_made_again(make_study, tmp_path):
    procedure = {"test": "permutation", "pretest": "levene", "otherwise": "rank_bayes_factor"}
    study = make_study(procedure=procedure, replicates=300)
    _, stored = store(study, 0.005, tmp_path)
    (row,) = ReplicateTables(stored).read(study.cell("s", 10), 271, 272)
    again = regenerate(study, study.cell("s", 10), 271).statistics
    assert again == {name: values.item() for name, values in row.items()}
    table = pq.read_table(stored[0].path)
    assert json.loads(table.schema.metadata[b"twoarm"])["format_version"] == 1
    assert table.slice(3, 1).to_pylist()[0].items() >= {"scenario": "s", "replicate": 3}.items()


@pytest.mark.parametrize("damage", ["truncated", "flipped", "swapped", "missing", "unplanned"])
def test_a_damaged_table_is_never_summarised(make_study, tmp_path, damage):
    study = make_study(replicates=2000)
    _, stored = store(study, 0.003, tmp_path)
    first, second = (Path(table.path) for table in stored[:2])
    content = np.fromfile(first, np.uint8)
    if damage == "truncated":
        content[:-100].tofile(first)
    elif damage == "flipped":
        content[len(content) // 2] ^= 1
        content.tofile(first)
    elif damage == "swapped":
        first.write_bytes(second.read_bytes())
    elif damage == "missing":
        first.unlink()
    else:
        del stored[1]
    with pytest.raises(ValueError, match=r"cannot use|no stored table holds replicate"):
        write_tables(study, ReplicateTables(stored).read, tmp_path / "a.csv", tmp_path / "b.csv")
    assert not list(tmp_path.glob("*.csv"))
