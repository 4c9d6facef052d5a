"""Users' own tests: those that raise, draw at random, take batches, or are written in R."""

import math
import os
import shutil

import numpy as np
import pytest
from scipy import stats

import twoarm as ta
from tests.support.studies import generated, only_row, shifted
from twoarm.study.generate import generate
from twoarm.study.simulate import regenerate, simulate, simulate_cell

needs_r = pytest.mark.skipif(
    not shutil.which("Rscript") and not os.environ.get("CI"), reason="R is not installed"
)


def stored(study, variant, field="pvalue"):
    (columns,) = simulate_cell(study, study.cells[0])
    return columns[study.variants[variant].stages[0].test.column(field)]


def test_a_batch_of_pairs_is_one_call(make_study, plug_in):
    path = plug_in(
        """
        from scipy import stats
        def f(x, y, paired=False):
            assert len(x) == 100
            return (stats.ttest_rel if paired else stats.ttest_ind)(x, y, axis=1)
        """
    )
    own = {"name": "own", "test": path, "batch": True, "paired": True}
    scenario = shifted(0.5) | {"paired": True, "correlation": 0.5}
    study = make_study(scenario, procedures=[own, {"name": "t", "test": "paired_t"}])
    np.testing.assert_allclose(stored(study, 0), stored(study, 1), equal_nan=False)


def test_a_batch_that_raises_loses_only_the_rows_at_fault(make_study, plug_in):
    path = plug_in(
        """
        def f(x, y, rng):
            assert (x[:, 0] < 1).all()
            return [own.random() for own in rng]
        """
    )
    study = make_study(procedure={"test": path, "batch": True})
    pvalues = stored(study, 0)
    failed = generate(1, study.cells[0], 0, 100).x[:, 0] >= 1
    np.testing.assert_array_equal(np.isnan(pvalues), failed)
    row = int(np.flatnonzero(~failed)[5])
    assert [*regenerate(study, study.cells[0], row).statistics.values()] == [pvalues[row]]


def test_a_listed_file_is_part_of_a_statistics_identity(make_study, plug_in, tmp_path):
    procedure, identities = {"test": plug_in("def f(x, y): return 1"), "files": ["a.txt"]}, set()
    for text in "ab":
        (tmp_path / "a.txt").write_text(text)
        identities.add(make_study(procedure=procedure).statistics[0].identity)
    assert len(identities) == 2


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return (tmp_path / "my tests.R").write_text


@needs_r
def test_rs_t_test_gives_the_built_in_row(make_study, script):
    script("welch <- function(x, y, ...) t.test(x, y, ...)")
    own = {"name": "R", "test": "my tests.R:welch", "options": {"var.equal": False}}
    own["estimates"] = ["estimate", "low", "high", "se"]
    study = make_study(
        shifted(0.5), procedures=[own, {"name": "t", "test": "welch"}], sizes=[[8, 13]]
    )
    in_r, built_in = ta.simulate(study).error_rates
    for name in ("rejection_rate", "bias", "coverage", "model_se", "interval_width", "true_value"):
        assert in_r[name] == pytest.approx(built_in[name])
    assert study.files == ("my tests.R",)


@needs_r
def test_one_r_process_serves_a_batch_and_an_error_fails_one_replicate(make_study, script, caplog):
    script(
        """
        f <- function(x, y, word) {
          stopifnot(word == 'a"); stop("e')
          if (x[1] > 1) stop("too high")
          c(pvalue = runif(1), estimate = Sys.getpid())
        }
        """
    )
    own = {"test": "my tests.R:f", "options": {"word": 'a"); stop("e'}, "estimates": ["estimate"]}
    study = make_study(procedure=own)
    (columns,) = simulate_cell(study, study.cells[0])
    pvalues, processes = columns.values()
    failed = generate(1, study.cells[0], 0, 100).x[:, 0] > 1
    np.testing.assert_array_equal(np.isnan(pvalues), failed)
    assert (len(set(processes[~failed])), len(set(pvalues[~failed]))) == (1, (~failed).sum())
    assert "too high" in caplog.text
    row = int(np.flatnonzero(~failed)[5])
    assert next(iter(regenerate(study, study.cells[0], row).statistics.values())) == pvalues[row]


@needs_r
def test_r_gets_the_baseline(make_study, script):
    script(
        """
        f <- function(x, y, baseline_x, baseline_y) {
          arm <- rep(1:0, c(length(x), length(y)))
          coef(summary(lm(c(x, y) ~ arm + c(baseline_x, baseline_y))))[2, 4]
        }
        """
    )
    tests = [{"name": t, "test": t, "use_baseline": "adjust"} for t in ("my tests.R:f", "student")]
    study = make_study({"baseline_correlation": 0.5}, procedures=tests, replicates=10)
    in_r = stored(study, 0)
    assert not math.isnan(in_r[0])
    np.testing.assert_allclose(in_r, stored(study, 1))


@needs_r
def test_a_missing_r_function_is_refused_before_the_run(make_study, script):
    script("f <- function(x, y) 1")
    with pytest.raises(ValueError, match="cannot use g of"):
        make_study(procedure={"test": "my tests.R:g"})
    with pytest.raises(ValueError, match="no argument lag"):
        make_study(procedure={"test": "my tests.R:f", "options": {"lag": 1}})


def test_a_users_test_fails_only_where_it_raises_and_harms_no_other(make_study, plug_in, caplog):
    path = plug_in(
        """
        def f(x, y, above):
            first, x[:] = x[0], 0
            if first > above:
                raise RuntimeError("too high")
            return 7 if first < -1.5 else 0.01 if y[0] > 0 else 0.5
        """
    )
    own = {"name": "own", "test": path, "options": {"above": [1, -99]}}
    study = make_study(procedures=[own, {"name": "t", "test": "student"}])
    (some, every, plain), differences = simulate(study)
    x, y = generated(study)[:2]
    failed = (x[:, 0] > 1) | (x[:, 0] < -1.5)
    assert (some["failed"], some["rejection_rate"]) == (failed.sum(), (y[~failed, 0] > 0).mean())
    assert (every["options.above"], every["failed"]) == (-99, 100)
    assert math.isnan(every["rejection_rate"])
    assert plain["rejection_rate"] == (stats.ttest_ind(x, y, axis=1).pvalue < 0.05).mean()
    assert [row["failed"] for row in differences] == [100, failed.sum(), 100]
    assert "too high" in caplog.text


def test_a_users_test_may_be_random_give_a_bayes_factor_and_estimate(make_study, plug_in):
    path = plug_in(
        """
        def f(x, y, rng):
            return {"log_bf10": rng.normal(), "estimate": 2.0, "low": 1.0, "high": 3.0}
        """
    )
    procedure = {"test": path, "returns": "log_bf10", "estimates": True}
    study = make_study(shifted(0.5), procedure, replicates=2000)
    row = only_row(study)
    assert row["null_rate"] == pytest.approx(stats.norm.sf(math.log(3)), abs=0.025)
    assert (row["bias"], row["coverage"]) == (1.5, 0)
    assert (
        regenerate(study, study.cells[0], 5).statistics
        == regenerate(study, study.cells[0], 5).statistics
    )
