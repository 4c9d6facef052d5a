import subprocess
import tomllib

from tests.support.warm_python import warm_python
from twoarm.pipeline.sources import PROJECT
from twoarm.validation import read_yaml

IMPORTER = """
module twoarm:
    snakefile: {snakefile!r}
    config: {{"job_seconds": 100}}

use rule * from twoarm as twoarm_*

rule mine:
    input: "reports/trial/error_rates.csv"
    output: "reports/mine.csv"
    shell: "cp {{input}} {{output}}"
"""


def test_as_a_module_it_writes_a_manifest_and_follows_contents(fresh, undisturbed):
    (fresh / "Snakefile").write_text(IMPORTER.format(snakefile=str(PROJECT / "workflow/Snakefile")))
    (fresh / "config/config.yaml").unlink()

    def copied_rates():
        command = [warm_python(), "-m", "snakemake", "mine", "--cores", "2"]
        subprocess.run(command, cwd=fresh.path, check=True)
        fresh.twoarm("verify")
        return (fresh / "reports/mine.csv").read_bytes()

    assert copied_rates() == undisturbed.results()["error_rates.csv"]
    fresh.edit("config/studies/trial.yaml", "name: own", "name: our")
    assert b",our," in copied_rates()


def test_a_trial_has_a_place_of_its_own(finished, undisturbed):
    printed = finished.run(tiny=True).stdout
    assert printed.splitlines()[-1].endswith("trial/reports/index.html")
    assert len(printed.splitlines()) < 15
    assert finished.results() == undisturbed.results()
    assert "capped at 20" in (finished / "trial/reports/index.html").read_text("utf-8")
    assert 'href="../index.html"' in (finished / "trial/reports/trial/index.html").read_text(
        "utf-8"
    )
    finished.twoarm("verify")
    finished.twoarm("verify", "--folder", "trial")


def test_the_conda_environment_has_every_dependency():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = [each for each in project["dependencies"] if not each.startswith("snakemake")]
    assert read_yaml(PROJECT / "workflow/envs/twoarm.yaml")["dependencies"][-1]["pip"] == needed
