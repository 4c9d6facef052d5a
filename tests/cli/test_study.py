"""`twoarm tables` and `twoarm protocol`."""

from pathlib import Path

import docx
import openpyxl
import yaml

from tests.support.commands import twoarm
from tests.support.studies import NORMAL, grid_config
from twoarm.files import read_csv
from twoarm.study.config.study import load_study
from twoarm.study.protocol import config_hash

STUDY = {
    "replicates": 50,
    "sizes": [8],
    "scenarios": [{"name": "=1+1", "x": NORMAL, "y": NORMAL}],
    "procedures": [{"name": "Welch", "test": "welch"}],
}


def test_the_tables_of_a_run_have_its_numbers_until_its_config_changes(project):
    config = project / "config/studies/mine.yaml"
    config.write_text(yaml.safe_dump(STUDY))
    project.run("mine", cores=1)
    project.twoarm("tables", "mine", "mine.xlsx")
    (row,) = read_csv(project / "reports/mine/error_rates.csv")
    for name in ("mine.xlsx", "reports/mine/tables.xlsx"):
        cells = openpyxl.load_workbook(project / name)["Type I error rate"][2]
        assert [cell.value for cell in cells] == ["=1+1", "8 + 8", row["rejection_rate"]]
    config.write_text(yaml.safe_dump(STUDY | {"seed": 2}))
    assert project.twoarm("tables", "mine", "later.xlsx", check=False).returncode == 1
    assert not (project / "later.xlsx").exists()


def test_the_protocol_is_written_without_data_and_replaces_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study, output = Path("study.yaml"), Path("protocol.docx")
    study.write_text(yaml.safe_dump(grid_config({}, replicates=100_000_000)))
    digest = config_hash(load_study(study))
    assert digest in twoarm("protocol study.yaml").output
    line = "protocol study.yaml --output protocol.docx"
    assert [twoarm(line).exit_code for _ in range(2)] == [0, 0]
    document = docx.Document(output)
    assert digest in document.paragraphs[-1].text
    document.save(output)
    assert "would overwrite" in twoarm(line).output
