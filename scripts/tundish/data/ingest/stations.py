"""From the rows that a table has for one setting to its curves, each in its own order."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from tundish.common.wording import counted
from tundish.data.ordering import (
    NOISY,
    direction,
    first_turn,
    is_monotonic,
    path_length,
    retreat,
    spring_back,
    unloads,
)
from tundish.data.traces import ABSENT, Trace, as_number, trace_of, turning
from tundish.errors import TundishError

REPEATED = 2 / 3  # of a setting's stations: if so many recur, its rows are of repeated runs
# The share of readings at which the axis turns. It is 2/3 in shuffled rows.
RECORDED, SHUFFLED = 1 / 3, 1 / 2
SAWTOOTH = 1.2  # times as far up and down as the rows go: sorting has then merged two branches
_BRANCHES = (
    "If it is a loop, run along time, or name its branches in a column and list that among the `inputs` "
    "(for `init`, under --input)."
)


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


def _is_rounded(at: np.ndarray, values: np.ndarray) -> bool:
    """Whether the response moves on as evenly within each station as it does from one to the next."""
    first = np.flatnonzero(np.append(True, np.diff(at) != 0))
    counts = np.diff(first, append=len(at))
    if len(first) < 8 or not is_monotonic(at):
        return False
    within = values[first + counts - 1] - values[first]
    expected = np.gradient(np.add.reduceat(values, first) / counts) * (counts - 1) / counts
    return bool(np.mean(np.abs(within - expected) < np.abs(expected) / 4) > REPEATED)


def _goes_on(values: np.ndarray, restart: int) -> bool:
    """Whether it starts again from where it ended, and not from where it began, as a repeat would."""
    rise = abs(values[restart - 1] - values[0])
    return bool(
        rise > np.ptp(values[:restart]) / 2 and abs(values[restart] - values[restart - 1]) < rise / 10
    )


def repeats_of(
    source: str, along: str, at: np.ndarray, rows: np.ndarray, columns: Sequence[np.ndarray], named: bool
) -> np.ndarray:
    """For rows with one setting, which repeat of the run each belongs to."""
    repeats, known = np.zeros(len(at), int), ~np.isnan(at)
    at, rows, columns = at[known], rows[known], [own[known] for own in columns]
    if (at[1:] > at[:-1]).all() or _goes_both_ways(at):
        return repeats
    onward = direction(at) * at
    order = np.argsort(onward, kind="stable")
    _, starts, inverse, counts = np.unique(onward[order], True, True, True)
    # Readings in a row at one station are of several runs only if those keep in step. Rounding does not.
    in_step = (np.diff(counts) <= 0).all() or retreat(at).max() > NOISY * np.ptp(at)
    restarts = np.flatnonzero(np.diff(onward) < -NOISY * np.ptp(at)) + 1
    parts = np.split(onward, restarts)
    again = len(restarts) and min(map(len, parts)) >= 4 and parts[1][0] < np.median(parts[0]) < parts[1][-1]
    recur = len(starts) > 1 and np.mean(counts > 1) >= REPEATED and in_step and not named
    if recur and not any(_goes_on(own, restarts[0]) if again else _is_rounded(at, own) for own in columns):
        repeats[known] = (np.arange(len(at)) - starts[inverse])[np.argsort(order)]
        return repeats
    if again and not _is_sorted_as_text(at):
        raise TundishError(
            f"{source}, row {rows[restarts[0]]:.0f}: {along} starts again, with the same inputs. If a new "
            "run starts there, tell the runs apart in a column `run`, or name the column that does with "
            f"`run_column`. If a new step does, give the total {along}."
        )
    return repeats


def _is_patterned(axes: Sequence[np.ndarray]) -> bool:
    """Whether a station tells of those a few rows on, as in cycles. In shuffled rows it does not."""
    scaled = [(at - at.mean()) / at.std() for at in axes]
    for lag in range(1, 9):
        # What is left of a shuffled run lies, on average, a little to the other side of its mean.
        products = np.concatenate([own[lag:] * own[:-lag] + 1 / (len(own) - 1) for own in scaled])
        if abs(products.sum()) > 5 * np.sqrt(len(products)):
            return True
    return False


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
    if turns.sum() > RECORDED * chances.sum() and (alike or _is_patterned([at[rows] for rows in runs])):
        for k, rows in enumerate(runs):
            is_noise = _creeps(at[rows]) and not any(unloads(at[rows], own[rows]) for own in columns)
            if turns[k] > 2 and not is_noise and not _is_sorted_as_text(at[rows]):
                return k
    if turns.sum() > SHUFFLED * chances.sum() and not alike:
        return None
    by_station = [rows[np.argsort(at[rows], kind="stable")] for rows in runs]
    for column in columns:
        before, after = (np.array([path_length(column[rows]) for rows in own]) for own in (runs, by_station))
        if after.sum() > SAWTOOTH * before.sum():
            return int(np.argmax(after > SAWTOOTH * before))
    return None


def _is_sorted_loop(at: np.ndarray, values: np.ndarray, runs: Sequence[np.ndarray]) -> bool:
    """Two readings at each station, always in one order, that meet at an end. Noise is not so orderly."""
    gaps = []
    for rows in runs:
        _, first, counts = np.unique(at[rows], return_index=True, return_counts=True)
        if len(first) < 4 or (counts[1:-1] != 2).any() or not is_monotonic(at[rows]):
            return False
        own = values[rows[first + counts - 1]] - values[rows[first]]
        means = values[rows[first]] + own / 2
        if own[0] * own[-1] or path_length(values[rows]) <= SAWTOOTH * path_length(means):
            return False
        gaps += np.sign(own[1:-1]).tolist()
    return len(gaps) >= 12 and abs(sum(gaps)) > 0.9 * len(gaps)


def _turning_rows(
    at: np.ndarray, columns: Sequence[np.ndarray], runs: Sequence[np.ndarray]
) -> dict[int, int]:
    turns = (first_turn(at[rows], *(column[rows] for column in columns)) for rows in runs)
    return {k: runs[k][turn] for k, turn in enumerate(turns) if turn is not None}


def in_order(
    place: Callable[[int], str],
    along: str,
    at: np.ndarray,
    columns: Sequence[np.ndarray],
    runs: Sequence[np.ndarray],
) -> tuple[list[np.ndarray], list[str]]:
    """Each run's rows in the order of its curve, and notes. Only all runs together show a shuffle."""
    placed, notes = [rows[~np.isnan(at[rows])] for rows in runs], []
    if any(_is_sorted_loop(at, column, placed) for column in columns):
        raise TundishError(
            f"{place(placed[0][1])}: each {along} has two readings that differ in the same way, as in a loop "
            f"that was sorted. {_BRANCHES}"
        )
    if repeating := sum(not np.diff(at[rows]).all() for rows in placed):
        notes.append(
            f"{along} repeats within {counted(repeating, 'run')}. Where that is noise, the mean is taken. "
            "Where it is a jump or a hold, both ends are kept."
        )
    if turned := _turning_rows(at, columns, placed):
        tails = {
            k: rows[-count:]
            for k, rows in enumerate(placed)
            if len(rows) and (count := spring_back(at[rows], *(column[rows] for column in columns)))
        }
        # In all runs or in none, so that `last` means one thing.
        cut = [rows[: len(rows) - len(tails.get(k, ()))] for k, rows in enumerate(placed)]
        if tails and not _turning_rows(at, columns, cut):
            notes.append(
                f"Left out, since {along} springs back there as at a fracture: the last points of "
                f"{counted(len(tails), 'run')}, first at {place(tails[min(tails)][0])}."
            )
            return [rows[~np.isin(rows, tails.get(k, []))] for k, rows in enumerate(runs)], notes
    if not turned:
        return list(runs), notes
    counts = np.array([_turns(at[rows]) for rows in placed])
    if (loop := _loop_among(at, columns, [placed[k] for k in turned], counts[list(turned)])) is not None:
        row = list(turned.values())[loop]
        raise TundishError(
            f"{place(row)}: {turning(along, at[row])}. {_BRANCHES} "
            "If the rows are only out of order, sort them."
        )
    turns, chances, _ = counts.sum(axis=0)
    shuffled = turns > RECORDED * chances and not _creeps(at[max(placed, key=len)])
    steps = np.concatenate([np.diff(at[rows]) for rows in placed])
    sign = -1 if not shuffled and np.sign(steps).sum() < 0 else 1
    notes.append(
        f"The rows of {counted(len(runs) if shuffled else len(turned), 'run')} were out of order, first at "
        f"{place(turned[min(turned)])}. They were sorted by {'rising' if sign > 0 else 'falling'} {along}."
    )
    return [
        rows[np.argsort(sign * at[rows], kind="stable")] if shuffled or k in turned else rows
        for k, rows in enumerate(runs)
    ], notes


def trace_of_rows(source: str, along: str, at: np.ndarray, values: np.ndarray, rows: np.ndarray) -> Trace:
    """A run without any station can still give one number."""
    if np.isnan(at).all():
        return as_number(known[0]) if len(known := values[~np.isnan(values)]) else ABSENT
    for row in rows[np.isnan(at) & ~np.isnan(values)][:1]:
        raise TundishError(
            f"{source}, row {row:.0f}, column {along!r}: this row has a result, but no {along}."
        )
    return trace_of(at, values)
