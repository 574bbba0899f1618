"""A response that each run gives all over a part, on one mesh that the runs share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from tundish.common.seeds import stream
from tundish.data.features import Feature
from tundish.meshes.mesh import Mesh

if TYPE_CHECKING:
    from tundish.data.dataset import Variable

FIELD = "field"
SCORED_POINTS = 1000


def scored_sites(count: int, run: str) -> np.ndarray:
    """One from each of equal shares of them."""
    if count <= SCORED_POINTS:
        return np.arange(count)
    edges = np.arange(SCORED_POINTS + 1) * count // SCORED_POINTS
    return stream("points", run).integers(edges[:-1], edges[1:])


@dataclass(frozen=True, eq=False)
class Field:
    """Its methods are a `Scalar`'s. Each list has an array for each run, so that a fold copies none."""

    variable: Variable
    mesh: Mesh  # the common one
    by_run: list[np.ndarray]  # the values at its sites
    moves: list[np.ndarray]  # of its nodes. None if the part has one shape
    # If the meshes were made anew: some sites of each run's own, with their coordinates and last their value.
    samples: list[np.ndarray]
    features: dict[str, Feature] = field(default_factory=dict)  # the responses that are read off it
    kind: ClassVar[str] = FIELD
    along: ClassVar[None] = None
    scored_points: ClassVar[int] = SCORED_POINTS

    @property
    def values(self) -> np.ndarray:
        """Only each run's least and largest."""
        return np.array([(own.min(), own.max()) for own in self.by_run], float).ravel()

    @property
    def means(self) -> np.ndarray:
        return np.array([own.mean(dtype=float) for own in self.by_run])

    def mesh_of(self, run: int) -> Mesh:
        return self.mesh.moved_to(self.mesh.nodes + self.moves[run]) if self.moves else self.mesh

    def taking(self, rows: np.ndarray) -> Field:
        by_run, moves, samples = ([own[k] for k in rows] if own else [] for own in self._lists)
        return replace(self, by_run=by_run, moves=moves, samples=samples)

    @property
    def _lists(self) -> tuple[list[np.ndarray], ...]:
        return self.by_run, self.moves, self.samples

    def scored(self, runs: Sequence[str]) -> np.ndarray:
        """A station is the number of a site, or of a run's sample."""
        padded = np.full((2, self.scored_points, len(runs)), np.nan)
        for k, run in enumerate(runs):
            values = self.samples[k][:, -1] if self.samples else self.by_run[k]
            sites = scored_sites(len(values), run)
            padded[:, : len(sites), k] = sites, values[sites]
        return padded

    def located(self, at: np.ndarray, run: np.ndarray) -> np.ndarray:
        """What a model is asked for: a site's number or, on a mesh of the run's own, its coordinates."""
        if not self.samples:
            return at
        starts = np.cumsum([0, *map(len, self.samples)])
        return np.concatenate(self.samples)[starts[run] + at.astype(int), :-1]

    def as_stored(self, add: Callable[[np.ndarray], str]) -> dict[str, Any]:
        mesh = {part: add(own) for part, own in self.mesh.as_arrays().items()}
        return {"mesh": mesh, "lists": [[*map(add, own)] for own in self._lists], "features": self.features}

    @classmethod
    def from_stored(
        cls, variable: Variable, plain: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
    ) -> Field:
        mesh = Mesh.from_arrays({part: arrays[name] for part, name in plain["mesh"].items()})
        by_run, moves, samples = ([arrays[name] for name in own] for own in plain["lists"])
        features = {
            name: Feature(*own)._replace(place=tuple(own[-1])) for name, own in plain["features"].items()
        }
        return cls(variable, mesh, by_run, moves, samples, features)
