"""Curves in any layout, as a table with a row for each run and the traces beside it."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tundish.common.files import PathLike
from tundish.common.wording import NO_RESULT_ADVICE
from tundish.data.ingest.curve_files import Family, read_family
from tundish.data.ingest.gathered import Gathered
from tundish.data.ingest.long_form import read_long
from tundish.data.ingest.specimens import Naming, specimens_of
from tundish.data.ingest.wide_form import read_wide, station_columns, with_stations_in_header
from tundish.data.traces import ABSENT, Trace, as_number
from tundish.errors import TundishError, nearest_hint
from tundish.readers.table import Table, read_table
from tundish.readers.table_pieces import read_in_pieces


class CurveTable(NamedTuple):
    table: Table  # its `units` include the curves' and that of `along`
    traces: dict[str, list[Trace]]  # by response and row


def numbers_in(table: Table, names: Sequence[str]) -> dict[str, list[Trace]]:
    columns = {
        name: table.numbers(name, gaps=True, advice=NO_RESULT_ADVICE) for name in names if name in table
    }
    return {name: [ABSENT if np.isnan(v) else as_number(v) for v in own] for name, own in columns.items()}


def _whole_sheet(
    file: Path, required: Sequence[str], responses: Sequence[str], along: str, options: Mapping[str, Any]
) -> str | None:
    """The one sheet of a workbook that has the inputs and the curves too, so that no other is needed."""
    if required and file.suffix.lower().startswith(".xls") and not options.get("sheet"):
        with suppress(TundishError):
            top = next(read_in_pieces(file, required, optional=[along, *responses], **options))
            is_wide = station_columns(with_stations_in_header(top, responses), responses, along, required)
            return top.source if along in top or is_wide else None
    return None


def _refuse_second_copy(family: Family, table: Gathered, required: Sequence[str]) -> None:
    """Sheets that each have many runs, at the same settings, may be one table as logged and as smoothed."""
    owners = defaultdict(set)
    for k, setting in enumerate(zip(*map(table.cells, required), strict=True)):
        owners[table.given["run"].places[k].rpartition(", row ")[0]].add(setting)
    for file, parts in groupby(family.parts, lambda part: part.file):
        sheets = {part.sheet: owners[part.head.source] for part in parts}
        for (first, ours), (second, theirs) in combinations(sheets.items(), 2):
            if len(ours & theirs) > 1:
                raise TundishError(
                    f"{file}: the sheets {first!r} and {second!r} have the same runs. Name one with `sheet`. "
                    'If they hold replicates, set `run_names: "{}"`, or give `init` the option --names "{}".'
                )


def runs_of(
    family: Family, naming: Naming, required: Sequence[str], optional: Sequence[str], responses: Sequence[str]
) -> CurveTable:
    """A response that is no column of points may be one of the conditions' table."""
    numbers = [name for name in responses if name not in family.results]
    wanted = [*required, *optional, *numbers]
    specimens = specimens_of(family, naming, wanted)
    known = [*specimens.given, *family.keys]
    for name in (name for name in required if name not in known):
        hint = nearest_hint(name, [*known, *family.parts[0].head.names])
        named = f" If the curves' names hold it, as {specimens.labels[0]!r} might, give `run_names`."
        raise TundishError(
            f"{family.source}: there is no column {name!r}. {hint}{named * (len(family.parts) > 1)}"
        )
    table, traces = read_long(family, specimens, wanted)
    if table.is_scattered and not naming.pattern:
        _refuse_second_copy(family, table, required)
    return CurveTable(table, traces | numbers_in(table, numbers))


def read_curve_table(
    paths: PathLike | Sequence[PathLike],
    required: Sequence[str],
    optional: Sequence[str],
    responses: Sequence[str],
    along: str,
    options: Mapping[str, Any],
    naming: Naming | None = None,
) -> CurveTable:
    """With those of the responses that it has. `required` and `optional` columns tell its runs apart."""
    path, *more = files = [Path(own) for own in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    keys, naming = [*required, *optional], naming or Naming()
    only = None if more else _whole_sheet(path, required, responses, along, options)
    named = [*dict.fromkeys([*keys, *filter(None, [naming.column])])]
    if family := read_family(files, along, responses, named, options, only=only):
        return runs_of(family, naming, required, optional, responses)
    top = next(read_in_pieces(path, required, optional=[*optional, along], **options))
    if along in top:
        return CurveTable(top, {})
    if any(naming):
        raise TundishError(f"{top.source} has no column {along!r}, which `run_column` and `run_names` need.")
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
        if name in traces and not any(len(trace.at) for trace in traces[name]):
            raise TundishError(f"{table.source}: the column {name!r} has no values.")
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
