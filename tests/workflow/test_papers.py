"""The rules that rebuild the papers."""

import math
import re

import pytest
import yaml

from twoarm.files import read_csv
from twoarm.papers.lakens.checks import UNEXPLAINED

TABLES = [f"reports/recall/{name}.csv" for name in ("table_1", "sequence_rank", "bayes_factors")]


@pytest.fixture
def recall(whole_report):
    return whole_report / "trial/reports/recall"


def column(folder, table, name, **wanted):
    rows = read_csv(folder / f"{table}.csv")
    return [row[name] for row in rows if wanted.items() <= row.items()]


def test_recall_tables(recall):
    # The tests' values are SciPy's, and the Bayes factors are from brute-force quadrature.
    assert column(recall, "table_1", "p") == pytest.approx([0.07941, 0.39645], abs=1e-5)
    assert column(recall, "table_2", "F") == pytest.approx([7.4587, 7.5043], abs=1e-4)
    p_values = column(recall, "table_3", "p_less")[:3]
    assert p_values == pytest.approx([0.99672, 0.99632, 0.99205], abs=1e-5)
    restricted = column(recall, "prior_scales", "bf01", model="t", alternative="less")
    assert restricted == pytest.approx([11.7124, 16.3525, 22.9670], abs=1e-4)
    factors = column(recall, "bayes_factors", "bf10")[:4]
    assert factors == pytest.approx([6.75958, 5.443232, 14.187775, 2.820782], rel=1e-5)


def test_the_rank_curves_pass_through_the_bayes_factors_of_all_the_data(recall):
    expected = [-2.415343, -2.748126, -3.087264]
    ends = column(recall, "sequence_rank", "log_bf10", alternative="less", n=49)
    assert ends == pytest.approx(expected, abs=3e-4)
    wide = column(recall, "robustness_rank", "log_bf10", alternative="less", prior_scale=1)
    assert wide == pytest.approx(expected[1:2], abs=3e-4)


def test_the_paradoxes_show(recall):
    def curve(varied, method):
        return column(recall, "paradoxes", "log_bf10", varied=varied, method=method)

    limit = 47 / 2 * math.log(1 + 24 * 25 / 49 / 9)
    assert curve("t", "Gönen")[-1] == pytest.approx(limit, abs=0.05)
    assert curve("t", "Wang and Liu")[-1] > 5 * limit
    for varied in ("prior_scale", "n"):
        assert curve(varied, "Gönen")[-1] < -math.log(3) < math.log(3) < max(curve(varied, "Gönen"))


def test_a_rerun_gives_the_same_bytes(recall, project):
    project.run(*TABLES, cold=True)
    again = {file.name: file.read_bytes() for file in (project / "reports/recall").glob("*.*")}
    assert {name.split(".")[-1] for name in again} == {"csv", "pdf", "png"}
    assert again == {name: (recall / name).read_bytes() for name in again}


def test_kelters_target_with_one_size_and_two_scenarios(project):
    path = project / "config/studies/kelter.yaml"
    study = yaml.safe_load(path.read_text("utf-8"))
    study |= {"sizes": [20], "scenarios": study["scenarios"][:2], "replicates": 2000}
    path.write_text(yaml.safe_dump(study))
    project.run("kelter")

    claims = {
        row["name"]: row["verdict"] for row in read_csv(project / "reports/kelter/claims.csv")
    }
    assert claims["fewer_type_1"] == claims["more_type_2"] == "agrees"
    assert claims["falls_with_n"] == claims["uniform_from_20"] == "not run"
    assert len(read_csv(project / "reports/kelter/figure_5.csv")) == 12
    assert "main finding holds" in (project / "reports/kelter/paper.html").read_text("utf-8")


def test_the_lakens_rules_build_a_page_whose_numbers_follow_the_data(project):
    summaries = project / "data/lakens_summaries.yaml"
    summaries.write_text(summaries.read_text().replace("correlation: 0.85", "correlation: 0.5"))
    project.run("lakens")
    folder = project / "reports/lakens"
    page = (folder / "index.html").read_text()
    linked = set(re.findall(r'(?:src|href)="([\w.]+)"', page))
    assert {f"figure_{n}.{kind}" for n in range(1, 7) for kind in ("png", "pdf")} <= linked
    assert all((folder / name).stat().st_size for name in linked)
    table = read_csv(folder / "values.csv", text=["example"])
    (row,) = (row for row in table if (row["example"], row["quantity"]) == ("4", "B"))
    assert (row["recomputed"], row["verdict"]) == (pytest.approx(0.658, abs=5e-4), UNEXPLAINED)
    assert f"{row['recomputed']:.5g}" in page


def test_the_best_page_reports_both_methods_on_the_recall_data(whole_report):
    rows = read_csv(whole_report / "trial/reports/best/posterior.csv")
    posterior = {row["variable"]: row for row in rows}
    assert posterior["Difference of means"]["mean"] == pytest.approx(4.417, abs=0.005)
    page = " ".join((whole_report / "trial/reports/best/index.html").read_text("utf-8").split())
    assert "recalled 4.42 more words" in page
    assert "agree within Monte Carlo error on all 40 statistics" in page


def test_the_target_best_asks_for_that_page(project):
    assert "output: reports/best/index.html" in project.run("best", "--dry-run").stdout
