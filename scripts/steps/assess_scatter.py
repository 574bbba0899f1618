"""Put the optimum and the listed settings under scatter."""

from tundish.api.advice import under_scatter
from tundish.workflow.job import step

with step(globals()) as job:
    job.save(under_scatter(job.study, job.data, job.any_model, job.validation, job.input.get("optimum")))
