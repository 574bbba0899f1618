"""Set the errors under every alternative side by side."""

from tundish.common.files import read_csv, write_csv
from tundish.validation.choices import choice_table
from tundish.workflow.job import step

with step(globals()) as job:
    trained, validated = ([read_csv(path) for path in job.input[key]] for key in ("trained", "validated"))
    write_csv(job.output[0], choice_table(job.study.alternatives, trained, validated))
