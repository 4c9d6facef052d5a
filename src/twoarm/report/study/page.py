"""A study's page: its question and answer, a section for each measure, and its protocol."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from twoarm.report.page import write_page
from twoarm.report.study.protocol import protocol_blocks
from twoarm.report.study.tables import look_tables, measure_table, overview, published_table
from twoarm.report.tables.markup import as_html
from twoarm.report.tables.model import Passage, Table
from twoarm.study import views
from twoarm.study.findings.judging import marked
from twoarm.study.findings.summary import failures, findings, has_figure, opening
from twoarm.study.protocol import aims
from twoarm.study.results import Results
from twoarm.study.views import View
from twoarm.validation import yaml_text

#: A table that is longer, or wider, is folded away.
OPEN_ROWS, OPEN_COLUMNS = 30, 16


class Shown(NamedTuple):
    """A table, with the words that stand for it if it is folded away."""

    html: Markup
    fold: str


class Section(NamedTuple):
    title: str
    sentences: list[str]
    figures: list[View]
    tables: list[Shown]
    source: str | None


def write_study_page(
    results: Results,
    path: str | Path,
    *,
    figures: Mapping[str, str],
    exports: Sequence[str] = (),
    related: Sequence[str] = (),
) -> None:
    """`figures` gives each view's PNG by name. The CSV files lie beside the page, as `exports` do.

    `related` are the study's other pages.
    """
    study, found = results.study, findings(results)
    first = opening(results, found)
    drawn = [v for v in views.FIGURES if v.name in figures and has_figure(results, v)]
    answers = (views.NULL_SUPPORT if v.measure == "null_rate" else v for v in first)
    lead = next((view for view in (*answers, *drawn) if view in drawn), None)
    sections, published = [], {views.FIGURES[views.PUBLISHED]: (views.PUBLISHED,)}
    for title, measures in (published | views.SECTIONS).items():
        if tables := _tables(results, measures):
            sentences = [found[view] for view in measures if view in found and view not in first]
            own = [view for view in drawn if views.FIGURES[view] == title and view is not lead]
            source = study.config.get("credit") if title in published else None
            sections.append(Section(title, sentences, own, tables, source))
    # The section that the opening figure belongs to comes first.
    sections.sort(key=lambda section: not lead or section.title != views.FIGURES[lead])
    write_page(
        "study.html",
        path,
        study=study,
        question=aims(study),
        answer=[found[view] for view in first] or ["No replicate gave an answer."],
        lead=lead,
        failures=failures(results),
        overview=_shown(overview(results)),
        sections=sections,
        images=figures,
        protocol=[
            block if isinstance(block, Passage) else as_html(block)
            for block in protocol_blocks(study)
        ],
        config=yaml_text(study.config),
        folder=Path(path).parent,
        exports=[Path(name) for name in exports],
        related=related,
    )


def _tables(results: Results, measures: Sequence[View]) -> list[Shown]:
    if views.PUBLISHED in measures:
        return [_shown(published_table(results))] if results.published else []
    at_looks = look_tables(results) if views.SAMPLE_SIZE in measures else []
    return [
        _shown(
            measure_table(results, view),
            minor=view not in views.MAIN_TABLES and not marked(results, view),
        )
        for view in measures
        if results.shown(view)
    ] + [_shown(table, minor=True) for table in at_looks]


def _shown(table: Table, *, minor: bool = False) -> Shown:
    large = len(table.rows) > OPEN_ROWS or len(table.headings) > OPEN_COLUMNS
    return Shown(as_html(table), table.name if minor or large else "")
