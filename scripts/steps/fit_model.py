"""Fit the recommended model to all rows."""

from pathlib import Path

from tundish.api.model import final_model
from tundish.model.storage import save
from tundish.workflow.job import step

with step(globals()) as job:
    save(job.output[0], final_model(job.study, job.data, job.units, job.calibration))
    for arrays in map(Path, job.output[1:]):  # what was asked for as fields may all have been numbers
        arrays.touch()
