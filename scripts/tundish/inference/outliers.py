"""Measured points that neither the model nor their neighbours bear out: spikes, dropouts and slips."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import least_squares
from scipy.special import stdtrit
from scipy.stats import qmc

from tundish.inference.evidence import NEGLIGIBLE, NUMBER, Evidence, Explanation
from tundish.ordering import MEDIAN_SIZE

FALSE_ALARMS = 0.01  # the chance that normal noise alone puts any point of a response beyond the limit
NEIGHBOURS, STANDS_OUT = 6, 3.5  # on either side; and in their standard deviations
LEAP = 2.0  # times the residual of the next point
CAUCHY = 2.385  # the width of that loss at which it is 95% efficient for normal noise
SCREENED, STARTS, ROUNDS = 512, 3, 3
LEAST_SPARE = 3  # points beyond the unknowns. With fewer, nothing tells which of them is the bad one


def _cost(residuals: np.ndarray, scatter: np.ndarray) -> float:
    """Minus the log likelihood under Cauchy's law, which a far point hardly moves."""
    return float(np.log(scatter + residuals**2 / scatter).sum())


def _scatter(evidence: Evidence, predicted: np.ndarray, unknowns: int) -> np.ndarray:
    """By point, from the median residual: no less than any stated noise, or even, or a share of the value."""
    residuals, stated = np.abs(evidence.values - predicted), np.isfinite(evidence.noise)
    scatter = np.where(stated, np.maximum(evidence.noise, 1e-7 * evidence.spread), evidence.spread)
    for own in (own for own in evidence.by_response() if len(own) >= unknowns + LEAST_SPARE):
        shapes = [scatter[own]]
        if not stated[own].all():
            shapes.append(np.abs(predicted[own]) + np.abs(predicted[own]).mean() / 10 + 1e-7 * scatter[own])
        # A fit can pass through as many points as there are unknowns.
        sizes = (np.median(np.sort(residuals[own] / shape)[unknowns:]) / MEDIAN_SIZE for shape in shapes)
        least = 1 if stated[own].all() else 1e-9
        scaled = [max(size, least) * shape for size, shape in zip(sizes, shapes, strict=True)]
        costs = [_cost(residuals[own], each) for each in scaled]
        # Where a share suits better, the small values may yet have a floor of noise.
        scatter[own] = np.maximum(scaled[0], scaled[int(np.argmin(costs))])
    return np.maximum(scatter, NEGLIGIBLE * evidence.spread / STANDS_OUT)


def _resistant_fit(evidence: Evidence, model: Explanation) -> np.ndarray:
    """One that follows the bulk of the points, however far off the others are."""
    points = evidence.middles()
    sample = evidence.taking(points)
    for own in sample.by_response():  # a dropout to 0 seems exact where the noise is a share of the value
        sample.noise[own] = np.maximum(sample.noise[own], np.median(sample.noise[own]))

    def predict(trial: np.ndarray) -> np.ndarray:
        return model.predict(trial[None], points)[0]

    def improved(trial: np.ndarray) -> np.ndarray:
        width = CAUCHY * _scatter(sample, predict(trial), model.unknowns)
        return least_squares(
            lambda own: (predict(own) - sample.values) / width,
            trial,
            lambda own: model.slopes(own, points) / width[:, None],
            bounds=(0, 1),
            loss="cauchy",
            ftol=1e-4,
            max_nfev=15,
        ).x

    def cost(trial: np.ndarray) -> float:
        predicted = predict(trial)
        return _cost(predicted - sample.values, _scatter(sample, predicted, model.unknowns))

    screened = qmc.Sobol(model.unknowns, scramble=False).random(SCREENED)
    misses = np.sqrt(np.abs(model.predict(screened, points) - sample.values) / sample.spread).sum(axis=1)
    trials = list(screened[np.argsort(misses)[:STARTS]])
    for _ in range(ROUNDS):
        trials = [*map(improved, trials)]
    return min(trials, key=cost)


def _abrupt(sizes: np.ndarray, limit: float) -> Iterator[slice]:
    """Stretches beyond the limit that start and end with a leap. A model's error comes and goes gradually."""
    while (beyond := sizes > limit).any():
        others = np.flatnonzero(~beyond)
        for start, end in np.flatnonzero(np.diff(beyond, prepend=False, append=False)).reshape(-1, 2):
            if 2 * (end - start) >= len(sizes):
                continue
            after = int(np.searchsorted(others, start))
            near = sizes[others[max(after - NEIGHBOURS, 0) : after + NEIGHBOURS]]
            sides = [(start, start - 1)] * bool(start) + [(end - 1, end)] * bool(end < len(sizes))
            edges, beside = sizes[np.transpose(sides)]
            if (edges > np.maximum(LEAP * beside, STANDS_OUT * np.median(near) / MEDIAN_SIZE)).all():
                yield slice(start, end)
                sizes[start:end] = np.median(near)
        limit *= 2  # a spike may stand on a stretch that is missed for another reason


def bad_points(evidence: Evidence, model: Explanation) -> np.ndarray:
    """By point."""
    bad = np.zeros(len(evidence.at), bool)
    best = _resistant_fit(evidence, model)
    predicted = model.predict(best[None], np.arange(len(bad)))[0]
    scatter = np.hypot(_scatter(evidence, predicted, model.unknowns), model.error(best))
    sizes = np.abs(evidence.values - predicted) / scatter
    for own in evidence.by_response():
        if (spare := len(own) - model.unknowns) < LEAST_SPARE:
            continue
        # A median tells the scatter about as well as half the points would.
        limit = -stdtrit(spare / 2, FALSE_ALARMS / 2 / len(own))
        for curve in np.unique(evidence.curve[own]):
            points = own[evidence.curve[own] == curve]
            if curve == NUMBER:  # their neighbours are those of like size
                points = points[np.argsort(predicted[points], kind="stable")]
            for stretch in _abrupt(sizes[points], limit):
                bad[points[stretch]] = True
    return bad
