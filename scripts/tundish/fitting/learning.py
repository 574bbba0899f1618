"""How much smaller a model's error is than that of the folds, which went without some of the data."""

import numpy as np
from scipy.special import ndtri

LEAST_TRAINED, STEEPEST = 4, 2.0
# Calibrated on made-up series of conditions, from smooth to scattered.
SCATTERED, GAP_POWER, LEAST_BETWEEN = 2.0, 1.3, 0.15


def _decay(errors: np.ndarray, spread: float, trained: float) -> float:
    """The power of the number of units by which the error falls. On noisy data it is small.

    It runs from the response's spread at one unit to what the folds reached.
    """
    error = float(np.sqrt(np.mean(errors**2)))
    return float(np.log(spread / error) / np.log(trained)) if 0 < error < spread else 0.0


def with_all_units(errors: np.ndarray, spread: float, trained: float, units: int) -> float:
    """The error with all units over that with the number that the folds were trained on."""
    return (
        (trained / units) ** min(_decay(errors, spread, trained), STEEPEST)
        if trained >= LEAST_TRAINED
        else 1.0
    )


def between_levels(by_row: np.ndarray, by_level: np.ndarray, spread: float, levels: int) -> float:
    """The error between a series' levels over that at one left out, which doubles the gap.

    That matters only if the levels lie on a very smooth curve, with no scatter of their own; and not at all
    for the noise that single rows show.
    """
    if levels <= LEAST_TRAINED:
        return 1.0
    smooth = max(2 ** -(GAP_POWER * max(_decay(by_level, spread, levels - 1) - SCATTERED, 0)), LEAST_BETWEEN)
    # By the median, since the ends of a curve are missed for other reasons than noise.
    noise = min((np.median(np.abs(by_row)) / ndtri(0.75)) ** 2 / max(np.mean(by_level**2), 1e-300), 1)
    return float(np.sqrt(noise + (1 - noise) * smooth**2))
