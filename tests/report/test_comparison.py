"""The page of `twoarm compare --html`."""

import base64
import csv
import re
from pathlib import Path

import pytest

from tests.support.commands import (
    ON_FOUR_OUTCOMES,
    compare,
)

pytestmark = pytest.mark.usefixtures("data_folder")


def test_labels_stay_text_and_the_page_stands_alone():
    text = (
        Path("recall.csv")
        .read_text()
        .replace("Fixation", "<b>$5_a^$")
        .replace("Horizontal", "=1+1")
    )
    Path("odd.csv").write_text(text.replace("CriticalRecall", "@棒&amp;"), encoding="utf-8")
    result = compare(
        "odd.csv --value @棒&amp; --group Condition --bounds -2 2 --predicted 2 "
        "--title <script> --html page.html --table table.csv"
    )
    assert "@棒&amp;. Independent groups. Every effect is <b>$5_a^$ minus =1+1." in result.stdout
    page = Path("page.html").read_text("utf-8")
    assert "&lt;b&gt;$5_a^$" in page
    assert not re.search("<b>|<script|&amp;lt;", page)
    assert page.count("<img") == 7
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)"', page)
    )
    tables = [
        base64.b64decode(data).decode() for data in re.findall(r"text/csv[^,]*,([^\"]*)", page)
    ]
    cells = {
        cell
        for table in [*tables, Path("table.csv").read_text("utf-8")]
        for row in csv.reader(table.splitlines())
        for cell in row
    }
    assert "'=1+1" in cells
    assert not any(cell.startswith(("=", "@")) for cell in cells)


@pytest.mark.parametrize(
    ("text", "arguments", "figures"),
    [
        ("a,b\n1,2\n1,2\n1,2\n", "--columns a b", 4),
        ("a,b\n1,2\n,3\n", "--columns a b", 5),
        ("a,b\n1,2\n5,3\n4,9\n", "--columns a b --paired --bounds -inf 1", 5),
        ("a,b\n1,\n5,\n4,\n", "--value a --value b --test-value 2", 6),
    ],
)
def test_the_page_shows_what_awkward_data_allow(text, arguments, figures):
    Path("small.csv").write_text(text)
    assert compare(f"small.csv {arguments} --html page.html").exit_code == 0
    assert Path("page.html").read_text("utf-8").count("<img") == figures


def test_the_page_folds_each_outcome_and_names_its_downloads():
    compare(f"{ON_FOUR_OUTCOMES} --html page.html")
    page = Path("page.html").read_text("utf-8")
    opening = page.partition("<details>")[0]
    assert (opening.count("<table"), opening.count("<img"), page.count("<details>")) == (1, 1, 4)
    assert set(re.findall('href="#([^"]*)', page)) == set(re.findall(' id="([^"]*)', page))
    names = re.findall('download="([^"]*)', page)
    assert len(names) == len(set(names))
    assert {"outcomes.docx", "outcomes-forest.svg", "up-qq.csv"} <= set(names)
