"""Uncompiled, the rank likelihood runs its loops in another order, and must give the same."""

import numpy as np
import pytest

from twoarm.methods.bayes.latent.rank_likelihood import stepped_log_likelihood_ratios
from twoarm.methods.bayes.latent.sweeping import swept_log_likelihood_ratios
from twoarm.methods.bayes.rank_bayes import _guess_curves
from twoarm.methods.core.ranks import ranks_of

FORMS = {
    "untied": lambda values: values,
    "small and large ties": lambda values: values.round(1),
    "ratings": lambda values: values.round().clip(-2, 2),
    "a floor": lambda values: values.clip(0),
}


def in_both_forms(kernel, monkeypatch, *arguments):
    monkeypatch.setenv("TWOARM_COMPILE", "never")
    monkeypatch.setattr(kernel, "_compiled", False)
    return kernel(*arguments), kernel.dispatcher(*arguments)


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("n_x", "n_y", "shift"), [(4, 3, 0), (40, 9, 3), (90, 110, 0.3)])
def test_both_forms_give_the_same_curve(monkeypatch, n_x, n_y, shift, form, signed):
    rng = np.random.default_rng(n_x)
    x, y = FORMS[form](rng.normal(shift, size=n_x)), FORMS[form](rng.normal(size=n_y))
    ranks = ranks_of(x, None if signed else y, paired=False)
    effects = shift + np.linspace(-4, 4, 8)[None] / np.sqrt(n_x)
    arguments = ranks.blocks, ranks.lengths, np.array([0]), effects, signed, 1.0
    python, compiled = in_both_forms(stepped_log_likelihood_ratios, monkeypatch, *arguments)
    assert python == pytest.approx(compiled, rel=1e-10, abs=1e-10)


@pytest.mark.parametrize("decimals", [9, 1])
@pytest.mark.parametrize(("n_x", "n_y"), [(20, 21), (150, 60)])
def test_both_forms_sweep_alike(monkeypatch, n_x, n_y, decimals):
    x, y = np.split(np.random.default_rng(n_x).normal(size=n_x + n_y).round(decimals), [n_x])
    ranks = ranks_of(x, y, paired=False)
    arguments = ranks.blocks, ranks.lengths, np.array([0]), np.linspace(-1, 1, 8)[None]
    python, compiled = in_both_forms(swept_log_likelihood_ratios, monkeypatch, *arguments)
    assert python == pytest.approx(compiled, rel=1e-10, abs=1e-10)


def test_both_forms_agree_where_ranks_are_merged(monkeypatch):
    x, y = np.random.default_rng(0).normal([[0.2], [0]], size=(2, 2500))
    ranks = ranks_of(x, y, paired=False)
    arguments = ranks.blocks, ranks.lengths, np.array([0]), np.linspace(0, 0.4, 8)[None], False, 1.0
    python, compiled = in_both_forms(stepped_log_likelihood_ratios, monkeypatch, *arguments)
    assert python == pytest.approx(compiled, rel=1e-10, abs=1e-10)


def test_counts_of_pairs_do_not_overflow_as_python(monkeypatch):
    blocks = np.array([[[30_000, 50_000], [50_000, 30_000]]], np.int32)
    arguments = blocks, np.array([2]), np.array([0]), False
    python, compiled = in_both_forms(_guess_curves, monkeypatch, *arguments)
    np.testing.assert_allclose(python[:2], compiled[:2], rtol=1e-12)
