"""A table with a row for each point of each curve, read in bounded memory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from tundish.errors import TundishError
from tundish.ingest.stations import repeats_of, trace_of_rows
from tundish.limits import MAX_POINTS
from tundish.readers.table import Table
from tundish.traces import Trace
from tundish.wording import NO_RESULT_ADVICE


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
        repeat = repeats_of(source, along, at[rows], numbers[rows], "run" in keys)
        runs += [(cells, rows[repeat == k]) for k in range(repeat.max() + 1)]
    if len(runs) > len(settings.cells):
        notes.append(f"Rows that repeat a setting and its {along} were taken for repeated runs.")
    traces = {
        name: [trace_of_rows(source, along, at[rows], column[rows], numbers[rows]) for _, rows in runs]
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
