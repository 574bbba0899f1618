"""The kinds of term that a stored model adds up. Plain float64 numpy, with the true tanh.

The exports and the page are printed from this same code: see export/recording.py for what it may use.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import reduce
from typing import ClassVar, get_args

import numpy as np

from tundish.model.distances import MANY_ROWS, absolute_distances, compiled, correlation, squared_distances
from tundish.model.expansion import FieldReading
from tundish.model.scaling import Encoding, Output

CHUNK = 8192  # rows evaluated at once, which bounds the memory


@dataclass(frozen=True)
class Network:
    """One tanh layer. The mean of several networks is again one, with their layers side by side."""

    kind: ClassVar[str] = "network"
    slopes: np.ndarray  # node, feature
    biases: np.ndarray
    outputs: np.ndarray
    constant: float

    def __call__(self, features: np.ndarray) -> np.ndarray:
        if len(features) >= MANY_ROWS:
            return compiled().tanh_layer(features, self.slopes, self.biases, self.outputs) + self.constant
        return np.tanh(features @ self.slopes.T + self.biases) @ self.outputs + self.constant


@dataclass(frozen=True)
class GaussianProcess:
    """The posterior mean: a bump at each training row, on a linear trend."""

    kind: ClassVar[str] = "gaussian_process"
    smooth: bool
    rates: np.ndarray  # one over each feature's length scale
    points: np.ndarray  # the training features, times `rates`
    heights: np.ndarray
    trend: np.ndarray
    constant: float
    rough: float = 0.0  # the height of a pointed bump on each round one

    def __call__(self, features: np.ndarray) -> np.ndarray:
        points = features * self.rates
        if len(features) >= MANY_ROWS:
            bumps = compiled().sum_of_bumps(points, self.points, self.heights, self.smooth, self.rough)
        else:
            shapes = correlation(squared_distances(points, self.points), self.smooth)
            if self.rough:
                shapes = shapes + self.rough * np.exp(-absolute_distances(points, self.points))
            bumps = shapes @ self.heights
        return bumps + features @ self.trend + self.constant


@dataclass(frozen=True)
class Polynomial:
    kind: ClassVar[str] = "polynomial"
    factors: np.ndarray  # monomial, factor: 0 stands for the number 1, and k for feature k, counted from 1
    coefficients: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        if len(features) >= MANY_ROWS:
            return compiled().sum_of_monomials(features, self.factors, self.coefficients)
        return monomials(features, self.factors) @ self.coefficients


def monomials(features: np.ndarray, factors: np.ndarray) -> np.ndarray:
    padded = np.column_stack([np.ones(len(features)), features])
    product = np.ones((len(features), len(factors)))
    for factor in factors.astype(int).T:
        product *= padded[:, factor]
    return product


Shape = Network | GaussianProcess | Polynomial | FieldReading
SHAPES: dict[str, type[Shape]] = {shape.kind: shape for shape in get_args(Shape)}


class Method(StrEnum):
    """How a term was fitted."""

    BLEND = "blend"
    SURFACE = "surface"
    INTERPOLANT = "interpolant"


@dataclass(frozen=True)
class Term:
    description: str  # for people only
    weight: float
    encoding: Encoding
    shape: Shape
    output: Output
    voice: float = 0.0  # how much its disagreement with the blend widens the intervals
    method: Method = Method.BLEND
    leash: float = 0.0  # if above 0, how far it may stray from the blend's median. The same for all its terms

    def own(self, x: np.ndarray) -> np.ndarray:
        """What it predicts alone."""
        raw = [self.shape(self.encoding(x[start : start + CHUNK])) for start in range(0, len(x), CHUNK)]
        return self.output(np.concatenate(raw) if raw else np.empty(0))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.weight * self.own(x)


def leashed_mean(members: np.ndarray, weights: np.ndarray, leash: float) -> np.ndarray:
    """By row, the weighted mean of the columns, with each kept within `leash` of their weighted median."""
    median = members.max(axis=1)
    for k in range(len(weights)):
        own = members[:, k]
        # Weights often make exactly a half, and rounding must not decide which side has it.
        median = np.where((members <= own[:, None]) @ weights >= 0.5 - 1e-9, np.minimum(own, median), median)
    return median + (members - median[:, None]).clip(-leash, leash) @ weights


def _blended(terms: Sequence[Term], own: Sequence[np.ndarray]) -> np.ndarray:
    weights, parts = zip(
        *((t.weight, part) for t, part in zip(terms, own, strict=True) if t.weight), strict=True
    )
    if terms[0].leash and len(parts) > 1:
        return leashed_mean(np.column_stack(parts), np.array(weights), terms[0].leash)
    return reduce(np.add, map(np.multiply, weights, parts))


def total(terms: Sequence[Term], x: np.ndarray) -> np.ndarray:
    weighty = [term for term in terms if term.weight]
    return _blended(weighty, [term.own(x) for term in weighty])


def with_disagreement(terms: Sequence[Term], x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The total, and the root of the terms' squared differences from it, weighted by their voices."""
    own = [term.own(x) for term in terms]
    value = _blended(terms, own)
    squares = (term.voice * (part - value) ** 2 for term, part in zip(terms, own, strict=True) if term.voice)
    return value, np.sqrt(sum(squares, np.zeros(len(x))))
