"""Values between sites, from a cubic spline through the nearest few."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from tundish.meshes.mesh import Mesh
from tundish.meshes.neighbours import Rings, beside_long_cells

NEIGHBOURS = {2: 12, 3: 20}  # by the number of axes: about those of the quadratic cells around a place
AT_ONCE = 4096
RIDGE = 1e-9  # for sites that coincide, or that lie in one plane


class Stencils(NamedTuple):
    sites: np.ndarray  # place, neighbour
    weights: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Kept within the neighbours' range, since a spline overshoots at a step."""
        near = values[self.sites]
        return (near * self.weights).sum(axis=1).clip(near.min(axis=1), near.max(axis=1))


def _weights(around: np.ndarray) -> np.ndarray:
    """For the value at the origin, from place by neighbour by axis."""
    count, axes = around.shape[1:]
    around = around / np.abs(around).max(axis=(1, 2), keepdims=True).clip(1e-300)
    squares = (around**2).sum(axis=2)
    between = (squares[:, :, None] + squares[:, None] - 2 * around @ around.transpose(0, 2, 1)).clip(0)
    system = np.zeros((len(around), count + axes + 1, count + axes + 1))
    system[:, :count, :count] = between * np.sqrt(between)
    system[:, :count, count] = system[:, count, :count] = 1
    system[:, :count, count + 1 :], system[:, count + 1 :, :count] = around, around.transpose(0, 2, 1)
    system += np.diag(np.r_[np.full(count, RIDGE), 0, np.full(axes, -RIDGE)])
    wanted = np.zeros((*system.shape[:2], 1))
    wanted[:, :count, 0], wanted[:, count] = squares * np.sqrt(squares), 1
    return np.linalg.solve(system, wanted)[:, :count, 0]


def tree_of(points: np.ndarray) -> KDTree:
    return KDTree(points, balanced_tree=False, compact_nodes=False)


def stencils(mesh: Mesh, places: np.ndarray) -> Stencils:
    sites, welded = mesh.sites, mesh.welded()
    is_whole = welded is mesh or mesh.on_cells
    used = (
        np.arange(len(sites)) if is_whole else np.unique(np.concatenate([*welded.cells.values()], axis=None))
    )
    count, mesh = min(NEIGHBOURS[sites.shape[1]], len(used)), welded
    nearest = used[tree_of(sites[used]).query(places, range(1, count + 1))[1]].astype(np.int32)
    is_long, weights = beside_long_cells(mesh, nearest[:, 0]), np.empty(nearest.shape)
    for rows in _in_parts(~is_long):
        weights[rows] = _weights(sites[nearest[rows]] - places[rows, None])
    if is_long.any():
        rings = Rings(mesh)
        for rows in _in_parts(is_long):
            nearest[rows], offsets = rings.around(nearest[rows, 0], places[rows], count)
            weights[rows] = _weights(offsets)
    return Stencils(nearest, weights)


def _in_parts(chosen: np.ndarray) -> list[np.ndarray]:
    rows = np.flatnonzero(chosen)
    return [rows[start : start + AT_ONCE] for start in range(0, len(rows), AT_ONCE)]
