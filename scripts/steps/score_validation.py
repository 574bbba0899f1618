"""Score the nested validation."""

from tundish.dataset import Dataset
from tundish.files import write_csv
from tundish.models.storage import load
from tundish.pipeline.job import step
from tundish.validation.folds import Units
from tundish.validation.held_out import load_held_out
from tundish.validation.scores import validation_tables
from tundish.validation.weights import with_gap_weights

with step(globals()) as job:
    data, units = Dataset.load(job.input.dataset), Units.load(job.input.folds)
    # A new setting comes first, for those who read no further.
    schemes = {name: load_held_out(job.input[name]) for name in reversed(units.schemes)}
    predictions, scores = validation_tables(
        data, with_gap_weights(data, units.layout, schemes), units.headline, load(job.input.model)
    )
    write_csv(job.output.predictions, predictions)
    write_csv(job.output.scores, scores)
