"""With `fidelity`, a dataset is that of the best level, and holds those of the cheaper ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tundish.data.dataset import Dataset

LEVEL = "fidelity level"  # the mark that names a run's
LEAST_BEST_RUNS = 4


def levels_of(data: Dataset) -> Iterator[Dataset]:
    """From the best down."""
    yield data
    if data.cheaper:
        yield from levels_of(data.cheaper)


def chained(levels: Sequence[Dataset]) -> Dataset:
    """Undo `levels_of`."""
    return replace(levels[0], cheaper=chained(levels[1:]) if levels[1:] else None)


def level_of(data: Dataset) -> str:
    return data.marks[LEVEL][0]


def split_by_level(data: Dataset, names: Sequence[str], best_first: Sequence[str]) -> Dataset:
    """`names` has each run's level. A level without runs is left out."""
    data = replace(data, marks=data.marks | {LEVEL: list(names)})
    return chained([data.taking(np.array(names) == level) for level in best_first if level in names])
