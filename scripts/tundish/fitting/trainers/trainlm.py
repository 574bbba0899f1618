"""Levenberg-Marquardt."""

import numpy as np

from tundish.fitting.trainers.marquardt import descend
from tundish.fitting.trainers.recipe import TrainlmOptions
from tundish.fitting.trainers.stopping import MU_MAX, RUNNING, Watch, verdict
from tundish.kernels.gauss_newton import linearise, system_for
from tundish.kernels.network import Problem, mean_squared_error


def train(weights: np.ndarray, problem: Problem, watch: Watch, options: TrainlmOptions) -> tuple[int, int]:
    system = system_for(problem)
    error, mu, epoch = mean_squared_error(weights, problem), options.mu, 0
    while True:
        reason = verdict(epoch, error, linearise(weights, problem, system), weights, watch, options)
        if reason != RUNNING:
            return epoch, reason
        error, mu = descend(weights, problem, system, (error, 1.0, 0.0, mu), options)
        if mu > options.mu_max:
            return epoch, MU_MAX
        epoch += 1
