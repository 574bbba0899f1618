"""The user's table of measurements: experiments, each with its known inputs and what was measured."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tundish.analysis.space import coded
from tundish.errors import TundishError
from tundish.ingest.curve_tables import numbers_in, read_curve_table
from tundish.ingest.curves import refuse_odd_values, without_codes
from tundish.limits import MAX_EXPERIMENTS
from tundish.models.frames import refuse_other_units, table_matrix
from tundish.models.surrogate import Surrogate
from tundish.readers.table import Table, read_table
from tundish.spans import Span
from tundish.study import Study
from tundish.traces import Trace, as_number
from tundish.wording import counted, series

NAMING = ("experiment", "run")


class Record(NamedTuple):
    """One response in one experiment."""

    experiment: str
    x: np.ndarray  # NaN for the unknowns
    response: str
    trace: Trace


class Measurement(NamedTuple):
    records: list[Record]
    notes: list[str]


def measured_tables(study: Study, model: Surrogate) -> Iterator[tuple[Table, dict[str, list[Trace]]]]:
    assert study.calibrate
    wanted, curves = study.calibrate, {curve.variable.name: curve.along.name for curve in model.curves}
    keys = [name for name in (*model.input_names, *NAMING) if name not in wanted.unknowns]
    options = {"sheet": wanted.sheet, "decimal": wanted.decimal, "encoding": study.encoding}
    for k, along in enumerate(model.alongs):
        names = [name for name in curves if curves[name] == along.name] + model.response_names * (k == 0)
        yield read_curve_table(wanted.measured, [], [*dict.fromkeys(keys)], names, along.name, options)
    if not curves:
        table = read_table(wanted.measured, optional=[*keys, *model.response_names], **options)  # type: ignore[arg-type]
        yield table, numbers_in(table, model.response_names)


def _settings(study: Study, model: Surrogate, table: Table) -> np.ndarray:
    assert study.calibrate
    x, known = np.full((len(table), len(model.inputs)), np.nan), study.calibrate.known
    for k, variable in enumerate(model.inputs):
        if (name := variable.name) in study.calibrate.unknowns:
            continue
        if name in table and name in known:
            raise TundishError(f"{name!r} is both a column of {table.source} and under `calibrate.known`.")
        if name in table:
            x[:, k] = table_matrix(table, [variable])[:, 0]
        elif name in known:
            x[:, k] = coded(variable, known[name], "calibrate.known")
        elif model.domain.low[k] == model.domain.high[k]:
            x[:, k] = model.domain.low[k]
        else:
            raise TundishError(
                f"{table.source} has no column {name!r}. Add one, give its value under `calibrate.known`, "
                "or list it among the `unknowns`."
            )
    return x


def _names(table: Table, x: np.ndarray) -> list[str]:
    """Rows with one setting are repeated readings of one experiment, unless the table names them."""
    settings: dict[bytes, str] = {}
    numbers = [settings.setdefault(row.tobytes(), str(len(settings) + 1)) for row in x]
    for column in filter(table.__contains__, NAMING):
        names = table.text(column, gaps=True)
        if all(names) and len(set(zip(names, numbers, strict=True))) == len(set(names)):
            return names
    return numbers


def _inside(model: Surrogate, records: list[Record], notes: list[str]) -> Iterator[Record]:
    """A number stands once, however many rows of a curve repeat it."""
    curves, beyond = {curve.variable.name: curve for curve in model.curves}, dict[str, int]()
    for record in records:
        name, trace = record.response, record.trace
        if name not in curves:
            values = np.unique(trace.values)
            past = Span.of(values, model.horizons.get(name, ())).is_open
            notes += [
                f"{name} = {value:g} is past the end of the runs, and is left out." for value in values[past]
            ]
            yield from (record._replace(trace=as_number(value)) for value in values[~past])
        elif trace.is_number:
            raise TundishError(
                f"{name} is a curve, so its measurements need a column {curves[name].along.name!r}."
            )
        else:
            inside = curves[name].past_ends(trace.at) == 0
            beyond[name] = beyond.get(name, 0) + int((~inside).sum())
            yield from [record._replace(trace=trace.taking(inside))] * bool(inside.any())
    for name, count in beyond.items():
        span = f"{curves[name].along.name} from {curves[name].ends[0]:g} to {curves[name].ends[1]:g}"
        notes += [
            f"The runs cover {span}, which leaves out {counted(count, 'measured point')} of {name}."
        ] * bool(count)


def read_measurement(study: Study, model: Surrogate) -> Measurement:
    assert study.calibrate
    outputs = [each.variable for each in (*model.responses, *model.curves)]  # type: ignore[attr-defined]
    records, notes = [], list[str]()
    for table, found in measured_tables(study, model):
        if not found:
            continue
        refuse_other_units(table, [*model.inputs, *model.alongs, *outputs])
        x, notes = _settings(study, model, table), notes + table.notes
        for name, traces in found.items():
            refuse_odd_values(
                study, table.source, "row", table.rows, name, own := without_codes(study, traces)
            )
            records += [
                Record(experiment, setting, name, trace.rising())
                for experiment, setting, trace in zip(_names(table, x), x, own, strict=True)
                if len(trace.at)
            ]
    if not (records := list(_inside(model, records, notes))):
        names = series([variable.name for variable in outputs])
        raise TundishError(" ".join([f"{study.calibrate.measured} holds no measurement of {names}.", *notes]))
    if len({record.x.tobytes() for record in records}) > MAX_EXPERIMENTS:
        raise TundishError(
            f"{study.calibrate.measured} has more than {MAX_EXPERIMENTS} different settings. A known input "
            "must keep one value for a whole experiment."
        )
    return Measurement(records, notes)
