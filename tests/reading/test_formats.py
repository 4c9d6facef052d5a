"""What other programs write: their quirks, their large files, and data frames."""

import bz2
import gzip
import io
import lzma
import struct
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.helpers import LONG, samples
from twoarm.reading.formats import delimited, large
from twoarm.reading.layouts import frame_data_sets, read_data_sets
from twoarm.reading.sources import DataFile, Layout

TEXT = "g,v\na,1.5\nb,2\na,3\nb,7\n"


@pytest.mark.parametrize(
    "rows", ["1,10,14,\n2,12,17,\n3,9,8,\n", '"u",10,14,k\n"v",12,17,\n"w",9,8,\n']
)
def test_row_names_are_not_read_as_the_first_column(follow, rows):
    data = follow("pre,post,note\n" + rows, columns=("pre", "post"))
    assert samples(data) == ([10, 12, 9], [14, 17, 8])


def test_spaces_between_cells_as_r_writes_them(read, follow):
    assert samples(follow('"g" "v"\n"1" "a b" 1.5\n"2" "c" 2\n', **LONG)) == ([1.5], [2])
    assert samples(read("  g    v \n  a  1.5\n  b   20  \n", **LONG)) == ([1.5], [20])
    with pytest.raises(ValueError, match=r"row 3.*Write NA"):
        read("a b\n1 2\n  3\n", columns=("a", "b"))


def test_rows_that_merely_end_in_a_separator(read):
    assert read("id,a,b\n1,10,14,\n2,12,17,\n", columns=("a", "b")).x.tolist() == [10, 12]
    assert read("a,b\n1.5,14,\n2.5,17,\n", columns=("a", "b")).x.tolist() == [1.5, 2.5]


@pytest.mark.parametrize("ids", ["", '"{""ImportId"":""r""}","{""ImportId"":""g""}",x\n'])
def test_further_header_rows_of_qualtrics(read, ids):
    data = read(f"ResponseId,g,v\nResponse ID,g,How old?\n{ids}R1,a,1\nR2,b,2\n", **LONG)
    assert samples(data) == ([1], [2])
    assert data.exclusions[0].reason == "part of the header"


def test_files_pasted_together(read):
    assert samples(read(TEXT * 2, **LONG)) == ([1.5, 3] * 2, [2, 7] * 2)


def test_a_starred_value_is_all_that_its_remedy_loses(follow):
    data = follow("a;b\n1,5;2,5\n3,5;40,5*\n9*;6,5\n", columns=("a", "b"))
    assert samples(data) == ([1.5, 3.5], [2.5, 6.5])


def test_a_mark_that_is_also_a_label_is_advised_for_its_column_alone(follow):
    assert samples(follow("g,v\nx,1\nx,2\ny,x\ny,4\n", **LONG)) == ([1, 2], [4])


def test_percentages_and_currencies(read):
    assert samples(read("g,v\na,10%\nb,2.5 %\na,-3%\nb,0\n", **LONG)) == ([10, -3], [2.5, 0])
    assert samples(read('g,v\na,"$1,200.50"\nb,-$3\n', **LONG)) == ([1200.5], [-3])
    for text in ("a,b\n10%,0.2\n30%,0.4\n", "a,b\n$10,€2\n"):
        with pytest.raises(ValueError, match="one unit"):
            read(text, columns=("a", "b"))


@pytest.mark.parametrize("code", [-77, 888888, 999999, 9, 98, -9, 999.9])
def test_likely_codes_are_named(follow, code):
    ratings = [1, 2, 5, 4, 3, 2, 4, 5, 1, 3, 2]
    text = "v\n" + "\n".join(map(str, [code, *ratings]))
    assert follow(text, value="v", test_value=3).x.tolist() == ratings


def test_a_code_for_values_removes_no_id_group_or_real_number(follow):
    lines = [
        f"{i},{g},{99 if (i, g) == (97, 1) else i % 5}" for i in range(96, 102) for g in (1, 99)
    ]
    data = follow("\n".join(["id,g,v", *lines]), id="id", **LONG)
    assert (data.y_name, data.y.tolist()) == ("99", [1, 3, 4, 0, 1])
    text = "g,v,iq\na,1,99\na,2,110\na,99,95\na,4,83\nb,3,104\nb,5,90\n"
    assert follow(text, covariate="iq", **LONG).covariates["iq"][0].tolist() == [99, 110, 83]
    text = "v,n\n1,2\n2,99\n3,1\n4,3\n99,1\n"
    assert follow(text, value="v", test_value=0, weights="n").x.size == 105


def test_a_merged_label_covers_its_rows_but_a_merged_value_does_not(tmp_path, read, follow):
    book = openpyxl.Workbook()
    for row in [["g", "v"], ["a", 1], [None, 2], [None, 4], ["b", 8], [None, 9], [None, None]]:
        book.active.append(row)
    for cells in ("A2:A4", "A5:A7", "B6:B7"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert samples(read(tmp_path / "a.xlsx", **LONG)) == ([1, 2, 4], [8, 9])
    assert samples(follow("g,v\na,1\n,2\n,4\nb,8\n,9\n", **LONG)) == ([1, 2, 4], [8, 9])


def test_32_bit_floats_keep_their_ties(tmp_path, read):
    frame = pd.DataFrame({"a": [2.3, 7.9, 11.4, 0.6], "b": [2.0, 7.6, 11.1, 0.9]})
    single = frame.astype("float32")
    single.to_stata(tmp_path / "a.dta")
    for source in (tmp_path / "a.dta", single.astype(float).to_csv()):
        assert samples(read(source, columns=("a", "b"))) == (list(frame.a), list(frame.b))
    pd.DataFrame({"a": frame.a / 3, "b": frame.b / 3}, dtype="float32").to_stata(tmp_path / "a.dta")
    data = read(tmp_path / "a.dta", columns=("a", "b"), paired=True)
    assert np.ptp(np.abs(data.x - data.y)) < 1e-14


@pytest.mark.parametrize(("width", "slot"), [(3, 4), (20, 6), (255, 35), (600, 79)])
def test_the_case_weights_of_spss(tmp_path, read, width, slot):
    frame = pd.DataFrame(
        {"g": [1, 1, 2], "text": "x" * width, "v": [3, 4, 6], "n": [2, 1, 3], "z": 9}
    )
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(frame, path)
    # pyreadstat cannot write WEIGHT BY, which is the variable's slot at byte 76 of the header.
    content = bytearray(path.read_bytes())
    assert struct.unpack_from("<i", content, 68) == (slot + 1,)
    struct.pack_into("<i", content, 76, slot)
    path.write_bytes(content)
    assert samples(read(path, **LONG)) == ([3, 3, 4], [6, 6, 6])
    assert samples(read(path, unweighted=True, **LONG)) == ([3, 4], [6])


def zipped(name):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(name, TEXT)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv.gz", gzip.compress(TEXT.encode()), "compressed with gzip"),
        ("a.csv", bz2.compress(TEXT.encode()), "compressed with bzip2"),
        ("a.dta", lzma.compress(TEXT.encode()), "compressed with xz"),
        ("a.xlsx", zipped("a.csv"), "ZIP archive"),
        ("a.csv", zipped("xl/workbook.xml"), "Excel workbook.*xlsx"),
        ("a.xlsx", zipped("xl/workbook.xml")[:-30], "damaged"),
        ("a.sav", b"\x1c" + bytes(7) + b"ENCRYPTEDSAV\x15", "encrypted SPSS"),
        ("a.csv", b"Salted__\xf0\x91", "encrypted"),
        ("a.csv", b"$FL2@(#) SPSS \xff", "SPSS file.*sav"),
        ("a.xls", b"<html><table>", "web page"),
        ("a.xls", TEXT.encode("utf-16"), "text.*csv"),
        ("a.rds", gzip.compress(b"X\n"), "R's own format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_real_cause_of_an_unreadable_file(tmp_path, read, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"this is .*{cause}"):
        read(tmp_path / name, **LONG)


def outcome(path, **options):
    try:
        [data] = read_data_sets(DataFile(file=path, **LONG, **options))
    except ValueError as error:
        return str(error)
    return samples(data), data.x_rows.tolist(), data.rows_read, data.exclusions, data.notes


@settings(max_examples=80)
@given(
    form=st.sampled_from(["{:.2f}", "{:.3f}", "{:.0f}", "{:,.1f}", "{:.4e}", "{:.1f}%"]),
    scale=st.sampled_from([1, 5000]),
    separator=st.sampled_from(",;\t"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    odd=st.lists(
        st.sampled_from(
            [
                "",
                "||",
                "7||",
                "7|a|NA",
                "7|A| 2.5",
                '7| "a"|1',
                "7|a|inf",
                "7|a|nan",
                "7|a|1e999",
                '7|a|"1,5"',
                "7|b|1.234",
                "7|a",
                "7|a|1|2",
                '"x\ny"|b|3',
                "Total|a|1",
                "007|b|+4",
            ]
        ),
        max_size=2,
    ),
    id=st.sampled_from([None, "id"]),
)
def test_a_large_file_reads_as_it_would_row_by_row(
    tmp_path_factory, form, scale, separator, end, odd, id
):
    values = scale * np.random.default_rng(0).normal(3, size=60)
    lines = [f'{990 + i // 2}|{"ab"[i % 2]}|"{form.format(v)}"' for i, v in enumerate(values)]
    text = end.join(["Title", "", "id|g|v", *lines[:50], *odd[1:], *lines[50:], *odd[:1]])
    text = text.replace(".", ",") if separator == ";" and scale == 1 else text
    path = tmp_path_factory.mktemp("large") / "a.csv"
    path.write_bytes(text.replace("|", separator).encode())
    expected = outcome(path, id=id)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "LARGE_FILE", 0)
        patch.setattr(large, "SPECIMENS", 20)
        assert outcome(path, id=id) == expected


FRAME = pd.DataFrame(
    {"id": [1, 1, 2, 2, 3, 3], "g": list("abbaab"), "v": [0.1, 5, 7.3, 2.7, None, 4]}
)


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.convert_dtypes(),
        FRAME.convert_dtypes(dtype_backend="pyarrow"),
        FRAME.astype(object),
        FRAME.astype({"v": "float32"}),
        FRAME.astype({"v": "Float32", "g": pd.CategoricalDtype(["b", "unused", "a"])}),
        FRAME.astype({"v": "float32"}).astype({"v": "category"}),
        FRAME.astype({"v": "string"}),
        FRAME.set_index(["id", "g"]),
        FRAME.set_index("g", drop=False),
        FRAME.assign(id=FRAME.id + 2**60),
        FRAME.assign(id=pd.to_datetime(FRAME.id, unit="D")),
    ],
)
@pytest.mark.parametrize("id", [None, "id"])
def test_a_frame_gives_what_its_file_gives(read, frame, id):
    [data] = frame_data_sets(frame, Layout(id=id, **LONG))
    from_file = read(FRAME.to_csv(index=False), id=id, **LONG)
    assert samples(data) == samples(from_file)
    assert (data.x_rows + 2).tolist() == from_file.x_rows.tolist()


def test_a_frames_names_and_labels_need_not_be_text():
    frame = pd.DataFrame({0: [True, False, True, False], 1: [1.5, 2, 3, 4], 2.0: [5, 6, 7, 9]})
    [data] = frame_data_sets(
        frame, Layout(value=1, group=0, groups=(True, False), label={True: "on"})
    )
    assert (data.x_name, samples(data)) == ("on", ([1.5, 3], [2, 4]))
    assert frame_data_sets(frame, Layout(columns=(2.0, 1), where={0: False}))[0].x.tolist() == [
        6,
        9,
    ]
    assert len(frame_data_sets(frame, Layout(value=frame.columns[1:], group=0))) == 2
    frame.columns = pd.MultiIndex.from_tuples([("g", ""), ("v", 1), ("v", 2)])
    assert frame_data_sets(frame, Layout(columns=[("v", 1), ("v", 2)]))[0].y.tolist() == [
        5,
        6,
        7,
        9,
    ]
