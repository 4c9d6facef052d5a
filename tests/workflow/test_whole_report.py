"""Every shipped study and example, on the tiny config."""

import json
import re
import sys
from urllib.parse import unquote

import pytest

from twoarm.pipeline.sources import PROJECT


@pytest.fixture(scope="module")
def pages(whole_report):
    return {
        page: page.read_text("utf-8") for page in whole_report.path.glob("trial/reports/**/*.html")
    }


def test_a_second_run_has_nothing_to_do(whole_report):
    assert "Nothing to be done" in whole_report.run(tiny=True).stdout


def test_the_manifest_covers_all_of_reports_and_verifies(whole_report):
    manifest = json.loads((whole_report / "trial/reports/manifest.json").read_text("utf-8"))
    files = [file for file in whole_report.path.glob("trial/reports/**/*") if file.is_file()]
    names = {file.relative_to(whole_report.path).as_posix() for file in files}
    unlisted = names - manifest["outputs"].keys()
    assert unlisted == {"trial/reports/manifest.json"}
    whole_report.twoarm("verify")


def test_the_front_page_leads_to_every_study_and_example(whole_report, pages):
    studies = [study.stem for study in whole_report.path.glob("config/studies/*.yaml")]
    for name in [*studies, "recall", "lakens", "best"]:
        assert f'href="{name}/' in pages[whole_report / "trial/reports/index.html"]


def test_the_front_page_tells_a_trial_from_a_full_run(whole_report, pages, undisturbed):
    assert "capped at 20" in pages[whole_report / "trial/reports/index.html"]
    assert "capped" not in (undisturbed / "reports/index.html").read_text("utf-8")


def test_pages_open_offline_and_their_links_work(pages):
    for page, text in pages.items():
        assert not re.search(r'<script|<link|src="(https?:)?//', text), page
        for target in re.findall(r'(?:href|src)="(?!\w+:)([^"#]+)', text):
            assert (page.parent / unquote(target)).is_file(), (page, target)


def test_each_figure_but_a_diagram_links_to_its_data(pages):
    without_data = {
        f"{page.parent.name}/{image}"
        for page, text in pages.items()
        for image, rest in re.findall(r'(?s)<figure>.*?<img src="([^"]+)"(.*?)</figure>', text)
        if ">Data</a>" not in rest
    }
    assert without_data == {"kelter/figure_1.png", "kelter/figure_2.png", "lakens/figure_1.png"}


def test_no_output_names_the_machines_folders(whole_report):
    for file in whole_report.path.glob("trial/reports/**/*.*"):
        for folder in (whole_report.path, PROJECT, sys.prefix):
            assert f"{folder}/".encode() not in file.read_bytes(), file


def test_snakemakes_own_report_builds(whole_report):
    whole_report.run("--report", "report.html", tiny=True)
    assert "error_rates.csv" in (whole_report / "report.html").read_text("utf-8")
