"""From an output file to a field. Errors are worded to follow the file's name."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from tundish.common.limits import MAX_NODES
from tundish.config.keys.solver import Response
from tundish.errors import TundishError
from tundish.meshes.cells import Cells
from tundish.meshes.mesh import Snapshot, highest, snapshot_of
from tundish.readers.table import read_table
from tundish.runs.output.blocks import Block
from tundish.runs.output.plain_output import CLOCKS, column_values
from tundish.runs.output.vtu import Grid
from tundish.runs.solver.curves import other_quantity, positions
from tundish.runs.solver.reduction import frames_at, rows_of
from tundish.runs.solver.selection import select

# As they are typed, and as ParaView, Fluent, ANSYS and Abaqus write them.
COORDINATES = (
    ("x", "y", "z"),
    ("Points:0", "Points:1", "Points:2"),
    ("Points_0", "Points_1", "Points_2"),
    ("x-coordinate", "y-coordinate", "z-coordinate"),
    ("X Location", "Y Location", "Z Location"),
    ("COOR1", "COOR2", "COOR3"),
)
_NO_COORDINATES = (
    "it has no coordinates x and y. Give them those names. Only a response under `solver` can name others, "
    "as in `over: [r, z]`."
)


def _spellings(response: Response) -> Sequence[Sequence[str]]:
    return [response.over] if isinstance(response.over, list) else COORDINATES


def _coordinates(response: Response, present: Collection[str]) -> list[str]:
    for names in _spellings(response):
        if all(name in present for name in (names if isinstance(response.over, list) else names[:2])):
            return [name for name in names if name in present]
    raise TundishError(_NO_COORDINATES)


def _one_frame(picked: Sequence[Block], response: Response) -> tuple[np.ndarray, np.ndarray]:
    """Which of the rows that have a value are the last frame's, and the field there."""
    rows = rows_of(picked)
    if not len(rows.values):
        raise TundishError(f"{response.quantity} has no value.")
    weights = {rows.frames.max(): 1.0} if response.time is None else frames_at(response.time, rows, picked)
    is_envelope = response.time is None and response.reduction != "last" and response.frames == "all"
    frames = np.unique(rows.frames) if is_envelope else list(weights)
    each = [rows.values[rows.frames == frame] for frame in frames]
    if len({*map(len, each)}) > 1:
        raise TundishError(f"its frames give {response.quantity} at different places. Choose one by `time`.")
    if is_envelope:
        values = (np.max if response.reduction == "max" else np.min)(each, axis=0)
    else:
        values = np.array([*weights.values()]) @ each
    return rows.frames == frames[-1], values * response.scale


def _by_row(picked: Sequence[Block], columns: Sequence[np.ndarray]) -> np.ndarray:
    """Of the rows that have a value, as `rows_of` has them."""
    return np.concatenate(columns)[
        ~np.isnan(np.concatenate([next(iter(b.columns.values())) for b in picked]))
    ]


def bare_snapshot(points: np.ndarray, values: np.ndarray) -> Snapshot:
    if len(points) > 2 and 2 * len(np.unique(points, axis=0)) <= len(points) and len({*values}) > 1:
        raise TundishError(
            "each place comes several times, as if in several runs or times. Keep one, or tell them apart."
        )
    return snapshot_of(points, {}, values)


def on_mesh(blocks: Sequence[Block], response: Response, nodes: Block, elements: Cells) -> Snapshot:
    """By the labels of the nodes. Only those with a value are kept, and the elements that have no others."""
    picked = select(blocks, response)
    if not all("node" in block.labels and "element" not in block.labels for block in picked):
        raise TundishError(f"{response.quantity} is not given by node. Read it from the .frd file.")
    last, values = _one_frame(picked, response)
    labels = _by_row(picked, [block.labels["node"] for block in picked])[last].astype(int)
    known = nodes.labels["node"].astype(int)
    row, number = np.full((2, max(known.max(initial=0), labels.max()) + 1), -1, np.int32)
    row[known], number[labels] = np.arange(len(known)), np.arange(len(labels))
    if (row[labels] < 0).any() or any(own.max() >= len(row) for own in elements.values()):
        raise TundishError("it names nodes that its mesh lacks.")
    cells = {kind: number[own] for kind, own in elements.items()}
    cells = highest({kind: own[own.min(axis=1) >= 0] for kind, own in cells.items()})
    return snapshot_of(np.column_stack([*nodes.columns.values()])[row[labels]], cells, values)


def on_grid(grid: Grid, response: Response) -> Snapshot:
    (block,) = select(grid.blocks, response)
    values = block.columns[response.quantity] * response.scale
    return snapshot_of(grid.nodes, grid.cells, values, "element" in block.labels)


def at_coordinates(blocks: Sequence[Block], response: Response) -> Snapshot:
    """Of a report that has the coordinates among its quantities."""
    picked, found = select(blocks, response), {}
    for name in (name for names in _spellings(response) for name in names):
        with suppress(TundishError):
            found[name] = other_quantity(blocks, name)
    last, values = _one_frame(picked, response)
    axes = ([positions(block, found[name]) for block in picked] for name in _coordinates(response, found))
    return bare_snapshot(np.column_stack([_by_row(picked, own)[last] for own in axes]), values)


def in_table(path: Path, response: Response) -> Snapshot:
    """A row for each point, or for each point and time."""
    optional = [*(name for names in _spellings(response) for name in names), *CLOCKS]
    table = read_table(
        path, [response.quantity], optional=optional, decimal=response.decimal, max_rows=MAX_NODES, keep="all"
    )
    clock = next((name for name in CLOCKS if name in table), None)
    times = column_values(table, clock) if clock else np.full(len(table), np.nan)
    column = {response.quantity: column_values(table, response.quantity)}
    picked = [Block(column, frame=np.unique(times, return_inverse=True)[1], time=times)]
    last, values = _one_frame(picked, response)
    axes = (_by_row(picked, [column_values(table, name)]) for name in _coordinates(response, table))  # type: ignore[arg-type]
    return bare_snapshot(np.column_stack([own[last] for own in axes]), values)
