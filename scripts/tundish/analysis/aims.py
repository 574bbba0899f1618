"""What `optimise` asks for, worked out on any table of runs: its expressions, costs and broken limits."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from tundish.dataset import Dataset, Variable
from tundish.errors import TundishError
from tundish.expressions import evaluate, names_in
from tundish.features import feature_advice, usual_end
from tundish.models.surrogate import Surrogate
from tundish.study import Study
from tundish.study.questions import Optimise, Target

Values = dict[str, np.ndarray]


class Bands(NamedTuple):
    """Row by response: a prediction and its 90% interval."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


Forecast = Callable[[np.ndarray], Bands]


def forecast_of(model: Surrogate) -> Forecast:
    return lambda x: Bands(*model.evaluate(x)[:3])


class Outlook(NamedTuple):
    """Row by column of `Aims.badness`: its prediction, and how far its 90% interval reaches either way."""

    mean: np.ndarray
    better: np.ndarray
    worse: np.ndarray

    def columns(self, chosen: slice | np.ndarray) -> "Outlook":
        return Outlook(*(part[:, chosen] for part in self))


def with_expressions(values: Values, expressions: Mapping[str, str]) -> Values:
    rows, values = len(next(iter(values.values()))), dict(values)
    for name, expression in expressions.items():
        values[name] = np.broadcast_to(evaluate(expression, values), rows)
    return values


def quantities_in(table: pd.DataFrame, suffix: str, data: Dataset, wanted: Optimise) -> Values:
    """Inputs, responses and expressions by their plain names. The responses' columns end in `suffix`."""
    values = {name: table[name].to_numpy() for name in data.input_names}
    values |= {name: table[name + suffix].to_numpy(float) for name in data.response_names}
    return with_expressions(values, wanted.expressions)


def names_behind(wanted: Optimise) -> set[str]:
    """Everything that the objectives and limits are worked out from."""
    names = {*wanted.objectives, *wanted.limits}
    for name, expression in reversed(wanted.expressions.items()):
        names |= names_in(expression) if name in names else set()
    return names


def refuse_unanswerable(study: Study, data: Dataset) -> None:
    """What only the results show: a response that is a curve, and where the runs end."""
    assert study.optimise
    used = {*study.optimise.objectives, *study.optimise.limits}.union(
        *map(names_in, study.optimise.expressions.values())
    )
    for curve in data.curves:
        if (name := curve.variable.name) in used:
            raise TundishError(f"In `optimise`: {name!r} is a curve. {feature_advice(name)}")
        end = usual_end(curve.traces)
        for limited, side, value in limits_of(study.optimise):
            feature = study.features.get(limited)
            too_late = value >= end if side == "max" else value > end
            if feature and feature.curve == name and feature.is_crossing and too_late:
                raise TundishError(
                    f"In `optimise`: the runs end at {curve.along.name} = {end:g}, so they cannot tell "
                    f"whether {limited} is {'under' if side == 'max' else 'over'} {value:g}. Run them for "
                    "longer."
                )


def _numbers(values: Values, name: str) -> np.ndarray:
    """As an expression would take them, and with its complaint about text."""
    return values[name] if values[name].dtype == float else evaluate(f"`{name}`", values)


def costs(values: Values, objectives: Mapping[str, str | Target]) -> np.ndarray:
    """Row by objective, each turned so that less is better."""

    def cost(name: str, goal: str | Target) -> np.ndarray:
        column = _numbers(values, name)
        if isinstance(goal, Target):
            return np.abs(column - goal.target)
        return -column if "max" in goal else column

    return np.array([cost(name, goal) for name, goal in objectives.items()]).T


def limits_of(wanted: Optimise) -> list[tuple[str, str, float]]:
    """Each limit's quantity, side and value."""
    sides = (
        (name, side, getattr(limit, side)) for name, limit in wanted.limits.items() for side in ("min", "max")
    )
    return [side for side in sides if side[2] is not None]


def overshoots(values: Values, wanted: Optimise) -> np.ndarray:
    """Row by limit, as a share of the limit. Above 0, it is broken."""
    columns = [
        (_numbers(values, name) - limit) * (1 if side == "max" else -1) / (abs(limit) or 1.0)
        for name, side, limit in limits_of(wanted)
    ]
    rows = len(next(iter(values.values())))
    # Sums such as 0.1 + 0.2 must meet a limit of 0.3.
    return np.maximum(np.fmin(np.reshape(columns, (len(columns), rows)) - 1e-12, 1e30), -1e30).T


def stated(variables: Sequence[Variable], name: str, verb: str, value: object) -> str:
    """Such as "Thickness = 20 mm"."""
    found = next((each for each in variables if each.name == name), Variable(name))
    return f"{found.label or name} {verb} {value} {found.unit}".rstrip()


def against(
    limit: tuple[str, str, float], value: float, variables: Sequence[Variable], when: str = ""
) -> str:
    name, side, bound = limit
    found = stated(variables, name, "is", f"{value:.4g}")
    return f"{found}{when}, against a {'maximum' if side == 'max' else 'minimum'} of {bound:g}"


def case_name(wanted: Optimise, values: Sequence[object], inputs: Sequence[Variable]) -> str:
    """Such as " for size = 20", with a value for each input of `for_each`."""
    pairs = zip(wanted.for_each, values, strict=True)
    return " for " * bool(values) + " and ".join(stated(inputs, name, "=", value) for name, value in pairs)


def listing(values: Values, names: Iterable[str], row: int) -> str:
    cells = ((name, values[name][row]) for name in names)
    return ", ".join(
        f"{name} = {cell if isinstance(cell, str) else format(cell, '.5g')}" for name, cell in cells
    )


@dataclass(frozen=True)
class Aims:
    """The same on a model's matrices. What follows from the inputs alone is exact."""

    inputs: Sequence[Variable]
    responses: Sequence[str]
    wanted: Optimise

    def quantities(self, x: np.ndarray, responses: np.ndarray) -> Values:
        inputs = {v.name: v.values(column) for v, column in zip(self.inputs, x.T, strict=True)}
        named = dict(zip(self.responses, responses.T, strict=True))
        return with_expressions(inputs | named, self.wanted.expressions)

    def badness(self, x: np.ndarray, responses: np.ndarray) -> np.ndarray:
        """Row by each objective's cost, then each limit's overshoot."""
        values = self.quantities(x, responses)
        return np.vstack([costs(values, self.wanted.objectives).T, overshoots(values, self.wanted).T]).T

    def outlook(self, x: np.ndarray, bands: Bands) -> Outlook:
        """The responses' errors are taken to be independent."""
        value, low, high = bands
        doubtful = np.flatnonzero((low < high).any(axis=0))
        responses = np.tile(value.T[:, None], (1, 1 + 2 * len(doubtful), 1))  # response, variant, row
        for place, k in enumerate(doubtful):
            responses[k, 2 * place + 1], responses[k, 2 * place + 2] = low[:, k], high[:, k]
        found = self.badness(np.tile(x.T, responses.shape[1]).T, responses.reshape(len(responses), -1).T)
        found = found.T.reshape(-1, *responses.shape[1:])
        with np.errstate(all="ignore"):
            at_low, at_high = (found[:, end::2] - found[:, :1] for end in (1, 2))
            gains, losses = np.fmin(np.fmin(at_low, at_high), 0), np.fmax(np.fmax(at_low, at_high), 0)
            better, worse = (np.sqrt((part * part).sum(axis=1)).clip(max=1e100).T for part in (gains, losses))
        mean = found[:, 0].T
        return Outlook(mean, better, worse)

    @property
    def limit_columns(self) -> slice:
        return slice(len(self.wanted.objectives), None)

    def sides_of(self, name: str) -> np.ndarray:
        """A limit's places among the `limit_columns`."""
        return np.flatnonzero([side[0] == name for side in limits_of(self.wanted)])

    @cached_property
    def risks(self) -> dict[str, float]:
        """For each limit with a `probability`, how often it may be broken."""
        return {
            name: 1 - limit.probability for name, limit in self.wanted.limits.items() if limit.probability
        }

    def same_case(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """[i, j]: row i of `a` and row j of `b` agree in the inputs of `for_each`."""
        fixed = [k for k, variable in enumerate(self.inputs) if variable.name in self.wanted.for_each]
        return (a[:, None, fixed] == b[:, fixed]).all(axis=2)
