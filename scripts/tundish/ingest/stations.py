"""From the rows that a table has for one setting to its curves, each in its own order."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from tundish.errors import TundishError
from tundish.ordering import NOISY, direction, first_turn, is_monotonic, path_length, retreat
from tundish.traces import ABSENT, Trace, as_number, trace_of, turning

REPEATED = 2 / 3  # of a setting's stations: if so many recur, its rows are of repeated runs
# The share of readings at which the axis turns. It is 2/3 in shuffled rows.
RECORDED, SHUFFLED = 1 / 3, 1 / 2
SAWTOOTH = 1.2  # times as far up and down as the rows go: sorting has then merged two branches


def _turns(at: np.ndarray) -> tuple[int, int, bool]:
    """How often the axis turns, how often it could, and whether it takes steps in a row both ways."""
    steps = np.sign(np.diff(at))
    steps = steps[steps != 0]
    onward = steps[1:][steps[1:] == steps[:-1]]
    return len(steps[1:]) - len(onward), len(steps[1:]), bool(len(onward) and np.ptp(onward))


def _creeps(at: np.ndarray) -> bool:
    """Whether its steps are far shorter than a shuffle's, however often noise makes it turn."""
    return len(at) > 20 and path_length(at) < path_length(np.random.default_rng(0).permutation(at)) / 4


def _creeps_back(at: np.ndarray) -> bool:
    """Farther than jitter, and than any one step takes it."""
    if not _creeps(at) or first_turn(at) is None:
        return False
    steps = direction(at) * np.diff(at)
    path = np.append(0, steps[np.abs(steps) < NOISY * np.ptp(at)].cumsum())
    return bool((np.maximum.accumulate(path) - path).max() > -3 * np.diff(path).min(initial=0))


def _goes_both_ways(at: np.ndarray) -> bool:
    turns, chances, both_ways = _turns(at)
    return (both_ways and turns <= RECORDED * chances) or _creeps_back(at)


def _is_sorted_as_text(at: np.ndarray) -> bool:
    return all(f"{a:g}" <= f"{b:g}" for a, b in pairwise(at))


def repeats_of(source: str, along: str, at: np.ndarray, rows: np.ndarray, named: bool) -> np.ndarray:
    """For rows with one setting, which repeat of the run each belongs to."""
    repeats, known = np.zeros(len(at), int), ~np.isnan(at)
    at, rows = at[known], rows[known]
    if (at[1:] > at[:-1]).all() or _goes_both_ways(at):
        return repeats
    onward = direction(at) * at
    order = np.argsort(onward, kind="stable")
    _, starts, inverse, counts = np.unique(onward[order], True, True, True)
    # Readings in a row at one station are of several runs only if those keep in step. Rounding does not.
    in_step = (np.diff(counts) <= 0).all() or retreat(at).max() > NOISY * np.ptp(at)
    if len(starts) > 1 and np.mean(counts > 1) >= REPEATED and in_step and not named:
        repeats[known] = (np.arange(len(at)) - starts[inverse])[np.argsort(order)]
        return repeats
    restarts = np.flatnonzero(np.diff(onward) < -NOISY * np.ptp(at)) + 1
    parts = np.split(onward, restarts)
    again = len(restarts) and min(map(len, parts)) >= 4 and parts[1][0] < np.median(parts[0]) < parts[1][-1]
    if again and not _is_sorted_as_text(at):
        raise TundishError(
            f"{source}, row {rows[restarts[0]]:.0f}: {along} starts again, with the same inputs. If a new "
            "run starts there, tell the runs apart in a column `run`, or name the column that does with "
            f"`run_column`. If a new step does, give the total {along}."
        )
    return repeats


def _loop_among(
    at: np.ndarray, columns: Sequence[np.ndarray], runs: Sequence[np.ndarray], counts: np.ndarray
) -> int | None:
    """Of runs that turn, the first that holds a loop. Misplaced rows jump back, and sorting mends them."""
    turns, chances, both_ways = counts.T
    if both_ways.any() and turns.sum() <= RECORDED * chances.sum():
        return int(both_ways.argmax())
    if any(all(is_monotonic(own[rows]) for rows in runs) and np.ptp(own[runs[0]]) for own in columns):
        return None  # they are sorted by a response
    for k in (k for k, rows in enumerate(runs) if _creeps_back(at[rows])):
        return k
    alike = len(runs) > 1 and len({np.sign(np.diff(at[rows])).tobytes() for rows in runs}) == 1
    if turns.sum() > SHUFFLED * chances.sum() and not alike:
        return None
    by_station = [rows[np.argsort(at[rows], kind="stable")] for rows in runs]
    for column in columns:
        before, after = (np.array([path_length(column[rows]) for rows in own]) for own in (runs, by_station))
        if after.sum() > SAWTOOTH * before.sum():
            return int(np.argmax(after > SAWTOOTH * before))
    return None


def in_order(
    place: Callable[[int], str],
    along: str,
    at: np.ndarray,
    columns: Sequence[np.ndarray],
    runs: Sequence[np.ndarray],
) -> list[np.ndarray]:
    """Each run's rows in the order of its curve. A few rows cannot show a shuffle, so all runs are asked."""
    placed, turned = [rows[~np.isnan(at[rows])] for rows in runs], {}
    for k, rows in enumerate(placed):
        if (turn := first_turn(at[rows], *(column[rows] for column in columns))) is not None:
            turned[k] = rows[turn]
    if not turned:
        return list(runs)
    counts = np.array([_turns(at[rows]) for rows in placed])
    if (loop := _loop_among(at, columns, [placed[k] for k in turned], counts[list(turned)])) is not None:
        row = list(turned.values())[loop]
        raise TundishError(
            f"{place(row)}: {turning(along, at[row])}. If it is a loop, name its "
            "branches in a column and list that among the `inputs`, or run along time. If the rows are "
            "only out of order, sort them."
        )
    turns, chances, _ = counts.sum(axis=0)
    shuffled = turns > RECORDED * chances and not _creeps(at[max(placed, key=len)])
    steps = np.concatenate([np.diff(at[rows]) for rows in placed])
    sign = -1 if not shuffled and np.sign(steps).sum() < 0 else 1
    return [
        rows[np.argsort(sign * at[rows], kind="stable")] if shuffled or k in turned else rows
        for k, rows in enumerate(runs)
    ]


def trace_of_rows(source: str, along: str, at: np.ndarray, values: np.ndarray, rows: np.ndarray) -> Trace:
    """A run without any station can still give one number."""
    if np.isnan(at).all():
        return as_number(known[0]) if len(known := values[~np.isnan(values)]) else ABSENT
    for row in rows[np.isnan(at) & ~np.isnan(values)][:1]:
        raise TundishError(
            f"{source}, row {row:.0f}, column {along!r}: this row has a result, but no {along}."
        )
    return trace_of(at, values)
