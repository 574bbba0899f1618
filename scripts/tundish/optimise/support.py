"""Which draws of a scatter lie where no run has been. Nothing can be said of those."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from tundish.explain.space import Space
from tundish.model.domain import Domain

NEAR = 0.25  # of each input's range: a run farther from a setting than this and its scatter says little of it


class Support(Protocol):
    def lacks(self, centre: np.ndarray, x: np.ndarray) -> np.ndarray:
        """By draw about this setting."""

    def expecting(self, x: np.ndarray) -> Support:
        """As if these runs had been made."""


def allowance(runs: int) -> float:
    """How far past the last run is no farther than between two runs, as a share of an input's range."""
    return 0.5 / max(runs, 16)


@dataclass(frozen=True)
class Region:
    """A model's region. It lacks what `tundish predict` would flag."""

    domain: Domain

    def lacks(self, centre: np.ndarray, x: np.ndarray) -> np.ndarray:
        low, high = self.domain.low, self.domain.high
        inside, most = x.clip(low, high), allowance(len(self.domain.anchors)) * (high - low)
        return self.domain.locate(np.where(np.abs(x - inside) <= most, inside, x)).extrapolating

    def expecting(self, x: np.ndarray) -> Region:
        return self


@dataclass(frozen=True)
class Reach:
    """A search's ranges, and as far past them as the runs near a setting have gone."""

    space: Space
    x: np.ndarray
    levels: Sequence[int]

    def excess(self, centre: np.ndarray, x: np.ndarray) -> np.ndarray:
        """Draw by input: how far above it, or with a minus sign below."""
        low, high = np.array([(axis.low, axis.high) for axis in self.space.axes]).T
        near = np.maximum(NEAR * (high - low), 1.5 * np.abs(x - centre).max(axis=0))
        known = self.x[(np.abs(self.x - centre) <= np.where(self.levels, 0, near)).all(axis=1)]
        most = allowance(len(self.x)) * (high - low)
        if ((low - most <= centre) & (centre <= high + most)).all() or not len(known):
            known = np.vstack([known, low, high])
        return x - x.clip(known.min(axis=0) - most, known.max(axis=0) + most)

    def lacks(self, centre: np.ndarray, x: np.ndarray) -> np.ndarray:
        return np.any(self.excess(centre, x), axis=1)

    def expecting(self, x: np.ndarray) -> Reach:
        return replace(self, x=np.vstack([self.x, x]))
