"""The inputs' scatter about a setting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.stats import qmc

from tundish.config.keys.questions import Spread
from tundish.data.dataset import Variable
from tundish.errors import TundishError


@dataclass(frozen=True)
class Scatter:
    inputs: Sequence[Variable]
    spreads: Mapping[str, Spread]
    _drawn: dict[int, np.ndarray] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        for variable in self.inputs:
            if variable.levels and variable.name in self.spreads:
                raise TundishError(f"In `scatter`: {variable.name!r} is a category, and cannot scatter.")

    def deviations(self, count: int) -> np.ndarray:
        """Draw by scattered input, the same every time, so that two settings are compared on equal terms.

        `count` is a power of two.
        """
        if count not in self._drawn:
            unit = qmc.Sobol(len(self.spreads), rng=np.random.default_rng(0)).random(count)
            pairs = zip(self.spreads.values(), unit.clip(1e-12, 1 - 1e-12).T, strict=True)
            self._drawn[count] = np.column_stack([spread.distribution().ppf(u) for spread, u in pairs])
        return self._drawn[count]

    def around(self, x: np.ndarray, deviations: np.ndarray) -> np.ndarray:
        """One setting under many deviations, or many under one."""
        names, (x, deviations) = [variable.name for variable in self.inputs], np.atleast_2d(x, deviations)
        moved = x + 0 * deviations[:, :1]
        for (name, spread), deviation in zip(self.spreads.items(), deviations.T, strict=True):
            k = names.index(name)
            moved[:, k] += deviation * spread.size * (np.abs(x[:, k]) if spread.relative else 1)
            if self.inputs[k].count:
                moved[:, k] = moved[:, k].round()
        return moved
