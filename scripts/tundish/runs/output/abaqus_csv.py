"""Abaqus field reports in their CSV form, where each row names its step, frame and part."""

from collections.abc import Iterator

import numpy as np

from tundish.errors import TundishError
from tundish.readers.table_cells import Row, is_number
from tundish.readers.table_columns import Table
from tundish.readers.table_text import text_rows
from tundish.runs.output.abaqus_frames import Reported, Source, in_order, without_form
from tundish.runs.output.blocks import Block, named
from tundish.runs.output.lines import Lines

_SOURCE = ("ODB Name", "Step", "Frame")
_PLACE = ("Part Instance Name", "Section Point")
_LABELS = {"Node Label": "node", "Element Label": "element"}
_NOT_RESULTS = {*_SOURCE, *_PLACE, *_LABELS, "IntPt", "Face", "Section Name", "Material Name", ""}
_SPELLINGS = {name.casefold(): name for name in _NOT_RESULTS}
_NO_VALUE = ("", "NoValue", "No Value")


def _tables(file: Lines) -> Iterator[Table]:
    """The header comes again with each report that is appended."""
    reports: list[tuple[list[str], list[Row]]] = []
    with text_rows(file.path) as (found, _):
        lines = list(found)
    for number, cells in lines:
        cells = [" ".join(cell.split()) for cell in cells]
        header = [_SPELLINGS.get(cell.casefold().replace("_", " "), cell) for cell in cells]
        if set(_SOURCE) <= set(header):
            reports.append((header, []))
        elif reports and any(cells):
            header, rows = reports[-1]
            width = max(i + 1 for i, name in enumerate(header) if name)
            if len(cells) < width or any(cells[width:]):
                raise file.error(number - 1, f"it is cut short or damaged: expected {width} cells.")
            rows.append((number, cells[:width]))
    if not reports:
        raise TundishError(f"{file.path} has no header with {', '.join(_SOURCE)}.")
    for header, rows in reports:
        if not rows:
            raise TundishError(f"{file.path} is cut short: no rows follow a header.")
        columns = [list(column) for column in zip(*(cells for _, cells in rows), strict=True)]
        names = header[: len(columns)]
        yield Table(str(file.path), names, names, columns, [number for number, _ in rows], {})


def _holds_numbers(table: Table, name: str) -> bool:
    return any(is_number(cell) or cell in _NO_VALUE[1:] for cell in table.cells(name))


def _values(table: Table, name: str) -> np.ndarray:
    cells = table.cells(name)
    absent = np.isin(cells, _NO_VALUE)
    cells[:] = ["" if gap else cell for cell, gap in zip(cells, absent, strict=True)]
    values = table.numbers(name, gaps=True)
    return np.where(np.isnan(values) & ~absent, np.inf, values)


def _reported(table: Table) -> Iterator[Reported]:
    names = [name for name in table.names if name not in _NOT_RESULTS and _holds_numbers(table, name)]
    if not names or len(set(names)) < len(names):
        raise TundishError(f"{table.source}: its header names no results, or one of them twice.")
    labels = {label: table.numbers(name) for name, label in _LABELS.items() if name in table}
    whole = Block(named(names, [_values(table, name) for name in names]), labels)
    keys = [table.cells(name) if name in table else [""] * len(table) for name in (*_SOURCE, *_PLACE)]
    rows: dict[tuple[str, ...], list[int]] = {}
    for index, key in enumerate(zip(*keys, strict=True)):
        rows.setdefault(key, []).append(index)
    for (odb, step, described, part, location), indices in rows.items():
        frame, form = without_form(described)
        block = whole.rows(np.array(indices))._replace(place=part, part=part)
        yield Reported(Source(odb, step, frame), location, block, form)


def read_abaqus_csv(file: Lines) -> list[Block]:
    return in_order(file, [reported for table in _tables(file) for reported in _reported(table)])
