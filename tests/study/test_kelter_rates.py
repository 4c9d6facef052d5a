import itertools
import math

import pytest
import yaml

from twoarm.pipeline.sources import PROJECT
from twoarm.study.config.study import load_study
from twoarm.study.simulate import simulate

# Rejections in 20,000 replicates of an independent simulation. For each pretest level in LEVELS:
# the frequentist procedure, then the Bayesian one at the prior scales 0.7071 and 1.
LEVELS = [None, 0.1, 0.05, 0.01]
REJECTIONS = {
    ("normal-0", 10): [988, 434, 429, 994, 451, 445, 1004, 448, 442, 998, 442, 436],
    ("normal-3", 10): [7264, 4751, 4714, 7230, 4751, 4716, 7295, 4767, 4733, 7287, 4763, 4727],
    ("exponential-2", 10): [4773, 2447, 2418, 4901, 3118, 3093, 5107, 3121, 3094, 5286, 2991, 2963],
    ("uniform-0", 10): [1046, 485, 480, 985, 447, 445, 1028, 466, 464, 1050, 489, 485],
    ("uniform-1", 10): [
        19252, 18163, 18142, 18687, 17829, 17820, 18935, 17993, 17978, 19198, 18142, 18121,
    ],
    ("normal-1", 40): [3151, 1472, 1296, 3200, 1476, 1296, 3204, 1476, 1296, 3165, 1473, 1298],
    ("exponential-0", 40): [987, 293, 225, 1038, 347, 272, 1038, 347, 272, 1041, 348, 273],
    ("exponential-1", 40): [8077, 4647, 4158, 6685, 4029, 3664, 6686, 4029, 3664, 6689, 4035, 3671],
}  # fmt: skip


@pytest.mark.parametrize(("scenario", "n"), REJECTIONS)
def test_rates_agree_with_an_independent_simulation(scenario, n):
    config = yaml.safe_load((PROJECT / "config/studies/kelter.yaml").read_bytes())
    own = [entry for entry in config["scenarios"] if entry["name"] == scenario]
    rows = simulate(load_study(config | {"scenarios": own, "sizes": [n]})).error_rates
    rates = {(r["pretest_alpha"], r["prior_scale"] and round(r["prior_scale"], 4)): r for r in rows}
    settings = itertools.product(LEVELS, [None, 0.7071, 1])
    for setting, count in zip(settings, REJECTIONS[scenario, n], strict=True):
        expected, row = count / 20_000, rates[setting]
        error = math.sqrt(expected * (1 - expected) * (1 / 20_000 + 1 / 5_000))
        assert (row["replicates"], row["failed"]) == (5_000, 0)
        assert row["rejection_rate"] == pytest.approx(expected, abs=3.5 * error), setting
