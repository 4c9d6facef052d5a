"""What every script of the workflow does around its own work."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

from twoarm.pipeline import cards
from twoarm.pipeline.garbage import collect_garbage_rarely
from twoarm.pipeline.records import (
    STATE,
    Record,
    content_hash,
    describe,
    installed_version,
    public_name,
    write_record,
)
from twoarm.pipeline.settings import RunSettings
from twoarm.pipeline.sources import code_hash, loaded_by_name

_LIBRARIES = {"matplotlib", "numba", "numpy", "pandas", "pyarrow", "pymc", "scipy", "seaborn"}


@contextmanager
def job(snakemake: Any) -> Iterator[Record]:
    """Log the job, and put its files on the audit trail.

    It gives the job's record, to whose `used` a script adds what it loads by name or opens.
    """
    with Path(snakemake.log[0]).open("w") as log:
        for descriptor in (1, 2):
            os.dup2(log.fileno(), descriptor)
    # Uncompiled kernels round differently, and a job's bytes must not depend on the cache.
    os.environ["TWOARM_COMPILE"] = "always"
    collect_garbage_rarely()
    _give_pymc_a_cache()
    script = Path(str(sys.modules["__main__"].__file__)).name
    params, settings = dict(snakemake.params.items()), RunSettings(**snakemake.config)
    # A study comes ready loaded, from files and code that may have been edited since.
    files, code = params.get("loaded_from", ({}, {}))
    made_by = {
        "rule": snakemake.rule,
        "wildcards": dict(snakemake.wildcards.items()),
        "script": script,
        "code": code_hash(f"script:{script}"),
        "settings": settings.model_dump(exclude_none=True),
        **({"seed": params["seed"]} if "seed" in params else {}),
        "inputs": {name: content_hash(name) for name in map(public_name, snakemake.input)} | files,
        "used": {"config": code} if code else {},
    }
    at_start = set(sys.modules)

    yield made_by

    if card := snakemake.output.get("card"):
        cards.LATEST.save(card, snakemake.output.get("picture"))
    made_by["used"]["loaded by name"] = loaded_by_name(f"script:{script}")
    libraries = _LIBRARIES & sys.modules.keys()
    if params.get("plug_ins"):
        libraries |= set(_providers(sys.modules.keys() - at_start))
    versions = {name: installed_version(name) for name in libraries}
    made_by["libraries"] = dict(sorted((made_by.get("libraries", {}) | versions).items()))
    for output in map(public_name, snakemake.output):
        record = describe(output) | {"temporary": params.get("temporary", False), "job": made_by}
        write_record(output, record, settings.root)


def _providers(modules: set[str]) -> Iterator[str]:
    """The installed libraries that hold these modules.

    `metadata.packages_distributions` looks for every installed file, which can take minutes.
    """
    for library in metadata.distributions():
        files = library.read_text("top_level.txt") or library.read_text("RECORD") or ""
        if modules & set(re.findall(r"^\w+(?![\w-])", files, re.MULTILINE)):
            yield library.name.lower()


def _give_pymc_a_cache() -> None:
    """PyTensor fails if it cannot write to the home folder, as on some clusters' nodes."""
    usual = Path.home() / ".pytensor"
    if not os.access(usual if usual.exists() else usual.parent, os.W_OK):
        # The user's own flags come last, and so prevail.
        flags = os.environ.get("PYTENSOR_FLAGS", "")
        os.environ["PYTENSOR_FLAGS"] = f"base_compiledir={STATE / 'pytensor'},{flags}"
