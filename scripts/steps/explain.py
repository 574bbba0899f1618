"""Which inputs matter, and how."""

from tundish.api.explanation import explained
from tundish.common.files import read_csv
from tundish.data.dataset import Dataset
from tundish.model.storage import load
from tundish.workflow.job import step

with step(globals()) as job:
    data, model = Dataset.load(job.input.dataset), load(job.input.model)
    job.save(explained(job.study, data, model, read_csv(job.input.validation)))
