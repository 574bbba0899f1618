"""The mean squared error of a network with one tanh layer and a linear output, and its gradient.

Weights are one flat array: for each hidden node its input weights and then its bias, then the output
weights, then the output bias, then zeros up to a multiple of LANES.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from tundish.kernels.arithmetic import dot
from tundish.kernels.jit import in_place, inlined
from tundish.kernels.tanh import tanh
from tundish.kernels.vectors import (
    LANES,
    TILE,
    add_products,
    filled_like,
    fma,
    fold_1,
    fold_2,
    fold_4,
    fold_8,
    load_lanes,
    load_register,
    load_strip,
    register_lanes,
    store,
)

DEPTH = TILE // LANES
# Where each row lies in its tile. Rows fill one lane after another, so that empty strips can be left out.
PLACES = np.arange(TILE, dtype=np.uintp).reshape(DEPTH, LANES).T.ravel()
Strip = tuple[int, int]  # a tile, and the first of some of its lanes


class Problem(NamedTuple):
    """Training rows laid out in tiles, with room to work in."""

    x: np.ndarray  # tile, input, place. One more input is 1 on real rows and 0 on padding
    y: np.ndarray
    rows: int
    hidden: int
    activations: np.ndarray  # tile, node, place: as `mean_squared_error` left them
    errors: np.ndarray  # prediction minus target, likewise; zero on padding
    sums: np.ndarray  # LANES partial sums for each weight; zero between calls


def weight_count(inputs: int, hidden: int) -> int:
    return hidden * (inputs + 2) + 1


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line, which halves the cost of wide loads."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def padded(weights: np.ndarray, dtype: Any) -> np.ndarray:
    wide = aligned_zeros((*weights.shape[:-1], -(-weights.shape[-1] // LANES) * LANES), dtype)
    wide[..., : weights.shape[-1]] = weights
    return wide


def problem_of(x: np.ndarray, y: np.ndarray, hidden: int, dtype: Any) -> Problem:
    rows, inputs = x.shape
    tiles = -(-rows // TILE)
    row = np.arange(tiles * TILE).reshape(tiles, LANES, DEPTH).transpose(0, 2, 1).reshape(tiles, TILE)
    tiled_x, (long_y, errors) = (aligned_zeros(s, dtype) for s in ((tiles, inputs + 1, TILE), (2, row.size)))
    # Padding repeats a real row, so it overflows only with one, whichever strips this CPU leaves out.
    tiled_x[:, :inputs], tiled_x[:, inputs] = x.take(row, 0, mode="clip").transpose(0, 2, 1), row < rows
    long_y[:] = np.where(row < rows, y.take(row, mode="clip"), 0).ravel()
    sums = aligned_zeros((-(-weight_count(inputs, hidden) // LANES) * LANES * LANES,), dtype)
    return Problem(tiled_x, long_y, rows, hidden, aligned_zeros((tiles, hidden, TILE), dtype), errors, sums)


@inlined
def _strips(problem: Problem, tile: int) -> range:
    """The first lane of each strip that holds a row."""
    return range(0, min(LANES, (problem.rows - tile * TILE + DEPTH - 1) // DEPTH), register_lanes(problem.y))


@inlined
def _weighted_sums(weights: np.ndarray, problem: Problem, strip: Strip, a: int, b: int) -> None:
    """Two nodes share each load of the inputs. If they are the same one, the compiler does it once."""
    (tile, lane), width = strip, problem.x.shape[1]
    sum_a = filled_like(load_strip(problem.y, 0), weights[np.uintp(a * width + width - 1)])
    sum_b = filled_like(sum_a, weights[np.uintp(b * width + width - 1)])
    for i in range(width - 1):
        values = load_strip(problem.x, (tile, i, lane))
        sum_a = fma(weights[np.uintp(a * width + i)], values, sum_a)
        sum_b = fma(weights[np.uintp(b * width + i)], values, sum_b)
    store(problem.activations, (tile, a, lane), sum_a)
    store(problem.activations, (tile, b, lane), sum_b)


@inlined
def _forward(weights: np.ndarray, problem: Problem, tile: int, lane: int) -> None:
    """The activations and errors of one strip."""
    x, hidden, width, activations = problem.x, problem.hidden, problem.x.shape[1], problem.activations
    output_layer, row = hidden * width, tile * TILE + lane
    # The sums and the tanh are separate loops: each is short enough for the CPU to overlap its rounds.
    for a in range(0, hidden - 1, 2):
        _weighted_sums(weights, problem, (tile, lane), a, a + 1)
    if hidden % 2:
        _weighted_sums(weights, problem, (tile, lane), hidden - 1, hidden - 1)
    for node in range(hidden):
        store(activations, (tile, node, lane), tanh(load_strip(activations, (tile, node, lane))))
    error = weights[output_layer + hidden] - load_strip(problem.y, row)
    for node in range(hidden):
        activation = load_strip(activations, (tile, node, lane))
        error = fma(weights[np.uintp(output_layer + node)], activation, error)
    store(problem.errors, row, error * load_strip(x, (tile, width - 1, lane)))


@in_place
def mean_squared_error(weights: np.ndarray, problem: Problem) -> float:
    for tile in range(len(problem.x)):
        for lane in _strips(problem, tile):
            _forward(weights, problem, tile, lane)
    return dot(problem.errors, problem.errors) / problem.rows


@inlined
def _add_to_sums(sums: np.ndarray, places: tuple[int, int], lane: int, strips: Any, factor: Any) -> None:
    """Add each strip's products with `factor` to the sums of the weight at its place."""
    first = add_products(strips[0], factor, load_register(sums, places[0] * LANES + lane))
    second = add_products(strips[1], factor, load_register(sums, places[1] * LANES + lane))
    store(sums, places[0] * LANES + lane, first)
    store(sums, places[1] * LANES + lane, second)


@inlined
def _nodes_backward(weights: np.ndarray, problem: Problem, error: Any, strip: Strip, a: int, b: int) -> None:
    (tile, lane), width, sums = strip, problem.x.shape[1], problem.sums
    outputs = problem.hidden * width + a, problem.hidden * width + b
    active_a, active_b = (
        load_strip(problem.activations, (tile, a, lane)),
        load_strip(problem.activations, (tile, b, lane)),
    )
    # Plain sums take a factor of one, which the compiler drops: many CPUs add and multiply side by side.
    shares, one = (active_a * error, active_b * error), filled_like(error, 1.0)
    _add_to_sums(sums, outputs, lane, shares, one)
    deltas = (  # error × output weight × (1 - activation²)
        fma(shares[0], active_a, -1.0 * error) * -weights[np.uintp(outputs[0])],
        fma(shares[1], active_b, -1.0 * error) * -weights[np.uintp(outputs[1])],
    )
    _add_to_sums(sums, (a * width + width - 1, b * width + width - 1), lane, deltas, one)
    for i in range(width - 1):
        _add_to_sums(
            sums, (a * width + i, b * width + i), lane, deltas, load_strip(problem.x, (tile, i, lane))
        )


@inlined
def _backward(weights: np.ndarray, problem: Problem, errors: np.ndarray, tile: int, lane: int) -> None:
    """Add one strip's share of Jᵀ errors to the partial sums."""
    hidden, width, row = problem.hidden, problem.x.shape[1], tile * TILE + lane
    bias, error = hidden * (width + 1), load_strip(errors, row)
    _add_to_sums(problem.sums, (bias, bias), lane, (error, error), filled_like(error, 1.0))
    for a in range(0, hidden - 1, 2):
        _nodes_backward(weights, problem, load_strip(errors, row), (tile, lane), a, a + 1)
    if hidden % 2:
        _nodes_backward(weights, problem, load_strip(errors, row), (tile, lane), hidden - 1, hidden - 1)


@inlined
def _take(sums: np.ndarray, weight: int) -> Any:
    """One weight's partial sums, which are left at zero for the next time."""
    taken = load_lanes(sums, weight * LANES)
    store(sums, weight * LANES, filled_like(taken, 0.0))
    return taken


@inlined
def _take_four(sums: np.ndarray, weight: int) -> Any:
    """The sums of every fourth weight, folded into one vector. Four of these leave one lane a weight."""
    first = fold_8(_take(sums, weight), _take(sums, weight + 8))
    return fold_4(first, fold_8(_take(sums, weight + 4), _take(sums, weight + 12)))


@inlined
def _take_all(sums: np.ndarray, factor: float, out: np.ndarray) -> None:
    for k in range(0, len(out), LANES):
        even = fold_2(_take_four(sums, k), _take_four(sums, k + 2))
        odd = fold_2(_take_four(sums, k + 1), _take_four(sums, k + 3))
        store(out, k, fold_1(even, odd) * factor)


@in_place
def pull_back(
    weights: np.ndarray, problem: Problem, errors: np.ndarray, factor: float, out: np.ndarray
) -> None:
    """`factor` times Jᵀ errors, with the Jacobian at the `weights` that `mean_squared_error` last saw."""
    for tile in range(len(problem.x) - 1, -1, -1):  # the last ones are still in the cache
        for lane in _strips(problem, tile):
            _backward(weights, problem, errors, tile, lane)
    _take_all(problem.sums, factor, out)


@inlined
def last_gradient(weights: np.ndarray, problem: Problem, gradient: np.ndarray) -> None:
    """Of the mean squared error, at the `weights` that it last saw."""
    pull_back(weights, problem, problem.errors, 2.0 / problem.rows, gradient)


@inlined
def error_and_gradient(weights: np.ndarray, problem: Problem, gradient: np.ndarray) -> float:
    """The mean squared error. Its gradient is written to `gradient`."""
    error = mean_squared_error(weights, problem)
    last_gradient(weights, problem, gradient)
    return error
