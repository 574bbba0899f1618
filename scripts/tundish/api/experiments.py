"""An experiment on the study's network, fold by fold."""

from collections.abc import Iterable, Iterator

from tundish.config.keys import Study
from tundish.config.keys.training import Experiment
from tundish.data.dataset import Dataset
from tundish.validation.experiments import train_fold
from tundish.validation.folds import LATER, Units, experiment_folds
from tundish.validation.held_out import HeldOut


def trained(
    study: Study, data: Dataset, units: Units, experiment: Experiment, chosen: Iterable[int] | None = None
) -> Iterator[HeldOut]:
    """The held-out predictions of the `chosen` folds, or of all."""
    folds, forward = experiment_folds(data, units, experiment.test), units.named(experiment.test) == LATER
    for fold in range(folds.max() + 1) if chosen is None else chosen:
        yield train_fold(data, folds == fold, experiment, study, forward)
