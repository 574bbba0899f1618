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
DRIFT, SHARE = 1, 3  # among the parameters of a response
STRETCHES = 8  # of a curve: what is left in their means is slow enough to be the model's error
HIDDEN = 2.0  # the variance of that error which is taken to hide in the unknowns, over that which shows


class Noise(NamedTuple):
    covariance: np.ndarray  # of the cells' residuals, the model's error included
    # By response, in standard deviations:
    found: dict[int, tuple[float, float]]  # where the residuals gave the noise: its floor, and its share
    drift: dict[int, float]  # where they clearly show one. For single numbers, scatter beyond the stated
    assumed: list[int]  # the responses with too few measurements to show their noise

    def scatter(self, evidence: Evidence, predicted: np.ndarray) -> np.ndarray:
        """By point, the standard deviation of one measurement."""
        scatter = _stated(evidence)
        for k, (floor, share) in self.found.items():
            scatter[evidence.response == k] = np.hypot(floor, share * predicted[evidence.response == k])
        for k, size in self.drift.items():
            scatter[evidence.response == k] = np.hypot(scatter[evidence.response == k], size)
        return scatter


def _stated(evidence: Evidence) -> np.ndarray:
    guess = (ASSUMED * np.abs(evidence.values)).clip(*np.outer(ASSUMED_WITHIN, evidence.spread))
    return np.where(np.isnan(evidence.noise), guess, np.maximum(evidence.noise, 1e-7 * evidence.spread))


def _mimicking(slopes: np.ndarray) -> np.ndarray:
    """The covariance of an error that looks just like a change of the unknowns. Its mean variance is 1."""
    directions, sizes, _ = np.linalg.svd(slopes, full_matrices=False)
    directions = directions[:, sizes > 1e-9 * sizes[0]]
    return directions @ directions.T * len(slopes) / max(directions.shape[1], 1)


def model_covariance(errors: np.ndarray, slopes: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """A surrogate errs alike at neighbouring points, so more of them do not average its error out."""
    if not errors.any():
        return np.zeros(lags.shape)
    errors = np.maximum(errors, 1e-3 * errors.max() * (errors == 0))
    mimicking = _mimicking(slopes / errors[:, None])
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
    """Its parameters have a row for each response: the logarithms of the noise, the drift, its length, and
    the part of the noise that is a share of the value."""

    def __init__(
        self, cells: Evidence, counts: np.ndarray, predicted: np.ndarray, model: np.ndarray, unknowns: int
    ) -> None:
        self.predicted = predicted
        self.cells, self.counts, self.model, self.lags = cells, counts, model, cells.lags()
        self.names, self.own = np.unique(cells.response, return_inverse=True)
        self.freedom = np.bincount(self.own) * (1 - unknowns / len(self.own))
        unstated = np.bincount(self.own, np.isnan(cells.noise)) > 0
        self.estimated, self.assumed = (
            unstated & (self.freedom >= LEAST_FREEDOM),
            unstated & (self.freedom < LEAST_FREEDOM),
        )
        self.stated = _stated(cells)

    def sizes(self, logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        noise, drift = np.exp(logs[self.own, :2].T) * self.cells.spread
        noise = np.hypot(noise, np.exp(logs[self.own, SHARE]) * self.predicted)
        return np.where(self.estimated[self.own], noise, self.stated), drift

    def covariance(self, logs: np.ndarray) -> np.ndarray:
        (noise, drift), matrix = self.sizes(logs), self.model.copy()
        if drift.any():
            matrix += drift[:, None] * np.exp(-self.lags * np.exp(-logs[self.own, 2])) * drift
        matrix.flat[:: len(matrix) + 1] += noise**2 / self.counts
        return matrix

    def allowing_for_few(self, logs: np.ndarray) -> np.ndarray:
        curves = [label_count(self.cells.curve[self.own == k]) for k in range(len(logs))]
        stretches = np.minimum(curves * (1 + np.exp(-logs[:, 2]) / 2) + 1, self.freedom)
        widening = [
            [_for_few(a), _for_few(b), 1.0, _for_few(a)] for a, b in zip(self.freedom, stretches, strict=True)
        ]
        return logs + np.log(widening)


def _hidden(cells: Evidence, residuals: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """A drift may be the model's own error. The fit then took up a part of it, which no residual shows."""
    shown = np.mean(np.concatenate(cells.stretch_means(residuals, STRETCHES)) ** 2)
    return HIDDEN * shown * _mimicking(slopes)


def fit_noise(
    cells: Evidence, counts: np.ndarray, residuals: np.ndarray, slopes: np.ndarray, model: np.ndarray
) -> Noise:
    """By restricted maximum likelihood. Noise that grows with the value, and a drift, must show clearly."""
    parts = _Parts(cells, counts, cells.values - residuals, model, slopes.shape[1])
    bounds = np.log([(1e-7, 30.0), (1e-7, 30.0), (0.002, 1.0), (1e-7, 1.0)])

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
    start = np.column_stack([np.log(sizes + 1e-7), np.full((len(sizes), 3), [-np.inf, np.log(0.1), -np.inf])])
    least, logs = fitted(start, parts.estimated[:, None] & [True, False, False, False])
    along = np.bincount(parts.own, cells.curve != NUMBER) >= LEAST_DRIFTING

    def adding(k: int, part: int) -> tuple[float, np.ndarray]:
        trial, free = logs.copy(), np.zeros(logs.shape, bool)
        level = np.abs(parts.predicted / cells.spread)[parts.own == k].mean() + 1e-7 if part == SHARE else 1
        trial[k, [0, part]] = start[k, 0] - 0.5 - np.log([1, level])
        drifts, grows = np.isfinite(trial[k, [DRIFT, SHARE]])
        free[k] = parts.estimated[k], drifts, drifts and along[k], grows
        return fitted(trial, free)

    for k, (estimated, freedom) in enumerate(zip(parts.estimated, parts.freedom, strict=True)):
        left = [DRIFT] * bool(along[k] or (not estimated and freedom >= LEAST_FREEDOM))
        left += [SHARE] * bool(estimated and freedom >= LEAST_DRIFTING)
        while left:  # the one that explains most comes first, since either can pass for the other
            found, part = min(((adding(k, part), part) for part in left), key=lambda own: own[0][0])
            if found[0] >= least - CLEARLY:
                break
            least, logs = found
            left.remove(part)
    covariance, drifting = parts.covariance(parts.allowing_for_few(logs)), np.isfinite(logs[:, DRIFT])
    for own in (parts.own == k for k in np.flatnonzero(drifting & along)):
        covariance[np.ix_(own, own)] += _hidden(cells.taking(own), residuals[own], slopes[own])
    names, spreads = parts.names.tolist(), cells.spread[np.unique(parts.own, return_index=True)[1]]
    floor, drift, _, share = np.exp(logs.T)
    return Noise(
        covariance,
        {names[k]: (floor[k] * spreads[k], share[k]) for k in np.flatnonzero(parts.estimated)},
        {names[k]: drift[k] * spreads[k] for k in np.flatnonzero(drifting)},
        parts.names[parts.assumed].tolist(),
    )
