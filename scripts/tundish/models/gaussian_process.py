"""A Gaussian process: Matérn 5/2 or squared exponential, a length scale per feature, a trend, and noise."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from tundish.kernels import likelihood
from tundish.kernels.jit import call_compiled
from tundish.models.terms import GaussianProcess, correlation, squared_distances

SEARCH_ROWS = 400  # the hyperparameters are fitted on at most this many rows
NOISE_BOUNDS = (1e-10, 1e2)
LEAST_NOISE = 1e-8


class Covariance(NamedTuple):
    """All relative to the variance of the curved part."""

    smooth: bool
    rates: np.ndarray
    trend: float
    noise: float

    def between(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        squares = squared_distances(a * self.rates, b * self.rates)
        return correlation(squares, self.smooth) + self.trend * (1 + a @ b.T)

    def well_conditioned(self) -> "Covariance":
        """With noise enough to invert, or to update, without losing the digits."""
        return self._replace(noise=max(self.noise, LEAST_NOISE * (1 + self.trend)))

    def of_observed(self, features: np.ndarray) -> np.ndarray:
        return self.between(features, features) + self.noise * np.eye(len(features))


def fit_covariance(
    features: np.ndarray, y: np.ndarray, smooth: bool, random: np.random.Generator
) -> Covariance:
    if len(y) > SEARCH_ROWS:
        chosen = random.choice(len(y), SEARCH_ROWS, replace=False)
        features, y = features[chosen], y[chosen]
    features, centred, count = np.ascontiguousarray(features), y - y.mean(), features.shape[1]
    bounds = np.array([(-7.0, 4.0)] * count + [(-14.0, 10.0), np.log(NOISE_BOUNDS)]).T.copy()
    # The likelihood often has two peaks: a gentle surface with noise, and a wiggly one without.
    peaks = [np.log([*[rate / np.sqrt(count)] * count, 0.1, 0.01]) for rate in (0.7, 2.5)]
    misfits = [call_compiled(likelihood.search, features, centred, smooth, logs, bounds) for logs in peaks]
    *rates, trend, noise = np.exp(peaks[np.argmin(misfits)]).tolist()
    return Covariance(smooth, np.array(rates), trend, noise)


def posterior_mean(features: np.ndarray, y: np.ndarray, covariance: Covariance) -> GaussianProcess:
    while True:
        try:
            heights = cho_solve(cho_factor(covariance.of_observed(features)), y - y.mean())
            break
        except np.linalg.LinAlgError:  # more rows than the search saw can need more noise to factorise
            covariance = covariance._replace(noise=10 * covariance.noise)
    smooth, rates, trend, _ = covariance
    constant = float(y.mean() + trend * heights.sum())
    return GaussianProcess(smooth, rates, features * rates, heights, trend * heights @ features, constant)


def fit_gaussian_process(
    features: np.ndarray, y: np.ndarray, smooth: bool, random: np.random.Generator
) -> GaussianProcess:
    return posterior_mean(features, y, fit_covariance(features, y, smooth, random))
