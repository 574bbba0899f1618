"""The search for a damping that lowers βΣe² + αΣw², shared by trainlm and trainbr."""

from typing import Any

import numpy as np

from tundish.kernels.arithmetic import combine, copy, dot, spare
from tundish.kernels.gauss_newton import System, damped_step
from tundish.kernels.jit import jit
from tundish.kernels.network import Problem, mean_squared_error

SMALLEST_MU = 1e-20  # at zero it could never grow again
FIRST_ALPHA = 0.01  # small but not zero, so that γ stays below the number of rows from the start
SETTLING_EPOCHS = 5  # α and β judged from an unfitted network can shrink every weight to zero for good


@jit
def descend(
    weights: np.ndarray, problem: Problem, system: System, state: tuple[float, ...], options: Any
) -> tuple[float, float]:
    """Take one step from `state` = (error, beta, alpha, mu), and return the new error and mu.

    A mu above mu_max says that no step helped, and that the weights have not moved.
    """
    error, beta, alpha, mu = state
    objective = beta * problem.rows * error + alpha * dot(weights, weights)
    trial = spare(weights)
    while mu <= options.mu_max:
        if damped_step(system, weights, beta, alpha, mu, trial):
            combine(trial, 1.0, weights, -1.0, trial)
            trial_error = mean_squared_error(trial, problem)
            if beta * problem.rows * trial_error + alpha * dot(trial, trial) < objective:
                copy(weights, trial)
                return trial_error, max(mu * options.mu_dec, SMALLEST_MU)
        mu = max(mu * options.mu_inc, SMALLEST_MU)
    return error, mu
