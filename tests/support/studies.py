"""Parts of a study's config, and short ways to what it simulates."""

from twoarm.study.config.study import load_study
from twoarm.study.generate import generate
from twoarm.study.results import Results
from twoarm.study.simulate import simulate

NORMAL = {"distribution": "norm"}
OUTLIERS = {"mixture": [NORMAL, NORMAL | {"loc": 3, "scale": 5, "weight": 0.2}]}
LOGNORMAL = {"distribution": "lognorm", "s": 0.3}
BINARY = {
    "x": {"distribution": "bernoulli", "p": 0.5},
    "y": {"distribution": "bernoulli", "p": 0.2},
}
BOTH_T_TESTS = [{"name": "pooled", "test": "student"}, {"name": "Welch", "test": "welch"}]


def shifted(by, **more):
    """The keys of a scenario in which x is normal about `by`."""
    return {"x": NORMAL | {"loc": by}, **more}


def grid_config(grid, procedures=BOTH_T_TESTS, label="normal", **keys):
    """A study of one normal scenario over a grid."""
    scenario = {"name": "s", "label": label, "x": NORMAL, "y": NORMAL, "grid": grid}
    return {
        "replicates": 50,
        "sizes": [10],
        "scenarios": [scenario],
        "procedures": procedures,
    } | keys


def generated(study):
    """Every replicate of the first cell."""
    return generate(study.seed, study.cells[0], 0, study.cells[0].replicates)


def only_row(study):
    (row,) = simulate(study).error_rates
    return row


def results_of(study):
    tables = simulate(study)
    return Results(study, *tables, tables.looks, tables.replication)


def grid_results(*arguments, **keys):
    return results_of(load_study(grid_config(*arguments, **keys)))
