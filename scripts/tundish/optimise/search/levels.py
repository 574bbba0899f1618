"""A search over levels of `fidelity`: what cheap runs tell of the best level, and at which level to run.

A setting is chosen for what it promises at the best level. It is run at the level that removes the most of
its variance for the cost (Meliani and others, 2019).
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from tundish.common import costs
from tundish.data.dataset import Dataset
from tundish.data.levels import level_of
from tundish.fitting.corrections import fit_correction
from tundish.fitting.fidelity import LEAST_SETTINGS
from tundish.model.layout import TrainingRows, scattered
from tundish.model.terms import total
from tundish.optimise.belief import CLEARLY, Belief, Process, fit_belief, fit_process, scored_process

FITTED = 1.0  # what a slope that was fitted to the runs must gain in their log likelihood


@dataclass(frozen=True, kw_only=True)
class Corrected(Process):
    """Its own fields are those of a process of what the cheaper level leaves."""

    cheaper: Process
    level: str  # the cheaper one
    slope: float | None  # of the response on the cheaper level's. None if what is left is their ratio

    def left_of(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
        left = _left(y, cheap := self.cheaper.bands(x, 0)[0], self.slope)
        return left, float(left.std() * (np.abs(cheap).mean() if self.slope is None else 1) / y.std())

    def _joined(self, own: np.ndarray, cheap: np.ndarray) -> np.ndarray:
        """From the bands of both, whose doubts are independent."""
        by_own, by_cheap = (cheap[0], own[0]) if self.slope is None else (1.0, self.slope)
        value = own[0] * cheap[0] if self.slope is None else own[0] + self.slope * cheap[0]
        moves = np.array([by_own * (own[1:] - own[0]), by_cheap * (cheap[1:] - cheap[0])])
        below, above = (np.linalg.norm(end, axis=0) for end in (moves.min(axis=1), moves.max(axis=1)))
        return np.array([value, value - below, value + above])

    def bands(self, x: np.ndarray, boldness: float) -> np.ndarray:
        return self._joined(super().bands(x, boldness), self.cheaper.bands(x, boldness))

    def lasting(self, x: np.ndarray) -> np.ndarray:
        return self._joined(super().lasting(x), self.cheaper.bands(x, 0))

    def expecting(self, x: np.ndarray) -> Process:
        return replace(super().expecting(x), cheaper=self.cheaper.expecting(x))  # type: ignore[call-arg]

    def shares(self, x: np.ndarray) -> Iterator[tuple[str, float]]:
        """By cheaper level, the share of the variance at this one setting that a run there would remove."""
        cheap, whole = self.cheaper.bands(x, 1), np.ptp(self.bands(x, 1)[1:])
        carried = np.ptp(self._joined(super().bands(x, 0), cheap)[1:])
        share = float(carried / whole) ** 2 if whole else 0.0
        # What the cheaper process cannot follow stays, however many runs it gets.
        stays = 0.0 if self.cheaper.is_noisy else self.cheaper.noise_size / self.cheaper.warped_at(x)[1][0]
        yield self.level, share * max(1 - 2 * stays**2, 0)
        if isinstance(self.cheaper, Corrected):
            yield from ((level, share * own) for level, own in self.cheaper.shares(x))


def _left(y: np.ndarray, cheap: np.ndarray, slope: float | None) -> np.ndarray:
    return y / cheap if slope is None else y - slope * cheap


def _fitted_slope(data: Dataset, y: np.ndarray, cheaper: Process, around: np.ndarray) -> float:
    """The posterior's mean, since the likeliest process would fit so few runs under any slope."""
    given, around = (np.column_stack([x, cheaper.bands(x, 0)[0]]) for x in (data.x, around))
    rows = TrainingRows(given, y, [*data.level_counts, 0], scattered(data.x))
    terms = fit_correction(rows, around, np.random.default_rng(0)).terms
    step = np.append(0 * data.x[0], around[:, -1].std() / 100)
    return float(np.mean(total(terms, given + step) - total(terms, given)) / step[-1])


def _slope(data: Dataset, y: np.ndarray, cheaper: Process, around: np.ndarray) -> float | None:
    """The one that makes the runs likeliest: 0 if the cheaper level tells nothing, and None for a ratio."""
    if not (np.ptp(y) and np.ptp(cheap := cheaper.bands(data.x, 0)[0])):
        return 0.0
    handicaps: dict[float | None, float] = {
        _fitted_slope(data, y, cheaper, around): FITTED,
        0.0: CLEARLY,
        1.0: 0.0,
    }
    if (cheap * cheap[0] > 0).all() and (y * y[0] > 0).all():
        handicaps[None] = np.log(np.abs(cheap)).sum()  # which makes its likelihood one of the results
    return min(
        handicaps,
        key=lambda k: handicaps[k] + scored_process(data.x, _left(y, cheap, k), data.level_counts)[0],
    )


def _usable(data: Dataset | None) -> Dataset | None:
    """The next level with enough results, and no more of them than a process takes."""
    if data is None:
        return None
    solved = np.isfinite(data.y).all(axis=1)
    data = data.taking(solved & (np.cumsum(solved[::-1])[::-1] <= costs.SEARCH_ROWS))
    return data if len(np.unique(data.x, axis=0)) >= LEAST_SETTINGS else _usable(data.cheaper)


def levelled_belief(data: Dataset, needed: Collection[str]) -> Belief:
    """`fit_belief`, leaning on the cheaper levels where that makes the runs likelier."""
    if not (below := _usable(data.cheaper)):
        return fit_belief(data, needed)
    processes, levels = list[Process | None](), data.level_counts
    plain = [variable.name for variable in data.responses if variable.name in needed and not variable.horizon]
    lower = levelled_belief(below, plain).processes
    for variable, y, cheaper in zip(data.responses, data.y.T, lower, strict=True):
        if not cheaper or (slope := _slope(data, y, cheaper, below.x)) == 0:
            processes.append(fit_belief(data, {variable.name} & {*needed}).processes[len(processes)])
            continue
        left = fit_process(data.x, _left(y, cheaper.bands(data.x, 0)[0], slope), levels)
        own = {field.name: getattr(left, field.name) for field in fields(left)}
        # Where the costlier level has been run, the cheaper one's doubt no longer counts.
        processes.append(
            Corrected(**own, cheaper=cheaper.expecting(data.x), level=level_of(below), slope=slope)
        )
    return Belief(processes)


def worthiest_level(belief: Belief, x: np.ndarray, level_costs: Mapping[str, float], explores: bool) -> str:
    """For one setting. The best level is the last, and a run there removes all doubt.

    A run that only `explores` is made at a cheaper level, if any tells something.
    """
    shares, processes = dict.fromkeys(level_costs, 0.0), [each for each in belief.processes if each]
    for process in (each for each in processes if isinstance(each, Corrected)):
        for level, share in process.shares(x[None]):
            shares[level] += share / len(processes)
    shares[[*level_costs][-1]] = float(not explores)
    return max(reversed(shares), key=lambda level: shares[level] / level_costs[level])
