"""Which inputs matter, and how."""

from tundish.api.explanation import explained
from tundish.dataset import Dataset
from tundish.files import read_csv
from tundish.models.storage import load
from tundish.pipeline.job import step

with step(globals()) as job:
    data, model = Dataset.load(job.input.dataset), load(job.input.model)
    job.save(explained(job.study, data, model, read_csv(job.input.validation)))
