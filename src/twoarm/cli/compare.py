"""`twoarm compare`: one data set through every method."""

import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twoarm.analysis.request import Analysis, analysis_from_options
from twoarm.analysis.settings import AnalysisSettings
from twoarm.cli.options import option, with_flags
from twoarm.cli.outputs import check_outputs
from twoarm.files import atomic, write_csv, write_text
from twoarm.options import command_line, parse_options
from twoarm.pipeline.garbage import collect_garbage_rarely
from twoarm.reading.sources import DataFile, FileFormat, PrintedSummaries
from twoarm.validation import yaml_text

if TYPE_CHECKING:
    from twoarm.analysis.comparison import ComparisonResults

_FIRST_COLUMNS = ("outcome", "x", "y", "method", "n_x", "n_y", "alternative")
_REMEDY = "delete it, or choose another name"


@with_flags(DataFile, PrintedSummaries, AnalysisSettings)
def compare(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="CSV, TSV, Excel, SPSS or Stata.", show_default=False),
    ] = None,
    title: Annotated[str | None, option("TEXT", "The page's title.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Print everything as JSON.")] = False,
    details: Annotated[
        bool, typer.Option("--details", help="Print each outcome in full, and a methods paragraph.")
    ] = False,
    html: Annotated[
        Path | None, option("PAGE", "Write a self-contained page with figures.")
    ] = None,
    table: Annotated[
        Path | None, option("FILE", "Write the results as .csv, .docx, .tex or .xlsx.")
    ] = None,
    figure: Annotated[
        Path | None, option("FILE", "Write the first figure as .pdf, .png or .svg.")
    ] = None,
    figures: Annotated[
        Path | None, option("FOLDER", "Write every figure in all three formats.")
    ] = None,
    save: Annotated[Path | None, option("YAML", "Save the analysis, for config/analyses.")] = None,
    save_study: Annotated[
        Path | None, option("YAML", "Save the simulation of --error-rates, for config/studies.")
    ] = None,
    **options: Any,
) -> None:
    """Do two groups differ, are they equivalent, or can they not be told apart?

    \b
    twoarm compare data.csv
    twoarm compare data.csv --value score --group arm
    twoarm compare data.csv --columns after before --paired
    twoarm compare --mean 15.3 --sd 6.4 --n 24 --mean 10.9 --sd 4.3 --n 25
    twoarm compare --successes 49 --n 49 --successes 46 --n 50
    """
    collect_garbage_rarely()
    # A terminal that lacks one of a label's characters should still get the numbers.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    options |= {"error_rates": True} if save_study else {}
    asks_for_results = any([title, json, details, html, table, figure, figures, save])
    if file and not asks_for_results and options.keys() <= FileFormat.model_fields.keys():
        _show_columns(parse_options(FileFormat, options | {"file": file}))
        return

    from twoarm.analysis.run import run_analysis
    from twoarm.report.answer.exports import as_json, as_text

    analysis = analysis_from_options(options | {"title": title} | ({"file": file} if file else {}))
    outputs = {
        "html": html,
        "table": table,
        "figure": figure,
        "save": save,
        "save_study": save_study,
    }
    check = partial(check_outputs, may_replace=_is_replaceable, remedy=_REMEDY, source=file)
    _check_formats(table, figure, figures)
    check(outputs)
    comparisons = run_analysis(analysis)
    if save_study:
        from twoarm.report.error_rates import save_studies

        save_studies(comparisons, save_study)
    if figure or figures:
        from twoarm.figures.style import save_figure
        from twoarm.report.exhibits import figure_files, first_figure

        drawn = figure_files(comparisons, figures) if figures else {}
        for path in drawn:
            check(outputs | {"figures": path})
        drawn |= {figure: first_figure(comparisons)} if figure else {}
        for path, drawing in drawn.items():
            save_figure(drawing, path.resolve())
    if html:
        from twoarm.report.comparison import comparison_page

        write_text(comparison_page(comparisons, title=title, file=file), html.resolve())
    if table:
        _write_table(comparisons, table)
    if save:
        write_text(_as_yaml(analysis), save.resolve())
    typer.echo(as_json(comparisons) if json else as_text(comparisons, details=details))
    if len(comparisons) > 1 and not (json or details):
        typer.echo("Add --details for every method on every outcome.")


def _check_formats(table: Path | None, figure: Path | None, figures: Path | None) -> None:
    if table:
        from twoarm.report.tables.formats import table_format

        table_format(table)
    if figure:
        from twoarm.figures.style import figure_format

        figure_format(figure)
    if figures and figures.exists() and not figures.is_dir():
        raise ValueError(f"--figures needs a folder, and {figures} is a file")


def _write_table(comparisons: "Sequence[ComparisonResults]", path: Path) -> None:
    """A CSV file is for programs, and the other formats are for readers."""
    from twoarm.report.answer.exports import as_table
    from twoarm.report.answer.parts import Answer
    from twoarm.report.answer.tables import manuscript
    from twoarm.report.tables.formats import table_bytes, table_format

    suffix = table_format(path)
    if suffix == ".csv":
        write_csv(as_table(comparisons), path.resolve())
        return
    content = table_bytes(manuscript(list(map(Answer, comparisons))), suffix)
    with atomic(path.resolve()) as unfinished:
        unfinished.write_bytes(content)


def _show_columns(source: FileFormat) -> None:
    """List what the file holds, and commands that would analyse it."""
    from twoarm.reading.overview import overview_of
    from twoarm.reading.text import counted
    from twoarm.report.terminal import text_table

    overview = overview_of(source)
    columns = [{"Column": column.name, "Holds": str(column)} for column in overview.columns]
    lines = [f"{source.file} has {counted(overview.rows, 'row')}."]
    lines += [*(f"Note: {note}" for note in overview.notes), "", *text_table(columns, labels=2)]
    command = command_line(["twoarm", "compare", str(source.file)])
    for suggestion in overview.suggestions:
        lines += ["", f"For {suggestion.design}:", f"  {command} {suggestion}"]
    if overview.problem:
        lines += ["", f"No comparison suggests itself: {overview.problem}"]
    typer.echo("\n".join(lines))


def _is_replaceable(kind: str, path: Path) -> bool:
    """twoarm's own pages, tables and figures are. A saved analysis is an input, and so is not."""
    if kind == "table":
        from twoarm.report.tables.formats import is_own

        return is_own(path, first_columns=_FIRST_COLUMNS)
    if kind in ("figure", "figures"):
        from twoarm.figures.style import is_own_figure

        return is_own_figure(path)
    with path.open("rb") as stream:
        return kind == "html" and b'<meta name="generator" content="twoarm">' in stream.read(300)


def _as_yaml(analysis: Analysis) -> str:
    content = analysis.model_dump(exclude_unset=True, exclude_none=True)
    if analysis.data:
        file = Path(analysis.data.file).absolute()
        # No relative path leads to another drive of Windows.
        place = os.path.relpath(file) if file.drive == Path.cwd().drive else file
        content["data"]["file"] = Path(place).as_posix()
    content = {"format_version": analysis.format_version, **content}
    return yaml_text(content)
