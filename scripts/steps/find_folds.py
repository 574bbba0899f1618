"""Decide which rows are held out together."""

from typing import TYPE_CHECKING

from tundish.dataset import Dataset
from tundish.pipeline.job import job
from tundish.validation.folds import find_units

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log, snakemake.input, snakemake.output):
    data = Dataset.load(snakemake.input.dataset)
    find_units(data, snakemake.params.study, snakemake.params.wants_curves).save(snakemake.output[0])
