"""Where a search stands: which of its runs count, and which of those are best."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tundish.common import costs
from tundish.config.keys import Study
from tundish.data.dataset import Dataset
from tundish.data.levels import level_of, levels_of
from tundish.doe.fidelity import level_costs
from tundish.explain.space import Space, planned_space
from tundish.optimise.aims import Aims, Bands, Outlook, Values, names_behind
from tundish.optimise.belief import Belief
from tundish.optimise.improvement import Standing, best_of
from tundish.optimise.knowledge import AS_PREDICTED, AT_BEST, AT_WORST, Knowledge, failures_of
from tundish.optimise.noise import NoiseEvidence, noise_of
from tundish.optimise.scatter import Scatter
from tundish.optimise.search.levels import levelled_belief
from tundish.optimise.support import Reach


@dataclass(frozen=True)
class State:
    study: Study
    made: Dataset  # every run in order, with NaN for the responses of one that failed. See also `rounds`
    every_response: bool = False  # is modelled, and not only those that the aims rest on
    _judged: dict[int, np.ndarray] = field(default_factory=dict, init=False)

    @cached_property
    def aims(self) -> Aims:
        assert self.study.optimise
        return Aims(self.made.inputs, self.made.response_names, self.study.optimise, self.made.horizons)

    @cached_property
    def ranges(self) -> Space:
        return planned_space(self.made.inputs, self.study)

    @cached_property
    def space(self) -> Space:
        wanted = self.aims.wanted
        return self.ranges.restricted(self.made.inputs, wanted.catalogue | wanted.for_each)

    @cached_property
    def rounds(self) -> list[int]:
        """By run, with those at cheaper levels. They inform the belief, and are never among the best."""
        return [int(number) for level in levels_of(self.made) for number in level.marks["round"]]

    @property
    def searched(self) -> int:
        """How many runs there are beyond the design."""
        return len(self.rounds) - self.rounds.count(0)

    def cost_at(self, level: str) -> float:
        return level_costs(self.study)[level] if self.study.fidelity else 1

    @property
    def spent(self) -> float:
        """In runs at the best level."""
        if not self.study.fidelity:
            return len(self.made.runs)
        return round(sum(len(own.runs) * self.cost_at(level_of(own)) for own in levels_of(self.made)), 9)

    def has_spent(self, budget: int) -> bool:
        """No run at the best level fits in it any more."""
        return self.spent + 1 > budget

    @cached_property
    def solved(self) -> np.ndarray:
        return np.isfinite(self.made.y).all(axis=1)

    def _belief_of(self, responses: set[str]) -> Belief:
        """Of many runs, it takes the latest half, and an even share of the rest."""
        rows, half = np.flatnonzero(self.solved), costs.SEARCH_ROWS // 2
        earlier = np.random.default_rng(0).permutation(rows[:-half])[:half]
        chosen = np.isin(np.arange(len(self.solved)), [*earlier, *rows[-half:]])
        return levelled_belief(self.made.taking(chosen), responses)

    @cached_property
    def _fitted(self) -> tuple[Belief, list[NoiseEvidence]]:
        wanted = set(self.made.response_names) if self.every_response else names_behind(self.aims.wanted)
        belief, runs = self._belief_of(wanted), self.made.taking(self.solved)
        places = np.column_stack([axis.scaled(v) for axis, v in zip(self.ranges.axes, runs.x.T, strict=True)])
        noises = [
            noise_of(process, runs.x, y, places)
            if process and not variable.horizon
            else NoiseEvidence(False, True)
            for process, y, variable in zip(belief.processes, runs.y.T, runs.responses, strict=True)
        ]
        return belief.with_noise_in(noise.is_likely for noise in noises), noises

    @property
    def belief(self) -> Belief:
        return self._fitted[0]

    @property
    def may_be_noisy(self) -> np.ndarray:
        """By response: repeated runs have not yet shown whether it is."""
        return np.array([not noise.is_settled for noise in self._fitted[1]])

    @cached_property
    def knowledge(self) -> Knowledge:
        runs = replace(self.made.taking(self.solved), failed=self.made.x[~self.solved])
        scatter = Scatter(runs.inputs, self.study.scatter)
        reach = Reach(self.ranges, runs.x, runs.level_counts)
        return Knowledge(self.aims, scatter, self.belief, reach, failures_of(runs))

    def estimates_with_noise_in(self, noisy: np.ndarray) -> Bands:
        """Of each run's true responses. Without noise they are what it gave."""
        smoothed = self.belief.with_noise_in(noisy)(self.made.x) if noisy.any() else [self.made.y] * 3
        return Bands(*(np.where(noisy & self.solved[:, None], band, self.made.y) for band in smoothed))

    @cached_property
    def estimates(self) -> Bands:
        return self.estimates_with_noise_in(self.belief.noisy)

    @property
    def values(self) -> Values:
        return self.aims.quantities(self.made.x, self.estimates.value)

    @cached_property
    def _outlook(self) -> Outlook:
        return self.aims.outlook(self.made.x, self.estimates)

    @property
    def costs(self) -> np.ndarray:
        return self._outlook.mean[:, : len(self.aims.wanted.objectives)]

    @property
    def overshoots(self) -> np.ndarray:
        return self._outlook.mean[:, self.aims.limit_columns]

    def closest(self, among: np.ndarray) -> int:
        """The position of the run that is least past the limits."""
        rows = np.flatnonzero(among)
        return int(rows[self.overshoots[rows].clip(0).sum(axis=1).argmin()])

    @cached_property
    def meets_limits(self) -> np.ndarray:
        """By its estimated true values, without scatter."""
        return self.solved & (self.overshoots <= 0).all(axis=1)

    @cached_property
    def _meets_at(self) -> np.ndarray:
        """By end of the intervals, and by run."""
        return np.all(self._outlook.columns(self.aims.limit_columns).ends <= 0, axis=2)

    @cached_property
    def allowed(self) -> np.ndarray:
        """A run of the design may be off the catalogue, and one under scatter outside the ranges."""
        return self.solved & self.space.holds(self.made.x)

    def _holds(self, row: int) -> np.ndarray:
        """Whether a run meets the limits, each at its `probability`, at each end of the intervals."""
        if row not in self._judged:
            holds = self._meets_at[:, row].copy()
            if self.aims.risks:
                trial = self.knowledge.under_scatter(self.made.x[row])
                ends = AT_BEST, AS_PREDICTED, AT_WORST
                holds &= [not self.knowledge.unproven(trial, end) for end in ends]
            self._judged[row] = holds
        return self._judged[row]

    def best_at(self, end: int, among: np.ndarray | bool = True) -> np.ndarray:
        """The positions of the best runs among those that meet the limits at this end of the intervals."""
        rows = np.flatnonzero(self.allowed & self._meets_at[end] & among)
        while True:
            best = best_of(self.made.x, self.costs, rows, self.aims)
            if not (broken := [row for row in best if not self._holds(row)[end]]):
                return best
            rows = np.setdiff1d(rows, broken)

    @cached_property
    def best(self) -> np.ndarray:
        """Those that are sure to meet them."""
        return self.best_at(AT_WORST)

    @cached_property
    def contenders(self) -> np.ndarray:
        """Better runs, that are not yet known to meet the limits: the likely ones, or else the possible."""
        likely = np.setdiff1d(self.best_at(AS_PREDICTED), self.best)
        return likely if len(likely) else np.setdiff1d(self.best_at(AT_BEST), self.best)

    def gain_of(self, rows: np.ndarray, rivals: np.ndarray) -> float:
        """How far these runs get past those, at the most, as a share of the objectives' scales."""
        x, costs = self.made.x, self.costs
        past = (costs[rivals] - costs[rows, None]) / Standing.of(x, costs, self.best).scale
        gains = np.where(self.aims.same_case(x[rows], x[rivals]), past.max(axis=2), np.inf)
        return float(gains.min(axis=1, initial=np.inf).max())

    @cached_property
    def best_before_last_round(self) -> np.ndarray:
        """By all that is known now, so that a new estimate is no gain."""
        return self.best_at(AT_WORST, np.array(self.made.marks["round"]) != self.made.marks["round"][-1])

    @property
    def last_gain(self) -> float:
        return self.gain_of(self.best, self.best_before_last_round) if len(self.best) else np.inf
