"""Score the nested validation."""

from tundish.api.scores import scored
from tundish.dataset import Dataset
from tundish.models.storage import load
from tundish.pipeline.job import step
from tundish.validation.folds import Units
from tundish.validation.held_out import load_held_out

with step(globals()) as job:
    data, units = Dataset.load(job.input.dataset), Units.load(job.input.folds)
    held_out = {name: load_held_out(job.input[name]) for name in units.schemes}
    predictions, scores = scored(data, units, held_out, load(job.input.model))
    job.save({"predictions": predictions, "scores": scores})
