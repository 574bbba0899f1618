"""The stored model of one number: its terms, its interval and its bounds."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from tundish.common.spans import bounded
from tundish.data.dataset import Variable
from tundish.model.domain import Domain, Position
from tundish.model.intervals import Interval
from tundish.model.terms import Term, total, with_disagreement

SUREST = 4.0  # the probit past which no chance goes
LARGEST_LOG = 600.0


class Prediction(NamedTuple):
    value: np.ndarray  # by row; where several responses are meant, by row and response
    low: np.ndarray
    high: np.ndarray
    extrapolating: np.ndarray  # by row


class Link(StrEnum):
    """The scale on which a model's terms and interval lie."""

    PLAIN = ""
    LOG = "log"
    CHANCE = "probit"

    def own(self, values: np.ndarray) -> np.ndarray:
        """Results on that scale. An outcome's have no place there, and stay as they are."""
        return np.log(values) if self == Link.LOG else values

    def undone(self, own: np.ndarray) -> np.ndarray:
        if self == Link.CHANCE:  # Page's form of the normal law (1977), since not every language has erf
            z = own.clip(-SUREST, SUREST)
            return (1 + np.tanh(0.79788456 * z * (1 + 0.044715 * z * z))) / 2
        return np.exp(own.clip(-LARGEST_LOG, LARGEST_LOG)) if self == Link.LOG else own


@dataclass(frozen=True)
class ResponseModel:
    variable: Variable
    terms: list[Term]
    interval: Interval
    bounds: np.ndarray  # [least, most] where it has them, else empty
    link: Link = Link.PLAIN
    # If given, how much farther the interval reaches below and above, where no result shows the value itself.
    reaches: list[Term] = field(default_factory=list)
    region: list[Domain] = field(default_factory=list)  # its own, if some runs lack this response
    # With `fidelity`, the model of the next cheaper level. The terms take its prediction as one more input.
    cheaper: list["ResponseModel"] = field(default_factory=list)

    @property
    def unlinked(self) -> "ResponseModel":
        """The same on its own scale."""
        return replace(self, link=Link.PLAIN, bounds=np.empty(0)) if self.link else self

    @property
    def explained(self) -> "ResponseModel":
        """What effects are shared out on: a chance as it is, and decades by their logarithm."""
        return self.unlinked if self.link == Link.LOG else self

    def extended(self, x: np.ndarray) -> np.ndarray:
        """The inputs as its terms take them."""
        return np.column_stack([x, self.cheaper[0](x)]) if self.cheaper else x

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return bounded(self.link.undone(total(self.terms, self.extended(x))), self.bounds)

    def carried(self, x: np.ndarray, position: Position) -> np.ndarray:
        """The half-width that the cheaper level's own interval causes."""
        return self.moved_by(x, *self.cheaper[0].with_half_width(x, position))

    def moved_by(self, x: np.ndarray, value: np.ndarray, half: np.ndarray) -> np.ndarray:
        """How far it moves if the cheaper level's `value` is off by so much."""
        low, high = (total(self.terms, np.column_stack([x, end])) for end in (value - half, value + half))
        return np.abs(high - low) / 2

    def lacks(self, x: np.ndarray) -> np.ndarray:
        """By row, whether it lies outside the region of the runs that have this response, if not all do."""
        return self.region[0].locate(x).extrapolating if self.region else np.zeros(len(x), bool)

    def with_half_width(self, x: np.ndarray, position: Position) -> tuple[np.ndarray, np.ndarray]:
        """On its own scale."""
        value, disagreement = with_disagreement(self.terms, self.extended(x))
        value, position = (
            bounded(value, self.unlinked.bounds),
            self.region[0].locate(x) if self.region else position,
        )
        half = self.interval.half_width(x, value, disagreement, position)
        return value, np.hypot(half, self.carried(x, position)) if self.cheaper else half

    def with_interval(self, x: np.ndarray, position: Position) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        value, half = self.with_half_width(x, position)
        below = above = half
        if self.reaches:
            below, above = (half + np.maximum(reach(x), 0) for reach in self.reaches)
        low, high = (bounded(self.link.undone(end), self.bounds) for end in (value - below, value + above))
        return bounded(self.link.undone(value), self.bounds) if self.link else value, low, high
