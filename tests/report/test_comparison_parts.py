import io

import numpy as np
from PIL import Image

import twoarm as ta

X, Y = np.random.default_rng(0).normal(size=(2, 30))


def test_a_figures_pixels_are_those_of_its_png():
    comparison = ta.compare(X, Y)
    saved = Image.open(io.BytesIO(comparison.plot()._repr_png_()))
    np.testing.assert_array_equal(comparison.plot().pixels(), saved)


def test_a_permutation_test_says_whether_its_p_value_was_sampled():
    assert "Monte Carlo p" in ta.compare(X, Y, primary="permutation").conclusion
    assert "exact p" in ta.compare(X[:5], Y[:5], primary="permutation").conclusion


def test_the_logit_bayes_factor_is_left_out_where_its_prior_would_shift_equal_rates():
    def left_out(n_x, n_y):
        groups = (ta.Counts(successes=n // 100, n=n) for n in (n_x, n_y))
        return ta.compare(*groups).left_out.get("proportion_bayes_factor", "")

    assert "so rare an outcome" in left_out(100, 5000)
    assert not left_out(2500, 2500)
