"""A Gaussian process: Matérn 5/2 or squared exponential, a length scale per feature, a trend, and noise.

A rough one has a second part with a kink at each row along each input, which takes steps and ridges.
"""

from copy import deepcopy
from functools import cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv, dtrtri
from scipy.special import ndtri

from tundish.common import costs, tuned
from tundish.common.averages import mean, median
from tundish.common.rounding import on_grid
from tundish.kernels.jit import call_compiled
from tundish.kernels.likelihood import Prior, covariances, search
from tundish.model.distances import absolute_distances, correlation, squared_distances
from tundish.model.terms import GaussianProcess

NOISE_BOUNDS = (1e-10, 1e2)
LEAST_NOISE = 1e-8
OFFSET = 10.0  # so wide a variance for a constant leaves the mean free, as restricted likelihood does
CACHED = 16_000  # entries of a matrix that are worked out at once, and so stay in the core's cache


class Covariance(NamedTuple):
    """All relative to the variance of the curved part."""

    smooth: bool
    rates: np.ndarray
    trend: float
    noise: float
    rough: float = 0.0

    @property
    def offset(self) -> float:
        return OFFSET * bool(self.rough)

    def between(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        matrix, ours, theirs = self.trend * (1 + a @ b.T), a * self.rates, b * self.rates
        band = max(CACHED // len(b), 16)
        for start in range(0, len(a), band):
            squares = squared_distances(ours[start : start + band], theirs)
            matrix[start : start + band] += correlation(squares, self.smooth)
        if self.rough:
            matrix += self.offset + self.rough * np.exp(-absolute_distances(ours, theirs))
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

    def covariance(self, smooth: bool, rough: bool = False) -> Covariance:
        values, count = np.exp(self.logs), len(self.logs) - 2 - rough
        return Covariance(smooth, values[:count], *values[count:].tolist())


@cache
def _prior(features: int, rough: bool) -> Prior:
    """A weak exponential law on each rate discourages wiggles, and lets an input drop out of exact data.

    Rough data cannot settle so many rates, and there each parameter has a log-normal law.
    """
    bounds = np.array(
        [(-7.0, 4.0)] * features + [(-14.0, 10.0), np.log(NOISE_BOUNDS)] + [(-14.0, 10.0)] * rough
    )
    (low, high), none = on_grid(bounds.T.copy()), np.zeros(len(bounds))
    if not rough:
        return Prior(low, high, none, none, tuned.RATE_PENALTY * (np.arange(len(bounds)) < features))
    centre, scatter = np.repeat(tuned.ROUGH_PRIORS, [features, 1, 1, 1], axis=0).T.copy()
    centre[:features] -= np.log(features) / 2
    return Prior(low, high, on_grid(centre), 1 / scatter**2, none)


@cache
def _cold_starts(features: int, rough: bool) -> list[Peak]:
    if rough:
        prior = _prior(features, rough)
        return [Peak(prior.centre, np.diag(1 / (1 + prior.precision)))]
    # There are often two peaks: a gentle surface with noise, and a wiggly one without.
    logs = (np.log([*[rate / np.sqrt(features)] * features, 0.1, 0.01]) for rate in (0.7, 2.5))
    return [Peak(on_grid(start), np.eye(features + 2)) for start in logs]


def _searched(
    features: np.ndarray, y: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    if len(y) > costs.SEARCH_ROWS:
        chosen = random.choice(len(y), costs.SEARCH_ROWS, replace=False)
        features, y = features[chosen], y[chosen]
    y = on_grid(y)
    return np.ascontiguousarray(on_grid(features)), y - mean(y)


def _highest(
    rows: tuple[np.ndarray, np.ndarray], smooth: bool, offset: float, starts: list[Peak], prior: Prior
) -> tuple[Peak, float]:
    """Of the peaks above these starts, with its misfit."""
    peaks = [Peak(start.logs.copy(), start.inverse_hessian.copy()) for start in starts]
    return min(
        ((peak, call_compiled(search, *rows, smooth, offset, *peak, prior)) for peak in peaks),
        key=itemgetter(1),
    )


def find_peak(
    features: np.ndarray,
    y: np.ndarray,
    smooth: bool,
    random: np.random.Generator,
    near: Peak | None = None,
    rough: bool = False,
) -> Peak:
    rows, count = _searched(features, y, random), features.shape[1]
    prior = _prior(count, rough)
    if near and len(near.logs) == len(prior.low):  # other rows may have other levels of a catalogue
        peak, misfit = _highest(rows, smooth, OFFSET * rough, [near], prior)
        if np.isfinite(misfit):  # or else it has too little noise to factorise these rows
            return peak
    return _highest(rows, smooth, OFFSET * rough, _cold_starts(count, rough), prior)[0]


def likeliest_covariance(features: np.ndarray, y: np.ndarray, random: np.random.Generator) -> Covariance:
    """Matérn 5/2 and noise, with no trend and no prior."""
    count, none = features.shape[1], np.zeros(features.shape[1] + 2)
    low, high = on_grid(np.log([(1e-5, 1e5)] * count + [(1e-30, 1e-30), (1e-14, 1e5)]).T.copy())
    # A single start sometimes ends on a poor peak.
    guesses = (1, 1), (1, 1e-2), (0.2, 1e-2)
    starts = [
        Peak(on_grid(np.log([*[rate] * count, 1e-30, noise])), np.eye(count + 2)) for rate, noise in guesses
    ]
    peak, _ = _highest(_searched(features, y, random), False, 0.0, starts, Prior(low, high, none, none, none))
    return peak.covariance(False)


def fit_covariance(features: np.ndarray, y: np.ndarray, random: np.random.Generator) -> Covariance:
    """A Matérn one."""
    return find_peak(features, y, False, random).covariance(False)


def _solved(features: np.ndarray, y: np.ndarray, covariance: Covariance) -> tuple[np.ndarray, np.ndarray]:
    """The Cholesky factor of the rows' covariance, and the height of each row's bump."""
    smooth, rates, trend, noise, rough = covariance
    features = np.asarray_chkfinite(features, float, "C")
    while True:
        matrix = call_compiled(covariances, features, rates, smooth, trend, covariance.offset, rough, noise)
        factor, heights, failed = dposv(matrix.T[: len(y)], y - mean(y), lower=True, overwrite_a=True)
        if not failed:
            return factor, heights
        # More rows than the search saw can need more noise to factorise.
        noise *= 10


def without_outliers(
    features: np.ndarray, y: np.ndarray, random: np.random.Generator, near: Peak | None
) -> tuple[np.ndarray, np.ndarray, Peak]:
    """The rows that a rough process foretells from the others about as well as most, and its peak on them.

    One gross outlier can hide a lesser one, so the rows that are left are judged again.
    """
    peak = near or find_peak(features, y, False, deepcopy(random), rough=True)  # later draws stay the same
    for _ in range(2):
        factor, heights = _solved(features, y, peak.covariance(False, True))
        surprise = np.abs(heights) / np.sqrt((np.tril(dtrtri(factor, lower=True)[0]) ** 2).sum(axis=0))
        kept = surprise <= tuned.OUTLYING * median(surprise) / ndtri(0.75)
        if kept.all():
            break
        features, y = features[kept], y[kept]
        peak = find_peak(features, y, False, random, peak, rough=True)
    return features, y, peak


def posterior_mean(features: np.ndarray, y: np.ndarray, covariance: Covariance) -> GaussianProcess:
    heights, (smooth, rates, trend, _, rough) = _solved(features, y, covariance)[1], covariance
    constant = float(mean(y) + (trend + covariance.offset) * heights.sum())
    return GaussianProcess(
        smooth, rates, features * rates, heights, trend * heights @ features, constant, rough
    )
