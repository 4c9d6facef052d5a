from importlib import metadata

import pytest


@pytest.mark.parametrize(("flag", "shipped"), [("--studies", True), ("--no-studies", False)])
def test_init_makes_a_project(project, flag, shipped):
    project.twoarm("init", "new", flag)
    assert (project / "new/config/config.yaml").exists()
    assert (project / "new/config/studies/kelter.yaml").exists() == shipped


def test_init_never_overwrites(project):
    (project / "config/config.yaml").write_text("mine")
    (project / "data/recall.csv").unlink()
    again = project.twoarm("init", ".", check=False)
    assert again.returncode == 1
    assert again.stdout.startswith("Error: ")
    assert again.stdout.count("\n") == 1
    assert (project / "config/config.yaml").read_text() == "mine"
    assert not (project / "data/recall.csv").exists()


def test_run_outside_a_project_gives_the_remedy(project):
    (project / "config/config.yaml").unlink()
    refused = project.run(check=False)
    assert refused.returncode == 1
    assert "twoarm init" in refused.stdout


def test_a_misspelt_setting_stops_the_run_before_any_job(project):
    refused = project.run("--config", "max_replicate=3", tiny=True, check=False)
    assert refused.returncode == 1
    assert "Did you mean 'max_replicates'?" in refused.stdout
    assert "Traceback" not in refused.stdout
    assert not (project / "logs").exists()


def test_a_pipe_gets_utf_8_whatever_the_code_page(project):
    project.environment["PYTHONIOENCODING"] = "cp1252"
    assert "Made Łódź 数." in project.twoarm("init", "Łódź 数", cold=True, encoding="utf-8").stdout


def test_the_version_is_the_installed_one(project):
    assert project.twoarm("--version", cold=True).stdout == f"twoarm {metadata.version('twoarm')}\n"
