import csv
import io
import math
import shutil
import subprocess
import time

import docx
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markupsafe import Markup

from twoarm.report.tables.formats import SUFFIXES, is_own, table_bytes, table_format, write_tables
from twoarm.report.tables.markup import as_html
from twoarm.report.tables.model import Number, Passage, Table, printable

LABELS = ["=1+1", "{=A1}", "<r>x</r>", "<i>a</i> &amp;", r"5% $a_b^c #{~} \input{x}", "[a]", "*b"]
HEADINGS = ["Outcome", Markup("<i>p</i>"), Markup("BF<sub>10</sub>")]
TABLE = Table(
    "Results",
    HEADINGS,
    [[label, Number(0.04321, ".043", marked=True), 1234.5678] for label in LABELS],
    note="A note.",
)
WIDE = Table(
    "Wide",
    ["Size", *(f"procedure number {n}" for n in range(30))],
    [[row, *range(30 * row, 30 * row + 30)] for row in range(50)],
)


def sheet_of(table):
    return openpyxl.load_workbook(io.BytesIO(table_bytes(table, ".xlsx"))).active


def grids_of(table):
    return docx.Document(io.BytesIO(table_bytes(table, ".docx"))).tables


def test_a_workbook_keeps_numbers_as_numbers_and_text_as_text():
    rows = list(sheet_of(TABLE).iter_rows(min_row=2, max_row=len(LABELS) + 1))
    assert [(row[0].value, row[0].data_type) for row in rows] == [(s, "s") for s in LABELS]
    assert [(c.value, c.number_format) for c in rows[0][1:]] == [
        (0.04321, ".000"),
        (1234.5678, "#,##0"),
    ]


def test_a_workbook_shows_what_it_cannot_hold_as_a_number():
    sheet = sheet_of(Table("", ["a", "b", "c"], [[math.inf, math.nan, None]]))
    assert [cell.value for cell in sheet[2]] == ["∞", None, None]


def test_a_document_has_the_text_and_its_styles():
    (grid,) = grids_of(TABLE)
    assert [cell.text for cell in grid.columns[0].cells[1:]] == LABELS
    assert grid.cell(0, 1).paragraphs[0].runs[0].italic
    assert grid.cell(0, 2).paragraphs[0].runs[1].font.subscript
    assert grid.cell(1, 1).paragraphs[0].runs[0].bold


def test_a_csv_file_has_every_digit_and_no_formula():
    rows = list(csv.reader(io.StringIO(table_bytes(TABLE, ".csv").decode())))
    assert rows[:2] == [["Outcome", "p", "BF10"], ["'=1+1", "0.04321", "1234.5678"]]


def test_a_page_escapes_text_and_keeps_markup():
    html = as_html(TABLE)
    assert "&lt;i&gt;a&lt;/i&gt; &amp;amp;" in html
    assert "<i>p</i>" in html


@settings(max_examples=15)
@given(st.text(min_size=1, max_size=30))
def test_any_text_comes_back(text):
    table = Table(text, [text], [[text]], note=text, name=text)
    assert grids_of(table)[0].cell(1, 0).text == printable(text)
    assert sheet_of(table)["A2"].value == printable(text)


def test_the_pieces_of_a_wide_table_hold_each_column_once():
    parts = list(WIDE.parts(100))
    assert len(parts) > 1
    assert all(part.headings[0] == "Size" for part in parts)
    assert [heading for part in parts for heading in part.headings[1:]] == WIDE.headings[1:]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs a TeX engine")
@pytest.mark.parametrize("alone", [True, False])
def test_latex_compiles_alone_and_inside_a_manuscript(tmp_path, alone):
    write_tables([Passage("Methods", ["α ≥ 5%, Größe"]), TABLE, WIDE], tmp_path / "t.tex")
    manuscript = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{t}The end."
    (tmp_path / "m.tex").write_text(manuscript + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "t" if alone else "m"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_latex_runs_nothing_of_a_label():
    tex = table_bytes(Table("", ["a"], [[r"\input{x} 5% a--b 治疗"]]), ".tex").decode()
    assert r"\textbackslash{}input\{x\} 5\% a-{}-b 治疗" in tex


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_bytes_do_not_depend_on_the_time(suffix, monkeypatch):
    first = table_bytes(TABLE, suffix)
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert table_bytes(TABLE, suffix) == first


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_file_is_ours_until_somebody_changes_it(suffix, tmp_path):
    path = tmp_path / f"t{suffix}"
    write_tables(TABLE, path)
    assert is_own(path, first_columns=["Outcome", "p"])
    if suffix == ".docx":
        docx.Document(path).save(path)
    elif suffix == ".xlsx":
        openpyxl.load_workbook(path).save(path)
    else:
        path.write_bytes(path.read_bytes().replace(b"Outcome", b"Measure"))
    assert not is_own(path, first_columns=["Outcome", "p"])
    path.write_bytes(b"\xff something else")
    assert not is_own(path)


def test_an_unknown_suffix_is_refused():
    assert table_format("T.DOCX") == ".docx"
    with pytest.raises(ValueError, match=r"t\.doc does not name a format: end it with \.csv"):
        table_format("t.doc")
