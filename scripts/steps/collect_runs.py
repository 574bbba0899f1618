import pandas as pd

from tundish.files import write_csv
from tundish.messages import say
from tundish.pipeline.job import step
from tundish.solver.collection import collect, settle
from tundish.solver.plan import read_plan

with step(globals()) as job:
    study, solver = job.study.name, job.study.solver
    assert solver
    outcomes = collect(study, solver, read_plan(job.input.plan))
    say(settle(study, solver, outcomes, job.study.missing == "drop", job.params.searching))
    rows = [{"run": outcome.run, **outcome.values} for outcome in outcomes]
    write_csv(job.output[0], pd.DataFrame(rows, columns=["run", *solver.responses]))
