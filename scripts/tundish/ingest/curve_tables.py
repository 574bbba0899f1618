"""A table of curves in either form, as a table with a row for each run and the traces beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tundish.errors import TundishError, nearest_hint
from tundish.files import PathLike
from tundish.ingest.long_form import read_long
from tundish.ingest.wide_form import read_wide, station_columns, with_stations_in_header
from tundish.readers.table import Table, read_table
from tundish.readers.table_pieces import read_in_pieces
from tundish.traces import ABSENT, Trace, as_number
from tundish.wording import NO_RESULT_ADVICE


class CurveTable(NamedTuple):
    table: Table  # its `units` include the curves' and that of `along`
    traces: dict[str, list[Trace]]  # by response and row


def numbers_in(table: Table, names: Sequence[str]) -> dict[str, list[Trace]]:
    columns = {
        name: table.numbers(name, gaps=True, advice=NO_RESULT_ADVICE) for name in names if name in table
    }
    return {name: [ABSENT if np.isnan(v) else as_number(v) for v in own] for name, own in columns.items()}


def read_curve_table(
    path: PathLike,
    required: Sequence[str],
    optional: Sequence[str],
    responses: Sequence[str],
    along: str,
    options: Mapping[str, Any],
) -> CurveTable:
    """With those of the responses that it has. `required` and `optional` columns tell its runs apart."""
    keys, top = (
        [*required, *optional],
        next(read_in_pieces(path, required, optional=[*optional, along], **options)),
    )
    if along in top:
        first = next(
            pieces := read_in_pieces(path, required, optional=[*optional, along, *responses], **options)
        )
        keys, present = (list(filter(first.__contains__, names)) for names in (keys, responses))
        return (
            CurveTable(*read_long(first, pieces, keys, present, along)) if present else CurveTable(first, {})
        )
    curves = station_columns(with_stations_in_header(top, responses), responses, along, keys)
    numbers = [name for name in responses if name not in curves]
    table = read_table(path, required, optional=[*optional, *numbers], **options)
    table = with_stations_in_header(table, responses)
    traces, units = numbers_in(table, numbers), dict(table.units)
    for name, stations in station_columns(table, responses, along, keys).items():
        traces[name], shown = read_wide(table, name, along, stations)
        units |= shown
    return CurveTable(replace(table, units=units), traces)


def _as_numbers(traces: list[Trace]) -> list[Trace]:
    """A column that no run ever changes holds one number a run."""
    if any(len(trace.at) and np.ptp(trace.values) for trace in traces):
        return traces
    return [as_number(trace.values[0]) if len(trace.at) else ABSENT for trace in traces]


def as_runs(found: CurveTable, responses: Sequence[str], along: str) -> CurveTable:
    """A study's own runs have every response, and they form curves."""
    table, traces = found
    is_long = along in table or any(len(t.at) and not t.is_number for own in traces.values() for t in own)
    for name in responses:
        if name not in traces or not is_long:
            hint = nearest_hint(name if along in table else along, table.names)
            raise TundishError(
                f"{table.source} has neither the columns {along!r} and {name!r}, nor one for each station, "
                f"such as {name}_0 and {name}_10. {hint}"
            )
    if max(np.quantile([len(trace.at) for trace in own], 0.75) for own in traces.values()) < 2:
        raise TundishError(
            f"{table.source}: no curves along {along!r} were found, since hardly two rows have the same "
            "inputs. An input must keep one value for a whole run. Give its set value, or leave it out."
        )
    return CurveTable(table, {name: _as_numbers(traces[name]) for name in responses})
