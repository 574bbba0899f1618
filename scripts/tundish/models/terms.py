"""The three kinds of term that a stored model adds up. They are evaluated in float64."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import ClassVar, get_args

import numpy as np

from tundish.models.scaling import Encoding, Output

CHUNK = 8192  # rows evaluated at once, which bounds the memory


@cache
def kernels() -> ModuleType:
    """Imported on first use: many jobs read a model and evaluate nothing."""
    from tundish.kernels import evaluation

    return evaluation


@dataclass(frozen=True)
class Network:
    """One tanh layer. The mean of several networks is again one, with their layers side by side."""

    kind: ClassVar[str] = "network"
    slopes: np.ndarray  # node, feature
    biases: np.ndarray
    outputs: np.ndarray
    constant: float

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return kernels().tanh_layer(features, self.slopes, self.biases, self.outputs) + self.constant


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

    def __call__(self, features: np.ndarray) -> np.ndarray:
        bumps = kernels().sum_of_bumps(features * self.rates, self.points, self.heights, self.smooth)
        return bumps + (features * self.trend).sum(axis=1) + self.constant


@dataclass(frozen=True)
class Polynomial:
    kind: ClassVar[str] = "polynomial"
    factors: np.ndarray  # monomial, factor: 0 stands for the number 1, and k for feature k, counted from 1
    coefficients: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return kernels().sum_of_monomials(features, self.factors, self.coefficients)


def monomials(features: np.ndarray, factors: np.ndarray) -> np.ndarray:
    padded = np.column_stack([np.ones(len(features)), features])
    product = np.ones((len(features), len(factors)))
    for factor in factors.astype(int).T:
        product *= padded[:, factor]
    return product


Shape = Network | GaussianProcess | Polynomial
SHAPES: dict[str, type[Shape]] = {shape.kind: shape for shape in get_args(Shape)}


@dataclass(frozen=True)
class Term:
    description: str
    weight: float
    encoding: Encoding
    shape: Shape
    output: Output
    voice: float = 0.0  # how much its disagreement with the blend widens the intervals

    def own(self, x: np.ndarray) -> np.ndarray:
        """What it predicts alone."""
        raw = [self.shape(self.encoding(x[start : start + CHUNK])) for start in range(0, len(x), CHUNK)]
        return self.output(np.concatenate(raw) if raw else np.empty(0))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.weight * self.own(x)


def total(terms: Iterable[Term], x: np.ndarray) -> np.ndarray:
    return sum((term(x) for term in terms if term.weight), np.zeros(len(x)))


def with_disagreement(terms: Sequence[Term], x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The total, and the root of the terms' squared differences from it, weighted by their voices."""
    own = [term.own(x) for term in terms]
    value = sum((term.weight * part for term, part in zip(terms, own, strict=True)), np.zeros(len(x)))
    squares = (term.voice * (part - value) ** 2 for term, part in zip(terms, own, strict=True) if term.voice)
    return value, np.sqrt(sum(squares, np.zeros(len(x))))
