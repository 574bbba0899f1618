"""The user's tables as the study read them: the used columns of the used sheets, as plain CSV."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np
import pandas as pd

from tundish.calibration.measurement import experiments_of
from tundish.calibration.readings import NAMING, measured_readings
from tundish.common.files import csv_text
from tundish.config.keys import Study
from tundish.data.ingest.field_tables import read_users_fields, table_of_files
from tundish.data.ingest.readings import as_columns
from tundish.data.ingest.sources import read_users_curves, read_users_table, run_ids
from tundish.data.ingest.typed import as_typed, respelled
from tundish.data.traces import Trace
from tundish.doe.factors import categorical_factors
from tundish.doe.fidelity import with_level
from tundish.model.storage import load
from tundish.readers.table import Table, read_table

# How the user's own files are laid out. A copy needs none of them.
LAYOUT_KEYS = ("sheet", "decimal", "encoding", "run_column", "run_names")


class Copy(NamedTuple):
    source: str  # the file that it is named after
    text: str
    columns: list[str]


def _columns(study: Study, table: Table, names: Iterable[str]) -> pd.DataFrame:
    texts: Collection[str] = {*study.categorical, *categorical_factors(study), *NAMING, "array"}
    texts = {*texts, *(name for name in study.marks if name not in (*study.inputs, *study.outputs))}

    def cells(name: str) -> Sequence[object]:
        if name in texts or table.kind(name) != "numeric":
            return table.text(name, gaps=True)
        return list(table.numbers(name, gaps=True))

    return pd.DataFrame({name: cells(name) for name in names if name in table}, range(len(table)))


def _points(along: str, traces: Mapping[str, Trace]) -> pd.DataFrame:
    """One run's rows, in its own order. A single number stands in all of them."""
    curves = {name: trace for name, trace in traces.items() if len(trace.at) and not trace.is_number}
    columns = {name: pd.Series(trace.values, trace.at) for name, trace in curves.items()}
    rises = all(trace.at[0] <= trace.at[-1] for trace in curves.values())
    points = pd.DataFrame(columns, None if columns else [np.nan]).sort_index(ascending=rises)
    numbers = {name: trace.values[0] for name, trace in traces.items() if trace.is_number}
    return points.assign(**numbers).reset_index(names=along)


def _long(runs: pd.DataFrame, along: str, traces: Mapping[str, Sequence[Trace]]) -> pd.DataFrame:
    points = [_points(along, {name: own[k] for name, own in traces.items()}) for k in range(len(runs))]
    settings = runs.drop(columns=[name for name in (along, *traces) if name in runs])
    repeated = settings.loc[np.repeat(settings.index, [len(own) for own in points])].reset_index(drop=True)
    return repeated.join(pd.concat(points, ignore_index=True).reindex(columns=[along, *traces]))


def _copy(source: str, frame: pd.DataFrame, units: Mapping[str, str]) -> Copy:
    headed = frame.rename(columns={name: f"{name} [{unit}]" for name, unit in units.items() if unit})
    return Copy(source, csv_text(headed), list(frame))


def _copy_of_runs(study: Study) -> Copy:
    """Of a table of fields, whose points the archive has in its dataset."""
    table = table_of_files(study) if isinstance(study.over, str) else read_users_fields(study).table
    frame = _columns(study, table, dict.fromkeys(["run", *study.inputs, "array", *study.marks]))
    return _copy(study.table or "", frame, table.units)


def copy_of_table(study: Study) -> Copy:
    study = with_level(study)
    assert study.table
    is_long, wide = bool(study.curves) and not study.solved_elsewhere, as_columns(study)
    if study.over:
        return _copy_of_runs(study)
    table, traces = read_users_curves(wide) if is_long else (read_users_table(wide), {})
    frame = _columns(study, table, [*study.inputs, *study.result_columns, "array", *study.marks])
    if study.takes_typed and not (study.curves or study.solved_elsewhere):
        typed = [name for name in study.result_columns if name in table and table.kind(name) != "numeric"]
        frame = frame.assign(**{name: respelled(table, name) for name in typed})
        frame = frame.assign(**{name: table.cells(name) for name in as_typed(study, table).marking})
    # With their ids, the runs stay what they are whichever rows were left out.
    frame = frame.drop(columns="run", errors="ignore")
    frame.insert(0, "run", run_ids(table)[0])
    if solver := study.solved_elsewhere:
        frame[solver.folders] = [
            PureWindowsPath(cell).name for cell in table.text(solver.folders or "", gaps=True)
        ]
    if is_long:
        frame = _long(frame, next(iter(study.curves.values())), traces)
    return _copy(study.name.partition("/")[0] if study.further_tables else study.table, frame, table.units)


def copy_of_extra_runs(study: Study, path: str) -> Copy:
    table = read_table(path, study.inputs, optional=[*study.factors][len(study.inputs) :], keep="complete")
    return _copy(path, _columns(study, table, study.factors), table.units)


def copy_of_measurement(study: Study) -> Copy:
    assert study.calibrate
    model, frames, units = load(Path("results", study.name, "model.json")), [], dict[str, str]()
    known = [name for name in (*NAMING, *study.inputs) if name not in study.calibrate.unknowns]
    count = 0
    for readings in measured_readings(study, model):
        table, points = readings.table, readings.points
        runs = _columns(study, table, known)
        if points[readings.along].isna().all():
            points = points.drop(columns=readings.along)
        else:  # with their names, repeated runs and repeated readings stay what they were taken for
            names = {"experiment": experiments_of(study, model, table)[0], "run": count + 1 + runs.index}
            runs = runs.assign(**{key: own for key, own in names.items() if key not in study.inputs})
        frames.append(runs.join(points, how="right"))
        count, units = count + len(runs), units | table.units
    return _copy(study.calibrate.measured, pd.concat(frames, ignore_index=True), units)
