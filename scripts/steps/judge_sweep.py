"""Hold a sweep's scores against the configured criteria."""

from tundish.common.files import read_csv, write_csv
from tundish.validation.sweeps import sweep_summary
from tundish.workflow.job import step

with step(globals()) as job:
    assert job.study.sweep
    scores = read_csv(job.input[0], text=["inputs"])
    write_csv(job.output[0], sweep_summary(scores, job.study.sweep, job.wildcards.experiment))
