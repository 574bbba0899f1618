"""How far measurements may lie from the model: their noise, any drift along a curve, and its error."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.special import stdtrit

from tundish.grouping import label_count
from tundish.inference.evidence import NUMBER, Evidence
from tundish.models.intervals import COVERAGE, HALF_WIDTH

LEAST_FREEDOM = 1.5  # spare measurements that a response needs to show its own noise
ASSUMED, ASSUMED_WITHIN = (
    0.01,
    (0.002, 0.05),
)  # without them: a share of the value, within these of the spread
LEAST_DRIFTING, CLEARLY = 10, 3.0  # points; and the gain in log likelihood that a drift must bring
PRIOR_PRECISION = 12.0  # of a share that is equally likely anywhere
# The model's error, in shares of its variance: like a change of the unknowns, smooth, and point by point.
MIMICKING, SMOOTH, ROUGH, SMOOTH_OVER = 0.5, 0.45, 0.05, 0.3


class Noise(NamedTuple):
    covariance: np.ndarray  # of the cells' residuals, the model's error included
    scatter: np.ndarray  # by cell, the standard deviation of one measurement
    assumed: list[int]  # the responses with too few measurements to show it


def model_covariance(errors: np.ndarray, slopes: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """A surrogate errs alike at neighbouring points, so more of them do not average its error out."""
    if not errors.any():
        return np.zeros(lags.shape)
    errors = np.maximum(errors, 1e-3 * errors.max() * (errors == 0))
    directions, sizes, _ = np.linalg.svd(slopes / errors[:, None], full_matrices=False)
    directions = directions[:, sizes > 1e-9 * sizes[0]]
    mimicking = directions @ directions.T * len(errors) / max(directions.shape[1], 1)
    shares = MIMICKING * mimicking + SMOOTH * np.exp(-lags / SMOOTH_OVER) + ROUGH * np.eye(len(errors))
    return errors[:, None] * shares * errors


def _misfit(covariance: np.ndarray, residuals: np.ndarray, slopes: np.ndarray) -> float:
    """Minus the log likelihood, with the unknowns integrated out."""
    try:
        factor = cho_factor(covariance, check_finite=False)
    except np.linalg.LinAlgError:
        return 1e30
    both = np.column_stack([slopes, residuals])
    products = both.T @ cho_solve(factor, both, check_finite=False)
    precision, pull = products[:-1, :-1] + PRIOR_PRECISION * np.eye(slopes.shape[1]), products[:-1, -1]
    squares = products[-1, -1] - pull @ np.linalg.lstsq(precision, pull)[0]
    return float(np.log(factor[0].diagonal()).sum() + (np.linalg.slogdet(precision)[1] + squares) / 2)


def _for_few(freedom: float) -> float:
    """A size that was estimated from few values may be too small by chance."""
    return float(stdtrit(max(freedom, LEAST_FREEDOM), (1 + COVERAGE) / 2)) / HALF_WIDTH


class _Parts:
    """Its parameters have a row for each response: the logarithms of the noise, the drift and its length."""

    def __init__(self, cells: Evidence, counts: np.ndarray, model: np.ndarray, unknowns: int) -> None:
        self.cells, self.counts, self.model, self.lags = cells, counts, model, cells.lags()
        self.names, self.own = np.unique(cells.response, return_inverse=True)
        self.freedom = np.bincount(self.own) * (1 - unknowns / len(self.own))
        unstated = np.bincount(self.own, np.isnan(cells.noise)) > 0
        self.estimated, self.assumed = (
            unstated & (self.freedom >= LEAST_FREEDOM),
            unstated & (self.freedom < LEAST_FREEDOM),
        )
        guess = (ASSUMED * np.abs(cells.values)).clip(*np.outer(ASSUMED_WITHIN, cells.spread))
        self.stated = np.where(np.isnan(cells.noise), guess, np.maximum(cells.noise, 1e-7 * cells.spread))

    def sizes(self, logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        noise, drift = np.exp(logs[self.own, :2].T) * self.cells.spread
        return np.where(self.estimated[self.own], noise, self.stated), drift * (self.cells.curve != NUMBER)

    def covariance(self, logs: np.ndarray) -> np.ndarray:
        (noise, drift), matrix = self.sizes(logs), self.model.copy()
        if drift.any():
            matrix += drift[:, None] * np.exp(-self.lags * np.exp(-logs[self.own, 2])) * drift
        matrix.flat[:: len(matrix) + 1] += noise**2 / self.counts
        return matrix

    def allowing_for_few(self, logs: np.ndarray) -> np.ndarray:
        curves = [label_count(self.cells.curve[self.own == k]) for k in range(len(logs))]
        stretches = np.minimum(curves * (1 + np.exp(-logs[:, 2]) / 2) + 1, self.freedom)
        widening = [[_for_few(a), _for_few(b), 1.0] for a, b in zip(self.freedom, stretches, strict=True)]
        return logs + np.log(widening)


def fit_noise(
    cells: Evidence, counts: np.ndarray, residuals: np.ndarray, slopes: np.ndarray, model: np.ndarray
) -> Noise:
    """By restricted maximum likelihood. A drift is allowed for only where the residuals clearly show one."""
    parts = _Parts(cells, counts, model, slopes.shape[1])
    bounds = np.log([(1e-7, 30.0), (1e-7, 30.0), (0.002, 1.0)])

    def fitted(start: np.ndarray, free: np.ndarray) -> tuple[float, np.ndarray]:
        def misfit(values: np.ndarray) -> float:
            logs[free] = values
            return _misfit(parts.covariance(logs), residuals, slopes)

        logs, limits = start.copy(), bounds[np.nonzero(free)[1]]
        best = logs[free].clip(*limits.T)
        if free.any():
            best = minimize(misfit, best, bounds=limits, options={"eps": 1e-4, "ftol": 1e-5, "maxiter": 30}).x
        return misfit(best), logs

    sizes = np.sqrt(np.bincount(parts.own, counts * (residuals / cells.spread) ** 2) / np.bincount(parts.own))
    start = np.column_stack([np.log(sizes + 1e-7), np.full((len(sizes), 2), [-np.inf, np.log(0.1)])])
    least, logs = fitted(start, parts.estimated[:, None] & [True, False, False])
    for k in np.flatnonzero(np.bincount(parts.own, cells.curve != NUMBER) >= LEAST_DRIFTING):
        trial, free = logs.copy(), np.zeros(logs.shape, bool)
        trial[k, :2], free[k] = start[k, 0] - 0.5, [parts.estimated[k], True, True]
        if (found := fitted(trial, free))[0] < least - CLEARLY:
            least, logs = found
    return Noise(
        parts.covariance(parts.allowing_for_few(logs)),
        np.hypot(*parts.sizes(logs)),
        parts.names[parts.assumed].tolist(),
    )
