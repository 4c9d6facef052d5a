import re
from html import unescape

from tests.support.studies import grid_results
from twoarm.figures.study.charts import study_figure
from twoarm.pipeline import cards
from twoarm.report.study.page import write_study_page
from twoarm.report.study.tables import all_tables, look_tables, measure_table
from twoarm.study import views


def page_of(results, tmp_path):
    figures = {view.name: str(tmp_path / f"{view.name}.png") for view in views.views(results.study)}
    write_study_page(results, tmp_path / "index.html", figures=figures)
    return (tmp_path / "index.html").read_text(encoding="utf-8")


def test_a_page_opens_with_its_question_a_figure_and_a_short_answer(tmp_path):
    procedures = [{"name": "t", "test": "student", "look_every": [None, 3]}]
    results = grid_results(
        {"x.loc": [0, 0.6]}, procedures, "<b>", aims="Is it so?", replicates=1000
    )
    page = page_of(results, tmp_path)
    assert page.index("Is it so?") < page.index("<figure>") < page.index('class="summary"')
    summary = re.search('class="summary">(.*?)</p>', page)[1]
    assert len(re.findall(r"\.( |$)", summary)) == 3
    assert (cards.LATEST.picture, summary.startswith(cards.LATEST.sentence)) == (
        "false_positives.png",
        True,
    )
    prose = page.partition("<main>")[2].partition("The config that ran")[0]
    assert "<b>" not in prose
    assert not re.search(r"x\.loc|look_every", unescape(prose))
    links = re.findall('href="#(.*?)">(.*?)<', page)
    assert links == re.findall('<h2 id="(.*?)">(.*?)<', page) != []


def test_a_table_has_the_procedures_as_columns_and_marks_the_errors():
    results = grid_results({"x.scale": [1, 4]}, sizes=[[8, 40]], replicates=2000)
    table = measure_table(results, views.FALSE_POSITIVES)
    numbers = [cell for row in table.rows for cell in row[2:]]
    assert table.headings[2:] == ["pooled", "Welch"]
    assert [cell.value for cell in numbers] == [e.row["rejection_rate"] for e in results.rates]
    assert [cell.marked for cell in numbers] == [False, False, True, False]


def test_the_rates_at_the_looks_end_at_the_overall_rate():
    procedure = {"name": "t", "test": "student", "looks": [0.5, 1]}
    results = grid_results({"x.loc": [1]}, [procedure], sizes=[20])
    _, rejected = look_tables(results)
    assert [row[2].value for row in rejected.rows] == [10, 20]
    assert rejected.rows[-1][-1].value == results.rates[0].row["rejection_rate"]


def test_published_values_are_counted_drawn_and_credited(tmp_path):
    printed = tmp_path / "printed.csv"
    printed.write_text(
        "procedure,measure,printed,replicates\n"
        "pooled,rejection_rate,0.050,1000\nWelch,rejection_rate,0.300,1000\n"
    )
    results = grid_results({}, published=str(printed), credit="A source (2020)", replicates=1000)
    page = page_of(results, tmp_path)
    assert cards.LATEST.sentence == (
        "Of 2 published values, 1 agrees with ours within rounding and Monte Carlo error, "
        "and 1 differs."
    )
    assert (cards.LATEST.picture, "A source (2020)" in page) == ("replication.png", True)
    differing = study_figure(results, views.PUBLISHED).axes[0].lines[1]
    assert differing.get_label() == "differs"
    assert differing.get_xydata().tolist() == [[0.3, results.rates[1].row["rejection_rate"]]]


def test_a_study_of_many_cells_has_a_short_page_and_whole_exports(tmp_path):
    results = grid_results(
        {"x.scale": list(range(1, 31)), "x.loc": list(range(1, 21))}, replicates=5
    )
    assert "600 cells" in study_figure(results, views.POWER).axes[0].get_title()
    assert "Shown are 200 of 600 cells" in page_of(results, tmp_path)
    assert len(all_tables(results, whole=True)[1].rows) == 600


def test_a_published_value_that_was_not_checked_is_not_drawn_as_agreeing(tmp_path):
    printed = tmp_path / "printed.csv"
    printed.write_text("procedure,measure,printed,replicates\npooled,rejection_rate,0.9,1000\n")
    results = grid_results({}, published=str(printed), replicates=20)
    page_of(results, tmp_path)
    assert cards.LATEST.sentence == "There are too few replicates to check any published value."
    assert not study_figure(results, views.PUBLISHED).axes
