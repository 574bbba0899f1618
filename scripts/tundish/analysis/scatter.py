"""The inputs' scatter about a setting, and the limits that it breaks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from tundish.analysis.aims import Aims, Forecast, Outlook
from tundish.dataset import Variable
from tundish.errors import TundishError
from tundish.study.questions import Spread

AT_BEST, AS_PREDICTED, AT_WORST = range(3)
LEAST_DRAWS, MOST_DRAWS = 2**12, 2**20
ENOUGH_BROKEN = 60  # draws beyond a limit. They are spread so evenly that its probability is sure to a tenth


def _distribution(shape: str, size: float) -> Any:
    """Of the deviation, in units of the half-width or the standard deviation that the config gives."""
    if shape == "lognormal":
        square = np.log1p(size**2)
        return stats.lognorm(np.sqrt(square), -1 / size, np.exp(-square / 2) / size)
    return {"uniform": stats.uniform(-1, 2), "triangular": stats.triang(0.5, -1, 2), "normal": stats.norm()}[
        shape
    ]


@cache
def _deviations(shapes: tuple[tuple[str, float], ...], count: int) -> np.ndarray:
    """The same every time, so that two settings are compared on equal terms."""
    unit = stats.qmc.Sobol(len(shapes), rng=np.random.default_rng(0)).random(count).clip(1e-12, 1 - 1e-12)
    return np.column_stack([_distribution(*shape).ppf(u) for shape, u in zip(shapes, unit.T, strict=True)])


@dataclass(frozen=True)
class Scatter:
    inputs: Sequence[Variable]
    spreads: Mapping[str, Spread]

    def __post_init__(self) -> None:
        for variable in self.inputs:
            if variable.levels and variable.name in self.spreads:
                raise TundishError(f"In `scatter`: {variable.name!r} is a category, and cannot scatter.")

    def deviations(self, count: int) -> np.ndarray:
        """Draw by scattered input. `count` is a power of two."""
        return _deviations(tuple((spread.shape, spread.size) for spread in self.spreads.values()), count)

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


class Trial(NamedTuple):
    """One setting under scatter."""

    deviations: np.ndarray
    x: np.ndarray
    limits: Outlook  # draw by each side of each limit

    def shares(self, sides: np.ndarray) -> tuple[float, float, float]:
        """Of the draws, those that break any of these sides: at the best, as predicted, and at the worst."""
        mean, better, worse = (part[:, sides] for part in self.limits)
        low, middle, high = ((end > 0).any(axis=1).mean() for end in (mean - better, mean, mean + worse))
        return float(low), float(middle), float(high)


def under_scatter(x: np.ndarray, scatter: Scatter, aims: Aims, forecast: Forecast, draws: int = 0) -> Trial:
    """Unless told how many `draws`, enough to judge each limit's `probability`."""
    needed = 2 ** int(np.ceil(np.log2(ENOUGH_BROKEN / min(aims.risks.values(), default=1))))
    deviations = scatter.deviations(draws or min(max(LEAST_DRAWS, needed), MOST_DRAWS))
    moved = scatter.around(x, deviations)
    pieces = [aims.outlook(piece, forecast(piece)) for piece in np.split(moved, len(moved) // LEAST_DRAWS)]
    outlook = Outlook(*map(np.concatenate, zip(*pieces, strict=True)))
    return Trial(deviations, moved, outlook.columns(aims.limit_columns))


def is_reliable(trial: Trial, aims: Aims, end: int = AT_WORST) -> bool:
    """At this end of `Trial.shares`. By default, even if the model errs on the unsafe side."""
    return all(trial.shares(aims.sides_of(name))[end] <= risk for name, risk in aims.risks.items())


def deciding_deviations(trial: Trial, aims: Aims, cautious: bool) -> dict[int, np.ndarray]:
    """For each side of a limit with a `probability`, a typical draw at the quantile that it asks for.

    Nearby settings meet the limit at that level if they meet it under this one deviation, which turns a
    probability into a plain limit (Du and Chen's sequential optimisation and reliability assessment, 2004).
    """
    found, overshoots = {}, trial.limits.mean + cautious * trial.limits.worse
    for name, risk in aims.risks.items():
        for side in (sides := aims.sides_of(name)):
            others = (overshoots[:, sides[sides != side]] > 0).mean(axis=0).sum()
            broken = int(max(risk - others, risk / 2) * len(overshoots))
            worst = np.argsort(-overshoots[:, side], kind="stable")
            near = trial.deviations[worst[int(0.85 * broken) : int(0.97 * broken) + 1]]
            found[int(side)] = near[np.linalg.norm(near - near.mean(axis=0), axis=1).argmin()]
    return found
