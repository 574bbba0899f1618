"""Files and sheets of any layout, as the points of their curves and the tables that may describe them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tundish.errors import TundishError
from tundish.ingest.points import Key, Points
from tundish.limits import MAX_ROWS
from tundish.readers.preamble import Line, preamble_of
from tundish.readers.sheet_blocks import blocks_of
from tundish.readers.sheet_columns import Names
from tundish.readers.table import Table, table_of
from tundish.readers.table_cells import Row
from tundish.readers.table_header import candidates
from tundish.readers.table_heads import as_asked
from tundish.readers.table_pieces import pieces_of
from tundish.readers.table_sheet import RawSheet, Request, Sheet, sheet_rows
from tundish.wording import series


class Part(NamedTuple):
    """A block of points under one header."""

    file: Path
    sheet: str
    head: Table
    lines: list[Line]  # above its header
    label: str  # in its header


class Other(NamedTuple):
    """A sheet or a block that holds no curves."""

    source: str
    table: Table | None
    is_file: bool = False  # the user gave it, so it must serve
    is_above: bool = False  # it stands above curves, and describes those of its own sheet only


@dataclass(frozen=True)
class Family:
    source: str
    along: str
    parts: list[Part]
    others: list[Other]
    units: dict[str, str]
    # By point:
    part: np.ndarray
    rows: np.ndarray
    at: np.ndarray
    results: dict[str, np.ndarray]
    keys: dict[str, Key]

    def place(self, point: int) -> str:
        return f"{self.parts[self.part[point]].head.source}, row {self.rows[point]:.0f}"

    @property
    def notes(self) -> list[str]:
        heads = [part.head for part in self.parts]
        own = [f"{h.source}: " * (len(heads) > 1) + note for h in heads for note in h.notes]
        return [*dict.fromkeys(own)]


def _plain_table(source: str, rows: Sequence[Row], request: Request) -> Table:
    """A table of conditions may hold nothing but text. Then its header is its first full row."""
    sheet = Sheet(source, iter(rows), replace(request, optional=[]), ragged=True)
    if sheet.at is None or request.optional:
        fullest = max((cells for _, cells in rows[:20]), key=lambda cells: sum(map(bool, cells)), default=[])
        named = Sheet(source, iter(rows), request, ragged=True)
        by_text = Sheet(source, iter(rows), replace(request, optional=[*filter(None, fullest)]), ragged=True)
        sheet = next((own for own in (named, sheet) if own.at is not None), by_text)
    return table_of(sheet, sheet.rest, request)


class _Reading:
    def __init__(
        self, points: Points, named: Sequence[str], options: Mapping[str, Any], several: bool
    ) -> None:
        self.points, self.options, self.several = points, options, several
        self.parts: list[Part] = []
        self.others: list[Other] = []
        asked = [points.along, *points.responses]
        self.curves = Request([], asked, options.get("decimal"), 1, None, "complete")
        self.whole = replace(self.curves, optional=[*dict.fromkeys([*named, *asked])])
        self.conditions = Request([], [*named, *points.responses], self.curves.decimal, 1, MAX_ROWS, "runs")

    def _holds_curves(self, sheet: Sheet) -> bool:
        found = candidates(as_asked(sheet.heads, self.curves.wanted), self.curves.wanted)
        return self.points.along in found and len(found) > 1

    def _other(self, source: str, rows: Sequence[Row], is_file: bool = False, is_above: bool = False) -> None:
        try:
            table = _plain_table(source, rows, self.conditions)
        except TundishError:
            if is_file:
                raise
            table = None
        self.others.append(Other(source, table, is_file, is_above))

    def _sheet(self, file: Path, name: str, raw: RawSheet, alone: bool) -> None:
        source, rows, doubt, ragged = raw
        names = Names(self.points.along, self.points.responses, any_label=self.several or not alone)
        for block in blocks_of(source, rows, names):
            top = list(islice(block.rows, 1000))
            if not self._holds_curves(Sheet(source, iter(top), self.curves)):
                if self.several or not alone:
                    self._other(source, [*top, *islice(block.rows, MAX_ROWS)], is_file=alone)
                return
            pieces = pieces_of(Sheet(source, chain(top, block.rows), self.curves, doubt, ragged), self.whole)
            self.points.add(next(pieces), pieces)
            lines, tables = preamble_of(block.above)
            self.parts.append(Part(file, name, self.points.heads[-1], lines, block.label))
            for table in tables:
                self._other(source, table, is_above=True)

    def read(self, file: Path, only: str | None) -> None:
        """Among several files, the workbook of conditions need not have the sheet that holds the curves."""
        for wanted in (self.options.get("sheet"), None):
            opened = False
            try:
                with sheet_rows(file, wanted, self.options.get("encoding")) as sheets:
                    opened = True
                    for name, raw in sheets.items():
                        if only in (None, raw.source):
                            self._sheet(file, name, raw, alone=len(sheets) == 1 or bool(only))
                return
            except TundishError:
                if opened or not (wanted and self.several):
                    raise


def read_family(
    files: Sequence[Path],
    along: str,
    responses: Sequence[str],
    named: Sequence[str],
    options: Mapping[str, Any],
    *,
    every_column: bool = False,
    only: str | None = None,
) -> Family | None:
    """With the `named` columns. It is None if no column holds the stations. `only` is one sheet's source."""
    points = Points(along, responses, None if every_column else named)
    reading = _Reading(points, named, options, len(files) > 1)
    for file in files:
        reading.read(file, only)
    if not reading.parts:
        if len(files) > 1:
            heads = next((other.table.names for other in reading.others if other.table), [])
            raise TundishError(
                f"None of the {len(files)} files has the columns {along!r} and {responses[0]!r}. "
                f"{reading.others[0].source} has {series(heads or ['no table'])}."
            )
        return None
    sources = [*dict.fromkeys(part.head.source for part in reading.parts)]
    source = series([*dict.fromkeys(str(part.file) for part in reading.parts)], most=2)
    part = np.repeat(np.arange(len(points.sizes), dtype=np.int32), points.sizes)
    units = {name: unit for name, (unit, _) in points.units.items()}
    return Family(
        source if len(sources) > 1 else sources[0],
        along,
        reading.parts,
        reading.others,
        units,
        part,
        *points.arrays(),
    )
