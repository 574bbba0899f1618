import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tundish.kernels.evaluation import nearest, sum_of_bumps, sum_of_monomials, tanh_layer
from tundish.model.distances import correlation
from tundish.model.polynomials import factors_up_to
from tundish.model.terms import monomials

RANDOM = np.random.default_rng(0)
X, POINTS, (HEIGHTS, BIASES) = (RANDOM.normal(size=shape) for shape in ((243, 3), (20, 3), (2, 20)))
CUBIC = factors_up_to(3, 3)
SQUARES = cdist(X, POINTS, "sqeuclidean")
KERNELS = {
    "network": (tanh_layer, (POINTS, BIASES, HEIGHTS), np.tanh(X @ POINTS.T + BIASES) @ HEIGHTS),
    "smooth": (sum_of_bumps, (POINTS, HEIGHTS, True, 0), correlation(SQUARES, True) @ HEIGHTS),
    "matern": (sum_of_bumps, (POINTS, HEIGHTS, False, 0), correlation(SQUARES, False) @ HEIGHTS),
    "rough": (
        sum_of_bumps,
        (POINTS, HEIGHTS, False, 0.4),
        (correlation(SQUARES, False) + 0.4 * np.exp(-np.abs(X[:, None] - POINTS).sum(axis=2))) @ HEIGHTS,
    ),
    "cubic": (sum_of_monomials, (CUBIC, HEIGHTS), monomials(X, CUBIC) @ HEIGHTS),
    "nearest": (nearest, (POINTS,), np.sqrt(SQUARES.min(axis=1))),
}


@pytest.mark.parametrize("name", KERNELS)
def test_a_row_has_numpys_value_whatever_rows_stand_beside_it(name):
    kernel, parameters, expected = KERNELS[name]
    whole = kernel(X, *parameters)
    np.testing.assert_allclose(whole, expected, rtol=1e-13, atol=1e-13)
    for rows in (slice(0), slice(7, 8), slice(1, 81), slice(80, 241), slice(None, None, -2)):
        assert np.array_equal(kernel(X[rows], *parameters), whole[rows])


@pytest.mark.parametrize("name", KERNELS)
def test_parts_that_do_not_fit_are_refused_before_memory_is_read(name):
    kernel, (first, *others), _ = KERNELS[name]
    with pytest.raises(ValueError, match="do not fit"):
        kernel(X[:, :2], first, *others)
    if others:
        with pytest.raises(ValueError, match="do not fit"):
            kernel(X, first[1:], *others)
