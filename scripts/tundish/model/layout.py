"""How a table's rows belong together, and which of them can fairly be held out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tundish.common import costs, tuned
from tundish.common.grouping import equal_rows, label_count
from tundish.common.limits import MIN_ROWS
from tundish.common.spans import bounded
from tundish.model import polynomials
from tundish.model.scaling import fit_encoding
from tundish.model.terms import monomials

NEVER_TESTED = -1


@dataclass(frozen=True)
class Layout:
    """It is found once, on the whole table, so every fold runs the procedure that the final model gets."""

    size: int  # rows of the whole table
    settings: np.ndarray  # by row: a label shared by rows with equal or nearly equal inputs
    groups: np.ndarray | None = None  # by row: its curve or batch
    condition: tuple[int, ...] = ()  # the inputs that tell a row's group, if they do
    series: bool = False  # the condition is one number, stepped evenly
    ordered: bool = False  # the rows are a log in time order
    designed: bool = False  # a small experiment, with its inputs set at a few levels
    searched: np.ndarray | None = None  # by row: a search chose it, so it is trained on and never tested
    orthogonal: bool = False  # a small experiment was planned so that its inputs vary apart

    @property
    def grouped(self) -> bool:
        return self.groups is not None and label_count(self.groups) > 1

    @property
    def large(self) -> bool:
        return self.size > costs.LARGE

    def taking(self, chosen: np.ndarray) -> "Layout":
        groups, searched = (None if part is None else part[chosen] for part in (self.groups, self.searched))
        return replace(self, settings=self.settings[chosen], groups=groups, searched=searched)

    def untested(self, kept: np.ndarray) -> np.ndarray:
        return kept if self.searched is None else kept | self.searched

    def apart_from(self, test: np.ndarray) -> np.ndarray:
        """All rows but those of a search that lie too close to these."""
        if self.searched is None:
            return np.ones(len(test), bool)
        return ~(self.searched & np.isin(self.settings, self.settings[test]))


def scattered(x: np.ndarray) -> Layout:
    """Nothing belongs together but equal rows."""
    return Layout(len(x), equal_rows(x))


class TrainingRows(NamedTuple):
    """One response's training rows."""

    x: np.ndarray
    y: np.ndarray
    levels: Sequence[int]  # each input's number of levels, 0 for a number
    layout: Layout
    bounds: tuple[float, ...] = ()  # the least and the most that the response can be, if known

    def bounded(self, values: np.ndarray) -> np.ndarray:
        return bounded(values, self.bounds)

    def taking(self, chosen: np.ndarray) -> "TrainingRows":
        return self._replace(x=self.x[chosen], y=self.y[chosen], layout=self.layout.taking(chosen))


def stretches(rows: int, count: int) -> np.ndarray:
    """The later part of a log, cut into numbered stretches."""
    first = min(max(round(tuned.FIRST_PAST * rows), 2), rows - 1)
    later = np.arange(rows - first) * min(count, rows - first) // (rows - first)
    return np.append(np.full(first, NEVER_TESTED), later)


def trained_for(test: np.ndarray, forward: bool) -> np.ndarray:
    """The rows that may be trained on: all others, or with `forward` only those that came before."""
    return np.arange(len(test)) < test.argmax() if forward else ~test


def lone_levels(labels: np.ndarray) -> np.ndarray:
    """The rows of each level without which too few would be left to fit anything to."""
    return np.asarray(len(labels) - np.bincount(labels)[labels] < MIN_ROWS // 2)


def _carriers(x: np.ndarray, levels: Sequence[int], labels: np.ndarray, degree: int) -> np.ndarray:
    """The rows of each unit without which a polynomial of this degree loses an effect."""
    features, none = fit_encoding(x, levels)(x), np.zeros(len(x), bool)
    if not polynomials.affordable(features.shape[1], degree):
        return none
    factors = polynomials.factors_up_to(features.shape[1], degree)
    if len(x) * len(factors) > costs.MOST_ENTRIES:
        return none
    left, singular, _ = np.linalg.svd(monomials(features, factors), full_matrices=False)
    left, units = left[:, singular > 1e-6 * singular[0]], np.unique(labels, return_inverse=True)[1]
    whole = 0.9999 if degree == 1 else 0.98  # a rotatable design lies on one sphere only nearly
    suspects = np.flatnonzero(np.bincount(units, (left**2).sum(axis=1)) > whole)
    carriers = [unit for unit in suspects if np.linalg.norm(left[units == unit], 2) ** 2 > whole]
    return np.isin(units, carriers) if len(carriers) <= tuned.MOST_ESSENTIAL * (units.max() + 1) else none


def essential_rows(x: np.ndarray, levels: Sequence[int], labels: np.ndarray, designed: bool) -> np.ndarray:
    """Units that alone carry an effect, as a level's only row does, or a design's centre its curvature.

    Holding one out asks a question that the final model never faces.
    """
    essential = _carriers(x, levels, labels, 1)
    if designed:
        inside = ((x > x.min(axis=0)) & (x < x.max(axis=0)))[:, np.array(levels) == 0]
        essential |= _carriers(x, levels, labels, 2) & inside[:, inside.any(axis=0)].all(axis=1)
    return essential


def anchoring_rows(x: np.ndarray, levels: Sequence[int], layout: Layout) -> np.ndarray:
    """The groups that stay in every fold: essential ones, or the two ends of a series of conditions."""
    assert layout.groups is not None
    if not layout.condition or label_count(layout.groups) < 3:
        return np.zeros(len(x), bool)
    varied = [k for k in layout.condition if not levels[k]]
    if len(varied) == 1:
        column = x[:, varied[0]]
        margin = 0.02 * np.ptp(column)
        ends = np.isin(layout.groups, layout.groups[(column <= column.min() + margin)])
        ends |= np.isin(layout.groups, layout.groups[(column >= column.max() - margin)])
        return ends & ~ends.all()
    conditions = x[:, layout.condition]
    designed = all(label_count(column) <= tuned.FEW_LEVELS for column in conditions.T)
    return essential_rows(conditions, [levels[k] for k in layout.condition], layout.groups, designed)
