"""Resilient backpropagation (Riedmiller and Braun 1993), without weight backtracking, as in MATLAB."""

import numpy as np

from tundish.fitting.trainers.recipe import TrainrpOptions
from tundish.fitting.trainers.stopping import DIVERGED, RUNNING, Watch, verdict
from tundish.kernels.arithmetic import copy, dot, spare
from tundish.kernels.network import Problem, error_and_gradient


def train(weights: np.ndarray, problem: Problem, watch: Watch, options: TrainrpOptions) -> tuple[int, int]:
    gradient, trial = spare(weights), spare(weights)
    last_sign, size = np.zeros(len(weights)), np.full(len(weights), options.delta0)
    error = error_and_gradient(weights, problem, gradient)
    epoch = 0
    while True:
        reason = verdict(epoch, error, np.sqrt(dot(gradient, gradient)), weights, watch, options)
        if reason != RUNNING:
            return epoch, reason
        epoch += 1
        for k in range(len(weights)):
            sign = np.sign(gradient[k])
            if sign * last_sign[k] > 0:
                size[k] = min(size[k] * options.delt_inc, options.deltamax)
            elif sign * last_sign[k] < 0:
                size[k] *= options.delt_dec
            trial[k] = weights[k] - sign * size[k]
            last_sign[k] = sign
        error = error_and_gradient(trial, problem, gradient)
        if not error < np.inf:
            return epoch, DIVERGED  # the weights stay at the last finite error
        copy(weights, trial)
