"""The manual's examples run, and its links lead somewhere. Building the site checks anchors."""

import doctest
import json
import re
import shlex
from pathlib import Path

import pytest

from tests.support.commands import twoarm
from twoarm.pipeline.sources import PROJECT

PAGES = sorted({*PROJECT.glob("docs/**/*.md"), *PROJECT.glob("*/README.md"), *PROJECT.glob("*.md")})
PAGES = [page for page in PAGES if not page.parent.name.startswith(".")]
PYTHON_BLOCK = re.compile(r"^```(?:python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
CONSOLE_BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_BLOCK = re.compile(r"`([\w/.-]+)`:\n\n```(?:csv|yaml)\n(.*?)```", re.DOTALL)
TUTORIAL = PROJECT / "docs/guides/tutorial.md"


def name_of(page):
    return page.relative_to(PROJECT).as_posix()


def each_page_with(block, but=None):
    pages = [page for page in PAGES if page != but and block.search(page.read_text("utf-8"))]
    return pytest.mark.parametrize("page", pages, ids=name_of)


@pytest.fixture
def in_project(project, monkeypatch):
    monkeypatch.chdir(project.path)
    return project


def follow_sessions(page, project):
    """Write the page's files and run its commands. In what they print, ... stands for any text."""
    text = page.read_text("utf-8")
    for name, content in FILE_BLOCK.findall(text):
        (project / name).write_text(content, encoding="utf-8")
    sessions = "".join(CONSOLE_BLOCK.findall(text)).replace("\\\n", "")
    steps = re.findall(r"^\$ (?:uv run )?twoarm (.*)\n((?:(?!\$ ).*\n)*)", sessions, re.MULTILINE)
    assert len(steps) == sessions.count("$ ") > 0
    for line, shown in steps:
        if line.startswith("run "):
            printed = project.twoarm(*shlex.split(line)).stdout
        else:
            result = twoarm(line)
            assert result.exit_code == shown.startswith("Error"), result.output
            printed = result.stderr if result.exit_code else result.stdout
        pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
        assert re.search(pattern, printed, re.DOTALL), f"twoarm {line}\n{printed}"


@each_page_with(CONSOLE_BLOCK, but=TUTORIAL)
def test_a_page_shows_what_its_commands_print(page, in_project):
    follow_sessions(page, in_project)


def test_the_tutorial_runs_and_prints_what_it_shows(in_project):
    follow_sessions(TUTORIAL, in_project)
    built = Path("reports/analyses")
    [outcome] = json.loads((built / "my-recall/results.json").read_text())["outcomes"]
    assert outcome["results"]["t_bayes_factor"]["bf10"] == pytest.approx(6.7596, rel=1e-4)
    assert (built / "my-recall/index.html").read_text("utf-8").count("<img") == 5
    assert "Horizontal minus Fixation" in (built / "eye-movements/index.html").read_text("utf-8")


@each_page_with(PYTHON_BLOCK)
def test_examples_run(page, in_project):
    text = page.read_text("utf-8")
    namespace = {"__name__": "example"}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for block in PYTHON_BLOCK.finditer(text):
        line = text.count("\n", 0, block.start(1))
        if ">>>" in block[1]:
            test = doctest.DocTestParser().get_doctest(block[1], {}, page.name, str(page), line)
            test.globs = namespace
            report = []
            outcome = runner.run(test, out=report.append, clear_globs=False)
            assert not outcome.failed, "".join(report)
        else:
            exec(compile("\n" * line + block[1], page, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
