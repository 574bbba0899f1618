"""Whether a simulator gives the same result again, as its repeated runs show.

What a process leaves unexplained is either noise or a shape that it cannot follow. Two runs at all but the
same setting tell these apart: they share a misfit, but each has its own noise.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from tundish.optimise.belief import Process

NUDGE = 1e-4  # of each input's range. The noise of a mesh or of a fixed seed is the same at the same setting
TWINS, MISFIT_LENGTH = 5 * NUDGE, 0.05  # how close a repeat is, and how far a misfit stays alike
NEGLIGIBLE = 1e-3  # of the response's standard deviation
DECISIVE = np.log(20)


class NoiseEvidence(NamedTuple):
    is_likely: bool
    is_settled: bool


def noise_of(process: Process, x: np.ndarray, y: np.ndarray, places: np.ndarray) -> NoiseEvidence:
    """`places` are the runs' settings, with each input's range as 1."""
    left, share = process.left_of(x, y)
    warped = process.warp(left)
    negligible = NEGLIGIBLE * warped.std() / share if share else np.inf
    gaps = cdist(places, places, "chebyshev") + np.where(np.tri(len(x), k=-1), 0, np.inf)
    repeats = np.flatnonzero(gaps.min(axis=1) <= TWINS)
    if not len(repeats):
        return NoiseEvidence(False, process.held_out_error < negligible)
    if process.noise_size < negligible:
        return NoiseEvidence(False, True)
    misses, earlier = warped - process.warped_at(x)[0], gaps[repeats].argmin(axis=1)
    squares = ((misses[repeats] - misses[earlier]) / process.noise_size) ** 2 / 2
    shared = np.maximum(gaps[repeats, earlier], NUDGE) / MISFIT_LENGTH
    # Cauchy's law under both, so that one odd pair cannot decide.
    odds = (np.log(shared + squares / shared) - np.log1p(squares)).sum()
    return NoiseEvidence(bool(odds > 0), bool(abs(odds) > DECISIVE))
