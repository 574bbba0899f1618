import numpy as np
import pytest

from tundish.kernels.cholesky import back_substitute, factorise, forward_substitute, invert
from tundish.kernels.jit import call_compiled
from tundish.kernels.vectors import LANES


def work_through(upper, size, lower, inverse, right, solutions):
    if not factorise(upper, size):
        return False
    back_substitute(upper, size, solutions[0])
    forward_substitute(upper, size, right)
    back_substitute(upper, size, solutions[1])
    invert(upper, size, lower, inverse)
    return True


def results(matrix, rights):
    """The factor, the inverse and the solutions, or None. The work space starts dirty where it may."""
    size, padded = len(matrix), (len(matrix) // LANES + 1) * LANES
    upper, lower, inverse = np.zeros((3, padded, padded + 8))
    upper[:size, :size], upper[:size, size] = (
        np.triu(matrix) + np.tril(np.full_like(matrix, 7), -1),
        rights[0],
    )
    right, solutions, inverse[:] = np.pad(rights[1], (0, padded - size)), np.ones((2, padded)), 7
    if not call_compiled(work_through, upper, size, lower, inverse, right, solutions):
        return None
    assert not solutions[:, size:].any()
    return np.triu(upper[:size, :size]), np.triu(inverse[:size, :size]), solutions[:, :size]


def test_every_remainder_of_blocks_and_registers_matches_lapack():
    random = np.random.default_rng(0)
    for size in range(1, 75):
        root, rights = random.normal(size=(2 * size, size)), random.normal(size=(2, size))
        matrix = root.T @ root + np.eye(size)
        upper, inverse, solutions = results(matrix, rights)
        np.testing.assert_allclose(upper, np.linalg.cholesky(matrix).T, atol=1e-13)
        np.testing.assert_allclose(inverse, np.triu(np.linalg.inv(matrix)), atol=1e-13)
        np.testing.assert_allclose(solutions, np.linalg.solve(matrix, rights.T).T, atol=1e-13)


def test_a_nearly_singular_matrix_is_still_the_product_of_its_factors():
    points = np.linspace(0, 1, 45)
    matrix = np.exp(-((points[:, None] - points) ** 2)) + 1e-13 * np.eye(45)
    upper = results(matrix, np.ones((2, 45)))[0]
    np.testing.assert_allclose(upper.T @ upper, matrix, rtol=0, atol=2e-15)


@pytest.mark.parametrize("pivot", [0, -1, np.inf, np.nan])
def test_a_bad_pivot_is_refused_in_any_row(pivot):
    for row in range(10):
        assert results(np.diag(np.where(np.arange(10) == row, pivot, 1.0)), np.ones((2, 10))) is None
