"""Runs' fields on one mesh: as they are if theirs is the same or only moved, and otherwise mapped onto it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tundish.errors import TundishError
from tundish.meshes.bare_points import guesses
from tundish.meshes.interpolation import stencils, tree_of
from tundish.meshes.mesh import Mesh, Snapshot
from tundish.meshes.morphing import Morphing
from tundish.meshes.outline import Outline

PROBES = 500  # nodes, whose neighbours show whether bare points kept their order
STRETCH = 4.0  # how much farther than its nearest a neighbour may have gone


class OtherTopology(TundishError):
    """Its text says what the part is."""


class Mapped(NamedTuple):
    nodes: np.ndarray  # of the common mesh, in this run's part
    values: np.ndarray


def _order(points: np.ndarray) -> np.ndarray:
    return np.lexsort(points.T)


class CommonMesh:
    def __init__(self, mesh: Mesh) -> None:
        self.given = mesh

    @cached_property
    def mesh(self) -> Mesh:
        """With cells, unless its points lie on a line."""
        return next(guesses(self.given))

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.mesh)

    @cached_property
    def _morphing(self) -> Morphing:
        return Morphing(self.outline)

    @cached_property
    def _neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        nodes = self.given.nodes
        probes = np.arange(0, len(nodes), len(nodes) // PROBES + 1)
        return probes, tree_of(nodes).query(nodes[probes], [2])[1][:, 0]

    def is_moved(self, other: Mesh) -> bool:
        """Whether the other is this one, node for node. Bare points are, if neighbours stay neighbours."""
        if not other.has_cells_of(self.given):
            return False
        if other.cells or np.array_equal(other.nodes, self.given.nodes):
            return True
        probes, beside = self._neighbours
        spacing = tree_of(other.nodes).query(other.nodes[probes], [min(5, len(other.nodes))])[0][:, 0]
        gaps = np.linalg.norm(other.nodes[probes] - other.nodes[beside], axis=1)
        return bool(np.mean(gaps <= STRETCH * spacing) > 0.95)

    def reordered(self, snapshot: Snapshot) -> Mapped | None:
        """If it has the same sites, in any order."""
        ours, theirs = self.given.sites, snapshot.mesh.sites
        if ours.shape != theirs.shape or not np.array_equal(np.sort(ours[:, 0]), np.sort(theirs[:, 0])):
            return None
        positions = _order(theirs)[np.argsort(_order(ours))]
        return (
            Mapped(self.given.nodes, snapshot.values[positions])
            if (theirs[positions] == ours).all()
            else None
        )

    def _in_box_of(self, other: Mesh) -> np.ndarray:
        ours, theirs = self.mesh.nodes, other.nodes
        shares = (ours - ours.min(axis=0)) / np.ptp(ours, axis=0).clip(1e-300)
        return theirs.min(axis=0) + shares * np.ptp(theirs, axis=0)

    def _alike(self, other: Mesh) -> tuple[Outline, bool]:
        """Its outline, with cells that give it our topology if any do; and whether they do."""
        if other.nodes.shape[1] != self.mesh.nodes.shape[1]:
            raise OtherTopology(f"a part on {other.nodes.shape[1]} axes")
        first = None
        for outline in map(Outline, guesses(other)):
            if not (outline.mesh.cells and self.mesh.cells):
                return outline, False
            if outline.topology == self.outline.topology:
                return outline, True
            first = first or outline
        assert first
        if any(own.guessed and own.dimension == 3 for own in (first.mesh, self.mesh)):
            return first, False  # tetrahedra between bare points prove no hole
        raise OtherTopology(str(first.topology))

    def mapped(self, snapshot: Snapshot, setting: np.ndarray | None = None) -> Mapped:
        """By its `setting` less ours, the runs before it foretell where its holes and corners are."""
        if found := self.reordered(snapshot):
            return found
        outline, is_alike = self._alike(snapshot.mesh)
        nodes = (
            self._morphing.onto(outline, np.empty(0) if setting is None else setting) if is_alike else None
        )
        nodes = self._in_box_of(snapshot.mesh) if nodes is None else nodes
        return Mapped(
            nodes,
            stencils(
                outline.mesh if outline.mesh.guessed else snapshot.mesh, self.mesh.moved_to(nodes).sites
            )(snapshot.values),
        )
