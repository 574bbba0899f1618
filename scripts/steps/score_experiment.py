"""Gather and score the held-out predictions of an experiment."""

from tundish.validation.held_out import load_held_out
from tundish.validation.scores import experiment_tables
from tundish.workflow.job import step

with step(globals()) as job:
    experiment, share = job.params.experiment
    held_out = share.gathered({name: load_held_out(job.input[name]) for name in share.trainers})
    predictions, scores = experiment_tables(job.data, experiment, held_out)
    job.save({"predictions": predictions, "scores": scores})
