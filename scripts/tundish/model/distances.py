"""Distances between settings' features, and the correlations that follow from them."""

from functools import reduce, singledispatch
from types import ModuleType

import numpy as np

MANY_ROWS = 2048  # from here on, kernels that give the same values sooner are worth the wait for numba


def compiled() -> ModuleType:
    from tundish.kernels import evaluation

    return evaluation


@singledispatch
def squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    squares = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T
    return np.maximum(squares, 0, out=squares)


def absolute_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """From each row of `a` to each of `b`, summed along the axes."""
    return reduce(np.add, (np.abs(a[:, [k]] - b[:, k]) for k in range(b.shape[1])))


@singledispatch
def nearest(points: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """The distance from each point to its nearest anchor."""
    if len(points) >= MANY_ROWS:
        return compiled().nearest(points, anchors)
    closest = anchors[squared_distances(points, anchors).argmin(axis=1)]
    return np.linalg.norm(points - closest, axis=1)  # exact near zero


def correlation(squares: np.ndarray, smooth: bool) -> np.ndarray:
    """At these squared distances: the squared exponential if `smooth`, else Matérn 5/2."""
    if smooth:
        return np.exp(-squares / 2)
    r = np.sqrt(5 * squares)
    return (1 + r + r * r / 3) * np.exp(-r)
