"""A mesh, and one run's field on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from tundish.common.limits import MAX_NODES
from tundish.errors import TundishError
from tundish.meshes.cells import KNOWN, Cells, cell_sizes, corner_count, dimension_of, triangles_of

AXES = "xyz"


@dataclass(frozen=True, eq=False)
class Mesh:
    """Its sites are where the values lie: the nodes or, with `on_cells`, the middles of the cells."""

    nodes: np.ndarray  # node, axis
    cells: dict[str, np.ndarray] = field(default_factory=dict)  # all of one dimension. None for bare points
    on_cells: bool = False
    guessed: bool = False  # the cells were laid between bare points

    @property
    def axes(self) -> list[str]:
        return list(AXES[: self.nodes.shape[1]])

    @property
    def dimension(self) -> int:
        """Of the cells. A shell has 2, on three axes."""
        return dimension_of(next(iter(self.cells))) if self.cells else 0

    def moved_to(self, nodes: np.ndarray) -> "Mesh":
        return replace(self, nodes=nodes)

    def welded(self) -> "Mesh":
        """If each cell has nodes of its own, the same with those that coincide shared."""
        if sum(own.size for own in self.cells.values()) != len(self.nodes):
            return self
        _, first, same = np.unique(self.nodes, return_index=True, return_inverse=True, axis=0)
        return replace(self, cells={kind: first[same.ravel()][own] for kind, own in self.cells.items()})

    @property
    def sites(self) -> np.ndarray:
        if not self.on_cells:
            return self.nodes
        corners = (own[:, : corner_count(kind)].T for kind, own in self.cells.items())
        return np.concatenate([sum(self.nodes[column] for column in own) / len(own) for own in corners])

    def _onto_nodes(self, by_cell: np.ndarray) -> np.ndarray:
        """Each cell's amount, shared evenly among its nodes."""
        total, first = np.zeros(len(self.nodes)), 0
        for own in self.cells.values():
            share, first = by_cell[first : first + len(own)] / own.shape[1], first + len(own)
            total += sum(np.bincount(column, share, len(total)) for column in own.T)
        return total

    def shares(self) -> np.ndarray:
        """By site, its share of the area or the volume."""
        sizes = cell_sizes(self.nodes, self.cells) if self.cells else np.zeros(0)
        if not sizes.any():
            return np.full(len(self.sites), 1 / len(self.sites))
        return (sizes if self.on_cells else self._onto_nodes(sizes)) / sizes.sum()

    def surface(self) -> tuple[np.ndarray, np.ndarray]:
        """The triangles that can be seen, and by node the site that colours it."""
        triangles, owners = triangles_of(self.cells) if self.cells else (np.empty((0, 3), int), np.empty(0))
        site = np.zeros(len(self.nodes), int) if self.on_cells else np.arange(len(self.nodes))
        if self.on_cells:
            site[triangles] = owners[:, None]
        return triangles, site

    def has_cells_of(self, other: "Mesh") -> bool:
        """Bare points have those of any mesh with as many nodes."""
        if (self.nodes.shape, self.on_cells) != (other.nodes.shape, other.on_cells):
            return False
        return not self.cells or (
            self.cells.keys() == other.cells.keys()
            and all(np.array_equal(own, other.cells[kind]) for kind, own in self.cells.items())
        )

    def as_arrays(self) -> dict[str, np.ndarray]:
        return {"nodes": self.nodes, "flags": np.array([self.on_cells, self.guessed]), **self.cells}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Mesh":
        cells = {kind: own for kind, own in arrays.items() if kind in KNOWN}
        return cls(arrays["nodes"], cells, *map(bool, arrays["flags"]))


class Snapshot(NamedTuple):
    """One run's field. What was asked for as one may turn out to be a single number, with no nodes."""

    mesh: Mesh
    values: np.ndarray  # by site

    @classmethod
    def of_number(cls, value: float) -> "Snapshot":
        return cls(Mesh(np.empty((0, 2))), np.array([value]))

    @property
    def is_number(self) -> bool:
        return not len(self.mesh.nodes)

    def __str__(self) -> str:
        where = "cells" if self.mesh.on_cells else "nodes"
        span = f"{self.values.min():.6g} to {self.values.max():.6g}"
        return f"a field on {len(self.values):,} {where}, from {span}"


def refuse_too_many(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise TundishError(f"it has {nodes:,} nodes, and a field takes at most {MAX_NODES:,}.")


def snapshot_of(nodes: np.ndarray, cells: Cells, values: np.ndarray, on_cells: bool = False) -> Snapshot:
    """Checked, and flat if z is 0 throughout. Errors are worded to follow the name of the source."""
    refuse_too_many(len(nodes))
    nodes, values = np.asarray(nodes, float), np.asarray(values, float)
    if not np.isfinite(nodes).all():
        raise TundishError("a coordinate is not a finite number.")
    if not (sound := np.abs(values) < np.finfo(np.float32).max).all():
        raise TundishError(
            f"{(~sound).sum():,} of its {len(values):,} values are not finite numbers. The solver may have "
            "diverged."
        )
    if len(values) < 2:
        raise TundishError("it has only one value, which makes no field.")
    flat = nodes.shape[1] == 3 and not nodes[:, 2].any()
    kept = {kind: own.astype(np.int32) for kind, own in cells.items() if len(own)}
    return Snapshot(Mesh(np.ascontiguousarray(nodes[:, :2] if flat else nodes), kept, on_cells), values)


def highest(cells: Cells) -> dict[str, np.ndarray]:
    """The solids or, without any, the surfaces. Meshers add the lines and faces of the outline."""
    known = {kind: own for kind, own in cells.items() if kind in KNOWN and len(own)}
    most = max(map(dimension_of, known), default=0)
    return {kind: own for kind, own in known.items() if dimension_of(kind) == most}
