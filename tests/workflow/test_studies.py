"""A user's own study through the real workflow, edited step by step."""

import shutil

import pandas as pd
import pytest
import yaml

from tests.support.studies import NORMAL
from twoarm.files import read_csv

PILOT = {"pilot": "pilot.csv", "column": "score"}
STUDY = {
    "title": "<b>Mine</b>",
    "replicates": 60,
    "sizes": [8],
    "scenarios": [{"name": "$5_a$ <i>", "x": PILOT, "y": NORMAL}],
    "procedures": [{"name": "=own", "test": "own_test:first_value"}],
}
RATES = "reports/test/error_rates.csv"


def write_study(project, **changes):
    (project / "config/studies/test.yaml").write_text(yaml.safe_dump(STUDY | changes))


def simulated(project, *arguments):
    """Run up to the table, and count the calls of the user's test."""
    (project / "calls").write_text("")
    project.run(RATES, *arguments)
    rows = pd.read_parquet(project / "results/studies/test/replicates")
    cells = {row["scenario"]: row["replicates"] for row in read_csv(project / RATES)}
    assert rows.groupby("scenario").size().to_dict() == cells
    return len((project / "calls").read_text())


@pytest.fixture
def own(project):
    shutil.rmtree(project / "config/studies")
    (project / "config/studies").mkdir()
    (project / "config/studies/pilot.csv").write_text("score\n1\n2\n6\n")
    (project / "own_level.py").write_text("P = 0.03\n")
    (project / "own_test.py").write_text(
        "from own_level import P\n"
        "def first_value(x, y):\n"
        "    with open('calls', 'a') as calls: calls.write('.')\n"
        "    return P / (x[0] != 6)\n"
    )
    write_study(project)
    return project


def test_each_edit_computes_only_what_it_touches(own):
    own.run("test")
    (first,) = read_csv(own / RATES)
    assert (first["rejection_rate"], first["procedure"]) == (1, "=own")
    assert 10 < first["failed"] < 30
    page = (own / "reports/test/index.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;Mine" in page
    assert "$ <i>" not in page
    assert (own / "reports/test/power.pdf").exists()

    stricter = [STUDY["procedures"][0] | {"alpha": 0.01}]
    write_study(own, procedures=stricter)
    assert simulated(own) == 0
    assert read_csv(own / RATES)[0]["rejection_rate"] == 0

    both = [{"name": "new", "x": NORMAL, "y": NORMAL}, *STUDY["scenarios"]]
    write_study(own, scenarios=both)
    assert simulated(own) == 60
    assert read_csv(own / RATES)[1] == first

    (own / "config/studies/pilot.csv").write_text("score\n1\n2\n")
    write_study(own, scenarios=both, replicates=70)
    assert simulated(own) == 70 + 10
    assert read_csv(own / RATES)[1]["failed"] == 0

    assert simulated(own, "--config", "max_replicates=20") == 0
    assert read_csv(own / RATES)[1]["replicates"] == 20
    assert simulated(own) == 0
    assert read_csv(own / RATES)[1]["replicates"] == 70

    more = [*STUDY["procedures"], {"name": "welch", "test": "welch"}]
    write_study(own, scenarios=both, replicates=70, procedures=more)
    assert simulated(own) == 0
    assert len(read_csv(own / RATES)) == 4

    write_study(own, scenarios=both, replicates=70)
    (own / "own_level.py").write_text("P = 0.5\n")
    assert simulated(own) == 140
    assert [row["rejection_rate"] for row in read_csv(own / RATES)] == [0, 0]
    assert len(list(own.path.glob("results/studies/**/*.parquet"))) == 1


def test_a_faulty_config_or_name_stops_the_run_before_any_job(own):
    write_study(own, sizes=[0])
    refused = own.run("test", tiny=True, check=False)
    assert "config/studies/test.yaml needs correcting:\n  sizes[0]" in refused.stdout
    write_study(own)
    (own / "config/studies/test.yaml").rename(own / "config/studies/study_test.yaml")
    clash = own.run(tiny=True, check=False)
    assert "rename config/studies/study_test.yaml" in clash.stdout
    for stopped in (refused, clash):
        assert stopped.returncode
        assert "Traceback" not in stopped.stdout
    assert not (own / "results").exists()
