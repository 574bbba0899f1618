"""Search the model for the optimum or the Pareto set."""

from tundish.api.advice import proposed_optima
from tundish.dataset import Dataset
from tundish.files import read_csv
from tundish.models.storage import load
from tundish.pipeline.job import step

with step(globals()) as job:
    data, model = Dataset.load(job.input.dataset), load(job.input.model)
    job.save(proposed_optima(job.study, data, model, read_csv(job.input.validation)))
