"""Dense symmetric algebra for matrices of about a hundred rows, where LAPACK's overhead would dominate.

Matrices are square, padded with zeros to a multiple of LANES, and only their upper triangle counts.
Everything is built on one block product that sums down columns, so PANEL never changes a result.
"""

from typing import Any

import numpy as np

from tundish.kernels.jit import in_place, inlined, jit
from tundish.kernels.vectors import LANES, PANEL, filled_like, fma, load_lanes, load_panel, store, total

BLOCK = 4


@jit
def aligned_zeros(rows: int, columns: int) -> np.ndarray:
    """Zeros that start on a cache line."""
    memory = np.zeros(rows * columns + 8)
    start = (64 - np.intp(memory.ctypes.data) % 64) % 64 // 8
    return memory[start : start + rows * columns].reshape((rows, columns))


@jit
def padded_size(size: int) -> int:
    """With room for a right-hand side."""
    return (size // LANES + 1) * LANES


@jit
def square_matrix(size: int) -> np.ndarray:
    # An odd number of cache lines a row keeps the rows of a column out of one another's cache sets.
    return aligned_zeros(padded_size(size), padded_size(size) + 8)


@inlined
def _summed_block(
    out: np.ndarray, sign: float, a: np.ndarray, b: np.ndarray, corner: tuple[int, int], span: tuple[int, int]
) -> tuple[Any, Any, Any, Any]:
    """The BLOCK by PANEL piece of `out` at `corner`, plus sign * a[span].T @ b[span]."""
    row, column = corner
    sum0 = sum1 = sum2 = sum3 = filled_like(load_panel(out, corner), 0.0)
    i = np.uintp(row)
    for k in range(np.uintp(span[0]), np.uintp(span[1])):
        panel = load_panel(b, (np.intp(k), column))
        sum0 = fma(a[k, i], panel, sum0)
        sum1 = fma(a[k, i + np.uintp(1)], panel, sum1)
        sum2 = fma(a[k, i + np.uintp(2)], panel, sum2)
        sum3 = fma(a[k, i + np.uintp(3)], panel, sum3)
    return (
        fma(sign, sum0, load_panel(out, (row, column))),
        fma(sign, sum1, load_panel(out, (row + 1, column))),
        fma(sign, sum2, load_panel(out, (row + 2, column))),
        fma(sign, sum3, load_panel(out, (row + 3, column))),
    )


@inlined
def _store_block(out: np.ndarray, corner: tuple[int, int], rows: tuple[Any, Any, Any, Any]) -> None:
    row, column = corner
    store(out, (row, column), rows[0])
    store(out, (row + 1, column), rows[1])
    store(out, (row + 2, column), rows[2])
    store(out, (row + 3, column), rows[3])


@inlined
def add_block(out: np.ndarray, a: np.ndarray, corner: tuple[int, int], span: tuple[int, int]) -> None:
    """Add a[span].T @ a[span] to the BLOCK by PANEL piece of `out` at `corner`."""
    _store_block(out, corner, _summed_block(out, 1.0, a, a, corner, span))


@inlined
def _solve_block(
    out: np.ndarray, upper: np.ndarray, corner: tuple[int, int], first: int, reciprocals: tuple[float, ...]
) -> None:
    """One piece of X in UᵀX = out, in place. The rows above it are solved, and zero before row `first`."""
    a, b, c, d = _summed_block(out, -1.0, upper, out, corner, (first, corner[0]))
    i, j, k, m = (
        np.uintp(corner[0]),
        np.uintp(corner[0] + 1),
        np.uintp(corner[0] + 2),
        np.uintp(corner[0] + 3),
    )
    a = a * reciprocals[0]
    b = fma(-upper[i, j], a, b) * reciprocals[1]
    c = fma(-upper[j, k], b, fma(-upper[i, k], a, c)) * reciprocals[2]
    d = fma(-upper[k, m], c, fma(-upper[j, m], b, fma(-upper[i, m], a, d))) * reciprocals[3]
    _store_block(out, corner, (a, b, c, d))


@inlined
def _pivot_row(upper: np.ndarray, row: int, size: int) -> float:
    """Finish a row within the panel of the diagonal. Returns one over its pivot, NaN if there is none."""
    if row >= size:
        return 0.0
    start, own = row - row % PANEL, np.uintp(row)
    pivot, panel = upper[own, own], load_panel(upper, (row, start))
    for k in range(row - row % BLOCK, row):
        pivot -= upper[np.uintp(k), own] * upper[np.uintp(k), own]
        panel = fma(-upper[np.uintp(k), own], load_panel(upper, (k, start)), panel)
    reciprocal = 1.0 / np.sqrt(pivot) if 0.0 < pivot < np.inf else np.nan
    store(upper, (row, start), panel * reciprocal)
    return reciprocal


@in_place
def factorise(upper: np.ndarray, size: int) -> bool:
    """Turn A into U with A = UᵀU, in place. False if A is not positive definite.

    Column `size` may hold a right-hand side, which is forward-substituted on the way.
    """
    for block in range(0, size, BLOCK):
        start = block - block % PANEL
        _store_block(
            upper, (block, start), _summed_block(upper, -1.0, upper, upper, (block, start), (0, block))
        )
        a, b = _pivot_row(upper, block, size), _pivot_row(upper, block + 1, size)
        c, d = _pivot_row(upper, block + 2, size), _pivot_row(upper, block + 3, size)
        if np.isnan(a + b + c + d):
            return False
        for column in range(start + PANEL, size + 1, PANEL):
            _solve_block(upper, upper, (block, column), 0, (a, b, c, d))
        for row in range(block, block + BLOCK):
            for column in range(start, row):
                upper[np.uintp(row), np.uintp(column)] = 0.0
    return True


@in_place
def forward_substitute(upper: np.ndarray, size: int, right: np.ndarray) -> None:
    """Put another right-hand side where `factorise` would have left it. `right` is used up."""
    for row in range(size):
        own, beyond = np.uintp(row), row - row % LANES + LANES
        known = right[own] / upper[own, own]
        for k in range(row + 1, min(beyond, size)):
            right[np.uintp(k)] -= known * upper[own, np.uintp(k)]
        for k in range(beyond, size, LANES):
            store(right, k, fma(-known, load_lanes(upper, (row, k)), load_lanes(right, k)))
        upper[own, np.uintp(size)] = known


@in_place
def back_substitute(upper: np.ndarray, size: int, solution: np.ndarray) -> None:
    """Finish solving for the right-hand side that `factorise` carried."""
    zero = filled_like(load_lanes(solution, 0), 0.0)
    for k in range(0, len(solution), LANES):
        store(solution, k, zero)
    for row in range(size - 1, -1, -1):
        # Unknowns of the same group of lanes were stored a moment ago, and are quicker read one by one.
        beyond = row - row % LANES + LANES
        known = zero
        for k in range(beyond, size, LANES):
            known = fma(load_lanes(upper, (row, k)), load_lanes(solution, k), known)
        rest = upper[row, size] - total(known)
        for k in range(min(beyond, size) - 1, row, -1):
            rest -= upper[np.uintp(row), np.uintp(k)] * solution[np.uintp(k)]
        solution[row] = rest * (1.0 / upper[row, row])


@inlined
def _reciprocal(upper: np.ndarray, row: int, size: int) -> float:
    return 1.0 / upper[np.uintp(row), np.uintp(row)] if row < size else 0.0


@in_place
def trace_of_inverse(upper: np.ndarray, size: int, lower: np.ndarray) -> float:
    """tr((UᵀU)⁻¹), as the squared norm of U⁻ᵀ, which is built in `lower`."""
    squares = zero = filled_like(load_lanes(lower, (0, 0)), 0.0)
    for block in range(0, size, BLOCK):
        for row in range(block, block + BLOCK):
            for column in range(0, block + 1, LANES):
                store(lower, (row, column), zero)
            lower[row, row] = 1.0
        a, b = _reciprocal(upper, block, size), _reciprocal(upper, block + 1, size)
        c, d = _reciprocal(upper, block + 2, size), _reciprocal(upper, block + 3, size)
        for column in range(0, block + 1, PANEL):
            _solve_block(lower, upper, (block, column), column, (a, b, c, d))
        for row in range(block, min(block + BLOCK, size)):
            for column in range(0, row + 1, LANES):
                squares = fma(load_lanes(lower, (row, column)), load_lanes(lower, (row, column)), squares)
    return total(squares)


@in_place
def invert(upper: np.ndarray, size: int, lower: np.ndarray, inverse: np.ndarray) -> None:
    """The upper triangle of (UᵀU)⁻¹. `lower` is work space, and zero above its diagonal."""
    trace_of_inverse(upper, size, lower)
    zero = filled_like(load_panel(inverse, (0, 0)), 0.0)
    for block in range(0, size, BLOCK):
        for column in range(block - block % PANEL, size, PANEL):
            for row in range(block, block + BLOCK):
                store(inverse, (row, column), zero)
            add_block(inverse, lower, (block, column), (max(block, column), size))
