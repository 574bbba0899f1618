"""Run some folds of the nested validation."""

from typing import TYPE_CHECKING

import numpy as np

from tundish.config.batches import folds_in
from tundish.dataset import Dataset
from tundish.models.hybrid import Calibrated
from tundish.physics import calibrate_on, calibrated_simulator
from tundish.pipeline.job import job
from tundish.validation.folds import LATER, Units, validation_folds
from tundish.validation.held_out import save_held_out
from tundish.validation.nested import validate_fold

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log, snakemake.input, snakemake.output):
    data, units = Dataset.load(snakemake.input.dataset), Units.load(snakemake.input.folds)
    study, scheme = snakemake.params.study, snakemake.wildcards.scheme
    folds = validation_folds(units.schemes[scheme], scheme, study)

    def calibrate(train: Dataset) -> Calibrated:
        return calibrated_simulator(calibrate_on(train, study["physics"]), train)

    parts = []
    for fold in folds_in(snakemake.wildcards.span):
        test = folds == fold
        physics = calibrate if "physics" in study else None
        held_out = validate_fold(data, units.layout, test, study, physics, scheme == LATER)
        alone = np.ptp(units.schemes[scheme][test]) == 0
        parts.append({**held_out, "fold": folds[test], "alone": np.full(test.sum(), alone)})
    save_held_out(snakemake.output[0], parts)
