"""What scatter does to a setting: how results spread, which input causes that, and how often limits break."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaincinv, ndtr

from tundish.common.files import PathLike, read_runs_csv
from tundish.common.spans import Span
from tundish.config.keys import Study
from tundish.data.dataset import Dataset, Variable
from tundish.errors import TundishError
from tundish.explain.space import coded
from tundish.model.intervals import HALF_WIDTH
from tundish.optimise.aims import Aims, Values
from tundish.optimise.knowledge import (
    AT_WORST,
    ENOUGH_BROKEN,
    FAILURE,
    LEAST_DRAWS,
    MOST_DRAWS,
    REPORTED_DRAWS,
    Draws,
    Knowledge,
)

CAUSE_DRAWS = 2**13
REMOTE = 8.0  # standard deviations of the scatter: no more draws are spent on a limit that is so far off
SHARES = np.array([0.001, 0.005, *np.arange(1, 100) / 100, 0.995, 0.999])
NAMED = {"q01": 0.01, "q05": 0.05, "median": 0.5, "q95": 0.95, "q99": 0.99}
ANY_LIMIT = "any limit"
LACKING = ["failing", "unsupported"]
COLUMNS = {
    "limits": ["run", "limit", "probability", "low", "high", "min", "max", "allowed", *LACKING],
    "spreads": ["run", "response", "nominal", "mean", "sd", *NAMED, *LACKING],
    "causes": ["run", "response", "input", "share"],
    "curves": ["run", "response", "share", "value", "low", "high"],
}


class Assessment(NamedTuple):
    known: Knowledge
    unskilled: Collection[str] = ()  # these get no distribution

    @property
    def aims(self) -> Aims:
        return self.known.aims

    def _is_unsure(self, trial: Draws) -> bool:
        mean = trial.hazards.mean
        near = mean.mean(axis=0) + REMOTE * mean.std(axis=0) > 0
        return any(
            near[own].any() and trial.breaks(own)[AT_WORST].sum() < ENOUGH_BROKEN
            for own in map(self.known.hazards_of, self.aims.wanted.limits)
        )

    def _is_beyond(self, x: np.ndarray, trial: Draws) -> bool:
        """A setting that is itself outside the runs gets no estimate, only what is certain of it."""
        lacks = self.known.support.lacks(x, np.vstack([x, trial.x[:LEAST_DRAWS]]))[0]
        return bool(lacks and trial.unsupported.mean() > 0.5)

    def _with_noise(self, trial: Draws, names: Sequence[str]) -> float:
        """The chance that a new part breaks any of these limits, each with an error of its own."""
        holds = ~trial.failing if FAILURE in self.known.hazards_of(*names) else np.ones(len(trial.x))
        for name in names:
            mean, better, worse = trial.hazards.columns(self.aims.sides_of(name))
            with np.errstate(over="ignore"):
                breaks = ndtr(mean / (np.where(mean > 0, better, worse) / HALF_WIDTH + 1e-300))
            holds = holds * (1 - breaks.sum(axis=1).clip(max=1))
        return float(1 - holds.mean())

    def _chance(self, trial: Draws, names: Sequence[str], is_beyond: bool) -> tuple[float, ...]:
        """The interval moves the whole model to the ends of its own, and adds the doubt of the sampling."""
        usable = [name for name in names if not self.aims.responses_behind([name]) & {*self.known.unskilled}]
        hazards, draws = self.known.hazards_of(*usable), len(trial.x)
        low, probability, high = trial.shares(hazards)
        probability = self._with_noise(trial, usable) if self.known.parts_vary else probability
        low = betaincinv(low * draws, (1 - low) * draws + 1, 0.05) if low > 0 else 0.0
        high = betaincinv(high * draws + 1, (1 - high) * draws, 0.95) if high < 1 else 1.0
        is_modelled = FAILURE in self.known.hazards_of(*names)
        lacking = is_modelled * trial.failing.mean(), is_modelled * trial.unknown.mean()
        if len(usable) < len(names) or (is_beyond and is_modelled):
            return np.nan, low, 1.0, *lacking
        return probability, min(low, probability), max(high, probability), *lacking

    def limits(self, x: np.ndarray, most_draws: int, trial: Draws | None = None) -> Iterator[tuple[Any, ...]]:
        limits, trial = self.aims.wanted.limits, trial or self.known.under_scatter(x, REPORTED_DRAWS)
        while len(trial.x) < most_draws and self._is_unsure(trial):
            trial = self.known.under_scatter(x, min(8 * len(trial.x), most_draws))
        is_beyond = self._is_beyond(x, trial)
        for name, limit in limits.items():
            *chance, failing, unsupported = self._chance(trial, [name], is_beyond)
            yield name, *chance, limit.min, limit.max, self.aims.risks.get(name), failing, unsupported
        if len(limits) > 1:
            *chance, failing, unsupported = self._chance(trial, list(limits), is_beyond)
            yield ANY_LIMIT, *chance, None, None, None, failing, unsupported

    def _values(self, x: np.ndarray) -> Values:
        return self.aims.quantities(x, self.known.forecast(x).value)

    def _spread(self, name: str, nominal: Values, drawn: Values) -> tuple[Any, ...]:
        """Where draws are only bounds, so is their mean, and they have no standard deviation."""
        is_open = (span := drawn.span(name)).is_open.any()
        method: Any = "nearest" if is_open else "linear"  # nothing lies halfway to infinity
        with np.errstate(invalid="ignore"):
            ends = Span(
                *(np.append(end.mean(), np.quantile(end, [*NAMED.values()], method=method)) for end in span)
            )
        mean, *quantiles = ends.cells(ends.low)
        return nominal.cells(name)[0], mean, np.nan if is_open else drawn[name].std(), *quantiles

    def _distributed(self, x: np.ndarray, trial: Draws) -> list[str]:
        """The quantities of which a distribution can be given."""
        names = [*self.aims.responses, *self.aims.wanted.expressions]
        is_lost = self._is_beyond(x, trial) or trial.failing.mean() > 0.99
        unknown = set(self.aims.responses if is_lost else self.unskilled)
        return [name for name in names if not self.aims.responses_behind([name]) & unknown]

    def spreads(self, x: np.ndarray, trial: Draws) -> Iterator[tuple[Any, ...]]:
        """Of the draws at which a run would be solved."""
        nominal, distributed = self._values(x[None]), self._distributed(x, trial)
        solved, every = self._values(trial.x[~trial.failing]), self._values(trial.x)
        for name in (*self.aims.responses, *self.aims.wanted.expressions):
            is_modelled = bool(self.aims.responses_behind([name]))
            drawn = solved if is_modelled else every
            found = self._spread(name, nominal, drawn) if name in distributed else [np.nan] * (3 + len(NAMED))
            yield name, *found, is_modelled * trial.failing.mean(), is_modelled * trial.unknown.mean()

    def causes(self, x: np.ndarray, names: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        """Total Sobol indices, by Jansen's formula."""
        deviations = (scatter := self.known.scatter).deviations(CAUSE_DRAWS)
        values = self._values(scatter.around(x, deviations))
        other = np.random.default_rng(0).permutation(deviations)
        for k, cause in enumerate(scatter.spreads):
            redrawn = np.where(np.arange(deviations.shape[1]) == k, other, deviations)
            others = self._values(scatter.around(x, redrawn))
            for name in (name for name in names if not values.span(name).is_open.any()):
                change, varies = np.mean((others[name] - values[name]) ** 2) / 2, np.ptp(values[name]) > 0
                yield name, cause, min(change / values[name].var(), 1) if varies else 0.0

    def curves(self, trial: Draws, names: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        if not (drawn := [(k, name) for k, name in enumerate(self.aims.responses) if name in names]):
            return
        quantiles = np.quantile(self.known.forecast(trial.x[~trial.failing]), SHARES, axis=1)
        for k, name in drawn:
            own = quantiles[:, :, k]
            own[Span.of(own, self.aims.horizons.get(name, ())).is_open] = np.nan
            yield from ((name, share, *ends) for share, ends in zip(SHARES, own, strict=True))

    def tables(
        self, settings: Mapping[str, np.ndarray], checks: Mapping[str, np.ndarray] | None = None
    ) -> dict[str, pd.DataFrame]:
        """By their names in COLUMNS. Only the first setting gets curves. `checks` are the results of some."""
        rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in COLUMNS}
        most_draws = MOST_DRAWS if len(settings) <= 4 else MOST_DRAWS // 8
        for run, x in settings.items():
            own = self
            if checks and run in checks:
                own = self._replace(known=self.known.after_check(x, checks[run]))
            names = own._distributed(x, trial := own.known.under_scatter(x, REPORTED_DRAWS))
            found = {
                "limits": own.limits(x, most_draws, trial),
                "spreads": own.spreads(x, trial),
                "causes": own.causes(x, names),
                "curves": () if rows["curves"] else own.curves(trial, names),
            }
            for name, lines in found.items():
                rows[name] += [(run, *line) for line in lines]
        return {name: pd.DataFrame(rows[name], columns=columns) for name, columns in COLUMNS.items()}


def refuse_curves_alone(study: Study, data: Dataset) -> None:
    if not data.responses:
        raise TundishError(f"`scatter` works on single numbers. {study.number_advice}")


def settings_of(study: Study, inputs: Sequence[Variable], optimum: PathLike | None) -> dict[str, np.ndarray]:
    """By name, the rows of optimum.csv and then those of `scatter_at`."""
    rows = read_runs_csv(optimum, [v.name for v in inputs if v.levels]).to_dict("records") if optimum else []
    rows += [{"run": f"at{number}", **setting} for number, setting in enumerate(study.scatter_at, 1)]
    return {row["run"]: np.array([coded(v, row[v.name], "scatter_at") for v in inputs]) for row in rows}


def checks_in(optimum: pd.DataFrame, responses: Sequence[str]) -> dict[str, np.ndarray]:
    """By proposal, what its check run gave."""
    results = optimum.reindex(columns=[f"{name}_simulated" for name in responses])
    numbers = results.apply(pd.to_numeric, errors="coerce").to_numpy(float)
    return dict(zip(optimum["run"], numbers, strict=True))
