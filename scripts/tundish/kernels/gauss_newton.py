"""The normal equations of a network's squared error, and damped steps from them. float64 only."""

from typing import NamedTuple

import numpy as np

from tundish.kernels.cholesky import (
    BLOCK,
    add_product,
    aligned_zeros,
    back_substitute,
    clear_rows,
    factorise,
    square_matrix,
    trace_of_inverse,
)
from tundish.kernels.jit import in_place, inlined, jit
from tundish.kernels.network import PLACES, Problem
from tundish.kernels.vectors import LANES, TILE, fma, load_eight, load_lanes, store


class System(NamedTuple):
    size: int  # the number of weights
    normal: np.ndarray  # JᵀJ, with Jᵀe in column `size`; e is prediction minus target
    factor: np.ndarray
    inverse: np.ndarray
    jacobian: np.ndarray  # of the tile in hand, with e in column `size`
    inputs: np.ndarray  # row, input: the problem's, transposed
    slopes: np.ndarray  # node, place: the prediction's derivative by each weighted sum, in the tile in hand


@jit
def system_for(problem: Problem) -> System:
    width = problem.x.shape[1]
    size = problem.hidden * (width + 1) + 1
    normal, factor, inverse = square_matrix(size), square_matrix(size), square_matrix(size)
    jacobian, inputs = aligned_zeros(TILE, normal.shape[1]), aligned_zeros(problem.rows, (width + 7) // 8 * 8)
    for row in range(problem.rows):
        for i in range(width):
            inputs[row, i] = problem.x[row // TILE, i, PLACES[row % TILE]]
    return System(size, normal, factor, inverse, jacobian, inputs, aligned_zeros(problem.hidden, TILE))


@inlined
def _fill_jacobian(weights: np.ndarray, problem: Problem, tile: int, rows: int, system: System) -> None:
    hidden, width, jacobian = problem.hidden, problem.x.shape[1], system.jacobian
    output_layer, first = hidden * width, tile * TILE
    for node in range(hidden):
        for k in range(0, TILE, LANES):
            activation = load_lanes(problem.activations, (tile, node, k))
            store(system.slopes, (node, k), fma(activation, activation, -1.0) * -weights[output_layer + node])
    for row in range(rows):
        place = PLACES[row]
        for i in range((width - 1) // 8 * 8, -1, -8):  # last first, as its overhang must be overwritten
            values = load_eight(system.inputs, (first + row, i))
            for node in range(hidden):
                store(jacobian, (row, node * width + i), system.slopes[node, place] * values)
        for node in range(hidden):
            jacobian[row, np.uintp(output_layer + node)] = problem.activations[np.uintp(tile), node, place]
        jacobian[row, np.uintp(system.size - 1)] = 1.0
        jacobian[row, np.uintp(system.size)] = problem.errors[np.uintp(first) + place]


@in_place
def linearise(weights: np.ndarray, problem: Problem, system: System) -> float:
    """Build JᵀJ and Jᵀe at the `weights` that `mean_squared_error` last saw. Returns its gradient's norm."""
    size, normal, jacobian = system.size, system.normal, system.jacobian
    for block in range(0, size, BLOCK):
        clear_rows(normal, block)
    for tile in range(len(problem.x)):
        rows = min(TILE, problem.rows - tile * TILE)
        _fill_jacobian(weights, problem, tile, rows, system)
        for block in range(0, size, BLOCK):
            add_product(normal, 1.0, jacobian, jacobian, block, (block, size + 1), (0, rows), False)
    squares = 0.0
    for row in range(size):
        squares += normal[row, size] * normal[row, size]
    return 2.0 * np.sqrt(squares) / problem.rows


@inlined
def _factorised(system: System, beta: float, shift: float, alpha: float, weights: np.ndarray) -> bool:
    size, normal, factor = system.size, system.normal, system.factor
    for row in range(size + -size % BLOCK):  # whole blocks
        for column in range(row - row % 8, size + 1, 8):
            store(factor, (row, column), beta * load_eight(normal, (row, column)))
    for row in range(size):
        factor[row, row] += shift
        factor[row, size] += alpha * weights[row]
    return factorise(factor, size)


@inlined
def damped_step(
    system: System, weights: np.ndarray, beta: float, alpha: float, mu: float, uphill: np.ndarray
) -> bool:
    """Solve (βJᵀJ + (α + μ)I) uphill = βJᵀe + αw. False if the matrix cannot be factorised."""
    if not _factorised(system, beta, alpha + mu, alpha, weights):
        return False
    back_substitute(system.factor, system.size, uphill)
    return True


@in_place
def effective_parameters(system: System, weights: np.ndarray, beta: float, alpha: float) -> float:
    """MacKay's γ = P - α tr((βJᵀJ + αI)⁻¹), or NaN if the matrix cannot be factorised."""
    if not _factorised(system, beta, alpha, alpha, weights):
        return np.nan
    return system.size - alpha * trace_of_inverse(system.factor, system.size, system.inverse)
