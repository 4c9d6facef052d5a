import json
import re

import jsonschema
import pytest
import yaml

from tests.support.studies import NORMAL
from twoarm.catalogue.methods import METHODS
from twoarm.pipeline.settings import RunSettings
from twoarm.pipeline.sources import PROJECT
from twoarm.study.config.study import json_schema, load_study
from twoarm.study.storage.store import study_files

SHIPPED = study_files(PROJECT / "config/studies")


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        (
            {"x": NORMAL | {"scael": 2}},
            r"scenarios\[0\].x: unknown key 'scael'. Did you mean 'scale'",
        ),
        ({"x": NORMAL | {"scale": -1}}, r"scenarios\[0\].x.scale: .*greater than 0"),
        ({"x": {"distribution": "normal"}}, "Did you mean 'norm'"),
        ({"x": {"distribution": "t"}}, "needs a number for its shape 'df'"),
        ({"x": {"distribution": "t", "df": 0}}, r"scenarios\[0\] \(s\): t needs a shape above 0"),
        ({"x": {"distribution": "beta", "a": -1, "b": 1}}, "beta does not allow"),
        ({"x": {"distribution": "cauchy"}}, "no mean, so add `null_holds`"),
        ({"x": {"distribution": "t", "df": 2, "standardise": True}}, "finite, positive variance"),
        ({"x": {"ratings": [0.5, 0.6]}}, "add up to 1.1"),
        ({"x": {"mixture": [NORMAL, NORMAL]}}, "only one may be left out"),
        ({"x": {"pilot": "absent.csv", "column": "v"}}, "not at absent.csv"),
        ({"x": NORMAL | {"loc": 1}, "null_holds": "means"}, "by x and y it is neither"),
        ({"paired": True}, "needs a `correlation`"),
        ({"paired": True, "correlation": 0.5, "sizes": [[5, 6]]}, "have one size"),
        ({"y": None}, "one sample needs a test of pairs"),
        ({"grid": {"x.scale": [1, 0]}}, r"(?s)s \(x.scale=0\).*x.scale: .*greater than 0"),
        ({"grid": {"x.mixture.3.loc": [1]}}, "leads nowhere"),
        ({"grid": {"x.loc": [1, 1]}}, "2 times"),
        ({"sizes": [1]}, r"sizes\[0\]: .*greater than or equal to 2"),
    ],
)
def test_a_faulty_scenario_gives_place_and_remedy(make_study, scenario, message):
    with pytest.raises(ValueError, match=message):
        make_study(scenario)


@pytest.mark.parametrize(
    ("procedure", "message"),
    [
        ({"test": "welsh"}, r"procedures\[0\]: unknown test 'welsh'. Did you mean 'welch'"),
        ({"alpha": [0.05, 5]}, r"procedures\[0\].alpha\[1\]: .*less than 0.5"),
        ({"alpha": [0.05, 0.05]}, "listed twice"),
        ({"threshold": 3}, "`threshold` has no effect"),
        ({"test": "tost"}, "add `bounds`"),
        ({"test": "tost", "bounds": {"low": 1, "high": 0}}, "low below high"),
        ({"test": "tost", "bounds": [-0.5, 0.5]}, "Write ends as {low"),
        ({"calibrate_to": 0.001}, "at least 5,000"),
        ({"pretest": "levene"}, "go together"),
        ({"test": "hedges_g", "calibrate_to": 0.05}, "p values or Bayes factors"),
        ({"calibrate_to": "absent"}, "listed above"),
        ({"test": "best", "rope": 1, "look_every": 2}, "needs 3 values in each group"),
        (
            {"test": "t_bayes_factor", "prior": "uniform", "null_interval": 2},
            "inside and outside",
        ),
        (
            {"test": "t_bayes_factor", "prior": "uniform", "prior_loc": 2, "alternative": "less"},
            "no mass",
        ),
        ({"test": "no_such_module:f"}, "cannot load no_such_module:f"),
        ({"test": "math:hypot2"}, "cannot load"),
        ({"test": "statistics:covariance", "options": {"lag": 1}}, "cannot be called"),
    ],
)
def test_a_faulty_procedure_gives_place_and_remedy(make_study, procedure, message):
    with pytest.raises(ValueError, match=message):
        make_study(procedure=procedure)


def test_requests_past_a_limit_are_refused_with_their_size(make_study):
    with pytest.raises(ValueError, match=r"10,000,000,000 data sets.*CPU hours.*GB"):
        make_study(replicates=10**10)
    grid = {key: list(range(1, 1001)) for key in ("x.loc", "x.scale", "y.loc")}
    with pytest.raises(ValueError, match="1,000,000,000 cells"):
        make_study({"grid": grid})
    with pytest.raises(ValueError, match="at most 5,000 values in a group"):
        make_study(procedure={"pretest": "shapiro_wilk", "otherwise": "yuen"}, sizes=[[6000, 5]])
    with pytest.raises(ValueError, match="resamples"):
        make_study(procedure={"test": "permutation", "resamples": 10**6}, sizes=[5000])
    with pytest.raises(ValueError, match="looks exceed"):
        make_study(procedure={"look_every": 1}, sizes=[10**6])


def test_grids_cross_their_paths_and_the_null_is_derived_at_each_point(make_study):
    heavy = {"distribution": "t", "df": 3}
    grid = {"x.df, y.df": [3, 9], "x.scale": [1, 2], "x.loc": [0, 1]}
    scenarios = [cell.scenario for cell in make_study({"x": heavy, "y": heavy, "grid": grid}).cells]
    assert [s.null_holds for s in scenarios] == ["distributions", "neither", "means", "neither"] * 2
    assert scenarios[-1].name == "s (x.df, y.df=9, x.scale=2, x.loc=1)"
    assert scenarios[-1].definition["y"]["shapes"] == {"df": 9}


@pytest.mark.parametrize("name", ["two words", "a{b}", "-x", "a.b", "Recall", "é"])
def test_names_that_could_escape_or_clobber_are_refused(tmp_path, name):
    (tmp_path / f"{name}.yaml").touch()
    with pytest.raises(ValueError, match="rename"):
        study_files(tmp_path, reserved=["recall"])


def test_the_published_schema_is_current_and_fits_the_shipped_studies():
    published = json.loads((PROJECT / "config/study.schema.json").read_bytes())
    assert published == json.loads(json_schema())
    for path in SHIPPED.values():
        config = yaml.safe_load(path.read_bytes())
        jsonschema.validate(config, published)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(config | {"replicate": 5}, published)


def test_every_key_and_test_is_documented():
    schema = json.loads(json_schema())
    parts = (schema, *schema["$defs"].values())
    keys = {key for part in parts for key in part.get("properties", [])}
    text = (PROJECT / "config/README.md").read_text(encoding="utf-8")
    assert {*keys, *METHODS, *RunSettings.model_fields} <= set(re.findall(r"`(\w+)`", text))


def test_the_config_that_ran_can_be_run_again(monkeypatch):
    monkeypatch.chdir(PROJECT / "config/studies")
    for path in SHIPPED.values():
        study = load_study(path)
        again = load_study(study.config)
        assert [cell.identity for cell in again.cells] == [cell.identity for cell in study.cells]
        assert [v.settings for v in again.variants] == [v.settings for v in study.variants]
