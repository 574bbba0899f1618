"""A column's name, where the header alone does not give it: two rows, a legend, or a comment's mark."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tundish.readers.table_cells import (
    Cells,
    Loose,
    Row,
    as_unit,
    cell_at,
    is_gap,
    is_loose,
    is_number,
    is_unit,
)
from tundish.readers.table_header import candidates, split_unit
from tundish.readers.table_rows import is_marked

_NUMBERED = re.compile(r".*?([0-9]|\b[IV]{1,3})\)?|[0-9].*")  # R1, Trial II, 3rd
_PARAMETER = re.compile(r"\b(P[0-9]+) - (.+?)(?=(?<=\]),|[\s,]*(?:\bP[0-9]+ - |$))")  # Workbench's legend
_AT_A_POINT = re.compile(r"(.+?) (\([^,]*\)), (.+)")  # COMSOL's `Temperature (K), Point: 1`
_OVER_UNIT = re.compile(r"(?:##)?(.+?)(?:/\(?(.+?)\)?)?")  # Netzsch's `##Temp./°C` and `DSC/(mW/mg)`
_FLAG = re.compile(r"-[1-9]([.,]0*)?")
_LISTED = re.compile(r"[#% ]*(?:sig(?:nal)?|col(?:umn)?) ?([0-9]+)[ :=]+(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Head:
    text: str  # with any unit
    aliases: tuple[str, ...] = ()
    heading: str = ""  # of the group of columns that it is in


def _with_unit(name: str, unit: str) -> str:
    return f"{name} [{unit}]" if unit and not split_unit(name)[1] else name


def _single(cell: str, legend: dict[str, str]) -> Head:
    if described := legend.get(cell):
        whole, names = f"{cell} - {described}", [split_unit(other)[0] for other in legend.values()]
        text = described if names.count(split_unit(described)[0]) == 1 else whole
        return Head(text, (_with_unit(cell, split_unit(described)[1]), whole))
    if parts := _AT_A_POINT.fullmatch(cell):
        return Head(f"{parts[1]}, {parts[3]} {parts[2]}", (cell, f"{parts[1]} {parts[2]}"))
    return Head(cell)


def _one_row(cells: Cells, above: Sequence[Row]) -> list[Head]:
    if re.match("##[^# ]", cells[0]):
        parts = [(cell, _OVER_UNIT.fullmatch(cell)) for cell in cells]
        return [Head(_with_unit(p[1], p[2] or "") if p else cell, (cell,)) for cell, p in parts]
    comments = [",".join(other) for _, other in above if is_marked(other)]
    legend = dict(entry for line in comments for entry in _PARAMETER.findall(line))
    heads = [_single(cell, legend) for cell in cells]
    # `% Carbon` and `# of passes` are names.
    if re.match(r"# (?!of\b)|%eval_id" + "|% " * any(line[0] == "%" for line in comments), cells[0]):
        heads[0] = Head(cells[0][1:].strip(), (cells[0],))
    return heads


def _continues(upper: Cells, lower: Cells, run: Cells) -> bool:
    """Whether `lower` names the columns that `upper` only heads in groups. It may number them from 1."""
    follows = [i > 0 and cell_at(upper, i) in ("", cell_at(upper, i - 1)) for i in range(len(lower) + 1)]
    named = [i for i, cell in enumerate(lower) if not is_gap(cell)]
    if not any(follows[i] for i in named) or not any(is_number(cell_at(run, i)) for i in named):
        return False
    return all(
        cell.isdecimal()
        and (lower[i - 1] == str(int(cell) - 1) if follows[i] else cell == "1" and follows[i + 1])
        for i, cell in enumerate(lower)
        if is_number(cell)
    )


def _stands_over(upper: Row, lower: Row) -> bool:
    """A title has one cell, at the left."""
    (number, cells), start = upper, next(i for i, cell in enumerate(lower[1]) if cell)
    filled = [i for i, cell in enumerate(cells) if cell]
    plain = not is_marked(cells) and not is_loose(cells) and not any(map(is_number, cells))
    return number == lower[0] - 1 and plain and filled[-1] > start


def _two_rows(upper: Cells, lower: Cells) -> list[Head]:
    width = max(len(upper), len(lower))
    tops = [cell_at(upper, i) for i in range(width)]
    names = [cell_at(lower, i) if cell_at(lower, i) != tops[i] else "" for i in range(width)]
    headings = tops[:1]
    for top, name in zip(tops[1:], names[1:], strict=True):
        headings.append(top or headings[-1] * bool(name))
    spans, uses = Counter(headings), Counter(names)
    alone = [name for name, top in zip(names, headings, strict=True) if name and top and spans[top] == 1]
    vague = {
        top for name, top in zip(names, headings, strict=True) if name and (uses[name] > 1 or is_number(name))
    }
    heads = []
    for name, heading in zip(names, headings, strict=True):
        if not name or not heading:
            heads.append(Head(name or heading))
        elif spans[heading] == 1 and all(map(is_unit, alone)):
            heads.append(Head(_with_unit(heading, as_unit(name)), (name,)))
        else:
            stem, unit = split_unit(heading)
            unit = unit if _NUMBERED.fullmatch(name) or uses[name] > 1 else ""
            short, whole = _with_unit(name, unit), _with_unit(f"{stem} {name}", unit)
            heads.append(Head(whole if heading in vague else short, (whole,), stem))
    return heads


def with_listed_names(rows: list[Row]) -> list[Row]:
    """A preamble may list the columns, as `Sig1`, `Sig2` and so on. Over bare numbers, that is the header."""
    start = next((at for at, (_, cells) in enumerate(rows) if all(map(is_number, filter(None, cells)))), 0)
    entries = [found for _, cells in rows[:start] if (found := _LISTED.fullmatch(" ".join(cells).strip()))]
    if len(entries) < 2 or [int(entry[1]) for entry in entries] != list(range(1, len(entries) + 1)):
        return rows
    number, above = rows[start - 1]
    if sum(map(bool, above)) == len(entries) and not is_loose(above) and not _LISTED.match(" ".join(above)):
        return rows
    as_cell = str if len(entries) <= len(rows[start][1]) else Loose
    return [(number, [as_cell(entry[2]) for entry in entries]), *rows[start:]]


def flags_as_comments(rows: Iterable[Row]) -> Iterator[Row]:
    """TA's instruments flag the end of a segment by a row whose time is -1, -2 or the like."""
    for number, cells in rows:
        yield number, [f"# {cells[0]}", *cells[1:]] if cells and _FLAG.fullmatch(cells[0]) else cells


def heads_at(rows: Sequence[Row], at: int) -> tuple[list[Head], int]:
    """The heads of the header that includes row `at`, and the position of the row under it."""
    cells = rows[at][1]
    below = [other for _, other in rows[at + 1 : at + 4]]
    if len(below) > 1 and not is_marked(below[0]) and _continues(cells, below[0], below[-1]):
        return _two_rows(cells, below[0]), at + 2
    if at and _stands_over(rows[at - 1], rows[at]):
        return _two_rows(rows[at - 1][1], cells), at + 1
    return _one_row(cells, rows[:at]), at + 1


def as_asked(heads: Sequence[Head], wanted: Sequence[str]) -> list[str]:
    """The header, in which a column that is wanted by another of its names goes by that."""
    found = candidates([head.text for head in heads], wanted)
    missing = [name for name in wanted if name not in found]
    return [
        next((alias for alias in head.aliases if candidates([alias], missing)), head.text) for head in heads
    ]
