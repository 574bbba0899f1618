"""Gradient descent with momentum and an adaptive learning rate."""

import numpy as np

from tundish.fitting.trainers.recipe import TraingdxOptions
from tundish.fitting.trainers.stopping import RUNNING, Watch, verdict
from tundish.kernels.arithmetic import combine, copy, dot, scale, spare
from tundish.kernels.network import Problem, error_and_gradient, last_gradient, mean_squared_error


def train(weights: np.ndarray, problem: Problem, watch: Watch, options: TraingdxOptions) -> tuple[int, int]:
    gradient, step, trial = spare(weights), spare(weights), spare(weights)
    error = error_and_gradient(weights, problem, gradient)
    rate, epoch = options.lr, 0
    scale(step, -rate, gradient)
    while True:
        reason = verdict(epoch, error, np.sqrt(dot(gradient, gradient)), weights, watch, options)
        if reason != RUNNING:
            return epoch, reason
        epoch += 1
        combine(step, options.mc, step, -(1.0 - options.mc) * rate, gradient)
        combine(trial, 1.0, weights, 1.0, step)
        trial_error = mean_squared_error(trial, problem)
        if trial_error <= options.max_perf_inc * error:  # false for NaN, so an overflow is a dropped step
            if trial_error < error:
                rate *= options.lr_inc
            error = trial_error
            copy(weights, trial)
            last_gradient(trial, problem, gradient)  # a dropped step needs none
        else:
            rate *= options.lr_dec
            scale(step, -rate, gradient)
