"""The networks behind the scores on Table 4's rows, fitted again so that their weights can be shown."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tundish.common.files import PathLike, read_json, write_json
from tundish.config.keys import Study
from tundish.config.keys.training import Experiment
from tundish.data.dataset import Dataset
from tundish.model.terms import Network
from tundish.papers.pellet.paper import FINAL, REFITS
from tundish.validation.experiments import fit_setting
from tundish.validation.folds import Units, experiment_folds

if TYPE_CHECKING:  # or an edit to a plot would train these again
    from tundish.reproduction.folder import PaperFolder

DISPLAYED = 0  # the first seed, whatever its test error


class Refits(NamedTuple):
    """After `test`, the first axis of each array is the seed."""

    test: np.ndarray  # a mask over the dataset's rows
    predicted: np.ndarray  # seed, row
    slopes: np.ndarray  # seed, node, input
    biases: np.ndarray
    outputs: np.ndarray
    constant: np.ndarray
    trace: np.ndarray  # seed, generation, (best, mean): the genetic search's mean squared error

    def save(self, path: PathLike) -> None:
        write_json(path, {name: values.tolist() for name, values in self._asdict().items()})

    @classmethod
    def load(cls, path: PathLike) -> "Refits":
        return cls(**{name: np.array(values) for name, values in read_json(path).items()})


def refit(data: Dataset, units: Units, experiment: Experiment, study: Study) -> Refits:
    test, (setting,) = experiment_folds(data, units, experiment.test) == 0, experiment.settings
    seeds = []
    for repeat in range(experiment.repeats):
        term, fit = fit_setting(data, test, setting, repeat, study)
        layer = term.shape
        assert isinstance(layer, Network)
        seeds.append(
            (term(data.x), layer.slopes, layer.biases, layer.outputs, layer.constant, fit.genetic_trace)
        )
    return Refits(test, *map(np.array, zip(*seeds, strict=True)))


def publish(folder: "PaperFolder") -> None:
    units, study = Units.load(folder.file("work/folds.json")), folder.study
    refit(folder.data, units, study.experiments[FINAL], study).save(folder.file(REFITS))
