"""A table fitted to a width, in type that stays legible. Lengths are in points."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise, takewhile
from typing import Literal, NamedTuple

import numpy as np

from tundish.report.formats import Shown

SIZE, GAP = 8, 6  # of the type, and between columns
INSET = 6  # more, after numbers that words follow, or the two would read as one cell
LONGEST_WORD = 18  # letters. A longer one may be broken
PROSE = 120  # letters. A column with a longer cell is set under its rows
MOST_LINES = 4  # that a heading or a cell should take
NARROWEST_TEXT, WIDEST_NEED = 55, 110  # of a column of words that wrap
MARKS = "\u0300-\u036f\u20d0-\u20ff"  # those that combine with the letter before them

# In ems of Computer Modern, rounded up. Times is narrower throughout.
_EMS = {
    letter: ems
    for letters, ems in (
        (" .,:;'!|[]iljf", 0.32),
        ("()trsI-⁰¹²³⁴⁵⁶⁷⁸⁹°", 0.41),
        ("0123456789acegoz/*?", 0.5),
        ("bdhknpquvxyJS_", 0.56),
        ("wBCEFLPTZ", 0.72),
        ("mM%", 0.92),
        ("W@—…→℃", 1.2),
    )
    for letter in letters
}
_ALLOWANCE = 1.12  # its small sizes are 6% wider, and so are some journals' fonts


@lru_cache(4096)
def width_of(text: str) -> float:
    text = re.sub(f"[{MARKS}]", "", text)
    ems = (
        _EMS.get(letter) or (1 if unicodedata.east_asian_width(letter) in "WF" else 0.79) for letter in text
    )
    return SIZE * _ALLOWANCE * sum(ems)


def pieces(word: str) -> list[str]:
    """Between which a line may break. A number is never broken."""
    if len(word) <= LONGEST_WORD:
        return [word]
    number = r"[−<>]?\d[\d.]{0,24}(?:e[-+]?\d+|×10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)?[_/]?"
    return re.findall(rf"(?:{number}|[^\d_/]{{1,10}}[_/]?|.)[{MARKS}]*", word)


def lines_in(text: str, width: float) -> int:
    count, used = 1, 0.0
    for word in text.split():
        for piece in pieces(word):
            count, used = (count + 1, 0) if used and used + width_of(piece) > width + 1e-6 else (count, used)
            used += width_of(piece)
        used += width_of(" ")
    return count


class TableLine(NamedTuple):
    kind: Literal["cells", "group", "note"]  # the last two have one cell, across the table
    cells: Sequence[str]
    paddings: Sequence[str] = ()
    is_set_off: bool = False  # by a little space above it


class TablePart(NamedTuple):
    """Those columns that stand side by side."""

    places: list[int]  # among the table's columns. That of the rows' numbers is -1
    header: list[str]
    numeric: list[bool]
    widths: list[float]
    insets: list[int]  # of those widths, what is left free on the right
    blocks: list[list[TableLine]]  # each row, with any heading above it and its note under it
    is_at_ease: bool  # no cell takes more than two lines

    @property
    def width(self) -> float:
        return sum(self.widths) + GAP * (len(self.widths) - 1)

    def lines_of(self, line: TableLine) -> int:
        if line.kind == "cells":
            return max(map(lines_in, line.cells, np.subtract(self.widths, self.insets)))
        return lines_in(line.cells[0], self.width - SIZE)


class _Column(NamedTuple):
    place: int
    heading: str
    cells: list[str]
    paddings: list[str]
    numeric: bool
    least: float
    ample: float  # at which no cell wraps
    most: float  # at which the heading takes two lines at most
    inset: int = 0

    @classmethod
    def of(cls, place: int, heading: str, cells: list[str], paddings: list[str], numeric: bool) -> "_Column":
        words = {word for text in {heading, *(() if numeric else cells)} for word in text.split()}
        longest = max((width_of(piece) for word in words for piece in pieces(word)), default=0)
        body = max((width_of(cell + pad) for cell, pad in zip(cells, paddings, strict=True)), default=0)
        wrapped = body if numeric else min(body, max(NARROWEST_TEXT, min(body / MOST_LINES, WIDEST_NEED)))
        least = max(SIZE, longest, wrapped, min(width_of(heading) / MOST_LINES, NARROWEST_TEXT))
        most = max(least, body, width_of(heading) / 1.7)
        return cls(place, heading, cells, paddings, numeric, least, max(least, body), most)


def _need(columns: Sequence[_Column]) -> float:
    return sum(column.least + GAP for column in columns) - GAP


def _widths(columns: Sequence[_Column], room: float) -> list[float]:
    """What is spare goes to cells that wrap, then to headings that do, and then evenly to all."""
    widths = np.array([column.least for column in columns], float)
    spare = room - _need(columns)
    for wanted in ([column.ample for column in columns], [column.most for column in columns]):
        wants = np.maximum(wanted - widths, 0)
        given = wants * min(spare / (wants.sum() or 1), 1)
        widths, spare = widths + given, spare - given.sum()
    return [float(width + spare / len(columns)) for width in widths]


def _is_grouping(column: _Column) -> bool:
    """Its value can head each run of rows, as a response's name does."""
    runs = [cell for cell, _ in groupby(column.cells)]
    return (
        not column.numeric
        and all(runs)
        and len(runs) == len({*runs})
        and 0 < 2 * len(runs) <= len(column.cells)
    )


def _keys(columns: list[_Column], groups: Sequence[str], room: float) -> list[_Column]:
    """Those that tell the rows apart, to be repeated in each part. Failing that, the rows are numbered."""
    leading = [columns[0], *takewhile(lambda column: not column.numeric, columns[1:3])]
    for keys in (leading[: count + 1] for count in range(len(leading))):
        names = {*zip(groups, *(key.cells for key in keys), strict=True)}
        is_name = not any("." in cell for key in keys if key.numeric for cell in key.cells)
        if len(names) == len(groups) and is_name and _need(keys) < 0.4 * room:
            return keys
    return [_Column.of(-1, "No.", [str(k + 1) for k in range(len(groups))], [""] * len(groups), True)]


def _side_by_side(columns: list[_Column], keys: list[_Column], room: float) -> list[list[_Column]]:
    """A heading such as `to`, `High` or `P` continues the one before it, and stays beside it."""
    runs: list[list[_Column]] = []
    for column in (column for column in columns if column not in keys):
        if (
            runs
            and re.fullmatch("[a-z ]+|Low|High|F|P", column.heading)
            and _need([*keys, *runs[-1], column]) <= room
        ):
            runs[-1].append(column)
        else:
            runs.append([column])

    def packed(width: float) -> list[list[_Column]]:
        parts: list[list[_Column]] = []
        for run in runs:
            if not parts or _need(parts[-1] + run) > width:
                parts.append([*keys])
            parts[-1] += run
        return parts

    # The narrowest that needs no more parts, so that the last is not left with one column.
    fewest = len(packed(room))
    return next(parts for step in range(10, 21) if len(parts := packed(room * step / 20)) <= fewest)


def _blocks(
    columns: Sequence[_Column],
    groups: Sequence[str],
    notes: Sequence[_Column],
    rows: Iterable[int],
    is_airy: bool,
) -> Iterator[list[TableLine]]:
    heading = ""
    for k in rows:
        is_headed, heading = groups[k] != heading, groups[k]
        cells, paddings = [own.cells[k] for own in columns], [own.paddings[k] for own in columns]
        note = " ".join(f"{own.heading}: {own.cells[k].removesuffix('.')}." for own in notes if own.cells[k])
        yield [
            *[TableLine("group", [heading], is_set_off=True)] * is_headed,
            TableLine("cells", cells, paddings, is_airy and not is_headed),
            *[TableLine("note", [note])] * bool(note),
        ]


def _fitness_as_a_column(column: _Column) -> tuple[bool, int]:
    """Least for one that is mostly empty, and then for the wordiest."""
    return 3 * sum(map(bool, column.cells)) > len(column.cells), -len("".join(column.cells))


def parts_of(table: Shown, room: float, rearranged: bool = True) -> list[TablePart]:
    """One part if it fits. If `rearranged`, a first column may head its rows, and prose goes under them."""
    places = range(len(table.header))
    columns = list(
        map(_Column.of, places, table.header, map(table.column, places), table.paddings(), table.numeric)
    )
    for k, (column, after) in enumerate(pairwise(columns[:])):
        if column.numeric and not after.numeric:
            columns[k] = column._replace(least=column.least + INSET, most=column.most + INSET, inset=INSET)
    groups = [""] * len(table.rows)
    if not columns:
        return []
    if rearranged and len(columns) > 2 and _is_grouping(first := columns[0]):
        groups = [f"{first.heading}: {cell}" for cell in columns.pop(0).cells]
    texts = sorted((own for own in columns[1:] if not own.numeric), key=_fitness_as_a_column)
    notes = [own for own in texts if rearranged and max(map(len, own.cells), default=0) > PROSE]
    columns = [own for own in columns if own not in notes]
    for text in texts:  # in a table of prose, further columns join the notes until it fits
        if notes and text in columns and _need(columns) > room:
            notes.append(text)
            columns.remove(text)
    notes.sort()
    keys = _keys(columns, groups, room) if _need(columns) > room and len(columns) > 1 else []
    parts: list[TablePart] = []
    for own in _side_by_side(columns, keys, room) if keys else [columns]:
        widths = _widths(own, room)
        lines = max(
            (lines_in(cell, w) for c, w in zip(own, widths, strict=True) for cell in {*c.cells}), default=1
        )
        rows = [k for k in range(len(groups)) if not parts or any(c.cells[k] for c in own[len(keys) :])]
        blocks = list(_blocks(own, groups, [] if parts else notes, rows, bool(notes) or lines > 2))
        is_at_ease = not notes and lines <= 2
        header, numeric, insets = [c.heading for c in own], [c.numeric for c in own], [c.inset for c in own]
        parts.append(TablePart([c.place for c in own], header, numeric, widths, insets, blocks, is_at_ease))
    return parts
