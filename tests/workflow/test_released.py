"""released/ is part of a project folder, as commit cdf8b39 wrote it. Never write it again."""

import shutil
from pathlib import Path

import pandas as pd

RELEASED = Path(__file__).with_name("released")
RATES = "reports/kept/error_rates.csv"


def test_a_stored_folder_opens_replays_and_gives_its_rates_again(project):
    shutil.copytree(RELEASED, project.path, dirs_exist_ok=True)
    verified = project.twoarm("verify", check=False).stdout
    assert f"stale: {RATES}" in verified
    assert "altered" not in verified
    replayed = project.twoarm("replay", "kept", "--scenario", "skewed", "--n", 6, "--replicate", 39)
    assert "Every statistic matches" in replayed.stdout

    project.run(RATES)
    project.twoarm("verify")
    stored = pd.read_csv(RELEASED / RATES)
    rates = [name for name in stored if name.endswith("rate")]
    columns = ["scenario", "procedure", "replicates", *rates]
    pd.testing.assert_frame_equal(pd.read_csv(project / RATES)[columns], stored[columns])
    assert len(pd.read_parquet(project / "results/studies/kept/replicates")) == 80
