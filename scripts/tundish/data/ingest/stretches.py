"""Which rows of a long table follow one another along a curve, and which columns are held through it."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

JITTER, DRIFT = 0.15, 0.02  # the most that a condition varies within a run, over its spread between runs
TREND = 0.8  # the correlation with the axis from which that is drift
MOSTLY = 0.9
FAR_BACK, MANY_STEPS = 0.1, 10  # a share of the axis, and usual steps: either is a new start


def carried(codes: np.ndarray, may_carry: np.ndarray) -> np.ndarray:
    """People type a run's name and setting in its first row only."""
    if codes.all():
        return codes
    return codes[np.maximum.accumulate(np.where((codes == 0) & may_carry, 0, np.arange(len(codes))))]


def numbered(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points that agree in all columns, numbered as they come; and the first point of each number."""
    changes = np.flatnonzero(np.append(True, np.any([own[1:] != own[:-1] for own in columns], axis=0)))
    codes = np.zeros(len(changes), np.int64)
    for own in columns:
        codes = codes * (int(own.max()) + 1) + own[changes]
        _, firsts, codes = np.unique(codes, return_index=True, return_inverse=True)
    ranks = np.argsort(np.argsort(firsts))
    return np.repeat(ranks[codes], np.diff(changes, append=len(columns[0]))), changes[np.sort(firsts)]


class Steps:
    """By point, how the axis moved since the point before."""

    def __init__(self, at: np.ndarray, owners: np.ndarray) -> None:
        self.within = np.append(False, np.diff(owners) == 0)
        steps = np.nan_to_num(np.diff(at, prepend=at[0])) * self.within
        self.steps = steps if np.sign(steps).sum() >= 0 else -steps
        self.onward = self.steps > 0
        self.span = float(np.ptp(known)) if len(known := at[~np.isnan(at)]) else 0.0

    @cached_property
    def restarts(self) -> np.ndarray:
        usual = np.median(self.steps[self.onward]) if self.onward.any() else 0.0
        return ~self.within | (-self.steps > min(FAR_BACK * self.span, MANY_STEPS * usual))

    @property
    def along(self) -> np.ndarray:
        """Where it follows a curve, in either direction."""
        return (self.steps != 0) & ~self.restarts

    def sweeps(self) -> np.ndarray:
        """Numbered from 0. A new one starts wherever the axis starts again."""
        return np.cumsum(self.restarts) - 1

    def plateaus(self, columns: Iterable[np.ndarray]) -> np.ndarray | None:
        """The same between the jumps of logged columns, if the axis keeps its direction through each."""
        starts = ~self.within
        for values in columns:
            sizes = np.nan_to_num(np.abs(np.diff(values, prepend=values[0])))
            starts |= sizes > MANY_STEPS * np.median(sizes[sizes > 0]) if sizes.any() else False
        kept = (self.steps[1:] * self.steps[:-1] > 0)[~starts[1:] & ~starts[:-1]]
        return np.cumsum(starts) - 1 if kept.sum() > MOSTLY * len(kept) else None


def changes_of(codes: np.ndarray) -> np.ndarray:
    return np.append(False, codes[1:] != codes[:-1])


def wavering(values: np.ndarray, runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By run, which are numbered from 0: the mean of its known values, and their standard deviation."""
    known = ~np.isnan(values)
    counts = np.bincount(runs, known)
    with np.errstate(invalid="ignore"):
        means = np.bincount(runs, np.where(known, values, 0)) / counts
        return means, np.sqrt(np.bincount(runs, np.where(known, values - means[runs], 0) ** 2) / counts)


def _has_trend(values: np.ndarray, at: np.ndarray, runs: np.ndarray) -> bool:
    order = np.cumsum(np.nan_to_num(np.sign(np.diff(at, prepend=at[0]))))
    (means, spreads), (middles, lengths) = wavering(values, runs), wavering(order, runs)
    together = wavering((values - means[runs]) * (order - middles[runs]), runs)[0]
    return bool(np.median(np.abs(together) > TREND * spreads * lengths))


def is_held(values: np.ndarray, at: np.ndarray, runs: np.ndarray) -> bool:
    """Whether they differ between runs, and within each only by jitter or by a slight drift."""
    means, spreads = wavering(values, runs)
    known = ~np.isnan(means)
    if np.median(np.bincount(runs)) < 3 or not known.any() or not np.ptp(means[known]):
        return False
    share = spreads[known].max() / means[known].std()
    return bool(share <= DRIFT or (share <= JITTER and not _has_trend(values, at, runs)))
