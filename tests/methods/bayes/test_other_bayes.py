import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

import twoarm as ta
from twoarm.methods.core.summaries import summaries_from_t

RECALL_SUMMARIES = summaries_from_t(2.8452746, 24, 25)


def test_recall_values():
    # Each was made by brute-force quadrature of the noncentral t density over the prior.
    assert ta.gonen_bayes_factor(*RECALL_SUMMARIES, scale=1 / 3).bf10 == pytest.approx(
        5.443232, rel=1e-6
    )
    assert ta.wang_liu_bayes_factor(*RECALL_SUMMARIES).bf10 == pytest.approx(2.820782, rel=1e-6)
    informed = ta.gronau_bayes_factor(*RECALL_SUMMARIES, loc=0.35, scale=0.102, df=3)
    assert informed.bf10 == pytest.approx(14.187775, rel=1e-6)


@given(st.floats(-5, 5), st.integers(2, 40), st.floats(-0.5, 0.5), st.floats(0.05, 3))
def test_gonen_is_a_ratio_of_t_densities(t, n, loc, scale):
    effective, df = n * (n + 3) / (2 * n + 3), 2 * n + 1
    spread = math.sqrt(1 + effective * scale**2)
    marginal = stats.nct.pdf(t, df, math.sqrt(effective) * loc / spread, scale=spread)
    result = ta.gonen_bayes_factor(*summaries_from_t(t, n, n + 3), loc=loc, scale=scale)
    assert result.bf10 == pytest.approx(marginal / stats.t.pdf(t, df), rel=1e-5)


@pytest.mark.parametrize(("t", "n", "a"), [(0, 5, -0.75), (2.5, 12, -0.5), (-6, 30, 1)])
def test_wang_liu_integrates_their_prior(t, n, a):
    df = 2 * n - 2

    def weighted(log_g):
        g = math.exp(log_g)
        ratio = stats.t.pdf(t, df, scale=math.sqrt(1 + g)) / stats.t.pdf(t, df)
        return ratio * stats.betaprime.pdf(g, df / 2 - a - 1, a + 1) * g

    result = ta.wang_liu_bayes_factor(*summaries_from_t(t, n, n), a=a)
    assert result.bf10 == pytest.approx(integrate.quad(weighted, -20, 40)[0], rel=1e-6)


def test_only_gonen_levels_off_as_t_grows():
    large, larger = summaries_from_t(1e8, 4, 4), summaries_from_t(1e200, 4, 4)
    assert ta.gonen_bayes_factor(*large, scale=1).bf10 == pytest.approx((1 + 2) ** 3)
    first, second = (ta.wang_liu_bayes_factor(*data).log_bf10 for data in (large, larger))
    assert second - first == pytest.approx(5.5 * math.log(1e192))


def test_wang_liu_batch_matches_single_calls():
    x = np.array([[1.0, 2, 4, 7], [3, 3, 3, 3], [1, 5, np.nan, np.nan], [2, 9, 4, np.nan]])
    batch = ta.wang_liu_bayes_factor(x, a=-0.25).log_bf10
    assert np.isnan(batch[1:3]).all()
    assert batch[3] == ta.wang_liu_bayes_factor([2, 9, 4], a=-0.25).log_bf10


@pytest.mark.parametrize(("a", "cause"), [(-1, "greater than -1"), (3, "too few values")])
def test_wang_liu_refuses_an_improper_prior(a, cause):
    with pytest.raises(ValueError, match=cause):
        ta.wang_liu_bayes_factor([1, 2, 4], [2, 5, 6], a=a)


@pytest.mark.parametrize(
    ("prior", "matching", "consistency"),
    [
        (ta.Cauchy(), 0, 0),
        (ta.StudentT(df=0.5), 0, 0),
        # The prior mean of erf(d / 2), by quadrature.
        (ta.StudentT(df=3, loc=0.35, scale=0.102), 0.194155, 2),
        (ta.Normal(loc=-1, scale=2), 2 * special.ndtr(-1 / math.sqrt(6)) - 1, math.inf),
        (ta.Normal(loc=0.5, scale=1e-6), math.erf(0.25), math.inf),
        (ta.Normal(scale=math.sqrt(2)).truncated(0, None), 0.5, math.inf),
        (ta.Cauchy().truncated(-2, 2), 0, math.inf),
        (ta.Uniform(low=0, high=2), math.erf(1) + (math.exp(-1) - 1) / math.pi**0.5, math.inf),
    ],
)
def test_departures(prior, matching, consistency):
    found = ta.prior_departures(prior)
    assert found.predictive_matching == pytest.approx(matching, abs=1e-6)
    assert found.information_consistency == consistency


def test_departure_of_one_observation():
    found = ta.prior_departures(ta.Normal(loc=1, scale=1), one_sample=True)
    assert found.predictive_matching == pytest.approx(math.erf(0.5))


@pytest.mark.parametrize(("df", "grows"), [(2, False), (3, True)])
def test_information_consistency_counts_the_missing_degrees_of_freedom(df, grows):
    prior = ta.StudentT(df=3, loc=0.35, scale=0.5)
    assert grows == (df >= 1 + ta.prior_departures(prior).information_consistency)
    logs = ta.t_statistic_bayes_factor([1e5, 1e10], df + 1, prior=prior).log_bf10
    assert (logs[1] - logs[0] > 0.1) == grows
