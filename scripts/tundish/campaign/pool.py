"""Candidates for a round, and the greedy choice among them by noisy expected improvement.

In each world, a run gains what it is worth beyond the best of the runs that were made, that are under way, or
that were chosen before it (Letham and others, Constrained Bayesian optimization with noisy experiments,
2019).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tundish.campaign.scope import Scope, distinct
from tundish.campaign.worth import Judged, Judging, Worth
from tundish.common import costs, tuned

WORTHLESS = -1.0


class Rated(NamedTuple):
    """Settings, each in every world."""

    x: np.ndarray
    case: np.ndarray  # of `for_each`, or -1 for none
    worth: np.ndarray
    success: np.ndarray  # over all worlds

    def taking(self, rows: np.ndarray | Sequence[int]) -> "Rated":
        return Rated(*(part[rows] for part in self))

    def joined(self, other: "Rated") -> "Rated":
        return Rated(*map(np.concatenate, zip(self, other, strict=True)))


@dataclass(frozen=True)
class Rating:
    judging: Judging
    worth: Worth
    columns: list[int]  # the inputs of `for_each`
    cases: np.ndarray  # by case, their values

    def case_of(self, x: np.ndarray) -> np.ndarray:
        matches = np.isclose(x[:, None, self.columns], self.cases, rtol=1e-9, atol=0).all(axis=2)
        return np.where(matches.any(axis=1), matches.argmax(axis=1), -1)

    def of(self, x: np.ndarray, judged: Judged) -> Rated:
        return Rated(x, self.case_of(x), self.worth(judged), judged.success.mean(axis=1))

    def __call__(self, x: np.ndarray) -> Rated:
        if not len(x):
            return Rated(x, np.empty(0, int), np.empty((0, costs.WORLDS)), np.empty(0))
        return self.of(x, self.judging(x))

    def best_of(self, runs: Rated) -> np.ndarray:
        """Case by world."""
        cases = range(len(self.cases))
        return np.array([runs.worth[runs.case == case].max(axis=0, initial=WORTHLESS) for case in cases])


@dataclass(frozen=True)
class Spacing:
    """A run is no repeat, and keeps its distance from those that are made beside it."""

    scope: Scope
    made: np.ndarray
    under_way: np.ndarray

    def is_new(self, x: np.ndarray) -> np.ndarray:
        known = {*map(tuple, self.made), *map(tuple, self.under_way)}
        return np.array([tuple(row) not in known for row in x], bool)

    def room(self, x: np.ndarray) -> np.ndarray:
        """By row, the distance to the nearest run that is under way. It is 0 for a repeat."""
        room = np.where(self.is_new(x), np.inf, 0.0)
        for setting in self.under_way:
            room = np.minimum(room, self.scope.distances(x, setting))
        return room

    def after(self, x: np.ndarray) -> "Spacing":
        return replace(self, under_way=np.vstack([self.under_way, x]))


class Choice(NamedTuple):
    runs: Rated
    gain: float


def chosen(pool: Rated, best: np.ndarray, spacing: Spacing, count: int) -> Choice:
    """Up to `count`, for as long as one promises a gain over the `best` of its case."""
    best, room, rows, total = best.copy(), spacing.room(pool.x), list[int](), 0.0
    # A run that fails or breaks a limit is a loss in itself, once some setting is likely to do neither.
    live, holds = np.arange(len(pool.x)), (pool.worth > 0).mean(axis=1) + 0.01
    welcome = pool.success * (2 * holds / holds.max(initial=0)).clip(max=1)
    # A long round would otherwise go on to runs that gain only if the edge of failure is far off.
    live = live[pool.success >= pool.success.max(initial=0) / 2]
    while len(rows) < count and len(live := live[room[live] >= tuned.APART]):
        gains = (pool.worth[live] - best[pool.case[live]]).clip(0).mean(axis=1) * welcome[live]
        if gains.max() < tuned.LEAST_GAIN:
            break
        rows.append(row := live[gains.argmax()])
        total, live = total + gains.max(), live[gains >= tuned.LEAST_GAIN]  # a gain only falls
        best[pool.case[row]] = np.maximum(best[pool.case[row]], pool.worth[row])
        room = np.minimum(room, spacing.scope.distances(pool.x, pool.x[row]))
    return Choice(pool.taking(np.array(rows, int)), total)


def refined(
    pool: Rated, best: np.ndarray, spacing: Spacing, rating: Rating, random: np.random.Generator
) -> Rated:
    """With more settings near those that would be chosen, and near those that are best in some world."""
    for reach in () if spacing.scope.is_listed else tuned.REFINING_REACHES:
        picks = chosen(pool, best, spacing, costs.REFINED_RUNS).runs.x
        worlds = random.integers(costs.WORLDS, size=costs.REFINED_RUNS)
        centres = np.vstack([picks[:1], picks[:2], picks, pool.x[pool.worth[:, worlds].argmax(axis=0)]])
        pool = pool.joined(rating(spacing.scope.around(centres, reach, costs.REFINING_POINTS, random)))
    return pool


def with_one_value(
    columns: Sequence[int],
    pool: Rated,
    best: np.ndarray,
    spacing: Spacing,
    rating: Rating,
    random: np.random.Generator,
) -> tuple[Spacing, Rated]:
    """The scope and the pool of a round whose runs share these inputs, at the values that promise most."""
    leaders = np.vstack(
        [chosen(pool, best, spacing, costs.REFINED_RUNS).runs.x, pool.x[spacing.is_new(pool.x)]]
    )
    promise = (pool.worth - best[pool.case]).clip(0).mean(axis=1)
    good, found = pool.x[np.argsort(-promise, kind="stable")[: costs.REFINING_POINTS // 2]], []
    for values in distinct(leaders[:, columns])[: costs.SHARED_VALUES]:
        setting = leaders[(leaders[:, columns] == values).all(axis=1)][0]
        own = replace(spacing, scope=(scope := spacing.scope.holding(columns, setting)))
        x = scope.nearest(scope.space.position(np.vstack([setting, good])))
        rated = rating(distinct(np.vstack([x, scope.sample(costs.REFINING_POINTS // 2, random)])))
        found.append((chosen(rated, best, own, costs.USUAL_ROUND).gain, own, rated))
    if not found:
        return spacing, pool
    _, own, rated = max(found, key=lambda each: each[0])
    return own, refined(rated, best, own, rating, random)
