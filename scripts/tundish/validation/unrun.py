"""The error for a level of a catalogue that was never run: the levels that were run are held out whole."""

import re

import numpy as np

from tundish.common.grouping import label_count
from tundish.data.dataset import Dataset
from tundish.model.layout import NEVER_TESTED, lone_levels
from tundish.model.likeness import FEWEST_RUN


def input_held_out(scheme: str) -> int | None:
    """The position of the input whose levels this scheme holds out."""
    return int(found[1]) - 1 if (found := re.fullmatch(r"level(\d+)", scheme)) else None


def level_schemes(data: Dataset) -> dict[str, np.ndarray]:
    """A level stays in every fold if some response would have too few rows without it."""
    schemes = {}
    for k, variable in enumerate(data.inputs):
        labels = data.x[:, k].astype(int) if variable.properties else np.zeros(0, int)
        if not variable.properties or not FEWEST_RUN <= label_count(labels) < len(variable.levels):
            continue
        given = [~np.isnan(output.means) for output in data.outputs]
        tested = ~np.isin(labels, np.concatenate([labels[own][lone_levels(labels[own])] for own in given]))
        if all((tested & own).any() for own in given):
            schemes[f"level{k + 1}"] = units = np.full(len(labels), NEVER_TESTED)
            units[tested] = np.unique(labels[tested], return_inverse=True)[1]
    return schemes


def rows_in_fold(data: Dataset, scheme: str, test: np.ndarray) -> np.ndarray:
    """All but a search's runs of a held-out level, which would otherwise be trained on."""
    if (k := input_held_out(scheme)) is None:
        return np.ones(len(test), bool)
    return test | ~np.isin(data.x[:, k], data.x[test, k])
