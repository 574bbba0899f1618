"""What a reader of the report should know about the data."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from tundish.common.wording import counted
from tundish.data.dataset import Dataset
from tundish.readers.table import Table
from tundish.readers.table_cells import as_number, is_number, mark_shown_by


def data_notes(data: Dataset) -> Iterator[str]:
    for variable, column in zip(data.inputs, data.x.T, strict=True):
        if np.ptp(column) == 0:
            value = variable.levels[0] if variable.levels else f"{column[0]:g}"
            yield f"The input {variable.name} is {value} in every row, so it carries no information."
        spellings = Counter(level.casefold() for level in variable.levels)
        if alike := [level for level in variable.levels if spellings[level.casefold()] > 1]:
            yield (
                f"The levels {', '.join(alike)} of {variable.name} differ only in letter case, "
                "and are treated as different levels."
            )
    for variable, column in zip(data.responses, data.y.T, strict=True):
        if not variable.outcome and (count := int((column <= 0).sum())):
            yield (
                f"The response {variable.name} is zero or negative in {count:,} of {len(column):,} rows. "
                "Relative errors are left empty where they have no meaning."
            )
    for scalar in data.scalars:
        name, words = scalar.variable.display_name, scalar.variable.outcome
        if words:
            yield f"{name} is {words[0]} or {words[1]}, and its prediction is the chance of {words[1]}."
        if scalar.sides is not None:
            yield f"{name} is only a bound in {counted(int(np.count_nonzero(scalar.sides)), 'row')}."


def thousands_notes(table: Table, names: list[str]) -> Iterator[str]:
    """A reading that rests on other columns, and would be wrong by a factor of 1000, is worth a look."""
    for name in names:
        mark = table.decimal_mark(name)
        if mark and not table.decimal and not mark_shown_by(table.cells(name)):
            grouper = "," if mark == "." else "."
            grouped = (c for c in table.cells(name) if grouper in c and is_number(c) and type(c) is str)
            if cell := next(grouped, None):
                yield (
                    f"In the column {name}, {cell} was read as {as_number(cell, mark):g}, "
                    f"because the other columns mark decimals with {mark!r}."
                )
