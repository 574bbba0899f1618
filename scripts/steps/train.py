"""Train an experiment on some of its folds."""

from tundish.api.experiments import trained
from tundish.data.dataset import Dataset
from tundish.validation.folds import Units, folds_in
from tundish.validation.held_out import save_held_out
from tundish.workflow.job import step

with step(globals()) as job:
    data, units = Dataset.load(job.input.dataset), Units.load(job.input.folds)
    folds = trained(job.study, data, units, job.params.experiment[0], folds_in(job.wildcards.span))
    save_held_out(job.output[0], folds)
