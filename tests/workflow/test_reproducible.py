import re

import pandas as pd


def test_cores_and_job_sizes_change_no_byte(fresh, undisturbed):
    fresh.build("--config", "job_seconds=4", cores=2)
    assert len(fresh.tables()) > len(undisturbed.tables())
    assert {name.split(".")[-1] for name in fresh.results()} >= {"csv", "png", "pdf"}
    assert fresh.results() == undisturbed.results()
    pd.testing.assert_frame_equal(fresh.replicates(), undisturbed.replicates(), check_exact=True)


def test_more_replicates_keep_the_earlier_values(fresh, undisturbed):
    fresh.edit("config/studies/trial.yaml", "replicates: 300", "replicates: 450")
    fresh.build()
    more = fresh.replicates()
    assert len(more) == 4 * 450
    earlier = more.query("replicate < 300")
    pd.testing.assert_frame_equal(earlier, undisturbed.replicates(), check_exact=True)


def test_a_job_has_one_thread(undisturbed):
    assert (undisturbed / "threads").read_text() == "1"


def planned_rules(project):
    plan = project.build("--dry-run", "--quiet", "rules").stdout
    return set(re.findall(r"^(\w+) +\d+$", plan, re.MULTILINE))


def edit_code(module):
    module.write_text(module.read_text() + "EDITED = True\n")


def test_an_edit_reruns_what_uses_it_and_nothing_else(finished, checkout):
    finished.environment = {"PYTHONPATH": str(checkout.parent)}
    edit_code(checkout / "methods/best/grid.py")
    for file in [*checkout.rglob("*.py"), *checkout.parents[1].glob("workflow/[rs]*/*.[ps][ym]*")]:
        file.write_text(f"# A comment.\n{file.read_text('utf-8')}", "utf-8")
    for file in [*finished.path.glob("config/**/*.*"), *finished.tables()]:
        file.touch()
    assert planned_rules(finished) == set()
    finished.twoarm("verify")

    edit_code(checkout / "figures/style.py")
    stale = finished.twoarm("verify", check=False).stdout
    assert re.search(r"stale: \S+\.png \(src/twoarm/figures/style.py changed\)", stale)
    assert "error_rates.csv" not in stale
    planned = planned_rules(finished)
    assert planned
    assert planned.isdisjoint({"study_generate", "study_test", "study_aggregate"})

    edit_code(checkout / "catalogue/methods.py")
    assert planned_rules(finished).isdisjoint({"study_generate", "study_test"})

    # The job loads its tests by name, and only they import this module.
    edit_code(checkout / "methods/frequentist/t_tests.py")
    stale = finished.twoarm("verify", check=False).stdout
    assert "stale: reports/trial/error_rates.csv" in stale
    assert planned_rules(finished) >= {"study_test", "study_aggregate"}
    finished.build()
    finished.twoarm("verify")


def test_an_analysis_follows_the_methods_that_the_catalogue_loads(fresh, checkout):
    fresh.environment = {"PYTHONPATH": str(checkout.parent)}
    (fresh / "config/analyses/mine.yaml").write_text("data: {file: data/a.csv, value: v, group: g}")
    (fresh / "data/a.csv").write_text("g,v\na,1\na,2\na,4\nb,3\nb,5\nb,9\n")
    fresh.run("analyses")
    edit_code(checkout / "methods/frequentist/ranks/mann_whitney.py")
    assert "mann_whitney.py changed" in fresh.twoarm("verify", check=False).stdout
