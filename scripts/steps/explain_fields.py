"""List each field's held-out points, and work out what the report draws of it."""

from tundish.api.fields import explained_fields
from tundish.validation.held_out import load_held_out
from tundish.workflow.job import step

with step(globals()) as job:
    held_out = {job.units.headline: load_held_out(job.input[job.units.headline])}
    job.save(explained_fields(job.study, job.data, job.units, held_out, job.model))
