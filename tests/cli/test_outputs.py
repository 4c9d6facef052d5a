"""The files that `twoarm compare` writes, and those that it must never replace."""

import json
from pathlib import Path

import docx
import pandas as pd
import pytest
from scipy import stats

from tests.support.commands import (
    ON_COUNTS,
    ON_FOUR_OUTCOMES,
    ON_ONE_OUTCOME,
    ON_RECALL,
    ON_SUMMARIES,
    compare,
)

pytestmark = pytest.mark.usefixtures("data_folder")


@pytest.mark.parametrize("option", ["--html", "--table", "--save"])
def test_no_output_overwrites_data(option):
    before = Path("recall.csv").read_bytes()
    Path("soft.csv").symlink_to("recall.csv")
    Path("hard.csv").hardlink_to("recall.csv")
    Path("here").symlink_to(".")
    for name in ("recall.csv", "soft.csv", "hard.csv", "here/recall.csv", "new/../recall.csv"):
        assert "is the input file" in compare(f"{ON_RECALL} {option} {name}").stderr
    assert "would overwrite" in compare(f"{ON_SUMMARIES} {option} recall.csv").stderr
    assert Path("recall.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("option", "content"),
    [
        ("--html", "<!DOCTYPE html>\n<html><title>My notes on twoarm</title></html>"),
        ("--table", "outcome,x,y,method,remark\nsleep,1,2,by hand,keep"),
    ],
)
def test_no_output_replaces_a_file_that_only_resembles_it(option, content):
    Path("mine.csv").write_text(content)
    assert "would overwrite" in compare(f"{ON_SUMMARIES} {option} mine.csv").stderr
    assert Path("mine.csv").read_text() == content


def test_earlier_outputs_are_replaced_by_the_same_bytes():
    outputs, contents = [Path("page.html"), Path("table.csv")], []
    for _ in range(2):
        assert compare(f"{ON_SUMMARIES} --html page.html --table table.csv").exit_code == 0
        contents.append([path.read_bytes() for path in outputs])
    assert contents[0] == contents[1]


def test_the_workbook_has_the_numbers_and_word_the_paragraph(trial):
    assert compare(f"{ON_ONE_OUTCOME} --table t.xlsx").exit_code == 0
    welch = stats.ttest_ind(trial.up[:20], trial.up[20:], equal_var=False)
    row = pd.read_excel("t.xlsx", "Tests", engine="openpyxl").iloc[0]
    assert row["Test"] == "Welch's t test"
    assert [row["Value"], row["p"]] == pytest.approx([welch.statistic, welch.pvalue])
    row = pd.read_excel("t.xlsx", "Estimates", engine="openpyxl").iloc[0]
    assert [row["LL"], row["UL"]] == pytest.approx(welch.confidence_interval())
    printed = json.loads(compare(f"{ON_FOUR_OUTCOMES} --table t.docx --json").stdout)
    document = docx.Document("t.docx")
    assert printed["methods_paragraph"] in [paragraph.text for paragraph in document.paragraphs]
    assert document.tables[0].cell(2, 0).text == "down"


@pytest.mark.parametrize(
    "output", ["--table t.docx", "--table t.xlsx", "--table t.tex", "--figure f.svg"]
)
def test_only_its_own_files_are_replaced(output):
    path = Path(output.split()[1])
    assert [compare(f"{ON_COUNTS} {output}").exit_code for _ in range(2)] == [0, 0]
    path.write_text("mine")
    assert "would overwrite" in compare(f"{ON_COUNTS} {output}").stderr
    assert path.read_text() == "mine"


@pytest.mark.parametrize("output", ["--table t.odt", "--figure f.jpg"])
def test_an_unknown_suffix_is_refused_before_the_data_are_read(output):
    assert "does not name a format" in compare(f"gone.csv --value a --group b {output}").stderr


def test_a_folder_of_figures_is_written_whole_or_not_at_all():
    Path("out").mkdir()
    Path("out/x-vs-y-posterior.svg").write_text("mine")
    assert "would overwrite" in compare(f"{ON_COUNTS} --figures out").stderr
    assert len([*Path("out").iterdir()]) == 1
    compare(f"{ON_COUNTS} --figures new")
    assert {path.suffix for path in Path("new").glob("*-estimation.*")} == {".pdf", ".png", ".svg"}
