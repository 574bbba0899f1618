"""PF and the suggested hidden nodes, from the ANOVA."""

from tundish.common.files import read_csv, write_csv
from tundish.doe.classical.contributions import shares_by_input
from tundish.doe.guideline import guideline_table
from tundish.workflow.job import step

with step(globals()) as job:
    write_csv(job.output[0], guideline_table(shares_by_input(read_csv(job.input[0]), job.study.inputs)))
