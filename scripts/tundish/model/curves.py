"""A stored model of a curve: a mean, and shapes that are each scaled by a model of one number."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tundish.common.spans import bounded
from tundish.data.dataset import Variable
from tundish.data.features import ROUNDING
from tundish.model.alignment import Alignment
from tundish.model.distances import squared_distances
from tundish.model.domain import Domain, Position
from tundish.model.response import Prediction, ResponseModel

PAIRS = 2**16  # of a point and a run that are compared at once, which bounds the memory


class Points(NamedTuple):
    """Stations on the curves of some settings."""

    x: np.ndarray  # the settings
    owner: np.ndarray  # by point, the row of its setting
    at: np.ndarray

    @classmethod
    def on_grid(cls, x: np.ndarray, stations: np.ndarray) -> "Points":
        return cls(x, np.repeat(np.arange(len(x)), len(stations)), np.tile(stations, len(x)))

    @classmethod
    def by_row(cls, x: np.ndarray, at: np.ndarray) -> "Points":
        """Rows that repeat the setting above them share its work."""
        new = np.append(True, (x[1:] != x[:-1]).any(axis=1))[: len(x)]
        return cls(x[new], new.cumsum() - 1, at)

    def rows(self) -> np.ndarray:
        return np.column_stack([self.x[self.owner], self.at])


@dataclass(frozen=True)
class Component:
    score: ResponseModel  # of the inputs; its terms may take the station as one more, after the others
    shape: np.ndarray  # by station

    def takes_station(self, inputs: int) -> bool:
        return any(term.encoding.column.max() >= inputs for term in self.score.terms)


@dataclass(frozen=True)
class Spans:
    """Where the runs start and end, if they differ in that; else empty."""

    anchors: np.ndarray  # their features, as the domain encodes them
    first: np.ndarray
    last: np.ndarray

    def gap(self, points: Points, position: Position, reach: float, slack: float) -> np.ndarray:
        """How much too far it is to a run that has each station."""
        if not len(self.first):
            return np.zeros(len(points.at))
        distances = np.sqrt(squared_distances(position.features, self.anchors))
        first, last, step, nearest = self.first - slack, self.last + slack, PAIRS // len(self.first) + 1, []
        for start in range(0, len(points.at) or 1, step):
            owner, at = points.owner[start : start + step], points.at[start : start + step][:, None]
            nearest.append(np.where((first <= at) & (at <= last), distances[owner], np.inf).min(axis=1))
        return np.concatenate(nearest) - np.maximum(distances.min(axis=1), reach)[points.owner]


def moved_by(value: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return np.sqrt(((before - value) ** 2 + (after - value) ** 2) / 2)


@dataclass(frozen=True)
class CurveModel:
    variable: Variable
    along: Variable
    ends: np.ndarray  # the first and last station that enough runs have
    clock: list[ResponseModel]  # none, or the two parts of an `Alignment`
    stations: np.ndarray  # aligned. Every profile below is linear between them, and level beyond them
    mean: np.ndarray
    parts: list[Component]
    left_out: np.ndarray  # the half-width for what the shapes cannot follow
    widening: np.ndarray  # calibrates the whole half-width
    spread: float
    bounds: np.ndarray
    spans: Spans
    past_end: float = 5.0  # the doubt, in standard deviations of all values, a whole length beyond the ends
    rounding: float = ROUNDING  # of its length

    @property
    def scores(self) -> list[ResponseModel]:
        """All its models of one number, with the leading component's first."""
        return [*(part.score for part in self.parts), *self.clock]

    def _profile(self, values: np.ndarray, place: np.ndarray) -> np.ndarray:
        return np.interp(place, self.stations, values)

    def _sum(self, scores: Sequence[np.ndarray], place: np.ndarray) -> np.ndarray:
        scaled = (
            score * self._profile(part.shape, place) for score, part in zip(scores, self.parts, strict=True)
        )
        return sum(scaled, self._profile(self.mean, place))

    def past_ends(self, at: np.ndarray) -> np.ndarray:
        """As a share of its length."""
        return (np.abs(at - at.clip(*self.ends)) / np.ptp(self.ends) - self.rounding).clip(0)

    def grid(self, count: int) -> np.ndarray:
        """Stations to draw it at. Unless it is aligned, half of them go where its own are dense."""
        if self.clock:
            return np.linspace(self.ends[0], self.ends[1], count)
        own = np.quantile(self.stations, np.linspace(0, 1, count // 2), method="nearest")
        return np.union1d(own, np.linspace(self.ends[0], self.ends[1], count // 2))

    def __call__(self, x: np.ndarray, at: np.ndarray) -> np.ndarray:
        """Setting by station."""
        place = at.clip(*self.ends)
        scores = [
            part.score(Points.on_grid(x, place).rows() if part.takes_station(x.shape[1]) else x).reshape(
                len(x), -1
            )
            for part in self.parts
        ]
        if self.clock:
            place = Alignment(*(each(x) for each in self.clock)).stations(np.c_[: len(x)], place)
        return bounded(self._sum(scores, place) + np.zeros((len(x), 1)), self.bounds)

    def evaluate(self, points: Points, domain: Domain) -> Prediction:
        position = domain.locate(points.x)
        value, low, high, unreached = self.with_interval(points, position, domain.reach)
        return Prediction(value, low, high, position.extrapolating[points.owner] | unreached)

    def with_interval(self, points: Points, position: Position, reach: float) -> Prediction:
        """Flags only the stations that no run within reach has."""
        x, owner, at = points
        place, scores, halves = at.clip(*self.ends), [], []
        for part in self.parts:
            if part.takes_station(x.shape[1]):
                score, half = part.score.with_half_width(
                    Points(x, owner, place).rows(), position.taking(owner)
                )
            else:
                score, half = (each[owner] for each in part.score.with_half_width(x, position))
            scores.append(score)
            halves.append(half)
        squares = np.zeros(len(at))
        if self.clock:
            alignment, unsure = map(
                Alignment._make, zip(*(each.with_half_width(x, position) for each in self.clock), strict=True)
            )
            place = alignment.stations(owner, place)
            doubt = alignment.doubt(owner, place, unsure)
            squares += moved_by(*(self._sum(scores, place + k * doubt) for k in (0, -1, 1))) ** 2
        for half, profile in zip(
            [np.ones(len(at)), *halves], [self.left_out, *(part.shape for part in self.parts)], strict=True
        ):
            squares += (half * self._profile(profile, place)) ** 2
        gap = self.spans.gap(points, position, reach, self.rounding * np.ptp(self.ends))
        beyond = self.past_end * self.past_ends(at) + (gap - self.rounding).clip(0, 1)
        half = np.sqrt(squares) * self._profile(self.widening, place) + self.spread * beyond
        value = bounded(self._sum(scores, place), self.bounds)
        return Prediction(
            value, bounded(value - half, self.bounds), bounded(value + half, self.bounds), beyond > 0
        )
