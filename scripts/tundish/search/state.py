"""Where a search stands: which of its runs count, and which of those are best."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tundish.analysis.aims import Aims, names_behind
from tundish.analysis.belief import Belief, fit_belief
from tundish.analysis.improvement import best_of
from tundish.analysis.scatter import AT_BEST, Scatter, is_reliable, under_scatter
from tundish.analysis.space import Space, planned_space
from tundish.dataset import Dataset
from tundish.models.layout import SEARCH_ROWS
from tundish.study import Study


@dataclass(frozen=True)
class State:
    study: Study
    made: Dataset  # every run in order, with NaN for the responses of one that failed

    @cached_property
    def aims(self) -> Aims:
        assert self.study.optimise
        return Aims(self.made.inputs, self.made.response_names, self.study.optimise, self.made.horizons)

    @cached_property
    def scatter(self) -> Scatter:
        return Scatter(self.made.inputs, self.study.scatter)

    @cached_property
    def space(self) -> Space:
        wanted = self.aims.wanted
        return planned_space(self.made.inputs, self.study).restricted(
            self.made.inputs, wanted.catalogue | wanted.for_each
        )

    @property
    def searched(self) -> int:
        """How many runs there are beyond the design."""
        return len(self.made.runs) - self.made.marks["round"].count("0")

    @cached_property
    def solved(self) -> np.ndarray:
        return np.isfinite(self.made.y).all(axis=1)

    @cached_property
    def badness(self) -> np.ndarray:
        return self.aims.badness(self.made.x, self.made.y)

    @property
    def costs(self) -> np.ndarray:
        return self.badness[:, : len(self.aims.wanted.objectives)]

    @property
    def overshoots(self) -> np.ndarray:
        return self.badness[:, self.aims.limit_columns]

    @cached_property
    def meets_limits(self) -> np.ndarray:
        """As it was run, without scatter."""
        return self.solved & (self.overshoots <= 0).all(axis=1)

    @cached_property
    def allowed(self) -> np.ndarray:
        """A run of the design may be off the catalogue, and one under scatter outside the ranges."""
        return self.solved & self.space.holds(self.made.x)

    def belief_of(self, responses: set[str]) -> Belief:
        """Of many runs, it takes the latest half, and an even share of the rest."""
        rows, half = np.flatnonzero(self.solved), SEARCH_ROWS // 2
        earlier = np.random.default_rng(0).permutation(rows[:-half])[:half]
        return fit_belief(
            self.made.taking(np.isin(np.arange(len(self.solved)), [*earlier, *rows[-half:]])), responses
        )

    @cached_property
    def belief(self) -> Belief:
        return self.belief_of(names_behind(self.aims.wanted))

    @cached_property
    def _standings(self) -> tuple[np.ndarray, list[int]]:
        x, rows = self.made.x, np.flatnonzero(self.meets_limits & self.allowed)
        reliable, doubtful = set[int](), list[int]()
        while True:
            best = best_of(x, self.costs, rows, self.aims)
            if not self.aims.risks or not (untried := sorted(set(best.tolist()) - reliable)):
                return best, doubtful
            for row in untried:
                if is_reliable(
                    trial := under_scatter(x[row], self.scatter, self.aims, self.belief), self.aims
                ):
                    reliable.add(row)
                else:
                    rows = rows[rows != row]
                    doubtful += [row] * is_reliable(trial, self.aims, AT_BEST)

    @property
    def best(self) -> np.ndarray:
        """The positions of the best runs that meet the limits, each at its `probability`."""
        return self._standings[0]

    @property
    def contenders(self) -> list[int]:
        """Better runs, of which the model cannot yet say whether they meet a `probability`."""
        return self._standings[1]
