"""One run's curve: its values at its own stations along time, frequency or position."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tundish.common.arrays import array_file
from tundish.common.files import PathLike
from tundish.common.in_memory import loaded
from tundish.data.ordering import NOISY, direction, first_turn, one_per_station, retreat, settled
from tundish.data.snapshots import Shelved, on_shelf, put_away
from tundish.errors import TundishError


class Trace(NamedTuple):
    at: np.ndarray  # rising or falling, as the run went. In a dataset, and so for every model, they rise
    values: np.ndarray

    @property
    def is_number(self) -> bool:
        """What was asked for as a curve may turn out to be one number a run."""
        return len(self.at) == 1 and bool(np.isnan(self.at[0]))

    @property
    def falls(self) -> bool:
        return len(self.at) > 1 and bool(self.at[0] > self.at[-1])

    def rising(self) -> "Trace":
        return Trace(self.at[::-1], self.values[::-1]) if self.falls else self

    def __str__(self) -> str:
        return (
            f"a curve of {len(self.at):,} points, from {self.values[0]:.6g} at {self.at[0]:g} "
            f"to {self.values[-1]:.6g} at {self.at[-1]:g}"
        )

    def taking(self, chosen: np.ndarray) -> "Trace":
        return Trace(self.at[chosen], self.values[chosen])

    def sample(self, count: int, random: np.random.Generator) -> "Trace":
        """One point from each of `count` equal shares. Even steps could fall in with an oscillation."""
        if len(self.at) <= count:
            return self
        edges = np.arange(count + 1) * len(self.at) // count
        return self.taking(random.integers(edges[:-1], edges[1:]))


ABSENT = Trace(np.empty(0), np.empty(0))
Traces = dict[str, dict[str, Any]]  # by response and run: a curve's `Trace`, or a field that is `Shelved`


def as_number(value: float) -> Trace:
    return Trace(np.full(1, np.nan), np.full(1, value))


def trace_of(at: np.ndarray, values: np.ndarray) -> Trace:
    """In its own direction, without gaps, and with one value at each station. Stations in no order rise."""
    at, values = Trace(at, values).taking(~np.isnan(at) & ~np.isnan(values))
    if not len(at):
        return ABSENT
    if (at[1:] > at[:-1]).all():
        return Trace(at.astype(float), values.astype(float))
    sign = direction(at) if retreat(at).max() <= NOISY * np.ptp(at) else 1
    at, values = sign * at.astype(float), values.astype(float)
    if (np.diff(at) < 0).any():
        at, values = settled(at, values)
    if not np.diff(at).all():
        at, values = one_per_station(at, values)
    return Trace(sign * at + 0.0, values)


def turning(along: str, station: float) -> str:
    return f"{along} turns back after {station:g}, so no one curve runs along it"


def refuse_turning(at: np.ndarray, along: str, *responses: np.ndarray) -> None:
    """Sorting a loop, or two steps with a clock each, would shuffle two curves into one."""
    if (turn := first_turn(at, *responses)) is not None:
        raise TundishError(
            f"{turning(along, at[turn])}. If it is a loop, take one branch, or run along time or a count of "
            f"the steps. If the points are only out of order, sort them by {along}"
        )


def packed(traces: Sequence[Trace]) -> tuple[np.ndarray, np.ndarray]:
    """All points in two rows, and how many each trace has."""
    return np.hstack([ABSENT, *traces]), np.array([len(trace.at) for trace in traces], int)


def unpacked(points: np.ndarray, counts: np.ndarray) -> list[Trace]:
    return [Trace(*part) for part in np.split(points, counts.cumsum(), axis=1)[:-1]]


def save_traces(path: PathLike, traces: Mapping[str, Mapping[str, Trace | Shelved]]) -> None:
    curves = {
        name: {run: t for run, t in own.items() if isinstance(t, Trace)} for name, own in traces.items()
    }
    points, counts = packed([trace for by_run in curves.values() for trace in by_run.values()])
    with array_file(path) as file:
        file.add(points, "points")
        file.add(counts, "counts")
        file.add_text(json.dumps({name: list(by_run) for name, by_run in curves.items()}), "names")
        fields = {
            name: {run: put_away(each(), file.add) for run, each in own.items() if isinstance(each, Shelved)}
            for name, own in traces.items()
        }
        if any(fields.values()):
            file.add_text(json.dumps(fields), "fields")


def _saved_traces(path: PathLike) -> Traces:
    """The file stays open for as long as a field may be read from it."""
    stored = np.load(path)
    traces = iter(unpacked(stored["points"], stored["counts"]))
    names = json.loads(stored["names"].tobytes())
    found: Traces = {name: {run: next(traces) for run in runs} for name, runs in names.items()}
    for name, by_run in json.loads(stored["fields"].tobytes()).items() if "fields" in stored else ():
        found[name] |= {run: on_shelf(parts, stored.__getitem__) for run, parts in by_run.items()}
    return found


def load_traces(*paths: PathLike) -> Traces:
    found: Traces = {}
    for path in paths:
        for name, by_run in loaded(path, _saved_traces).items():
            found.setdefault(name, {}).update(by_run)
    return found
