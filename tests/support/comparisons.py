"""Small data sets, and short ways to their comparisons."""

import json

import numpy as np
import pandas as pd
import pytest

import twoarm as ta
from tests.support.values import RECALL
from twoarm.analysis.request import analysis_from_options
from twoarm.analysis.run import run_analysis
from twoarm.report.answer.exports import as_json

X = [12, 15, 17, 19, 20, 22, 24, 25, 27, 30]
Y = [5, 7, 8, 10, 11, 13, 14, 16, 18, 23]


def trial_frame():
    """Two arms of 20, with an outcome of each kind and a baseline."""
    in_a, rng = np.arange(40) < 20, np.random.default_rng(1)
    noise = np.tile(rng.normal(size=20), 2)
    return pd.DataFrame(
        {
            "arm": np.where(in_a, "a", "b"),
            "up": 5000 + 1000 * (noise + 2 * in_a),
            "down": noise - 2 * in_a,
            "same": noise + 0.01 * in_a,
            "event": np.arange(40) % 2,
            "rating": np.arange(40) % 5 + 1,
            "before": rng.normal(size=40),
        }
    )


def recall(**options):
    return ta.compare_file(RECALL, value="CriticalRecall", group="Condition", **options)[0]


def from_summaries(**options):
    """The comparison of printed statistics, which are given as the command's options."""
    return run_analysis(analysis_from_options(options))[0]


def json_of(comparison):
    """Its part of the JSON output, which must be strict."""
    return json.loads(as_json([comparison]), parse_constant=pytest.fail)["outcomes"][0]
