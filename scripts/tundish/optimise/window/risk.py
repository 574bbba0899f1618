"""How near a setting is to breaking a limit, at a stated chance.

A model's held-out errors follow Laplace's law, as its intervals assume. So the chance of passing the end of
the 90% interval is 5%, and it falls tenfold with each further half-width.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from tundish.doe.allowed import limits_of, names_behind
from tundish.optimise.aims import Outlook
from tundish.optimise.knowledge import FAILURE, Knowledge
from tundish.optimise.window.words import EDGE_OF_DATA, FAILED_RUNS


@dataclass(frozen=True)
class Margins:
    known: Knowledge
    margin: float  # half-widths by which each limit is met
    deviations: Mapping[int, np.ndarray] = field(default_factory=dict)  # for limits with a `probability`
    missed: np.ndarray | float = 0.0  # by side of a limit: how much worse than predicted a check run was
    explained: np.ndarray | float = 0.0  # by side: the half-width at a design whose results are known exactly

    # Above 0 where a setting is nearer to a check run that failed than to any run that did not.
    by_failed_check: Callable[[np.ndarray], np.ndarray] | None = None

    @property
    def causes(self) -> list[str]:
        """By column of the hazards."""
        return [*(name for name, _, _ in limits_of(self.known.aims.wanted)), FAILED_RUNS, EDGE_OF_DATA]

    def outlook(self, x: np.ndarray) -> Outlook:
        """By side of a limit, and then by failure."""
        return self.known.outlook(x, self.deviations).columns(self.known.aims.limit_columns)

    def _sides(self, outlook: Outlook) -> tuple[np.ndarray, np.ndarray]:
        mean, _, worse = outlook.columns(slice(FAILURE))
        return mean + self.missed, np.sqrt((worse**2 - self.explained**2).clip(0))

    def _past_region(self, x: np.ndarray) -> np.ndarray:
        """Above 0 where `tundish predict` would flag it. A search knows the whole of its ranges."""
        if not (model := self.known.model):
            return np.full(len(x), -1.0)
        x, needed = np.where(model.domain.counts, x.round(), x), names_behind(self.known.aims.wanted)
        regions = [own for each in model.responses if each.variable.name in needed for own in each.region]
        found = [(domain.locate(x), domain.reach) for domain in (model.domain, *regions)]
        return np.max(
            [
                np.where(at.extrapolating, np.sqrt(at.beyond) + 1e-9, at.distance - reach)
                for at, reach in found
            ],
            axis=0,
        )

    def hazards(self, x: np.ndarray) -> np.ndarray:
        """Setting by cause. Above 0, the setting is not in the window."""
        mean, half = self._sides(outlook := self.outlook(x))
        failure = outlook.mean[:, FAILURE] + outlook.worse[:, FAILURE]
        failure = np.maximum(failure, self.by_failed_check(x)) if self.by_failed_check else failure
        found = np.column_stack([mean + self.margin * half, failure, self._past_region(x)])
        return np.fmin(found, 1e30)

    def proven_at(self, x: np.ndarray) -> "Margins":
        """An exact run has shown that this setting meets the limits, whatever doubt the model keeps."""
        mean, _, worse = self.outlook(x[None]).columns(slice(FAILURE))
        return replace(self, explained=worse[0], missed=np.where(worse[0] > 0, -mean[0].clip(0) - 1e-12, 0))

    def of_breaking(self, x: np.ndarray) -> np.ndarray:
        """Setting by side of a limit: the chance, for those that meet it as predicted."""
        mean, half = self._sides(self.outlook(x))
        return np.where(half > 0, 0.5 * 10 ** (mean / np.where(half > 0, half, 1)).clip(-300, 0), 0)


def margin_for(chance: float) -> float:
    """The half-widths within which a result lies that often."""
    return round(float(-np.log10(1 - chance)), 9)
