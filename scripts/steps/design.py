from pathlib import Path

from tundish.common.files import write_csv
from tundish.common.messages import say
from tundish.data.ingest.handed_out import HandedOut
from tundish.doe.plan import describe_design, design_warnings, plan_design
from tundish.workflow.job import step

with step(globals()) as job:
    study = job.study
    design = plan_design(study)
    print(describe_design(study))
    for warning in design_warnings(study, design):
        print(warning)
        say(f"{job.study.name}: {warning}")
    write_csv(job.output[0], design)
    if study.table and not Path(study.table).exists():
        HandedOut(study, job.output[0]).hand_out()
