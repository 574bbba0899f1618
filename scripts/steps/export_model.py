"""Write the model as Python and as MATLAB source."""

from tundish.common.files import write_text
from tundish.model.export.sources import matlab_source, python_source
from tundish.model.storage import load
from tundish.workflow.job import step

with step(globals()) as job:
    model = load(job.input[0])
    write_text(job.output.python, python_source(model))
    write_text(job.output.matlab, matlab_source(model))
