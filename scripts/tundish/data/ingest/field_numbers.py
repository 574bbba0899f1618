"""The features of each run's field, read off the run's own mesh."""

from collections.abc import Mapping, Sequence

import numpy as np

from tundish.data.features import Feature
from tundish.data.field_features import ABOVE, AT, BELOW
from tundish.data.snapshots import Shelved
from tundish.errors import TundishError
from tundish.meshes.common_mesh import CommonMesh
from tundish.meshes.interpolation import stencils
from tundish.meshes.mesh import AXES, Mesh, Snapshot


class _Weigher:
    """Bare points need cells to be weighed by. Those of one run serve the next, if it is only moved."""

    def __init__(self) -> None:
        self.known: CommonMesh | None = None
        self.last: tuple[Mesh, np.ndarray] | None = None

    def shares(self, mesh: Mesh) -> np.ndarray:
        if not (
            self.last and mesh.has_cells_of(self.last[0]) and np.array_equal(mesh.nodes, self.last[0].nodes)
        ):
            if not (self.known and self.known.is_moved(mesh)):
                self.known = CommonMesh(mesh)
            self.last = mesh, self.known.mesh.moved_to(mesh.nodes).shares()
        return self.last[1]


def _at_place(snapshot: Snapshot, place: np.ndarray) -> float:
    """NaN outside the part: where no site lies beyond the place, and the nearest is more than a cell away."""
    sites = snapshot.mesh.sites
    stencil = stencils(sites, place[None])
    around = sites[stencil.sites[0]] - place
    spacing = np.median(np.sort(np.linalg.norm(around[:, None] - around, axis=2), axis=1)[:, 1])
    gap = np.linalg.norm(around[0])
    is_surrounded = (around @ around[0] < 0).any() and gap <= 3 * spacing
    return float(stencil(snapshot.values)[0]) if is_surrounded or gap <= 0.75 * spacing else np.nan


def _feature(name: str, feature: Feature, snapshot: Snapshot, weigher: _Weigher) -> float:
    (mesh, values), (kind, _, axis) = snapshot, feature.kind.partition("_")
    axes = mesh.nodes.shape[1]
    place = feature.place[:2] if axes == 2 and feature.place[2:] == (0,) else feature.place
    if (kind == AT and len(place) != axes) or (axis and axis not in mesh.axes):
        raise TundishError(f"{name} does not suit {feature.curve}, whose points have {', '.join(mesh.axes)}.")
    if kind == AT:
        return _at_place(snapshot, np.array(place))
    if axis:
        return float(mesh.sites[values.argmax() if kind == "argmax" else values.argmin(), AXES.index(axis)])
    if kind in ("max", "min"):
        return float(values.max() if kind == "max" else values.min())
    counted = {ABOVE: values > feature.number, BELOW: values < feature.number}.get(kind, values)
    if counted.dtype == bool and counted.all():  # exactly
        return 1.0
    return float(weigher.shares(mesh) @ counted)


def field_numbers(
    field: str, runs: Sequence[object], features: Mapping[str, Feature]
) -> dict[str, np.ndarray]:
    """By run: the field's features, and under its own name what turns out to be one number. NaN for none."""
    own = {name: feature for name, feature in features.items() if feature.curve == field}
    found, weigher = {name: np.full(len(runs), np.nan) for name in (*own, field)}, _Weigher()
    for k, shelved in enumerate(runs):
        if not isinstance(shelved, Shelved):
            continue
        if (snapshot := shelved()).is_number:
            for name in own:
                raise TundishError(f"{name} needs a field, and {field} is one number in each run.")
            found[field][k] = snapshot.values[0]
        for name, feature in own.items():
            found[name][k] = _feature(name, feature, snapshot, weigher)
    return found
