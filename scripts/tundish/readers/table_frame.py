"""From a DataFrame to rows of cells."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

from tundish.readers.table_cells import Row
from tundish.readers.table_workbook import as_cell

if TYPE_CHECKING:
    import pandas as pd


class _Position(int):
    """A row's place, which messages show as its label in the frame's index."""

    label: Any

    @classmethod
    def of(cls, place: int, label: Any) -> Self:
        position = cls(place)
        position.label = label
        return position

    def __str__(self) -> str:
        return str(self.label)

    def __format__(self, _: str) -> str:
        return str(self.label)


def frame_rows(frame: pd.DataFrame) -> Iterator[Row]:
    yield _Position.of(-1, "of names"), [str(name).strip() for name in frame.columns]
    cells = frame.astype(object).where(frame.notna(), None).itertuples(name=None)
    for place, (label, *values) in enumerate(cells):
        yield _Position.of(place, label), [as_cell(value) for value in values]
