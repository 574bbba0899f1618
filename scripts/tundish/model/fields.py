"""A stored model of a field: its values and the part's shape on the common mesh."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tundish.common.spans import bounded
from tundish.data.dataset import Variable
from tundish.meshes.mesh import Mesh
from tundish.model.curves import Points
from tundish.model.domain import Domain
from tundish.model.expansion import Expansion
from tundish.model.intervals import GAP_WIDTH, Gap, Unrun, error_between
from tundish.model.response import Prediction
from tundish.model.scaling import Encoding

USUAL_SITES = 128


def at_points(mesh: Mesh, at: np.ndarray, *columns: np.ndarray) -> Iterator[np.ndarray]:
    """Each column of values by site. `at` holds the numbers of sites, or rows of coordinates."""
    if at.ndim == 1:
        return (column[at.astype(int)] for column in columns)
    from tundish.meshes.interpolation import stencils  # a stored model predicts without scipy

    stencil = stencils(mesh, at)
    return (stencil(column) for column in columns)


@dataclass(frozen=True)
class FieldModel:
    variable: Variable
    mesh: Mesh
    encoding: Encoding
    values: Expansion  # by site
    moves: list[Expansion]  # none, or that of each node along each axis
    widths: np.ndarray  # by site, the half-width for each unit of the values' doubt
    least_width: float  # what rounding leaves
    spreads: np.ndarray  # by site, the runs' standard deviation: the doubt one whole range beyond the data
    bounds: np.ndarray
    is_mapped: bool  # the runs had meshes of their own
    gaps: list[Gap]  # as shares of `spreads`
    unrun: list[Unrun]  # and so are their bands' scales

    @property
    def usual_sites(self) -> np.ndarray:
        """A few that stand for all."""
        return np.random.default_rng(0).choice(len(self.spreads), min(len(self.spreads), USUAL_SITES), False)

    def between_levels(self, x: np.ndarray) -> np.ndarray:
        return error_between(self.gaps, x, np.ones(len(x)))

    def scores(self, x: np.ndarray) -> np.ndarray:
        return self.values.scores(self.encoding(x))

    def __call__(self, x: np.ndarray, sites: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Setting by site."""
        return bounded(self.scores(x) @ self.values.shapes[:, sites], self.bounds)

    def mesh_at(self, setting: np.ndarray) -> Mesh:
        features, nodes = self.encoding(setting[None]), self.mesh.nodes
        return self.mesh.moved_to(sum((own(features).reshape(nodes.shape) for own in self.moves), nodes))

    def whole(self, setting: np.ndarray, domain: Domain) -> Prediction:
        """By site, with one flag for all."""
        position, (value,) = domain.locate(setting[None]), self(setting[None])
        half = self.values.doubt(self.encoding(setting[None])) * self.widths + self.least_width
        for each in self.unrun:
            half = np.maximum(half, each.applies(setting[None]) * each.band.scale * self.spreads)
        half = np.hypot(half, GAP_WIDTH * self.between_levels(setting[None]) * self.spreads)
        half += self.spreads * position.beyond
        low, high = (bounded(end, self.bounds) for end in (value - half, value + half))
        return Prediction(value, low, high, position.extrapolating)

    def evaluate(self, points: Points, domain: Domain) -> Prediction:
        found = np.empty((4, len(points.at)))
        for k, setting in enumerate(points.x):
            *columns, flag = self.whole(setting, domain)
            own, mesh = points.owner == k, self.mesh if points.at.ndim == 1 else self.mesh_at(setting)
            found[:3, own], found[3, own] = [*at_points(mesh, points.at[own], *columns)], flag[0]
        return Prediction(found[0], found[1], found[2], found[3] > 0)

    def columns(self, setting: np.ndarray, domain: Domain) -> tuple[Mesh, dict[str, np.ndarray]]:
        """The predicted shape, and what is predicted on it."""
        (*bands, flag), name = self.whole(setting, domain), self.variable.name
        named = {f"{name}_{end}": own for end, own in zip(("pred", "low", "high"), bands, strict=True)}
        return self.mesh_at(setting), named | {"extrapolating": flag.repeat(len(bands[0]))}
