"""A study's charts draw the numbers of its tables."""

import io

import pytest
from matplotlib.image import imread

from tests.support.studies import grid_results
from twoarm.figures.study.charts import study_figure
from twoarm.figures.style import figure_bytes
from twoarm.study import views

MANY = [{"name": f"test {n}", "test": "welch", "alpha": n / 100} for n in range(1, 10)]


def test_a_numeric_grid_gives_curves_of_the_tables_numbers():
    results = grid_results({"x.loc": [0.9, 0.3, 0.6]})
    (ax,) = study_figure(results, views.POWER).axes
    welch = sorted([e.row["x.loc"], e.row["rejection_rate"]] for e in results.rates[1::2])
    assert (ax.get_xlabel(), ax.lines[1].get_xydata().tolist()) == ("Effect", welch)


def test_the_level_and_the_margin_are_drawn_and_a_procedure_keeps_its_colour():
    procedures = [{"name": "TOST", "test": "tost", "bounds": 0.4}]
    procedures += [{"name": "BF", "test": "wang_liu_bayes_factor"}]
    results = grid_results({"x.loc": [0, 0.2, 0.4, 0.8]}, procedures)
    _, bayes, level, margin = study_figure(results, views.NULL_SUPPORT).axes[0].lines
    assert (level.get_ydata()[0], margin.get_xdata()[0]) == (0.05, 0.4)
    assert study_figure(results, views.POWER).axes[0].lines[0].get_color() == bayes.get_color()


def test_many_procedures_give_a_heat_map_of_the_tables_numbers():
    results = grid_results({"x.loc": [0.3, 0.6, 0.9]}, MANY)
    (ax,) = study_figure(results, views.POWER).axes
    assert [(*text.get_position(), text.get_text()) for text in ax.texts] == [
        (index % 9, index // 9, f"{100 * entry.row['rejection_rate']:.1f}")
        for index, entry in enumerate(results.rates)
    ]


@pytest.mark.parametrize("count", [2, 9])
def test_long_labels_are_not_clipped(count):
    procedures = [
        own | {"label": f"{own['name']} " + "with a pretest at 0.05, " * 3 + "WM" * 8}
        for own in MANY[:count]
    ]
    results = grid_results({"x.loc": [0, 0.3, 0.6, 0.9]}, procedures, "a long label " * 7)
    for view in (views.FALSE_POSITIVES, views.POWER, views.TRADE_OFF):
        pixels = imread(io.BytesIO(figure_bytes(study_figure(results, view))))
        assert pixels.min() < 1 == pixels[[0, -1]].min() == pixels[:, [0, -1]].min()
