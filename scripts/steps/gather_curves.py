"""List the held-out points of every curve."""

from tundish.dataset import Dataset
from tundish.files import write_csv
from tundish.pipeline.job import step
from tundish.validation.curves import curve_predictions
from tundish.validation.folds import Units
from tundish.validation.held_out import load_held_out

with step(globals()) as job:
    held_out = load_held_out(job.input[Units.load(job.input.folds).headline])
    write_csv(job.output[0], curve_predictions(Dataset.load(job.input.dataset), held_out))
