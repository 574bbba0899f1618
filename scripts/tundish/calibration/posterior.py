"""The unknowns that explain the evidence best, and all that explain it well enough."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import least_squares
from scipy.stats import qmc

from tundish.calibration.evidence import Evidence, Explanation
from tundish.calibration.noise import Noise, fit_noise, model_covariance
from tundish.calibration.sampling import draw
from tundish.common.rounding import on_grid
from tundish.model.intervals import COVERAGE, HALF_WIDTH

ENTANGLED = 5.0  # a ratio of intervals
WIDE = 0.2  # of a range
DISTRUST = 4.0  # times the surrogate's error
FINEST = 2.0**-22  # of a range. What a fit leaves below this is rounding, which the noise's search magnifies
STARTS, SCREENED = 4, 512
PULL = 1.0  # toward the middle of the draws, which decides only where the evidence does not


class Posterior(NamedTuple):
    best: np.ndarray
    draws: np.ndarray
    inseparable: np.ndarray  # by unknown
    predicted: np.ndarray  # by point, as are the next five
    closest: np.ndarray  # by plain least squares. Allowing for a drift, the best fit may keep farther off
    bad: np.ndarray  # these were left out
    model_error: np.ndarray
    scatter: np.ndarray
    doubt: np.ndarray  # the standard deviation of the prediction over the draws
    noise: Noise


class _Cells:
    """Each cell stands at its middle point, with the weighted mean residual of all its points."""

    def __init__(self, evidence: Evidence, model: Explanation) -> None:
        self.evidence, self.model, self.cell = evidence, model, evidence.cells()
        self.counts, self.middle = np.bincount(self.cell), evidence.middles()
        self.observed = evidence.values[self.middle]
        self.whitening = np.diag(np.sqrt(self.counts) / evidence.spread[self.middle])

    def predict(self, trials: np.ndarray) -> np.ndarray:
        return self.model.predict(trials, self.middle)

    def everywhere(self, trial: np.ndarray) -> np.ndarray:
        return self.model.predict(trial[None], np.arange(len(self.cell)))[0]

    def log_likelihood(self, trials: np.ndarray) -> np.ndarray:
        return -(((self.predict(trials) - self.observed) @ self.whitening.T) ** 2).sum(axis=1) / 2

    def slopes(self, trial: np.ndarray) -> np.ndarray:
        return self.model.slopes(trial, self.middle)

    def fitted(self, start: np.ndarray, pull: float = 0.0) -> np.ndarray:
        def residuals(trial: np.ndarray) -> np.ndarray:
            misses = self.predict(trial[None])[0] - self.observed
            return np.append(self.whitening @ misses, pull * (trial - start))

        def jacobian(trial: np.ndarray) -> np.ndarray:
            return np.vstack([self.whitening @ self.slopes(trial), pull * np.eye(len(trial))])

        found = least_squares(residuals, start, jacobian, bounds=(0, 1), max_nfev=40, gtol=None)
        return on_grid(found.x, FINEST)

    def weigh_at(self, trial: np.ndarray, distrust: float = 1.0) -> Noise:
        totals = np.bincount(self.cell, weights := self.evidence.weights())
        residuals = np.bincount(self.cell, weights * (self.evidence.values - self.everywhere(trial))) / totals
        cells, slopes = self.evidence.taking(self.middle), self.slopes(trial)
        cells = cells._replace(noise=np.where(np.isnan(cells.noise), np.nan, np.sqrt(self.counts / totals)))
        model = model_covariance(distrust * self.model.error(trial)[self.middle], slopes, cells)
        noise = fit_noise(cells, self.counts, residuals, slopes, model)
        factor = np.linalg.cholesky(noise.covariance + 1e-12 * np.diag(noise.covariance.diagonal()))
        self.whitening = solve_triangular(factor, np.eye(len(factor)), lower=True)
        self.observed = self.predict(trial[None])[0] + residuals
        return noise


def _widths(draws: np.ndarray) -> np.ndarray:
    return np.ptp(interval_of(draws), axis=0)


def interval_of(draws: np.ndarray) -> np.ndarray:
    return np.quantile(draws, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], axis=0)


def _entangled(cells: _Cells, draws: np.ndarray) -> np.ndarray:
    """By unknown: its interval would be far narrower if the others were known."""
    precisions = np.linalg.norm(cells.whitening @ cells.slopes(_central(draws)), axis=0)
    return _widths(draws) * precisions > ENTANGLED * 2 * HALF_WIDTH


def _central(draws: np.ndarray) -> np.ndarray:
    scaled = (draws - np.median(draws, axis=0)) / (draws.std(axis=0) + 1e-12)
    return draws[(scaled**2).sum(axis=1).argmin()]


def infer(evidence: Evidence, model: Explanation, random: np.random.Generator, bad: np.ndarray) -> Posterior:
    """Without the `bad` points. Every value in an unknown's range is equally likely beforehand."""
    screened = qmc.Sobol(model.unknowns, rng=random).random(SCREENED)
    kept = np.flatnonzero(~bad)
    cells = _Cells(evidence.taking(kept), model.taking(kept))
    starts = screened[np.argsort(-cells.log_likelihood(screened))[:STARTS]]
    ends = np.array([cells.fitted(start) for start in starts])
    cells.weigh_at(best := ends[cells.log_likelihood(ends).argmax()])
    noise = cells.weigh_at(best := cells.fitted(best, PULL))
    draws = draw(cells.log_likelihood, model.unknowns, random)
    best, entangled = cells.fitted(_central(draws), PULL), _entangled(cells, draws)
    if entangled.any() and model.error(best).any():
        # Along a ridge, the surrogate's error alone can make one part of it seem to fit better.
        cells.weigh_at(best, DISTRUST)
        wider = draw(cells.log_likelihood, model.unknowns, random)
        draws = wider if (entangled & (_widths(wider) > WIDE)).any() else draws
    predicted = (whole := _Cells(evidence, model)).everywhere(best)
    closest, scatter, error = predicted, noise.scatter(evidence, predicted), model.error(best)
    if noise.drift:
        cells.whitening = np.diag(np.sqrt(cells.counts) / np.hypot(scatter, error)[kept][cells.middle])
        closest = whole.everywhere(cells.fitted(best))
    inseparable = entangled & (_widths(draws) > WIDE)
    doubt = whole.predict(draws[:: len(draws) // 128]).std(axis=0)[whole.cell]
    return Posterior(best, draws, inseparable, predicted, closest, bad, error, scatter, doubt, noise)
