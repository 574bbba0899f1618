import numpy as np
import pytest

import oracle
from tundish.kernels.cholesky import back_substitute, forward_substitute
from tundish.kernels.gauss_newton import damped_step, effective_parameters, linearise, system_for
from tundish.kernels.jit import call_compiled
from tundish.kernels.network import (
    error_and_gradient,
    mean_squared_error,
    padded,
    problem_of,
    pull_back,
    weight_count,
)
from tundish.kernels.tanh import SCHEMES, tanh
from tundish.kernels.vectors import LANES, load_lanes, store

# Sizes on both sides of every tile, strip, lane, register and block boundary.
SHAPES = [
    (1, 1, 1),
    (20, 7, 1),
    (21, 8, 4),
    (41, 3, 2),
    (79, 2, 3),
    (80, 3, 3),
    (81, 1, 5),
    (159, 10, 10),
    (161, 15, 2),
    (50, 16, 7),
    (300, 4, 21),
]


def case(rows, inputs, hidden):
    random = np.random.default_rng(rows)
    weights = random.normal(0, 0.7, weight_count(inputs, hidden))
    return weights, random.uniform(-1, 1, (rows, inputs)), random.uniform(-1, 1, rows)


def apply_tanh(values):
    for start in range(0, len(values), LANES):
        store(values, start, tanh(load_lanes(values, start)))


def evaluate(weights, problem, gradient):
    return error_and_gradient(weights, problem, gradient)


def solve(weights, problem, step):
    system = system_for(problem)
    mean_squared_error(weights, problem)
    slope = linearise(weights, problem, system)
    return (
        slope,
        damped_step(system, weights, 2.0, 0.3, 0.1, step),
        effective_parameters(system, weights, 2.0, 0.3),
    )


def kernel_gradient(weights, x, y, hidden, dtype):
    gradient = padded(0 * weights, dtype)
    error = call_compiled(evaluate, padded(weights, dtype), problem_of(x, y, hidden, dtype), gradient)
    assert not gradient[len(weights) :].any()
    return error, gradient[: len(weights)]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_tanh_keeps_its_error_bound(dtype):
    small = np.geomspace(1e-30, 1, 995)
    x = np.concatenate([np.linspace(-25, 25, 399_000), small, [0, 1e30, -1e30, np.inf, -np.inf]]).astype(
        dtype
    )
    values = x.copy()
    call_compiled(apply_tanh, values)
    assert np.abs(values - np.tanh(x.astype(float))).max() <= SCHEMES[8 * x.itemsize].error
    values[:] = np.nan
    call_compiled(apply_tanh, values)
    assert np.isnan(values).all()


@pytest.mark.parametrize(("rows", "inputs", "hidden"), SHAPES)
def test_gradient_matches_finite_differences(rows, inputs, hidden):
    weights, x, y = case(rows, inputs, hidden)
    error, gradient = kernel_gradient(weights, x, y, hidden, np.float64)
    differences = [
        (oracle.error(weights + step, x, y, hidden) - oracle.error(weights - step, x, y, hidden)) / 2e-6
        for step in 1e-6 * np.eye(len(weights))
    ]
    assert error == pytest.approx(oracle.error(weights, x, y, hidden), rel=1e-13)
    np.testing.assert_allclose(gradient, differences, atol=1e-7)


@pytest.mark.parametrize(("rows", "inputs", "hidden"), SHAPES)
def test_float32_gradient_is_within_its_bound(rows, inputs, hidden):
    weights, x, y = case(rows, inputs, hidden)
    exact = oracle.gradient(weights, x, y, hidden)
    gradient = kernel_gradient(weights, x, y, hidden, np.float32)[1]
    assert np.linalg.norm(gradient - exact) < 2e-5 * np.linalg.norm(exact)


@pytest.mark.parametrize(("rows", "inputs", "hidden"), SHAPES)
def test_normal_equations_match_lapack(rows, inputs, hidden):
    weights, x, y = case(rows, inputs, hidden)
    step, size = padded(0 * weights, float), len(weights)
    slope, solved, gamma = call_compiled(solve, padded(weights, float), problem_of(x, y, hidden, float), step)
    jacobian, errors = oracle.jacobian(weights, x, hidden), oracle.predict(weights, x, hidden) - y
    normal = 2 * jacobian.T @ jacobian
    expected = np.linalg.solve(normal + 0.4 * np.eye(size), 2 * jacobian.T @ errors + 0.3 * weights)
    assert solved and not step[size:].any()
    np.testing.assert_allclose(step[:size], expected, atol=1e-9)
    assert slope == pytest.approx(np.linalg.norm(oracle.gradient(weights, x, y, hidden)))
    assert gamma == pytest.approx(size - 0.3 * np.trace(np.linalg.inv(normal + 0.3 * np.eye(size))))


def chord(weights, problem, errors, step):
    system, pull = system_for(problem), np.zeros_like(step)
    mean_squared_error(weights, problem)
    linearise(weights, problem, system)
    damped_step(system, weights, 1.0, 0.3, 0.1, step)
    pull_back(weights, problem, errors, 1.0, pull)
    forward_substitute(system.factor, system.size, pull)
    back_substitute(system.factor, system.size, step)


@pytest.mark.parametrize(("rows", "inputs", "hidden"), SHAPES)
def test_a_factor_serves_again_for_other_errors(rows, inputs, hidden):
    weights, x, y = case(rows, inputs, hidden)
    problem, step = problem_of(x, y, hidden, float), padded(0 * weights, float)
    call_compiled(chord, padded(weights, float), problem, problem.y.copy(), step)
    jacobian = oracle.jacobian(weights, x, hidden)
    expected = np.linalg.solve(jacobian.T @ jacobian + 0.4 * np.eye(len(weights)), jacobian.T @ y)
    np.testing.assert_allclose(step[: len(weights)], expected, atol=1e-9)
