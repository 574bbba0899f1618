"""Single numbers that are read off a curve, such as `max(T)`, `T(600)` and `when(T >= 300)`."""

import math
import re
import sys
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np

from tundish.data.ordering import HARMLESS, INVISIBLE, JUMP
from tundish.data.traces import Trace

Horizon = tuple[float, float]  # where falling runs end, and where rising ones do
FAR = sys.float_info.max  # the horizon in a direction that no run takes. JSON has no infinity
ROUNDING = 1e-6  # of a curve's length: solvers print their times to six or seven digits
_SUMMARIES: dict[str, Callable[[Trace], float]] = {
    "max": lambda trace: trace.values.max(),
    "min": lambda trace: trace.values.min(),
    "last": lambda trace: trace.values[-1],
    "mean": lambda trace: np.trapezoid(trace.values, trace.at) / (trace.at[-1] - trace.at[0]),
    "argmax": lambda trace: trace.at[trace.values.argmax()],
    "argmin": lambda trace: trace.at[trace.values.argmin()],
}
NUMBER_PATTERN = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"


class Feature(NamedTuple):
    curve: str  # or field: see field_features.py
    kind: str  # a key of _SUMMARIES; `at`; or `>` and `<` for the first station where that holds
    number: float = 0.0
    needed: bool = False  # another key of the study rests on its model
    place: tuple[float, ...] = ()  # in a field

    @property
    def is_crossing(self) -> bool:
        return self.kind in ("<", ">")

    @property
    def is_station(self) -> bool:
        """Whether it has the unit of what the curve runs along."""
        return self.is_crossing or self.kind.startswith("arg")

    def of(self, trace: Trace, end: float) -> float:
        """NaN where the run stops too soon to tell. A level that is not reached by `end` gives the very next
        number past it, which `Variable.horizon` makes a bound."""
        if len(trace.at) < 2:
            return np.nan
        slack, sign = ROUNDING * np.ptp(trace.at), -1 if trace.falls else 1
        if self.kind == "at":
            inside = trace.at.min() - slack <= self.number <= trace.at.max() + slack
            return float(np.interp(self.number, *trace.rising())) if inside else np.nan
        if not self.is_crossing:
            return float(_SUMMARIES[self.kind](trace))
        never = math.nextafter(end, sign * math.inf)
        beyond = (trace.values - self.number) * (1 if self.kind == ">" else -1)
        if beyond.max() < 0:
            return never if sign * (end - trace.at[-1]) <= slack else np.nan
        first = int((beyond >= 0).argmax())
        around = slice(max(first - 1, 0), first + 1)
        station = float(np.interp(0, beyond[around], trace.at[around]))
        if sign * (station - end) <= 0:
            return station
        return end if _ends_in_a_hold(trace, end) else never


def _ends_in_a_hold(trace: Trace, end: float) -> bool:
    """Runs that are held at one station end apart by their noise alone."""
    length = np.ptp(trace.at)
    near = trace.at[np.abs(trace.at - end) <= HARMLESS * length]
    return bool(trace.at[-1] in near and (np.abs(np.diff(near)) <= 2 * JUMP * length).any())


def _usual_end(axes: Collection[np.ndarray]) -> float:
    """Of rising axes, the first of the ends that differ from the latest by about a step at most."""
    latest = max(at[-1] for at in axes)
    steps = (max(np.diff(at[-4:]).max(), INVISIBLE * (at[-1] - at[0])) for at in axes)  # a hold has tiny ones
    return float(min(at[-1] for at, step in zip(axes, steps, strict=True) if at[-1] + 1.5 * step >= latest))


def horizon_of(traces: Collection[Trace]) -> Horizon:
    whole = [trace for trace in traces if len(trace.at) > 1]
    axes, falls = [trace.rising().at for trace in whole], {trace.falls for trace in whole}
    return (
        -_usual_end([-at[::-1] for at in axes]) if True in falls else -FAR,
        _usual_end(axes) if False in falls else FAR,
    )


def features_in(text: str, curves: Collection[str]) -> Iterator[tuple[str, Feature]]:
    """Each with its own part of the text."""
    for curve in curves:
        name = rf"(?:`{re.escape(curve)}`|{re.escape(curve)})"
        for pattern in (
            rf"(?P<kind>{'|'.join(_SUMMARIES)})\s*\(\s*{name}\s*\)",
            rf"when\s*\(\s*{name}\s*(?P<kind>[<>])=?\s*(?P<number>{NUMBER_PATTERN})\s*\)",
            rf"{name}\s*\(\s*(?P<number>{NUMBER_PATTERN})\s*\)",
        ):
            for match in re.finditer(rf"(?<![\w`]){pattern}", text):
                parts = match.groupdict()
                yield match[0], Feature(curve, parts.get("kind", "at"), float(parts.get("number", 0)))


def curves_named(text: str) -> list[str]:
    """Those that the text takes a feature of, going by its form alone."""
    name = r"(?:`([^`]+)`|([^\W\d][^`(),<>=+*/^-]*?))"
    found = re.findall(rf"(?<!\w)(?:{'|'.join(_SUMMARIES)}|when)\s*\(\s*{name}\s*[)<>]", text)
    return [quoted or plain for quoted, plain in found]


def feature_advice(curve: str) -> str:
    return f"Take a number from it, such as max({curve}), {curve}(600) or when({curve} >= 300)."
