"""One Gaussian process for many scores at once. Together they settle a kernel that no one of them could."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from tundish.common import costs, tuned
from tundish.fitting.gaussian_process import OFFSET
from tundish.fitting.steady_search import nearby_minimum, steady_minimum
from tundish.model.distances import squared_distances
from tundish.model.domain import thinned
from tundish.model.expansion import FARTHEST, LEAST_POWER, FieldKernel, SharedProcess, warped

SEARCH = {"maxfun": costs.FIELD_EVALUATIONS, "maxcor": 40}
TO_THE_TOP = {"ftol": 1e-12, "gtol": 1e-4}  # a search that stops short stops where rounding has led it
JITTER = 1e-11  # of the largest variance
# Of each feature's power, log rate and log gain; then of the logarithms of the trend and the noise.
BOUNDS = ((-5.0, 5.0), (-7.0, 3.0), (-9.0, 6.0), (-12.0, 8.0), (-23.0, 3.0))


class RunFeatures(NamedTuple):
    features: np.ndarray
    plain: np.ndarray  # by feature, the power that undoes its logarithm
    units: np.ndarray  # by run, a label shared by those that are held out together


class LeftOut(NamedTuple):
    """By run, what a process gives without its unit."""

    scores: np.ndarray
    doubt: np.ndarray


def _kernel(logs: np.ndarray) -> FieldKernel:
    (powers, rates, gains), (trend, noise) = logs[:-2].reshape(3, -1), np.exp(logs[-2:])
    powers, gains = np.where(np.abs(powers) < LEAST_POWER, LEAST_POWER, powers), np.exp(gains)
    noise += JITTER * (OFFSET + gains.sum() + trend * len(gains))
    return FieldKernel(powers, np.exp(rates), gains, float(trend), OFFSET, float(noise))


def misfit(logs: np.ndarray, features: np.ndarray, scores: np.ndarray) -> tuple[float, np.ndarray]:
    """Minus the log likelihood of one score, with their shared variance solved for; and its gradient."""
    kernel, count = _kernel(logs), len(features)
    points, powers = warped(features, kernel.powers), kernel.powers
    scaled, products = points * kernel.rates, points @ points.T
    r = np.sqrt(5 * squared_distances(scaled, scaled))
    decay, line = np.exp(-r), 1 + points * kernel.gains @ points.T
    curved = (1 + r + r * r / 3) * decay
    try:
        factor = cho_factor(curved * line + kernel.trend * products + OFFSET + kernel.noise * np.eye(count))
    except np.linalg.LinAlgError:
        return 1e10, np.zeros(len(logs))
    inverse = cho_solve(factor, np.eye(count))
    heights = inverse @ scores
    squares = max((heights * scores).sum(), 1e-300)
    by_entry = (inverse - count / squares * heights @ heights.T) / 2
    by_square, by_line = by_entry * line * (1 + r) * decay * -5 / 6, (by_entry * curved) @ points
    by_scaled = 4 * (by_square.sum(axis=1)[:, None] * scaled - by_square @ scaled)
    by_point = by_scaled * kernel.rates + 2 * by_line * kernel.gains + 2 * kernel.trend * by_entry @ points
    own = features.clip(-FARTHEST, FARTHEST)
    by_power = (own * np.exp(own * powers) - points * np.cosh(powers)) / np.sinh(powers) - 1
    gradient = np.r_[
        (by_point * by_power).sum(axis=0),
        (by_scaled * scaled).sum(axis=0),
        kernel.gains * (points * by_line).sum(axis=0),
        kernel.trend * (by_entry * products).sum(),
        np.exp(logs[-1]) * np.trace(by_entry),
    ]
    return count / 2 * np.log(squares) + np.log(factor[0].diagonal()).sum(), gradient


def _likeliest(runs: RunFeatures, scores: np.ndarray) -> FieldKernel:
    """A power's prior lies between the input as it is and its logarithm."""
    rows = thinned(np.arange(len(scores)))[:: -(-len(scores) // costs.SEARCH_ROWS)]
    features, scores, count = runs.features[rows], scores[rows], len(runs.plain)
    scores = scores - scores.mean(axis=0)
    scores /= np.linalg.norm(scores) or 1.0
    sizes, evidence = [count] * 3 + [1, 1], min(scores.shape[1], tuned.TELLING_SCORES)
    centre, scatter = np.repeat(tuned.FIELD_PRIORS, sizes, axis=0).T.copy()
    centre[:count], scatter[:count] = runs.plain / 2, np.hypot(scatter[:count], runs.plain / 2)
    centre[count : 2 * count] -= np.log(count) / 2

    def penalised(logs: np.ndarray) -> tuple[float, np.ndarray]:
        (value, gradient), off = misfit(logs, features, scores), (logs - centre) / scatter
        return evidence * value + off @ off / 2, evidence * gradient + off / scatter

    bounds = np.repeat(BOUNDS, sizes, axis=0)
    # No run shows what lies in an input's widest gap, so the kernel has to bridge it.
    gaps = np.diff(np.sort(features, axis=0), axis=0).max(axis=0, initial=0).clip(1e-9)
    bounds[count : 2 * count, 1] = np.minimum(bounds[count : 2 * count, 1], np.log(tuned.BRIDGED / gaps))
    # The coarse search chooses the peak, so that rounding has no say in which it is.
    start = steady_minimum(penalised, centre, bounds, **SEARCH)[0]
    return _kernel(nearby_minimum(penalised, start, bounds, **SEARCH, **TO_THE_TOP))


def _process(runs: RunFeatures, scores: np.ndarray, kernel: FieldKernel) -> SharedProcess:
    points, centre, count = warped(runs.features, kernel.powers), scores.mean(axis=0), len(scores)
    matrix = kernel.between(points, points) + kernel.noise * np.eye(count)
    whitener = solve_triangular(np.linalg.cholesky(matrix), np.eye(count), lower=True)
    whitened = whitener @ (scores - centre)
    size = float(np.linalg.norm(whitened) / np.sqrt(count))
    return SharedProcess(kernel, points, centre, whitener.T @ whitened, size, whitener)


def _left_out(
    process: SharedProcess, units: np.ndarray, wanted: np.ndarray
) -> Iterator[tuple[np.ndarray, ...]]:
    """For each of these units: its runs, their errors, and the doubt that the other runs leave of them."""
    inverse, squares = process.whitener.T @ process.whitener, len(units) * process.size**2
    for own in (np.flatnonzero(units == unit) for unit in np.unique(wanted)):
        covariance = np.linalg.inv(inverse[np.ix_(own, own)])
        errors = covariance @ process.heights[own]
        variance = max(squares - (errors * process.heights[own]).sum(), 1e-12 * squares) / (
            len(units) - len(own)
        )
        yield own, errors, np.sqrt(variance * covariance.diagonal().clip(process.kernel.noise))


def fit_shared(runs: RunFeatures, scores: np.ndarray) -> tuple[SharedProcess, LeftOut]:
    """A unit's error is that under a kernel which was found without it, or it would be flattered."""
    whole, held, doubt = (
        _process(runs, scores, _likeliest(runs, scores)),
        scores.copy(),
        np.empty(len(scores)),
    )
    for own, errors, sizes in _left_out(whole, runs.units, runs.units):
        held[own], doubt[own] = scores[own] - errors, sizes
    folds = np.unique(runs.units, return_inverse=True)[1] % costs.KERNEL_FOLDS
    for fold in np.unique(folds) if len(scores) <= costs.SEARCH_ROWS else ():  # so many flatter no one run
        seen = folds != fold
        kernel = _likeliest(runs._replace(features=runs.features[seen]), scores[seen])
        for own, errors, _ in _left_out(_process(runs, scores, kernel), runs.units, runs.units[~seen]):
            held[own] = scores[own] - errors
    return whole, LeftOut(held, doubt)
