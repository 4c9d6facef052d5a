# All that the other files share. None of them uses a name from another.

import math
import os
import re
import sys
from contextlib import contextmanager
from pathlib import Path

from snakemake.common.configfile import load_configfile

from twoarm.analysis.request import load_analyses
from twoarm.audit.run import auditor_of
from twoarm.pipeline.folder import claim_folder
from twoarm.pipeline.garbage import KEEP_FREED_MEMORY
from twoarm.pipeline.records import content_hash, public_name
from twoarm.pipeline.settings import RunSettings
from twoarm.pipeline.sources import PROJECT, RULE_FILES, code_hash
from twoarm.report.front_page import card_of
from twoarm.sources import PACKAGE
from twoarm.study.config.study import load_study
from twoarm.study.storage.store import StoredStudy, study_files
from twoarm.validation import read_yaml, validated

ENVIRONMENT = str(PROJECT / "workflow/envs/twoarm.yaml")
# Each is part of `all` in a folder that has its data.
EXAMPLES = {
    "recall": "data/recall.csv",
    "lakens": "data/lakens_summaries.yaml",
    "best": "data/recall.csv",
}
# A study's name becomes a target and a folder, so it cannot be taken by a rule, or by another report.
RULES = re.findall(
    r"(?m)(?:rule|as)\s(\w+)(?::$| with:)",
    "".join(file.read_text("utf-8") for file in RULE_FILES),
)
OTHER_TARGETS = {"all", "reference", *RULES} - {"kelter"}
STUDY_LOADER = f"module:{load_study.__module__}"

# Snakemake limits the threads of BLAS and OpenMP itself, but not those of Numba or Arrow's reader.
os.environ.update(NUMBA_NUM_THREADS="1", ARROW_IO_THREADS="1")
os.environ.update(KEEP_FREED_MEMORY)
# A job's log holds users' labels, which Windows's code page may lack.
os.environ.update(PYTHONIOENCODING="utf-8")
# For a job in a conda environment: see envs/twoarm.post-deploy.sh.
os.environ.update(TWOARM_PATH=str(PACKAGE.parent))


@contextmanager
def plain_errors():
    """Stop with the message alone when a user's config is at fault."""
    try:
        yield
    except ValueError as error:
        sys.exit(f"Error: {error}")


def study_inputs(name):
    """The files from which a study is loaded."""
    stored = STUDIES[name]
    return [
        *filter(os.path.exists, ["config/config.yaml"]),
        stored.path.as_posix(),
        *stored.study.files,
        *([stored.study.published.path] if stored.study.published else []),
    ]


with plain_errors():
    # Snakemake has read its config files as YAML 1.1, in which 010 is 8.
    for file in filter(os.path.exists, workflow.configfiles):
        misread, read = load_configfile(file), read_yaml(file)
        config.update(
            {
                key: read[key]
                for key in config.keys() & read.keys()
                if config[key] == misread[key]
            }
        )
    SETTINGS = validated(RunSettings, config, source="The config (config/config.yaml)")
    ROOT = SETTINGS.root
    # A cluster's jobs read this file too, and a dry run changes nothing.
    if workflow.is_main_process and not workflow.output_settings.dryrun:
        claim_folder(Path.cwd(), ROOT)
    STUDIES = {
        name: StoredStudy(
            path, load_study(path, SETTINGS.max_replicates), ROOT, jobs={}
        )
        for name, path in study_files("config/studies", OTHER_TARGETS).items()
    }
    # Hashed now, since a file may be edited before the job that is handed the study starts.
    LOADED_FROM = {
        name: (
            {file: content_hash(file) for file in map(public_name, study_inputs(name))},
            {STUDY_LOADER: code_hash(STUDY_LOADER)},
        )
        for name in STUDIES
    }
    ANALYSES = load_analyses("config/analyses")
    AUDITOR = auditor_of(ROOT) if workflow.is_main_process else None
    STUDIES = {
        name: (
            stored.planned(SETTINGS.job_seconds, AUDITOR)
            if AUDITOR
            else stored.as_saved()
        )
        for name, stored in STUDIES.items()
    }

CONFIGS = {
    "config/config.yaml": SETTINGS.model_dump(mode="json"),
    **{each.path.as_posix(): each.study.config for each in STUDIES.values()},
    **{
        Path(each.path).as_posix(): each.analysis.model_dump(mode="json")
        for each in ANALYSES.values()
    },
}
# A study that rebuilds a paper has that paper's page and figures, in place of the usual figures.
PAPER_PAGES = {
    name: f"{ROOT}reports/{name}/paper.html"
    for name in STUDIES.keys() & {"kelter"}
    if os.path.exists(f"data/{name}_statements.yaml")
}
SECTIONS = {
    "Papers": [
        *PAPER_PAGES.values(),
        *(
            f"{ROOT}reports/{name}/index.html"
            for name, data in EXAMPLES.items()
            if os.path.exists(data)
        ),
    ],
    "Replications": [
        f"{ROOT}reports/{name}/index.html"
        for name, stored in STUDIES.items()
        if name not in PAPER_PAGES and stored.study.published
    ],
    "Studies": [
        f"{ROOT}reports/{name}/index.html"
        for name, stored in STUDIES.items()
        if name not in PAPER_PAGES and not stored.study.published
    ],
    "Analyses": [f"{ROOT}reports/analyses/{name}/index.html" for name in ANALYSES],
}


# Contents decide what is out of date, and never dates: see audit.smk.
inputflags:
    ancient,


wildcard_constraints:
    study="|".join(STUDIES) or "(?!)",
    analysis="|".join(map(re.escape, ANALYSES)) or "(?!)",
    job="[0-9a-f]{20}",


def placed(path):
    """The path of an output or a log, in the output folder if there is one."""
    return f"{ROOT}{path}"


def study_of(wildcards):
    return STUDIES[wildcards.study]


def job_of(wildcards):
    return study_of(wildcards).jobs[wildcards.job]


def study_tables(name):
    """The tables that a study's page and figures are made from."""
    study = STUDIES[name].study
    further = ["looks"] * study.has_looks + ["replication"] * bool(study.published)
    return [
        placed(f"reports/{name}/{table}.csv") for table in ["differences", *further]
    ]


def page_files(page):
    """A page, and the card by which the front page shows it."""
    return {"page": page, "card": card_of(page)}


def job_resources(mem_mb=1000, minutes=10):
    """A cluster's requests, doubled at each retry. Each is a number or a function of wildcards."""

    def growing(first):
        return lambda wildcards, attempt: math.ceil(
            (first(wildcards) if callable(first) else first) * 2 ** (attempt - 1)
        )

    return {"mem_mb": growing(mem_mb), "runtime": growing(minutes)}


def figure_files(stem, category):
    """A figure's outputs `png` and `pdf`. The first also goes into `snakemake --report`."""
    return {"png": report(f"{stem}.png", category=category), "pdf": f"{stem}.pdf"}
