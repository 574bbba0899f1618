"""Many numbers that vary together: fixed shapes, whose scores come from Gaussian processes with one kernel.

The exports and the page are printed from this code too: see export/recording.py for what it may use.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import ClassVar

import numpy as np

from tundish.model.distances import correlation, squared_distances

FARTHEST = 3.0  # features span -1..1 in the runs. Past this, a power of an input is not followed
LEAST_POWER = 1e-4


def warped(features: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """Still spanning -1..1. Of an input's logarithm, this is Box and Cox's transform of the input."""
    return (np.exp(features.clip(-FARTHEST, FARTHEST) * powers) - np.cosh(powers)) / np.sinh(powers)


@dataclass(frozen=True)
class FieldKernel:
    """Matérn 5/2 times a line, so that a load may scale what the other inputs shape; plus a trend."""

    powers: np.ndarray  # by feature, as the next two
    rates: np.ndarray
    gains: np.ndarray
    trend: float
    offset: float
    noise: float

    def between(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Of `warped` features."""
        curved = correlation(squared_distances(a * self.rates, b * self.rates), False)
        return curved * (1 + a @ (b * self.gains).T) + a @ (self.trend * b).T + self.offset

    def variances(self, a: np.ndarray) -> np.ndarray:
        return 1 + a**2 @ (self.gains + self.trend) + self.offset + self.noise


@dataclass(frozen=True)
class SharedProcess:
    kernel: FieldKernel
    points: np.ndarray  # the runs' warped features
    centre: np.ndarray  # by score
    heights: np.ndarray  # run, score
    size: float = 0.0  # the standard deviation that the kernel is relative to, of all scores together
    whitener: np.ndarray = field(default_factory=lambda: np.empty(0))  # the inverse of its Cholesky factor

    def _warped(self, features: np.ndarray) -> np.ndarray:
        """With `fidelity` its last feature is the level, of which -1 is the best."""
        if features.shape[1] < self.points.shape[1]:
            features = np.column_stack([features, -np.ones(len(features))])
        return warped(features, self.kernel.powers)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.centre + self.kernel.between(self._warped(features), self.points) @ self.heights

    def doubt(self, features: np.ndarray) -> np.ndarray:
        own = self._warped(features)
        known = ((self.kernel.between(own, self.points) @ self.whitener.T) ** 2).sum(axis=1)
        return self.size * np.sqrt((self.kernel.variances(own) - known).clip(self.kernel.noise))

    def times(self, matrix: np.ndarray) -> "SharedProcess":
        """Of other scores, which are these times the matrix. It keeps no doubt."""
        return SharedProcess(self.kernel, self.points, self.centre @ matrix, self.heights @ matrix)


@dataclass(frozen=True)
class Treated:
    """One way to the scores: as they are, or as an amplitude times a pattern."""

    weight: float
    pattern: SharedProcess
    amplitude: list[SharedProcess]  # none, or that of its logarithm

    def factor(self, features: np.ndarray) -> np.ndarray:
        """A column."""
        return np.exp(self.amplitude[0](features).clip(-300, 300)) if self.amplitude else np.ones((1, 1))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.weight * self.factor(features) * self.pattern(features)

    def doubt(self, features: np.ndarray) -> np.ndarray:
        """A pattern has a mean square of 1, so the two parts are in the same unit."""
        squares = sum(each.doubt(features) ** 2 for each in (self.pattern, *self.amplitude))
        return self.weight * self.factor(features)[:, 0] * np.sqrt(squares)


@dataclass(frozen=True)
class Expansion:
    members: list[Treated]
    shapes: np.ndarray  # score, place

    def scores(self, features: np.ndarray) -> np.ndarray:
        return reduce(np.add, (member(features) for member in self.members))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.scores(features) @ self.shapes

    def doubt(self, features: np.ndarray) -> np.ndarray:
        """By row, the root mean square error that its processes expect."""
        return reduce(np.add, (member.doubt(features) for member in self.members))

    def with_shapes(self, shapes: np.ndarray) -> "Expansion":
        """For some of its places. It keeps no doubt, and no more scores than those need."""
        left, sizes, right = np.linalg.svd(shapes.astype(float), full_matrices=False)

        def members() -> Iterator[Treated]:
            for each in self.members:
                amplitude = [own.times(np.eye(1)) for own in each.amplitude]
                yield replace(each, pattern=each.pattern.times(left * sizes), amplitude=amplitude)

        return Expansion(list(members()), right)


@dataclass(frozen=True)
class FieldReading:
    """A term that reads one number off a predicted field, at the sites that can decide it."""

    kind: ClassVar[str] = "field_reading"
    values: Expansion  # turned over, for a minimum or for the share below a level
    level: np.ndarray  # if given, it reads the share of the sites above this
    places: np.ndarray  # if given, the coordinate of each site, and it reads the peak's
    moves: list[Expansion]  # of those, if the part's shape varies
    softness: float = 0.0  # if above 0, it adds the scatter of the places within about this share of the peak
    log: bool = False

    def read(self, values: np.ndarray, places: np.ndarray) -> np.ndarray:
        if len(self.level):
            share = (values > self.level[0]).sum(axis=1) / values.shape[1]
            return np.log(np.maximum(share, 0.5 / values.shape[1])) if self.log else share
        peak = values.max(axis=1)
        if not len(self.places):
            return np.log(np.maximum(np.abs(peak), 1e-300)) if self.log else peak
        below = peak[:, None] - values
        place = ((below <= 0) * places).sum(axis=1) / (below <= 0).sum(axis=1)
        if not self.softness:
            return place
        size = self.softness * np.abs(peak)[:, None] + 1e-300
        weights = np.exp(-np.minimum(below, 50 * size) / size)
        return place + np.sqrt((weights * (places - place[:, None]) ** 2).sum(axis=1) / weights.sum(axis=1))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.read(self.values(features), sum((own(features) for own in self.moves), self.places))
