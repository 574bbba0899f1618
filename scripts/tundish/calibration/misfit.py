"""Whether residuals are more than noise, which may itself be correlated along a curve."""

import numpy as np
from scipy.stats import chi2

from tundish.calibration.evidence import NEGLIGIBLE, NUMBER, Evidence
from tundish.calibration.noise import STRETCHES
from tundish.fitting.levels import rms

BEYOND_NOISE = 2.0  # a ratio
NO_SKILL = 0.3  # of the response's spread: what is missed by more is no mere noise
STATIONS = 60  # a curve is averaged down to so many, so that the rate of logging decides nothing
LEAPS = 0.05  # the share of steps, the largest, that may be a sensor's jumps


def _wandering(curves: list[np.ndarray]) -> float:
    """The RMS that noise with such steps reaches if it is correlated to the utmost, as a random walk.

    About its mean, a walk of n steps has n/6 times their variance. A fit leaves much less of that.
    """
    steps = np.sort(np.concatenate([np.diff(own) ** 2 for own in curves]))
    if len(steps) < 5:
        return np.inf
    variance = steps[: len(steps) - int(LEAPS * len(steps))].mean()
    return float(np.sqrt(variance * max(len(steps) / len(curves) / 6, BEYOND_NOISE)))


def is_missed(evidence: Evidence, residuals: np.ndarray, model_error: np.ndarray) -> bool:
    """For one response."""
    size, model, spread = rms(residuals), rms(model_error), evidence.spread[0]
    if np.isfinite(evidence.noise).all():
        squares = residuals**2 / (evidence.noise**2 + model_error**2 + (1e-7 * spread) ** 2)
        return bool(squares.mean() > BEYOND_NOISE and chi2.sf(squares.sum(), len(squares)) < 1e-3)
    if (evidence.curve != NUMBER).all():
        curves = evidence.stretch_means(residuals, STATIONS)
        size = rms(np.concatenate(curves))
        if size > max(np.hypot(_wandering(curves), BEYOND_NOISE * model), NEGLIGIBLE * spread):
            return True
        size = rms(np.concatenate(evidence.stretch_means(residuals, STRETCHES)))
    return bool(size > max(NO_SKILL * spread, 3 * model))
