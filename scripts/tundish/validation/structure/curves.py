"""Rows that share a condition and differ only along some inputs, such as time and position."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tundish.common import costs, tuned
from tundish.common.grouping import equal_rows, joined, label_count
from tundish.data.dataset import Dataset
from tundish.fitting.probe import Probe
from tundish.model.distances import squared_distances
from tundish.model.layout import Layout, anchoring_rows
from tundish.validation.structure.clusters import clusters, shared_inputs, spans_within, unit_scaled


class Curves(NamedTuple):
    labels: np.ndarray
    condition: tuple[int, ...]


def held_inputs(points: np.ndarray, labels: np.ndarray) -> tuple[int, ...]:
    """Those that vary between the labels only."""
    return tuple(
        np.flatnonzero((spans_within(points, labels) <= tuned.HELD) & (np.ptp(points, axis=0) > 0)).tolist()
    )


def _candidates(points: np.ndarray, settings: np.ndarray) -> Iterator[Curves]:
    distinct, varying, seen = np.unique(settings), np.flatnonzero(np.ptp(points, axis=0) > 0), set()
    for shared in shared_inputs(points[np.ix_(distinct, varying)]):
        labels = joined(clusters(points[:, varying[list(shared)]]), settings)
        sizes = np.unique(labels[distinct], return_counts=True)[1]
        if len(sizes) >= 3 and sizes[sizes > 1].sum() >= 0.6 * len(distinct) and labels.tobytes() not in seen:
            seen.add(labels.tobytes())
            if 0 < len(condition := held_inputs(points, labels)) < len(varying):
                yield Curves(labels, condition)


class _Table:
    def __init__(self, data: Dataset, points: np.ndarray, settings: np.ndarray) -> None:
        self.data, self.points, self.settings = data, points, settings
        self.numeric = np.array(data.level_counts) == 0
        self.varying: list[int] = np.flatnonzero(np.ptp(points, axis=0) > 0).tolist()
        self._levels: dict[int, int] = {}
        self._probes: dict[bytes, list[Probe]] = {}

    def levels(self, k: int) -> int:
        if k not in self._levels:
            self._levels[k] = label_count(clusters(self.points[:, [k]]))
        return self._levels[k]

    def along(self, curves: Curves) -> list[int]:
        return [k for k in self.varying if k not in curves.condition]

    def length(self, curves: Curves) -> float:
        return label_count(self.settings) / label_count(curves.labels)

    def is_clean(self, curves: Curves) -> bool:
        """What is not held varies within most curves, so no curve lumps several conditions together."""
        rows = np.flatnonzero(curves.labels != np.arange(len(curves.labels)))
        labels = curves.labels[rows]
        moved = np.abs(self.points[rows] - self.points[labels])[:, self.along(curves)] > 0
        return all(label_count(labels[column]) >= 0.75 * label_count(labels) for column in moved.T)

    def plainly_curves(self, curves: Curves) -> bool:
        """The conditions are no grid, so a held-out one is as hard as a new one, whatever the response."""
        count = label_count(curves.labels)
        counts = [self.levels(k) for k in curves.condition if self.numeric[k]]
        scattered = count >= 4 and sum(levels > 0.6 * count for levels in counts) >= 2
        sparse = len(counts) >= 2 and count <= np.prod(counts, dtype=float) / 2
        return scattered or (sparse and len(self.along(curves)) == 1 and self.length(curves) >= 3)

    def is_dense(self, curves: Curves) -> bool:
        return self.length(curves) >= tuned.FEW_LEVELS ** len(self.along(curves))

    def bar(self, curves: Curves) -> float:
        """How much harder than its rows a whole curve must prove. Few levels are just a factorial."""
        counts = [self.levels(k) for k in curves.condition if self.numeric[k]]
        if self.length(curves) < 3 or max(counts, default=0) < 3:
            return np.inf
        along = [self.levels(k) for k in self.along(curves)]
        if max(along) <= tuned.FEW_LEVELS and self.length(curves) < np.prod(along, dtype=float) / 2:
            return np.inf  # a slice of an orthogonal array
        if max(*counts, *along) > tuned.FEW_LEVELS:
            return tuned.HARDER
        if counts == [3]:
            return np.inf
        return tuned.MUCH_HARDER if label_count(self.settings) <= tuned.SMALL_FACTORIAL else tuned.HARDER

    def _sample(self, curves: Curves) -> np.ndarray:
        """Whole curves that lie side by side, each thinned, so that the gaps between them are kept."""
        if len(self.points) <= costs.PROBE_ROWS:
            return np.arange(len(self.points))
        names, random = np.unique(curves.labels), np.random.default_rng(0)
        conditions = self.points[names][:, curves.condition]
        central = names[
            np.argsort(np.abs(conditions - np.median(conditions, axis=0)).max(axis=1), kind="stable")
        ]
        count = min(len(names), max(20, int(costs.PROBE_ROWS * len(names) / len(self.points))))
        members = (np.flatnonzero(curves.labels == name) for name in central[:count])
        return np.sort(
            np.concatenate([random.permutation(rows)[: costs.PROBE_ROWS // count] for rows in members])
        )

    def _new_conditions(self, curves: Curves, rows: np.ndarray) -> np.ndarray:
        """Each row, with its numeric condition moved some way toward the neighbouring ones."""
        moved, random = [k for k in curves.condition if self.numeric[k]], np.random.default_rng(0)
        names, own = np.unique(curves.labels[rows], return_inverse=True)
        conditions, x = self.points[names][:, moved], self.data.x[rows]
        squares = squared_distances(conditions, conditions)
        order = np.argsort(np.where(squares > 1e-3**2, squares, np.inf), axis=1, kind="stable")
        other = names[order[own, random.integers(min(3 ** len(moved), len(names)) - 1, size=len(rows))]]
        x[:, moved] += random.random((len(rows), len(moved))) * (self.data.x[other] - x)[:, moved]
        return x

    def missed_error(self, curves: Curves, bar: float) -> float:
        """The error that these curves imply at a new condition, over that on rows. 0 if rows would do."""
        rows, data = self._sample(curves), self.data
        if rows.tobytes() not in self._probes:
            self._probes[rows.tobytes()] = [Probe(data.x[rows], y, data.level_counts) for y in data.y[rows].T]
        layout = Layout(len(rows), self.settings[rows], curves.labels[rows], curves.condition)
        tested, found = ~anchoring_rows(data.x[rows], data.level_counts, layout), []
        for probe in self._probes[rows.tobytes()]:
            (row_errors, row_doubts), (errors, doubts) = map(
                probe.held_out, (layout.settings, curves.labels[rows])
            )
            new = probe.variance_at(self._new_conditions(curves, rows)).mean()
            error, row_error = np.linalg.norm(errors[tested]), np.linalg.norm(row_errors[tested])
            easier = new > tuned.EASIER**2 * row_doubts[tested].mean()
            # Any few conditions lie on some smooth curve, so the probe cannot see their own scatter.
            if error > row_error * (
                bar if easier else tuned.MUCH_HARDER if self.is_dense(curves) else np.inf
            ):
                found.append(float(error / row_error * min(np.sqrt(new / doubts[tested].mean()), 1)))
        return max(found, default=0.0)


def _favour(curves: Curves) -> float:
    """A grid's missing cell is far easier for the real model than for the probe. A missing level is not."""
    return 3.0 if len(curves.condition) == 1 and label_count(curves.labels) >= tuned.FEW_LEVELS else 1.0


def find_curves(data: Dataset, points: np.ndarray, settings: np.ndarray, wanted: bool) -> Curves | None:
    """The curves that must be held out whole. With `wanted`, the longest even if single rows would do."""
    table, candidates = _Table(data, points, settings), list(_candidates(points, settings))
    if plain := [curves for curves in candidates if table.plainly_curves(curves)]:
        return max(plain, key=lambda curves: (table.is_clean(curves), table.length(curves)))
    judged = [
        (table.missed_error(curves, bar), curves)
        for curves in candidates
        if (bar := table.bar(curves)) < np.inf
    ]
    if needed := [pair for pair in judged if pair[0] > 0]:
        # Three conditions leave a single one to test, so they are the last resort.
        return max(needed, key=lambda pair: (label_count(pair[1].labels) > 3, pair[0] * _favour(pair[1])))[1]
    single = [curves for curves in candidates if len(table.along(curves)) == 1]
    return max(single or candidates, key=table.length, default=None) if wanted else None


def is_series(data: Dataset, curves: Curves) -> bool:
    """One number sets the condition, in about even steps or even ratios."""
    varied = [k for k in curves.condition if not data.level_counts[k]]
    if len(varied) != 1:
        return False
    column = data.x[np.unique(curves.labels), varied[0]]
    values = np.sort(column[np.unique(clusters(unit_scaled(column[:, None], [0])))])
    scales = [values, np.log(values)] if values[0] > 0 else [values]
    return len(values) > 2 and any(
        np.diff(scale).max() <= tuned.UNEVEN * np.diff(scale).min() for scale in scales
    )


def condition_of(points: np.ndarray, groups: np.ndarray) -> tuple[int, ...]:
    """The inputs that tell a row's stated group. Empty unless every group has a condition of its own."""
    held = held_inputs(points, groups)
    own = held and label_count(equal_rows(points[np.unique(groups)][:, held])) == label_count(groups)
    return held if own else ()
