"""The best settings on the model, inside the data's region.

A search seeks out a model's errors. So limits are met at the cautious end of the intervals, and objectives
are judged beyond it, which keeps the search away from gains that the model is not sure of.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from tundish.analysis import aims
from tundish.analysis.aims import Aims, forecast_of
from tundish.analysis.crossings import with_crossings_checked
from tundish.analysis.pareto import evolve, spread_along_front
from tundish.analysis.scatter import AS_PREDICTED, Scatter, deciding_deviations, is_reliable, under_scatter
from tundish.analysis.space import Space
from tundish.dataset import Dataset, as_frame
from tundish.models.domain import thinned
from tundish.models.response import Prediction
from tundish.models.surrogate import Surrogate
from tundish.study import Study
from tundish.study.questions import Optimise
from tundish.wording import series

CAUTION = 2.5  # half-widths by which objectives are marked down. Calibrated on a shipped study
ANCHORINGS = 3  # times that a search is repeated, for a limit's `probability` to be taken at its own answer
MOST_COMPARED = 1000  # of the best runs in each objective
MOST_NAMED = 3  # measured runs, where several objectives leave no single best


@dataclass(frozen=True)
class Question:
    model: Surrogate
    wanted: Optimise  # the config's `optimise`
    scatter: Scatter = Scatter([], {})
    deviations: Mapping[int, np.ndarray] = field(default_factory=dict)  # see `deciding_deviations`

    @cached_property
    def aims(self) -> Aims:
        return Aims(self.model.inputs, self.model.response_names, self.wanted, self.model.horizons)

    def worst_cases(self, x: np.ndarray, prediction: Prediction) -> list[np.ndarray]:
        """For each column of `badness`, the responses at their intervals' worse ends for it."""
        value, low, high, _ = prediction
        own = np.eye(value.shape[1], dtype=bool)
        at_low, at_high = (
            np.array([self.aims.badness(x, np.where(one, end, value), False) for one in own])
            for end in (low, high)
        )
        return [np.where(worse.T, high, low) for worse in (at_high > at_low).transpose(2, 0, 1)]

    def _worst(self, x: np.ndarray, prediction: Prediction) -> np.ndarray:
        cases = enumerate(self.worst_cases(x, prediction))
        return np.column_stack([self.aims.badness(x, ends, False)[:, k] for k, ends in cases])

    def anchored(self, x: np.ndarray) -> "Question":
        """With each limit's `probability` as it holds near this setting."""
        trial = under_scatter(x, self.scatter, self.aims, forecast_of(self.model))
        return replace(self, deviations=deciding_deviations(trial, self.aims, cautious=True))

    def is_reliable(self, x: np.ndarray) -> bool:
        trial = under_scatter(x, self.scatter, self.aims, forecast_of(self.model))
        return is_reliable(trial, self.aims, AS_PREDICTED)

    def judge(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        prediction, count = self.model.evaluate(x), len(self.wanted.objectives)
        worst = self._worst(x, prediction)
        for side, deviation in self.deviations.items():
            moved = self.scatter.around(x, deviation)
            worst[:, count + side] = self._worst(moved, self.model.evaluate(moved))[:, count + side]
        expected, overshoots = self.aims.badness(x, prediction.value)[:, :count], worst[:, count:]
        objectives = expected + CAUTION * np.abs(worst[:, :count] - expected)
        position, undefined = self.model.domain.locate(x), ~np.isfinite(objectives).all(axis=1)
        violation = (
            position.extrapolating * (1e6 + position.beyond) + overshoots.clip(0, 1e3).sum(axis=1) + undefined
        )
        return np.where(undefined[:, None], 0, objectives), violation

    def refusal(self, closest: np.ndarray) -> str:
        prediction = self.model.evaluate(closest)
        if prediction.extrapolating[0]:
            return "every allowed setting lies outside the region that the data support."
        missed, worst_cases = [], self.worst_cases(closest, prediction)[len(self.wanted.objectives) :]
        variables = [*self.model.inputs, *(each.variable for each in self.model.responses)]
        for k, (limit, worst) in enumerate(zip(aims.limits_of(self.wanted), worst_cases, strict=True)):
            values = self.aims.quantities(closest, worst)
            if aims.overshoots(values, self.wanted)[0, k] > 0:
                missed.append(
                    aims.against(limit, values, 0, variables, " at the cautious end of its interval")
                )
        if not missed and self.aims.risks:
            return (
                f"no setting that the data support holds {series(list(self.aims.risks))} as often as asked."
            )
        if not missed:
            return "an objective has no value anywhere in the region."
        return f"no setting that the data support meets the limits. At the closest, {'; '.join(missed)}."


def _search(question: Question, space: Space, data: Dataset, random: np.random.Generator) -> np.ndarray:
    several = len(question.wanted.objectives) > 1
    free = sum(len(axis.choices) != 1 for axis in space.axes)
    size, generations = (240, 200) if several else (min(20 + 10 * free, 120), min(40 + 15 * free, 300))
    start = np.vstack([space.position(thinned(data.x)), space.unit_sample(512, random)])
    return space.tidy_at(
        evolve(lambda unit: question.judge(space.tidy_at(unit)), start, size, generations, random)
    )


def _best_measured(data: Dataset, wanted: Optimise, random: np.random.Generator) -> str:
    values = aims.quantities_in(data.frame(), "", data, wanted)
    objectives = aims.costs(values, wanted.objectives)
    rows = np.flatnonzero(
        (aims.overshoots(values, wanted) <= 0).all(axis=1) & np.isfinite(objectives).all(axis=1)
    )
    if len(rows) == 0:
        return "No measured run meets the limits."
    best_rank = objectives[rows].argsort(axis=0).argsort(axis=0).min(axis=1)
    rows = rows[best_rank < MOST_COMPARED]
    names = dict.fromkeys([*wanted.objectives, *wanted.limits, *data.input_names])
    runs = [
        f"run {data.runs[row]} ({aims.listing(values, names, row)})"
        for row in rows[spread_along_front(objectives[rows], MOST_NAMED, random)]
    ]
    best = "run is" if len(runs) == 1 else "runs are"
    return f"The best measured {best} {' and '.join(runs)}. Part of a best result is luck, so repeat it."


def optimise(
    model: Surrogate,
    space: Space,
    data: Dataset,
    study: Study,
    random: np.random.Generator,
    unskilled: Collection[str] = (),
) -> tuple[pd.DataFrame, list[str]]:
    """The proposals with their predictions, and a sentence for each case that has none."""
    assert study.optimise
    model = with_crossings_checked(model, study.features)
    wanted, found, notes = study.optimise, [np.empty((0, len(model.inputs)))], []
    question = Question(model, wanted, Scatter(model.inputs, study.scatter))
    cases = list(product(*wanted.for_each.values()))
    if guessed := [name for name in unskilled if name in aims.names_behind(wanted)]:
        cause = f"the model of {' and '.join(guessed)} hardly beats the mean"
        notes, cases = [f"No optimum: {cause}. {_best_measured(data, wanted, random)}"], []
    for values in cases:
        case = dict(zip(wanted.for_each, values, strict=True))
        allowed = space.restricted(
            model.inputs, wanted.catalogue | {name: [value] for name, value in case.items()}
        )
        x, anchored = _search(question, allowed, data, random), question
        for _ in range(ANCHORINGS if question.aims.risks else 0):
            x = _search(anchored := question.anchored(x[0]), allowed, data, random)
        objectives, violation = anchored.judge(x)
        if (met := violation == 0).any():
            best = x[met][spread_along_front(objectives[met], wanted.proposals, random)]
            found.append(best[list(map(question.is_reliable, best))] if question.aims.risks else best)
        if not met.any() or not len(found[-1]):
            notes.append(
                f"No optimum{aims.case_name(wanted, values, model.inputs)}: {question.refusal(x[:1])}"
            )
    x = np.vstack(found)
    table = model.with_predictions(as_frame(model.inputs, x), x).drop(columns="extrapolating")
    table.insert(0, "run", [f"p{number}" for number in range(1, len(x) + 1)])
    quantities = question.aims.quantities(x, model.evaluate(x).value)
    return table.assign(**{name: quantities[name] for name in wanted.expressions}), notes
