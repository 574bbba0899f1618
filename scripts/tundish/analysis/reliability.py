"""What scatter does to a setting: how results spread, which input causes that, and how often limits break."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaincinv, ndtr

from tundish.analysis.aims import Aims, Forecast, Values
from tundish.analysis.scatter import ENOUGH_BROKEN, MOST_DRAWS, Scatter, Trial, under_scatter
from tundish.analysis.space import coded
from tundish.dataset import Horizons, Variable
from tundish.errors import TundishError
from tundish.features import feature_advice
from tundish.files import PathLike, read_runs_csv
from tundish.models.intervals import HALF_WIDTH
from tundish.spans import Span
from tundish.study import Study
from tundish.study.questions import Optimise

DRAWS, CAUSE_DRAWS = 2**15, 2**13
REMOTE = 8.0  # standard deviations of the scatter: no more draws are spent on a limit that is so far off
SHARES = np.array([0.001, 0.005, *np.arange(1, 100) / 100, 0.995, 0.999])
NAMED = {"q01": 0.01, "q05": 0.05, "median": 0.5, "q95": 0.95, "q99": 0.99}
COLUMNS = {
    "limits": ["run", "limit", "probability", "low", "high", "min", "max", "allowed"],
    "spreads": ["run", "response", "nominal", "mean", "sd", *NAMED],
    "causes": ["run", "response", "input", "share"],
    "curves": ["run", "response", "share", "value", "low", "high"],
}


class Assessment(NamedTuple):
    aims: Aims
    scatter: Scatter
    forecast: Forecast
    exact: bool  # a run gives the same result each time, so the model's interval holds no noise

    def _is_unsure(self, trial: Trial) -> bool:
        mean = trial.limits.mean
        near = mean.mean(axis=0) + REMOTE * mean.std(axis=0) > 0
        sides = map(self.aims.sides_of, self.aims.wanted.limits)
        return any(near[own].any() and trial.shares(own)[2] * len(mean) < ENOUGH_BROKEN for own in sides)

    def limits(self, x: np.ndarray, most_draws: int) -> Iterator[tuple[Any, ...]]:
        """The interval moves the whole model to the ends of its own, and adds the doubt of the sampling."""
        if not self.aims.wanted.limits:
            return
        trial = under_scatter(x, self.scatter, self.aims, self.forecast, DRAWS)
        while len(trial.x) < most_draws and self._is_unsure(trial):
            trial = under_scatter(
                x, self.scatter, self.aims, self.forecast, min(8 * len(trial.x), most_draws)
            )
        for name, limit in self.aims.wanted.limits.items():
            sides, draws = self.aims.sides_of(name), len(trial.x)
            low, probability, high = trial.shares(sides)
            if not self.exact:
                mean, better, worse = trial.limits.columns(sides)
                doubt = np.where(mean > 0, better, worse) / HALF_WIDTH + 1e-300
                with np.errstate(over="ignore"):
                    probability = float(ndtr(mean / doubt).sum(axis=1).clip(max=1).mean())
            low = betaincinv(low * draws, (1 - low) * draws + 1, 0.05) if low > 0 else 0.0
            high = betaincinv(high * draws + 1, (1 - high) * draws, 0.95) if high < 1 else 1.0
            ends = min(low, probability), max(high, probability)
            yield name, probability, *ends, limit.min, limit.max, self.aims.risks.get(name)

    @property
    def _names(self) -> list[str]:
        return [*self.aims.responses, *self.aims.wanted.expressions]

    def _values(self, x: np.ndarray) -> Values:
        return self.aims.quantities(x, self.forecast(x).value)

    def spreads(self, x: np.ndarray) -> Iterator[tuple[Any, ...]]:
        """Where draws are only bounds, so is their mean, and they have no standard deviation."""
        nominal, drawn = (
            self._values(x[None]),
            self._values(self.scatter.around(x, self.scatter.deviations(DRAWS))),
        )
        for name in self._names:
            is_open = (span := drawn.span(name)).is_open.any()
            method: Any = "nearest" if is_open else "linear"  # nothing lies halfway to infinity
            with np.errstate(invalid="ignore"):
                ends = Span(
                    *(
                        np.append(end.mean(), np.quantile(end, [*NAMED.values()], method=method))
                        for end in span
                    )
                )
            mean, *quantiles = ends.cells(ends.low)
            yield name, nominal.cells(name)[0], mean, np.nan if is_open else drawn[name].std(), *quantiles

    def causes(self, x: np.ndarray) -> Iterator[tuple[Any, ...]]:
        """Total Sobol indices, by Jansen's formula."""
        deviations = self.scatter.deviations(CAUSE_DRAWS)
        values, other = (
            self._values(self.scatter.around(x, deviations)),
            np.random.default_rng(0).permutation(deviations),
        )
        for k, cause in enumerate(self.scatter.spreads):
            redrawn = np.where(np.arange(deviations.shape[1]) == k, other, deviations)
            others = self._values(self.scatter.around(x, redrawn))
            for name in (name for name in self._names if not values.span(name).is_open.any()):
                moved, varies = others[name], np.ptp(values[name]) > 0
                yield (
                    name,
                    cause,
                    min(np.mean((moved - values[name]) ** 2) / 2 / values[name].var(), 1) if varies else 0.0,
                )

    def curves(self, x: np.ndarray) -> Iterator[tuple[Any, ...]]:
        moved = self.scatter.around(x, self.scatter.deviations(DRAWS))
        quantiles = np.quantile(self.forecast(moved), SHARES, axis=1)
        for k, name in enumerate(self.aims.responses):
            own = quantiles[:, :, k]
            own[Span.of(own, self.aims.horizons.get(name, ())).is_open] = np.nan
            yield from ((name, share, *ends) for share, ends in zip(SHARES, own, strict=True))

    def tables(self, settings: Mapping[str, np.ndarray]) -> dict[str, pd.DataFrame]:
        """By their names in COLUMNS. Only the first setting gets curves."""
        rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in COLUMNS}
        most_draws = MOST_DRAWS if len(settings) <= 4 else MOST_DRAWS // 8
        for run, x in settings.items():
            found = {
                "limits": self.limits(x, most_draws),
                "spreads": self.spreads(x),
                "causes": self.causes(x),
            }
            for name, lines in (found if rows["curves"] else found | {"curves": self.curves(x)}).items():
                rows[name] += [(run, *line) for line in lines]
        return {name: pd.DataFrame(rows[name], columns=columns) for name, columns in COLUMNS.items()}


def assessment_of(
    study: Study,
    inputs: Sequence[Variable],
    responses: Sequence[str],
    forecast: Forecast,
    horizons: Horizons | None = None,
) -> Assessment:
    if not responses:
        raise TundishError(f"`scatter` works on single numbers. {feature_advice(next(iter(study.curves)))}")
    wanted = study.optimise or Optimise.model_construct(objectives={})
    aims = Aims(inputs, responses, wanted, horizons or {})
    return Assessment(aims, Scatter(inputs, study.scatter), forecast, exact=study.source != "table")


def settings_of(study: Study, inputs: Sequence[Variable], optimum: PathLike | None) -> dict[str, np.ndarray]:
    """By name, the rows of optimum.csv and then those of `scatter_at`."""
    rows = read_runs_csv(optimum, [v.name for v in inputs if v.levels]).to_dict("records") if optimum else []
    rows += [{"run": f"at{number}", **setting} for number, setting in enumerate(study.scatter_at, 1)]
    return {row["run"]: np.array([coded(v, row[v.name], "scatter_at") for v in inputs]) for row in rows}
