"""A solver's output as a plain table. Each row is a frame, unless a column names places."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tundish.errors import TundishError
from tundish.readers.table import Table, read_table
from tundish.readers.table_cells import is_gap, is_number, quoted
from tundish.runs.output.blocks import Block

_LABELS = {
    f"{label}{ending}": label
    for label in ("node", "element")
    for ending in ("", " label", " id", " number", "number")
}
_AXES = ("x", "y", "z")
CLOCKS = ("time", "step time", "total time", "flow time", "flow-time")
_COUNTERS = (*CLOCKS, "step", "frame", "increment", "time step", "iteration", "iter", "cycle")
_STAMP = re.compile(r"\d[-/:.]\d+[-/:.]\d|\d:\d\d")  # a date, or a time of day
_MOST_PLACES = 1000


def column_values(table: Table, name: str) -> np.ndarray:
    values = table.numbers(name, gaps=True)
    for index in np.flatnonzero(np.isnan(values)):
        if table.cells(name)[index] != "NoValue":
            row = [cells[index] for cells in table.columns if not is_gap(cells[index])]
            remark = f"The row holds only text, {quoted(row[0])}. Cut it off with `extract`." if row else ""
            raise table.gap_error([int(index)], name, "" if any(map(is_number, row)) else remark)
    return values


def _ranks(counters: Sequence[Sequence[str]], size: int) -> np.ndarray:
    ranks: dict[tuple[str, ...], int] = {}
    return np.array([ranks.setdefault(key, len(ranks)) for key in zip([""] * size, *counters, strict=True)])


def _places(table: Table, counters: Sequence[Sequence[str]]) -> tuple[list[str], np.ndarray] | None:
    """A column of text that tells apart the rows of one frame, and each row's frame."""
    for name, cells in zip(table.names, table.columns, strict=True):
        is_name = not is_number(cells[0]) and not _STAMP.search(cells[0]) and table.kind(name) == "text"
        if not is_name or (count := len({*cells})) < 2:
            continue
        frames = _ranks(counters, len(cells)) if counters else np.arange(len(cells)) // count
        is_shared = frames[-1] == frames.max() and 2 * len(cells) >= 3 * (frames[-1] + 1)
        if is_shared and all(cells) and len({*zip(frames.tolist(), cells, strict=True)}) == len(cells):
            return [*map(str, cells)], frames
    return None


def _column(table: Table, name: str, rows: Block) -> Block:
    try:
        return rows._replace(columns={name: column_values(table, name)})
    except TundishError as error:
        return rows._replace(columns={name: np.full(len(table), np.nan)}, damage=str(error))


def read_plain(
    path: Path, quantity: str | None = None, decimal: str | None = None, along: str | None = None
) -> list[Block]:
    """The `quantity` helps to find the header. With it, only that column and `along` are read."""
    more = [along] if along else []
    if along and along.casefold() in _AXES:  # the other two tell a line from a mesh
        more += [axis for axis in _AXES if axis not in (along.casefold(), (quantity or "").casefold())]
    table = read_table(path, [quantity] if quantity else None, optional=more, decimal=decimal, keep="all")
    names = {" ".join(name.casefold().replace("_", " ").split()): name for name in table.names}
    numeric = {folded: name for folded, name in names.items() if table.kind(name) == "numeric"}
    labels = {kind: table.numbers(numeric[n], gaps=True) for n, kind in _LABELS.items() if n in numeric}
    frames = np.arange(len(table))
    counters = [table.cells(names[name]) for name in _COUNTERS if name in names]
    places: list[str] = []
    if any(len(set(column)) > 1 for column in labels.values()):
        frames = _ranks(counters, len(table))
    elif (counters or not along) and (found := _places(table, counters)):
        places, frames = found
    clock = next((numeric[name] for name in CLOCKS if name in numeric), None)
    rows = Block({}, labels, frame=frames, time=table.numbers(clock, gaps=True) if clock else np.nan)
    if quantity:
        wanted = [quantity, *filter(table.__contains__, more)]
    elif not (wanted := [name for name in table.names if table.kind(name) in ("numeric", "mixed")]):
        raise TundishError(f"{path} has no column of numbers under the names {', '.join(table.names)}.")
    blocks = [_column(table, name, rows) for name in wanted]
    if not 0 < len(set(places)) <= _MOST_PLACES:
        return blocks
    at = np.array(places)
    return [
        block.rows(at == place)._replace(place=place) for place in dict.fromkeys(places) for block in blocks
    ]
