"""How far measurements may lie from the model: their noise, any drift along a curve, and its error."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import chdtrc, chdtri, stdtrit

from tundish.calibration.evidence import NUMBER, Evidence
from tundish.common.grouping import group_means, label_count
from tundish.fitting.levels import rms
from tundish.fitting.steady_search import steady_minimum
from tundish.model.intervals import COVERAGE, HALF_WIDTH

NUDGE = 1e-4  # in a logarithm, for finite differences
LEAST_FREEDOM = 1.5  # spare measurements that a response needs to show its own noise
ASSUMED = 0.01  # without them: a share of the value
ASSUMED_WITHIN = (0.002, 0.05)  # of the spread
LEAST_DRIFTING, CLEARLY = 10, 3.0  # points; and the gain in log likelihood that a drift must bring
PRIOR_PRECISION = 12.0  # of a share that is equally likely anywhere
# The model's error, in shares of its variance: like a change of the unknowns, smooth, and by station.
MIMICKING, SMOOTH, ROUGH, SMOOTH_OVER = 0.5, 0.45, 0.05, 0.3
DRIFT, SHARE, COMMON = 1, 3, 4  # among the parameters of a response
UNEVEN, JOINT = 5, 6  # stand for a factor on each experiment's noise, and a drift that repeated curves share
LEAST_OWN = 6  # cells that an experiment needs to show a noise of its own
STRETCHES = 8  # of a curve: what is left in their means is slow enough to be the model's error
HIDDEN = 2.0  # the variance of that error which is taken to hide in the unknowns, over that which shows


class Noise(NamedTuple):
    covariance: np.ndarray  # of the cells' residuals, the model's error included
    # By response, in standard deviations:
    found: dict[int, tuple[float, float]]  # where the residuals gave the noise: its floor, and its share
    drift: dict[int, float]  # where they clearly show one. For single numbers, scatter beyond the stated
    common: dict[int, float]  # where repeated readings clearly share an error
    assumed: list[int]  # the responses with too few measurements to show their noise
    uneven: dict[int, dict[int, float]]  # where experiments clearly differ: the factor on the noise of each

    def factors(self, evidence: Evidence) -> np.ndarray:
        """By point. The quietest experiment has 1."""
        pairs = zip(evidence.response.tolist(), evidence.experiment.tolist(), strict=True)
        return np.array([self.uneven.get(k, {}).get(experiment, 1.0) for k, experiment in pairs])

    def own(self, evidence: Evidence, predicted: np.ndarray) -> np.ndarray:
        """By point, the standard deviation of the error that it shares with no other."""
        scatter = _stated(evidence)
        for k, (floor, share) in self.found.items():
            scatter[evidence.response == k] = np.hypot(floor, share * predicted[evidence.response == k])
        return scatter * self.factors(evidence)

    def scatter(self, evidence: Evidence, predicted: np.ndarray) -> np.ndarray:
        """By point, the standard deviation of one measurement."""
        scatter = self.own(evidence, predicted)
        for k, size in (*self.drift.items(), *self.common.items()):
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


def model_covariance(errors: np.ndarray, slopes: np.ndarray, cells: Evidence) -> np.ndarray:
    """A surrogate errs alike at neighbouring points, so more of them do not average its error out."""
    if not errors.any():
        return np.zeros((len(errors), len(errors)))
    errors = np.maximum(errors, 1e-3 * errors.max() * (errors == 0))
    mimicking, repeats = _mimicking(slopes / errors[:, None]), np.equal.outer(*[cells.stations()] * 2)
    smooth = np.where(cells.curve == NUMBER, repeats, np.exp(-cells.joined().lags() / SMOOTH_OVER))
    shares = MIMICKING * mimicking + SMOOTH * smooth + ROUGH * repeats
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


class _Guess(NamedTuple):
    misfit: float
    # A row for each response: the logarithms of the noise, the drift, its length, the part of the noise
    # that is a share of the value, and the error that repeats have in common.
    logs: np.ndarray
    factors: np.ndarray  # by cell, on its noise
    joint: np.ndarray  # by response: curves that repeat one another have the same drift


class _Parts:
    def __init__(
        self, cells: Evidence, counts: np.ndarray, predicted: np.ndarray, model: np.ndarray, unknowns: int
    ) -> None:
        self.predicted = predicted
        self.cells, self.counts, self.model, self.lags = cells, counts, model, cells.lags()
        self.names, self.own = np.unique(cells.response, return_inverse=True)
        self.freedom = np.bincount(self.own) * (1 - unknowns / len(self.own))
        unstated = np.bincount(self.own, np.isnan(cells.noise)) > 0
        self.estimated = unstated & (self.freedom >= LEAST_FREEDOM)
        self.assumed = unstated & ~self.estimated
        self.stated, self.station = _stated(cells), cells.stations()
        self.joint_lags = cells.joined().lags()
        self.repeats = self.station[:, None] == self.station
        self.stations = np.bincount(self.own, 1 / self.repeats.sum(axis=1)).round()
        self.spare_stations = self.stations * (1 - unknowns / self.stations.sum())

    def showing_noise(self, k: int) -> list[np.ndarray]:
        """The cells of each experiment that is long enough."""
        experiments = self.cells.by_experiment(np.flatnonzero(self.own == k))
        return [own for own in experiments if len(own) >= LEAST_OWN]

    def factors(self, k: int, logs: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """For one response, from the steps between neighbours, which an error of the model hardly enters."""
        noise, factors = self.sizes(logs)[0] ** 2 / self.counts, np.full(len(self.own), np.nan)
        for own in self.showing_noise(k):
            if self.cells.curve[own[0]] == NUMBER:  # these have no order
                factors[own] = np.var(residuals[own], ddof=1) / noise[own].mean()
            else:
                factors[own] = np.mean(np.diff(residuals[own]) ** 2 / (noise[own][1:] + noise[own][:-1]))
        factors = factors[self.own == k] + 1e-12
        return np.sqrt(np.nan_to_num(factors / np.nanmean(factors), nan=1.0).clip(1e-6))

    def sizes(self, logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        noise, drift = np.exp(logs[self.own, :2].T) * self.cells.spread
        noise = np.hypot(noise, np.exp(logs[self.own, SHARE]) * self.predicted)
        return np.where(self.estimated[self.own], noise, self.stated), drift

    def covariance(self, guess: _Guess) -> np.ndarray:
        _, logs, factors, joint = guess
        (noise, drift), matrix = self.sizes(logs), self.model.copy()
        if (common := np.exp(logs[self.own, COMMON]) * self.cells.spread).any():
            matrix += self.repeats * common**2
        if drift.any():
            lags = np.where(joint[self.own], self.joint_lags, self.lags) if joint.any() else self.lags
            matrix += drift[:, None] * np.exp(-lags * np.exp(-logs[self.own, 2])) * drift
        matrix.flat[:: len(matrix) + 1] += (factors * noise) ** 2 / self.counts
        return matrix

    def allowing_for_few(self, guess: _Guess) -> np.ndarray:
        """The covariance."""
        logs, factors = guess.logs, guess.factors.copy()
        for k in np.unique(self.own[factors != 1]):
            for own in self.showing_noise(k):  # steps tell the noise as well as two thirds as many points
                factors[own] *= _for_few(2 * (len(own) - 1) / 3)
        curve = np.where(guess.joint[self.own], self.cells.joined().curve, self.cells.curve)
        curves = [label_count(curve[self.own == k]) for k in range(len(logs))]
        stretches = np.minimum(curves * (1 + np.exp(-logs[:, 2]) / 2) + 1, self.freedom)
        widening = [
            [_for_few(a), _for_few(b), 1.0, _for_few(a), _for_few(c)]
            for a, b, c in zip(self.freedom, stretches, self.spare_stations, strict=True)
        ]
        return self.covariance(guess._replace(logs=logs + np.log(widening), factors=factors))


def _hidden(cells: Evidence, residuals: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """A drift may be the model's own error. The fit then took up a part of it, which no residual shows."""
    shown = np.mean(np.concatenate(cells.stretch_means(residuals, STRETCHES)) ** 2)
    return HIDDEN * shown * _mimicking(slopes)


class _Search:
    """By restricted maximum likelihood. Whatever goes beyond even noise must show clearly."""

    BOUNDS = np.log([(1e-7, 30.0), (1e-7, 30.0), (0.002, 1.0), (1e-7, 1.0), (1e-7, 30.0)])

    def __init__(self, parts: _Parts, residuals: np.ndarray, slopes: np.ndarray) -> None:
        self.parts, self.residuals, self.slopes = parts, residuals, slopes
        self.along = np.bincount(parts.own, parts.cells.curve != NUMBER) >= LEAST_DRIFTING
        self.whole = self._log_sizes(residuals, np.bincount(parts.own))

    def _log_sizes(self, values: np.ndarray, freedom: np.ndarray) -> np.ndarray:
        squares = np.bincount(self.parts.own, self.parts.counts * (values / self.parts.cells.spread) ** 2)
        return np.log(np.sqrt(squares / np.maximum(freedom, 1)) + 1e-7)

    def _fitted(self, start: _Guess, free: np.ndarray) -> _Guess:
        def misfit(values: np.ndarray) -> float:
            logs[free] = values
            return _misfit(self.parts.covariance(start._replace(logs=logs)), self.residuals, self.slopes)

        def with_slopes(values: np.ndarray) -> tuple[float, np.ndarray]:
            here, steps = misfit(values), np.where(values + NUDGE > limits[:, 1], -NUDGE, NUDGE)
            return here, np.array([misfit(values + step) - here for step in np.diag(steps)]) / steps

        logs, limits = start.logs.copy(), self.BOUNDS[np.nonzero(free)[1]]
        best = logs[free].clip(*limits.T)
        if free.any():
            best = steady_minimum(with_slopes, best, limits, ftol=1e-5, maxiter=30)[0]
        return start._replace(misfit=misfit(best), logs=logs)

    def _adding(self, guess: _Guess, k: int, part: int) -> _Guess:
        parts, own = self.parts, self.parts.own == k
        trial, factors, free = guess.logs.copy(), guess.factors.copy(), np.zeros(guess.logs.shape, bool)
        joint = guess.joint.copy()
        if part == JOINT:
            joint[k], part = True, DRIFT
        if part == UNEVEN:
            factors[own] = parts.factors(k, trial, self.residuals)
        elif part == COMMON:
            means = group_means(self.residuals, parts.station)
            trial[k, 0] = self._log_sizes(self.residuals - means, np.bincount(parts.own) - parts.stations)[k]
            trial[k, COMMON] = np.log(rms((means / parts.cells.spread)[own]) + 1e-7)
        else:
            level = np.abs(parts.predicted / parts.cells.spread)[own].mean() + 1e-7 if part == SHARE else 1
            trial[k, [0, part]] = self.whole[k] - 0.5 - np.log([1, level])
            if np.isfinite(trial[k, COMMON]):  # the repeats have shown the noise
                trial[k, [0, SHARE]] += (guess.logs[k, 0] - trial[k, 0]) * np.array([1, part == SHARE])
        drifts, grows, common = np.isfinite(trial[k, [DRIFT, SHARE, COMMON]])
        free[k] = parts.estimated[k], drifts, drifts and self.along[k], grows, common
        return self._fitted(_Guess(np.inf, trial, factors, joint), free)

    def _extended(self, guess: _Guess, k: int, gains: dict[int, float]) -> _Guess:
        """`gains` has the least that each part must bring."""
        while gains:  # the one that explains most comes first, since one can pass for another
            trials = {part: self._adding(guess, k, part) for part in gains}
            part = min(gains, key=lambda part: trials[part].misfit + gains[part])
            if trials[part].misfit + gains.pop(part) >= guess.misfit:
                break
            guess = trials[part]
            if part in (DRIFT, JOINT):
                gains = {part: gain for part, gain in gains.items() if part not in (DRIFT, JOINT)}
        return guess

    def best(self) -> _Guess:
        parts, absent = self.parts, -np.inf
        start = np.array([[size, absent, np.log(0.1), absent, absent] for size in self.whole])
        guess = _Guess(np.inf, start, np.ones(len(parts.own)), np.zeros(len(start), bool))
        guess = self._fitted(guess, parts.estimated[:, None] & (np.arange(5) == 0))
        for k, (estimated, freedom) in enumerate(zip(parts.estimated, parts.freedom, strict=True)):
            own = parts.own == k
            # This goes first, or repeats would pass for neighbours that drift together.
            if not parts.assumed[k] and 1 < parts.stations[k] < own.sum():
                guess = self._extended(guess, k, {COMMON: CLEARLY})
            left = [DRIFT] * bool(self.along[k] or (not estimated and freedom >= LEAST_FREEDOM))
            repeated = label_count(parts.cells.joined().curve[own]) < label_count(parts.cells.curve[own])
            left += [JOINT] * bool(self.along[k] and repeated and np.isfinite(guess.logs[k, COMMON]))
            gains = dict.fromkeys(left + [SHARE] * bool(estimated and freedom >= LEAST_DRIFTING), CLEARLY)
            if estimated and (count := len(parts.showing_noise(k))) > 1:
                gains[UNEVEN] = chdtri(count - 1, chdtrc(1, 2 * CLEARLY)) / 2  # as rarely by chance
            guess = self._extended(guess, k, gains)
        return guess


def fit_noise(
    cells: Evidence, counts: np.ndarray, residuals: np.ndarray, slopes: np.ndarray, model: np.ndarray
) -> Noise:
    parts = _Parts(cells, counts, cells.values - residuals, model, slopes.shape[1])
    _, logs, factors, _ = guess = (search := _Search(parts, residuals, slopes)).best()
    covariance, drifting = parts.allowing_for_few(guess), np.isfinite(logs[:, DRIFT])
    for own in (parts.own == k for k in np.flatnonzero(drifting & search.along)):
        covariance[np.ix_(own, own)] += _hidden(cells.taking(own), residuals[own], slopes[own])
    names, spreads = parts.names.tolist(), cells.spread[np.unique(parts.own, return_index=True)[1]]
    floor, drift, _, share, common = np.exp(logs.T)
    uneven = {}
    for k in np.unique(parts.own[factors != 1]):
        least = factors[own := parts.own == k].min()
        floor[k], share[k] = least * floor[k], least * share[k]
        uneven[names[k]] = dict(zip(cells.experiment[own].tolist(), factors[own] / least, strict=True))
    return Noise(
        covariance,
        {names[k]: (floor[k] * spreads[k], share[k]) for k in np.flatnonzero(parts.estimated)},
        {names[k]: drift[k] * spreads[k] for k in np.flatnonzero(drifting)},
        {names[k]: common[k] * spreads[k] for k in np.flatnonzero(common)},
        parts.names[parts.assumed].tolist(),
        uneven,
    )
