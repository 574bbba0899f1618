"""How near a setting is to breaking a limit, at a stated chance.

A model's held-out errors follow Laplace's law, as its intervals assume. So the chance of passing the end of
the 90% interval is 5%, and it falls tenfold with each further half-width.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from tundish.doe.allowed import limits_of, names_behind
from tundish.optimise.aims import Outlook
from tundish.optimise.knowledge import FAILURE, Knowledge
from tundish.optimise.window.checks import Surprises
from tundish.optimise.window.words import EDGE_OF_DATA, FAILED_RUNS


@dataclass(frozen=True)
class Margins:
    known: Knowledge
    margin: float  # half-widths by which each limit is met
    deviations: Mapping[int, np.ndarray] = field(default_factory=dict)  # for limits with a `probability`
    surprises: Surprises | None = None
    # By side of a limit, at a design whose results are known exactly: the model's excess and its half-width.
    excess: np.ndarray | float = 0.0
    explained: np.ndarray | float = 0.0

    @property
    def causes(self) -> list[str]:
        """By column of the hazards."""
        return [*(name for name, _, _ in limits_of(self.known.aims.wanted)), FAILED_RUNS, EDGE_OF_DATA]

    def outlook(self, x: np.ndarray) -> Outlook:
        """By side of a limit, and then by failure."""
        return self.known.outlook(x, self.deviations).columns(self.known.aims.limit_columns)

    def _sides(self, x: np.ndarray, outlook: Outlook) -> tuple[np.ndarray, np.ndarray]:
        mean, _, worse = outlook.columns(slice(FAILURE))
        mean = mean + self.surprises.correction(x) if self.surprises else mean
        return mean - self.excess, np.sqrt((worse**2 - self.explained**2).clip(0))

    def _in_every_block(self, x: np.ndarray) -> Iterator[np.ndarray]:
        """Nobody can choose the day or the batch."""
        blocks = {k: range(len(each.levels)) for k, each in enumerate(self.known.aims.inputs) if each.block}
        for levels in product(*blocks.values()):
            (own := x.copy())[:, [*blocks]] = levels
            yield own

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

    def _hazards(self, x: np.ndarray) -> np.ndarray:
        mean, half = self._sides(x, outlook := self.outlook(x))
        failure = outlook.mean[:, FAILURE] + outlook.worse[:, FAILURE]
        failure = np.maximum(failure, self.surprises.failure(x)) if self.surprises else failure
        return np.column_stack([mean + self.margin * half, failure, self._past_region(x)])

    def hazards(self, x: np.ndarray) -> np.ndarray:
        """Setting by cause. Above 0, the setting is not in the window."""
        found = np.array([*map(self._hazards, self._in_every_block(x))])
        # A block need not have been run everywhere, if another one was.
        return np.fmin(np.column_stack([found[..., :-1].max(axis=0), found[..., -1].min(axis=0)]), 1e30)

    def proven_at(self, x: np.ndarray) -> "Margins":
        """An exact run has shown that this setting meets the limits, whatever doubt the model keeps."""
        mean, _, worse = self.outlook(x[None]).columns(slice(FAILURE))
        return replace(self, explained=worse[0], excess=np.where(worse[0] > 0, mean[0].clip(0) + 1e-12, 0))

    def of_breaking(self, x: np.ndarray) -> float:
        """The most that the chances of breaking each limit add up to, at any of these settings."""
        mean, half = np.array(
            [self._sides(own, self.outlook(own)) for own in self._in_every_block(x)]
        ).swapaxes(0, 1)
        chances = np.where(half > 0, 0.5 * 10 ** (mean / np.where(half > 0, half, 1)).clip(-300, 0), 0)
        return float(chances.sum(axis=2).max())


def margin_for(chance: float, is_noisy: bool) -> float:
    """The half-widths within which a result lies that often.

    If results may be noisy, that is so on average, but less often where the model happens to be off. No one
    knows how much of the interval is noise and how much the model's error. The root of the squared margins
    for the one and for the other, which is the end of the interval, covers every such split.
    """
    return round(float(np.hypot(np.log10(1 - chance), is_noisy)), 9)
