"""Fitted shapes at many rows. The models have each in plain numpy too."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tundish.kernels.exp import absolute, correlation_and_slope, decay
from tundish.kernels.jit import call_compiled, inlined
from tundish.kernels.tanh import tanh
from tundish.kernels.vectors import LANES, TILE, clip, filled_like, fma, load_strip, register_lanes, store


def _check(*fits: bool) -> None:
    """The kernels check no bounds, and a stored model may be anything."""
    if not all(fits):
        raise ValueError("the parts of a shape do not fit together")


def _at_rows(
    kernel: Callable[..., None], features: np.ndarray, *parameters: Any, results: int = 1
) -> np.ndarray:
    """The kernel gets tile, feature, row. Feature 0 is the number 1, and the others follow."""
    rows, count = features.shape
    whole, tiles = rows - rows % TILE, np.ones((rows // TILE + 1, count + 1, TILE))
    tiles[:-1, 1:] = features[:whole].reshape(-1, TILE, count).transpose(0, 2, 1)
    tiles[-1, 1:, : rows - whole] = features[whole:].T
    values = np.empty(results * len(tiles) * TILE)
    call_compiled(kernel, tiles, values, *(np.array(each, float, order="C") for each in parameters))
    return values[:rows] if results == 1 else values.reshape(results, -1)[:, :rows]


@inlined
def _squares(x: np.ndarray, tile: int, lane: int, points: np.ndarray, point: int) -> Any:
    squares = filled_like(load_strip(x, (tile, 0, lane)), 0.0)
    for k in range(points.shape[1]):
        gaps = load_strip(x, (tile, k + 1, lane)) - points[np.uintp(point), k]
        squares = fma(gaps, gaps, squares)
    return squares


@inlined
def _lengths(x: np.ndarray, tile: int, lane: int, points: np.ndarray, point: int) -> Any:
    lengths = filled_like(load_strip(x, (tile, 0, lane)), 0.0)
    for k in range(points.shape[1]):
        lengths = lengths + absolute(load_strip(x, (tile, k + 1, lane)) - points[np.uintp(point), k])
    return lengths


def _layer(
    x: np.ndarray, out: np.ndarray, slopes: np.ndarray, biases: np.ndarray, outputs: np.ndarray
) -> None:
    for tile in range(len(x)):
        for lane in range(0, LANES, register_lanes(x)):
            value = filled_like(load_strip(x, (tile, 0, lane)), 0.0)
            for node in range(len(slopes)):
                inner = filled_like(value, biases[node])
                for k in range(slopes.shape[1]):
                    inner = fma(slopes[node, k], load_strip(x, (tile, k + 1, lane)), inner)
                value = fma(outputs[node], tanh(inner), value)
            store(out, tile * TILE + lane, value)


def _bumps(x: np.ndarray, out: np.ndarray, points: np.ndarray, heights: np.ndarray, form: np.ndarray) -> None:
    smooth, rough = form[0] > 0, form[1]
    for tile in range(len(x)):
        for lane in range(0, LANES, register_lanes(x)):
            value = filled_like(load_strip(x, (tile, 0, lane)), 0.0)
            for point in range(len(points)):
                curved = correlation_and_slope(_squares(x, tile, lane, points, point), smooth)[0]
                if rough:
                    curved = fma(rough, decay(_lengths(x, tile, lane, points, point)), curved)
                value = fma(heights[point], curved, value)
            store(out, tile * TILE + lane, value)


def _monomials(x: np.ndarray, out: np.ndarray, factors: np.ndarray, coefficients: np.ndarray) -> None:
    for tile in range(len(x)):
        for lane in range(0, LANES, register_lanes(x)):
            value = filled_like(load_strip(x, (tile, 0, lane)), 0.0)
            for monomial in range(len(factors)):
                product = filled_like(value, coefficients[monomial])
                for k in range(factors.shape[1]):
                    product = product * load_strip(x, (tile, np.intp(factors[monomial, k]), lane))
                value = value + product
            store(out, tile * TILE + lane, value)


def _least_squares(x: np.ndarray, out: np.ndarray, points: np.ndarray) -> None:
    for tile in range(len(x)):
        for lane in range(0, LANES, register_lanes(x)):
            least = filled_like(load_strip(x, (tile, 0, lane)), np.inf)
            for point in range(len(points)):
                least = clip(_squares(x, tile, lane, points, point), 0.0, least)
            store(out, tile * TILE + lane, least)


def _learnt(
    x: np.ndarray,
    out: np.ndarray,
    points: np.ndarray,
    whitener: np.ndarray,
    whitened: np.ndarray,
    trend: np.ndarray,
    smooth: np.ndarray,
) -> None:
    between = np.empty((len(points), TILE))
    for tile in range(len(x)):
        for lane in range(0, LANES, register_lanes(x)):
            mean = squares = zero = filled_like(load_strip(x, (tile, 0, lane)), 0.0)
            for point in range(len(points)):
                value = correlation_and_slope(_squares(x, tile, lane, points, point), smooth[0] > 0)[0]
                for k in range(trend.shape[1]):
                    value = fma(trend[point, k], load_strip(x, (tile, k, lane)), value)
                store(between, (point, lane), value)
            for point in range(len(points)):
                learnt = zero
                for earlier in range(point + 1):
                    learnt = fma(whitener[point, earlier], load_strip(between, (earlier, lane)), learnt)
                mean, squares = fma(whitened[point], learnt, mean), fma(learnt, learnt, squares)
            store(out, tile * TILE + lane, mean)
            store(out, (len(x) + tile) * TILE + lane, squares)


def mean_and_learnt(
    features: np.ndarray,
    points: np.ndarray,
    whitener: np.ndarray,
    whitened: np.ndarray,
    trend: np.ndarray,
    smooth: bool,
) -> np.ndarray:
    """A Gaussian process's mean, and the variance that its `points` remove.

    The covariance with a point is their correlation plus its row of `trend`, times 1 and the features.
    """
    _check(
        points.shape[1:] == features.shape[1:], whitener.shape == whitened.shape * 2 == points.shape[:1] * 2
    )
    return _at_rows(_learnt, features, points, whitener, whitened, trend, [smooth], results=2)


def tanh_layer(
    features: np.ndarray, slopes: np.ndarray, biases: np.ndarray, outputs: np.ndarray
) -> np.ndarray:
    _check(slopes.shape[1:] == features.shape[1:], biases.shape == outputs.shape == slopes.shape[:1])
    return _at_rows(_layer, features, slopes, biases, outputs)


def sum_of_bumps(
    features: np.ndarray, points: np.ndarray, heights: np.ndarray, smooth: bool, rough: float
) -> np.ndarray:
    _check(points.shape[1:] == features.shape[1:], heights.shape == points.shape[:1])
    return _at_rows(_bumps, features, points, heights, [smooth, rough])


def sum_of_monomials(features: np.ndarray, factors: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    _check(factors.ndim == 2, coefficients.shape == factors.shape[:1])
    _check(0 <= factors.min() <= factors.max() <= features.shape[1])
    return _at_rows(_monomials, features, factors, coefficients)


def nearest(features: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The distance from each row to the nearest of the points."""
    _check(points.shape[1:] == features.shape[1:])
    return np.sqrt(_at_rows(_least_squares, features, points))
