"""Gather and score the held-out predictions of an experiment."""

from tundish.common.files import write_csv
from tundish.data.dataset import Dataset
from tundish.validation.held_out import load_held_out
from tundish.validation.scores import experiment_tables
from tundish.workflow.job import step

with step(globals()) as job:
    data, held_out = Dataset.load(job.input.dataset), load_held_out(job.input.folds)
    predictions, scores = experiment_tables(data, job.params.experiment[0], held_out)
    write_csv(job.output.predictions, predictions)
    write_csv(job.output.scores, scores)
