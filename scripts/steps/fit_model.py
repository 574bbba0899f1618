"""Fit the recommended model to all rows."""

from tundish.api.model import final_model
from tundish.common.files import read_json
from tundish.data.dataset import Dataset
from tundish.model.storage import save
from tundish.validation.folds import Units
from tundish.workflow.job import step

with step(globals()) as job:
    data, units = Dataset.load(job.input.dataset), Units.load(job.input.folds)
    calibration = read_json(job.input.calibration) if job.input.calibration else None
    save(job.output[0], final_model(job.study, data, units, calibration))
