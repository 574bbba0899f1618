"""The sites around a place where cells are long and thin, as at a wall. The nearest there lie on one line."""

import numpy as np
from scipy.sparse import csr_array

from tundish.meshes.cells import corner_count
from tundish.meshes.mesh import Mesh

LONG = 3.0  # a cell's longest diagonal or edge, over its shortest


def beside_long_cells(mesh: Mesh, sites: np.ndarray) -> np.ndarray:
    """Whether each of these sites is in such a cell. One cell speaks for a node."""
    found, first = np.zeros(len(sites), bool), 0
    for kind, nodes in mesh.cells.items():
        cell, first = sites - first, first + len(nodes)
        if not mesh.on_cells:
            of_node = np.full(len(mesh.nodes), -1)
            of_node[nodes] = np.arange(len(nodes))[:, None]
            cell = of_node[sites]
        own = (cell >= 0) & (cell < len(nodes))
        corners, ends = (
            mesh.nodes[nodes[cell[own], : corner_count(kind)]],
            np.triu_indices(corner_count(kind), 1),
        )
        squares = np.array(
            [((corners[:, a] - corners[:, b]) ** 2).sum(axis=1) for a, b in zip(*ends, strict=True)]
        )
        found[own] |= squares.max(axis=0) > LONG**2 * squares.min(axis=0)
    return found


class Rings:
    """Sites by how they share cells."""

    def __init__(self, mesh: Mesh) -> None:
        counts = np.concatenate([np.full(len(own), own.shape[1]) for own in mesh.cells.values()])
        nodes = np.concatenate([own.ravel() for own in mesh.cells.values()])
        by_cell = csr_array(
            (np.ones(len(nodes), bool), nodes, np.r_[0, counts.cumsum()]), (len(counts), len(mesh.nodes))
        )
        self.out, self.back = (by_cell, by_cell.T.tocsr())[:: 1 if mesh.on_cells else -1]
        self.sites, self.is_shell = mesh.sites, mesh.dimension < len(mesh.axes)

    def _stretches(self, ring: csr_array) -> np.ndarray:
        """For each row, the linear map that makes its sites as wide one way as another."""
        owner, counts = np.arange(ring.shape[0]).repeat(np.diff(ring.indptr)), np.diff(ring.indptr)
        points = self.sites[ring.indices]
        centred = points - (np.add.reduceat(points, ring.indptr[:-1]) / counts[:, None])[owner]
        sizes, axes = np.linalg.eigh(
            np.add.reduceat(centred[:, :, None] * centred[:, None], ring.indptr[:-1])
        )
        sizes[:, 0] = sizes[:, -1] if self.is_shell else sizes[:, 0]
        return axes / np.sqrt(np.maximum(sizes, 1e-14 * sizes[:, -1:]) + 1e-300)[:, None]

    def around(self, nearest: np.ndarray, places: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """So many sites within two cells of the nearest, and their offsets from the place under that map."""
        ring = self.out[nearest] @ self.back
        stretches, wider = self._stretches(ring), ring @ self.out @ self.back
        counts = np.diff(wider.indptr)
        owner = np.arange(len(places)).repeat(counts)
        offsets = np.einsum("ki,kij->kj", self.sites[wider.indices] - places[owner], stretches[owner])
        order = np.lexsort([(offsets**2).sum(axis=1), owner])
        chosen = order[wider.indptr[:-1, None] + np.arange(count) % counts[:, None]]
        return wider.indices[chosen], offsets[chosen]
