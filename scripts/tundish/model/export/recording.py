"""Runs a model's own numpy code on symbols, and records what it does as a few operations of static shape.

A recording is of one row, so each value in it is a number or a vector of known width. A truth is 0 or 1.
The code may use what `Symbol` has, and may branch on the model's constants but not on a symbol.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tundish.model.distances import nearest, squared_distances
from tundish.model.export.naming import Scene, call

# All that a printer has to know. These act on numbers, or on each place of vectors, as numpy's do:
ELEMENTWISE = {
    *("add", "subtract", "multiply", "divide", "power", "negative", "less", "less_equal", "equal"),
    *("exp", "log", "tanh", "sqrt", "absolute", "rint", "hypot", "minimum", "maximum", "where"),
}
# and these are the rest. What is in capitals is a constant, and places count from 0.
#   sum(vector), least(vector), most(vector), dot(vector, VECTOR), item(vector, PLACE)   give a number
#   interpolate(number, STATIONS, VALUES)                is linear between the stations, and level beyond them
#   take(vector, PLACES), join(numbers and vectors)      give a vector
#   dots(vector, MATRIX), squared_distances(vector, MATRIX)   give a vector, with a number for each row


@dataclass(eq=False)
class Operation:
    operation: str  # one of those above; or "input", "number" or "table"
    operands: tuple[Operation, ...] = ()
    width: int = 0  # 0 for a number
    value: Any = None  # of a number or a table
    name: str = ""  # what the model's code calls it, if anything
    note: str = ""


class Routine(NamedTuple):
    name: str
    title: str
    inputs: list[Operation]
    steps: list[Operation]  # those that the results need, each after its operands
    results: list[Operation]


class _Tape:
    """Holds each step once, however often it is asked for."""

    def __init__(self) -> None:
        self.steps: dict[Any, Operation] = {}

    def constant(self, value: Any) -> Operation:
        if not np.ndim(value):
            return self.steps.setdefault(float(value), Operation("number", value=float(value)))
        table = np.asarray(value)
        table = table.astype(float) if table.dtype == bool else table
        name = Scene().name_of_table(value) or ("places" if table.dtype == int else "table")
        step = Operation("table", (), len(table), table, name)
        return self.steps.setdefault((step.name, table.shape, str(table.dtype), table.tobytes()), step)

    def operand(self, value: Any) -> Operation:
        """A number or a vector."""
        if isinstance(value, Symbol):
            return value.step
        value = np.asarray(value)
        return self.constant(value.item() if value.size == 1 else value[0] if value.ndim == 2 else value)

    def vector(self, value: Any) -> Operation:
        step = self.operand(value)
        return step if step.width else self.add("join", [step], 1).step

    def add(self, operation: str, operands: Sequence[Operation], width: int = 0, ndim: int = 1) -> Symbol:
        scene = Scene()
        for name, value in scene.variables:
            if isinstance(value, Symbol) and value.step in operands:
                value.step.name = value.step.name or name
        step = Operation(operation, tuple(operands), width, note=scene.description)
        return Symbol(self, self.steps.setdefault((operation, *operands), step), 2 if width else ndim)


def _is_all(value: Any, number: float) -> bool:
    return not isinstance(value, Symbol) and bool(np.all(np.equal(value, number)))


def _elementwise(operation: str, *values: Any) -> Any:
    """What adds 0 or multiplies by 0 or 1 is left out, and with it every part that a model does not use."""
    tape = next(value.tape for value in values if isinstance(value, Symbol))
    shape = np.broadcast_shapes(*(getattr(value, "shape", ()) for value in values))
    if operation == "multiply" and any(_is_all(value, 0) for value in values):
        return np.zeros(shape)
    if operation == "subtract" and tape.operand(values[0]) is tape.operand(values[1]):
        return np.zeros(shape)
    if operation in _NEUTRAL:
        for kept, other in [values, values[::-1]][: 1 + (operation in ("add", "multiply"))]:
            if _is_all(other, _NEUTRAL[operation]) and kept.shape == shape:
                return kept[:]
    if shape[1:] > (1,):  # a single column holds for every place
        values = tuple(v[:, 0] if isinstance(v, Symbol) and v.step.width == 1 else v for v in values)
    operands = [tape.operand(value) for value in values]
    return tape.add(operation, operands, max(step.width for step in operands), len(shape))


def _product(vector: Symbol, table: np.ndarray) -> Any:
    if not table.any():
        return np.zeros((1, *table.shape[1:]))
    if table.ndim == 1:
        return vector.with_constant("dot", table)
    return vector.with_constant("dots", table.T, table.shape[1])


def _joined(values: Sequence[Any]) -> Symbol:
    tape = next(value.tape for value in values if isinstance(value, Symbol))
    operands = [tape.operand(value) for value in values]
    return tape.add("join", operands, sum(step.width or 1 for step in operands))


def _interpolated(place: Symbol, stations: np.ndarray, values: np.ndarray) -> Any:
    if len(stations) == 1:
        return values.astype(float)
    return place.tape.add("interpolate", [place.step, *map(place.tape.constant, (stations, values))])


_NEUTRAL = {"add": 0, "subtract": 0, "multiply": 1, "divide": 1, "power": 1}
# The rest of numpy that a model may use, in terms of the operations.
_SPELT_OUT: dict[Any, Callable[..., Any]] = {
    np.greater: lambda a, b: np.less(b, a),
    np.greater_equal: lambda a, b: np.less_equal(b, a),
    np.not_equal: lambda a, b: 1 - np.equal(a, b),
    np.bitwise_and: np.minimum,
    np.bitwise_or: np.maximum,
    np.sign: lambda a: np.less(0, a) - np.less(a, 0),
    np.clip: lambda a, low, high: a.clip(low, high),
    np.where: lambda *values: _elementwise("where", *values),
    np.matmul: _product,
    np.interp: _interpolated,
    np.linalg.norm: lambda a, axis: np.sqrt((a**2).sum(axis)),
    np.column_stack: _joined,
    np.concatenate: lambda pieces: pieces[0] if len(pieces) == 1 else NotImplemented,  # of rows
}


class Symbol(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands for an array of one row."""

    def __init__(self, tape: _Tape, step: Operation, ndim: int) -> None:
        self.tape, self.step, self.ndim = tape, step, ndim

    @property
    def shape(self) -> tuple[int, ...]:
        return (1, self.step.width or 1)[: self.ndim]

    def __len__(self) -> int:
        return 1

    def _unknown(self, *_: Any, **__: Any) -> Any:
        raise TypeError("A recording has no values to branch on or to look at. Use np.where.")

    __bool__ = __iter__ = __array__ = _unknown

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *values: Any, out: Any = None) -> Any:
        """`a += b` gives a new symbol, and changes nothing in place."""
        if method != "__call__":
            return NotImplemented
        if ufunc.__name__ in ELEMENTWISE:
            return _elementwise(ufunc.__name__, *values)
        return self.__array_function__(ufunc, (), values, {})

    def __array_function__(self, function: Any, _: Any, values: Any, options: dict[str, Any]) -> Any:
        return _SPELT_OUT[function](*values, **options) if function in _SPELT_OUT else NotImplemented

    def with_constant(self, operation: str, constant: Any, width: int = 0) -> Symbol:
        return self.tape.add(operation, [self.tape.vector(self), self.tape.constant(constant)], width)

    def __getitem__(self, key: Any) -> Symbol:
        rows, columns = key if isinstance(key, tuple) else (key, slice(None))
        if np.zeros(1)[rows].shape != (1,):
            raise TypeError("A recording is of one row, which can only be taken whole.")
        if columns is None:
            return Symbol(self.tape, self.step, 2)
        every = np.arange(self.step.width or 1)
        if np.array_equal(places := every[columns], every):
            return Symbol(self.tape, self.step, self.ndim)
        if places.ndim:
            return self.with_constant("take", places, len(places))
        return self.with_constant("item", places)

    def __setitem__(self, key: tuple[slice, np.ndarray], values: Symbol) -> None:
        places = np.arange(self.shape[1])
        places[key[1]] = len(places) + np.arange(values.shape[1])
        self.step = (values if values.shape == self.shape else _joined([self, values])[:, places]).step

    def _along_row(self, operation: str, axis: int) -> Symbol:
        if axis != 1:
            raise TypeError("A recording is of one row, and knows nothing of the others.")
        return self.tape.add(operation, [self.tape.vector(self)])

    def sum(self, axis: int) -> Symbol:
        return self._along_row("sum", axis)

    def min(self, axis: int) -> Symbol:
        return self._along_row("least", axis)

    def max(self, axis: int) -> Symbol:
        return self._along_row("most", axis)

    def clip(self, low: Any, high: Any = None) -> Any:
        return np.maximum(self, low) if high is None else np.minimum(np.maximum(self, low), high)

    def round(self) -> Any:
        return np.rint(self)

    def astype(self, kind: type, copy: bool = True) -> Symbol:
        return self[:] if kind is float else self._unknown()


squared_distances.register(Symbol, lambda a, b: a.with_constant("squared_distances", b, len(b)))
nearest.register(Symbol, lambda a, b: np.sqrt(squared_distances(a, b).min(axis=1)))


def record(
    name: str,
    function: Callable[..., Sequence[Any]],
    widths: dict[str, int],
    title: str = "",
    gives: Sequence[str] = (),
) -> Routine:
    """`widths` has the function's arguments in order, with 0 for a number. `gives` names its results."""
    tape, inputs = _Tape(), [Operation("input", width=width, name=key) for key, width in widths.items()]

    def run() -> list[Operation]:
        found = function(*(Symbol(tape, step, 2 if step.width else 1) for step in inputs))
        return [tape.vector(each) if each.ndim == 2 else tape.operand(each) for each in found]

    results = call(run)
    for step, word in zip(results, gives, strict=False):
        step.name = word if step.operands else step.name
    needed = set(results)
    for step in reversed(tape.steps.values()):
        needed.update(step.operands if step in needed else ())
    return Routine(name, title, inputs, [step for step in tape.steps.values() if step in needed], results)
