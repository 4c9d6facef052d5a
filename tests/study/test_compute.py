"""Every method of the catalogue, as a study calls it."""

import numpy as np
import pytest

from tests.support.studies import generated, only_row, shifted
from twoarm.catalogue.entry import Samples
from twoarm.catalogue.methods import METHODS
from twoarm.study.compute import compute
from twoarm.study.simulate import regenerate
from twoarm.study.storage.jobs import Piece

OUTCOMES = {
    "continuous": shifted(0.5),
    "ratio": {group: {"distribution": "lognorm", "s": 0.4} for group in "xy"},
    "binary": {group: {"distribution": "bernoulli", "p": 0.4} for group in "xy"},
}
FOR_DIFFERENCES = [
    name for name, own in METHODS.items() if "paired" in own.options and own.outcome == "continuous"
]


def required_settings(name):
    method = METHODS[name]
    return {
        key: 0.6 for key in ("bounds", "rope") if key in (*method.options, method.kind.criterion)
    }


@pytest.mark.parametrize("name", METHODS)
def test_each_built_in_test_runs_and_gives_a_replicate_the_same_alone(make_study, name):
    needs, scenario = required_settings(name), OUTCOMES[METHODS[name].outcome]
    study = make_study(scenario, {"test": name, **needs}, replicates=12, sizes=[30])
    assert only_row(study)["failed"] == 0

    batch = compute(
        study.seed, study.statistics, Piece(study.cells[0], 0, 12), Samples(*generated(study)[:2])
    )
    alone = regenerate(study, study.cells[0], 7).statistics
    # Boschloo's test sums in an order that follows the batch, which moves the last digit.
    tolerance = 1e-14 * (METHODS[name].outcome == "binary")
    in_batch = {column: values[7] for column, values in batch.items()}
    assert alone == pytest.approx(in_batch, rel=tolerance, abs=0)


@pytest.mark.parametrize("name", FOR_DIFFERENCES)
def test_paired_tests_see_only_the_differences(make_study, name):
    needs = required_settings(name)
    study = make_study({"y": None}, {"test": name, "paired": True, **needs}, replicates=6)
    (x, zeros), batch = generated(study)[:2], Piece(study.cells[0], 0, 6)
    shared = np.arange(10.0) * 16
    alone, pairs = (
        compute(1, study.statistics, batch, Samples(x + z, zeros + z)) for z in (0, shared)
    )
    for column, values in alone.items():
        np.testing.assert_allclose(pairs[column], values, rtol=1e-6, equal_nan=False)
