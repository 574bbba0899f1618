"""A table with a row for each point of each curve, read in bounded memory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from tundish.errors import TundishError
from tundish.limits import MAX_POINTS
from tundish.readers.table import Table
from tundish.traces import ABSENT, Trace, as_number, trace_of
from tundish.wording import NO_RESULT_ADVICE

REPEATED = 0.6  # with fewer distinct stations than this share, a setting's rows are of repeated runs


class _Settings:
    """The distinct settings, numbered as they come."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.keys, self.numbers, self.current = keys, dict[tuple[str, ...], int](), 0
        self.cells: list[list[str]] = [] if keys else [[]]  # of each one's first row

    def of_rows(self, piece: Table) -> np.ndarray:
        found = np.zeros(len(piece))
        for row, key in enumerate(zip(*(piece.text(name, gaps=True) for name in self.keys), strict=True)):
            if any(key) or not self.cells:  # people type a run's setting in its first row only
                self.current = self.numbers.setdefault(key, len(self.numbers))
            if self.current == len(self.cells):
                self.cells.append([piece.cells(name)[row] for name in self.keys])
            found[row] = self.current
        return found


def _repeats(source: str, along: str, at: np.ndarray, rows: np.ndarray, named: bool) -> np.ndarray:
    """For rows with one setting, which repeat of the run each belongs to."""
    order = np.argsort(at, kind="stable")
    _, starts, inverse = np.unique(at[order], return_index=True, return_inverse=True)
    if 1 < len(starts) <= REPEATED * len(at) and not named:
        return (np.arange(len(at)) - starts[inverse])[np.argsort(order)]
    restarts = np.flatnonzero(np.diff(at) < 0) + 1
    parts = np.split(at, restarts)
    if len(restarts) and min(map(len, parts)) >= 4 and parts[1][0] < np.median(parts[0]) < parts[1][-1]:
        raise TundishError(
            f"{source}, row {rows[restarts[0]]:.0f}: {along} starts again, with the same inputs. If a new "
            "run starts there, tell the runs apart in a column `run`. If a new step does, give the total "
            f"{along}."
        )
    return np.zeros(len(at), int)


def _trace(source: str, along: str, at: np.ndarray, values: np.ndarray, rows: np.ndarray) -> Trace:
    """A run without any station can still give one number."""
    if np.isnan(at).all():
        return as_number(known[0]) if len(known := values[~np.isnan(values)]) else ABSENT
    for row in rows[np.isnan(at) & ~np.isnan(values)][:1]:
        raise TundishError(
            f"{source}, row {row:.0f}, column {along!r}: this row has a result, but no {along}."
        )
    return trace_of(at, values)


def read_long(
    first: Table, later: Iterator[Table], keys: list[str], responses: Sequence[str], along: str
) -> tuple[Table, dict[str, list[Trace]]]:
    """The columns `keys` with a row for each run, and each response's traces."""
    if "run" in keys and len(set(first.cells("run"))) == len(first):
        keys = [name for name in keys if name != "run"]  # it only counts the rows
    settings, pieces, notes, source = _Settings(keys), [], [], first.source
    for piece in chain([first], later):
        results = [piece.numbers(name, gaps=True, advice=NO_RESULT_ADVICE) for name in responses]
        pieces.append(
            np.vstack([settings.of_rows(piece), piece.rows, piece.numbers(along, gaps=True), *results])
        )
        notes += piece.notes
        if sum(each.shape[1] for each in pieces) > MAX_POINTS:
            raise TundishError(f"{source} has more than {MAX_POINTS:,} rows, which is the limit.")
    owners, numbers, at, *columns = np.hstack(pieces)
    order, runs = np.argsort(owners, kind="stable"), []
    for cells, rows in zip(
        settings.cells, np.split(order, np.flatnonzero(np.diff(owners[order])) + 1), strict=True
    ):
        repeat = _repeats(source, along, at[rows], numbers[rows], "run" in keys)
        runs += [(cells, rows[repeat == k]) for k in range(repeat.max() + 1)]
    if len(runs) > len(settings.cells):
        notes.append(f"Rows that repeat a setting and its {along} were taken for repeated runs.")
    traces = {
        name: [_trace(source, along, at[rows], column[rows], numbers[rows]) for _, rows in runs]
        for name, column in zip(responses, columns, strict=True)
    }
    table = replace(
        first,
        header=keys,
        names=keys,
        columns=[[cells[k] for cells, _ in runs] for k in range(len(keys))],
        rows=[int(numbers[rows[0]]) for _, rows in runs],
        notes=[*dict.fromkeys(notes)],
        mark_above=piece.mark_of_file,
    )
    return table, traces
