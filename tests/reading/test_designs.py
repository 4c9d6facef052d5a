"""Conditions, new names, patterns, weights, covariates, events, periods and sites."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from tests.reading.helpers import LONG, left_out, samples
from twoarm.methods.proportions.counts import Counts
from twoarm.reading.arrays import data_set_of
from twoarm.reading.layouts import read_data_sets
from twoarm.reading.printed import printed_data_set
from twoarm.reading.sources import DataFile, PrintedSummaries

TRIAL = """g,v,age,ward,n,q1,q2,qnote
0,5,31,A,2,1,4,fine
1,7,45,B,1,2,3,late
0,4,,B,3,3,5,ill
1,9,52,A,0,4,1,
0,6,28,C,1,2,2,
1,8,39,C,2,5,4,
0,3,60,A,1,1,3,
1,12,33,B,,3,5,
0,11,47,B,1,4,2,
"""


def in_memory(x, y=None, paired=False, test_value=0, **options):
    return data_set_of(x, y, paired=paired, test_value=test_value, names=("x", "y"), **options)


@pytest.mark.parametrize(
    "where", [["ward=a", "ward=C", "n=1.0", "n=2"], {"ward": ["A", "C"], "n": [1, 2]}]
)
def test_where_takes_any_label_of_a_column_and_all_columns(read, where):
    data = read(TRIAL, where=where, **LONG)
    assert samples(data) == ([5, 6, 3], [8])
    assert sorted(left_out(data)) == [3, 4, 5, 9, 10]


def test_new_names_turn_no_effect_round(read):
    data = read(TRIAL, label={0: "placebo", 1: "drug"}, **LONG)
    assert (data.x_name, data.y_name, data.y.tolist()) == ("placebo", "drug", [7, 9, 8, 12])
    for groups in (("drug", "0"), ("1", "0")):
        assert read(TRIAL, label="1=drug", groups=groups, **LONG).x.tolist() == [7, 9, 8, 12]
    merged = read("g,v\n>=65,1\nyoung,2\nayoung,4\n", label=[">=65=old", "ayoung=young"], **LONG)
    assert (merged.x_name, samples(merged)) == ("old", ([1], [2, 4]))
    assert read(TRIAL, columns=("q1", "q2"), label="q2=after").y_name == "after"


@pytest.mark.parametrize(
    ("value", "outcomes"),
    [("q*", ["q1", "q2"]), (["q2", "Q?"], ["q2", "q1"]), ("q[1-1]", ["q1"]), ("?", ["v", "n"])],
)
def test_patterns(tmp_path, value, outcomes):
    (tmp_path / "a.csv").write_text(TRIAL)
    data_sets = read_data_sets(DataFile(file=tmp_path / "a.csv", value=value, group="g"))
    assert [data.outcome for data in data_sets] == outcomes


def test_weights_repeat_rows(read):
    data = read(TRIAL, weights="n", **LONG)
    assert samples(data) == ([5, 5, 4, 4, 4, 6, 3, 11], [7, 8, 8])
    assert left_out(data) == {5: "its weight in 'n' is 0", 9: "no weight in 'n'"}
    table = "a,b,n\nyes,yes,3\nyes,no,2\nno,yes,1\nno,no,4\n"
    pairs = read(table, columns=("a", "b"), paired=True, weights="n")
    assert np.bincount((2 * pairs.x + pairs.y).astype(int)).tolist() == [4, 1, 2, 3]


def test_covariates_stay_beside_their_values(read):
    data = read(TRIAL, covariate=["age", "ward"], **LONG)
    assert left_out(data) == {4: "no value in the covariate 'age'"}
    assert {name: x.tolist() for name, (x, _) in data.covariates.items()} == {
        "age": [31, 28, 60, 47],
        "ward: B": [0, 0, 0, 1],
        "ward: C": [0, 1, 0, 0],
    }
    assert data.covariates["age"][1].tolist() == [45, 52, 39, 33]
    assert list(read(TRIAL, covariate="n", factor="n", **LONG).covariates) == [
        "n: 1",
        "n: 2",
        "n: 3",
    ]


def test_a_repeat_without_a_value_is_no_repeat(read):
    data = read("id,g,v\n1,a,\n1,a,5\n1,b,6\n1,b,\n2,a,7\n2,b,\n3,a,1\n", id="id", **LONG)
    assert samples(data) == ([5], [6])
    assert "pair has no value" in left_out(data)[6]
    assert "no row in the other group" in left_out(data)[8]


CROSSOVER = "id,p,g,v\n1,1,T,5\n1,2,R,6\n2,2,T,0\n2,1,R,8\n3,1,T,4\n3,2,R,3\n4,1,R,9\n"


def test_a_crossover(read):
    data = read(CROSSOVER, id="id", period="p", groups=("T", "R"), **LONG)
    assert (samples(data), data.x_first.tolist()) == (([5, 0, 4], [6, 8, 3]), [True, False, True])
    assert data.first_not_positive() == "0 in row 4, of 'T'"
    wide = read("T,R,p\n5,6,1\n2,8,2\n", columns=("T", "R"), paired=True, period="p")
    assert wide.x_first.tolist() == [True, False]


def test_sites_divide_the_whole_and_number_their_own_subjects(read):
    data = read(TRIAL, site="ward", **LONG)
    assert {site: samples(part) for site, part in data.sites.items()} == {
        "A": ([5, 3], [9]),
        "B": ([4, 11], [7, 12]),
        "C": ([6], [8]),
    }
    pairs = read("s,id,g,v\nA,1,a,1\nB,1,b,2\nB,1,a,3\nA,1,b,5\n", id="id", site="s", **LONG)
    assert samples(pairs.sites["A"]) == ([1], [5])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (TRIAL, {"where": "ward=D"}, "no label 'D'.*'A', 'B', 'C'"),
        (TRIAL, {"where": "ward"}, "equals sign"),
        (TRIAL, {"where": ["ward=C", "n=3"]}, "no row.*every condition"),
        (TRIAL, {"label": "2=drug"}, "no label '2'"),
        (TRIAL, {"event": "5"}, "just two values"),
        (TRIAL.replace("A,2", "A,0.7"), {"weights": "n"}, "row 2.*no count"),
        (TRIAL.replace("A,2", "A,9e9"), {"weights": "n"}, "limit"),
        (TRIAL, {"covariate": "ward", "where": "ward=A"}, "'ward' is constant"),
        (TRIAL, {"covariate": "v"}, "named twice"),
        ("g,v,c\na,1,x\na,2,x\nb,3,y\nb,5,y\n", {"covariate": "c"}, "'c: y'.*with the groups"),
        (
            "g,v,m,cm\n" + "".join(f"{i % 2},{i % 5},1.{i}5,1{i}5\n" for i in range(9)),
            {"covariate": ["m", "cm"], "decimal": "."},
            "'cm' is collinear with 'm'",
        ),
        (CROSSOVER + "4,3,T,1\n", {"id": "id", "period": "p"}, "two periods"),
        (CROSSOVER.replace("1,2,R", "1,1,R"), {"id": "id", "period": "p"}, "rows 3 and 2"),
        (CROSSOVER, {"id": "id", "period": "p", "skip_row": 4}, "one order"),
        (CROSSOVER, {"period": "p"}, "needs --group and --id"),
        ("g,v\na,left\nb,right\n", {}, "--event left or --event right"),
        ("g,v\na,yes\nb,no\na,no\nb,yes\nb,yse\n", {}, "'yse'.*row 6"),
    ],
)
def test_faults_are_named(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **LONG, **options)


@pytest.mark.parametrize(
    ("event", "other"),
    [
        ("1", "0"),
        ("Yes", "no"),
        ("TRUE", "FALSE"),
        ("improved", "not improved"),
        ("correct", "incorrect"),
        ("dead", "alive"),
        ("+", "-"),
    ],
)
def test_two_values_are_events(read, event, other):
    text = f"g,v\na,{other}\na,{event}\nb,{other}\nb,NA\nb,{other.upper()}\n"
    data = read(text, **LONG)
    assert (data.event, samples(data)) == (event, ([0, 1], [0, 0]))
    turned = read(text, event=other, **LONG)
    assert (turned.event, samples(turned)) == (other, ([1, 0], [1, 1]))
    as_numbers = read(text, numeric=True, **LONG)
    assert (as_numbers.event, samples(as_numbers)) == (None, samples(data))


def test_other_codings_of_events(read):
    assert samples(read("g,v\na,Y\na,yes\nb,N\nb,no\n", **LONG)) == ([1, 1], [0, 0])
    assert samples(read("g,v\na,None\nb,Some\n", event="some", **LONG)) == ([0], [1])
    never = read("g,v\na,no\nb,no\n", **LONG)
    assert (never.event, samples(never)) == ("yes", ([0], [0]))
    assert read("g,v\na,1\nb,2\n", **LONG).event is None
    assert samples(read("g,v\na,1\nb,2\n", event=1, **LONG)) == ([1], [0])
    assert read("v\n1\n0\n", value="v", test_value=0.5).event == "1"
    assert read("v\n1\n0\n", value="v", test_value=0).event is None


@pytest.mark.parametrize(
    ("labels", "options", "event", "x"),
    [
        ({1: "yes", 2: "no", 9: "refused"}, {}, "yes", 1),
        ({0: "yes", 1: "no"}, {}, "yes", 1),
        ({0: "home", 1: "hospital"}, {}, "hospital", 0),
        ({1: "home", 2: "hospital"}, {"event": "1"}, "home", 1),
        ({1: "never", 2: "seldom", 3: "often"}, {}, None, 1),
    ],
)
def test_labelled_codes_as_events(tmp_path, read, labels, options, event, x):
    frame = pd.DataFrame({"g": ["a", "b"], "v": list(labels)[:2]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels={"v": labels})
    data = read(tmp_path / "a.sav", **LONG, **options)
    assert (data.event, data.x.tolist()) == (event, [x])


@pytest.mark.parametrize(
    "x",
    [
        [1, 0, None],
        [True, False, None],
        ["yes", "no", None],
        pd.array([True, False, None]),
        np.ma.array([True, False, True], mask=[0, 0, 1]),
    ],
)
def test_events_in_memory(x):
    data = in_memory(x, x[:2])
    assert (samples(data), list(left_out(data))) == (([1, 0], [1, 0]), [2])
    assert data.event in ("1", "True", "yes")
    assert in_memory(x, x[:2], numeric=True).event is None


def test_words_in_memory_get_a_remedy_that_exists_there():
    assert samples(in_memory([True, False], [2.5, 1])) == ([1, 0], [2.5, 1])
    with pytest.raises(ValueError, match=r"'unsure'.*replace it with None"):
        in_memory(["yes", "no", "unsure"], ["no", "yes"])


def test_series_are_matched_by_label():
    x, y = pd.Series(["yes", "no"], index=["u", "v"]), pd.Series(["yes", "no"], index=["v", "u"])
    assert samples(in_memory(x, y, paired=True)) == ([1, 0], [0, 1])
    x, y = pd.Series([1.5, 2, 4, 8]), pd.Series([3, 5, 6, 1])
    wards = (["A", "B", None, "A"], ["B", "A", "A", "B"])
    data = in_memory(x, y, covariates={"age": (x[::-1] ** 2, y**3), "ward": wards})
    assert data.covariates["age"][0].tolist() == [2.25, 4, 64]
    assert data.covariates["ward: B"][0].tolist() == [0, 1, 0]
    with pytest.raises(ValueError, match="data frame"):
        in_memory(x.to_frame(), y.to_frame())


def test_counts():
    counts = Counts(successes=3, n=10), Counts(successes=0, n=8)
    for data in in_memory(*counts), printed_data_set(PrintedSummaries(successes=[3, 0], n=[10, 8])):
        assert (data.samples(), data.event, data.has_observations) == (
            (*counts, False),
            "success",
            False,
        )
    for options, message in (({"n": 2, "test_value": 0.5}, "exceed"), ({"n": 9}, "a rate")):
        with pytest.raises(ValueError, match=message):
            PrintedSummaries(successes=3, **options)
