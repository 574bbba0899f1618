"""What stands above a curve's header: titles, settings, and tables with a row for each specimen."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tundish.readers.table_body import has_content
from tundish.readers.table_cells import Row, as_unit, is_number, is_unit
from tundish.readers.table_header import split_unit

_PAIR = re.compile(r"([^:=]*[^\W\d][^:=]*?)\s*(?:=|(?<![0-9]):|:(?![0-9]))\s*(.+)")
_AMOUNT = re.compile(r"([-+]?[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?)\s*(.*)")


class StatedValue(NamedTuple):
    value: str
    unit: str
    row: int


class Line(NamedTuple):
    text: str
    settings: dict[str, StatedValue]  # if it reads like `Rate: 5 mm/min`


class Preamble(NamedTuple):
    lines: list[Line]
    tables: list[list[Row]]


def _pairs(cells: list[str]) -> Iterator[tuple[str, str]]:
    parts = [_PAIR.fullmatch(part) for cell in cells for part in re.split(r"[;,]\s+", cell)]
    if all(parts):
        yield from ((part[1], part[2]) for part in parts if part)
    elif len(cells) == 2 or (len(cells) == 3 and is_number(cells[1])):
        yield cells[0], " ".join(cells[1:])
    elif len(cells) == 3 and is_unit(cells[1]) and is_number(cells[2]):
        yield cells[0], f"{cells[2]} {cells[1]}"
    elif len(cells) % 2 == 0 and all(map(_AMOUNT.fullmatch, cells[1::2])):
        yield from zip(cells[::2], cells[1::2], strict=True)
    elif whole := _PAIR.fullmatch(" ".join(cells)):
        yield whole[1], whole[2]


def _line(row: int, text: str, pairs: Iterator[tuple[str, str]]) -> Line:
    settings = {}
    for key, value in pairs:
        name, unit = split_unit(key.strip(" :="))
        if (amount := _AMOUNT.fullmatch(value)) and (is_unit(amount[2]) or " " in value and "/" in amount[2]):
            value, unit = amount[1], as_unit(amount[2])
        if name and not is_number(name):
            settings[name] = StatedValue(value, unit, row)
    return Line(text, settings)


def _table_start(rows: Sequence[Row]) -> int:
    """A table has an empty corner, or more names in a row than a setting has cells."""
    for k, (_, cells) in enumerate(rows[:-1]):
        filled, last = list(filter(None, cells)), list(filter(None, rows[-1][1]))
        named = not any(map(is_number, cells)) and len(filled) > (2 if cells[0] else 0)
        if named and len(last) > 1 and (rows[-1][1][0] if not cells[0] else len(last) == len(filled)):
            is_setting = len(last) == 3 and is_unit(last[2]) and not is_number(last[0])
            if not is_setting and any(map(is_number, last)):
                return k
    return len(rows)


def preamble_of(above: Sequence[Row]) -> Preamble:
    found = Preamble([], [])
    for _, paragraph in groupby(above, lambda row: has_content(row[1])):
        rows = [row for row in paragraph if has_content(row[1])]
        start = _table_start(rows)
        for number, cells in rows[:start]:
            if cells := [own for cell in cells if (own := re.sub(r"^(#+|%|//)(?![0-9])\s*", "", cell))]:
                found.lines.append(_line(number, " ".join(cells), _pairs(cells)))
        values = [row for row in rows[start:] if any(map(is_number, row[1]))]
        if len(values) == 1:  # the one row of a specimen's own file
            (number, cells), heads = values[0], [cells for _, cells in rows[start : rows.index(values[0])]]
            columns = zip(heads[0], heads[-1], cells, strict=False)
            pairs = ((f"{n} [{as_unit(unit)}]" if unit != n else n, v) for n, unit, v in columns if n and v)
            found.lines.append(_line(number, "", pairs))
        elif values:
            found.tables.append(rows[start:])
    return found
