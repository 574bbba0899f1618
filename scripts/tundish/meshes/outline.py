"""A part's outline as faces, edges and corners, and the count of its pieces and holes."""

from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tundish.common.wording import counted
from tundish.meshes.cells import outer_sides, row_labels, simplex_sizes, triangles_of
from tundish.meshes.mesh import Mesh


def linked(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """By item, a label that it shares with all that a chain of these pairs leads to."""
    return connected_components(coo_array((np.ones(len(first), bool), (first, second)), (count, count)))[1]


def _piece_count(*rows: np.ndarray) -> int:
    first = np.concatenate([own[:, :1].repeat(own.shape[1] - 1, axis=1).ravel() for own in rows])
    second = np.concatenate([own[:, 1:].ravel() for own in rows])
    return len(np.unique(linked(max(own.max() for own in rows) + 1, first, second)[first]))


class Topology(NamedTuple):
    dimension: int
    pieces: int
    holes: int
    cavities: int

    def __str__(self) -> str:
        body = f"{'a solid' if self.dimension == 3 else 'a surface'} of {counted(self.pieces, 'piece')}"
        holes = counted(self.holes, "hole") if self.holes > 0 else "no hole"
        return f"{body} with {holes}" + f" and {self.cavities} closed inside it" * bool(self.cavities)


class Patches(NamedTuple):
    """All the faces, all the edges or all the corners."""

    simplices: np.ndarray
    patch: np.ndarray  # by simplex, numbered from 0
    borders: np.ndarray  # pairs of a patch, and one of the next lower dimension that bounds it

    @property
    def total(self) -> int:
        return int(self.patch.max(initial=-1)) + 1


def _ridges(simplices: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every simplex's sides, with the corner opposite each and the simplex. Equal ones lie side by side."""
    corners = simplices.shape[1]
    ridges = np.concatenate([simplices[:, own] for own in combinations(range(corners), corners - 1)])
    order = np.argsort(row_labels(ridges), kind="stable")
    return (
        ridges[order],
        simplices[:, ::-1].T.ravel()[order],
        np.tile(np.arange(len(simplices)), corners)[order],
    )


def _inward(nodes: np.ndarray, ridges: np.ndarray, opposite: np.ndarray) -> np.ndarray:
    """The unit vector from each ridge into its simplex, at right angles to the ridge."""
    away, along = nodes[opposite] - nodes[ridges[:, 0]], nodes[ridges[:, -1]] - nodes[ridges[:, 0]]
    away -= along * ((away * along).sum(axis=1) / (along**2).sum(axis=1).clip(1e-300))[:, None]
    return away / np.linalg.norm(away, axis=1, keepdims=True).clip(1e-300)


def _split(nodes: np.ndarray, simplices: np.ndarray, crease: float) -> list[Patches]:
    """At each bend of more than `crease` degrees; then likewise the ridges between those patches."""
    if simplices.shape[1] == 1 or not len(simplices):
        none = np.empty((0, 2), int)
        lower = _split(nodes, simplices[:, 1:], crease) if simplices.shape[1] > 1 else []
        return [Patches(simplices, np.arange(len(simplices)), none), *lower]
    ridges, opposite, owner = _ridges(simplices)
    _, first, ridge, shared = np.unique(row_labels(ridges), True, True, True)
    pairs, inward = first[shared == 2], _inward(nodes, ridges, opposite)
    smooth = pairs[-(inward[pairs] * inward[pairs + 1]).sum(axis=1) >= np.cos(np.radians(crease)) - 1e-9]
    patch = linked(len(simplices), owner[smooth], owner[smooth + 1])
    is_border = shared != 2
    is_border[shared == 2] = patch[owner[pairs]] != patch[owner[pairs + 1]]
    lower = _split(nodes, ridges[first[is_border]], crease)
    own = is_border[ridge]
    borders = np.column_stack([patch[owner[own]], lower[0].patch[(is_border.cumsum() - 1)[ridge[own]]]])
    return [Patches(simplices, patch, np.unique(borders, axis=0)), *lower]


class Outline:
    def __init__(self, mesh: Mesh) -> None:
        self.mesh, self.nodes = mesh.welded(), mesh.nodes
        self._split: dict[float, list[Patches]] = {}

    @cached_property
    def skin(self) -> np.ndarray:
        """The simplices that settle the shape: a flat part's rim, or the surface of a solid or a shell."""
        return (outer_sides if self.nodes.shape[1] == 2 else triangles_of)(self.mesh.cells)[0]

    @cached_property
    def topology(self) -> Topology:
        """By Euler's formula."""
        is_solid, pieces = self.mesh.dimension == 3, _piece_count(*self.mesh.cells.values())
        triangles = self.skin if self.nodes.shape[1] == 3 else triangles_of(self.mesh.cells)[0]
        edges = len(np.unique(row_labels(_ridges(triangles)[0])))
        euler = len(np.unique(triangles)) - edges + len(triangles)
        if not is_solid:
            return Topology(2, pieces, pieces - euler, 0)
        shells = _piece_count(triangles)
        return Topology(3, pieces, shells - euler // 2, shells - pieces)

    def patches(self, crease: float) -> list[Patches]:
        """From the highest dimension down to the corners."""
        if crease not in self._split:
            self._split[crease] = _split(self.nodes, self.skin, crease)
        return self._split[crease]

    def moments(self, patches: Patches) -> tuple[np.ndarray, np.ndarray]:
        """By patch, the centre and the covariance of its points, however it is meshed."""
        corners = self.nodes[patches.simplices]
        sizes, count = simplex_sizes(corners) + 1e-300, corners.shape[1]
        shares = sizes / np.bincount(patches.patch, sizes)[patches.patch]
        centres, covariances = (np.zeros((patches.total, *corners.shape[2:] * k)) for k in (1, 2))
        np.add.at(centres, patches.patch, shares[:, None] * corners.mean(axis=1))
        corners = corners - centres[patches.patch, None]
        spanning = np.concatenate([corners, corners.sum(axis=1, keepdims=True)], axis=1)
        squares = spanning.transpose(0, 2, 1) @ spanning / (count * (count + 1))
        np.add.at(covariances, patches.patch, shares[:, None, None] * squares)
        return centres, covariances
