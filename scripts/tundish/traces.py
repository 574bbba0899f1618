"""One run's curve: its values at its own stations along time, frequency or position."""

import io
import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tundish.errors import TundishError
from tundish.files import PathLike, write_bytes

JUMP = 1e-9  # of a curve's length: how long before its repeated station the first of two values stands


class Trace(NamedTuple):
    at: np.ndarray  # ascending
    values: np.ndarray

    @property
    def is_number(self) -> bool:
        """What was asked for as a curve may turn out to be one number a run."""
        return len(self.at) == 1 and bool(np.isnan(self.at[0]))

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
Traces = dict[str, dict[str, Trace]]  # by response and run


def as_number(value: float) -> Trace:
    return Trace(np.full(1, np.nan), np.full(1, value))


def trace_of(at: np.ndarray, values: np.ndarray) -> Trace:
    """Sorted, and without gaps. Different values at one station are a jump, as between two steps."""
    known = np.flatnonzero(~np.isnan(at) & ~np.isnan(values))
    at, values = Trace(at, values).taking(known[np.argsort(at[known], kind="stable")])
    if not len(at):
        return ABSENT
    last = np.flatnonzero(np.append(np.diff(at) > 0, True))
    first = np.append(0, last[:-1] + 1)
    before = at[last] - np.maximum(JUMP * np.ptp(at), 4 * np.spacing(np.abs(at[last])))
    jumps = np.flatnonzero((values[first] != values[last]) & (before > np.append(np.inf, at[last][:-1])))
    return Trace(
        np.insert(at[last], jumps, before[jumps]), np.insert(values[last], jumps, values[first[jumps]])
    )


def roughness(trace: Trace) -> float:
    """The standard deviation of its noise, from how far points lie off the line through their neighbours."""
    at, values = trace
    if len(at) < 3:
        return 0.0
    share = (at[1:-1] - at[:-2]) / (at[2:] - at[:-2])
    off = values[1:-1] - (1 - share) * values[:-2] - share * values[2:]
    return float(np.median(np.abs(off) / np.sqrt(1 + share**2 + (1 - share) ** 2))) / 0.6745


def refuse_turning(at: np.ndarray, along: str) -> None:
    """Sorting a loop, or two steps with a clock each, would shuffle two curves into one."""
    steps = np.sign(np.diff(at))
    moving = np.flatnonzero(steps)
    if len(turns := moving[steps[moving] != steps[moving[:1]]]):
        raise TundishError(f"{along} turns back after {at[turns[0]]:g}, so no one curve runs along it")


def packed(traces: Sequence[Trace]) -> tuple[np.ndarray, np.ndarray]:
    """All points in two rows, and how many each trace has."""
    return np.hstack([ABSENT, *traces]), np.array([len(trace.at) for trace in traces], int)


def unpacked(points: np.ndarray, counts: np.ndarray) -> list[Trace]:
    return [Trace(*part) for part in np.split(points, counts.cumsum(), axis=1)[:-1]]


def save_traces(path: PathLike, traces: Mapping[str, Mapping[str, Trace]]) -> None:
    points, counts = packed([trace for by_run in traces.values() for trace in by_run.values()])
    names = json.dumps({name: list(by_run) for name, by_run in traces.items()}).encode()
    content = io.BytesIO()
    np.savez(content, points=points, counts=counts, names=np.frombuffer(names, np.uint8))
    write_bytes(path, content.getvalue())


def load_traces(*paths: PathLike) -> Traces:
    found: Traces = {}
    for path in paths:
        with np.load(path) as stored:
            traces = iter(unpacked(stored["points"], stored["counts"]))
            for name, runs in json.loads(stored["names"].tobytes()).items():
                found.setdefault(name, {}).update((run, next(traces)) for run in runs)
    return found
