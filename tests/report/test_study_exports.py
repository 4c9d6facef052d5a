import openpyxl
import yaml

from twoarm.files import read_csv

NORMAL = {"distribution": "norm"}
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
