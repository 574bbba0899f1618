"""Score the nested validation."""

from typing import TYPE_CHECKING

from tundish.dataset import Dataset
from tundish.files import write_csv
from tundish.pipeline.job import job
from tundish.validation.folds import Units
from tundish.validation.held_out import load_held_out
from tundish.validation.scores import validation_tables
from tundish.validation.weights import with_gap_weights

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log, snakemake.input, snakemake.output):
    data, units = Dataset.load(snakemake.input.dataset), Units.load(snakemake.input.folds)
    # A new setting comes first, for those who read no further.
    schemes = {name: load_held_out(snakemake.input[name]) for name in reversed(units.schemes)}
    predictions, scores = validation_tables(
        data, with_gap_weights(data, units.layout, schemes), units.headline
    )
    write_csv(snakemake.output.predictions, predictions)
    write_csv(snakemake.output.scores, scores)
