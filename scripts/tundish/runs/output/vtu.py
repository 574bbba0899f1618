"""VTK's .vtu file of an unstructured grid, or its older .vtk, as ParaView and most solvers write it."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tundish.errors import TundishError
from tundish.meshes.cells import KNOWN
from tundish.meshes.mesh import highest
from tundish.runs.output.blocks import Block

VTU = "vtu"
_PLAIN_VECTOR, _TENSOR = ("x", "y", "z"), ("sxx", "syy", "szz", "sxy", "syz", "sxz")
# By the number of components. None is left out: a full tensor repeats three.
_COMPONENTS = {
    3: _PLAIN_VECTOR,
    6: _TENSOR,
    9: ("sxx", "sxy", "sxz", "syx", "syy", "syz", "zx", "zy", "szz"),
}
_LINES = ("vertex", "poly_vertex", "line", "poly_line")


class Grid(NamedTuple):
    nodes: np.ndarray
    cells: dict[str, np.ndarray]
    blocks: list[Block]  # nodes and elements are numbered from 0, as ParaView does


def is_vtu(path: Path) -> bool:
    with path.open("rb") as handle:
        return bool(re.search(rb"<VTKFile|\A# vtk DataFile", handle.read(1000)))


def _blocks(arrays: Mapping[str, np.ndarray], label: str) -> Iterator[Block]:
    for name, array in arrays.items():
        table = np.asarray(array, float).reshape(len(array), -1)
        table = np.where(np.isnan(table), np.inf, table)
        if table.shape[1] == 2:
            table = np.column_stack([table, np.zeros(len(table))])
        parts = _COMPONENTS.get(table.shape[1], range(table.shape[1]))
        names = [name] if table.shape[1] == 1 else [f"{name}.{part}" for part in parts]
        yield Block(dict(zip(names, table.T, strict=True)), {label: np.arange(len(table))})


def read_vtu(path: Path) -> Grid:
    import meshlane

    try:
        grid = (meshlane.vtk if path.suffix.lower() == ".vtk" else meshlane.vtu).read(str(path))
    except Exception as error:  # a damaged file raises whatever its parser meets
        cause = str(error).strip().rstrip(".") or type(error).__name__
        raise TundishError(f"{path} cannot be read as an unstructured grid of VTK's: {cause}.") from None
    kinds = [block.type for block in grid.cells]
    if others := [kind for kind in kinds if kind not in KNOWN and not kind.startswith(_LINES)]:
        raise TundishError(
            f"{path} has cells of the kind {others[0]}, which are not read. ParaView's filter Tetrahedralize "
            "turns them into those that are."
        )
    cells = highest({kind: grid.get_cells_type(kind) for kind in dict.fromkeys(kinds)})
    order = [k for kind in cells for k, own in enumerate(kinds) if own == kind]
    by_cell = {
        name: np.concatenate([parts[k] for k in order]) for name, parts in grid.cell_data.items() if order
    }
    by_cell = {name: own for name, own in by_cell.items() if name not in grid.point_data}
    blocks = [*_blocks(grid.point_data, "node"), *_blocks(by_cell, "element")]
    if not blocks:
        raise TundishError(f"{path} holds only the mesh.")
    return Grid(np.pad(grid.points, [(0, 0), (0, 3 - grid.points.shape[1])]), cells, blocks)
