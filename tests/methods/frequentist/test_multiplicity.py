"""Adjusted p values, against SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from twoarm.methods.frequentist.multiplicity import fdr, holm


@given(st.lists(st.one_of(st.floats(0, 1), st.just(0.02)), min_size=1, max_size=12))
def test_fdr_matches_scipy_and_skips_missing_values(p):
    found = fdr([[np.nan, *p], [*p[::-1], np.nan]])
    expected = np.r_[np.nan, stats.false_discovery_control(p)]
    np.testing.assert_allclose(found, [expected, expected[::-1]], atol=1e-300)
    assert (fdr(p) <= holm(p) + 1e-15).all()


def test_only_p_values_are_adjusted():
    with pytest.raises(ValueError, match="between 0 and 1"):
        fdr([0.5, 5])


def test_holm_steps_down_and_skips_missing_values():
    adjusted = holm([[0.01, 0.04, np.nan, 0.03], [0.5, 0.02, 0.02, 0.6]])
    np.testing.assert_allclose(adjusted, [[0.03, 0.06, np.nan, 0.06], [1, 0.08, 0.08, 1]])
    with pytest.raises(ValueError, match="between 0 and 1"):
        holm([0.2, 1.2])
