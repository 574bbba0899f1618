"""A table with a row for each run, whose cells come from several places and remember them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tundish.errors import TundishError
from tundish.readers.table import Table


class Given(NamedTuple):
    """A column of it."""

    cells: list[str]
    places: list[str]  # such as `a.csv, row 3`
    unit: str = ""
    origin: str = ""  # where such cells stand, if not among the points

    def taking(self, rows: Sequence[int]) -> "Given":
        return self._replace(cells=[self.cells[k] for k in rows], places=[self.places[k] for k in rows])


@dataclass(frozen=True)
class Gathered(Table):
    given: Mapping[str, Given] = field(default_factory=dict)
    is_scattered: bool = False  # over files or blocks, so that a row's number does not find a run
    points: Sequence[np.ndarray] = ()  # by run, the positions of its points in the family

    def place(self, index: int, name: str) -> str:
        return self.given[name].places[index] if name in self.given else super().place(index, name)

    def error(self, index: int, name: str, cause: str) -> TundishError:
        if name not in self.given:
            return super().error(index, name, cause)
        return TundishError(f"{self.given[name].places[index]}, column {name!r}: {cause}")
