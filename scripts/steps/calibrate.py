"""Fit a simulator's constants to the study's table."""

from tundish.dataset import Dataset
from tundish.files import write_json
from tundish.pipeline.job import step
from tundish.simulators.physics import Physical

with step(globals()) as job:
    assert job.study.physics
    data = Dataset.load(job.input.dataset)
    write_json(job.output[0], Physical(job.study.physics, data).calibration(data))
