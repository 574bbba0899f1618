import shutil
import tempfile
from pathlib import Path

from tundish.common.messages import say
from tundish.config.studies import load_config
from tundish.data.ingest.join import read_runs
from tundish.runs.solver.decks import unused_factors, write_decks
from tundish.runs.solver.leaving import adopt_design
from tundish.runs.solver.plan import write_plan
from tundish.runs.solver.reads import script_ledger
from tundish.workflow.job import step
from tundish.workflow.own_files import publish

with step(globals()) as job:
    study = job.study
    # Whole, to tell which runs are finished. Only the part in `params` makes the decks be written again.
    config = load_config(job.config)
    solver = (config.studies | config.derived)[study.name].solver
    assert solver
    table = read_runs(job.input.runs, study)[["run", *study.factors]]
    home, work = Path(job.output.decks).parent, Path(job.output.plan).parent
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        runs = write_decks(solver, table.to_dict("records"), Path(scratch), home, script_ledger(study.name))
        if job.wildcards.batch == "design":
            adopt_design(study, solver, table, runs)
        publish(Path(scratch), home, work.parent, shutil.move)
    if unused := unused_factors(solver, study.factors):
        say(f"{study.name}: {solver.template} makes no use of {', '.join(unused)}.")
    write_plan(job.output.plan, runs)
