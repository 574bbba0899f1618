from tundish.files import write_csv
from tundish.ingest.build import build_dataset
from tundish.ingest.handed_out import HandedOut
from tundish.pipeline.job import step

with step(globals()) as job:
    study, design = job.study, job.input.get("design")
    handed_out = design and HandedOut(study, design)
    data = build_dataset(study, design, job.input.get("results"), handed_out, job.input.get("curves"))
    print(*data.notes, sep="\n")
    write_csv(job.output.table, data.written(data.frame()))
    data.save(job.output.arrays)
