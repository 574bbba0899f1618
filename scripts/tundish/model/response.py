"""The stored model of one number: its terms, its interval and its bounds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tundish.common.spans import bounded
from tundish.data.dataset import Variable
from tundish.model.domain import Position
from tundish.model.intervals import Interval
from tundish.model.terms import Term, total, with_disagreement


class Prediction(NamedTuple):
    value: np.ndarray  # by row; where several responses are meant, by row and response
    low: np.ndarray
    high: np.ndarray
    extrapolating: np.ndarray  # by row


@dataclass(frozen=True)
class ResponseModel:
    variable: Variable
    terms: list[Term]
    interval: Interval
    bounds: np.ndarray  # [least, most] where it has them, else empty

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return bounded(total(self.terms, x), self.bounds)

    def with_half_width(self, x: np.ndarray, position: Position) -> tuple[np.ndarray, np.ndarray]:
        value, disagreement = with_disagreement(self.terms, x)
        value = bounded(value, self.bounds)
        return value, self.interval.half_width(x, value, disagreement, position)

    def with_interval(self, x: np.ndarray, position: Position) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        value, half = self.with_half_width(x, position)
        return value, bounded(value - half, self.bounds), bounded(value + half, self.bounds)
