"""A Gaussian process's marginal likelihood, its gradient, and the search for its peak.

The parameters are logarithms: of a rate for each feature, of the linear trend's variance, of the noise's, and
of a rough part's if there is one. The variances are relative to the curved part's, which is solved for in
closed form. The rough part's correlation is exp(-Σ rate |gap|).
"""

from typing import Any, NamedTuple

import numpy as np

from tundish.kernels.cholesky import (
    aligned_zeros,
    back_substitute,
    factorise,
    invert,
    padded_size,
    square_matrix,
)
from tundish.kernels.elementary import exp, log
from tundish.kernels.exp import absolute, correlation_and_slope, decay
from tundish.kernels.jit import in_place, inlined, jit
from tundish.kernels.vectors import LANES, filled_like, fma, load_lanes, store, total

MOST_EVALUATIONS, TOLERANCE, LONGEST_STEP = 100, 1e-5, 2.0


class Prior(NamedTuple):
    """By parameter, within its bounds: a log-normal law times an exponential one."""

    low: np.ndarray
    high: np.ndarray
    centre: np.ndarray
    precision: np.ndarray
    penalty: np.ndarray


class Workspace(NamedTuple):
    """Matrices hold their upper triangles, from the group of lanes that the diagonal lies in."""

    smooth: bool
    offset: float  # the variance of a constant
    y: np.ndarray
    features: np.ndarray  # feature, row
    points: np.ndarray  # the same, times the rates
    linear: np.ndarray  # the trend's covariance, with half of its diagonal
    slope: np.ndarray  # -2 x the correlation's derivative by the squared distance, above the diagonal
    kinks: np.ndarray  # the rough part's covariance, above the diagonal
    factor: np.ndarray
    lower: np.ndarray
    inverse: np.ndarray
    heights: np.ndarray


@jit
def process_of(features: np.ndarray, y: np.ndarray, smooth: bool, offset: float) -> Workspace:
    rows, count = features.shape
    across, linear = aligned_zeros(count, padded_size(rows)), square_matrix(rows)
    for i in range(rows):
        for k in range(count):
            across[k, i] = features[i, k]
        for j in range(i, rows):
            product = 1.0
            for k in range(count):
                product += features[i, k] * features[j, k]
            linear[i, j] = product if j > i else product / 2
    slope, kinks, factor = square_matrix(rows), square_matrix(rows), square_matrix(rows)
    lower, inverse = square_matrix(rows), square_matrix(rows)
    points, heights = aligned_zeros(count, padded_size(rows)), np.zeros(padded_size(rows))
    return Workspace(smooth, offset, y, across, points, linear, slope, kinks, factor, lower, inverse, heights)


@inlined
def _correlations(points: np.ndarray, i: int, j: int, smooth: bool, rough: float) -> tuple[Any, Any, Any]:
    """Of row i with the lanes from j on: the curved part's, its slope, and the rough part's times `rough`."""
    squares = kinked = filled_like(load_lanes(points, (0, j)), 0.0)
    for k in range(len(points)):
        gaps = load_lanes(points, (k, j)) - points[k, i]
        squares, kinked = fma(gaps, gaps, squares), kinked + absolute(gaps)
    curved, steepness = correlation_and_slope(squares, smooth)
    return curved, steepness, rough * decay(kinked) if rough else 0.0 * kinked


def covariances(
    features: np.ndarray,
    rates: np.ndarray,
    smooth: bool,
    trend: float,
    offset: float,
    rough: float,
    noise: float,
) -> np.ndarray:
    """Of observed rows, in the upper triangle of a padded matrix. Run it through `call_compiled`."""
    rows, count = features.shape
    across, points = aligned_zeros(count, padded_size(rows)), aligned_zeros(count, padded_size(rows))
    for i in range(rows):
        for k in range(count):
            across[k, i], points[k, i] = features[i, k], features[i, k] * rates[k]
    matrix = aligned_zeros(rows, padded_size(rows))
    for i in range(rows):
        for j in range(i - i % LANES, rows, LANES):
            curved, _, kinked = _correlations(points, i, j, smooth, rough)
            linear = filled_like(curved, 1.0)
            for k in range(count):
                linear = fma(across[k, i], load_lanes(across, (k, j)), linear)
            store(matrix, (i, j), fma(trend, linear, curved + kinked + offset))
        matrix[i, i] += noise
    return matrix


@in_place
def _fill_covariance(process: Workspace, trend: float, noise: float, rough: float) -> None:
    rows, points, factor, slope = len(process.y), process.points, process.factor, process.slope
    kinks, zero = process.kinks, filled_like(load_lanes(process.heights, 0), 0.0)
    for i in range(len(factor)):
        for j in range(i - i % LANES, len(factor), LANES):
            store(factor, (i, j), zero)
    for i in range(rows):
        for j in range(i - i % LANES, rows, LANES):
            curved, steepness, kinked = _correlations(points, i, j, process.smooth, rough)
            linear = load_lanes(process.linear, (i, j))
            store(factor, (i, j), fma(trend, linear, curved + kinked + process.offset))
            store(kinks, (i, j), kinked)
            store(slope, (i, j), steepness)
        for j in range(i - i % LANES, i + 1):
            slope[i, j] = kinks[i, j] = 0.0
        for j in range(rows, len(factor)):
            slope[i, j] = kinks[i, j] = factor[i, j] = 0.0
        factor[i, i] = 1.0 + 2.0 * trend * process.linear[i, i] + noise + rough + process.offset
        factor[i, rows] = process.y[i]


@in_place
def misfit(process: Workspace, logs: np.ndarray, gradient: np.ndarray) -> float:
    """Minus the log marginal likelihood, but for a constant. Infinite if the matrix cannot be factorised."""
    rows, count, points, heights = len(process.y), len(process.points), process.points, process.heights
    for k in range(count):
        rate = exp(logs[k])
        for i in range(rows):
            points[k, i] = rate * process.features[k, i]
    trend, noise = exp(logs[count]), exp(logs[count + 1])
    rough = exp(logs[count + 2]) if len(logs) > count + 2 else 0.0
    _fill_covariance(process, trend, noise, rough)
    if not factorise(process.factor, rows):
        return np.inf
    squares = half_log_determinant = 0.0
    for i in range(rows):
        squares += process.factor[i, rows] ** 2
        half_log_determinant += log(process.factor[i, i])
    variance = max(squares / rows, 1e-300)
    back_substitute(process.factor, rows, heights)
    invert(process.factor, rows, process.lower, process.inverse)

    by_trend = by_rough = zero = filled_like(load_lanes(heights, 0), 0.0)
    by_noise = 0.0
    for i in range(rows):
        own = -heights[i] / variance
        by_noise += process.inverse[i, i] + own * heights[i]
        for j in range(i - i % LANES, rows, LANES):
            sensitivity = fma(own, load_lanes(heights, j), load_lanes(process.inverse, (i, j)))
            by_trend = fma(sensitivity, load_lanes(process.linear, (i, j)), by_trend)
            store(process.slope, (i, j), sensitivity * load_lanes(process.slope, (i, j)))
            if rough:
                store(process.kinks, (i, j), sensitivity * load_lanes(process.kinks, (i, j)))
                by_rough = by_rough + load_lanes(process.kinks, (i, j))
    for k in range(count):
        by_rate = zero
        for i in range(rows):
            for j in range(i - i % LANES, rows, LANES):
                gaps = load_lanes(points, (k, j)) - points[k, i]
                by_rate = fma(gaps * gaps, load_lanes(process.slope, (i, j)), by_rate)
                if rough:
                    by_rate = fma(absolute(gaps), load_lanes(process.kinks, (i, j)), by_rate)
        gradient[k] = -total(by_rate)
    gradient[count], gradient[count + 1] = trend * total(by_trend), noise * by_noise / 2
    if rough:
        gradient[count + 2] = total(by_rough) + rough * by_noise / 2
    return rows * log(variance) / 2 + half_log_determinant


@in_place
def _penalised(process: Workspace, prior: Prior, logs: np.ndarray, gradient: np.ndarray) -> float:
    value = misfit(process, logs, gradient)
    for k in range(len(logs)):
        penalty, off_centre = prior.penalty[k] * exp(logs[k]), logs[k] - prior.centre[k]
        value += penalty + prior.precision[k] * off_centre**2 / 2
        gradient[k] += penalty + prior.precision[k] * off_centre
    return value


@in_place
def _learn_curvature(inverse: np.ndarray, step: np.ndarray, change: np.ndarray, work: np.ndarray) -> None:
    """The BFGS update of an inverse Hessian. A step that shows no upward curvature teaches nothing."""
    along = across = 0.0
    for i in range(len(step)):
        work[i] = 0.0
        for j in range(len(step)):
            work[i] += inverse[i, j] * change[j]
        along += step[i] * change[i]
        across += work[i] * change[i]
    if along > 1e-10:
        for i in range(len(step)):
            for j in range(len(step)):
                outer = (1.0 + across / along) * step[i] * step[j]
                inverse[i, j] += (outer - work[i] * step[j] - step[i] * work[j]) / along


@in_place
def _downhill(inverse: np.ndarray, gradient: np.ndarray, free: np.ndarray, direction: np.ndarray) -> float:
    """The quasi-Newton direction in the free parameters, and the share of it to try first."""
    longest = LONGEST_STEP
    for i in range(len(free)):
        direction[i] = 0.0
        for j in range(len(free)):
            direction[i] -= free[i] * free[j] * inverse[i, j] * gradient[j]
        longest = max(longest, abs(direction[i]))
    return LONGEST_STEP / longest


def search(
    features: np.ndarray,
    y: np.ndarray,
    smooth: bool,
    offset: float,
    logs: np.ndarray,
    inverse: np.ndarray,
    prior: Prior,
) -> float:
    """Move `logs` to a peak of the posterior, by projected BFGS steps.

    `inverse` is a guess at the inverse Hessian, and is improved too. Returns the penalised misfit.
    Run it through `call_compiled`.
    """
    process, size, work = process_of(features, y, smooth, offset), len(logs), np.zeros((8, len(logs)))
    gradient, trial, change, direction, step, free = work[0], work[1], work[2], work[3], work[4], work[5]
    value, share, calm, moved = _penalised(process, prior, logs, gradient), 1.0, 0, True
    for _ in range(MOST_EVALUATIONS):
        if moved:
            for k in range(size):
                free[k] = logs[k] > prior.low[k] if gradient[k] > 0 else logs[k] < prior.high[k]
            share = _downhill(inverse, gradient, free, direction)
        promised = 0.0
        for k in range(size):
            trial[k] = min(max(logs[k] + share * direction[k], prior.low[k]), prior.high[k])
            step[k] = trial[k] - logs[k]
            promised += step[k] * gradient[k]
        trial_value = _penalised(process, prior, trial, work[6])
        moved = trial_value < value + 1e-4 * min(promised, 0.0)
        if not moved:
            share *= 0.3
            if share < 1e-5:
                break
            continue
        calm = calm + 1 if value - trial_value < TOLERANCE * max(abs(value), len(y)) else 0
        for k in range(size):
            change[k] = free[k] * (work[6, k] - gradient[k])
            logs[k], gradient[k] = trial[k], work[6, k]
        value = trial_value
        if calm == 2:
            break
        _learn_curvature(inverse, step, change, work[7])
    return value
