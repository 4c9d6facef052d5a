import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.support.studies import NORMAL, OUTLIERS
from twoarm.study.generate import generate

SOURCES = [
    NORMAL,
    OUTLIERS,
    {"distribution": "gamma", "a": 0.7},
    {"distribution": "poisson", "mu": 3},
    {"ratings": [0.1, 0.6, 0.3]},
]


def draw(study, start=0, stop=4000, seed=1):
    return generate(seed, study.cells[0], start, stop)[:2]


@given(st.sampled_from(SOURCES), st.integers(1, 499), st.booleans())
def test_any_split_gives_the_same_distinct_data_sets(make_study, source, cut, paired):
    pairs = {"paired": True, "correlation": 0.4} if paired else {}
    study = make_study({"x": source, "effect": NORMAL, **pairs})
    whole = np.hstack(draw(study, 0, 500))
    parts = np.vstack([np.hstack(draw(study, 0, cut)), np.hstack(draw(study, cut, 500))])
    np.testing.assert_array_equal(whole, parts)
    assert len(np.unique(whole, axis=0)) == 500


def test_data_follow_the_seed_and_the_definition_alone(make_study):
    x = draw(make_study(), 0, 50)[0]
    spelt_out = {"name": "other", "x": {"scale": 1, "loc": 0.0, "distribution": "norm"}}
    same = make_study(spelt_out, {"test": "welch"}, replicates=7, sizes=[10, 20])
    np.testing.assert_array_equal(draw(same, 0, 50)[0], x)
    assert not np.isin(draw(make_study(), 0, 50, seed=2)[0], x).any()
    assert not np.isin(draw(make_study(sizes=[[10, 11]]), 0, 50)[0], x).any()
    assert not np.isin(draw(make_study({"y": NORMAL | {"loc": 1}}), 0, 50)[0], x).any()


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("norm", {}),
        ("expon", {}),
        ("uniform", {}),
        ("lognorm", {"s": 0.6}),
        ("t", {"df": 5}),
        ("beta", {"a": 2, "b": 5}),
    ],
)
def test_distributions_and_their_moments_are_scipys(make_study, name, shapes, paired):
    pairs = {"paired": True, "correlation": 0.5} if paired else {}
    family = getattr(stats, name)
    source = {"distribution": name, "loc": 2, "scale": 3, **shapes}
    study = make_study({"x": source, "y": source | {"standardise": True}, **pairs})
    x, y = draw(study)
    assert stats.kstest(x.ravel(), family(loc=2, scale=3, **shapes).cdf).pvalue > 1e-3
    scale = 3 / family.std(**shapes)
    standard = family(loc=2 - scale * family.mean(**shapes), scale=scale, **shapes)
    assert stats.kstest(y.ravel(), standard.cdf).pvalue > 1e-3
    assert study.cells[0].scenario.difference == pytest.approx(3 * family.mean(**shapes))


@pytest.mark.parametrize("pairs", [{}, {"paired": True, "correlation": -0.6}])
def test_mixtures_and_ratings(make_study, pairs):
    study = make_study({"x": OUTLIERS, "y": {"ratings": [0.1, 0, 0.6, 0.3]}, **pairs})
    x, y = (values.ravel() for values in draw(study))
    mixed = stats.kstest(x, lambda v: 0.8 * stats.norm.cdf(v) + 0.2 * stats.norm.cdf(v, 3, 5))
    assert mixed.pvalue > 1e-3
    assert np.bincount(y.astype(int)) / y.size == pytest.approx([0, 0.1, 0, 0.6, 0.3], abs=0.01)
    assert study.cells[0].scenario.difference == pytest.approx(0.6 - 3.1)


@pytest.mark.parametrize("pairs", [{}, {"paired": True, "correlation": 0.5}])
def test_discrete_families_take_their_counts(make_study, pairs):
    x, _ = draw(make_study({"x": {"distribution": "binom", "n": 3, "p": 0.5}, **pairs}))
    shares = np.bincount(x.ravel().astype(int)) / x.size
    assert shares == pytest.approx([1 / 8, 3 / 8, 3 / 8, 1 / 8], abs=0.01)


def test_listed_values_keep_their_probabilities_in_pairs(make_study):
    listed = {"values": [3, 1, 2], "probabilities": [0.7, 0.1, 0.2]}
    x, _ = draw(make_study({"x": listed, "paired": True, "correlation": 0.5}))
    assert np.bincount(x.ravel().astype(int)) / x.size == pytest.approx(
        [0, 0.1, 0.2, 0.7], abs=0.01
    )


def test_pairs_have_their_correlation(make_study):
    x, y = draw(make_study({"paired": True, "correlation": 0.7}))
    assert np.corrcoef(x.ravel(), y.ravel())[0, 1] == pytest.approx(0.7, abs=0.01)


def test_an_uncertain_effect_varies_between_replicates_only(make_study):
    study = make_study({"effect": NORMAL | {"loc": 1, "scale": 2}})
    x, _ = draw(study)
    assert x.mean() == pytest.approx(1, abs=0.12)
    assert x.mean(axis=1).var() == pytest.approx(4 + 1 / 10, rel=0.08)
    assert x.var(axis=1, ddof=1).mean() == pytest.approx(1, rel=0.03)
    assert study.cells[0].scenario.difference is None


def test_pilot_files_are_resampled_by_group_or_by_row(make_study, tmp_path):
    path = tmp_path / "pilot.csv"
    path.write_text("arm,before,after\na,1,11\na,2,12\na,6,\nb,7,17\nb,9,19\n")
    column = {"pilot": str(path), "column": "before"}
    study = make_study(
        {"x": column | {"where": {"arm": "a"}}, "y": column | {"where": {"arm": "b"}}}
    )
    x, y = draw(study)
    assert (set(x.ravel()), set(y.ravel())) == ({1, 2, 6}, {7, 9})
    assert study.cells[0].scenario.difference == pytest.approx(3 - 8)
    x, y = draw(make_study({"x": column | {"column": "after"}, "y": column, "paired": True}))
    assert set(y.ravel()) == {1, 2, 7, 9}
    assert (x - y == 10).all()


def test_a_users_generator(make_study, plug_in):
    path = plug_in("def f(rng, n_x, n_y, top): return rng.uniform(0, top, n_x), rng.random(n_y)")
    scenario = {"x": None, "y": None, "generator": path, "difference": 2, "parameters": {"top": 5}}
    study = make_study(scenario, sizes=[[4, 6]])
    x, y = draw(study, 0, 600)
    assert (x.shape, y.shape, round(x.max())) == ((600, 4), (600, 6), 5)
    np.testing.assert_array_equal(draw(study, 333, 334)[0][0], x[333])
    short = plug_in("def f(rng, n_x, n_y, top): return [1.0], [2.0]")
    with pytest.raises(ValueError, match="lengths 10 and 10"):
        draw(make_study(scenario | {"generator": short}))
