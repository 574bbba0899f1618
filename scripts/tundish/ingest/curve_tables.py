"""A table of curves, as a table with a row for each run and the traces beside it.

In long form there is a row for each point. In wide form there is a column for each station.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from tundish.errors import TundishError, nearest_hint
from tundish.files import PathLike
from tundish.limits import MAX_POINTS
from tundish.readers.table import Table, read_table
from tundish.readers.table_pieces import read_in_pieces
from tundish.traces import ABSENT, Trace, as_number, trace_of
from tundish.wording import NO_RESULT_ADVICE

REPEATED = 0.6  # with fewer distinct stations than this share, the rows are of repeated runs
_STATION = (
    r"(?P<sign>[+-]?)(?P<number>\d+(?:[.,p]\d+)?(?:e[+-]?\d+)?|\.\d+)[\s_]*(?P<along>[^\W\d_]*|%)\s*[)\]]?"
    r"\s*(?:[(\[](?P<unit>[^()\[\]]*)[)\]])?"
)


class CurveTable(NamedTuple):
    table: Table  # its `units` include the curves' and that of `along`
    traces: dict[str, list[Trace]]  # by response and row


def _runs_among(table: Table, along: str, at: np.ndarray, rows: np.ndarray, named: bool) -> np.ndarray:
    """For rows with one setting, which repeat of the run each belongs to."""
    order = np.argsort(at, kind="stable")
    _, starts, inverse = np.unique(at[order], return_index=True, return_inverse=True)
    if len(starts) <= REPEATED * len(at) and len(starts) > 1 and not named:
        return (np.arange(len(at)) - starts[inverse])[np.argsort(order)]
    restarts = np.flatnonzero(np.diff(at) < 0) + 1
    parts = np.split(at, restarts)
    if len(restarts) and min(map(len, parts)) >= 4 and parts[1][0] < np.median(parts[0]) < parts[1][-1]:
        raise TundishError(
            f"{table.source}, row {rows[restarts[0]]}: {along} starts again, with the same inputs. If a new "
            "run starts there, tell the runs apart in a column `run`. If a new step does, give the total "
            f"{along}."
        )
    return np.zeros(len(at), int)


def _as_numbers(traces: list[Trace]) -> list[Trace]:
    """A column that no run ever changes holds one number a run."""
    if any(len(trace.at) and np.ptp(trace.values) for trace in traces):
        return traces
    return [as_number(trace.values[0]) if len(trace.at) else ABSENT for trace in traces]


def _long(
    first: Table, later: Iterator[Table], keys: list[str], responses: Sequence[str], along: str
) -> CurveTable:
    if "run" in keys and len(set(first.cells("run"))) == len(first):
        keys = [name for name in keys if name != "run"]  # it only counts the rows
    settings: dict[tuple[str, ...], int] = {}
    columns, notes, current, count = [], [], 0, 0
    for piece in chain([first], later):
        notes += piece.notes
        if (count := count + len(piece)) > MAX_POINTS:
            raise TundishError(f"{first.source} has more than {MAX_POINTS:,} rows, which is the limit.")
        owners = np.zeros(len(piece))
        for row, key in enumerate(zip(*(piece.text(name, gaps=True) for name in keys), strict=True)):
            # People type a run's setting in its first row only.
            owners[row] = current = (
                settings.setdefault(key, len(settings)) if any(key) or not settings else current
            )
        results = [piece.numbers(name, gaps=True, advice=NO_RESULT_ADVICE) for name in responses]
        columns.append(np.vstack([owners, piece.rows, piece.numbers(along, gaps=True), *results]))
        last = piece
    owners, numbers, at, *values = points = np.hstack(columns)
    del columns
    order = np.argsort(owners, kind="stable")
    groups, runs = np.split(order, np.flatnonzero(np.diff(owners[order])) + 1), []
    for key, rows in zip(list(settings) or [()], groups, strict=True):
        repeat = _runs_among(first, along, at[rows], numbers[rows].astype(int), "run" in keys)
        runs += [(key, rows[repeat == k]) for k in range(repeat.max() + 1)]
    if len(runs) > len(groups):
        notes.append(f"Rows that repeat a setting and its {along} were taken for repeated runs.")
    traces = {}
    for name, column in zip(responses, values, strict=True):
        lone = [
            as_number(column[rows][~np.isnan(column[rows])][0])
            if np.isnan(at[rows]).all() and np.isfinite(column[rows]).any()
            else None
            for _, rows in runs
        ]
        traces[name] = [
            number or trace_of(at[rows], column[rows]) for number, (_, rows) in zip(lone, runs, strict=True)
        ]
    for row in np.flatnonzero(
        np.isnan(at) & np.isfinite(points[3:]).any(axis=0) & np.isin(owners, owners[np.isfinite(at)])
    )[:1]:
        raise TundishError(
            f"{first.source}, row {numbers[row]:.0f}, column {along!r}: this row has a result, but no "
            f"{along}."
        )
    cells = [[key[k] for key, _ in runs] for k in range(len(keys))]
    table = Table(first.source, keys, keys, cells, [int(numbers[rows[0]]) for _, rows in runs], first.units)
    decimal = last.decimal or last.mark_of_file
    return CurveTable(
        replace(table, decimal=decimal, notes=[*dict.fromkeys(notes)], encoding_doubt=first.encoding_doubt),
        traces,
    )


def station_columns(
    table: Table, name: str, along: str, taken: Sequence[str], bare: bool
) -> dict[int, re.Match[str]]:
    """By position, those headed like T_10, T(10 s) or T at time=10; with `bare`, also like 10 or t=10."""
    label = rf"[\s_@(\[:]*(?:at\b)?[\s_]*(?:{re.escape(along)}|{re.escape(along[0])})?[\s_=]*"
    for start in (re.escape(name), "")[: 1 + bare]:
        pattern, found = re.compile(start + label + _STATION, re.IGNORECASE), {}
        for k, (own, header) in enumerate(zip(table.names, table.header, strict=True)):
            spellings = (header, f"{table.headings.get(own, '')} {header}")
            if own not in taken and (match := next(filter(None, map(pattern.fullmatch, spellings)), None)):
                found[k] = match
        if len(found) > 1:
            return found
    return {}


def _wide(
    table: Table, keys: Sequence[str], responses: Sequence[str], along: str, needed: bool
) -> CurveTable:
    traces, units, bare = {}, dict(table.units), sum(name not in table for name in responses) == 1
    for name in responses:
        if not (
            found := station_columns(table, name, along, [*keys, *responses], bare and name not in table)
        ):
            if name in table:
                numbers = table.numbers(name, gaps=True, advice=NO_RESULT_ADVICE)
                traces[name] = [ABSENT if np.isnan(value) else as_number(value) for value in numbers]
            elif needed:
                raise TundishError(
                    f"{table.source} has neither the columns {along!r} and {name!r}, nor one for each "
                    f"station, such as {name}_0 and {name}_10. {nearest_hint(along, table.names)}"
                )
            continue
        signs = {match["sign"] for match in found.values()} != {"-"}  # in T-0, T-10 it is a hyphen
        at = np.array([float(m["sign"] * signs + re.sub("[,pP]", ".", m["number"])) for m in found.values()])
        if len(shown := {match["along"].casefold() for match in found.values()} - {""}) > 1:
            raise TundishError(
                f"{table.source}: the stations of {name} are in {' and '.join(sorted(shown))}. Use one unit."
            )
        if (twice := Counter(at.tolist()).most_common(1)[0])[1] > 1:
            raise TundishError(f"{table.source}: {name} has {twice[1]} columns for {along} = {twice[0]:g}.")
        each = (
            replace(
                table,
                names=table.names[k : k + 1],
                columns=table.columns[k : k + 1],
                decimal=table.decimal or table.mark_of_file,
            )
            for k in found
        )
        values = np.array([own.numbers(own.names[0], gaps=True, advice=NO_RESULT_ADVICE) for own in each])
        traces[name] = [trace_of(at, row) for row in values.T]
        first, match = next(iter(found.items()))
        own_unit = table.units.get(table.names[first], "")
        units |= {name: match["unit"] or own_unit * (match["number"] not in own_unit)}
        units[along] = units.get(along) or max(match["along"] for match in found.values())
    return CurveTable(replace(table, units=units), traces)


def read_curve_table(
    path: PathLike,
    required: Sequence[str],
    optional: Sequence[str],
    responses: Sequence[str],
    along: str,
    options: Mapping[str, Any],
    all_needed: bool = True,
) -> CurveTable:
    """`required` and `optional` name the columns that tell runs apart."""
    keys, more = [*required, *optional], [*optional, along, *responses]
    pieces = read_in_pieces(path, required, optional=more, **options)
    (first,) = islice(pieces, 1)
    if along not in first:
        return _wide(read_table(path, required, optional=more, **options), keys, responses, along, all_needed)
    for name in responses:
        if name not in first and all_needed:
            raise TundishError(f"{first.source} has no column {name!r}. {nearest_hint(name, first.names)}")
    if not (present := list(filter(first.__contains__, responses))):
        return CurveTable(first, {})
    return _long(first, pieces, list(filter(first.__contains__, keys)), present, along)


def with_numbers_told(found: CurveTable, along: str) -> CurveTable:
    """Of a study's own runs, which must form curves."""
    table, traces = found
    if np.median([len(trace.at) for own in traces.values() for trace in own]) < 2 and not any(
        len(trace.at) > 2 for own in traces.values() for trace in own
    ):
        raise TundishError(
            f"{table.source}: no curves along {along!r} were found, since hardly two rows have the same "
            "inputs. An input must keep one value for a whole run. Give its set value, or leave it out."
        )
    return CurveTable(table, {name: _as_numbers(own) for name, own in traces.items()})
