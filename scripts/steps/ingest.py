from tundish.common.files import write_csv
from tundish.data.ingest.build import build_dataset
from tundish.data.ingest.handed_out import HandedOut
from tundish.data.ingest.levels import every_run
from tundish.data.ingest.recorded import as_first_read
from tundish.workflow.job import step

with step(globals()) as job:
    study, design = job.study, job.input.get("design")
    handed_out = design and HandedOut(study, design)
    data = build_dataset(study, design, job.input.get("results"), handed_out, job.input.get("curves"))
    data = as_first_read(study, data)
    print(*data.notes, sep="\n")
    write_csv(job.output.table, every_run(study, data))
    data.save(job.output.arrays)
