from tundish.common.messages import say
from tundish.runs.solver.collection import collect, settle
from tundish.runs.solver.plan import read_plan
from tundish.workflow.job import step

with step(globals()) as job:
    study, solver = job.study.name, job.study.solver
    assert solver
    (outcome,) = collect(study, solver, read_plan(job.input.plan)[:1])
    settle(study, solver, [outcome], drop=False)
    values = [
        f"  {name} = {format(value, '.6g') if isinstance(value, float) else value}"
        for name, value in outcome.values.items()
    ]
    say("\n".join([f"{study}: run {outcome.run} is done and kept in {outcome.note}", *values]))
