import numpy as np
import pytest
from scipy import stats

from twoarm import best
from twoarm.figures.style import figure_bytes

rng = np.random.default_rng(0)
X, Y = rng.normal(3, 2, 30), rng.standard_t(3, 25)


def words(ax):
    return " ".join(text.get_text() for text in ax.texts)


def test_the_overview_shows_means_modes_and_a_log_axis():
    figure = best.plot_all(best.analyze_two(X, Y), group1_name="$5_a^$", rope=0.1)
    panels = {ax.get_title(): ax for ax in figure.axes}
    assert len(panels) == 10
    assert {title for title, ax in panels.items() if words(ax).startswith("mean")} == {
        "$5_a^$ mean",
        "Group 2 mean",
        "Difference of means",
    }
    assert sum(words(ax).startswith("mode") for ax in figure.axes) == 5
    assert [title for title, ax in panels.items() if ax.get_xscale() == "log"] == ["Normality"]
    assert "in the ROPE: different" in words(panels["Effect size"])
    assert figure_bytes(figure).startswith(b"\x89PNG")


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_a_posterior_plot_marks_the_hdi_in_any_unit(unit):
    result = best.analyze_one(unit * X, ref_val=unit)
    ax = best.plot_posterior(result, "Mean", stat="mode")
    assert tuple(ax.lines[0].get_xdata()) == result.hdi("Mean")
    shown = float(words(ax).split()[1].rstrip(",").replace("−", "-"))
    assert shown == pytest.approx(result.posterior_mode("Mean"), rel=0.01, abs=0)
    assert len(best.plot_all(result).axes) == 5


def test_predictions_are_the_t_densities_of_draws():
    result = best.analyze_two(X, Y)
    values, density = best.plot_data_and_prediction(result, 2).lines[0].get_data()
    first = [result.trace[name][0] for name in ("Normality", "Group 2 mean", "Group 2 sigma")]
    np.testing.assert_allclose(density, stats.t.pdf(values, *first))
    with pytest.raises(ValueError, match="group_id"):
        best.plot_data_and_prediction(result, 3)


def test_t_distributions_are_drawn_by_normality():
    for nu, line in zip([2, 9], best.plot_t_distributions([2, 9]).lines, strict=True):
        np.testing.assert_allclose(line.get_ydata(), stats.t.pdf(line.get_xdata(), nu))
