"""A user's function of one run, behind the interface of a simulator."""

import inspect
import json
import math
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.util import module_from_spec, spec_from_file_location
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from tundish.errors import TundishError, nearest_hint
from tundish.features import Feature
from tundish.plugins import refuse_if_untrusted
from tundish.simulators.function_runs import FunctionRuns, Results
from tundish.solver.plan import key_of
from tundish.study.fields import short
from tundish.study.simulators import Physics, Simulator
from tundish.traces import Trace, as_number, refuse_turning, trace_of

# A calibration makes thousands of calls. Those quicker than this cost less to repeat than to look up.
_WORTH_KEEPING_SECONDS = 0.01


def _cause(error: BaseException, file: Path) -> str:
    """Its traceback goes to the job's log."""
    traceback.print_exception(error)
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) == file
    ]
    return f"{type(error).__name__}: {str(error)[:300]}" + (
        f" ({file.name}, line {lines[-1]})" if lines else ""
    )


def _imported(file: Path, name: str) -> Callable[..., Any]:
    refuse_if_untrusted(file)
    sys.dont_write_bytecode = True  # Python would miss an edit that comes within the same second
    sys.path.insert(0, str(file.parent))
    spec = spec_from_file_location(f"users_{file.stem}", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise TundishError(f"{file.name} cannot be imported: {_cause(error, file)}") from None
    if not callable(function := getattr(module, name, None)):
        known = [key for key, value in vars(module).items() if inspect.isfunction(value)]
        raise TundishError(f"{file.name} has no function {name!r}. {nearest_hint(name, known)}")
    return function


def _takes(function: Callable[..., Any], name: str | None) -> bool:
    parameters = inspect.signature(function).parameters
    return name in parameters or any(each.kind is each.VAR_KEYWORD for each in parameters.values())


def _numbers(value: Any, sequences: bool) -> float | np.ndarray | None:
    """None for anything but a finite number, or with `sequences` a row of them."""
    number = value.item() if isinstance(value, np.ndarray | np.generic) and value.size == 1 else value
    if isinstance(number, Real):
        return float(number) if math.isfinite(number) else None
    with suppress(TypeError, ValueError):
        if sequences and (row := np.squeeze(value)).dtype.kind in "fiu" and row.ndim == 1 and len(row) > 1:
            return row.astype(float) if np.isfinite(row).all() else None
    return None


class Function:
    def __init__(
        self,
        settings: Simulator,
        file: Path,
        inputs: Sequence[str],
        responses: Sequence[str],
        curves: Mapping[str, str],
    ) -> None:
        """`curves` gives what each runs along."""
        self.__name__ = settings.function or ""
        self.INPUTS, self.RESPONSES = tuple(inputs), dict.fromkeys(responses, "")
        self.CONSTANTS = settings.constants if isinstance(settings, Physics) else {}
        self.runs = FunctionRuns(settings.store, self.__name__, file)
        self.failed: dict[str, str] = {}
        self.known, self.file = self.runs.stored(), file.resolve()
        self.function = _imported(self.file, self.__name__.rpartition(":")[2])
        self.CURVES, self.along = dict.fromkeys(curves, ""), next(iter(curves.values()), None)
        if isinstance(settings, Physics) and not _takes(self.function, settings.along):
            self.along = settings.along  # it gives whole curves, which are read at the table's rows
        self.arguments = [name for name in inputs if name != self.along]
        names = [*self.arguments, *settings.properties, *self.CONSTANTS]
        try:
            inspect.signature(self.function).bind(**dict.fromkeys(names))
        except TypeError as error:
            raise TundishError(
                f"{self.__name__} is called with {', '.join(names)}, by name: {error}."
            ) from None

    def _results(self, returned: Any) -> Results:
        """All that it returned, so that a response that is added later costs no run."""
        if not isinstance(returned, Mapping):
            raise TundishError(f"it returned {short(returned)}, and not {{response: number}}")
        found = ((str(name), _numbers(value, bool(self.along))) for name, value in returned.items())
        results: Results = {name: numbers for name, numbers in found if numbers is not None}
        for name in self.needed:
            if name not in returned:
                raise TundishError(
                    f"it returned no {name!r}. {nearest_hint(name, map(str, returned))}".rstrip(". ")
                )
            if name not in results:
                what = "not a finite number" + " or a sequence of them" * bool(self.along)
                is_curve = not self.along and _numbers(returned[name], True) is not None
                advice = ". For a curve, say what it runs `along`" * is_curve
                raise TundishError(f"it returned {name} = {short(returned[name])}, which is {what}{advice}")
            if self.along and np.size(results[name]) not in (1, np.size(results[self.along])):
                counts = np.size(results[name]), np.size(results[self.along])
                raise TundishError(
                    f"it returned {counts[0]} values of {name} and {counts[1]} of {self.along}"
                )
        if self.along:
            refuse_turning(np.atleast_1d(results[self.along]), self.along)
        return results

    @property
    def needed(self) -> list[str]:
        return [*filter(None, [self.along]), *self.RESPONSES, *self.CURVES]

    def run(self, values: Mapping[str, Any]) -> Results:
        key = key_of(
            {name: json.dumps(float(v) if type(v) is int else v, default=str) for name, v in values.items()}
        )
        if set(self.needed) <= self.known.get(key, {}).keys():
            return self.known[key]
        if key in self.failed:
            raise TundishError(self.failed[key])
        start = time.perf_counter()
        try:
            results = self._results(self.function(**values))
        except (Exception, SystemExit) as error:
            print(f"With {dict(values)}:", file=sys.stderr)
            self.failed[key] = str(error) if isinstance(error, TundishError) else _cause(error, self.file)
            raise TundishError(self.failed[key]) from None
        if not self.CONSTANTS or time.perf_counter() - start > _WORTH_KEEPING_SECONDS:
            self.known[key] = results
            self.runs.add(key, {name: values[name] for name in self.arguments}, results)
        return results

    def _each(self, runs: Mapping[str, np.ndarray], properties: Mapping[str, Any]) -> Iterator[Results]:
        made: dict[tuple[Any, ...], Results] = {}
        for row in zip(*(np.asarray(runs[name]).tolist() for name in self.INPUTS), strict=True):
            inputs = {name: value for name, value in zip(self.INPUTS, row, strict=True) if name != self.along}
            try:
                if (key := tuple(inputs.values())) not in made:
                    made[key] = self.run(inputs | dict(properties))
            except TundishError as error:
                at = ", ".join(f"{name} = {value}" for name, value in inputs.items())
                raise TundishError(f"{self.__name__} failed at {at}: {error}") from None
            yield made[key]

    def _trace(self, results: Results, name: str) -> Trace:
        if isinstance(values := results[name], float):
            return as_number(values)
        return trace_of(np.asarray(results[self.along or ""]), values)

    def _value_at(self, results: Results, name: str, station: float) -> float:
        if (trace := self._trace(results, name)).is_number:
            return float(trace.values[0])
        if np.isnan(value := Feature(name, "at", station).of(trace, np.inf)):
            ends = f"{trace.at[0]:g} to {trace.at[-1]:g}"
            raise TundishError(f"{self.__name__} gives {self.along} from {ends}, and {station:g} is needed.")
        return value

    def simulate(
        self, runs: Mapping[str, np.ndarray], properties: Mapping[str, Any]
    ) -> dict[str, np.ndarray]:
        found = list(self._each(runs, properties))
        if self.along not in self.INPUTS:
            return {name: np.array([results[name] for results in found]) for name in self.RESPONSES}
        points = list(zip(found, runs[self.along], strict=True))
        return {
            name: np.array([self._value_at(each, name, at) for each, at in points]) for name in self.RESPONSES
        }

    def simulate_curves(
        self, runs: Mapping[str, np.ndarray], properties: Mapping[str, Any]
    ) -> dict[str, list[Trace]]:
        found = list(self._each(runs, properties))
        return {name: [self._trace(results, name) for results in found] for name in self.CURVES}
