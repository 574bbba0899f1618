"""Bayesian regularisation: Levenberg-Marquardt on βΣe² + αΣw² (MacKay 1992; Foresee and Hagan 1997)."""

import numpy as np

from tundish.fitting.trainers.marquardt import FIRST_ALPHA, SETTLING_EPOCHS, descend
from tundish.fitting.trainers.recipe import TrainbrOptions
from tundish.fitting.trainers.stopping import MU_MAX, RUNNING, Watch, verdict
from tundish.kernels.arithmetic import dot
from tundish.kernels.gauss_newton import effective_parameters, linearise, system_for
from tundish.kernels.network import Problem, mean_squared_error


def train(weights: np.ndarray, problem: Problem, watch: Watch, options: TrainbrOptions) -> tuple[int, int]:
    system = system_for(problem)
    error, mu, epoch = mean_squared_error(weights, problem), options.mu, 0
    beta, alpha = 1.0, FIRST_ALPHA
    while True:
        reason = verdict(epoch, error, linearise(weights, problem, system), weights, watch, options)
        if reason != RUNNING:
            return epoch, reason
        if epoch >= SETTLING_EPOCHS:
            gamma, size = effective_parameters(system, weights, beta, alpha), dot(weights, weights)
            if 0.0 < gamma < problem.rows and size > 0.0:  # otherwise rounding has won: keep the last values
                alpha = gamma / (2.0 * size)
                beta = (problem.rows - gamma) / (2.0 * problem.rows * error)
        error, mu = descend(weights, problem, system, (error, beta, alpha, mu), options)
        if mu > options.mu_max:
            return epoch, MU_MAX
        epoch += 1
