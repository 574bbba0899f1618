"""Fit the recommended model to all rows."""

from typing import TYPE_CHECKING

from tundish.dataset import Dataset
from tundish.files import read_json
from tundish.models.building import build_surrogate
from tundish.models.storage import save
from tundish.physics import calibrated_simulator
from tundish.pipeline.job import job
from tundish.validation.folds import Units

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log, snakemake.input, snakemake.output):
    data, layout = Dataset.load(snakemake.input.dataset), Units.load(snakemake.input.folds).layout
    calibration = snakemake.input.calibration
    calibrated = calibrated_simulator(read_json(calibration), data) if calibration else None
    save(snakemake.output[0], build_surrogate(data, layout, snakemake.params.study, calibrated=calibrated))
