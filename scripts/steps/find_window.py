"""Find the operating window of each chosen design, and the runs that would check it."""

from tundish.common.files import read_runs_csv
from tundish.optimise.window.windows import Windows
from tundish.workflow.job import step

with step(globals()) as job:
    optimum = read_runs_csv(job.input.optimum, job.data.categorical)
    job.save(Windows(job.study, job.data, job.any_model, job.validation, optimum).found())
