"""Write the model as Python and as MATLAB source."""

from pathlib import Path

from tundish.model.export.sources import matlab_source, python_source
from tundish.workflow.job import step

with step(globals()) as job:
    name = Path(job.output.python).stem
    job.save({"python": python_source(job.model, name), "matlab": matlab_source(job.model, name)})
