"""Single numbers that are read off a curve, such as `max(T)`, `T(600)` and `when(T >= 300)`."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np

from tundish.traces import Trace

ROUNDING = 1e-6  # of a curve's length: solvers print their times to six or seven digits
_SUMMARIES: dict[str, Callable[[Trace], float]] = {
    "max": lambda trace: trace.values.max(),
    "min": lambda trace: trace.values.min(),
    "last": lambda trace: trace.values[-1],
    "mean": lambda trace: np.trapezoid(trace.values, trace.at) / np.ptp(trace.at),
    "argmax": lambda trace: trace.at[trace.values.argmax()],
    "argmin": lambda trace: trace.at[trace.values.argmin()],
}
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"


class Feature(NamedTuple):
    curve: str
    kind: str  # a key of _SUMMARIES; `at`; or `>` and `<` for the first station where that holds
    number: float = 0.0

    @property
    def is_crossing(self) -> bool:
        return self.kind in ("<", ">")

    @property
    def is_station(self) -> bool:
        """Whether it has the unit of what the curve runs along."""
        return self.is_crossing or self.kind.startswith("arg")

    def of(self, trace: Trace, end: float) -> float:
        """NaN where the run stops too soon to tell. A level that is not reached by `end` counts as `end`."""
        if len(trace.at) < 2:
            return np.nan
        slack = ROUNDING * np.ptp(trace.at)
        if self.kind == "at":
            inside = trace.at[0] - slack <= self.number <= trace.at[-1] + slack
            return float(np.interp(self.number, *trace)) if inside else np.nan
        if not self.is_crossing:
            return float(_SUMMARIES[self.kind](trace))
        beyond = (trace.values - self.number) * (1 if self.kind == ">" else -1)
        if beyond.max() < 0:
            return end if trace.at[-1] + slack >= end else np.nan
        first = int((beyond >= 0).argmax())
        around = slice(max(first - 1, 0), first + 1)
        return min(float(np.interp(0, beyond[around], trace.at[around])), end)


def usual_end(traces: Collection[Trace]) -> float:
    """Where the runs end: the first of the ends that differ from the latest by about a step at most."""
    whole = [trace.at for trace in traces if len(trace.at) > 1]
    latest = max(at[-1] for at in whole)
    return float(min(at[-1] for at in whole if at[-1] + 1.5 * np.diff(at[-4:]).max() >= latest))


def features_in(text: str, curves: Collection[str]) -> Iterator[tuple[str, Feature]]:
    """Each with its own part of the text."""
    for curve in curves:
        name = rf"(?:`{re.escape(curve)}`|{re.escape(curve)})"
        for pattern in (
            rf"(?P<kind>{'|'.join(_SUMMARIES)})\s*\(\s*{name}\s*\)",
            rf"when\s*\(\s*{name}\s*(?P<kind>[<>])=?\s*(?P<number>{_NUMBER})\s*\)",
            rf"{name}\s*\(\s*(?P<number>{_NUMBER})\s*\)",
        ):
            for match in re.finditer(rf"(?<![\w`]){pattern}", text):
                parts = match.groupdict()
                yield match[0], Feature(curve, parts.get("kind", "at"), float(parts.get("number", 0)))


def feature_advice(curve: str) -> str:
    return f"Take a number from it, such as max({curve}), {curve}(600) or when({curve} >= 300)."
