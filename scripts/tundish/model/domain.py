"""The region that the data support, and where a point lies in it. Distances count each input's range as 1.

The extrapolation flag, the intervals, the optimum, next runs, Sobol indices and the panel all go by it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from tundish.common import costs, tuned
from tundish.common.grouping import equal_rows, label_count
from tundish.data.catalogue import Catalogued
from tundish.model.distances import nearest, squared_distances
from tundish.model.layout import Layout
from tundish.model.likeness import Likeness, likeness
from tundish.model.scaling import ByLevel, Encoding, bulk_range, fit_encoding
from tundish.model.ties import Tie, find_ties, settled


class Position(NamedTuple):
    features: np.ndarray
    distance: np.ndarray  # to the nearest training row, up to the domain's reach
    beyond: np.ndarray  # how far past the region: 0 inside it, and 1 at a whole range
    novelty: np.ndarray  # from 0 on a known curve or group to 1 in a new one
    extrapolating: np.ndarray

    def taking(self, rows: np.ndarray) -> "Position":
        return Position(*(part[rows] for part in self))


class Excesses(NamedTuple):
    """What may flag a point, besides its distance from the training rows. Each is 0 where all is well."""

    excess: np.ndarray  # by input: how far outside its range
    fractions: np.ndarray  # by input: how far from a whole number, if it has to be one
    ties: list[np.ndarray]  # how far off each tie
    rare: np.ndarray  # the doubt at a level with few rows, or at one unlike those that have any


@dataclass(frozen=True)
class Domain:
    low: np.ndarray  # by input, stray rows aside
    high: np.ndarray
    encoding: Encoding  # onto 0..1
    anchors: np.ndarray  # the features of the training rows, or of an even sample of them
    reach: float  # how far from the nearest row a point may be
    slack: float  # how far outside low..high it may be
    ties: list[Tie]
    counts: np.ndarray = field(metadata={"derived": True})  # each input's `Variable.count`, as 0 or 1
    rarity: np.ndarray  # by feature: above 0 for a level with too few rows to say how it behaves
    condition: np.ndarray  # 1 for each feature that is constant within every group
    condition_step: float  # how far from every known condition is wholly new; 0 if inputs do not tell groups
    rounding: float = 1e-9  # of an input's range: a bound that went through a file is still inside
    unlike: list[ByLevel] = field(default_factory=list)  # for each catalogue: see `Likeness`

    def faults(self, x: np.ndarray, points: np.ndarray, distance: np.ndarray) -> Excesses:
        """`points` holds the features of `x`, and `distance` is to the nearest training row."""
        new, span = distance > self.rounding, self.high - self.low
        varied = span > 0
        span = np.where(varied, span, 1)
        excess = np.maximum(self.low - x, x - self.high).clip(0)
        # An input that never varied has no range to measure by, and any other value of it is far off.
        excess = np.where(varied, new[:, None] * excess / span, excess > 0)
        ties = [new * tie.excess(points) for tie in self.ties]
        rare = sum((table(x) for table in self.unlike), new * distance * (points @ self.rarity))
        return Excesses(excess, np.abs(x - x.round()) * self.counts, ties, rare)

    def locate(self, x: np.ndarray) -> Position:
        points = self.encoding(x)
        distance = nearest(points, self.anchors)
        excess, fractions, ties, rare = self.faults(x, points, distance)
        outside, untied = np.linalg.norm(excess, axis=1), sum(ties, np.zeros(len(x)))
        far = (distance - self.reach).clip(0)
        worst = reduce(np.maximum, [outside - self.slack, untied, rare, far, fractions.max(axis=1)])
        novelty = np.ones(len(x))
        if self.condition_step > 0:
            across = nearest(points * self.condition, self.anchors * self.condition)
            novelty = np.minimum(across / self.condition_step, 1)
        beyond = far**2 + outside**2 + untied + rare
        return Position(points, np.minimum(distance, self.reach), beyond, novelty, worst > self.rounding)

    def settle(self, x: np.ndarray, movable: np.ndarray) -> np.ndarray:
        """These settings with the `movable` inputs shifted as little as will keep the ties."""
        if not self.ties:
            return x
        column, before = self.encoding.column.astype(int), self.encoding(x)
        moving = movable[column] & (self.encoding.level < 0) & (self.encoding.slope != 0)
        shift, shifted = settled(before, self.ties, moving) - before, x.copy()
        shifted[:, column[moving]] += shift[:, moving] / self.encoding.slope[moving]
        return np.where(movable, shifted.clip(self.low, self.high), x)

    def middle(self) -> np.ndarray:
        """A setting to start from: the run that is nearest the middle of the runs."""
        features = self.anchors[
            ((self.anchors - self.anchors.mean(axis=0)) ** 2).sum(axis=1).round(9).argmin()
        ]
        x, encoding = self.low.copy(), self.encoding
        column, level, slope, offset = encoding.column, encoding.level, encoding.slope, encoding.offset
        for k, own in enumerate(features):
            if level[k] < 0 and slope[k]:
                x[int(column[k])] = float(f"{(own - offset[k]) / slope[k]:.12g}")
            elif level[k] >= 0 and own >= 0.5:
                x[int(column[k])] = level[k]
        return x.clip(self.low, self.high)

    def typical_points(self) -> np.ndarray:
        """A fixed, even sample of the region."""
        unit = np.random.default_rng(0).random((512, len(self.low)))
        numeric = np.isin(np.arange(len(self.low)), self.encoding.column[self.encoding.level < 0])
        x = self.low + unit * (self.high - self.low + ~numeric)
        x = np.where(numeric, x, np.floor(x))
        for nearest_run in self.encoding.tables:
            x[:, nearest_run.column] = nearest_run(x)
        return self.settle(x, numeric)


def thinned(rows: np.ndarray) -> np.ndarray:
    """At most MOST_ANCHORS of these, by a fixed shuffle so that a sorted table leaves no stripes."""
    if len(rows) <= costs.MOST_ANCHORS:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), costs.MOST_ANCHORS, replace=False))]


def _reach(points: np.ndarray, anchors: np.ndarray, units: np.ndarray, numeric: np.ndarray) -> float:
    """The widest gap between units, strays aside; or the distance to the middle of a grid's cell."""
    gaps = np.zeros(units.max() + 1)
    for start in range(0, len(points), costs.MOST_ANCHORS):
        own = units[start : start + costs.MOST_ANCHORS]
        squares = squared_distances(points[start : start + costs.MOST_ANCHORS], points[anchors])
        squares[own[:, None] == units[anchors]] = np.inf
        np.maximum.at(gaps, own, np.nan_to_num(np.sqrt(squares.min(axis=1)), posinf=0))
    gaps = np.sort(gaps[np.unique(units)])
    usual = gaps[-1 - max(1, len(gaps) // 50)] if len(gaps) >= 8 else gaps[-1]
    steps = [np.diff(np.unique(column)) for column in points[np.ix_(anchors, numeric)].T]
    cell = np.linalg.norm([np.median(step) for step in steps if len(step) > 1]) / 2
    return float(max(min(gaps[-1], 1.5 * usual), cell))


def _slack(points: np.ndarray) -> float:
    """With many inputs, an ordinary row sets a record in one. This is how far 19 rows in 20 stick out."""
    points = points[:, [label_count(column) > tuned.FEW_LEVELS for column in points.T]]
    if points.shape[1] < tuned.MANY_INPUTS:
        return 0.0
    ordered = np.sort(points, axis=0)
    records = np.linalg.norm(np.maximum(ordered[1] - points, points - ordered[-2]).clip(0), axis=1)
    return float(np.quantile(records, 0.95))


def _rarity(points: np.ndarray, encoding: Encoding) -> np.ndarray:
    rows = np.where((encoding.level >= 0) & (encoding.slope != 0), points.sum(axis=0).round(), 0)
    commonest = np.array([rows[encoding.column == column].max() for column in encoding.column])
    most = np.minimum(min(tuned.RARE_ROWS, (encoding.level < 0).sum() + 1), tuned.RARE_SHARE * commonest)
    return np.where((rows > 0) & (rows <= most), tuned.RARE_DOUBT / np.maximum(rows, 1), 0.0)


def _condition_step(points: np.ndarray, groups: np.ndarray) -> float:
    """Just past the scatter of a group's logged condition: beside a known specimen lies another one."""
    _, first, own = np.unique(groups, return_index=True, return_inverse=True)
    return max(float(np.linalg.norm(points - points[first][own], axis=1).mean()), 1e-4)


def _encoding(x: np.ndarray, levels: Sequence[int], catalogues: dict[int, Likeness]) -> Encoding:
    """A level of a catalogue that was never run lies where the one most like it does."""
    whole = fit_encoding(x, [*map(int, levels)], (0, 1))
    if not catalogues:
        return whole
    features = zip(whole.column, whole.level, strict=True)
    kept = np.array([k not in catalogues or catalogues[k].rows[level] > 0 for k, level in features])
    column, *rest = (
        part[kept] for part in (whole.column, whole.level, whole.floor, whole.slope, whole.offset)
    )
    return replace(
        Encoding(column, *rest),
        tables=[ByLevel(k, own.nearest.astype(float)) for k, own in catalogues.items()],
        table_of=np.array([[*catalogues].index(k) if k in catalogues else -1 for k in column]),
    )


def fit_domain(x: np.ndarray, levels: Sequence[int], layout: Layout, counts: Sequence[bool] = ()) -> Domain:
    ranges = [(c.min(), c.max()) if count else bulk_range(c) for c, count in zip(x.T, levels, strict=True)]
    low, high = np.array(ranges).T
    catalogues = {k: likeness(x[:, k], own) for k, own in enumerate(levels) if isinstance(own, Catalogued)}
    for k in catalogues:
        low[k], high[k] = 0, levels[k] - 1
    encoding, distinct = _encoding(x.clip(low, high), levels, catalogues), np.unique(equal_rows(x))
    points, layout = encoding(x[distinct]), layout.taking(distinct)
    kept, numeric = thinned(np.arange(len(points))), encoding.level < 0
    bulk = points[((x >= low) & (x <= high)).all(axis=1)[distinct]]
    bulk = bulk if len(bulk) > len(points) / 2 else points
    grouped = layout.grouped
    units = layout.groups if layout.groups is not None and grouped else layout.settings
    # Between a coarse grid's levels there is no known curve, whichever input they belong to.
    coarse = [k for k, column in enumerate(x.T) if layout.series and label_count(column) <= tuned.FEW_LEVELS]
    held = np.isin(encoding.column, layout.condition)
    slack = _slack(bulk[:, numeric])
    rarity = _rarity(points[np.unique(layout.settings, return_index=True)[1]], encoding)
    return Domain(
        low,
        high,
        encoding,
        anchors=points[kept],
        reach=_reach(points, kept, units, numeric) + slack,
        slack=slack,
        ties=find_ties(bulk, encoding),
        counts=np.array(counts or [False] * len(levels), float),
        rarity=rarity * ~np.isin(encoding.column, [*catalogues]),  # their properties speak for them
        condition=(held | np.isin(encoding.column, coarse)).astype(float),
        condition_step=_condition_step(points * held, units) if grouped and layout.condition else 0.0,
        unlike=[ByLevel(k, own.unlike) for k, own in catalogues.items()],
    )
