"""Taguchi's analysis: signal-to-noise ratios by run, pooling, and the additive prediction."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from tundish.common.rounding import largest_first, tied
from tundish.doe.classical.experiment import FactorAxis
from tundish.doe.classical.fit import CONFIDENCE, LeastSquares
from tundish.doe.classical.terms import Effect, matrix_of
from tundish.doe.ratios import decibels


def signal_to_noise(y: np.ndarray, groups: np.ndarray, goal: str) -> np.ndarray:
    """The ratio in decibels of each group 0, 1, ... of observations; NaN where it is not defined."""
    ratio = decibels(y, groups, goal)[np.unique(groups, return_index=True)[1]]
    # Each formula squares the response, and would rank -5 with 5.
    return np.where(np.isfinite(ratio) & (np.bincount(groups, y < 0) == 0), ratio, np.nan)


class Runs(NamedTuple):
    """Each setting once, in the table's order."""

    x: np.ndarray
    table: pd.DataFrame  # n, mean, sd and sn


def runs_of(x: np.ndarray, y: np.ndarray, factors: Sequence[int], goal: str | None) -> Runs:
    run = pd.DataFrame(x[:, factors]).groupby(list(range(len(factors))), sort=False).ngroup().to_numpy()
    table = pd.Series(y).groupby(run).agg(n="size", mean="mean", sd="std")
    first = np.unique(run, return_index=True)[1]
    return Runs(x[first], table.assign(sn=signal_to_noise(y, run, goal) if goal else np.nan))


class Additive(NamedTuple):
    """One figure of each run, by the terms' effects."""

    whole: LeastSquares
    kept: LeastSquares  # without the pooled terms

    @property
    def pooled(self) -> list[Effect]:
        return [term for term in self.whole.terms if term not in self.kept.terms]

    def predicted(self, x: np.ndarray) -> dict[str, float]:
        """By all terms, with the interval of the true mean there, and that of one confirmation run."""
        whole, kept = self
        row, value = matrix_of(whole.terms, whole.axes, x[None])[0], float(whole(x[None])[0])
        own = float(row @ whole.result.normalized_cov_params @ row)
        unit = stdtrit(kept.spare, (1 + CONFIDENCE) / 2) * kept.summary()["s"]
        mean, run = unit * np.sqrt(own), unit * np.sqrt(1 + own)
        ends = {"mean_low": value - mean, "mean_high": value + mean, "low": value - run, "high": value + run}
        return {"predicted": value, **ends} | ({"unpooled": float(kept(x[None])[0])} if self.pooled else {})


def additive(terms: Sequence[Effect], axes: Sequence[FactorAxis], x: np.ndarray, y: np.ndarray) -> Additive:
    """A saturated array's weakest terms are pooled, while the error has at most half the freedom."""
    whole = LeastSquares(terms, axes, x, y)
    if whole.spare:
        return Additive(whole, whole)
    kept, freed = list(terms), 0
    for term in largest_first(terms, lambda term: -whole.squares(term) / len(whole.places[term]))[:-1]:
        if freed and freed + len(whole.places[term]) > (len(y) - 1) / 2:
            break
        kept.remove(term)
        freed += len(whole.places[term])
    return Additive(whole, LeastSquares(kept, axes, x, y))


def best_levels(fit: LeastSquares, runs: np.ndarray, factors: Sequence[int], sign: float = 1) -> np.ndarray:
    """Level by level, which is exact for main effects; then on from there while an interaction gains."""
    best = np.full(len(fit.axes), np.nan)
    for _ in range(1 + len(factors) * any(len(term.parts) > 1 for term in fit.terms)):
        for k in factors:
            tried = np.tile(best, (len(levels := np.unique(runs[:, k])), 1))
            tried[:, k] = levels
            best = tried[np.argmax(tied(sign * fit(tried)))]
    return best
