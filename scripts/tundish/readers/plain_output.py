"""A solver's output as a plain table. Each row is a frame, unless a column names nodes or elements."""

from pathlib import Path

import numpy as np

from tundish.errors import TundishError
from tundish.readers.blocks import Block
from tundish.readers.table import Table, read_table

_LABELS = {
    f"{label}{ending}": label
    for label in ("node", "element")
    for ending in ("", " label", " id", " number", "number")
}
_AXES = ("x", "y", "z")
_CLOCKS = ("time", "step time", "total time", "flow time", "flow-time")
_COUNTERS = (*_CLOCKS, "step", "frame", "increment")


def _values(table: Table, name: str) -> np.ndarray:
    values = table.numbers(name, gaps=True)
    for index in np.flatnonzero(np.isnan(values)):
        if table.cells(name)[index] != "NoValue":
            raise table.gap_error(int(index), name)
    return values


def _column(table: Table, name: str, rows: Block) -> Block:
    try:
        return rows._replace(columns={name: _values(table, name)})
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
    if any(len(set(column)) > 1 for column in labels.values()):
        counters = [table.cells(names[name]) for name in _COUNTERS if name in names]
        ranks: dict[tuple[str, ...], int] = {}
        keys = zip([""] * len(table), *counters, strict=True)
        frames = np.array([ranks.setdefault(key, len(ranks)) for key in keys])
    clock = next((numeric[name] for name in _CLOCKS if name in numeric), None)
    rows = Block({}, labels, frame=frames, time=table.numbers(clock, gaps=True) if clock else np.nan)
    wanted = [quantity, *filter(table.__contains__, more)] if quantity else numeric.values()
    return [_column(table, name, rows) for name in wanted]
