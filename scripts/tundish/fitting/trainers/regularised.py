"""Bayesian regularisation for the recommended model's networks, free of trainbr's duty to follow MATLAB.

On smooth data Levenberg-Marquardt creeps along a curved valley. Here each step is bent back into it by chord
iterations: new errors, but the same Jacobian and the same factor, which are nearly all of an epoch's cost.
"""

import numpy as np

from tundish.fitting.trainers.marquardt import FIRST_ALPHA, SETTLING_EPOCHS, SMALLEST_MU
from tundish.kernels.arithmetic import combine, copy, dot
from tundish.kernels.cholesky import aligned_zeros, back_substitute, forward_substitute
from tundish.kernels.gauss_newton import System, damped_step, effective_parameters, linearise, system_for
from tundish.kernels.jit import in_place
from tundish.kernels.network import Problem, mean_squared_error, pull_back

CORRECTIONS = 2
FIRST_MU, MU_FALL, MU_RISE, MOST_MU = 0.005, 3.0, 4.0, 1e10
EVIDENCE_EVERY = 2  # epochs between estimates of α and β
# It ends when the generalised cross-validation error has not fallen by this share in so many epochs.
PROGRESS, PATIENCE = 0.05, 6


@in_place
def _objective(weights: np.ndarray, problem: Problem, ratio: float) -> float:
    return problem.rows * mean_squared_error(weights, problem) + ratio * dot(weights, weights)


@in_place
def _corrected(
    weights: np.ndarray,
    here: Problem,
    there: Problem,
    system: System,
    ratio: float,
    mu: float,
    work: np.ndarray,
) -> float:
    """Leave the best end of a damped step in work[0], and return its objective."""
    best, trial, pull = work[0], work[1], work[2]
    if not damped_step(system, weights, 1.0, ratio, mu, best):
        return np.inf
    combine(best, 1.0, weights, -1.0, best)
    lowest = _objective(best, there, ratio)
    for _ in range(CORRECTIONS):
        pull_back(weights, here, there.errors, 1.0, pull)
        combine(pull, 1.0, pull, ratio + mu, best)
        combine(pull, 1.0, pull, -mu, weights)
        forward_substitute(system.factor, system.size, pull)
        back_substitute(system.factor, system.size, trial)
        combine(trial, 1.0, best, -1.0, trial)
        value = _objective(trial, there, ratio)
        if not value < lowest:
            break
        copy(best, trial)
        lowest = value
    return lowest


def train(weights: np.ndarray, here: Problem, there: Problem, epochs: int) -> float:
    """Lower Σe² + (α/β) Σw² in place. `there` is `here` with a work space of its own.

    Returns the squared error that generalised cross-validation expects on new rows.
    """
    system, work, rows = system_for(here), aligned_zeros(3, len(weights)), here.rows
    ratio, mu, expected, record, record_epoch = FIRST_ALPHA, FIRST_MU, np.inf, np.inf, 0
    for epoch in range(epochs):
        squares, size = rows * mean_squared_error(weights, here), dot(weights, weights)
        linearise(weights, here, system)
        if epoch >= SETTLING_EPOCHS and (epoch - SETTLING_EPOCHS) % EVIDENCE_EVERY == 0:
            gamma = effective_parameters(system, weights, 1.0, ratio)
            if 0.0 < gamma < rows and size > 0.0:  # otherwise rounding has won: keep the last values
                noise = squares / (rows - gamma)
                ratio, expected = noise * gamma / size, noise * rows / (rows - gamma)
            if expected < (1.0 - PROGRESS) * record:
                record, record_epoch = expected, epoch
            if epoch - record_epoch >= PATIENCE:
                break
        while not _corrected(weights, here, there, system, ratio, mu, work) < squares + ratio * size:
            mu *= MU_RISE
            if mu > MOST_MU:
                return expected
        copy(weights, work[0])
        mu = max(mu / MU_FALL, SMALLEST_MU)
    return expected
