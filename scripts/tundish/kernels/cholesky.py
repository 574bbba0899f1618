"""Dense symmetric algebra for matrices of about a hundred rows, where LAPACK's overhead would dominate.

Matrices come from `square_matrix`. Only their upper triangle counts: what lies below it may be anything.
Everything is built on one block product that sums down columns, so no result depends on the registers.
"""

from typing import Any, NamedTuple

import numpy as np

from tundish.kernels.arithmetic import aligned_vector
from tundish.kernels.jit import in_place, inlined, jit
from tundish.kernels.vectors import (
    LANES,
    REGISTER,
    filled_like,
    fma,
    load_eight,
    load_four,
    load_lanes,
    load_like,
    load_narrow,
    load_register,
    load_wide,
    store,
    total,
)

BLOCK = 4
Block = tuple[Any, Any, Any, Any]  # so many rows, as vectors or scalars
Pair = tuple[int, int]


@jit
def aligned_zeros(rows: int, columns: int) -> np.ndarray:
    return aligned_vector(rows * columns, np.float64).reshape((rows, columns))


@jit
def padded_size(size: int) -> int:
    """With room for a right-hand side."""
    return (size // LANES + 1) * LANES


@jit
def square_matrix(size: int) -> np.ndarray:
    # An odd number of cache lines a row keeps the rows of a column out of one another's cache sets.
    return aligned_zeros(padded_size(size), padded_size(size) + 8)


@inlined
def _at(matrix: np.ndarray, row: int, column: int) -> float:
    """Unsigned indices spare the test for negative ones."""
    return matrix[np.uintp(row), np.uintp(column)]


@inlined
def _load_block(matrix: np.ndarray, row: int, column: int, like: Any) -> Block:
    a, b = load_like(matrix, (row, column), like), load_like(matrix, (row + 1, column), like)
    return a, b, load_like(matrix, (row + 2, column), like), load_like(matrix, (row + 3, column), like)


@inlined
def _store_block(out: np.ndarray, row: int, column: int, rows: Block) -> None:
    for k in range(BLOCK):
        store(out, (row + k, column), rows[k])


@inlined
def _add_panel(
    out: np.ndarray, sign: float, a: np.ndarray, b: np.ndarray, corner: Pair, span: Pair, like: Any
) -> None:
    """Add sign * a[span].T @ b[span] to the piece of `out` at `corner`, as wide as `like`."""
    row, column = corner
    sum0 = sum1 = sum2 = sum3 = filled_like(like, 0.0)
    for k in range(span[0], span[1]):
        panel = load_like(b, (k, column), like)
        sum0, sum1 = fma(_at(a, k, row), panel, sum0), fma(_at(a, k, row + 1), panel, sum1)
        sum2, sum3 = fma(_at(a, k, row + 2), panel, sum2), fma(_at(a, k, row + 3), panel, sum3)
    old = _load_block(out, row, column, like)
    new = fma(sign, sum0, old[0]), fma(sign, sum1, old[1]), fma(sign, sum2, old[2]), fma(sign, sum3, old[3])
    _store_block(out, row, column, new)


@inlined
def add_product(
    out: np.ndarray,
    sign: float,
    a: np.ndarray,
    b: np.ndarray,
    row: int,
    columns: Pair,
    span: Pair,
    lower: bool,
) -> None:
    """Add sign * a[span].T @ b[span] to BLOCK rows of `out`. A `lower` triangular b's zeros are skipped.

    The columns are widened to whole registers, and perhaps one more, for which `square_matrix` has room.
    """
    column = columns[0] - columns[0] % REGISTER
    while column < columns[1]:
        left = (columns[1] - column + REGISTER - 1) // REGISTER
        rows = max(span[0], column * lower), span[1]
        if left == 3 or left > 4:  # two registers only just hide the latency, and one wastes half
            _add_panel(out, sign, a, b, (row, column), rows, load_wide(out, (0, 0)))
            column += 3 * REGISTER
        else:
            _add_panel(out, sign, a, b, (row, column), rows, load_narrow(out, (0, 0)))
            column += 2 * REGISTER


class Triangle(NamedTuple):
    """A BLOCK by BLOCK piece on U's diagonal. Rows past the matrix's size have a reciprocal of zero."""

    reciprocals: tuple[float, ...]  # of its diagonal
    above: tuple[float, ...]  # the rest, row by row


@inlined
def _above(upper: np.ndarray, i: int) -> tuple[float, ...]:
    ab, ac, ad = _at(upper, i, i + 1), _at(upper, i, i + 2), _at(upper, i, i + 3)
    return ab, ac, ad, _at(upper, i + 1, i + 2), _at(upper, i + 1, i + 3), _at(upper, i + 2, i + 3)


@inlined
def _reciprocal(upper: np.ndarray, row: int, size: int) -> float:
    return 1.0 / _at(upper, row, row) if row < size else 0.0


@inlined
def _triangle(upper: np.ndarray, i: int, size: int) -> Triangle:
    a, b = _reciprocal(upper, i, size), _reciprocal(upper, i + 1, size)
    return Triangle(
        (a, b, _reciprocal(upper, i + 2, size), _reciprocal(upper, i + 3, size)), _above(upper, i)
    )


@inlined
def _reciprocal_root(pivot: float, row: int, size: int) -> float:
    """Not finite unless the pivot is positive. The root and the division do not wait for each other."""
    return np.sqrt(pivot) * (1.0 / pivot) if row < size else 0.0


@inlined
def _factorised_triangle(matrix: np.ndarray, i: int, size: int) -> Triangle:
    """In scalars, as each pivot waits for the last. It rounds exactly as `_solved` does."""
    ab, ac, ad, bc, bd, cd = _above(matrix, i)
    a = _reciprocal_root(_at(matrix, i, i), i, size)
    ab, ac, ad = ab * a, ac * a, ad * a
    b = _reciprocal_root(fma(-ab, ab, _at(matrix, i + 1, i + 1)), i + 1, size)
    bc, bd = fma(-ab, ac, bc) * b, fma(-ab, ad, bd) * b
    c = _reciprocal_root(fma(-bc, bc, fma(-ac, ac, _at(matrix, i + 2, i + 2))), i + 2, size)
    cd = fma(-bc, bd, fma(-ac, ad, cd)) * c
    last = fma(-cd, cd, fma(-bd, bd, fma(-ad, ad, _at(matrix, i + 3, i + 3))))
    return Triangle((a, b, c, _reciprocal_root(last, i + 3, size)), (ab, ac, ad, bc, bd, cd))


@inlined
def _solved(triangle: Triangle, rows: Block) -> Block:
    """X in triangleᵀX = rows, which are scalars or vectors."""
    reciprocals, (ab, ac, ad, bc, bd, cd) = triangle
    a = rows[0] * reciprocals[0]
    b = fma(-ab, a, rows[1]) * reciprocals[1]
    c = fma(-bc, b, fma(-ac, a, rows[2])) * reciprocals[2]
    return a, b, c, fma(-cd, c, fma(-bd, b, fma(-ad, a, rows[3]))) * reciprocals[3]


@inlined
def _solve_rows(out: np.ndarray, triangle: Triangle, row: int, columns: Pair) -> None:
    like = load_register(out, (0, 0))
    for column in range(columns[0] - columns[0] % REGISTER, columns[1], REGISTER):
        _store_block(out, row, column, _solved(triangle, _load_block(out, row, column, like)))


@in_place
def factorise(upper: np.ndarray, size: int) -> bool:
    """Turn A into U with A = UᵀU, in place. False if A is not positive definite.

    Column `size` may hold a right-hand side, which is forward-substituted on the way.
    """
    for block in range(0, size, BLOCK):
        add_product(upper, -1.0, upper, upper, block, (block, size + 1), (0, block), False)
        triangle = _factorised_triangle(upper, block, size)
        a, b, c, d = triangle.reciprocals
        if not a + b + c + d < np.inf:
            return False
        _solve_rows(upper, triangle, block, (block, size + 1))
    return True


@in_place
def forward_substitute(upper: np.ndarray, size: int, right: np.ndarray) -> None:
    """Put another right-hand side where `factorise` would have left it. `right` is used up."""
    for i in range(0, size, BLOCK):
        known = _solved(_triangle(upper, i, size), (right[i], right[i + 1], right[i + 2], right[i + 3]))
        for k in range(i + BLOCK, size, BLOCK):
            rest = load_four(right, k)
            for row in range(BLOCK):
                rest = fma(-known[row], load_four(upper, (i + row, k)), rest)
            store(right, k, rest)
        for row in range(BLOCK):
            upper[np.uintp(i + row), np.uintp(size)] = known[row]


@in_place
def back_substitute(upper: np.ndarray, size: int, solution: np.ndarray) -> None:
    """Finish solving for the right-hand side that `factorise` carried."""
    zero, last = filled_like(load_four(solution, 0), 0.0), (size - 1) // BLOCK * BLOCK
    for k in range(last + BLOCK, len(solution), BLOCK):
        store(solution, k, zero)
    for i in range(last, -1, -BLOCK):
        sum0 = sum1 = sum2 = sum3 = zero
        for k in range(last, i, -BLOCK):  # the unknowns that were found last are needed last
            known = load_four(solution, k)
            sum0 = fma(load_four(upper, (i, k)), known, sum0)
            sum1 = fma(load_four(upper, (i + 1, k)), known, sum1)
            sum2 = fma(load_four(upper, (i + 2, k)), known, sum2)
            sum3 = fma(load_four(upper, (i + 3, k)), known, sum3)
        a, b = _at(upper, i, size) - total(sum0), _at(upper, i + 1, size) - total(sum1)
        c, d = _at(upper, i + 2, size) - total(sum2), _at(upper, i + 3, size) - total(sum3)
        reciprocals, (ab, ac, ad, bc, bd, cd) = _triangle(upper, i, size)
        d, c, b, a = _solved(Triangle(reciprocals[::-1], (cd, bd, ad, bc, ac, ab)), (d, c, b, a))
        solution[i], solution[i + 1], solution[i + 2], solution[i + 3] = a, b, c, d


@in_place
def trace_of_inverse(upper: np.ndarray, size: int, lower: np.ndarray) -> float:
    """tr((UᵀU)⁻¹), as the squared norm of U⁻ᵀ, which is built in `lower`."""
    squares = zero = filled_like(load_lanes(lower, (0, 0)), 0.0)
    for block in range(0, size, BLOCK):
        for row in range(block, block + BLOCK):
            for column in range(0, block + 1, LANES):
                store(lower, (row, column), zero)
            lower[row, row] = 1.0
        add_product(lower, -1.0, upper, lower, block, (0, block), (0, block), True)
        _solve_rows(lower, _triangle(upper, block, size), block, (0, block + BLOCK))
        for row in range(block, min(block + BLOCK, size)):
            for column in range(0, row + 1, LANES):
                squares = fma(load_lanes(lower, (row, column)), load_lanes(lower, (row, column)), squares)
    return total(squares)


@inlined
def clear_rows(matrix: np.ndarray, block: int) -> None:
    """BLOCK rows, from the group of lanes that the diagonal lies in."""
    zero = filled_like(load_eight(matrix, (0, 0)), 0.0)
    for column in range(block - block % LANES, matrix.shape[1], 8):
        _store_block(matrix, block, column, (zero, zero, zero, zero))


@in_place
def invert(upper: np.ndarray, size: int, lower: np.ndarray, inverse: np.ndarray) -> None:
    """The upper triangle of (UᵀU)⁻¹. `lower` is work space, and zero above its diagonal."""
    trace_of_inverse(upper, size, lower)
    for block in range(0, size, BLOCK):
        clear_rows(inverse, block)
        add_product(inverse, 1.0, lower, lower, block, (block, size), (block, size), True)
