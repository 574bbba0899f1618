"""Train an experiment on some of its folds."""

from typing import TYPE_CHECKING

from tundish.config.batches import folds_in
from tundish.dataset import Dataset
from tundish.pipeline.job import job
from tundish.validation.experiments import train_fold
from tundish.validation.folds import LATER, Units, experiment_folds
from tundish.validation.held_out import save_held_out

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log, snakemake.input, snakemake.output):
    data, experiment = Dataset.load(snakemake.input.dataset), snakemake.params.experiment
    study, units = snakemake.params.study, Units.load(snakemake.input.folds)
    folds, forward = (
        experiment_folds(data, units, experiment["test"]),
        units.named(experiment["test"]) == LATER,
    )
    tests = (folds == fold for fold in folds_in(snakemake.wildcards.span))
    save_held_out(snakemake.output[0], (train_fold(data, test, experiment, study, forward) for test in tests))
