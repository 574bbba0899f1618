"""What is held out with a run at the best level of `fidelity`.

A new setting has no cheap run either. So the cheap runs at a held-out setting go too, or the error would be
that of the correction alone.
"""

from dataclasses import replace

import numpy as np

from tundish.data.dataset import Dataset
from tundish.data.levels import chained, levels_of
from tundish.fitting.fidelity import is_near
from tundish.model.layout import Layout


def _naming_groups(data: Dataset, groups: np.ndarray) -> list[str]:
    """The marks that tell these groups apart."""
    count = len(np.unique(groups))
    return [
        name
        for name, cells in data.marks.items()
        if len({*cells}) == len({*zip(cells, groups, strict=True)}) == count
    ]


def without_twins(data: Dataset, layout: Layout, test: np.ndarray) -> Dataset:
    """Where whole groups are held out, so are their cheap runs."""
    if not data.cheaper:
        return data
    columns, marks = [*range(len(data.inputs))], []
    if layout.groups is not None and not np.isin(layout.groups[~test], layout.groups[test]).any():
        columns, marks = [*layout.condition] or columns, _naming_groups(data, layout.groups)
    held, kept = data.taking(test), []
    for level in levels_of(data.cheaper):
        is_twin = is_near(level.x[:, columns], held.x[:, columns])
        for name in marks:
            is_twin |= np.isin(level.marks[name], held.marks[name])
        kept.append(level.taking(~is_twin))
    return replace(data, cheaper=chained(kept))
