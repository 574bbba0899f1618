"""Linear elements along the radius, for a batch of walls at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tundish.papers.ladle.simulator.lining import Layer


class WallMesh(NamedTuple):
    """Arrays have a row per wall, and a column per element unless noted."""

    radius: np.ndarray  # a column per node
    layer: np.ndarray  # one row only: every wall is divided alike
    conductivity: np.ndarray
    heat_capacity: np.ndarray  # J/m³K
    modulus: np.ndarray
    poisson: np.ndarray
    expansion: np.ndarray
    joint: np.ndarray  # m; NaN in an unbroken ring

    @property
    def size(self) -> np.ndarray:
        return np.diff(self.radius)

    @property
    def centre(self) -> np.ndarray:
        return (self.radius[:, :-1] + self.radius[:, 1:]) / 2


def graded(intervals: int, grading: float) -> np.ndarray:
    """Points from 0 to 1 whose spacing grows geometrically, `grading` times in all.

    Doubling `intervals` keeps every point and splits every interval, so refinements are nested.
    """
    uniform = np.linspace(0, 1, intervals + 1)
    return uniform if grading == 1 else (grading**uniform - 1) / (grading - 1)


def build_mesh(walls: Sequence[Sequence[Layer]]) -> WallMesh:
    """Mesh walls that share their element counts and gradings."""
    pattern = walls[0]
    layer = np.repeat(np.arange(len(pattern)), [ring.elements for ring in pattern])
    position = np.concatenate([graded(ring.elements, ring.grading)[1:] for ring in pattern])

    def per_element(field: str) -> np.ndarray:
        values = np.array([[getattr(ring, field) for ring in wall] for wall in walls], dtype=float)
        return values.take(layer, axis=1)

    inner, outer = per_element("inner"), per_element("outer")
    return WallMesh(
        radius=np.hstack([inner[:, :1], inner + position * (outer - inner)]),
        layer=layer,
        conductivity=per_element("conductivity"),
        heat_capacity=per_element("density") * per_element("specific_heat"),
        modulus=per_element("modulus"),
        poisson=per_element("poisson"),
        expansion=per_element("expansion"),
        joint=per_element("joint"),
    )
