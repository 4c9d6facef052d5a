"""`twoarm compare`: its errors, and what it prints."""

import json
import re
import shutil

import pytest

from tests.support.commands import (
    ON_COUNTS,
    ON_FOUR_OUTCOMES,
    ON_ONE_OUTCOME,
    ON_RECALL,
    ON_SUMMARIES,
    compare,
)
from twoarm.pipeline.sources import PROJECT

pytestmark = pytest.mark.usefixtures("data_folder")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "name a FILE"),
        ("recal.csv --value a --group b", "Did you mean 'recall.csv'"),
        ("recall.csv --value CriticalRecal --group Condition", "Did you mean 'CriticalRecall'"),
        ("recall.csv --value CriticalRecall", "--test-value"),
        ("recall.csv --value Condition --test-value 0", "row 2, column 'Condition'"),
        (f"{ON_RECALL} --groups Fixaton Horizontal", "Did you mean 'Fixation'"),
        (f"{ON_RECALL} --paired", "--id"),
        (f"{ON_RECALL} --bounds 2 -2", "--bounds"),
        (f"{ON_RECALL} --bounds 0.8 1.25", "--units ratio if they are ratios, or --units raw"),
        (
            f"{ON_RECALL} --trim 0.1",
            "--trim has no effect on the methods that run: add --method yuen",
        ),
        (f"{ON_SUMMARIES} --units ratio", "needs the observations"),
        ("recall.csv --json", "name the outcome with --value"),
        (f"{ON_RECALL} --alpha 5", "--alpha"),
        (f"{ON_RECALL} --alternative bigger", "'greater'"),
        (f"{ON_RECALL} --predicted 2 --alternative less", "opposite directions"),
        (f"{ON_RECALL} --encoding klingon", "no encoding"),
        (f"{ON_RECALL} --t 2", "--t goes without a FILE"),
        (f"{ON_RECALL} --html a.csv --table a.csv", "the same file"),
        (f"{ON_RECALL} --html .", "not an ordinary file"),
        (f"{ON_SUMMARIES} --paired", "--correlation"),
        (f"{ON_SUMMARIES} --n 3", "--n"),
        ("--mean nan --sd 1 --n 9", "--mean"),
        ("--mean 1 --sd 0 --n 9", "zero variance"),
    ],
)
def test_an_error_names_its_cause_and_prints_no_result(arguments, message):
    result = compare(arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_a_file_alone_gets_its_columns_and_a_command_that_works():
    shutil.copy("recall.csv", "my data.csv")
    listing = compare("'my data.csv'").stdout
    assert re.search("Condition +49 values: 'Fixation', 'Horizontal'", listing)
    [suggested] = re.findall("twoarm compare (.*)", listing)
    assert compare(suggested).stdout == compare(ON_RECALL).stdout


def test_the_reference_page_names_every_option():
    options = set(re.findall(r"^  (--[a-z-]+)", compare("--help").stdout, re.M)) - {"--help"}
    reference = "".join(
        (PROJECT / page).read_text("utf-8")
        for page in ("docs/reference/compare.md", "docs/guides/files.md")
    )
    assert "--value" in options
    assert options <= set(re.findall(r"--[a-z-]+", reference))


def test_several_outcomes_get_a_row_each_and_details_on_request():
    short = compare(f"{ON_FOUR_OUTCOMES} --bounds -0.8 0.8").stdout
    assert len(short.splitlines()) < 35
    assert re.search(r"up +20 \+ 20 +2,000\.00 +\[1,\d{3}\.\d\d, 2,.* higher\n", short)
    assert re.search(r"down .* lower\n +same .* equivalent\n", short)
    assert re.search(r"up +\| +-+o-+\n +down +-+o-+ +\|", short)
    assert "Levene" not in short
    assert compare(f"{ON_FOUR_OUTCOMES} --details").stdout.count("\n  Levene's test") == 3


def test_the_settings_show_the_prior_that_was_used():
    def prior(arguments):
        settings = json.loads(compare(f"{arguments} --json").stdout)["settings"]
        return settings["prior"], settings["prior_scale"]

    assert prior(ON_COUNTS) == ("normal", 1)
    assert prior(ON_ONE_OUTCOME) == ("cauchy", pytest.approx(0.5**0.5))
    assert prior(f"{ON_ONE_OUTCOME} --value event") == (None, None)
