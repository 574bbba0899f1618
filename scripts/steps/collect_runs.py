import pandas as pd

from tundish.common.files import write_csv
from tundish.common.messages import say
from tundish.data.traces import save_traces
from tundish.runs.solver.collection import collect, settle
from tundish.runs.solver.plan import read_plan
from tundish.workflow.job import step

with step(globals()) as job:
    study, solver = job.study.name, job.study.solver
    assert solver
    outcomes = collect(study, solver, read_plan(job.input.plan))
    say(settle(study, solver, outcomes, job.study.missing == "drop", job.params.searching))
    rows = [{"run": outcome.run, **outcome.values} for outcome in outcomes]
    curves = [name for name, response in solver.responses.items() if not response.is_number]
    numbers = [name for name in solver.responses if name not in curves]
    write_csv(job.output.table, pd.DataFrame(rows, columns=["run", *numbers]))
    save_traces(job.output.curves, {name: {o.run: o.trace(name) for o in outcomes} for name in curves})
