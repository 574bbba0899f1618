"""Which rows are held out together: what the config states, and what the table shows."""

import numpy as np

from tundish.common import costs
from tundish.common.grouping import label_count
from tundish.config.keys import Study
from tundish.data.dataset import Dataset
from tundish.errors import TundishError
from tundish.model.layout import NEVER_TESTED, anchoring_rows, essential_rows, stretches
from tundish.validation.folds import LATER, Units, picked_rows
from tundish.validation.structure.finding import find_layout
from tundish.validation.unrun import level_schemes


def _numbered(labels: np.ndarray, exempt: np.ndarray) -> np.ndarray:
    tested = ~np.isin(labels, labels[exempt])
    units = np.full(len(labels), NEVER_TESTED)
    units[tested] = np.unique(labels[tested], return_inverse=True)[1]
    return units


def _ends_of_a_series(data: Dataset) -> np.ndarray:
    """With one input, a curve at either end could only be extrapolated to, which no new setting needs."""
    varied = [
        column
        for column, count in zip(data.x.T, data.level_counts, strict=True)
        if not count and np.ptp(column)
    ]
    if len(varied) != 1 or label_count(varied[0]) < 4:
        return np.zeros(len(data.x), bool)
    return np.isin(varied[0], [varied[0].min(), varied[0].max()])


def find_units(data: Dataset, study: Study, wants_curves: bool = False) -> Units:
    layout, levels = find_layout(data.as_means(), study.group, wants_curves), data.level_counts
    exempt = picked_rows(data, study.always_train) if study.always_train else np.zeros(layout.size, bool)
    essential = essential_rows(data.x, levels, layout.settings, layout.designed)
    if data.has_wholes:
        essential |= _ends_of_a_series(data)
    if study.group and layout.groups is None:  # the stated groups are the settings
        essential[:] = False
    schemes = {"row": _numbered(layout.settings, exempt | essential)}
    if schemes["row"].max() < 1:
        raise TundishError("`always_train` leaves fewer than 2 rows to test on.")
    if layout.groups is not None:
        # Groups that the config states are all tested.
        anchoring = not study.group and anchoring_rows(data.x, levels, layout)
        schemes["group"] = _numbered(layout.groups, exempt | anchoring)
    if layout.ordered:
        later = stretches(layout.size, costs.STRETCHES)
        tested = ~exempt & (later != NEVER_TESTED)
        later[~tested], later[tested] = NEVER_TESTED, np.unique(later[tested], return_inverse=True)[1]
        schemes[LATER] = later
    schemes = level_schemes(data) | schemes
    return Units({name: units for name, units in schemes.items() if units.max() >= 0}, layout)
