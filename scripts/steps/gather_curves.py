"""List the held-out points of every curve."""

from tundish.common.files import write_csv
from tundish.validation.curves import point_predictions
from tundish.validation.held_out import load_held_out
from tundish.workflow.job import step

with step(globals()) as job:
    held_out = load_held_out(job.input[job.units.headline])
    write_csv(job.output[0], point_predictions(job.data, held_out, job.data.curves))
