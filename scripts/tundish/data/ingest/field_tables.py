"""A table of fields: with a row for each run and a column of files, or with a row for each point."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tundish.common.limits import MAX_FIELD_RUNS, MAX_POINT_ROWS, MIN_CURVES
from tundish.config.keys import Study
from tundish.config.keys.solver import Response
from tundish.data.ingest.faults import table_faults
from tundish.data.snapshots import Shelved, refuse_large_fields, shelved
from tundish.data.traces import ABSENT
from tundish.errors import TundishError, raise_all
from tundish.meshes.mesh import AXES, Snapshot
from tundish.readers.table import Table, read_table
from tundish.readers.table_pieces import read_in_pieces
from tundish.runs.solver.fields import bare_snapshot
from tundish.runs.solver.folders import path_in
from tundish.runs.solver.responses import read_file


class FieldTable(NamedTuple):
    table: Table  # a row for each run
    fields: dict[str, list[Any]]  # by name and run: `Shelved`, or ABSENT


def _columns(study: Study) -> tuple[list[str], list[str]]:
    """Of the inputs and the marks, those that must be there and the rest. A design may be joined by `run`."""
    marks = [name for name in dict.fromkeys(["run", "array", *study.marks]) if name not in study.inputs]
    return ([], [*study.inputs, *marks]) if study.factors else (study.inputs, marks)


def _options(study: Study) -> dict[str, Any]:
    return {"sheet": study.sheet, "decimal": study.decimal, "encoding": study.encoding}


def _number(value: float) -> Any:
    return ABSENT if np.isnan(value) else Shelved(partial(Snapshot.of_number, value))


def table_of_files(study: Study) -> Table:
    (needed, optional), column = _columns(study), str(study.over)
    limits: dict[str, Any] = {"min_rows": MIN_CURVES, "max_rows": MAX_FIELD_RUNS}
    optional = [*optional, *study.fields]
    return read_table(study.table or "", [*needed, column], optional=optional, **limits, **_options(study))


def _from_files(study: Study) -> FieldTable:
    """A response is a column of the table if there is one, and otherwise a quantity of the files."""
    table, column = table_of_files(study), str(study.over)
    fields = {name: [*map(_number, table.numbers(name, gaps=True))] for name in study.fields if name in table}
    wanted = {
        name: Response(file="-", quantity=name, over="mesh") for name in study.fields if name not in table
    }
    seen: dict[Path, int] = {}
    for row, cell in enumerate(table.text(column, gaps=True)):
        found: dict[str, Any] = dict.fromkeys(wanted, ABSENT)
        try:
            if cell:
                path = path_in(cell, Path(study.table or ""), "file")
                if seen.setdefault(path.resolve(), row) != row:
                    raise TundishError(f"row {table.rows[seen[path.resolve()]]} names the same file")
                found = read_file(path, wanted)
        except TundishError as error:
            raise table.error(row, column, str(error).rstrip(".") + ".") from None
        refuse_large_fields(found, len(table))
        for name, field in found.items():
            fields.setdefault(name, []).append(field)
    return FieldTable(table, fields)


def _snapshot(points: np.ndarray, values: np.ndarray) -> Snapshot | None:
    """Rows without a value are no points of this field."""
    known = ~np.isnan(values)
    return bare_snapshot(points[known], values[known]) if known.any() else None


def _fields_by_run(
    source: str, name: str, runs: Sequence[np.ndarray], column: int, axes: int, rows: Sequence[int]
) -> list[Any]:
    ends = [(np.fmin.reduce(own[:, column]), np.fmax.reduce(own[:, column])) for own in runs]
    if not any(least < most for least, most in ends):
        return [_number(least) for least, _ in ends]
    found = []
    for own, row in zip(runs, rows, strict=True):
        try:
            found.append(
                shelved(snapshot) if (snapshot := _snapshot(own[:, :axes], own[:, column])) else ABSENT
            )
        except TundishError as error:
            advice = " A column `run` does that." * ("apart" in str(error))
            advice += " No other row has its inputs." * (len(own) == 1)
            raise TundishError(
                f"{source}, {name} in the run that starts in row {row}: {error}{advice}"
            ) from None
    return found


def _from_points(study: Study) -> FieldTable:
    """Rows are of one run if they agree in `run` and in every input. They need not follow one another."""
    (needed, optional), axes = _columns(study), list(study.over or ())
    numbers: dict[tuple[Any, ...], int] = {}
    heads: list[Table] = []
    parts: list[list[np.ndarray]] = []
    count = 0
    for piece in read_in_pieces(
        study.table or "", [*needed, *axes, *study.fields], optional=optional, **_options(study)
    ):
        if (count := count + len(piece)) > MAX_POINT_ROWS:
            raise TundishError(
                f"{piece.source} has over {MAX_POINT_ROWS:,} rows. Give each run a file of its own."
            )
        keys = [piece.cells(name) for name in ("run", *study.inputs) if name in piece]
        if not keys:
            raise TundishError(f"{piece.source} has neither the factors nor a column `run`.")
        run = np.array([numbers.setdefault(key, len(numbers)) for key in zip(*keys, strict=True)], int)
        if len(numbers) > MAX_FIELD_RUNS:
            raise TundishError(
                f"{piece.source} has over {MAX_FIELD_RUNS:,} settings of its inputs, which are its runs. "
                "Check that `inputs` has only columns that stay the same within a run."
            )
        columns = np.column_stack(
            [piece.numbers(name, gaps=name not in axes) for name in (*axes, *study.fields)]
        )
        for k, first in zip(*np.unique(run, return_index=True), strict=True):
            if k == len(heads):
                cells = [[own[first]] for own in piece.columns]
                heads.append(replace(piece, columns=cells, rows=[piece.rows[first]]))
                parts.append([])
            parts[k].append(columns[run == k])
    columns_by_run = [[head.columns[k][0] for head in heads] for k in range(len(heads[0].columns))]
    units = {
        axis: heads[0].units[name] for axis, name in zip(AXES, axes, strict=False) if name in heads[0].units
    }
    table = replace(
        heads[0], columns=columns_by_run, rows=[head.rows[0] for head in heads], units=units | heads[0].units
    )
    raise_all(table_faults(study, table))  # or a slip in an input would show as a run of one point
    runs = [np.concatenate(parts.pop(0)) for _ in heads]
    fields = {
        name: _fields_by_run(table.source, name, runs, len(axes) + k, len(axes), table.rows)
        for k, name in enumerate(study.fields)
    }
    return FieldTable(table, fields)


def read_users_fields(study: Study) -> FieldTable:
    found = _from_files(study) if isinstance(study.over, str) else _from_points(study)
    absent = [name for name in study.inputs if name not in found.table]
    if absent and (len(absent) < len(study.inputs) or "run" not in found.table):
        raise TundishError(
            f"{found.table.source} has no column {absent[0]!r}. It needs all factors, or only `run`."
        )
    return found
