"""Scaled conjugate gradients (Møller 1993)."""

import numpy as np

from tundish.fitting.trainers.recipe import TrainscgOptions
from tundish.fitting.trainers.stopping import RUNNING, STALLED, Watch, verdict
from tundish.kernels.arithmetic import combine, copy, dot, scale, spare
from tundish.kernels.network import Problem, error_and_gradient


def train(weights: np.ndarray, problem: Problem, watch: Watch, options: TrainscgOptions) -> tuple[int, int]:
    gradient, direction = spare(weights), spare(weights)
    trial, trial_gradient = spare(weights), spare(weights)
    restart_every = problem.hidden * (problem.x.shape[1] + 1) + 1
    error = error_and_gradient(weights, problem, gradient)
    scale(direction, -1.0, gradient)
    damping, curvature, moved, epoch = options.lambda_, 0.0, True, 0
    while True:
        reason = verdict(epoch, error, np.sqrt(dot(gradient, gradient)), weights, watch, options)
        if reason != RUNNING:
            return epoch, reason
        squared_length, descent = dot(direction, direction), -dot(direction, gradient)
        if moved:
            probe = options.sigma / np.sqrt(squared_length)
            combine(trial, 1.0, weights, probe, direction)
            error_and_gradient(trial, problem, trial_gradient)
            curvature = (dot(direction, trial_gradient) + descent) / probe
        delta = curvature + damping * squared_length
        if delta <= 0.0:  # damp until the curvature is positive
            damping = 2.0 * (damping - delta / squared_length)
            delta = curvature + damping * squared_length
        if not (0.0 < delta < np.inf and descent != 0.0):
            return epoch, STALLED
        epoch += 1

        combine(trial, 1.0, weights, descent / delta, direction)
        trial_error = error_and_gradient(trial, problem, trial_gradient)
        agreement = 2.0 * delta * (error - trial_error) / (descent * descent)
        moved = agreement >= 0.0
        if moved:
            keep = (dot(trial_gradient, trial_gradient) - dot(trial_gradient, gradient)) / descent
            combine(direction, keep if epoch % restart_every else 0.0, direction, -1.0, trial_gradient)
            error = trial_error
            copy(weights, trial)
            copy(gradient, trial_gradient)
        if agreement >= 0.75:
            damping *= 0.25
        elif not agreement >= 0.25:
            damping += delta * (1.0 - agreement) / squared_length
