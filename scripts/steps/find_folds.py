"""Decide which rows are held out together."""

from tundish.data.dataset import Dataset
from tundish.validation.structure.units import find_units
from tundish.workflow.job import step

with step(globals()) as job:
    data = Dataset.load(job.input.dataset)
    find_units(data, job.study, job.params.wants_curves).save(job.output[0])
