"""Rerun a study's experiments under one alternative."""

from tundish.common.files import write_csv
from tundish.data.dataset import Dataset
from tundish.validation.alternatives import alternative_scores
from tundish.validation.folds import Units
from tundish.workflow.job import step

with step(globals()) as job:
    data, units = Dataset.load(job.input.dataset), Units.load(job.input.folds)
    write_csv(
        job.output[0], alternative_scores(data, units, job.params.alternative[0], job.study, job.params.folds)
    )
