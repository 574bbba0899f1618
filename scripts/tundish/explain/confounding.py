"""Steps in one input that the rows cannot tell apart from those in another."""

from collections.abc import Iterator

import numpy as np

from tundish.common.wording import series
from tundish.data.dataset import Dataset

FEW_LEVELS = 12
MOST_NOTES = 6


def _confounded_steps(data: Dataset, varying: list[int]) -> Iterator[str]:
    """A step in one input that is only ever taken together with a change of level in another."""
    levels = {k: np.unique(data.x[:, k]) for k in varying}
    few = [k for k in varying if len(levels[k]) <= min(FEW_LEVELS, len(data.runs) // 4)]
    told = set()
    for k in sorted(few, key=lambda k: len(levels[k])):
        variable = data.inputs[k]
        for value in levels[k] if variable.levels else levels[k][1:]:
            taken = data.x[:, k] == value if variable.levels else data.x[:, k] >= value
            partners = [j for j in few if j != k and not np.isin(data.x[taken, j], data.x[~taken, j]).any()]
            split = (taken == taken[0]).tobytes()
            if partners and split not in told:
                told.add(split)
                level = variable.levels[int(value)] if variable.levels else f"{value:.10g} {variable.unit}"
                yield (
                    f"The step in {variable.display_name} to {level.strip()} is confounded with "
                    f"{series([data.inputs[j].display_name for j in partners])}: the runs before and after "
                    "that step have no level of those in common, so the rows alone cannot tell those effects "
                    "apart."
                )


def confounding_notes(data: Dataset) -> list[str]:
    varying = [k for k, column in enumerate(data.x.T) if np.ptp(column) > 0]
    if len(varying) < 2:
        return []
    notes = list(_confounded_steps(data, varying))
    more = [f"There are {len(notes) - MOST_NOTES} more such steps."] if len(notes) > MOST_NOTES else []
    return notes[:MOST_NOTES] + more
