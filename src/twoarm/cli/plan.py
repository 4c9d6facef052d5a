"""`twoarm plan`: how many subjects, or how likely a verdict."""

from pathlib import Path
from typing import Annotated, Any

import typer

from twoarm.catalogue.methods import METHODS
from twoarm.cli.options import option, with_flags
from twoarm.cli.outputs import check_outputs
from twoarm.pipeline.garbage import collect_garbage_rarely
from twoarm.planning.options import PlanOptions

_TESTS = f"t (Student's or paired), {', '.join(METHODS)}, or module:function for your own."


@with_flags(PlanOptions)
def plan(
    test: Annotated[str, typer.Argument(metavar="[TEST]", help=_TESTS)] = "t",
    json: Annotated[bool, typer.Option("--json", help="Print everything as JSON.")] = False,
    table: Annotated[
        Path | None, option("FILE", "Write the curve as .csv, or tables as .docx, .tex or .xlsx.")
    ] = None,
    figure: Annotated[Path | None, option("FILE", "Draw the curve, as .png, .pdf or .svg.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let those two replace files.")
    ] = False,
    **options: Any,
) -> None:
    """Find a sample size, the probability at a size, or the effect that a size detects.

    \b
    twoarm plan t --effect 0.5 --power 0.8
    twoarm plan welch --sd 12 --n 50 --power 0.9
    twoarm plan t --effect 0.5 --looks 3 --spending pocock
    twoarm plan tost --bounds -0.4 0.4 --power 0.9
    twoarm plan tost --cv 0.2 --effect 0.95 --design crossover
    twoarm plan proportion_test --rate-x 0.6 --rate-y 0.4
    twoarm plan t_bayes_factor --effect 0.5 --threshold 6 --look-every 10 --n 100
    """
    collect_garbage_rarely()
    if figure:
        from twoarm.figures.style import figure_format

        figure_format(figure)
    if table:
        from twoarm.report.tables.formats import table_format, write_tables

        is_csv = table_format(table) == ".csv"
    check_outputs(
        {"table": table, "figure": figure},
        may_replace=lambda name, path: overwrite,
        remedy="choose another name, or give --overwrite",
    )
    from rich.console import Console

    from twoarm.files import write_csv
    from twoarm.planning import search as planning
    from twoarm.report.plan import as_blocks, as_json, as_text

    with Console(stderr=True).status("Planning") as status:
        result = planning.plan(
            test,
            **options,
            progress=lambda size: status.update(f"Simulating n = {size:,}"),
        )
    typer.echo(as_json(result) if json else as_text(result))
    if table and is_csv:
        write_csv(result.table(), table)
    elif table:
        write_tables(as_blocks(result), table)
    if figure:
        from twoarm.figures.plan import plan_figure
        from twoarm.figures.style import save_figure

        save_figure(plan_figure(result), figure)
