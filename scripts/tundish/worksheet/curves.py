"""A worksheet of curves as one of runs, whose columns can then be told apart as usual."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tundish.errors import TundishError
from tundish.ingest.curve_tables import as_runs, read_curve_table
from tundish.ingest.wide_form import station_columns, with_stations_in_header
from tundish.readers.table import Table
from tundish.readers.table_cells import Stored
from tundish.readers.table_pieces import read_in_pieces

STEADY = 0.5  # a run's own column keeps its value from one row to the next at least this often


def _of_runs(first: Table, responses: Sequence[str], along: str) -> list[str]:
    """The columns that describe a whole run, and do not change along its curve."""
    taken = {name.casefold() for name in (*responses, along, *first.beside)}
    others = [name for name in first.names if name.casefold() not in taken]
    if along not in first:
        stations = {k for own in station_columns(first, responses, along, ()).values() for k in own}
        return [name for k, name in enumerate(first.names) if k not in stations and name in others]
    at = first.numbers(along, gaps=True)
    if np.mean(at[1:] == at[:-1]) > STEADY:  # sorted by station: every run's setting recurs at each
        return [
            name
            for name in others
            if len(set(first.cells(name))) <= np.unique(at, return_counts=True)[1].max()
        ]
    onward = np.flatnonzero(np.sign(np.diff(at)) == np.sign(np.nanmedian(np.diff(at))))
    cells = {name: np.array(first.cells(name), object) for name in others}
    return [
        name
        for name, own in cells.items()
        if np.mean((own[onward + 1] == own[onward]) | (own[onward + 1] == "")) > STEADY
        or len(set(own)) < len(own) / 4
    ]


def read_curve_worksheet(
    path: str, responses: Sequence[str], along: str, options: Mapping[str, Any]
) -> tuple[Table, dict[str, list[str]]]:
    """Each response's column holds the mean of the run's curve."""
    first = next(read_in_pieces(path, [], optional=[along], **options))
    first = with_stations_in_header(first, responses)
    if not (keys := _of_runs(first, responses, along)):
        raise TundishError(
            f"{first.source} has no column that keeps its value along {along}, to serve as an input."
        )
    table, traces = as_runs(read_curve_table(path, keys, [], responses, along, options), responses, along)
    means = [[Stored(t.values.mean()) if len(t.at) else "" for t in traces[name]] for name in responses]
    names, columns = [*keys, *responses], [*map(table.cells, keys), *means]
    return replace(table, header=names, names=names, columns=columns), {name: [name] for name in responses}
