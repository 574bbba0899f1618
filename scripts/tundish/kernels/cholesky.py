"""Dense symmetric algebra for matrices of about a hundred rows, where LAPACK's overhead would dominate.

Matrices are square, padded with zeros to a multiple of LANES, and only their upper triangle counts.
Everything is built on one block product that sums down columns, so PANEL never changes a result.
"""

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
def add_block(
    out: np.ndarray, sign: float, a: np.ndarray, b: np.ndarray, corner: tuple[int, int], span: tuple[int, int]
) -> None:
    """Add sign * a[span].T @ b[span] to the BLOCK by PANEL piece of `out` at `corner`."""
    row, column = corner
    sum0 = sum1 = sum2 = sum3 = filled_like(load_panel(out, corner), 0.0)
    i = np.uintp(row)
    for k in range(np.uintp(span[0]), np.uintp(span[1])):
        panel = load_panel(b, (np.intp(k), column))
        sum0 = fma(a[k, i], panel, sum0)
        sum1 = fma(a[k, i + np.uintp(1)], panel, sum1)
        sum2 = fma(a[k, i + np.uintp(2)], panel, sum2)
        sum3 = fma(a[k, i + np.uintp(3)], panel, sum3)
    store(out, (row, column), fma(sign, sum0, load_panel(out, (row, column))))
    store(out, (row + 1, column), fma(sign, sum1, load_panel(out, (row + 1, column))))
    store(out, (row + 2, column), fma(sign, sum2, load_panel(out, (row + 2, column))))
    store(out, (row + 3, column), fma(sign, sum3, load_panel(out, (row + 3, column))))


@inlined
def _finish_row(
    out: np.ndarray, upper: np.ndarray, row: int, columns: tuple[int, int], reciprocal: float
) -> None:
    """Eliminate the earlier rows of the same block from out[row], and divide by the pivot."""
    for column in range(columns[0], columns[1], PANEL):
        panel = load_panel(out, (row, column))
        for k in range(row - row % BLOCK, row):
            panel = fma(-upper[np.uintp(k), np.uintp(row)], load_panel(out, (k, column)), panel)
        store(out, (row, column), panel * reciprocal)


@in_place
def factorise(upper: np.ndarray, size: int) -> bool:
    """Turn A into U with A = UᵀU, in place. False if A is not positive definite.

    Column `size` may hold a right-hand side, which is forward-substituted on the way.
    """
    for block in range(0, size, BLOCK):
        start = block - block % PANEL
        for column in range(start, size + 1, PANEL):
            add_block(upper, -1.0, upper, upper, (block, column), (0, block))
        for row in range(block, min(block + BLOCK, size)):
            pivot = upper[row, row]
            for k in range(block, row):
                pivot -= upper[k, row] * upper[k, row]
            if not 0.0 < pivot < np.inf:
                return False
            _finish_row(upper, upper, row, (start, size + 1), 1.0 / np.sqrt(pivot))
        for row in range(block, block + BLOCK):
            for column in range(start, row):
                upper[np.uintp(row), np.uintp(column)] = 0.0
    return True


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


@in_place
def trace_of_inverse(upper: np.ndarray, size: int, lower: np.ndarray) -> float:
    """tr((UᵀU)⁻¹), as the squared norm of U⁻ᵀ, which is built in `lower`."""
    squares = zero = filled_like(load_lanes(lower, (0, 0)), 0.0)
    for block in range(0, size, BLOCK):
        for row in range(block, block + BLOCK):
            for column in range(0, block + 1, LANES):
                store(lower, (row, column), zero)
            lower[row, row] = 1.0
        for column in range(0, block, PANEL):
            add_block(lower, -1.0, upper, lower, (block, column), (column, block))
        for row in range(block, min(block + BLOCK, size)):
            _finish_row(lower, upper, row, (0, row + 1), 1.0 / upper[row, row])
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
            add_block(inverse, 1.0, lower, lower, (block, column), (max(block, column), size))
