"""Files as people have them give the clean file's numbers, or a message that names the cause."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.helpers import left_out
from twoarm.options import called_from
from twoarm.reading import table
from twoarm.reading.layouts import read_data_sets
from twoarm.reading.sources import DataFile

CLEAN = "id,arm,score\n1,drug,1.5\n2,placebo,2.25\n3,drug,-3\n4,placebo,1400.5\n5,drug,0.125\n"
DRUG, PLACEBO = [1.5, -3, 0.125], [2.25, 1400.5]
BY_ARM = {"value": "score", "group": "arm"}


def column(cells, separator=";"):
    return f"id{separator}v\n" + "".join(f'{i}{separator}"{c}"\n' for i, c in enumerate(cells))


UNTIDY = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "semicolons and decimal points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": 'Trial 7: "arm", score; and more\n\n' + CLEAN,
    "title that is a column's name": "score,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n  \n\n"),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", "\u00a0\n"),
    "spaces around quotes": CLEAN.replace("drug", ' "drug" '),
    "case of a label": CLEAN.replace("3,drug", "3,DRUG"),
    "case of the header": CLEAN.replace("arm,score", "Arm,SCORE"),
    "invisible characters": CLEAN.replace("3,drug", "3,\u200bdrug\x00"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "typeset minus": CLEAN.replace("-", "−"),
    "full-width digits": CLEAN.replace("1.5", "１．５"),
    "thousands": CLEAN.replace("1400.5", '"1,400.5"'),
    "thousands by space": CLEAN.replace("1400.5", "1\u202f400.5"),
    "exponent": CLEAN.replace("0.125", "1.25E-1"),
}


@pytest.mark.parametrize("text", UNTIDY.values(), ids=UNTIDY)
def test_untidy_files_give_the_clean_numbers(read, text):
    data = read(text, **BY_ARM)
    assert (data.x_name, data.y_name) == ("drug", "placebo")
    assert (data.x.tolist(), data.y.tolist()) == (DRUG, PLACEBO)
    assert data.in_x.tolist() == [True, False, True, False, True]
    assert (data.rows_read, data.exclusions) == (5, ())


@pytest.mark.parametrize("mark", ["", "NA", "n/a", "NaN", ".", "-", "#N/A", "NULL"])
def test_missing_values_are_counted(read, mark):
    data = read(CLEAN + f"6,drug,{mark}\n", **BY_ARM)
    assert data.x.tolist() == DRUG
    assert list(left_out(data)) == [7]
    assert mark in left_out(data)[7]


def test_a_missing_code_is_pointed_out_and_dropped_only_on_request(read):
    text = column([3, 4, -99, 5, "-99.0"])
    kept = read(text, value="v", test_value=0)
    assert kept.x.size == 5
    assert "--missing -99" in kept.notes[0]
    assert read(text, value="v", test_value=0, missing="-99").x.tolist() == [3, 4, 5]


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1.234", "2.345"], ",", [1.234, 2.345]),
        (["1,234", "2,345"], ";", [1.234, 2.345]),
        (["1.234", "0.345"], ";", [1.234, 0.345]),
        (["1,234", "2,5"], "\t", [1.234, 2.5]),
        (["1,234", "2,345.5"], ",", [1234, 2345.5]),
        (["1.234", "1.234.567"], ";", [1234, 1234567]),
    ],
)
def test_the_decimal_mark_follows_the_evidence(read, cells, separator, expected):
    assert read(column(cells, separator), value="v", test_value=0).x.tolist() == expected


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["1,234", "987"], ","),
        (["1.234", "987"], ","),
        (["1,234", "987"], ";"),
        (["1.234", "2.345"], ";"),
        (["1,234", "2,345"], "\t"),
        (["1,234", "2.5"], "\t"),
    ],
)
def test_an_ambiguous_number_needs_the_decimal_mark(read, cells, separator):
    text = column(cells, separator)
    with pytest.raises(ValueError, match=r"row 2, column 'v'.*--decimal"):
        read(text, value="v", test_value=0)
    expected = 1.234 if "." in cells[0] else 1234
    assert read(text, value="v", test_value=0, decimal=".").x[0] == expected


def test_a_lone_column_keeps_its_decimal_commas(read):
    assert read("v\n1,5\n2,25\n", value="v", test_value=0).x.tolist() == [1.5, 2.25]


@pytest.mark.parametrize("cell", ["about 3", "<5", "inf", "1e999", "1_0", "10²", "1.2.3"])
def test_a_cell_that_is_no_number_is_named(read, cell):
    with pytest.raises(ValueError, match=r"row 7, column 'score'.*--missing"):
        read(CLEAN + f"6,drug,{cell}\n", **BY_ARM)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("id,arm,score\n", "no rows"),
        (CLEAN.replace("score", "scores"), "Did you mean 'scores'"),
        (CLEAN.replace("id", "score"), "columns 1 and 3"),
        (CLEAN + "6,drug,1,5\n", "row 7 has 4 cells"),
        (CLEAN + '6,drug,"1,5"\n', "row 2.*row 7.*same decimal mark"),
        (CLEAN.replace("2,placebo", '2,"placebo'), "row 3.*quotation"),
        (CLEAN + "6,drgu,1\n", "3 groups.*--groups.*'drgu', first in row 7"),
        (CLEAN + "6,None,1\n", "3 groups"),
        (CLEAN.replace("placebo", "drug"), "only the group 'drug'"),
        (CLEAN.replace("drug", "drüg").encode("cp1252"), "--encoding"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text, **BY_ARM)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(read, encoding):
    text = CLEAN.replace("drug", "drüg").encode(encoding)
    assert read(text, encoding=encoding, **BY_ARM).x_name == "drüg"


@pytest.mark.parametrize("name", ["NA", "None", "null", "-"])
def test_a_group_may_be_called_like_a_missing_value(read, name):
    data = read(CLEAN.replace("placebo", name), **BY_ARM)
    assert {data.x_name: data.x.tolist(), data.y_name: data.y.tolist()}[name] == PLACEBO


def test_a_third_label_na_is_reported_and_can_be_chosen(read):
    text = CLEAN + "6,NA,7\n7,,8\n"
    assert left_out(read(text, **BY_ARM)) == {
        7: "'arm' is 'NA', which is not compared",
        8: "no label in 'arm'",
    }
    assert read(text, groups=("NA", "drug"), **BY_ARM).x.tolist() == [7]


def test_letter_case_is_merged_openly_and_kept_where_it_is_the_difference(read):
    assert "'DRUG' as 'drug'" in read(UNTIDY["case of a label"], **BY_ARM).notes[0]
    genes = "arm,score\nAA,1\nAa,2\naa,3\nBB,4\n"
    assert read(genes, groups=("aa", "AA"), **BY_ARM).x.tolist() == [3]
    assert read(genes, groups=("Aa", "BB"), match_case=True, **BY_ARM).x.tolist() == [2]
    assert read("arm,score\nM,1\nm,2\n", **BY_ARM).y.tolist() == [2]


def test_groups_are_sorted_and_other_groups_cells_are_not_judged(read):
    data = read("arm,score\n10,1\n2.0,2\n2,3\n", **BY_ARM)
    assert (data.x_name, data.x.tolist()) == ("2", [2, 3])
    assert read(CLEAN + "6,other,?!\n", groups=("placebo", "drug"), **BY_ARM).x.tolist() == PLACEBO


def test_wide_columns_of_unequal_length(read):
    text = "a,b\n1,4\n2,\n,\n3,6\nNA,NA\n"
    apart = read(text, columns=("b", "a"))
    assert (apart.x.tolist(), apart.y.tolist()) == ([4, 6], [1, 2, 3])
    assert apart.in_x.tolist() == [True, False, False, True, False]
    assert list(left_out(apart)) == [6]
    paired = read(text, columns=("b", "a"), paired=True)
    assert (paired.x - paired.y).tolist() == [3, 3]
    assert sorted(left_out(paired)) == [3, 6]


def test_a_row_of_means_is_not_taken_for_data(read):
    text = "id,a,b\n1,1,4\n2,3,6\nMean,2,5\n"
    with pytest.raises(ValueError, match="--skip-row 4"):
        read(text, columns=("a", "b"))
    data = read(text, columns=("a", "b"), skip_row=4)
    assert (data.x.tolist(), left_out(data)) == ([1, 3], {4: "skipped on request"})


def test_pairs_need_an_id_that_is_not_repeated(read):
    with pytest.raises(ValueError, match="never by the order of rows"):
        read(CLEAN, paired=True, **BY_ARM)
    with pytest.raises(ValueError, match=r"row 7, column 'id'.*also in row 2"):
        read(CLEAN + "1,drug,2\n", id="id", **BY_ARM)
    with pytest.raises(ValueError, match="occurs in both groups"):
        read(CLEAN, id="id", **BY_ARM)


@settings(max_examples=60)
@given(st.data())
def test_pairs_match_in_any_order_and_every_row_is_accounted_for(tmp_path_factory, draw):
    keys = st.tuples(st.integers(1, 8), st.sampled_from(["a", "b", "c", ""]))
    cells = draw.draw(st.dictionaries(keys, st.none() | st.integers(-50, 50)))
    cells |= {(0, "a"): 1, (0, "b"): 2}
    # Two labels in a row rule out the pattern that merged cells leave.
    rows = [((9, "c"), 1), ((10, "c"), 1), *draw.draw(st.permutations(list(cells.items())))]
    path = tmp_path_factory.mktemp("pairs") / "data.csv"
    lines = [f"{id},{arm},{'' if value is None else value}\n" for (id, arm), value in rows]
    path.write_text("id,arm,score\n" + "".join(lines))
    [data] = read_data_sets(DataFile(file=path, id="id", groups=("a", "b"), **BY_ARM))
    pairs = [(cells.get((id, "a")), cells.get((id, "b"))) for id in range(9)]
    assert sorted(zip(data.x, data.y, strict=True)) == sorted(p for p in pairs if None not in p)
    excluded = [row for _, lost in data.exclusions for row in lost]
    assert len(set(excluded)) == len(excluded) == len(rows) - 2 * data.x.size


def test_each_outcome_loses_only_its_own_missing_rows(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("arm,a,b\nx,1,\nx,2,5\ny,,6\ny,4,7\n")
    a, b = read_data_sets(DataFile(file=path, value=["a", "b"], group="arm"))
    assert (a.x.tolist(), a.y.tolist(), b.x.tolist(), b.y.tolist()) == ([1, 2], [4], [5], [6, 7])


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook(tmp_path):
    rows = [
        [],
        ["Trial"],
        [None, "arm", "score"],
        [None, 1, 1.234],
        [None, 2, "2.5"],
        [None, "1", 3],
    ]
    path = workbook(tmp_path / "a.xlsx", notes=[["read me"]], data=rows)
    [data] = read_data_sets(DataFile(file=path, **BY_ARM))
    assert (data.x_name, data.x.tolist(), data.y.tolist()) == ("1", [1.234, 3], [2.5])
    path = workbook(path, one=rows, two=[*rows, [None, 2, datetime.date(2024, 3, 1)]])
    with pytest.raises(ValueError, match="--sheet"):
        read_data_sets(DataFile(file=path, **BY_ARM))
    with pytest.raises(ValueError, match="row 7, column 'score': '2024-03-01"):
        read_data_sets(DataFile(file=path, sheet="two", **BY_ARM))


@pytest.mark.parametrize(
    ("name", "write"), [("a.sav", pyreadstat.write_sav), ("a.dta", pyreadstat.write_dta)]
)
def test_value_labels_name_groups_while_outcomes_keep_their_codes(tmp_path, name, write):
    frame = pd.DataFrame({"arm": [1, 2, 1, 2, np.nan], "score": [1, 5, np.nan, 4, np.nan]})
    labels = {"arm": {1: "None", 2: "Drug"}, "score": {1: "never", 5: "always"}}
    write(frame, tmp_path / name, variable_value_labels=labels)
    for groups in (None, ("2", "1"), ("drug", "None")):
        [data] = read_data_sets(DataFile(file=tmp_path / name, groups=groups, **BY_ARM))
        assert (data.x_name, data.x.tolist(), data.y.tolist()) == ("Drug", [5, 4], [1])
        assert sorted(left_out(data)) == [3, 5]


def test_missing_codes_declared_in_spss_are_missing(tmp_path):
    frame = pd.DataFrame({"score": [1.0, 99.0, 3.0]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", missing_ranges={"score": [99.0]})
    [data] = read_data_sets(DataFile(file=tmp_path / "a.sav", value="score", test_value=0))
    assert (data.x.tolist(), list(left_out(data))) == ([1, 3], [2])


@pytest.mark.parametrize("name", ["a.xlsx", "a.sav", "a.dta"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, name):
    (tmp_path / name).write_text(CLEAN)
    with pytest.raises(ValueError, match="cannot be read as"):
        read_data_sets(DataFile(file=tmp_path / name, **BY_ARM))


def test_the_limit_on_rows(read, monkeypatch):
    monkeypatch.setattr(table, "MAX_ROWS", 4)
    with pytest.raises(ValueError, match="limit is 4 rows"):
        read(CLEAN, **BY_ARM)


@pytest.mark.parametrize(
    ("interface", "remedy"), [("python", "skip_row=7"), ("yaml", "skip_row: 7")]
)
def test_a_remedy_is_spelled_for_its_reader(read, interface, remedy):
    with called_from(interface), pytest.raises(ValueError, match=remedy):
        read(CLEAN + "6,drug,1,5\n", **BY_ARM)
