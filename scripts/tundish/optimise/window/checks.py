"""What runs in and about a window have shown that the model did not expect."""

from dataclasses import dataclass

import numpy as np

from tundish.model.distances import nearest
from tundish.model.scaling import Encoding


@dataclass(frozen=True)
class Surprises:
    """Each counts in full wherever it is the nearest run, and fades out toward the other runs."""

    encoding: Encoding
    others: np.ndarray  # settings
    failed: np.ndarray
    broken: np.ndarray  # those that broke a limit
    missed: np.ndarray  # by each of those and by side of a limit: how much worse it was than predicted

    def _distance(self, x: np.ndarray, runs: np.ndarray) -> np.ndarray:
        return nearest(self.encoding(x), self.encoding(runs))

    def failure(self, x: np.ndarray) -> np.ndarray:
        """Above 0 where the nearest run failed."""
        if not len(self.failed):
            return np.full(len(x), -np.inf)
        return self._distance(x, np.vstack([self.others, self.broken])) - self._distance(x, self.failed)

    def correction(self, x: np.ndarray) -> np.ndarray:
        """Setting by side of a limit."""
        found, apart = np.zeros((len(x), self.missed.shape[1])), self._distance(x, self.others)
        for run, missed in zip(self.broken, self.missed, strict=True):
            share = 2 * apart / (apart + self._distance(x, run[None]) + 1e-300)
            found = np.maximum(found, share.clip(max=1)[:, None] * missed)
        return found
