"""Each source of results as the same thing: rows that may still have gaps."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tundish.common.files import PathLike
from tundish.common.limits import MAX_ROWS, MIN_CURVES, MIN_ROWS
from tundish.common.wording import listed
from tundish.config.keys import Study
from tundish.data.ingest.curve_tables import CurveTable, as_runs, read_curve_table
from tundish.data.ingest.gathered import Gathered
from tundish.data.ingest.join import join_results, rows_of_runs
from tundish.data.ingest.notes import thousands_notes
from tundish.data.ingest.specimens import Naming
from tundish.doe.factors import categorical_factors, factors_of
from tundish.errors import TundishError, nearest_hint
from tundish.readers.table import Table, read_table
from tundish.readers.table_cells import as_label


@dataclass(frozen=True)
class RawRows:
    source: str
    runs: list[str]
    values: dict[str, np.ndarray]  # inputs and responses: floats with NaN, or texts with "", for a gap
    marks: dict[str, list[str]]
    units: dict[str, str]
    noun: str  # what the user calls a row, ...
    numbers: list[Any]  # ... and knows each one by
    notes: list[str] = field(default_factory=list)
    traces: dict[str, list[Any]] = field(
        default_factory=dict
    )  # a curve's or a field's `values` are positions here
    sides: dict[str, np.ndarray] = field(default_factory=dict)  # see `Typed`
    outcomes: dict[str, tuple[str, str]] = field(default_factory=dict)
    is_counted: bool = False  # the table does not name its runs


def _options(study: Study) -> dict[str, Any]:
    return {"sheet": study.sheet, "decimal": study.decimal, "encoding": study.encoding}


def read_users_table(study: Study, least_rows: int = MIN_ROWS) -> Table:
    """A designed study's table may leave out the factors, and be joined by `run`."""
    responses, inputs = study.responses, study.inputs
    if solver := study.solved_elsewhere:
        responses = [solver.folders or "", *(name for name in responses if name not in solver.responses)]
    marks = [*dict.fromkeys(["run", "array", *study.marks, *study.runouts.values()])]
    marks = [name for name in marks if name not in inputs + responses]
    path, options, most = study.table or "", _options(study), MAX_ROWS // study.readings
    if study.factors:
        table = read_table(path, responses, optional=inputs + marks, min_rows=0, max_rows=most, **options)
        if is_joined_by_run(study, table):
            return table
    least = MIN_CURVES if study.curves or study.fields else -(-least_rows // study.readings)
    return read_table(path, inputs + responses, optional=marks, min_rows=least, max_rows=most, **options)


def read_users_curves(study: Study) -> CurveTable:
    along, responses = next(iter(study.curves.values())), [*study.responses, *study.curves]
    marks = [name for name in dict.fromkeys(["run", "array", *study.marks]) if name not in study.inputs]

    def read(required: list[str], optional: list[str]) -> CurveTable:
        files, naming = study.table_files, Naming(study.run_column, study.run_names)
        return read_curve_table(files, required, optional, responses, along, _options(study), naming)

    if study.factors:
        found = read([], [*study.inputs, *marks])
        if is_joined_by_run(study, found.table) or all(name in found.table for name in study.inputs):
            return as_runs(found, responses, along)
    return as_runs(read(study.inputs, marks), responses, along)


def is_joined_by_run(study: Study, table: Table) -> bool:
    return "run" in table and not any(name in table for name in study.inputs)


def missing_mark(study: Study, name: str, source: str, known: list[str]) -> TundishError:
    if name == study.group:
        key = "`group`"
    elif name == (study.always_train and study.always_train.column):
        key = "`always_train`"
    else:
        key = "a `test` under `comparisons`"
    return TundishError(
        f"{source} has no column {name!r}, which {key} names in the config. "
        f"Add the column, or change that key. {nearest_hint(name, known)}"
    )


def input_column(study: Study, table: Table, name: str) -> np.ndarray:
    factor = next((factor for factor in factors_of(study) if factor.name == name), None)
    if factor.categorical if factor else name in study.categorical or table.kind(name) == "text":
        return np.array(table.levels(name, gaps=True, known=factor.levels if factor else ()), object)
    return table.numbers(name, gaps=True)


def gaps_in(column: np.ndarray) -> np.ndarray:
    return column == "" if column.dtype == object else np.isnan(column)


def run_ids(table: Table) -> tuple[list[str], list[str]]:
    counted = [str(number) for number in range(1, len(table) + 1)]
    if "run" not in table:
        return counted, []
    ids = table.text("run", gaps=True)
    if all(ids) and len(set(ids)) == len(ids):
        return ids, []
    note = "The table's `run` column has empty or repeated cells, so runs are numbered by row instead."
    return counted, [note]


def _spelling_notes(table: Table, values: dict[str, np.ndarray]) -> Iterator[str]:
    for name, column in values.items():
        if column.dtype == object:
            for typed, meant in dict.fromkeys(zip(table.text(name, gaps=True), column, strict=True)):
                if typed and typed != meant:
                    yield f"In the column {name}, {typed!r} was read as the level {meant!r}."


def rows_from_table(study: Study, table: Table) -> RawRows:
    """Of a table in which `table_faults` found none."""
    values = {name: input_column(study, table, name) for name in study.inputs}
    values |= {name: table.numbers(name, gaps=True) for name in study.responses}
    runs, notes = run_ids(table)
    notes += _spelling_notes(table, values)
    marks = {name: table.text(name, gaps=True) for name in ("array", *study.marks) if name in table}
    if study.group:
        marks[study.group] = table.levels(study.group, gaps=True)
    notes += thousands_notes(table, [name for name, column in values.items() if column.dtype != object])
    read = "inputs" if study.solved_elsewhere else "inputs and responses"
    files = listed("table", [Path(file).name for file in study.table_files], most=3)
    notes.insert(0, f"The {read} were read from the {files}.")
    if isinstance(table, Gathered) and table.is_scattered:
        return RawRows(table.source, runs, values, marks, table.units, "run", runs, notes)
    is_counted = "run" not in table or runs != table.text("run", gaps=True)
    return RawRows(
        table.source, runs, values, marks, table.units, "row", table.rows, notes, is_counted=is_counted
    )


def _design_labels(column: pd.Series) -> list[str]:
    return ["" if pd.isna(value) else as_label(str(value)) for value in column]


def rows_from_design(
    study: Study, design: PathLike, results: Table, units: dict[str, str], note: str
) -> RawRows:
    joined, drop = join_results(study, design, results), study.missing == "drop"
    runs, categorical = list(joined["run"]), categorical_factors(study)
    values = {
        name: joined[name].to_numpy(object if name in categorical else float)
        for name in study.inputs + study.responses
    }
    marks = {}
    for name in ("array", *study.marks):
        if name in joined:
            marks[name] = _design_labels(joined[name])
        elif name in results:
            cells = [*results.text(name, gaps=drop or name != study.group), ""]
            marks[name] = [cells[row] for row in rows_of_runs(runs, results, drop)]
        else:
            raise missing_mark(study, name, f"{design}, joined to {results.source},", list(joined))
    return RawRows(results.source, runs, values, marks, units, "run", runs, [note])
