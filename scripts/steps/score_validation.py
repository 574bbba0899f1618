"""Score the nested validation."""

from tundish.api.scores import scored
from tundish.data.dataset import Dataset
from tundish.model.storage import load
from tundish.validation.folds import Units
from tundish.validation.held_out import load_held_out
from tundish.workflow.job import step

with step(globals()) as job:
    data, units = Dataset.load(job.input.dataset), Units.load(job.input.folds)
    held_out = {name: load_held_out(job.input[name]) for name in units.schemes}
    predictions, scores = scored(data, units, held_out, load(job.input.model))
    job.save({"predictions": predictions, "scores": scores})
