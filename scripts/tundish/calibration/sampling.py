"""Draws from a likelihood over the unit cube, by tempering a swarm that starts out even."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax
from scipy.stats import qmc

SWARM, MOST_STAGES = 512, 60
MOVES, LAST_MOVES = 4, 12  # of each stage; and those whose positions are the draws
KEPT = 0.5  # of the swarm's effective size, from one stage to the next

Likelihood = Callable[[np.ndarray], np.ndarray]  # its logarithm, for each row


def _effective(logs: np.ndarray) -> float:
    return float(1 / (softmax(logs) ** 2).sum() / len(logs))


def _next_step(logs: np.ndarray, left: float) -> float:
    if _effective(left * logs) >= KEPT:
        return left
    return float(np.exp(brentq(lambda log: _effective(np.exp(log) * logs) - KEPT, -100, np.log(left))))


def _move(
    swarm: np.ndarray, logs: np.ndarray, likelihood: Likelihood, power: float, random: np.random.Generator
) -> np.ndarray:
    """A Metropolis step along the difference of two others, which suits wide and narrow directions alike."""
    strides = (random.permutation(swarm) - random.permutation(swarm)) / np.sqrt(swarm.shape[1])
    trial = swarm + 2 * 10 ** (-2.5 * random.random((SWARM, 1)) ** 2) * strides
    inside = np.flatnonzero(((trial >= 0) & (trial <= 1)).all(axis=1))
    found = likelihood(trial[inside])
    taken = power * (found - logs[inside]) > -random.exponential(size=len(inside))
    swarm[inside[taken]], logs[inside[taken]] = trial[inside[taken]], found[taken]
    return swarm.copy()


def draw(likelihood: Likelihood, unknowns: int, random: np.random.Generator) -> np.ndarray:
    """It follows curved ridges and keeps separate peaks, which one best fit and its slopes would miss."""
    swarm, left = qmc.Sobol(unknowns, rng=random).random(SWARM), 1.0
    logs = likelihood(swarm)
    for _ in range(MOST_STAGES):
        step = _next_step(logs, left)
        even = (np.arange(SWARM) + random.random()) / SWARM
        chosen = np.searchsorted(softmax(step * logs).cumsum()[:-1], even)
        swarm, logs, left = swarm[chosen], logs[chosen], left - step
        for _ in range(max(MOVES, 2 * unknowns)):
            _move(swarm, logs, likelihood, 1 - left, random)
        if not left:
            break
    return np.vstack([_move(swarm, logs, likelihood, 1.0, random) for _ in range(LAST_MOVES)])
