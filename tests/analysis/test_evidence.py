"""The curves that the figures of a Bayes factor draw."""

import numpy as np
import pytest

import twoarm as ta
from tests.support.comparisons import recall
from twoarm.analysis.evidence import evidence_sequence, posterior_curves, robustness_curve


@pytest.mark.parametrize(
    "result",
    [
        lambda: ta.rank_bayes_factor([6, 7, 8, 9], [1, 2, 3, 4]),
        lambda: ta.t_statistic_bayes_factor(1, 10**6, 10**6),
    ],
    ids=["endless tail", "narrow peak"],
)
def test_a_posterior_fills_its_figure(result):
    curves = posterior_curves(result())
    visible = curves.effects[curves.posterior > curves.posterior.max() / 20]
    assert np.ptp(visible) > np.ptp(curves.effects) / 15


def test_the_curves_behind_the_figures():
    comparison = recall()
    result, data = comparison.results["t_bayes_factor"], comparison.data
    curves = posterior_curves(result)
    assert curves.at_zero[0] / curves.at_zero[1] == pytest.approx(result.bf10)
    assert np.trapezoid(curves.posterior, curves.effects) == pytest.approx(1, abs=0.002)
    widths = robustness_curve(recall(alternative="less").results["t_bayes_factor"])
    assert np.exp(-widths.log_bf10[widths.scales == 1]) == pytest.approx([16.3525], rel=1e-5)
    sequence = evidence_sequence(ta.t_bayes_factor, data)
    early = ta.t_bayes_factor([14, 4, 23, 22, 16], [4, 12, 11, 16, 9])
    assert sequence.log_bf10[0, sequence.n == 10] == pytest.approx([early.log_bf10])
    assert sequence.log_bf10[0, -1] == pytest.approx(result.log_bf10)
