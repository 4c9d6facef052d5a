from twoarm.pipeline.sources import PROJECT
from twoarm.study.config.study import load_study
from twoarm.study.findings.names import Names
from twoarm.study.protocol import config_hash, protocol, scenario_rows


def test_the_protocol_states_what_runs():
    study = load_study(PROJECT / "config/studies/kelter.yaml")
    names = Names(study)
    _, data, _, difference = scenario_rows(study, names)[1]
    assert (data, difference) == (
        "x: normal (mean 0, SD 1.5); y: normal (mean 0.35, SD 1.7)",
        -0.35,
    )
    methods = protocol(study, names)["Methods"][0]
    assert "the rank Bayes factor (van Doorn et al., 2020) if the Shapiro–Wilk test" in methods
    assert "prior scale 0.7071 or 1" in methods


def test_the_hash_follows_the_settings_and_the_code_of_a_plug_in(make_study, plug_in, tmp_path):
    assert config_hash(make_study(seed=1)) == config_hash(make_study())
    assert config_hash(make_study(seed=2)) != config_hash(make_study())
    own = {"test": plug_in("def f(x, y): return 0.5")}
    before = config_hash(make_study(procedure=own))
    next(tmp_path.glob("own_*.py")).write_text("def f(x, y): return 0.25")
    assert config_hash(make_study(procedure=own)) != before
