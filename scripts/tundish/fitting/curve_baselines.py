"""What an engineer would otherwise fit to curves: a least-squares polynomial at each station."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from tundish.data.dataset import Curve, Dataset
from tundish.model.curves import Points
from tundish.model.polynomials import affordable, factors_up_to
from tundish.model.resampling import resampled
from tundish.model.scaling import fit_encoding
from tundish.model.terms import monomials

STATIONS = 200


class ByStation:
    """Each station's polynomial is of the runs that have it."""

    def __init__(self, train: Dataset, curve: Curve) -> None:
        pooled = np.concatenate([t.at[:: len(t.at) // curve.scored_points + 1] for t in curve.traces])
        self.stations = np.unique(np.quantile(pooled, np.linspace(0, 1, STATIONS), method="nearest"))
        self.table = np.array([resampled(trace, self.stations) for trace in curve.traces])
        self.x, self.encoding = train.x, fit_encoding(train.x, train.level_counts)

    def _predicted(self, degree: int, points: Points) -> np.ndarray:
        factors = factors_up_to(len(self.encoding.column), degree) if degree else np.zeros((1, 1))
        known, asked = (monomials(self.encoding(x), factors) for x in (self.x, points.x))
        patterns, pattern = np.unique(np.isfinite(self.table), axis=1, return_inverse=True)
        fitted = np.empty((len(asked), len(self.stations)))
        for k, runs in enumerate(patterns.T):
            values = self.table[np.ix_(runs, own := pattern.ravel() == k)]
            centre = values.mean(axis=0)
            fitted[:, own] = centre + asked @ np.linalg.lstsq(known[runs], values - centre)[0]
        each = [np.interp(points.at[points.owner == k], self.stations, own) for k, own in enumerate(fitted)]
        return np.concatenate(each)

    def polynomials(self, degrees: Mapping[str, int]) -> dict[str, Callable[[Points], np.ndarray]]:
        """Those that can be afforded."""
        return {
            name: partial(self._predicted, degree)
            for name, degree in degrees.items()
            if degree < 2 or affordable(len(self.encoding.column), degree)
        }
