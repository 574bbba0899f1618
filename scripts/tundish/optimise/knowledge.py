"""What the runs show, and what they cannot. Every decision goes by this one account.

It holds each response's true value with its interval, the region where runs fail, and how far the runs reach.
A draw of the scatter at which a run would fail breaks every limit on a result. One that no run supports may
or may not break it, and so widens the interval.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tundish.common.wording import percent
from tundish.config.keys import Study
from tundish.config.keys.questions import Optimise
from tundish.data.dataset import Dataset
from tundish.model.surrogate import Surrogate
from tundish.optimise.aims import Aims, Bands, Forecast, Outlook
from tundish.optimise.boundary import Boundary, fit_boundary, with_idle_inputs_faded
from tundish.optimise.crossings import with_crossings_checked
from tundish.optimise.scatter import Scatter
from tundish.optimise.support import Region, Support

AT_BEST, AS_PREDICTED, AT_WORST = range(3)
LEAST_DRAWS, REPORTED_DRAWS, MOST_DRAWS = 2**12, 2**15, 2**20
ENOUGH_BROKEN = 60  # draws beyond a limit. They are spread so evenly that its probability is sure to a tenth
FAILURE = -1  # the last of the hazards
NO_AIM = Optimise.model_construct(objectives={})


class Draws(NamedTuple):
    """One setting under scatter."""

    deviations: np.ndarray
    x: np.ndarray
    hazards: Outlook  # by draw. See `Knowledge.hazards`
    unsupported: np.ndarray

    @property
    def failing(self) -> np.ndarray:
        return self.hazards.mean[:, FAILURE] > 0

    @property
    def unknown(self) -> np.ndarray:
        """The draws that no run supports, or at which one may or may not fail."""
        return self.unsupported | (self.hazards.straddles[:, FAILURE] & ~self.failing)

    def breaks(self, hazards: np.ndarray) -> np.ndarray:
        """By draw, whether any of these is broken: at the best, as predicted, and at the worst."""
        ends = self.hazards.columns(hazards).ends > 0
        if FAILURE in hazards:  # what follows from the inputs alone needs no run
            ends[AT_BEST, self.unsupported], ends[AT_WORST, self.unsupported] = False, True
        return np.any(ends, axis=2)

    def shares(self, hazards: np.ndarray) -> np.ndarray:
        return self.breaks(hazards).mean(axis=1)


@dataclass(frozen=True)
class Knowledge:
    aims: Aims
    scatter: Scatter
    forecast: Forecast
    support: Support
    failures: Boundary | None = None
    unskilled: Collection[str] = ()  # responses whose model hardly beats their mean
    parts_vary: bool = False  # the model's error may be noise that a new part has too
    model: Surrogate | None = None  # behind the forecast, unless that is a search's own

    def failure(self, x: np.ndarray) -> Outlook:
        """One column, above 0 where runs fail."""
        if not self.failures:
            return Outlook(np.full((len(x), 1), -1.0), *np.zeros((2, len(x), 1)))
        before, past = (np.full((len(x), 1), reach) for reach in self.failures.gap)
        return Outlook(self.failures.depth(x)[:, None], better=past, worse=before)

    def may_fail(self, x: np.ndarray) -> np.ndarray:
        depth, _, worse = self.failure(x)
        return (depth + worse)[:, 0] > 0

    def _outlook(self, x: np.ndarray, bands: Bands | None = None) -> Outlook:
        outlook = self.aims.outlook(x, bands or self.forecast(x))
        return Outlook(*map(np.hstack, zip(outlook, self.failure(x), strict=True)))

    def outlook(
        self, x: np.ndarray, deviations: Mapping[int, np.ndarray], bands: Bands | None = None
    ) -> Outlook:
        """Row by each objective's cost, and then by hazard. Some hazards are taken under a deviation.

        `bands` are the forecast at `x`, if that is at hand.
        """
        outlook = self._outlook(x, bands)
        for hazard, deviation in deviations.items():
            column = hazard if hazard == FAILURE else len(self.aims.wanted.objectives) + hazard
            for ours, theirs in zip(outlook, self._outlook(self.scatter.around(x, deviation)), strict=True):
                ours[:, column] = theirs[:, column]
        return outlook

    def hazards(self, x: np.ndarray) -> Outlook:
        """Row by each side of each limit, and then by failure. Above 0, it is broken."""
        return self._outlook(x).columns(self.aims.limit_columns)

    def hazards_of(self, *limits: str) -> np.ndarray:
        """The columns by which any of these limits can be broken."""
        sides = [side for name in limits for side in self.aims.sides_of(name)]
        return np.array(sides + [FAILURE] * (not limits or bool(self.aims.responses_behind(limits))), int)

    def under_scatter(self, x: np.ndarray, draws: int = 0) -> Draws:
        """Unless told how many `draws`, enough to judge each limit's `probability`."""
        needed = 2 ** int(np.ceil(np.log2(ENOUGH_BROKEN / min(self.aims.risks.values(), default=1))))
        deviations = self.scatter.deviations(draws or min(max(LEAST_DRAWS, needed), MOST_DRAWS))
        moved = self.scatter.around(x, deviations)
        pieces = map(self.hazards, np.split(moved, len(moved) // LEAST_DRAWS))
        hazards = Outlook(*map(np.concatenate, zip(*pieces, strict=True)))
        surely_fails = (hazards.mean - hazards.better)[:, FAILURE] > 0
        return Draws(deviations, moved, hazards, self.support.lacks(x, moved) & ~surely_fails)

    @property
    def provable_risks(self) -> dict[str, float]:
        """Less what the sampling will add to the end of a reported interval."""
        risks = self.aims.risks.items()
        return {name: risk * (1 - 2 / np.sqrt(max(risk * REPORTED_DRAWS, 100))) for name, risk in risks}

    def unproven(self, trial: Draws, end: int = AT_WORST) -> list[str]:
        """The limits that are broken more often than their `probability` allows, at this end."""
        risks = (self.provable_risks if end == AT_WORST else self.aims.risks).items()
        return [name for name, risk in risks if trial.shares(self.hazards_of(name))[end] > risk]

    def deciding_deviations(self, trial: Draws, cautious: bool) -> dict[int, np.ndarray]:
        """For each hazard of a limit with a `probability`, a typical draw at the quantile that it asks for.

        Nearby settings meet the limit at that level if they meet it under this one deviation, which turns a
        probability into a plain limit (Du and Chen's sequential optimisation and reliability assessment,
        2004).
        """
        overshoots, counts = trial.hazards.mean + cautious * trial.hazards.worse, dict[int, float]()
        for name, risk in self.provable_risks.items():
            own = np.array([k for k in self.hazards_of(name) if k != FAILURE or self.failures])
            # The risk is shared out as it would be if every hazard drew back by as much of its own spread.
            scaled = overshoots[:, own] / overshoots[:, own].std(axis=0).clip(1e-9)
            worst = np.argsort(-scaled.max(axis=1), kind="stable")[: int(risk * len(scaled))]
            causes = np.bincount(scaled[worst].argmax(axis=1), minlength=len(own))
            for hazard, count in zip(own.tolist(), causes.clip(len(worst) / 10), strict=True):
                counts[hazard] = min(count, counts.get(hazard, np.inf))
        found = {}
        for hazard, count in counts.items():
            worst = np.argsort(-overshoots[:, hazard], kind="stable")
            near = trial.deviations[worst[int(0.88 * count) : int(0.98 * count) + 1]]
            found[hazard] = near[np.linalg.norm(near - near.mean(axis=0), axis=1).argmin()]
        return found

    def doubts(self, x: np.ndarray) -> list[str]:
        """Why the runs cannot show that this setting holds each `probability`."""
        if not self.aims.risks:
            return []
        trial, found = self.under_scatter(x), []
        for name in self.unproven(trial):
            is_beyond = 2 * trial.unknown.mean() > trial.shares(self.hazards_of(name))[AT_WORST]
            often, cause = percent(1 - self.aims.risks[name], 4), ", since the scatter goes beyond them"
            doubt = f"the runs cannot show that the limit on {name} holds {often} of the time"
            found.append(doubt + cause * bool(is_beyond))
        return found

    def after_check(self, x: np.ndarray, results: np.ndarray) -> Knowledge:
        """Near a setting that has been run, with the model moved by what it missed there."""
        missed = np.nan_to_num(results - self.forecast(x[None]).value[0])
        missed[[name in self.aims.horizons for name in self.aims.responses]] = 0  # it may be only a bound
        return replace(self, forecast=lambda near: Bands(*(band + missed for band in self.forecast(near))))


def failures_of(data: Dataset) -> Boundary | None:
    return with_idle_inputs_faded(fit_boundary(*data.tried, data.level_counts)) if len(data.failed) else None


def knowledge_of(model: Surrogate, data: Dataset, study: Study, unskilled: Collection[str] = ()) -> Knowledge:
    """By the recommended model."""
    checked = with_crossings_checked(model, study.features)
    return Knowledge(
        Aims(model.inputs, model.response_names, study.optimise or NO_AIM, model.horizons),
        Scatter(model.inputs, study.scatter),
        lambda x: Bands(*checked.evaluate(x)[:3]),
        Region(model.domain),
        failures_of(data),
        unskilled,
        parts_vary=study.source == "table",
        model=checked,
    )
