import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, stats

import twoarm as ta
from tests.support.values import ALTERNATIVES
from twoarm.methods.power.evidence_power import bayes_factor_power


def jzs(t, n_x, n_y):
    """Rouder's integral over g, which shares nothing with the library's integrator."""
    size, df = n_x * n_y / (n_x + n_y), n_x + n_y - 2

    def integrand(g):
        ratio = (1 + t * t / (1 + size * g) / df) / (1 + t * t / df)
        return (
            (1 + size * g) ** -0.5 * ratio ** (-(df + 1) / 2) * stats.invgamma.pdf(g, 0.5, 0, 0.25)
        )

    return integrate.quad(integrand, 0, np.inf)[0]


def test_the_default_prior_matches_scipys_noncentral_t():
    for_h1, for_h0 = (optimize.brentq(lambda t, k=k: jzs(t, 60, 90) - k, 0, 6) for k in (3, 1 / 3))
    t = stats.nct(148, 0.3 * 6)
    expected = t.sf(for_h1) + t.cdf(-for_h1), t.cdf(for_h0) - t.cdf(-for_h0)
    assert bayes_factor_power(0.3, 60, 90) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize(
    "prior",
    [ta.Cauchy(), ta.StudentT(df=3, loc=0.35, scale=0.1), ta.Uniform(low=-0.1, high=0.8)],
    ids=str,
)
@pytest.mark.parametrize("n", [3, 40])
def test_any_prior_matches_a_sum_over_quantiles_of_t(prior, alternative, n):
    t = stats.nct(n - 1, 0.2 * n**0.5).ppf((np.arange(2000) + 0.5) / 2000)
    factors = ta.t_statistic_bayes_factor(t, n, prior=prior, alternative=alternative).bf10
    found = bayes_factor_power(0.2, n, prior=prior, alternative=alternative, threshold=4)
    assert found == pytest.approx(((factors >= 4).mean(), (factors <= 1 / 4).mean()), abs=6e-4)


def test_an_uncertain_effect_averages_the_probabilities():
    scores, weights = np.polynomial.hermite_e.hermegauss(60)
    each = np.array(bayes_factor_power(0.4 + 0.2 * scores, 50, 50))
    expected = each @ weights / weights.sum()
    assert bayes_factor_power(0.4, 50, 50, d_sd=0.2) == pytest.approx(expected, abs=1e-8)


@given(st.integers(2, 10**8), st.floats(1.01, 1000), st.floats(0.05, 5))
def test_misleading_evidence_obeys_the_universal_bound(n, threshold, scale):
    for_h1, for_h0 = bayes_factor_power(0, n, n, prior=ta.Cauchy(scale=scale), threshold=threshold)
    assert 0 <= for_h1 <= 1 / threshold
    assert 0 <= for_h0 <= 1 - for_h1 + 1e-12
