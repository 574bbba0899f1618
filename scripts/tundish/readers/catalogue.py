"""A catalogue: a table with a level in each row. The first column names it, and the others describe it."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from tundish.common.limits import MAX_CATALOGUE
from tundish.errors import TundishError, nearest_hint
from tundish.readers.table import Table, read_table
from tundish.readers.table_cells import as_label


class CatalogueColumn(NamedTuple):
    unit: str
    cells: dict[str, Any]  # by level: all numbers, or all texts

    @property
    def is_text(self) -> bool:
        return isinstance(next(iter(self.cells.values())), str)


def _rows_by_level(table: Table) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, level in enumerate(table.text(first := table.names[0])):
        if rows.setdefault(level, row) != row:
            cause = f"{level!r} is in row {table.rows[rows[level]]} too. Each level has one row."
            raise table.error(row, first, f"{cause} The first column holds their names.")
    return rows


def read_catalogue(
    path: str, listed: Sequence[Any] | None, **options: Any
) -> tuple[list[str], dict[str, CatalogueColumn]]:
    """The levels that may be run, and the columns. Those levels come first in each.

    A row that is not `listed` may lack numbers, and is then left out.
    """
    table = read_table(path, min_rows=2, max_rows=MAX_CATALOGUE, keep="complete", **options)
    rows = _rows_by_level(table)
    levels = [as_label(str(level)) for level in listed or rows]
    for level in (level for level in levels if level not in rows):
        raise TundishError(
            f"the first column of {table.source} has no {level!r}. {nearest_hint(level, rows)}"
        )
    rows, columns = {level: rows[level] for level in levels} | rows, dict[str, list[Any]]()
    for name in table.names[1:]:
        if name in table.beside or (kind := table.kind(name)) == "empty":
            continue
        if kind == "text":
            columns[name] = table.text(name, gaps=True)
            continue
        columns[name] = cells = table.numbers(name, gaps=True).tolist()
        if gaps := [rows[level] for level in levels if math.isnan(cells[rows[level]])]:
            raise table.gap_error(gaps, name, "Fill it in, or list the other rows under `levels`.")
    whole = {
        level: row
        for level, row in rows.items()
        if all(cells[row] == cells[row] for cells in columns.values())
    }
    return levels, {
        name: CatalogueColumn(table.units.get(name, ""), {level: cells[row] for level, row in whole.items()})
        for name, cells in columns.items()
    }
