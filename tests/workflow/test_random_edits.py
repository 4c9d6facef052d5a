"""Random edits, old dates, partial targets and kills, each held against a run from scratch.

TWOARM_EDIT_SEEDS="1 2 3" tries other sequences.
"""

import os
import random
import shutil
import signal

import pandas as pd
import pytest

from tests.support.projects import RATES, Trial
from tests.support.studies import NORMAL
from twoarm.validation import yaml_text

PLUG_INS = """
from pathlib import Path

import twoarm as ta
from weights import WEIGHT

def shifted(rng, n_x, n_y):
    return rng.normal(float(Path("data/shift.txt").read_text()), size=n_x), rng.normal(size=n_y)

def weighted(x, y):
    return ta.yuen(x, y).pvalue * WEIGHT * float(Path("data/factor.txt").read_text())
"""
SCALED_YUEN = """
import dataclasses
_plain = yuen
def yuen(*samples, **options):
    result = _plain(*samples, **options)
    return dataclasses.replace(result, pvalue=result.pvalue * {})
"""
SCENARIOS = {
    "same": {"x": NORMAL, "y": NORMAL},
    "pilot": {"x": {"pilot": "data/pilot.csv", "column": "score"}, "y": NORMAL},
    "own": {"generator": "plug_ins:shifted", "null_holds": "neither"},
}
PROCEDURES = {
    "welch": {"test": "welch"},
    "yuen": {"test": "yuen"},
    "own": {"test": "plug_ins:weighted", "seconds_per_call": 0.01},
}
CHOICES = {
    "title": ["One", "Two"],
    "seed": [1, 2],
    "replicates": [40, 25, 60],
    "scenarios": [["same", "pilot", "own"], ["own", "same"], ["pilot", "own"]],
    "procedures": [["welch", "own"], ["welch", "yuen", "own"], ["own"]],
    "job_seconds": [15, 1.5],
    "pilot": [1, 3],
    "shift": [0.5, 1.5],
    "factor": [0.9, 0.3],
    "weight": [0.8, 0.2],
    "method": [1.0, 0.5],
}


def write_state(project, state, package, original_yuen):
    """Each file that changes keeps its size if it can, and gets one and the same old date."""
    study = {key: state[key] for key in ("title", "seed", "replicates")} | {
        "sizes": [9],
        "scenarios": [{"name": name, **SCENARIOS[name]} for name in state["scenarios"]],
        "procedures": [{"name": name, **PROCEDURES[name]} for name in state["procedures"]],
    }
    files = {
        "config/config.yaml": f"job_seconds: {state['job_seconds']}\n",
        "config/studies/trial.yaml": yaml_text(study),
        "config/studies/plug_ins.py": PLUG_INS,
        "config/studies/weights.py": f"WEIGHT = {state['weight']}\n",
        "data/pilot.csv": f"score\n0\n1\n2\n{state['pilot']}\n",
        "data/shift.txt": str(state["shift"]),
        "data/factor.txt": str(state["factor"]),
        package / "methods/frequentist/yuen.py": original_yuen
        + SCALED_YUEN.format(state["method"]),
    }
    for name, text in files.items():
        if not (project / name).exists() or (project / name).read_text("utf-8") != text:
            (project / name).write_text(text, "utf-8")
            os.utime(project / name, (1e9, 1e9))


def disturb(project, rng):
    action = rng.choice(["partial", "kill", "kill", "delete", "alter", "forget", "nothing"])
    built = sorted([*project.path.glob("reports/trial/*"), *project.tables()])
    if action == "partial":
        project.run(RATES)
    elif action == "kill":
        with project.start("run", "--cores", 2) as process:
            last_line = f"[{rng.randint(1, 3)}/"
            if any(line.startswith(last_line) for line in process.stdout):
                os.killpg(process.pid, signal.SIGKILL)
    elif action == "delete":
        rng.choice(built).unlink()
    elif action == "alter":
        file = rng.choice(built)
        file.write_bytes(file.read_bytes()[::-1])
    elif action == "forget":
        shutil.rmtree(project / rng.choice([".snakemake", "results/records"]))
    return action


def outputs(project):
    return project.results() | {"front page": (project / "reports/index.html").read_bytes()}


@pytest.mark.parametrize("seed", os.environ.get("TWOARM_EDIT_SEEDS", "0").split())
def test_every_outcome_equals_a_run_from_scratch(seed, checkout, tmp_path):
    rng, state = random.Random(seed), {key: values[0] for key, values in CHOICES.items()}
    original_yuen = (checkout / "methods/frequentist/yuen.py").read_text("utf-8")

    def built_from_scratch(name):
        project = Trial(tmp_path / name, {"PYTHONPATH": str(checkout.parent)})
        for folder in ("config/studies", "data"):
            (project / folder).mkdir(parents=True)
        write_state(project, state, checkout, original_yuen)
        project.run()
        return project

    project, history = built_from_scratch("edited"), []
    # One edit at a time would hide no other, but each costs two runs.
    keys = rng.sample(sorted(CHOICES), len(CHOICES))
    for step in range(4):
        for key in keys[step::4]:
            state[key] = rng.choice([value for value in CHOICES[key] if value != state[key]])
            write_state(project, state, checkout, original_yuen)
            history += [key, disturb(project, rng)]
        expected = built_from_scratch(f"scratch {step}")
        if project.twoarm("verify", check=False).returncode == 0:
            assert project.results().items() <= expected.results().items(), history
        project.run()
        project.twoarm("verify")
        assert outputs(project) == outputs(expected), history
        pd.testing.assert_frame_equal(project.replicates(), expected.replicates(), check_exact=True)
