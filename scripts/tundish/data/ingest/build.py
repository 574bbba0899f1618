"""A study's dataset, from whichever source its config names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tundish.common.files import PathLike
from tundish.common.in_memory import exists
from tundish.common.limits import MIN_ROWS
from tundish.common.messages import say
from tundish.common.plugins import module_in, paper_folder
from tundish.common.wording import series
from tundish.config.keys import Study
from tundish.data.dataset import NUMBER, OUTCOME, Dataset, Scalar, Variable
from tundish.data.ingest.catalogues import with_catalogue
from tundish.data.ingest.counts import takes_whole_numbers
from tundish.data.ingest.curves import (
    crossing_horizons,
    curve_notes,
    curves_of,
    set_aside_constants,
    with_curves,
)
from tundish.data.ingest.failure_codes import failure_notes
from tundish.data.ingest.faults import table_faults, table_with_all_columns, value_faults
from tundish.data.ingest.field_tables import read_users_fields
from tundish.data.ingest.fields import fields_of, with_fields
from tundish.data.ingest.handed_out import HandedOut
from tundish.data.ingest.join import read_results, rows_of_runs
from tundish.data.ingest.levels import by_level, is_at_best
from tundish.data.ingest.notes import data_notes
from tundish.data.ingest.readings import as_columns, stacked, stacked_traces
from tundish.data.ingest.recorded import recorded_file
from tundish.data.ingest.restated import restated_faults
from tundish.data.ingest.sources import (
    RawRows,
    gaps_in,
    is_joined_by_run,
    read_users_curves,
    rows_from_design,
    rows_from_table,
)
from tundish.data.ingest.typed import Typed, as_typed
from tundish.data.ingest.unfinished import InputColumns, complete_rows, set_aside_sparse, unfinished_settings
from tundish.data.levels import levels_of
from tundish.data.outcomes import ZERO_ONE, ordered
from tundish.data.traces import ABSENT, load_traces
from tundish.doe.factors import factors_of
from tundish.doe.fidelity import with_level
from tundish.doe.run_sheet import RUN_SHEET
from tundish.errors import TundishError, raise_all
from tundish.runs.solver.folders import with_responses


def build_dataset(
    study: Study,
    design: PathLike | None = None,
    results: PathLike | None = None,
    handed_out: HandedOut | None = None,
    curves: PathLike | None = None,
    least_rows: int = MIN_ROWS,
) -> Dataset:
    """A study with factors needs `design`, and one with a simulator or solver `results` and `curves`.

    With `least_rows` at 0, it may be too little for a model, as a campaign's first results are.
    """
    if study.recorded and study.reads_own_files:
        return Dataset.load(recorded_file(study, "work/dataset.npz"))
    levelled, study = study, with_level(study)
    if study.source == "table":
        rows = _rows_from_users_table(study, design, handed_out, least_rows)
    else:
        assert design and results
        rows, stored = _computed_rows(study, design, results), load_traces(curves) if curves else {}
        traces = {
            name: [stored[name].get(run, ABSENT) for run in rows.runs]
            for name in (*study.curves, *study.fields)
        }
        rows = with_fields(study, with_curves(study, rows, traces), traces)
    study = study.replacing(responses=[name for name in study.outputs if name not in rows.traces])
    unfinished, rows = unfinished_settings(study, rows), complete_rows(study, rows, least_rows)
    found, horizons = curves_of(study, rows), crossing_horizons(study, rows.traces)
    study, rows = set_aside_sparse(*set_aside_constants(study, rows, horizons), least_rows)
    whole, rows = (
        rows,
        replace(rows, values={k: own for k, own in rows.values.items() if k not in rows.traces}),
    )
    outcomes = _outcomes(study, rows)
    raise_all(value_faults(study, rows, horizons, outcomes if least_rows else study.responses))
    variables = {name: _variable(study, rows, name) for name in rows.values}
    coded = {name: _coded(variables[name].levels, column) for name, column in rows.values.items()}
    if least_rows and not any(np.ptp(coded[name]) for name in study.inputs):
        raise TundishError(f"{rows.source}: every row has the same inputs, so there is nothing to model.")
    scalars = [
        Scalar(
            replace(variables[name], horizon=horizons.get(name, ()), outcome=outcomes.get(name, ())),
            coded[name],
            OUTCOME if name in outcomes else NUMBER,
            rows.sides.get(name),
        )
        for name in study.responses
    ]
    inputs = [variables[name] for name in study.inputs]
    untried = _untried_levels(study, inputs, unfinished)
    failed, waiting = (_coded_settings(inputs, untried, columns) for columns in unfinished)
    x = np.column_stack([coded[name] for name in study.inputs])
    fields, field_notes = fields_of(study, whole, x, is_at_best(levelled, rows))
    data = Dataset(
        rows.runs, inputs, x, [*scalars, *found, *fields], rows.marks, [], failed, waiting, untried
    )
    if not study.factors and not study.solver and len(x) >= MIN_ROWS:
        raise_all(restated_faults(study, data, rows.source))
    notes = [*rows.notes, *curve_notes(rows, data), *field_notes]
    data = by_level(levelled, data, rows.source) if levelled.fidelity else data
    return replace(
        data,
        notes=[*notes, *(data_notes(max(levels_of(data), key=lambda own: len(own.runs))) if len(x) else ())],
        table_rows=dict(zip(rows.runs, map(int, rows.numbers), strict=True)) if rows.is_counted else {},
    )


def _outcomes(study: Study, rows: RawRows) -> dict[str, tuple[str, str]]:
    """Those in words, and those of 0 and 1 that are not said to reach further."""
    found = {name: words for name, words in rows.outcomes.items() if name in study.responses}
    for name in study.responses if study.takes_typed else ():
        if name in found or name in study.features or name in rows.sides:
            continue
        column, bounds = rows.values[name], study.bounds.get(name)
        seen = {*np.unique(column[~np.isnan(column)])}
        is_stated = name in study.chance_of or (bounds is not None and [*bounds] == [0, 1])
        if seen <= {0, 1} and (is_stated or (len(seen) == 2 and bounds is None)) and seen:
            found[name] = ordered(name, {word: word for word in ZERO_ONE}, study.chance_of.get(name))
            column[:] = column if found[name] == ZERO_ONE else 1 - column
        elif name in study.chance_of and seen:
            raise TundishError(
                f"In `chance_of`: {name} holds numbers other than 0 and 1, so it is no outcome."
            )
    return found


def _computed_rows(study: Study, design: PathLike, results: PathLike) -> RawRows:
    source, units = "the study's solver", {}
    if study.source == "simulator" and study.simulator:
        source = study.simulator.title
        if name := study.simulator.name:
            source += ", with assumed properties. They are neither measurements nor any paper's results"
            own = module_in(paper_folder(name), "simulator")
            units = own.RESPONSES | (own.CURVES | dict([own.ALONG]) if study.curves else {})
    note = f"The responses were computed by {source}."
    return rows_from_design(study, design, read_results(results, study), units, note)


def _rows_from_users_table(
    study: Study, design: PathLike | None, handed_out: HandedOut | None, least_rows: int
) -> RawRows:
    assert study.table
    wide = as_columns(study)
    if design and not exists(study.table):
        if handed_out:
            handed_out.hand_out()
        columns = (
            [study.over] if isinstance(study.over, str) else [*wide.responses, *wide.curves, *wide.fields]
        )
        raise TundishError(
            f"Waiting for {study.table}. Make the runs in the order of {Path(design).with_name(RUN_SHEET)}, "
            f"fill in {series(columns)}, save the sheet under that name, and run again."
        )
    traces: dict[str, list[Any]]
    if study.over:
        table, traces = read_users_fields(study)
    elif study.curves and not study.solved_elsewhere:
        (table, traces), wide = read_users_curves(wide), wide.replacing(responses=[])
    else:
        table, traces = table_with_all_columns(wide, least_rows), {}
    is_typed = study.takes_typed and not (study.curves or study.reads_own_files)
    table, sides, outcomes, notes, _, doubts = (
        as_typed(study, table, not least_rows) if is_typed else Typed(table, {}, {}, [])
    )
    say("\n".join(doubts))
    notes = [*table.notes, *filter(None, [table.encoding_doubt]), *notes, *doubts]
    typed = [name for name in wide.responses if name in table]
    raise_all(table_faults(wide, table))
    notes += failure_notes(wide, table, typed)
    if solver := study.solved_elsewhere:
        table, traces, left_out = with_responses(study, solver, table)
        say(left_out)
        notes.append(f"The solver's output in each run's folder gave {', '.join(solver.responses)}.")
    if design and is_joined_by_run(study, table):
        if handed_out:
            handed_out.refuse_other_design(table.text("run"))
        note = f"The responses were read from the table {Path(study.table).name} and joined to the design."
        rows = rows_from_design(wide, design, table, table.units, note)
        places = rows_of_runs(rows.runs, table, drop=True)
        sides = {name: np.append(own, 0)[places] for name, own in sides.items()}
        traces = {name: [[*own, ABSENT][k] for k in places] for name, own in traces.items()}
    else:
        rows = rows_from_table(wide, table)
    rows = stacked(study, replace(rows, notes=[*rows.notes, *notes], sides=sides, outcomes=outcomes))
    rows = with_curves(study, rows, stacked_traces(study, traces) if study.replicates else traces)
    return with_fields(study, rows, traces)


def _untried_levels(
    study: Study, inputs: list[Variable], unfinished: Sequence[InputColumns]
) -> dict[str, list[str]]:
    planned = {factor.name: factor.levels for factor in factors_of(study) if factor.categorical}
    found = {}
    for name, levels in ((v.name, v.levels) for v in inputs if unfinished[0][v.name].dtype == object):
        named = dict.fromkeys([*planned.get(name, ()), *(level for own in unfinished for level in own[name])])
        found[name] = [level for level in named if level and level not in levels]
    return {name: levels for name, levels in found.items() if levels}


def _coded_settings(
    inputs: list[Variable], untried: dict[str, list[str]], columns: InputColumns
) -> np.ndarray:
    """Without those that have a gap."""
    whole = ~np.any([gaps_in(columns[v.name]) for v in inputs], axis=0)
    coded = [_coded([*v.levels, *untried.get(v.name, ())], columns[v.name][whole]) for v in inputs]
    return np.column_stack(coded)


def _natural(level: str) -> tuple[list[tuple[int, str]], str]:
    """Sorts M8 before M10."""
    return [(len(part) if part.isdigit() else 0, part) for part in re.split(r"([0-9]+)", level)], level


def _variable(study: Study, rows: RawRows, name: str) -> Variable:
    levels: list[str] = []
    if rows.values[name].dtype == object:
        present = set(rows.values[name])
        planned = [level for factor in factors_of(study) if factor.name == name for level in factor.levels]
        levels = [level for level in planned if level in present] + sorted(present - {*planned}, key=_natural)
    unit = study.units.get(name, rows.units.get(name, ""))
    count = takes_whole_numbers(study, rows, name, unit)
    variable = Variable(name, study.labels.get(name, ""), unit, tuple(levels), count, name == study.blocks)
    return with_catalogue(variable, study, rows.source)


def _coded(levels: Sequence[str], column: np.ndarray) -> np.ndarray:
    if column.dtype != object:
        return column
    positions = {level: position for position, level in enumerate(levels)}
    return np.array([positions[level] for level in column], float)
