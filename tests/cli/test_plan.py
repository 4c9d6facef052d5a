import json
import re
import zipfile
from pathlib import Path

import pytest

import twoarm as ta
from tests.support.commands import twoarm
from twoarm.files import read_csv

pytestmark = pytest.mark.usefixtures("data_folder")


def test_json_table_and_figure_hold_the_librarys_plan():
    options = "--effect 0.4 --prior-loc 0.3 --prior-scale 0.2 --prior-df inf --ratio 2"
    result = twoarm(f"plan t_bayes_factor {options} --json --table curve.csv --figure curve.pdf")
    expected = ta.plan("t_bayes_factor", effect=0.4, prior=ta.Normal(loc=0.3, scale=0.2), ratio=2)
    content = json.loads(result.stdout)
    assert (content["n_x"], content["probability"]) == (expected.n_x, expected.probability)
    assert content["misleading"] == expected.misleading
    assert content["curve"] == read_csv("curve.csv") == expected.table()
    assert Path("curve.pdf").read_bytes().startswith(b"%PDF")
    drawn = ta.plan_figure(expected).axes[1].lines[1].get_ydata()
    assert list(drawn) == [point.null for point in expected.curves[1]]


def test_an_infinite_bound_is_valid_json():
    content = json.loads(twoarm("plan tost --bounds -0.5 inf --json").stdout)
    assert content["settings"]["bounds"] == [-0.5, None]
    assert content["n_x"] == ta.plan("t", effect=0.5, alternative="greater").n_x


def test_a_file_is_replaced_only_on_request():
    Path("data.csv").write_text("mine")
    assert "data.csv exists" in twoarm("plan --effect 1 --table data.csv").stderr
    assert Path("data.csv").read_text() == "mine"
    twoarm("plan --effect 1 --table data.csv --overwrite")
    assert read_csv("data.csv")[0]["effect"] == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "true effect"),
        ("--effect 1 --figure a.txt", ".png"),
        ("--effect 1 --prior-scale 1", "prior"),
        ("--effect 1 --table a.txt", ".csv"),
    ],
)
def test_bad_input_gets_one_message(options, cause):
    result = twoarm(f"plan {options}")
    assert result.exit_code == 1
    assert re.fullmatch(f"Error: .*{cause}.*\n", result.stderr)


def test_looks_are_a_count_or_fractions():
    spellings = ["4", "0.25,0.5,0.75,1", "1/4,1/2,3/4"]
    plans = [json.loads(twoarm(f"plan --effect 0.5 --looks {s} --json").stdout) for s in spellings]
    expected = ta.plan("t", effect=0.5, looks=4).boundaries
    assert all(content["boundaries"] == expected for content in plans)


def test_no_threshold_for_the_null_is_valid_json():
    content = json.loads(
        twoarm("plan t_bayes_factor --effect 1 --null-threshold inf --json").stdout
    )
    assert content["settings"]["null_threshold"] is None
    assert list(content["misleading"]) == ["difference"]


def test_outputs_are_what_their_suffixes_say():
    assert twoarm("plan --effect 0.5 --looks 2 --table t.docx --figure f.svg").exit_code == 0
    assert "<svg" in Path("f.svg").read_text("utf-8")
    with zipfile.ZipFile("t.docx") as document:
        text = document.read("word/document.xml").decode()
    assert "We planned the study" in text
    assert "2.963" in text
