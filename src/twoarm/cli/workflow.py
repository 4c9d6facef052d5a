"""`twoarm init` and `twoarm run`: the workflow, away from a checkout."""

import os
import runpy
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from twoarm.pipeline.garbage import collect_garbage_rarely
from twoarm.pipeline.sources import PROJECT

PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True}
# What a user may edit or compare with. The rules stay in the package, beside the code they match.
_SETTINGS = ("config/*", "workflow/profiles/*/*")
_STUDIES = ("config/*/**/*", "data/**/*", "reports/reference/**/*")


def init(
    directory: Annotated[Path, typer.Argument(help="Made if it does not exist.")],
    studies: Annotated[
        bool, typer.Option(help="Copy the shipped studies and examples, with their data.")
    ] = True,
) -> None:
    """Start a project folder."""
    parts = [*_SETTINGS, *(_STUDIES if studies else ())]
    shipped = [file for part in parts for file in PROJECT.glob(part) if file.is_file()]
    copies = {file: directory / file.relative_to(PROJECT) for file in sorted(shipped)}
    for copy in copies.values():
        if os.path.lexists(copy):
            raise ValueError(f"{copy} exists already, so nothing was written. Use a new folder.")
    for file, copy in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    for folder in ("config/studies", "config/analyses", "data"):
        (directory / folder).mkdir(exist_ok=True)
    first = "" if studies else "add a study to config/studies (see config/README.md) and "
    typer.echo(
        f"Made {directory}. In that folder, {first}build the report with: twoarm run --cores 2"
    )


def run(context: typer.Context) -> None:
    """Run the workflow in this folder. All arguments go to Snakemake, such as --cores 2 kelter."""
    elsewhere = any(argument.startswith(("-d", "--dir")) for argument in context.args)
    if not elsewhere and not Path("config/config.yaml").exists():
        raise ValueError("this folder has no config/config.yaml. Start one with: twoarm init DIR")
    sys.argv = ["snakemake", "--snakefile", str(PROJECT / "Snakefile"), *context.args]
    collect_garbage_rarely()
    runpy.run_module("snakemake", run_name="__main__")
