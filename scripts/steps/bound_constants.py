"""Give the calibrated constants their intervals."""

from tundish.api.calibration import bounded_constants
from tundish.common.files import read_json
from tundish.data.dataset import Dataset
from tundish.validation.folds import Units
from tundish.workflow.job import step

with step(globals()) as job:
    data, units = Dataset.load(job.input.dataset), Units.load(job.input.folds)
    job.save(bounded_constants(job.study, data, units, read_json(job.input.calibration)))
