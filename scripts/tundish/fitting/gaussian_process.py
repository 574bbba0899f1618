"""A Gaussian process: Matérn 5/2 or squared exponential, a length scale per feature, a trend, and noise."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from tundish.kernels.jit import call_compiled
from tundish.kernels.likelihood import search
from tundish.model.layout import SEARCH_ROWS
from tundish.model.terms import GaussianProcess, correlation, squared_distances

NOISE_BOUNDS = (1e-10, 1e2)
LEAST_NOISE = 1e-8
CACHED = 16_000  # entries of a matrix that are worked out at once, and so stay in the core's cache


class Covariance(NamedTuple):
    """All relative to the variance of the curved part."""

    smooth: bool
    rates: np.ndarray
    trend: float
    noise: float

    def between(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        matrix, ours, theirs = self.trend * (1 + a @ b.T), a * self.rates, b * self.rates
        band = max(CACHED // len(b), 16)
        for start in range(0, len(a), band):
            squares = squared_distances(ours[start : start + band], theirs)
            matrix[start : start + band] += correlation(squares, self.smooth)
        return matrix

    def well_conditioned(self) -> "Covariance":
        """With noise enough to invert, or to update, without losing the digits."""
        return self._replace(noise=max(self.noise, LEAST_NOISE * (1 + self.trend)))

    def of_observed(self, features: np.ndarray) -> np.ndarray:
        matrix = self.between(features, features)
        matrix.flat[:: len(matrix) + 1] += self.noise
        return matrix


class Peak(NamedTuple):
    """Where a search of the likelihood starts or ends."""

    logs: np.ndarray
    inverse_hessian: np.ndarray

    def covariance(self, smooth: bool) -> Covariance:
        values = np.exp(self.logs)
        return Covariance(smooth, values[:-2], float(values[-2]), float(values[-1]))


@cache
def _bounds(features: int) -> np.ndarray:
    return np.array([(-7.0, 4.0)] * features + [(-14.0, 10.0), np.log(NOISE_BOUNDS)]).T.copy()


def find_peak(
    features: np.ndarray, y: np.ndarray, smooth: bool, random: np.random.Generator, near: Peak | None = None
) -> Peak:
    if len(y) > SEARCH_ROWS:
        chosen = random.choice(len(y), SEARCH_ROWS, replace=False)
        features, y = features[chosen], y[chosen]
    count, rows = features.shape[1], (np.ascontiguousarray(features), y - y.mean(), smooth)
    if near:
        starts = [Peak(near.logs.copy(), near.inverse_hessian.copy())]
    else:  # there are often two peaks: a gentle surface with noise, and a wiggly one without
        logs = (np.log([*[rate / np.sqrt(count)] * count, 0.1, 0.01]) for rate in (0.7, 2.5))
        starts = [Peak(start, np.eye(count + 2)) for start in logs]
    misfits = [call_compiled(search, *rows, *start, _bounds(count)) for start in starts]
    if near and not np.isfinite(misfits[0]):  # too little noise to factorise these rows
        return find_peak(features, y, smooth, random)
    return starts[np.argmin(misfits)]


def fit_covariance(features: np.ndarray, y: np.ndarray, random: np.random.Generator) -> Covariance:
    """A Matérn one."""
    return find_peak(features, y, False, random).covariance(False)


def posterior_mean(features: np.ndarray, y: np.ndarray, covariance: Covariance) -> GaussianProcess:
    while True:
        matrix = np.asarray_chkfinite(covariance.of_observed(features))
        _, heights, failed = dposv(matrix.T, y - y.mean(), overwrite_a=True)
        if not failed:
            break
        # More rows than the search saw can need more noise to factorise.
        covariance = covariance._replace(noise=10 * covariance.noise)
    smooth, rates, trend, _ = covariance
    constant = float(y.mean() + trend * heights.sum())
    return GaussianProcess(smooth, rates, features * rates, heights, trend * heights @ features, constant)
