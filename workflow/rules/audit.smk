# Where twoarm wraps steps of Snakemake's, because no public interface gives the same guarantee:
# - Deciding what to run. A trigger on `params` needs Snakemake's own metadata, which a copied or
#   unpacked folder lacks, and it cannot see that an output was altered.
# - Ending a run. `onsuccess` is not called in a module, nor when there is nothing to do.
# - Following Slurm. The executor has no setting for a job that the queue has forgotten.
# If a later Snakemake goes round these, the run stops, and never passes unaudited.

import logging
import shlex
import subprocess
import threading
from functools import partial, partialmethod

from snakemake.dag import DAG

from twoarm.audit.run import Run, outdated, summary
from twoarm.pipeline.progress import Progress
from twoarm.pipeline.slurm import check_jobs

RUN = Run(ROOT, STUDIES, SECTIONS, CONFIGS)
RULE_FOLDER = str(workflow.current_basedir)


def own_jobs(jobs):
    """Those with outputs, and not those of a workflow that uses this one as a module."""
    return [
        job
        for job in jobs
        if job.output
        and str(job.rule.basedir) == RULE_FOLDER
        and job.output[0].startswith((f"{ROOT}reports/", f"{ROOT}results/"))
    ]


async def force_outdated(dag, update_needrun, **options):
    """Before Snakemake first decides what to run, force what is out of date and all made from it."""
    if dag.workflow is workflow and dag not in judged:
        judged.append(dag)
        jobs = own_jobs(dag.jobs)
        causes = outdated(jobs, AUDITOR)
        asked = [
            job
            for job in jobs
            if job.rule in dag.forcerules or dag.forcefiles & set(job.output)
        ]
        forced = set(own_jobs(dag.bfs(dag.depending, *causes, *asked)))
        for job in forced:
            dag.forcefiles.update(job.output)
            # Snakemake skips a forced job whose inputs are being made again, if they are ancient.
            for files in dag.dependencies[job].values():
                for file in files:
                    file.flags.pop("ancient", None)
        if line := summary(causes.values()):
            logger.info(line)
        if dag is workflow.dag and executing:
            RUN.start(jobs, AUDITOR)
    await update_needrun(dag, **options)


def execute_and_publish(execute, **options):
    """Run the jobs with readable progress. If they succeed, write the manifest and the front page."""
    if workflow.dryrun or workflow.output_settings.dryrun:
        return execute(**options)
    executing.append(True)
    # Snakemake writes its own log in Windows's code page, which may lack letters of the path.
    for handler in logger.handlers:
        if isinstance(handler, logging.FileHandler):
            handler.stream.reconfigure(encoding="utf-8")
    if IS_MAIN_WORKFLOW and not workflow.output_settings.verbose:
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(Progress(handler.stream))
    if options["executor_plugin"].name == "slurm":
        follow_forgotten_jobs(options["executor_plugin"].executor)
    execute(**options)
    # The scheduler leaves timers behind, for which Python would wait up to a second as it exits.
    for thread in threading.enumerate() if IS_MAIN_WORKFLOW else ():
        if isinstance(thread, threading.Timer):
            thread.cancel()
    require_audit()
    if not workflow.remote_execution_settings.immediate_submit:
        with plain_errors():
            is_made = lambda path: any(
                each.is_producer(path) for each in workflow.rules
            )
            for line in RUN.finish(own_jobs(workflow.dag.jobs), is_made):
                logger.info(line)


def require_audit():
    if not (judged and executing):
        sys.exit(
            "Error: twoarm cannot audit a run of this Snakemake. Install snakemake==9.27.*"
        )


def follow_forgotten_jobs(executor):
    check = executor.check_active_jobs
    executor.check_active_jobs = lambda self, jobs: check_jobs(check, self, jobs)
    # With a short MinJobAge it would turn to sacct, which sees nothing without accounting.
    sys.modules[executor.__module__].get_min_job_age = lambda: math.inf


if workflow.is_main_process:
    IS_MAIN_WORKFLOW = workflow.modifier.is_main_snakefile()
    judged, executing = [], []
    DAG.update_needrun = partialmethod(force_outdated, DAG.update_needrun)
    workflow.execute = partial(execute_and_publish, workflow.execute)

    onstart:
        require_audit()


# Snakemake pastes this path into commands as it is, so a space in it would stop every job.
if os.path.exists(sys.executable):
    on_windows = os.name == "nt"
    sys.executable = (
        subprocess.list2cmdline([sys.executable])
        if on_windows
        else shlex.quote(sys.executable)
    )
