"""Cells for points that came without any: Delaunay's, but for those that span a hole or a notch."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial import Delaunay, QhullError

from tundish.meshes.cells import CHUNK
from tundish.meshes.interpolation import NEIGHBOURS, tree_of
from tundish.meshes.mesh import Mesh
from tundish.meshes.outline import linked

# An empty circle of so many times the spacing of the points on it is a void. The usual guess comes first.
VOIDS = (2.0, 1.5, 3.0, 1.2, 5.0)
USUAL_WIDTH = 0.7  # of three cells in four, in a mesh
BESIDE_A_VOID = 1.0  # the same, for the cells that a void takes with it


def _radii(corners: np.ndarray) -> np.ndarray:
    """Of the spheres through each simplex's corners. A flat one gets the least."""
    edges = corners[:, 1:] - corners[:, :1]
    gram = edges @ edges.transpose(0, 2, 1)
    squares = np.diagonal(gram, axis1=1, axis2=2)
    ridge = 1e-12 * squares.max(axis=1)[:, None, None] * np.eye(edges.shape[1])
    return np.sqrt((np.linalg.solve(gram + ridge, squares[..., None])[..., 0] * squares).sum(axis=1)) / 2


def _flattened(points: np.ndarray) -> np.ndarray:
    """On the axes that they span."""
    centred = points - points.mean(axis=0)
    sizes, axes = np.linalg.eigh(centred.T @ centred)
    return centred if (is_real := sizes > 1e-10 * sizes.max()).all() else centred @ axes[:, is_real]


def guesses(mesh: Mesh) -> Iterator[Mesh]:
    """The mesh itself if it has cells, or if its points lie on a line."""
    points = mesh.nodes if mesh.cells else _flattened(mesh.nodes)
    try:
        whole = None if mesh.cells or points.shape[1] < 2 else Delaunay(points)
    except QhullError:
        whole = None
    if whole is None:
        yield mesh
        return
    cells, axes = whole.simplices, points.shape[1]
    radii = np.concatenate([_radii(points[cells[k : k + CHUNK]]) for k in range(0, len(cells), CHUNK)])
    # In a mesh of long cells, the nearest points say too little of the spacing, and its least cell says more.
    least = np.full(len(points), np.inf)
    np.minimum.at(least, cells, radii[:, None])
    near = tree_of(points).query(points, [min(NEIGHBOURS[axes] // 2, len(points))])[0][:, 0]
    widths = radii / np.maximum(near / 1.5, 1.5 * least)[cells].mean(axis=1)
    widths /= max(
        np.quantile(widths, 0.75) / USUAL_WIDTH, 1
    )  # points at random leave wider gaps than a mesh's
    is_wide = np.append(widths > BESIDE_A_VOID, False)  # the last stands for the outside
    cell, side = np.nonzero(is_wide[:-1, None] & is_wide[whole.neighbors])
    region = linked(len(cells), cell, whole.neighbors[cell, side])
    for void in VOIDS:
        kept = cells[~np.isin(region, region[widths > void])]
        piece = linked(len(points), kept[:, :1].repeat(axes), kept[:, 1:].ravel())[kept[:, 0]]
        kept = kept[np.bincount(piece)[piece] > NEIGHBOURS[axes]]  # crumbs, where points lie at random
        kind = "triangle" if axes == 2 else "tetra"
        yield replace(mesh, cells={kind: kept if len(kept) else cells}, guessed=True)
