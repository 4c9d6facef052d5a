"""`compare` on data frames, and comparisons as tables and figures, in a real notebook too."""

import base64

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient
from scipy import stats

import twoarm as ta
from tests.support.values import RECALL

WIDE = pd.DataFrame({"pre": [3.0, 5, 4, 8, 6, 7], "post": [5.0, 6, 7, 9, 6.5, 11]})
LONG = WIDE.reset_index(names="who").melt("who", var_name="time").sample(frac=1, random_state=0)
LONG["other"] = LONG.value**2


@pytest.mark.parametrize(
    ("frame", "layout", "expected"),
    [
        (
            LONG,
            {"value": "value", "group": "time"},
            stats.ttest_ind(WIDE.post, WIDE.pre, equal_var=False),
        ),
        (
            LONG,
            {"value": "value", "group": "time", "id": "who"},
            stats.ttest_rel(WIDE.post, WIDE.pre),
        ),
        (WIDE, {"columns": ("post", "pre"), "paired": True}, stats.ttest_rel(WIDE.post, WIDE.pre)),
        (
            LONG,
            {"value": "value", "test_value": 4, "where": {"time": "pre"}},
            stats.ttest_1samp(WIDE.pre, 4),
        ),
    ],
)
def test_a_frame_takes_the_layouts_of_a_file(frame, layout, expected, tmp_path):
    comparison = ta.compare(frame, **layout)
    row = comparison.to_frame().set_index("method").loc[comparison.primary]
    assert (row.statistic, row.pvalue) == pytest.approx(expected[:2])
    frame.to_csv(tmp_path / "same.csv", index=False)
    assert ta.compare_file(tmp_path / "same.csv", **layout)[0].conclusion == comparison.conclusion


def test_several_values_give_a_list():
    assert isinstance(ta.compare(LONG, value=["value"], group="time"), list)
    found = ta.compare(LONG, value=["value", "other"], group="time")
    first, _ = found
    assert (found.outcomes, found[0] is first) == (["value", "other"], True)
    assert found.to_frame().query("method == 'welch'").pvalue_holm.notna().all()
    [ax] = found.plot().axes
    assert [label.get_text() for label in ax.get_yticklabels()] == found.outcomes
    drawn = [line.get_xdata()[0] for line in ax.lines if line.get_marker() == "s"]
    assert drawn == [each.results["hedges_g"].estimate for each in found]


@pytest.mark.parametrize(
    "samples",
    [
        (WIDE.pre, WIDE.post),
        (ta.Summary(mean=1, sd=1, n=9), ta.Summary(mean=0, sd=1, n=9)),
        (ta.Counts(successes=0, n=9), ta.Counts(successes=4, n=9)),
    ],
)
def test_every_kind_of_sample_has_a_figure(samples):
    assert ta.compare(*samples).plot()._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((WIDE, WIDE), {}, "pass a column of each"),
        ((WIDE.pre, WIDE), {}, "(?i)frame"),
        ((WIDE.pre, WIDE.post), {"group": "time"}, "`group` is for a data frame"),
        ((LONG,), {"valeu": "value"}, "Did you mean 'value'"),
        ((LONG,), {}, "name the outcome with `value`"),
    ],
)
def test_a_faulty_call_names_what_to_do(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        ta.compare(*arguments, **options)


def test_a_notebook_shows_tables_and_figures():
    cells = [
        "import pandas as pd, twoarm as ta\n"
        f"frame = pd.read_csv({str(RECALL)!r}).replace('Fixation', '<b>still')\n"
        "one = ta.compare(frame, value='CriticalRecall', group='Condition')\none",
        "both = ta.compare(frame, value=['CriticalRecall', 'Part*'], group='Condition')\nboth",
        "one.to_frame()",
        "one.plot()",
        "both.plot()",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=300).execute()
    one, both, table, *figures = (cell.outputs[-1]["data"] for cell in notebook.cells)
    assert "<i>t</i>(40.27) = 2.82" in one["text/html"]
    assert both["text/html"].count("<tr>") == 3
    for shown in (one["text/html"], both["text/html"], table["text/html"]):
        assert "&lt;b&gt;still" in shown
        assert "<b>" not in shown
    for figure in figures:
        assert base64.b64decode(figure["image/png"]).startswith(b"\x89PNG")
