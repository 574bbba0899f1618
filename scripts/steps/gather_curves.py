"""List the held-out points of every curve."""

from tundish.common.files import write_csv
from tundish.data.dataset import Dataset
from tundish.validation.curves import curve_predictions
from tundish.validation.folds import Units
from tundish.validation.held_out import load_held_out
from tundish.workflow.job import step

with step(globals()) as job:
    held_out = load_held_out(job.input[Units.load(job.input.folds).headline])
    write_csv(job.output[0], curve_predictions(Dataset.load(job.input.dataset), held_out))
