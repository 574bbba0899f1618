"""What `optimise` asks for, worked out on any table of runs: its expressions, costs and broken limits."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from tundish.common.expressions import evaluate, try_out
from tundish.common.spans import Span, as_text
from tundish.common.wording import number
from tundish.config.keys import Study
from tundish.config.keys.questions import Optimise, Target
from tundish.data.dataset import Dataset, Horizons, Variable
from tundish.data.features import feature_advice
from tundish.data.field_features import field_advice
from tundish.data.outcomes import PASS_FAIL, meaning, shown_order
from tundish.doe.allowed import Allowed, excess, limits_of, names_behind
from tundish.errors import TundishError
from tundish.readers.table_cells import as_label


class Values(dict[str, np.ndarray]):
    """Columns by name. One that rests on a bound in some row also has a span, which is what counts."""

    def __init__(self, columns: Mapping[str, np.ndarray], spans: Mapping[str, Span]) -> None:
        super().__init__(columns)
        self.spans = spans

    def numbers(self, name: str) -> np.ndarray:
        """As an expression would take them, and with its complaint about text."""
        return self[name] if self[name].dtype == float else evaluate(f"`{name}`", self)

    def span(self, name: str) -> Span:
        return self.spans.get(name) or Span(*[self.numbers(name)] * 2)

    def stacked(self, columns: Sequence[np.ndarray]) -> np.ndarray:
        """Row by each of these, even if there are none."""
        return np.reshape(columns, (len(columns), len(next(iter(self.values()))))).T

    def known(self, name: str) -> np.ndarray:
        return np.where(self.span(name).is_open, np.nan, self[name])

    def cells(self, name: str) -> np.ndarray:
        return self.spans[name].cells(self[name]) if name in self.spans else self[name]

    def text(self, name: str, row: int, write: Callable[[float], str]) -> str:
        if (span := self.spans.get(name)) and span.low[row] < span.high[row]:
            return as_text(span.low[row], span.high[row], write)
        return cell if isinstance(cell := self[name][row], str) else write(cell)


class Bands(NamedTuple):
    """Row by response: a prediction and its 90% interval."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


Forecast = Callable[[np.ndarray], Bands]


class Outlook(NamedTuple):
    """Row by column of `Aims.badness`: its prediction, and how far its 90% interval reaches either way."""

    mean: np.ndarray
    better: np.ndarray
    worse: np.ndarray

    def columns(self, chosen: slice | np.ndarray) -> "Outlook":
        return Outlook(*(part[:, chosen] for part in self))

    @property
    def ends(self) -> np.ndarray:
        """At the best, as predicted, and at the worst."""
        return np.array([self.mean - self.better, self.mean, self.mean + self.worse])

    @property
    def straddles(self) -> np.ndarray:
        """Where a limit may or may not be met."""
        return (self.mean - self.better <= 0) & (self.mean + self.worse > 0)


def spans_in(columns: Mapping[str, np.ndarray], horizons: Horizons) -> dict[str, Span]:
    return {name: Span.of(columns[name], horizon) for name, horizon in horizons.items()}


def with_expressions(
    columns: Mapping[str, np.ndarray], expressions: Mapping[str, str], spans: Mapping[str, Span]
) -> Values:
    rows, columns = len(next(iter(columns.values()))), dict(columns)
    spans = {name: span for name, span in spans.items() if span.is_open.any()}
    for name, expression in expressions.items():
        if spans and isinstance(span := evaluate(expression, columns | spans), Span):
            spans[name] = span
        columns[name] = np.broadcast_to(evaluate(expression, columns), rows)
    return Values(columns, spans)


def quantities_in(table: pd.DataFrame, suffix: str, data: Dataset, wanted: Optimise) -> Values:
    """Inputs, responses and expressions by their plain names. The responses' columns end in `suffix`."""
    values = {name: table[name].to_numpy() for name in data.input_names}
    for name in (each.name for each in data.inputs if each.levels):  # a file gives codes back as numbers
        values[name] = np.array([as_label(str(cell)) for cell in values[name]], object)
    values |= {name: table[name + suffix].to_numpy(float) for name in data.response_names}
    return with_expressions(values, wanted.expressions, spans_in(values, data.horizons))


def _refuse_limits_past_end(wanted: Optimise, data: Dataset, name: str, along: str) -> None:
    """Those that rest on this crossing alone, and that a run without it may meet or break."""
    table, (low, high) = data.frame(), data.horizons[name]
    end, past = (high, np.inf) if abs(high) < abs(low) else (low, -np.inf)
    runs = quantities_in(table, "", data, wanted)
    never = quantities_in(table.assign(**{name: np.nextafter(end, past)}), "", data, wanted)
    for (limited, side, value), over in zip(limits_of(wanted), overshoots(runs, wanted).T, strict=True):
        least, most = never.span(limited)
        is_open = (least == least[0]).all() and (most == most[0]).all() and least[0] < value < most[0]
        matters = name in runs.spans or (over > 0).all()
        if is_open and matters and not np.isclose(value, [least[0], most[0]]).any():
            raise TundishError(
                f"In `optimise`: the runs end at {along} = {end:g}, so they cannot tell whether {limited} is "
                f"{'under' if side == 'max' else 'over'} {value:g}. Run them for longer."
            )


def _refuse_unclear_chance(study: Study, name: str, words: tuple[str, ...]) -> None:
    """An aim that was meant for the other word would steer the wrong way, and nothing would show it."""
    assert study.optimise
    limit, goal = study.optimise.limits.get(name), study.optimise.objectives.get(name)
    for value in (limit.min, limit.max) if limit else ():
        if value is not None and not 0 <= value <= 1:
            raise TundishError(
                f"In `optimise`: a limit on {name} is a chance, from 0 to 1, and not {value:g}."
            )
    wants_more = bool(limit and limit.min) or (isinstance(goal, str) and "max" in goal)
    meant = tuple(map(meaning, words))
    is_clear = shown_order(name, words) == meant and not (wants_more and meant[1] == PASS_FAIL[1])
    if not is_clear and name not in study.chance_of:
        raise TundishError(
            f"In `optimise`: is {name} the chance of {words[0]!r} or of {words[1]!r}? Say so in the study, "
            f"as in `chance_of: {{{name}: {words[0]}}}`."
        )


def refuse_unanswerable(study: Study, data: Dataset) -> None:
    """What only the results show: a table's levels, a response that is a curve, and where the runs end."""
    assert study.optimise
    alongs = {curve.variable.name: curve.along.name for curve in data.curves}
    for name in filter(study.optimise.names.__contains__, alongs):
        raise TundishError(f"In `optimise`: {name!r} is a curve. {feature_advice(name)}")
    for name in filter(study.optimise.names.__contains__, (each.variable.name for each in data.fields)):
        raise TundishError(f"In `optimise`: {name!r} is a field. {field_advice(name)}")
    if not study.factors:  # their levels are checked with the config
        levels = {v.name: [*v.levels, *data.untried.get(v.name, ())] for v in data.inputs if v.levels}
        try_out(
            study.optimise.expressions,
            [*data.input_names, *data.response_names, *study.optimise.names],
            levels,
        )
    for each in data.responses:
        if each.outcome and each.name in names_behind(study.optimise):
            _refuse_unclear_chance(study, each.name, each.outcome)
    for name in data.horizons:
        _refuse_limits_past_end(study.optimise, data, name, alongs[study.features[name].curve])


def costs(values: Values, objectives: Mapping[str, str | Target], firm: bool = True) -> np.ndarray:
    """Row by objective, each turned so that less is better. A bound counts at its worst.

    That may be infinite, which gives a search nothing to go by. Unless `firm`, the plain number then stands.
    """

    def cost(column: np.ndarray, goal: str | Target) -> np.ndarray:
        if isinstance(goal, Target):
            return np.abs(column - goal.target)
        return -column if "max" in goal else column

    def at_worst(name: str, goal: str | Target) -> np.ndarray:
        plain = cost(values.numbers(name), goal)
        if name not in values.spans:
            return plain
        worst = np.maximum(*(cost(end, goal) for end in values.spans[name]))
        return np.where(firm | np.isfinite(worst), worst, plain)

    return values.stacked([at_worst(name, goal) for name, goal in objectives.items()])


def overshoots(values: Values, wanted: Optimise) -> np.ndarray:
    """Row by limit, as a share of the limit. Above 0, it is broken, or a bound cannot show that it is met."""

    def overshoot(name: str, side: str, limit: float) -> np.ndarray:
        of = partial(excess, side=side, limit=limit)
        plain = of(values.numbers(name))
        if name not in values.spans:
            return plain
        worst = np.maximum(*map(of, values.spans[name]))
        return np.where(worst < np.inf, worst, np.where(plain > 0, plain, 1.0))  # a search needs it finite

    found = values.stacked([overshoot(*limit) for limit in limits_of(wanted)])
    return np.maximum(np.fmin(found, 1e30), -1e30)


def stated(variables: Sequence[Variable], name: str, verb: str, value: object) -> str:
    """Such as "Thickness = 20 mm"."""
    found = next((each for each in variables if each.name == name), Variable(name))
    return f"{found.display_name} {verb} {value} {found.unit}".rstrip()


def apart_from(value: float, other: float) -> str:
    """To four figures, or to as many as it takes to tell it from the other."""
    digits = next((count for count in range(4, 16) if f"{value:.{count}g}" != f"{other:.{count}g}"), 4)
    return number(value, digits)


def against(
    limit: tuple[str, str, float], values: Values, row: int, variables: Sequence[Variable], when: str = ""
) -> str:
    name, side, bound = limit
    found = stated(variables, name, "is", values.text(name, row, partial(apart_from, other=bound)))
    return f"{found}{when}, against a {'maximum' if side == 'max' else 'minimum'} of {bound:.15g}"


def case_name(wanted: Optimise, values: Sequence[object], inputs: Sequence[Variable]) -> str:
    """Such as " for size = 20", with a value for each input of `for_each`."""
    typed = [f"{value:.12g}" if isinstance(value, float) else value for value in values]
    pairs = zip(wanted.for_each, typed, strict=True)
    return " for " * bool(typed) + " and ".join(stated(inputs, name, "=", value) for name, value in pairs)


def listing(values: Values, names: Iterable[str], row: int) -> str:
    return ", ".join(f"{name} = {values.text(name, row, '{:.5g}'.format)}" for name in names)


@dataclass(frozen=True)
class Aims:
    """The same on a model's matrices. What follows from the inputs alone is exact."""

    inputs: Sequence[Variable]
    responses: Sequence[str]
    wanted: Optimise
    horizons: Horizons = field(default_factory=dict)

    @cached_property
    def allowed(self) -> Allowed:
        return Allowed.of(self.wanted, self.inputs)

    def quantities(self, x: np.ndarray, responses: np.ndarray) -> Values:
        inputs = {v.name: v.values(column) for v, column in zip(self.inputs, x.T, strict=True)}
        named = dict(zip(self.responses, responses.T, strict=True))
        return with_expressions(inputs | named, self.wanted.expressions, spans_in(named, self.horizons))

    def badness(self, x: np.ndarray, responses: np.ndarray, firm: bool = True) -> np.ndarray:
        """Row by each objective's cost, then each limit's overshoot."""
        values = self.quantities(x, responses)
        return np.vstack([costs(values, self.wanted.objectives, firm).T, overshoots(values, self.wanted).T]).T

    def outlook(self, x: np.ndarray, bands: Bands) -> Outlook:
        """The responses' errors are taken to be independent."""
        value, low, high = bands
        doubtful = np.flatnonzero((low < high).any(axis=0))
        responses = np.tile(value.T[:, None], (1, 1 + 2 * len(doubtful), 1))  # response, variant, row
        for place, k in enumerate(doubtful):
            responses[k, 2 * place + 1], responses[k, 2 * place + 2] = low[:, k], high[:, k]
        settings, variants = np.tile(x.T, responses.shape[1]).T, responses.reshape(len(responses), -1).T
        found = self.badness(settings, variants, False).T.reshape(-1, *responses.shape[1:])
        with np.errstate(all="ignore"):
            at_low, at_high = (found[:, end::2] - found[:, :1] for end in (1, 2))
            gains, losses = np.fmin(np.fmin(at_low, at_high), 0), np.fmax(np.fmax(at_low, at_high), 0)
            better, worse = (np.sqrt((part * part).sum(axis=1)).clip(max=1e100).T for part in (gains, losses))
        mean = self.badness(x, value) if self.horizons else found[:, 0].T
        return Outlook(mean, better, worse)

    @property
    def limit_columns(self) -> slice:
        return slice(len(self.wanted.objectives), None)

    def sides_of(self, name: str) -> np.ndarray:
        """A limit's places among the `limit_columns`."""
        return np.flatnonzero([side[0] == name for side in limits_of(self.wanted)])

    def responses_behind(self, names: Iterable[str]) -> set[str]:
        return names_behind(self.wanted, names).intersection(self.responses)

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
