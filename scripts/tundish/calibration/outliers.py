"""Measured points that neither the model nor their neighbours bear out: spikes, dropouts and slips."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import least_squares
from scipy.special import fdtri, stdtrit
from scipy.stats import qmc

from tundish.calibration.evidence import NEGLIGIBLE, NUMBER, Evidence, Explanation
from tundish.calibration.noise import PRIOR_PRECISION
from tundish.common.grouping import label_count
from tundish.data.ordering import MEDIAN_SIZE

FALSE_ALARMS = 0.01  # the chance that normal noise alone puts any point of a response beyond the limit
NEIGHBOURS, STANDS_OUT = 6, 3.5  # on either side; and in their standard deviations
LEAP = 2.0  # times the residual of the next point
CAUCHY = 2.385  # the width of that loss at which it is 95% efficient for normal noise
SCREENED, STARTS, ROUNDS = 512, 3, 3
LEAST_SPARE = 3  # points beyond the unknowns. With fewer, nothing tells which of them is the bad one
SHORT, SUSPECTS = 20, 3  # points of a response, up to which so many are tried by a fit without each
TRUST = 2  # the spare points that a stated noise is worth there. It may be understated


def _cost(residuals: np.ndarray, scatter: np.ndarray) -> float:
    """Minus the log likelihood under Cauchy's law, which a far point hardly moves."""
    return float(np.log(scatter + residuals**2 / scatter).sum())


def _growing(predicted: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """The shape of noise that is a share of the value."""
    return np.abs(predicted) + np.abs(predicted).mean() / 10 + 1e-7 * spread


def _scatter(evidence: Evidence, predicted: np.ndarray, unknowns: int) -> np.ndarray:
    """By point, from the median residual: no less than any stated noise, or even, or a share of the value."""
    residuals, stated = np.abs(evidence.values - predicted), np.isfinite(evidence.noise)
    scatter = np.where(stated, np.maximum(evidence.noise, 1e-7 * evidence.spread), evidence.spread)
    for own in (own for own in evidence.by_response() if len(own) >= unknowns + LEAST_SPARE):
        shapes = [scatter[own]]
        if not stated[own].all():
            shapes.append(_growing(predicted[own], scatter[own]))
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


def _abrupt(sizes: np.ndarray, limit: np.ndarray) -> Iterator[slice]:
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
        limit = 2 * limit  # a spike may stand on a stretch that is missed for another reason


def _limit(freedom: float, count: int) -> float:
    """In standard deviations that rest on so many values, for the farthest of `count` points."""
    return float(-stdtrit(freedom, FALSE_ALARMS / 2 / count))


def _independent(stations: np.ndarray, residuals: np.ndarray) -> float:
    """How many points these are worth, if repeats agree better with one another than with the model."""
    order = np.argsort(stations, kind="stable")
    steps = np.diff(residuals[order])[np.diff(stations[order]) == 0]
    if len(steps) < LEAST_SPARE or not (whole := np.median(residuals**2)):
        return len(residuals)
    common = max(1 - np.median(steps**2) / 2 / whole, 0)
    return float(len(residuals) / (1 + common * (len(residuals) / label_count(stations) - 1)))


def _limits(evidence: Evidence, sizes: np.ndarray, least: np.ndarray, unknowns: int) -> np.ndarray:
    """By point of one response. `sizes` are its residuals and `least` its least noise, over its scatter."""
    stations, count = evidence.stations(), len(sizes)
    # A median tells the scatter about as well as half the points would.
    freedom = max(_independent(stations, sizes) - unknowns, LEAST_SPARE) / 2
    limits = np.full(count, pooled := _limit(freedom, count))
    for own in evidence.by_experiment(np.arange(count)):
        if not LEAST_SPARE < len(own) < count or label_count(stations[own]) == 1:
            continue
        # An experiment may have a noise of its own.
        ratio = np.median(np.sort(np.abs(sizes[own]))[unknowns * len(own) // count :]) / MEDIAN_SIZE
        spare = _independent(stations[own], sizes[own]) * (1 - unknowns / count) / 2
        alone = _limit(spare, count) * max(ratio, least[own].max())
        noisier = ratio**2 > fdtri(spare, freedom, 1 - FALSE_ALARMS)
        limits[own] = alone if noisier else min(alone, pooled * max(ratio, 1))
    return limits


def _lone(evidence: Evidence, model: Explanation, best: np.ndarray, own: np.ndarray) -> list[int]:
    """The one point of a short response that the others agree without, by its studentised deleted residual.

    There, a median is too rough a measure, and a point at an end draws even a resistant fit to itself.
    """
    everywhere, error = np.arange(len(evidence.at)), model.error(best)
    predicted, stated = model.predict(best[None], everywhere)[0], np.isfinite(evidence.noise[own]).all()
    noise = _scatter(evidence, predicted, model.unknowns)
    floor = np.maximum(np.nan_to_num(evidence.noise), NEGLIGIBLE * evidence.spread / STANDS_OUT)
    noise[own] = np.maximum(floor[own], np.median(floor[own])) if stated else np.median(noise[own])
    width = np.hypot(noise, error)

    def fitted(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By point, its residual and the variance of its prediction, in widths."""
        trial = least_squares(
            lambda trial: (model.predict(trial[None], points)[0] - evidence.values[points]) / width[points],
            best,
            lambda trial: model.slopes(trial, points) / width[points, None],
            bounds=(0, 1),
            ftol=1e-4,
            max_nfev=15,
        ).x
        slopes = model.slopes(trial, everywhere) / width[:, None]
        precision = slopes[points].T @ slopes[points] + PRIOR_PRECISION * np.eye(model.unknowns)
        residuals = (evidence.values - model.predict(trial[None], everywhere)[0]) / width
        return np.abs(residuals), np.sum(slopes @ np.linalg.pinv(precision) * slopes, axis=1)

    def is_bad(point: int) -> bool:
        residuals, doubt = fitted(everywhere[everywhere != point])
        others = own[own != point]
        fellows = others[evidence.experiment[others] == evidence.experiment[point]]
        for rest in [others, fellows][: 1 + (LEAST_SPARE <= len(fellows) < len(others))]:
            spare = len(rest) * (1 - model.unknowns / len(others))
            least = np.hypot(floor, error)[point] / width[point]
            scatter = max(np.sqrt(np.sum(residuals[rest] ** 2) / spare), 1 if stated else least)
            limit = _limit(spare + TRUST * stated, len(own)) * scatter * np.sqrt(1 + doubt[point])
            if residuals[point] <= max(limit, LEAP * residuals[rest].max()):
                return False
        if stated or np.ptp(np.sign(predicted[own])):
            return True
        # So few cannot show whether the noise grows with the value. The point must be unlikely then too.
        shares = residuals[own] / _growing(predicted[own], evidence.spread[own])
        scatter = np.sqrt(np.sum(shares[own != point] ** 2) / (spare := len(others) - model.unknowns))
        return bool(shares[own == point][0] > _limit(spare, 1) * scatter * np.sqrt(1 + doubt[point]))

    residuals, leverage = fitted(everywhere)
    suspects = own[np.argsort(-(residuals**2 / (1 - leverage).clip(1e-9))[own])[:SUSPECTS]]
    found = [*filter(is_bad, suspects.tolist())]
    return found if len(found) == 1 else []


def bad_points(evidence: Evidence, model: Explanation) -> np.ndarray:
    """By point."""
    bad = np.zeros(len(evidence.at), bool)
    best = _resistant_fit(evidence, model)
    predicted, error = model.predict(best[None], np.arange(len(bad)))[0], model.error(best)
    scatter = np.hypot(_scatter(evidence, predicted, model.unknowns), error)
    least = np.hypot(np.fmax(evidence.noise, NEGLIGIBLE * evidence.spread / STANDS_OUT), error) / scatter
    sizes, limits = (evidence.values - predicted) / scatter, np.zeros(len(bad))
    for own in evidence.by_response():
        if len(own) - model.unknowns < LEAST_SPARE:
            continue
        limits[own] = _limits(evidence.taking(own), sizes[own], least[own], model.unknowns)
        for curve in np.unique(evidence.curve[own]):
            points = own[evidence.curve[own] == curve]
            if curve == NUMBER:  # their neighbours are those of like size
                points = points[np.argsort(predicted[points], kind="stable")]
            for stretch in _abrupt(np.abs(sizes[points]), limits[points]):
                bad[points[stretch]] = True
    for response in np.unique(evidence.response):
        kept = np.flatnonzero(~bad)
        own = np.flatnonzero(evidence.response[kept] == response)
        if model.unknowns + LEAST_SPARE <= len(own) <= SHORT:
            bad[kept[_lone(evidence.taking(kept), model.taking(kept), best, own)]] = True
    return bad
