from tundish.common.files import write_text
from tundish.common.messages import say
from tundish.errors import TundishError
from tundish.runs.solver.attempt import Attempt
from tundish.runs.solver.plan import read_plan
from tundish.runs.solver.tickets import run_on
from tundish.workflow.job import SNAKEMAKE_MB, step

with step(globals()) as job:
    solver, attempt = job.study.solver, job.resources.attempt
    assert solver
    run = run_on(job.wildcards.ticket, read_plan(job.input.plan))
    granted = job.resources.mem_mb  # the user may have overridden it
    memory_mb = granted - SNAKEMAKE_MB if granted > SNAKEMAKE_MB else granted
    progress = Attempt(solver, run, job.threads, memory_mb).make()
    message = f"{job.study.name}: run {run.name} {progress.state}: {progress.note}"
    print(message)
    if progress.state == "failed":
        if attempt <= solver.retries:
            raise TundishError(f"{message}. Trying again.")
        # The job ends well all the same: collect_runs names all failures, also from a cluster, and stops.
        say(message)
    write_text(job.output[0], message + "\n")
