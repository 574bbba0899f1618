"""A Gaussian process: Matérn 5/2 or squared exponential, a length scale per feature, a trend, and noise.

A rough one has a second part with a kink at each row along each input, which takes steps and ridges.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dposv, dtrtri
from scipy.special import ndtri

from tundish.common import costs, tuned
from tundish.common.rounding import on_grid
from tundish.kernels.jit import call_compiled
from tundish.kernels.likelihood import Prior, add_correlations, search
from tundish.kernels.vectors import LANES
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
        rates, variances = np.split(np.exp(self.logs), [-2 - rough])
        return Covariance(smooth, rates, *variances.tolist())


@cache
def _prior(features: int, rough: bool) -> Prior:
    """A weak exponential law on each rate discourages wiggles, and lets an input drop out of exact data.

    Rough data cannot settle so many rates, and there each parameter has a log-normal law.
    """
    bounds = np.array(
        [(-7.0, 4.0)] * features + [(-14.0, 10.0), np.log(NOISE_BOUNDS)] + [(-14.0, 10.0)] * rough
    )
    (low, high), none = bounds.T.copy(), np.zeros(len(bounds))
    if not rough:
        return Prior(low, high, none, none, tuned.RATE_PENALTY * (np.arange(len(bounds)) < features))
    centre, scatter = np.repeat(tuned.ROUGH_PRIORS, [features, 1, 1, 1], axis=0).T.copy()
    centre[:features] -= np.log(features) / 2
    return Prior(low, high, centre, scatter**-2, none)


def find_peak(
    features: np.ndarray,
    y: np.ndarray,
    smooth: bool,
    random: np.random.Generator,
    near: Peak | None = None,
    rough: bool = False,
) -> Peak:
    if len(y) > costs.SEARCH_ROWS:
        chosen = random.choice(len(y), costs.SEARCH_ROWS, replace=False)
        features, y = features[chosen], y[chosen]
    features, y = on_grid(features), on_grid(y)
    count, rows = features.shape[1], (np.ascontiguousarray(features), y - y.mean(), smooth, OFFSET * rough)
    prior = _prior(count, rough)
    if near and len(near.logs) != len(prior.low):  # these rows have other levels of a catalogue
        near = None
    if near:
        starts = [Peak(near.logs.copy(), near.inverse_hessian.copy())]
    elif rough:
        starts = [Peak(prior.centre.copy(), np.diag(1 / (1 + prior.precision)))]
    else:  # there are often two peaks: a gentle surface with noise, and a wiggly one without
        logs = (np.log([*[rate / np.sqrt(count)] * count, 0.1, 0.01]) for rate in (0.7, 2.5))
        starts = [Peak(start, np.eye(count + 2)) for start in logs]
    misfits = [call_compiled(search, *rows, *start, prior) for start in starts]
    if near and not np.isfinite(misfits[0]):  # too little noise to factorise these rows
        return find_peak(features, y, smooth, random, rough=rough)
    return starts[np.argmin(misfits)]


def fit_covariance(features: np.ndarray, y: np.ndarray, random: np.random.Generator) -> Covariance:
    """A Matérn one."""
    return find_peak(features, y, False, random).covariance(False)


def _solved(features: np.ndarray, y: np.ndarray, covariance: Covariance) -> tuple[np.ndarray, np.ndarray]:
    """The Cholesky factor of the rows' covariance, and the height of each row's bump."""
    smooth, rates, trend, noise, rough = covariance
    rows, padded = len(y), np.pad(np.asarray_chkfinite(features), [(0, -len(y) % LANES), (0, 0)])
    linear = np.column_stack(
        [padded * np.sqrt(trend), np.full(len(padded), np.sqrt(trend + covariance.offset))]
    )
    while True:
        matrix = dsyrk(1.0, linear, lower=True).T
        call_compiled(add_correlations, matrix, (padded * rates).T.copy(), smooth, rough)
        matrix.flat[:: len(matrix) + 1] += noise
        factor, heights, failed = dposv(matrix.T[:rows, :rows], y - y.mean(), lower=True, overwrite_a=True)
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
    peak = near or find_peak(features, y, False, random, rough=True)
    for _ in range(2):
        factor, heights = _solved(features, y, peak.covariance(False, True))
        surprise = np.abs(heights) / np.sqrt((np.tril(dtrtri(factor, lower=True)[0]) ** 2).sum(axis=0))
        kept = surprise <= tuned.OUTLYING * np.median(surprise) / ndtri(0.75)
        if kept.all():
            break
        features, y = features[kept], y[kept]
        peak = find_peak(features, y, False, random, peak, rough=True)
    return features, y, peak


def posterior_mean(features: np.ndarray, y: np.ndarray, covariance: Covariance) -> GaussianProcess:
    heights, (smooth, rates, trend, _, rough) = _solved(features, y, covariance)[1], covariance
    constant = float(y.mean() + (trend + covariance.offset) * heights.sum())
    return GaussianProcess(
        smooth, rates, features * rates, heights, trend * heights @ features, constant, rough
    )
