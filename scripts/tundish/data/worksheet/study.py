"""From a worksheet and the responses that are asked for, to a study that is known to load."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from tundish.common.wording import series
from tundish.data.ingest.typed import without_bounds
from tundish.data.worksheet.readings import find_readings
from tundish.data.worksheet.roles import Roles
from tundish.errors import MissingColumns, TundishError
from tundish.readers.table import Table, read_table


def _with_waiting_rows(path: str, columns: Sequence[str], options: Mapping[str, Any]) -> Table:
    """Last rows that have none of the columns asked for look like footnotes, unless they have inputs."""
    table = read_table(path, columns, **options)
    if not table.ends_early:
        return table
    leading = table.names[: min(map(table.names.index, columns))]
    with suppress(TundishError):
        longer = read_table(path, columns, optional=leading, **options)
        added = [longer.cells(name)[len(table) :] for name in leading if all(table.cells(name))]
        if longer.names == table.names and all(map(all, added)):
            return longer
    return table


def read_worksheet(
    path: str, asked: Sequence[str], named: Sequence[str], readings: Sequence[str], options: Mapping[str, Any]
) -> tuple[Table, dict[str, list[str]]]:
    """The table, and each response's columns. `named` are further columns that must be there."""
    if readings:
        if len(asked) > 1 or len(readings) < 2:
            raise TundishError("--readings takes two or more columns, of one --response.")
        table = _with_waiting_rows(path, [*dict.fromkeys([*readings, *named])], options)
        return table, {asked[0]: list(readings)}
    try:
        table = _with_waiting_rows(path, [*dict.fromkeys([*asked, *named])], options)
    except TundishError as error:
        # No one column need bear the common name of readings.
        for optional in (asked, ()):
            with suppress(TundishError):
                table = read_table(path, named, optional=optional, **options)
                found = find_readings(without_bounds(table), asked, named)
                if all(name in table for names in found.values() for name in names):
                    return table, found
        advice = (
            " If several columns hold its repeated readings, list them under --readings. If they hold "
            "curves, say what those run along, with --along."
        )
        is_absent = isinstance(error.faults[-1], MissingColumns)
        raise TundishError(f"{error}{advice * is_absent}") from None
    return table, find_readings(without_bounds(table), asked, named)


def decisions(
    table: Table,
    responses: Mapping[str, list[str]],
    roles: Roles,
    origins: Mapping[str, str],
    group: str | None,
) -> Iterator[str]:
    """What each column was taken for, in the table's order. `origins` tell where some stand."""
    for name in dict.fromkeys([*table.names, *roles.left_out]):
        shown = f"{name!r} ({origins[name]})" if name in origins else repr(name)
        owner = next((response for response, columns in responses.items() if name in columns), None)
        if name == group:
            yield f"Group {shown}: as you asked."
        elif name in roles.inputs:
            yield f"Input {shown}: {roles.inputs[name]}."
        elif name in roles.left_out:
            yield f"Left out {shown}: {roles.left_out[name]}."
        elif name == roles.block:
            yield f"Blocks {shown}: it splits the design into groups of runs, whose results may be offset."
        elif owner and responses[owner] == [name]:
            yield f"Response {name!r}: as you asked."
        elif owner and responses[owner][0] == name:
            yield f"Response {owner!r}: {series([*map(repr, responses[owner])])} are its repeated readings."
        elif name in responses:
            yield f"Left out {name!r}: it is the mean of the readings, which take its place."
