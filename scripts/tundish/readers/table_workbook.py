"""From an xlsx workbook to rows of cells."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any
from warnings import catch_warnings
from zipfile import BadZipFile
from zlib import error as ZlibError

from tundish.errors import TundishError, nearest_hint
from tundish.readers.table_cells import Row, Stored

MERGED_UP_TO = 2_000_000  # bytes. openpyxl lists merged ranges only for a workbook that it holds whole


def as_cell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, Real):
        return Stored(value)
    return "" if value is None else str(value).strip()


def _rows(sheet: Any, merged: Iterable[Any]) -> Iterator[Row]:
    """A merged cell fills its rows."""
    last_rows = {(area.min_row, area.min_col - 1): area.max_row for area in merged}
    carried: dict[int, tuple[str, int]] = {}
    sheet.reset_dimensions()  # some programs store a wrong size, which would cut the table short
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = [as_cell(value) for value in values]
        for column, (cell, last) in carried.items():
            if number <= last and any(value is not None for value in values):
                cells += [""] * (column + 1 - len(cells))
                cells[column] = cell
        for column in range(len(cells)) if last_rows else ():
            if last := last_rows.get((number, column), 0):
                carried[column] = cells[column], last
        yield number, cells


@contextmanager
def workbook_sheets(path: Path, wanted: str | None) -> Iterator[dict[str, Iterator[Row]]]:
    """The rows of the wanted sheet, or of each visible one, by name."""
    from openpyxl import load_workbook  # text tables are spared the import

    try:
        # openpyxl warns of styles and extensions that it skips, none of which hold values.
        with path.open("rb") as handle, catch_warnings(action="ignore"):
            sheets = {s.title: s for s in load_workbook(handle, read_only=True, data_only=True).worksheets}
            if wanted is not None and wanted not in sheets:
                raise TundishError(f"{path} has no sheet {wanted!r}. {nearest_hint(wanted, sheets)}")
            names = [wanted] if wanted else [name for name in sheets if sheets[name].sheet_state == "visible"]
            whole = load_workbook(path).worksheets if path.stat().st_size <= MERGED_UP_TO else []
            merged = {sheet.title: sheet.merged_cells.ranges for sheet in whole}
            yield {name: _rows(sheets[name], merged.get(name, ())) for name in names}
    except (BadZipFile, ZlibError, KeyError, SyntaxError, ValueError, EOFError) as error:
        raise TundishError(f"{path} is not a readable xlsx workbook ({error}). Save it again.") from None
