"""The doubt between an input's few levels. No held-out row shows it, since its levels are among the others.

Along such an input, a polynomial passes through the model's values at the levels on any scale: under
any power of the input and of the response. The terms of a smooth response fall off geometrically.
That says how likely each scale is, and how large the first term is that the levels cannot show.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import softmax

from tundish.common import costs, tuned
from tundish.common.grouping import equal_rows, label_count
from tundish.model.domain import Domain
from tundish.model.intervals import GAP_WIDTH, Gap
from tundish.model.layout import TrainingRows

STEPS = 6  # from one level to the next
LOG_DECAYS = np.linspace(-35, 0, 117)


class Reading(NamedTuple):
    """What lies between the levels, on one scale."""

    input_power: float
    response_power: float
    values: np.ndarray  # line, station
    left_out: np.ndarray  # the same: the size of what the levels cannot show
    evidence: float  # the logarithm of the scale's marginal likelihood, but for a constant


def rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(values**2)))


def raised(values: np.ndarray, power: float) -> np.ndarray:
    """Rising, with the slope values ** (power - 1)."""
    return values**power / power if power else np.log(values)


def _input_powers(levels: np.ndarray) -> tuple[float, ...]:
    """Levels that were stepped by ratios, such as 1, 10 and 100, are read in logarithms only."""
    if levels[0] <= 0:
        return (1.0,)
    plain, logged = (steps.max() / steps.min() for steps in np.diff([levels, np.log(levels)]))
    return tuned.LADDER if plain <= tuned.UNEVEN * logged else (0.0,)


def legendre(place: np.ndarray, degree: int) -> np.ndarray:
    """Each with a mean square of 1 from -1 to 1."""
    return legvander(place, degree) * np.sqrt(2 * np.arange(degree + 1) + 1)


def _stations(levels: np.ndarray) -> np.ndarray:
    return np.interp(np.arange(STEPS * (len(levels) - 1) + 1) / STEPS, np.arange(len(levels)), levels)


def _continued(sizes: np.ndarray) -> tuple[float, float]:
    """The evidence for terms of these sizes, and the size of the next.

    The logarithm of their decay has Student's prior, whose tail lets an exact law be believed.
    """
    if len(sizes) == 1:  # two levels show no decay, and favour no scale
        return 0.0, tuned.USUAL_DECAY * float(sizes[0])
    orders = np.arange(len(sizes))
    squares = 2 * (np.log(sizes) - np.outer(LOG_DECAYS, orders))
    first = (np.logaddexp.reduce(squares, axis=1) - np.log(len(sizes))) / 2
    belief = -tuned.INDEPENDENT_LINES * (len(sizes) * first + orders.sum() * LOG_DECAYS)
    belief -= 3 * np.log1p((LOG_DECAYS - np.log(tuned.USUAL_DECAY)) ** 2)
    evidence = float(np.logaddexp.reduce(belief))
    return evidence, float(np.exp(np.exp(belief - evidence) @ (first + len(sizes) * LOG_DECAYS)))


def readings(levels: np.ndarray, lines: np.ndarray) -> Iterator[Reading]:
    """`lines` holds the response, line by level."""
    count, rounding = len(levels), 1e-14 * np.abs(lines).max() + 1e-300
    for input_power in _input_powers(levels):
        place = raised(_stations(levels), input_power)
        basis = legendre(2 * (place - place[0]) / np.ptp(place) - 1, count)
        shown, following = basis[:, :-1], basis[:, -1]
        inverse = np.linalg.pinv(shown[::STEPS])
        missed = following - shown @ inverse @ following[::STEPS]
        # The evidence is for the values, not the terms, or a scale would gain by crowding the levels.
        volume = -tuned.INDEPENDENT_LINES * np.linalg.slogdet(shown[::STEPS])[1]
        for power in tuned.LADDER if lines.min() > 0 else tuned.LADDER[:1]:
            terms = raised(lines, power) @ inverse.T
            values, slope, usual = terms @ shown.T, np.ones((1, 1)), np.ones((1, 1))
            if power != 1:  # sizes are compared in the response's own units
                values = values.clip(*raised(np.array([lines.min() / 4, 2 * lines.max()]), power))
                values = (values * power) ** (1 / power) if power else np.exp(values)
                slope = values ** (1 - power)
                usual = np.exp((1 - power) * np.log(lines).mean(axis=1, keepdims=True))
            evidence, size = _continued(np.sqrt(np.mean((terms[:, 1:] * usual) ** 2, axis=0)) + rounding)
            share = np.linalg.norm(terms[:, 1:][:, -2:], axis=1, keepdims=True) * slope
            left_out = size * rms(slope) / rms(usual) * missed * share / (rms(share) or 1.0)
            yield Reading(input_power, power, values, left_out, evidence + volume)


def squared_doubt(found: list[Reading], values: np.ndarray) -> np.ndarray:
    """By line and station, squared errors of these values that make up the RMSE to expect.

    That is the geometric mean of the readings' RMSEs. In a plain mean, a wild and unlikely one would rule.
    """
    beliefs = softmax([reading.evidence for reading in found])
    squares = np.array([(reading.values - values) ** 2 + reading.left_out**2 for reading in found])
    sizes = squares.mean(axis=(1, 2)) + 1e-300
    return np.tensordot(beliefs * np.exp(beliefs @ np.log(sizes) - np.log(sizes)), squares, 1)


def _crossed(x: np.ndarray, numeric: list[int], column: int) -> bool:
    """The input was varied apart from the others: in an orthogonal design, or with all else held.

    Where inputs move together, a line along one of them leaves the rows, and the model says nothing there.
    """
    orthogonal = np.abs(np.corrcoef(x[:, numeric].T) - np.eye(len(numeric))).max() <= tuned.MOST_CORRELATED
    return bool(orthogonal) or label_count(equal_rows(np.delete(x, column, axis=1))) <= len(x) / 2


def stepped_inputs(rows: TrainingRows, domain: Domain) -> dict[int, np.ndarray]:
    """By input, its few levels, if settings share them and it can take values between them.

    Among scattered inputs, one with two values is taken for a switch.
    """
    planned = ~rows.layout.untested(np.zeros(len(rows.x), bool))
    x = rows.x[planned][np.unique(rows.layout.settings[planned], return_index=True)[1]]
    shared = len(x) // 2
    numbers = {k: np.unique(column) for k, column in enumerate(x.T) if not rows.levels[k] and np.ptp(column)}
    fewest = 3 if any(len(levels) > shared for levels in numbers.values()) else 2
    return {
        k: levels
        for k, levels in numbers.items()
        if k < len(domain.counts)  # a curve's station is not stepped
        and fewest <= len(levels) <= min(tuned.MOST_LEVELS, shared)
        and levels.tolist() != [0, 1]
        and not (domain.counts[k] and np.diff(levels).max() == 1)
        and _crossed(x, list(numbers), k)
    }


def _gap(column: int, stations: np.ndarray, values: np.ndarray, squares: np.ndarray) -> Gap:
    """It grows with the response by the power under which these errors are likeliest."""
    floor, between = float(np.quantile(values, 0.05)), np.arange(len(stations)) % STEPS > 0
    found = []
    for power in tuned.POWERS if values.min() > 0 else tuned.POWERS[:1]:
        sizes = np.maximum(values, floor) ** (2 * power) + 1e-300
        profile = between * squares.mean(axis=0) / sizes.mean(axis=0)
        variances = (sizes * profile)[:, between] + 1e-300
        with np.errstate(over="ignore"):
            misfit = np.sum(np.log(variances) + squares[:, between] / variances)
        found.append((misfit, power, profile))
    _, power, profile = min(found, key=lambda each: each[0])
    return Gap(column, power, floor, stations, GAP_WIDTH * np.sqrt(profile))


def find_gaps(
    model: Callable[[np.ndarray], np.ndarray], x: np.ndarray, stepped: dict[int, np.ndarray]
) -> list[Gap]:
    """`model` gives a value for each row, or several such runs of values."""
    through, gaps = x[np.random.default_rng(0).permutation(len(x))[: costs.LINES]], []
    for column, levels in stepped.items():
        stations = _stations(levels)
        asked = np.repeat(through, len(stations), axis=0)
        asked[:, column] = np.tile(stations, len(through))
        values = model(asked).reshape(-1, len(stations))
        squares = squared_doubt(list(readings(levels, values[:, ::STEPS])), values)
        gaps.append(_gap(column, stations, values, squares))
    return gaps
