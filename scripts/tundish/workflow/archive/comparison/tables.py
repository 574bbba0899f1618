"""CSV files, cell by cell: words exactly, and each number against its yardstick."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tundish.workflow.archive.comparison import texts
from tundish.workflow.archive.comparison.sides import Sides
from tundish.workflow.archive.comparison.yardsticks import Move, as_number

RETOLD = 0.05  # the most that a number in prose may move, if a table's number of that value moved alike


def _rows(content: bytes) -> list[list[str]]:
    try:
        return list(csv.reader(io.StringIO(content.decode(), newline="")))
    except csv.Error as error:
        raise ValueError(error) from None


def _largest(rows: list[dict[str, str]]) -> dict[tuple[str | None, str], float]:
    found: dict[tuple[str | None, str], float] = defaultdict(float)
    for row in rows:
        for column, cell in row.items():
            if math.isfinite(value := as_number(cell)):
                key = row.get("response"), column
                found[key] = max(found[key], abs(value))
    return found


def _changed_cells(name: str, sides: Sides) -> Iterator[tuple[str, str, str, Move | None]]:
    """Each with its place, both texts, and its move if it is a number that kept within its room."""
    ours, theirs = map(_rows, sides.contents(name))
    if len(ours) != len(theirs):
        raise ValueError(f"it has {len(ours) - 1:,} rows, and {len(theirs) - 1:,} came out")
    if ours[:1] != theirs[:1] or [*map(len, ours)] != [*map(len, theirs)]:
        raise ValueError("its columns differ")
    rows = [dict(zip(theirs[0], row, strict=False)) for row in theirs]
    largest = _largest(rows)
    for line, (claimed, trusted, row) in enumerate(zip(ours, theirs, rows, strict=True), 1):
        for column, was, now in zip(theirs[0], claimed, trusted, strict=False):
            if was != now:
                a, b, move = as_number(was), as_number(now), None
                if math.isfinite(a - b) and row[column] == now:
                    zero = sides.yardsticks.zero(column, row, largest[row.get("response"), column])
                    if abs(a - b) <= zero + sides.yardsticks.room(name, column, row):
                        move = Move(a, b, max(abs(a), abs(b)) <= zero)
                yield f"in line {line}, {column}", was, now, move


def moves_in(name: str, sides: Sides) -> list[Move]:
    """Empty if the file is absent or has another shape. Its own comparison says so."""
    if name not in sides.moves:
        try:
            cells = _changed_cells(name, sides) if len({*sides.contents(name)}) > 1 else ()
            sides.moves[name] = [move for *_, move in cells if move]
        except (OSError, ValueError):
            sides.moves[name] = []
    return sides.moves[name]


def retold(sides: Sides) -> list[Move]:
    """Those that prose may repeat."""
    files = (path for folder in ("", "tables", "paper") for path in (sides.trusted / folder).glob("*.csv"))
    names = (path.relative_to(sides.trusted).as_posix() for path in files)
    moves = (move for name in names if not name.startswith("validation_") for move in moves_in(name, sides))
    return [m for m in moves if m.is_zero or abs(m.claimed - m.trusted) <= RETOLD * abs(m.trusted)]


def shown_in(name: str, sides: Sides) -> list[Move]:
    """The moves that a text may show. A table for reading has those of its CSV file too."""
    return moves_in(Path(name).with_suffix(".csv").as_posix(), sides) + retold(sides)


def differences(name: str, sides: Sides) -> Iterator[str]:
    for place, was, now, move in _changed_cells(name, sides):
        is_prose = math.isnan(as_number(was)) and math.isnan(as_number(now))
        if not move and (not is_prose or any(texts.differences(was, now, retold(sides)))):
            yield f"{place}: {texts.quoted(was, now)}"
