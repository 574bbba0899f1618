"""Runs the arithmetic of `optimise` on symbols, and lists its steps as data that the page works through.

A step is a numpy function's name and the places of the earlier steps that it takes. The others are
["number", value], ["input", place], ["response", place] and ["table", values, inputs].
"""

from __future__ import annotations

import ast
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tundish.common.expressions import Evaluation, evaluate, names_in
from tundish.common.lookups import lookup_in
from tundish.common.spans import Span
from tundish.data.dataset import Variable
from tundish.optimise.aims import Values


def _plain(number: Any) -> float | str:
    """JSON has no infinity."""
    return float(number) if np.isfinite(number) else json.dumps(float(number))


class StepList:
    """Holds each step once, however often it is asked for."""

    def __init__(self) -> None:
        self.places: dict[tuple[Any, ...], int] = {}

    def add(self, *step: Any) -> Traced:
        return Traced(self, self.places.setdefault(step, len(self.places)))

    def place_of(self, value: Any) -> int:
        return (value if isinstance(value, Traced) else self.add("number", _plain(value))).place

    def apply(self, name: str, operands: Sequence[Any]) -> Traced:
        return self.add(name, *map(self.place_of, operands))


class Traced(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands for a number that depends on the setting."""

    dtype = np.dtype(float)

    def __init__(self, steps: StepList, place: int) -> None:
        self.steps, self.place = steps, place

    def __array_ufunc__(self, ufunc: np.ufunc, _: str, *operands: Any) -> Traced:
        return self.steps.apply(ufunc.__name__, operands)

    def __array_function__(self, function: Any, _: Any, operands: Any, __: Any) -> Traced:
        return self.steps.apply(function.__name__, operands)


class _TracedEvaluation(Evaluation):
    """A category is given as all its levels, on an axis of its own. What follows from them is a table."""

    def __init__(self, text: str, values: Mapping[str, Any], inputs: Sequence[Variable], steps: StepList):
        named = names_in(text)
        self.steps = steps
        self.categories = {v.name: k for k, v in enumerate(inputs) if v.levels and v.name in named}
        levels = np.ix_(*(np.array(inputs[k].levels, object) for k in self.categories.values()))
        super().__init__(text, {**values, **dict(zip(self.categories, levels, strict=True))}, {})

    def tabled(self, found: Any) -> Any:
        if not isinstance(found, np.ndarray) or not found.ndim:
            return found
        inputs = (k for k, size in zip(self.categories.values(), found.shape, strict=True) if size > 1)
        return self.steps.add("table", tuple(map(_plain, found.flat)), tuple(inputs))

    def is_text(self, name: str) -> bool:
        return name in self.categories

    def named(self, name: str) -> Any:
        return value if isinstance(value := self.values.get(name), Traced) else super().named(name)

    def equal(self, left: ast.expr, right: ast.expr) -> Any:
        return self.tabled(super().equal(left, right))

    def result(self) -> Any:
        if lookup_in(self.expression):
            return self.tabled(evaluate(self.expression, self.values))
        return super().result()


class TracedValues(Values):
    """One setting's quantities, as `with_expressions` gives those of a table."""

    def __init__(
        self, inputs: Sequence[Variable], responses: Sequence[Variable], expressions: Mapping[str, str]
    ) -> None:
        self.steps = steps = StepList()
        columns: dict[str, Any] = {v.name: steps.add("input", k) for k, v in enumerate(inputs)}
        columns |= {v.name: steps.add("response", r) for r, v in enumerate(responses)}
        spans = {v.name: Span.of(columns[v.name], v.horizon) for v in responses if v.horizon}
        for name, text in expressions.items():
            if isinstance(span := _TracedEvaluation(text, columns | spans, inputs, steps).result(), Span):
                spans[name] = span
            found = _TracedEvaluation(text, columns, inputs, steps).result()
            columns[name] = Traced(steps, steps.place_of(found))
        super().__init__(columns, spans)

    def stacked(self, columns: Sequence[np.ndarray]) -> np.ndarray:
        """Columns are traced one at a time."""
        (only,) = columns
        return only
