"""Say whether its check runs bear each window out, and narrow it if they do not."""

from tundish.common.files import read_json, read_runs_csv
from tundish.data.ingest.batches import read_batch
from tundish.optimise.window.windows import Windows
from tundish.workflow.job import step

with step(globals()) as job:
    optimum = read_runs_csv(job.input.optimum, job.data.categorical)
    checks = read_batch(job.study, job.data, job.input.runs, job.input.results, job.input.curves).table
    windows = Windows(job.study, job.data, job.any_model, job.validation, optimum)
    job.save(windows.checked(read_runs_csv(job.input.window), read_json(job.input.notes), checks))
