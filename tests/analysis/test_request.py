"""Analysis files."""

import shutil
from pathlib import Path

import pytest

from tests.support.commands import ON_RECALL, ON_SUMMARIES, compare
from twoarm.analysis.request import load_analyses, load_analysis
from twoarm.analysis.run import run_analysis
from twoarm.report.answer.exports import as_json

pytestmark = pytest.mark.usefixtures("data_folder")


def test_stored_bounds_that_exclude_zero_stay_raw_and_are_queried():
    saved = "format_version: 1\nsummaries: {mean: [2, 1], sd: [1, 1], n: [900, 900]}\n"
    Path("saved.yaml").write_text(saved + "settings: {bounds: [0.8, 1.25]}")
    [comparison] = run_analysis(load_analysis("saved.yaml"))
    assert comparison.equivalent
    assert "If they are ratios" in comparison.data.notes[0]


@pytest.mark.parametrize(
    "arguments",
    [
        f"{ON_RECALL} --bounds -inf 2 --missing 23",
        f"{ON_RECALL} --bounds 0.8 1.25 --units raw --alpha 5e-8",
        f"{ON_RECALL} --bounds 0.8 inf --units ratio --covariate ParticipantNumber --primary tost",
        f"{ON_SUMMARIES} --earlier-t 2 --earlier-n 9 --earlier-n 9",
        "--successes 3 --n 9 --successes 7 --n 9 --prior cauchy",
    ],
)
def test_a_saved_analysis_gives_the_same_answer(arguments):
    printed = compare(f"{arguments} --json --save saved.yaml").stdout
    assert as_json(run_analysis(load_analysis("saved.yaml"))) == printed.strip()
    assert compare(f"{arguments} --save saved.yaml").exit_code == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("data: {file: recall.csv, valeu: a}", "data: unknown key 'valeu'. Did you mean 'value'"),
        ("data: {file: gone.csv, columns: [a, b]}", "data.file: there is no file"),
        ("data: {file: '{a}.csv', columns: [a, b]}", "braces"),
        ("data: {file: linked.csv, columns: [a, b]}", "which the workflow overwrites"),
        ("summaries: {t: 2, n: 9}\nsettings: {alpha: 2}", "settings.alpha"),
        ("summaries: {t: 2, n: 9}\nsettings: {bounds: 1}", 'units: "d"'),
        ("format_version: 2\nsummaries: {t: 2, n: 9}", "format_version"),
        ("data: {file: recall.csv, columns: [a, b]}\nsettings: {bounds: [0.8, 1.25]}", "ratios"),
        ("title: nothing", "either the key 'data' or the key 'summaries'"),
    ],
)
def test_an_analysis_file_is_checked_before_any_job(content, message):
    Path("reports").mkdir()
    Path("linked.csv").symlink_to(shutil.copy("recall.csv", "reports"))
    Path("{a}.csv").touch()
    Path("mine.yaml").write_text(content)
    with pytest.raises(ValueError, match=f"(?s)mine.yaml.*{message}"):
        load_analyses(".")


def test_a_stored_analysis_in_d_reads_zero_and_one_as_numbers():
    Path("saved.yaml").write_text(
        "data: {file: trial.csv, value: event, group: arm}\nsettings: {bounds: 1, units: d}"
    )
    [comparison] = run_analysis(load_analysis("saved.yaml"))
    assert (comparison.primary, comparison.equivalent) == ("welch", True)
