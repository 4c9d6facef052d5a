"""The commands, run in the test's own process. projects.py runs them as processes."""

import shlex

from typer.testing import CliRunner

from twoarm.cli.main import app

#: Arguments of `compare`. The fixture `data_folder` has their files.
ON_RECALL = "recall.csv --value CriticalRecall --group Condition"
ON_ONE_OUTCOME = "trial.csv --value up --group arm"
ON_FOUR_OUTCOMES = f"{ON_ONE_OUTCOME} --value down --value same --value event"
ON_SUMMARIES = "--mean 1 --sd 1 --n 9 --mean 2 --sd 1 --n 9"
ON_COUNTS = "--successes 3 --n 9 --successes 7 --n 9"


def twoarm(line):
    return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)


def compare(arguments):
    return twoarm(f"compare {arguments}")
