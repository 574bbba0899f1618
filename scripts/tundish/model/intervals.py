"""90% intervals, sized on held-out errors and wider where the blend's members disagree."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from tundish.common import tuned
from tundish.model.domain import Position
from tundish.model.scaling import ByLevel, Encoding

COVERAGE = 0.9
HALF_WIDTH = 1.6449  # of such an interval, in standard deviations
GAP_WIDTH = 2.92  # the same between levels, where the size is itself unsure: Student's, with 2 degrees


class Signs(NamedTuple):
    """What a point's interval is worked out from."""

    predicted: np.ndarray
    disagreement: np.ndarray
    features: np.ndarray  # as the domain encodes them
    distance: np.ndarray | float = 0.0  # to the nearest training row

    @property
    def off_centre(self) -> np.ndarray:
        return ((self.features.clip(0, 1) - 0.5) ** 2).sum(axis=1)


@dataclass(frozen=True)
class Band:
    """The half-width is the root of two squared parts: the usual error, and one from disagreement."""

    scale: float
    power: float = 0.0
    floor: float = 0.0
    growth: float = 0.0  # with the distance, in the models of formats 1 and 2
    disagreement: float = 0.0
    rim: float = 0.0
    softening: float = 1.0
    ceiling: float = 0.0  # if above 0, the most disagreement that counts: a member can run off to any size

    def __call__(self, signs: Signs) -> np.ndarray:
        size = np.maximum(signs.predicted, self.floor) ** self.power if self.power else 1.0
        apart = np.minimum(signs.disagreement, self.ceiling) if self.ceiling else signs.disagreement
        unsure = (apart * (1 + self.rim * signs.off_centre)) ** self.softening
        return np.hypot(self.scale * size * (1 + self.growth * signs.distance**2), self.disagreement * unsure)

    def times(self, factor: float) -> "Band":
        return replace(self, scale=float(self.scale * factor), disagreement=float(self.disagreement * factor))


class HeldOutRows(NamedTuple):
    actual: np.ndarray
    signs: Signs
    units: int  # how many independent pieces of evidence they are

    @property
    def errors(self) -> np.ndarray:
        return np.abs(self.actual - self.signs.predicted)


def covering(errors: np.ndarray, units: int) -> float:
    """The conformal quantile. With few errors it rests on two or three of them, so it is then drawn toward
    what their bulk implies."""
    tail, bulk = np.quantile(errors, [COVERAGE, tuned.BULK], method="weibull")
    doubt = tuned.FEW_ERRORS / (tuned.FEW_ERRORS + units) if bulk > 0 else 0.0
    return float(tail ** (1 - doubt) * (bulk * tuned.TAIL_OVER_BULK) ** doubt)


def _shapes(held: HeldOutRows) -> list[Band]:
    floor = float(np.quantile(held.actual, 0.05))
    plain = [
        Band(1.0, power, floor) for power in (tuned.POWERS if held.actual.min() > 0 else tuned.POWERS[:1])
    ]
    if not held.signs.disagreement.mean() > 1e-3 * held.errors.mean():
        return plain
    rim = (
        tuned.RIM * held.units / (held.units + tuned.FEW_ERRORS)
    )  # a few units all lie on the rim themselves
    rim /= max(float(held.signs.off_centre.mean()), 0.05)
    form = {"rim": rim, "softening": tuned.SOFTENING, "ceiling": float(np.ptp(held.actual))}
    usual = Band(0.0, disagreement=1.0, **form)(held.signs).mean()
    return [
        replace(band, disagreement=share * band(held.signs).mean() / usual, **form)
        for band, share in product(plain, tuned.SHARES)
    ]


def fit_band(held: HeldOutRows) -> Band:
    """The shape under which the held-out errors are likeliest, scaled to their conformal quantile."""
    errors, shapes = held.errors, _shapes(held)
    widths = np.array([band(held.signs) for band in shapes])
    widths_over_mean = widths / np.exp(np.log(widths).mean(axis=1, keepdims=True))
    ratios = errors / widths_over_mean  # shape, row. Their sum is the misfit, if errors follow Laplace's law
    # Each row is judged by the shape that the other rows choose, or the choice would flatter the errors.
    logs, others = np.log(widths_over_mean), max(len(errors) - 1, 1)
    without_row = np.log((ratios.sum(axis=1, keepdims=True) - ratios).clip(1e-300)) - logs / others
    judged = ratios[without_row.argmin(axis=0), np.arange(len(errors))]
    best = int(ratios.sum(axis=1).argmin())
    scale = covering(judged, held.units) * widths_over_mean[best, 0] / widths[best, 0]
    return shapes[best].times(scale)


def level_widening(held: HeldOutRows, band: Band, encoding: Encoding) -> np.ndarray:
    """By feature, the logarithm of a factor for a level whose errors are clearly beyond the band."""
    ratios = held.errors / np.maximum(band(held.signs), 1e-300)
    members = (held.signs.features > 0.75) & (encoding.level >= 0)
    rows = np.maximum(members.sum(axis=0), 1)
    mean = ratios @ members / rows
    # Under Laplace's law with its size known from these few rows alone, 90% of new errors lie within this.
    needed = mean * rows * ((1 - COVERAGE) ** (-1 / rows) - 1)
    clearly = mean * -np.log(1 - COVERAGE) > 1 + 1.5 / np.sqrt(rows)
    if encoding.tables:  # a catalogue's level with one row has the band of those that were never run
        clearly &= (rows > 1) | (encoding.table_of < 0)
    return np.log(np.where(clearly, needed, 1.0))


def with_input_slope(held: HeldOutRows, band: Band, encoding: Encoding) -> tuple[Band, np.ndarray]:
    """Where the errors clearly grow along one input: the band, and by feature the slope of its logarithm."""
    features, slopes = held.signs.features.clip(0, 1), np.zeros(len(encoding.column))
    ratios = held.errors / np.maximum(band(held.signs), 1e-300)
    logs, centred = np.log(ratios + ratios.mean() / 10 + 1e-300), features - features.mean(axis=0)
    sizes = np.linalg.norm(centred, axis=0).clip(1e-9)
    found = (logs - logs.mean()) @ centred / sizes * (encoding.level < 0)
    k = np.abs(found).argmax()
    if abs(found[k]) <= tuned.OUTLYING * logs.std():
        return band, slopes
    slopes[k] = found[k] / sizes[k]
    return band.times(covering(ratios / np.exp(features @ slopes), held.units)), slopes


@dataclass(frozen=True)
class Gap:
    """A half-width for what lies between the few levels of one input. At the levels it is 0."""

    column: int
    power: float  # of the prediction, as in a band
    floor: float
    stations: np.ndarray  # values of the input. The half-width is linear between them
    widths: np.ndarray

    def __call__(self, x: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        size = np.maximum(predicted, self.floor) ** self.power
        return size * np.interp(x[:, self.column], self.stations, self.widths)


def error_between(gaps: list[Gap], x: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """By point, the standard deviation that these gaps stand for."""
    return np.sqrt(sum((gap(x, predicted) ** 2 for gap in gaps), np.zeros(len(x)))) / GAP_WIDTH


@dataclass(frozen=True)
class Unrun:
    """The least half-width at the levels of a catalogue that were hardly run, or never."""

    applies: ByLevel  # 0 or 1
    band: Band


@dataclass(frozen=True)
class Interval:
    row: Band  # a new row of a known group
    group: Band  # a row of a new group; the same as `row` where there are no groups
    spread: float  # the response's standard deviation: the doubt one whole range beyond the data
    by_level: np.ndarray  # by feature: see `level_widening` and `with_input_slope`
    gaps: list[Gap] = field(default_factory=list)
    design_error: float = 0.0  # see `plausible.design_error`. The bands already allow for it
    seen: np.ndarray = field(default_factory=lambda: np.empty(0))  # if given, the least and most response
    unrun: list[Unrun] = field(default_factory=list)

    def half_width(
        self, x: np.ndarray, predicted: np.ndarray, disagreement: np.ndarray, position: Position
    ) -> np.ndarray:
        signs = Signs(predicted, disagreement, position.features, position.distance)
        known, new = self.row(signs), self.group(signs)
        calibrated = (known + position.novelty * (new - known)) * np.exp(
            position.features.clip(0, 1) @ self.by_level
        )
        for each in self.unrun:
            calibrated = np.maximum(calibrated, each.applies(x) * each.band(signs))
        between = GAP_WIDTH * error_between(self.gaps, x, predicted)
        half = np.hypot(calibrated, between) + self.spread * position.beyond
        if not len(self.seen):
            return half
        # Wider than from the prediction to the far end of all responses, it would only alarm.
        farthest = np.maximum(predicted - self.seen[0], self.seen[1] - predicted)
        return np.minimum(half, farthest + self.spread * (1 + np.sqrt(position.beyond)))
