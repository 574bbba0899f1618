"""Among the columns that describe each curve, those that were measured and not set."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from tundish.data.ingest.gathered import Gathered
from tundish.data.ingest.restated import as_regressors, chance_of_fit, is_named_after, unexplained
from tundish.data.ingest.specimens import ABOVE, IN_NAME
from tundish.data.traces import Trace
from tundish.data.worksheet.columns import column_of, side_by_side
from tundish.readers.table import Table

_MEASURED = re.compile(
    r"\b(max(imum)?|min(imum)?|peak|break|yield|ultimate|uts|modulus|strength|energy|elongation|result)\b",
    re.IGNORECASE,
)
_SIZE = re.compile(r"(?<![a-z])(width|thickness|diameter|length|height|area|mass|weight)(?![a-z])", re.I)
_SCATTER = 1.1  # the largest of sizes that were meant to be equal, over the smallest
_ENDS: dict[str, Callable[[np.ndarray], float]] = {
    "largest": np.max,
    "least": np.min,
    "mean": np.mean,
    "last": lambda values: values[-1],
}

Reasons = Iterator[tuple[str, str]]


def _ends(traces: Sequence[Trace]) -> Iterator[tuple[str, np.ndarray]]:
    """A curve's first value may well have been set, so no value counts that is usually the first."""
    first = np.array([own.values[0] for own in traces])
    for what, take in _ENDS.items():
        values = np.array([take(own.values) for own in traces])
        if np.median(np.abs(values - first)) > 0.1 * np.median([np.ptp(own.values) for own in traces]):
            yield f"{what} value", values


def _at_station(name: str, traces: Sequence[Trace]) -> Iterator[tuple[str, np.ndarray]]:
    """The values at a station that the column's name holds, as `Stress at 0.2` does."""
    for station in (float(text.replace(",", ".")) for text in re.findall("[0-9]+(?:[.,][0-9]+)?", name)):
        if all(own.at.min() < station <= own.at.max() and station != own.at[0] for own in traces):
            yield f"value at {station:g}", np.array([np.interp(station, *own.rising()) for own in traces])


def _results(
    table: Gathered, numbers: Mapping[str, np.ndarray], traces: Mapping[str, list[Trace]]
) -> Reasons:
    whole = {name: own for name, own in traces.items() if all(len(trace.at) > 1 for trace in own)}
    for name in (name for name in numbers if table.given[name].origin):
        for response, own in whole.items():
            for what, ends in (*_ends(own), *_at_station(name, own)):
                if np.nanmax(np.abs(numbers[name] - ends)) <= 0.02 * np.abs(ends).mean() and np.ptp(ends):
                    yield name, f"it is the {what} of {response}, so it is a result"
        is_named = _MEASURED.search(name) or any(is_named_after(name, own) for own in traces)
        if table.given[name].origin == ABOVE and is_named:
            yield name, "its name is that of a result, which the instrument reports"


def _sizes(table: Gathered, numbers: Mapping[str, np.ndarray]) -> Reasons:
    """As inputs they would set replicates apart. A study of tolerances has no replicates without them."""
    sizes = [
        n for n, own in numbers.items() if _SIZE.search(n) and np.nanmax(own) < _SCATTER * np.nanmin(own)
    ]
    levels = {name: len(set(table.cells(name))) for name in table.names}
    recurring = [name for name in levels if name not in sizes and 1 < levels[name] <= len(table) / 2]
    for name in sizes:
        if table.given[name].origin == ABOVE or (recurring and levels[name] > len(table) / 2):
            yield name, "it is the specimens' size, which differs only by their scatter"


def _readings(numbers: Mapping[str, np.ndarray], logged: Sequence[str]) -> Reasons:
    for name in (name for name in logged if name in numbers and np.isfinite(numbers[name]).all()):
        for other, target in numbers.items():
            is_near = other not in logged and np.abs(numbers[name] - target).max() < 0.1 * np.ptp(target)
            if is_near and unexplained(numbers[name], target) < 0.01:
                yield name, f"it is the logged value of {other!r}"


def following(table: Table, logged: Sequence[str], exact: Sequence[str]) -> Iterator[str]:
    """The logged columns that the set ones explain, as they do a second signal that is flat."""
    for name in logged if exact else ():
        own, *others = (column_of(table, each).filled(len(table)) for each in (name, *exact))
        p, explained = chance_of_fit(own.values, as_regressors(*side_by_side(others)))
        if p < 0.01 and explained > 0.9:
            yield name


def measured(table: Gathered, traces: Mapping[str, list[Trace]], logged: Sequence[str]) -> dict[str, str]:
    """Each with the reason."""
    numbers = {
        name: table.numbers(name, gaps=True)
        for name, given in table.given.items()
        if name not in ("run", *traces) and given.origin != IN_NAME
        if table.kind(name) == "numeric" and len(set(given.cells)) > 1
    }
    return dict([*_sizes(table, numbers), *_results(table, numbers, traces), *_readings(numbers, logged)])
