"""When a fit stops, and why."""

from typing import Any, NamedTuple

import numpy as np

from tundish.kernels.arithmetic import copy
from tundish.kernels.jit import inlined
from tundish.kernels.network import Problem, mean_squared_error

REASONS = ("running", "epochs", "goal", "min_grad", "mu_max", "max_fail", "stalled", "diverged")
RUNNING, EPOCHS, GOAL, MIN_GRAD, MU_MAX, MAX_FAIL, STALLED, DIVERGED = range(len(REASONS))


class Watch(NamedTuple):
    """The best epoch: by the rows in `problem`, which can also stop a fit, or else by the training rows."""

    problem: Problem
    best_weights: np.ndarray
    record: np.ndarray  # the lowest error so far, and the epochs since


@inlined
def verdict(epoch: int, error: float, slope: float, weights: np.ndarray, watch: Watch, options: Any) -> int:
    """RUNNING, or the reason to stop at these weights. `slope` is the norm of the gradient."""
    if not (error < np.inf and slope < np.inf):
        return DIVERGED
    if watch.problem.rows > 0:
        watched = mean_squared_error(weights, watch.problem)
        if watched < watch.record[0]:
            watch.record[0], watch.record[1] = watched, 0.0
            copy(watch.best_weights, weights)
        elif watched > watch.record[0]:
            watch.record[1] += 1.0
            if watch.record[1] >= options.max_fail:
                return MAX_FAIL
    elif error <= watch.record[0]:
        watch.record[0] = error
        copy(watch.best_weights, weights)
    if error <= options.goal:
        return GOAL
    if epoch >= options.epochs:
        return EPOCHS
    return MIN_GRAD if slope < options.min_grad else RUNNING
