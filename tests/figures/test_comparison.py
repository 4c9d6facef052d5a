import io

import numpy as np
import pytest
from PIL import Image
from scipy import stats

import twoarm as ta
from twoarm.report.answer.effects import outcome_forests


def heights(ax):
    return [list(line.get_ydata()) for line in ax.lines]


def test_the_estimation_plot_draws_the_data_the_intervals_and_the_bounds(trial):
    x, y = trial.down[:20].to_numpy(), trial.same[20:].to_numpy()
    data, effect = ta.compare(x, y, bounds=(-1, 0.5)).plot().axes
    welch = stats.ttest_ind(x, y, equal_var=False)
    assert sorted(x) in heights(data)
    for ends in (welch.confidence_interval(), welch.confidence_interval(0.9), (-1, -1), (0.5, 0.5)):
        assert pytest.approx(list(ends)) in heights(effect)


def test_ratios_get_log_axes_and_ratings_bars(trial):
    axes = ta.compare(trial, value="up", group="arm", units="ratio").plot().axes
    assert [ax.get_yscale() for ax in axes] == ["log", "log"]
    bars = ta.compare(trial, value="rating", group="arm").plot().axes[0].patches
    assert [bar.get_height() for bar in bars] == pytest.approx([0.2] * 10)
    with pytest.raises(ValueError, match="choose from estimation, posterior"):
        ta.compare(trial, value="event", group="arm").plot("qq")


def test_the_forest_of_adjusted_outcomes_is_adjusted(trial):
    found = ta.compare(trial, value=["up", "down"], group="arm", covariate="before")
    design = np.column_stack([trial.arm == "a", trial.before, np.ones(40)])
    adjusted = np.linalg.lstsq(design, trial.up, rcond=None)[0][0]
    [forest] = outcome_forests(found)
    assert forest.intervals[0].estimate == pytest.approx(adjusted / trial.up[:20].std())


def test_a_figures_pixels_are_those_of_its_png():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    comparison = ta.compare(x, y)
    saved = Image.open(io.BytesIO(comparison.plot()._repr_png_()))
    np.testing.assert_array_equal(comparison.plot().pixels(), saved)
