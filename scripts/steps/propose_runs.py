"""Write the runs to make next: those that serve a table's objective, then those that reduce the error."""

from tundish.api.advice import next_runs
from tundish.common.files import read_csv
from tundish.data.dataset import Dataset
from tundish.model.storage import load
from tundish.workflow.job import step

with step(globals()) as job:
    data, model = Dataset.load(job.input.dataset), load(job.input.model)
    validation = read_csv(job.input.validation) if job.input.validation else None
    job.save(next_runs(job.study, data, model, validation))
