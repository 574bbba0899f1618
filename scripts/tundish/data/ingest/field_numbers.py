"""The features of each run's field, read off the run's own mesh."""

from collections.abc import Mapping, Sequence

import numpy as np

from tundish.data.features import Feature
from tundish.data.field_features import ABOVE, AT, BELOW
from tundish.data.snapshots import Shelved
from tundish.errors import TundishError
from tundish.meshes.cells import CHUNK
from tundish.meshes.common_mesh import CommonMesh
from tundish.meshes.interpolation import stencils
from tundish.meshes.mesh import AXES, Mesh, Snapshot

BESIDE = 0.05  # of a cell's size


class _Meshing:
    """Bare points need cells. Those of one run serve the next, if it is only moved."""

    def __init__(self) -> None:
        self.known: CommonMesh | None = None
        self.last: tuple[Mesh, np.ndarray] | None = None

    def with_cells(self, mesh: Mesh) -> Mesh:
        if not (self.known and self.known.is_moved(mesh)):
            self.known = CommonMesh(mesh)
        return self.known.mesh.moved_to(mesh.nodes)

    def shares(self, mesh: Mesh) -> np.ndarray:
        if not (
            self.last and mesh.has_cells_of(self.last[0]) and np.array_equal(mesh.nodes, self.last[0].nodes)
        ):
            self.last = mesh, self.with_cells(mesh).shares()
        return self.last[1]


def _holds(mesh: Mesh, place: np.ndarray) -> bool:
    """Whether the place is in some cell's box, or a little outside, as it is on a curved edge."""
    for cells in mesh.cells.values() or [np.arange(len(mesh.nodes))[None]]:
        for start in range(0, len(cells), CHUNK):
            nodes = mesh.nodes[cells[start : start + CHUNK]]
            low, high = nodes.min(axis=1), nodes.max(axis=1)
            slack = BESIDE * (high - low).max(axis=1, keepdims=True)
            if ((low - slack <= place) & (place <= high + slack)).all(axis=1).any():
                return True
    return False


def _feature(name: str, feature: Feature, snapshot: Snapshot, meshing: _Meshing) -> float:
    (mesh, values), (kind, _, axis) = snapshot, feature.kind.partition("_")
    axes = mesh.nodes.shape[1]
    place = feature.place[:2] if axes == 2 and feature.place[2:] == (0,) else feature.place
    if (kind == AT and len(place) != axes) or (axis and axis not in mesh.axes):
        raise TundishError(f"{name} does not suit {feature.curve}, whose points have {', '.join(mesh.axes)}.")
    if kind == AT:
        mesh, at = meshing.with_cells(mesh), np.array([place])
        return float(stencils(mesh, at)(values)[0]) if _holds(mesh, at) else np.nan
    if axis:
        return float(mesh.sites[values.argmax() if kind == "argmax" else values.argmin(), AXES.index(axis)])
    if kind in ("max", "min"):
        return float(values.max() if kind == "max" else values.min())
    counted = {ABOVE: values > feature.number, BELOW: values < feature.number}.get(kind, values)
    if counted.dtype == bool and counted.all():  # exactly
        return 1.0
    return float(meshing.shares(mesh) @ counted)


def field_numbers(
    field: str, runs: Sequence[object], features: Mapping[str, Feature]
) -> dict[str, np.ndarray]:
    """By run: the field's features, and under its own name what turns out to be one number. NaN for none."""
    own = {name: feature for name, feature in features.items() if feature.curve == field}
    found, meshing = {name: np.full(len(runs), np.nan) for name in (*own, field)}, _Meshing()
    for k, shelved in enumerate(runs):
        if not isinstance(shelved, Shelved):
            continue
        if (snapshot := shelved()).is_number:
            for name in own:
                raise TundishError(f"{name} needs a field, and {field} is one number in each run.")
            found[field][k] = snapshot.values[0]
        for name, feature in own.items():
            found[name][k] = _feature(name, feature, snapshot, meshing)
    return found
