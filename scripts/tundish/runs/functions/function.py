"""A user's function of one run, behind the interface of a simulator."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tundish.common.in_memory import HELD_FUNCTION, held
from tundish.common.lookups import looked_up, lookup_in
from tundish.config.keys.simulators import Physics, Simulator
from tundish.data.features import Feature
from tundish.data.snapshots import Shelved
from tundish.data.traces import Trace, as_number, refuse_turning, trace_of
from tundish.errors import TundishError, nearest_hint
from tundish.runs.functions.caller import described
from tundish.runs.functions.function_runs import Results, call_key
from tundish.runs.functions.returned_fields import returned_field
from tundish.runs.functions.worker import Returned, as_returned


def _takes(signature: inspect.Signature, name: str | None) -> bool:
    parameters = signature.parameters
    return name in parameters or any(each.kind is each.VAR_KEYWORD for each in parameters.values())


class Function(ABC):
    def __init__(
        self,
        settings: Simulator,
        inputs: Sequence[str],
        responses: Sequence[str],
        curves: Mapping[str, str],
        signature: inspect.Signature,
    ) -> None:
        """`curves` gives what each runs along."""
        self.__name__ = (settings.function or "").removeprefix(HELD_FUNCTION)
        self.INPUTS, self.RESPONSES = tuple(inputs), dict.fromkeys(responses, "")
        self.CONSTANTS = settings.constants if isinstance(settings, Physics) else {}
        self.calls_each_run = not self.CONSTANTS  # in a calibration, equal rows share one
        self.known: dict[str, Results | str] = {}  # or why it failed
        self.CURVES, self.along = dict.fromkeys(curves, ""), next(iter(curves.values()), None)
        if isinstance(settings, Physics) and not _takes(signature, settings.along):
            self.along = settings.along  # it gives whole curves, which are read at the table's rows
        self.arguments = [name for name in inputs if name != self.along]
        self.needed = [*filter(None, [self.along]), *self.RESPONSES, *self.CURVES]
        self.over = [settings.over] if isinstance(settings.over, str) else settings.over or []
        if self.over:  # its `curves` are fields
            self.along, self.needed = None, [*self.over, *self.RESPONSES, *self.CURVES]
        # Of a catalogue it gets what it asks for, and it need not ask for the level's name.
        columns = {
            name: own.factor for name, value in settings.properties.items() if (own := lookup_in(value))
        }
        self.unasked = {name for name in (*columns, *columns.values()) if not _takes(signature, name)}
        names = [*self.arguments, *settings.properties, *self.CONSTANTS]
        names = [name for name in names if name not in self.unasked]
        try:
            signature.bind(**dict.fromkeys(names))
        except TypeError as error:
            raise TundishError(
                f"{self.__name__} is called with {', '.join(names)}, by name: {error}."
            ) from None

    def _results(self, returned: Returned) -> Results:
        """All that it returned, so that a response that is added later costs no run."""
        axes = 2 if self.over else bool(self.along)
        results: Any = {k: v for k, v in returned.items() if not isinstance(v, str) and np.ndim(v) <= axes}
        for name in self.needed:
            if name not in returned:
                raise TundishError(f"it returned no {name!r}. {nearest_hint(name, returned)}".rstrip(". "))
            if name not in results:
                what = "not a finite number" + " or a sequence of them" * bool(axes)
                is_curve = not isinstance(shown := returned[name], str)
                shown = f"{np.size(shown)} values" if is_curve else shown
                advice = (
                    ". For a curve, say what it runs `along`, and for a field what it lies `over`" * is_curve
                )
                raise TundishError(f"it returned {name} = {shown}, which is {what}{advice}")
            if self.along and np.size(results[name]) not in (1, np.size(results[self.along])):
                counts = np.size(results[name]), np.size(results[self.along])
                raise TundishError(
                    f"it returned {counts[0]} values of {name} and {counts[1]} of {self.along}"
                )
        if self.along:
            at = np.atleast_1d(results[self.along])
            curves = [results[name] for name in self.needed[1:] if np.ndim(results[name])]
            refuse_turning(at, self.along, *curves)
        for name in self.CURVES if self.over else ():
            returned_field(results, self.over, name)
        return results

    def asked(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if name not in self.unasked}

    def _is_known(self, key: str) -> bool:
        return isinstance(found := self.known.get(key, {}), str) or all(name in found for name in self.needed)

    def _outcome(self, returned: Returned | str) -> Results | str:
        try:
            return returned if isinstance(returned, str) else self._results(returned)
        except TundishError as error:
            return str(error)

    @abstractmethod
    def _make(self, calls: Mapping[str, Mapping[str, Any]]) -> dict[str, Results | str]:
        """By key, the results of each or why it failed."""

    def outcomes(
        self, runs: Mapping[str, np.ndarray], properties: Mapping[str, Any], repeats: Sequence[int] = ()
    ) -> list[Results | str]:
        """For each row, its results or why it failed. Equal rows share a call, unless `repeats` differ."""
        rows = list(zip(*(np.asarray(runs[name]).tolist() for name in self.arguments), strict=True))
        rows = rows or [()] * len(next(iter(runs.values())))
        named = list(zip(rows, repeats or [0] * len(rows), strict=True))
        inputs = {each: dict(zip(self.arguments, each[0], strict=True)) for each in named}
        keys = {each: call_key({**values, **properties}, each[1]) for each, values in inputs.items()}
        made = self._make(
            {
                key: looked_up({**inputs[each], **properties})
                for each, key in keys.items()
                if not self._is_known(key)
            }
        )
        found = {each: made[key] if key in made else self.known[key] for each, key in keys.items()}
        for each, outcome in found.items():
            if isinstance(outcome, str):
                found[each] = f"{self.__name__} failed at {described(inputs[each])}: {outcome}"
        return [found[each] for each in named]

    def whole(self, results: Results, name: str) -> Trace | Shelved:
        """A curve or a field."""
        return (
            Shelved(partial(returned_field, results, self.over, name))
            if self.over
            else self.trace(results, name)
        )

    def trace(self, results: Results, name: str) -> Trace:
        if isinstance(values := results[name], float):
            return as_number(values)
        return trace_of(np.asarray(results[self.along or ""]), values)

    def _value_at(self, results: Results, name: str, station: float) -> float:
        if (trace := self.trace(results, name)).is_number:
            return float(trace.values[0])
        if np.isnan(value := Feature(name, "at", station).of(trace, np.inf)):
            ends = f"{trace.at[0]:g} to {trace.at[-1]:g}"
            raise TundishError(f"{self.__name__} gives {self.along} from {ends}, and {station:g} is needed.")
        return value

    def simulate(
        self, runs: Mapping[str, np.ndarray], properties: Mapping[str, Any]
    ) -> dict[str, np.ndarray]:
        found = []
        for outcome in self.outcomes(runs, properties):
            if isinstance(outcome, str):
                raise TundishError(outcome)
            found.append(outcome)
        if self.along not in self.INPUTS:
            return {name: np.array([results[name] for results in found]) for name in self.RESPONSES}
        points = list(zip(found, runs[self.along], strict=True))
        return {
            name: np.array([self._value_at(each, name, at) for each, at in points]) for name in self.RESPONSES
        }


class HeldFunction(NamedTuple):
    function: Callable[..., Any]
    known: dict[str, Results | str]  # its runs so far


class PlainFunction(Function):
    """One that the caller holds. It is called in this process, and nothing is stored."""

    def __init__(
        self, settings: Simulator, inputs: Sequence[str], responses: Sequence[str], curves: Mapping[str, str]
    ) -> None:
        self.function, known = held(settings.function)
        super().__init__(settings, inputs, responses, curves, inspect.signature(self.function))
        self.known = known if self.calls_each_run else {}

    def _call(self, arguments: Mapping[str, Any]) -> Returned | str:
        try:
            return as_returned(self.function(**deepcopy(self.asked(arguments))))
        except Exception as error:
            return f"{type(error).__name__}: {error}"

    def _make(self, calls: Mapping[str, Mapping[str, Any]]) -> dict[str, Results | str]:
        made = {key: self._outcome(self._call(arguments)) for key, arguments in calls.items()}
        self.known |= made if self.calls_each_run else {}
        return made
