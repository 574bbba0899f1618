"""Values of which only a bound is known, such as the time of a crossing that no run lived to see."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import product
from typing import Any, NamedTuple

import numpy as np

_TINY = math.ulp(0.0)
_PERIODIC = {np.sin: 1.0, np.cos: 1.0, np.tan: np.inf}  # the most that each can be


def bounded(values: np.ndarray, bounds: Sequence[float] | np.ndarray) -> np.ndarray:
    """Kept between the least and the most that they can be, if those are known."""
    return np.clip(values, *bounds) if len(bounds) else values


class Span(NamedTuple):
    """The least and the most that each value can be. For one that is known, they are equal."""

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, horizon: tuple[float, ...]) -> "Span":
        """A value beyond the horizon says only that the true one is beyond it too."""
        near, far = horizon or (-np.inf, np.inf)
        return cls(
            np.where(values < near, -np.inf, np.minimum(values, far)),
            np.where(values > far, np.inf, np.maximum(values, near)),
        )

    @property
    def is_open(self) -> np.ndarray:
        return self.low < self.high

    def cells(self, values: np.ndarray) -> np.ndarray:
        """For a table: the values, and text such as >3600 for those that are not known."""
        if not self.is_open.any():
            return values
        cells = np.array(values, object)
        for row in np.flatnonzero(self.is_open):
            cells[row] = as_text(self.low[row], self.high[row])
        return cells


def _in_full(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def as_text(low: float, high: float, write: Callable[[float], str] = _in_full) -> str:
    if math.isinf(high):
        return "unknown" if math.isinf(low) else f">{write(low)}"
    return f"<{write(high)}" if math.isinf(low) else f"{write(low)} to {write(high)}"


def from_cells(cells: Iterable[Any]) -> np.ndarray:
    """Undo `Span.cells` for values that have a horizon."""

    def number(cell: Any) -> float:
        if isinstance(cell, str) and cell[0] in "<>":
            return math.nextafter(float(cell[1:]), math.inf if cell[0] == ">" else -math.inf)
        return float(cell)

    return np.array([number(cell) for cell in cells], float)


def applied(function: Any, *arguments: Any) -> Any:
    """Interval arithmetic. Unless it is periodic, a function has its extremes at the ends or beside zero."""
    if not any(isinstance(each, Span) for each in arguments):
        return function(*arguments)
    places = (
        [*each, np.clip(-_TINY, *each), np.clip(_TINY, *each)] if isinstance(each, Span) else [each]
        for each in arguments
    )
    results = [function(*place) for place in product(*places)]
    found = Span(reduce(np.fmin, results), reduce(np.fmax, results))
    if most := _PERIODIC.get(function):
        is_open = arguments[0].is_open
        return Span(np.where(is_open, -most, found.low), np.where(is_open, most, found.high))
    return found
