"""The kinds of cell, by meshlane's names and in VTK's order of nodes, and how they are cut into simplices."""

from collections.abc import Iterator, Mapping
from math import factorial

import numpy as np

Cells = Mapping[str, np.ndarray]  # by kind: cell, node
CHUNK = 2**16  # simplices that are worked on at once, which bounds the memory

_TETRA = [(0, 1, 2), (0, 1, 3), (1, 2, 3), (0, 2, 3)]
_BRICK = [(0, 1, 2, 3), (4, 5, 6, 7), (0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7)]
_WEDGE = [(0, 1, 2), (3, 4, 5), (0, 1, 4, 3), (1, 2, 5, 4), (2, 0, 3, 5)]
_PYRAMID = [(0, 1, 2, 3), (0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)]
# The corners of each side.
SIDES: dict[str, list] = {
    "triangle": [(0, 1), (1, 2), (2, 0)],
    "quad": [(0, 1), (1, 2), (2, 3), (3, 0)],
    "tetra": _TETRA,
    "hexahedron": _BRICK,
    "wedge": _WEDGE,
    "pyramid": _PYRAMID,
}
# The edges in the order of their middle nodes, which follow the corners.
_EDGES = {
    "triangle": "01 12 20",
    "quad": "01 12 23 30",
    "tetra": "01 12 20 03 13 23",
    "hexahedron": "01 12 23 30 45 56 67 74 04 15 26 37",
    "wedge": "01 12 20 34 45 53 03 14 25",
    "pyramid": "01 12 23 30 04 14 24 34",
}
_QUADRATIC = {
    "triangle": [6],
    "quad": [8, 9],
    "tetra": [10],
    "hexahedron": [20, 27],
    "wedge": [15, 18],
    "pyramid": [13],
}
KNOWN = (*SIDES, *(f"{kind}{nodes}" for kind, counts in _QUADRATIC.items() for nodes in counts))
# By its corners and its nodes, a line or a polygon as simplices.
_PIECES = {
    (2, 2): [(0, 1)],
    (2, 3): [(0, 2), (2, 1)],
    (3, 3): [(0, 1, 2)],
    (3, 6): [(0, 3, 5), (1, 4, 3), (2, 5, 4), (3, 4, 5)],
    (4, 4): [(0, 1, 2), (0, 2, 3)],
    (4, 8): [(0, 4, 7), (1, 5, 4), (2, 6, 5), (3, 7, 6), (4, 5, 6), (4, 6, 7)],
    (4, 9): [(0, 4, 7), (1, 5, 4), (2, 6, 5), (3, 7, 6), (4, 5, 8), (5, 6, 8), (6, 7, 8), (7, 4, 8)],
}


def family(kind: str) -> str:
    return kind.rstrip("0123456789")


def dimension_of(kind: str) -> int:
    return len(SIDES[family(kind)][0]) // 3 + 2


def corner_count(kind: str) -> int:
    return 1 + max(map(max, SIDES[family(kind)]))


def _side_nodes(kind: str, side: tuple[int, ...]) -> list[int]:
    """Its corners, then any middle nodes."""
    if kind in SIDES:
        return list(side)
    edges = [{*map(int, edge)} for edge in _EDGES[family(kind)].split()]
    pairs = list(zip(side, side[1:] + side[:1], strict=True))[: 1 if len(side) == 2 else None]
    return [*side, *(corner_count(kind) + edges.index({*pair}) for pair in pairs)]


def _cut(polygons: np.ndarray, corners: int) -> tuple[np.ndarray, int]:
    """The simplices, and how many each polygon gave."""
    pieces = np.array(_PIECES[corners, polygons.shape[1]])
    return polygons[:, pieces].reshape(-1, pieces.shape[1]), len(pieces)


def row_labels(rows: np.ndarray) -> np.ndarray:
    """Equal for rows that hold the same nodes in any order. A sum of scrambled numbers spares a sort."""
    scramble = np.random.default_rng(0).integers(2**63, size=int(rows.max(initial=0)) + 1, dtype=np.uint64)
    return sum((scramble[column] for column in rows.T), np.zeros(len(rows), np.uint64))


def _numbered(cells: Cells) -> Iterator[tuple[str, np.ndarray, int]]:
    first = 0
    for kind, nodes in cells.items():
        yield kind, nodes, first
        first += len(nodes)


def _whole(simplices: list[np.ndarray], owners: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Without those that name a node twice, as the sides of a collapsed brick do."""
    nodes = np.concatenate(simplices)
    kept = np.diff(np.sort(nodes, axis=1), axis=1).all(axis=1)
    return nodes[kept], np.concatenate(owners)[kept]


def outer_sides(cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """The sides that only one cell has, as simplices; and the cell of each."""
    sides = [
        (kind, own, first, side) for kind, own, first in _numbered(cells) for side in SIDES[family(kind)]
    ]
    labels = [row_labels(nodes[:, side]) for _, nodes, _, side in sides]
    values, counts = np.unique(np.concatenate(labels), return_counts=True)
    single, simplices, owners = values[counts == 1], [], []
    for (kind, nodes, first, side), own in zip(sides, labels, strict=True):
        outer = np.flatnonzero(np.isin(own, single))
        pieces, each = _cut(nodes[outer][:, _side_nodes(kind, side)], len(side))
        simplices.append(pieces)
        owners.append((first + outer).repeat(each))
    return _whole(simplices, owners)


def triangles_of(cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """What can be seen of them, and the cell of each triangle."""
    if dimension_of(next(iter(cells))) == 3:
        return outer_sides(cells)
    cut = [(*_cut(nodes, corner_count(kind)), len(nodes), first) for kind, nodes, first in _numbered(cells)]
    owners = [(first + np.arange(count)).repeat(each) for _, each, count, first in cut]
    return _whole([pieces for pieces, *_ in cut], owners)


def simplex_sizes(corners: np.ndarray) -> np.ndarray:
    """Lengths, areas or volumes, from simplex by corner by axis. A point counts as 1."""
    edges = corners[:, 1:] - corners[:, :1]
    return np.sqrt(np.linalg.det(edges @ edges.transpose(0, 2, 1)).clip(0)) / factorial(edges.shape[1])


def cell_sizes(points: np.ndarray, cells: Cells) -> np.ndarray:
    """Areas or volumes, with straight edges: those of the cones from the first corner to the far sides."""
    found = []
    for kind, nodes in cells.items():
        far = (np.array([side]) for side in SIDES[family(kind)] if 0 not in side)
        cones = [[0, *piece] for side in far for piece in _cut(side, side.size)[0]]
        for start in range(0, len(nodes), CHUNK):
            found.append(sum(simplex_sizes(points[nodes[start : start + CHUNK, cone]]) for cone in cones))
    return np.concatenate(found)
