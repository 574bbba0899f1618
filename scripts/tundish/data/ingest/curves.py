"""A study's curves among its rows: the runs that lack one, and the numbers that are read off them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from tundish.common.messages import say
from tundish.common.spans import Span
from tundish.common.wording import listed
from tundish.config.keys import Study
from tundish.data.dataset import Curve, Dataset, Horizons, Variable
from tundish.data.features import FAR, Feature, horizon_of
from tundish.data.ingest.failure_codes import suspects
from tundish.data.ingest.slips import slips
from tundish.data.ingest.sources import RawRows
from tundish.data.traces import Trace
from tundish.errors import Remediable, TundishError

# What never runs backward, by its name or its unit. A log that has the newest row first still ends last.
_CLOCK = re.compile(r"t|(?i:(.*[\W_])?(time|zeit|cycles?|days?|hours?|minutes?|seconds?|age)([\W_].*)?)")
_TIME_UNITS = {"ms", "s", "sec", "min", "h", "hr", "d"}


def as_they_ran(study: Study, name: str, traces: Sequence[Trace], units: Mapping[str, str]) -> list[Trace]:
    """Without failure codes, and forward in time."""
    along = study.curves.get(name, "")
    traces = [t.taking(~np.isin(t.values, study.failure_codes)) if study.failure_codes else t for t in traces]
    unit = units.get(along, "")
    is_clock = unit in _TIME_UNITS or (_CLOCK.fullmatch(along) and not (along == "t" and unit))
    return [trace.rising() for trace in traces] if is_clock else traces


def _features(study: Study) -> dict[str, Feature]:
    return {name: feature for name, feature in study.features.items() if feature.curve not in study.fields}


def numbers_of(
    study: Study, traces: Mapping[str, Sequence[Trace]], curves: Collection[str], horizons: Horizons
) -> dict[str, np.ndarray]:
    """By run: what is not among the true `curves` after all, and the features."""
    found = {
        name: np.array([trace.values[0] if trace.is_number else np.nan for trace in own])
        for name, own in traces.items()
        if name not in curves
    }
    for name, feature in _features(study).items():
        if feature.curve not in curves:
            raise TundishError(f"{name} needs a curve, and {feature.curve} is one number in each run.")
        low, high = horizons.get(name, (-FAR, FAR))
        found[name] = np.array([feature.of(t, low if t.falls else high) for t in traces[feature.curve]])
    return found


def crossing_horizons(study: Study, curves: Mapping[str, Sequence[Trace]]) -> Horizons:
    crossings = ((name, each.curve) for name, each in study.features.items() if each.is_crossing)
    return {name: horizon_of(curves[curve]) for name, curve in crossings if curve in curves}


def refuse_odd_values(
    study: Study, source: str, noun: str, numbers: Sequence[object], name: str, traces: Sequence[Trace]
) -> None:
    """As for any column of a table that people have handled."""
    (at, values), confirmed = np.hstack(traces), study.confirmed_values(name)
    owners = np.repeat(np.array(numbers), counts := np.array([len(trace.at) for trace in traces]))
    codes = [code for code in suspects(values) if code and code not in confirmed]
    odd = [int(np.argmax(values == code)) for code in codes]
    # A curve may start or end at zero, which noise makes a tiny number.
    ends = np.append(counts.cumsum() - counts, counts.cumsum() - 1)[np.tile(counts > 1, 2)]
    odd += [k for k in slips(values) if k not in ends or abs(values[k]) > np.median(np.abs(values))]
    for k in (k for k in odd if not np.isclose(confirmed, values[k], rtol=1e-5, atol=0).any()):
        value = float(values[k])
        where = "" if np.isnan(at[k]) or name not in study.curves else f" at {study.curves[name]} = {at[k]:g}"
        cause = f"{source}, the run of {noun} {owners[k]}: {name} = {value:.10g}{where}"
        confirm = f"If it is right, add `confirmed: {{{name!r}: [{value:.10g}]}}` to the study."
        if value in codes:
            keys = {"failure_codes": [*study.failure_codes, value]}
            advice = f"To leave such points out, add `failure_codes: {keys['failure_codes']}`. {confirm}"
            raise Remediable(f"{cause} looks like the code of a failure.", advice, keys)
        cause += " is orders of magnitude from all other values. Check its decimal mark and its unit."
        raise Remediable(cause, confirm, {"confirmed": study.confirmed | {name: [*confirmed, value]}})


def with_curves(study: Study, rows: RawRows, given: Mapping[str, Sequence[Trace]]) -> RawRows:
    """A true curve's column holds each run's position among its traces."""
    traces = {
        name: as_they_ran(study, name, given[name], rows.units | study.units)
        for name in given
        if name not in study.fields
    }
    if study.source == "table" and not study.solved_elsewhere:
        for name, own in traces.items():
            refuse_odd_values(study, rows.source, rows.noun, rows.numbers, name, own)
    curves = {name: own for name, own in traces.items() if any(len(trace.at) > 1 for trace in own)}
    added = {
        name: np.array([k if len(trace.at) > 1 else np.nan for k, trace in enumerate(own)])
        for name, own in curves.items()
    } | numbers_of(study, traces, curves, crossing_horizons(study, curves))
    units = dict(rows.units)
    for name, feature in _features(study).items():
        source = study.curves[feature.curve] if feature.is_station else feature.curve
        units[name] = study.units.get(source, units.get(source, ""))
    for name, column in added.items():
        if np.isnan(column).any() and (study.missing != "drop" or np.isnan(column).all()):
            which = listed(rows.noun, [rows.numbers[k] for k in np.flatnonzero(np.isnan(column))])
            cause = f"{name} has no result"
            if name in study.features:
                cause = f"the curve ends too soon to tell {name}"
            if np.isnan(column).all():
                raise TundishError(f"{rows.source}: in every run, {cause}.")
            advice = "To go on without those runs, set `missing: drop`."
            raise Remediable(f"{rows.source}, {which}: {cause}.", advice, {"missing": "drop"})
    return replace(rows, values=rows.values | added, units=units, traces=curves)


def curves_of(study: Study, rows: RawRows) -> list[Curve]:
    def variable(name: str) -> Variable:
        return Variable(name, study.labels.get(name, ""), study.units.get(name, rows.units.get(name, "")))

    found = []
    for name in (name for name in rows.traces if name not in study.fields):
        kept = [rows.traces[name][int(k)].rising() for k in rows.values[name]]
        curve = Curve(variable(name), variable(study.curves[name]), kept)
        if len({np.array(trace).tobytes() for trace in curve.traces}) == 1:
            raise TundishError(
                f"{rows.source}: {name} is the same curve in every run, so there is nothing to model."
            )
        least, most = study.bounds.get(name, (-np.inf, np.inf))
        for run, (_, values) in zip(rows.runs, curve.traces, strict=True):
            for value in values[(values < least) | (values > most)][:1]:
                raise TundishError(
                    f"Run {run} has {name} = {value:g}, but only {least:g} to {most:g} is "
                    "`physically_possible`."
                )
        found.append(curve)
    return found


def curve_notes(rows: RawRows, data: Dataset) -> Iterator[str]:
    for curve in data.curves:
        name, along = curve.variable.name, curve.along
        traces = [trace for trace in rows.traces[name] if len(trace.at) > 1]
        counts = [len(trace.at) for trace in curve.traces]
        points = " to ".join(dict.fromkeys(f"{count:,}" for count in (min(counts), max(counts))))
        yield (
            f"{curve.variable.display_name} is a curve along {along.display_name}, with {points} points a "
            "run."
        )
        if falling := sum(trace.falls for trace in traces):
            which = "every run" if falling == len(traces) else f"{falling} of the {len(traces)} runs"
            yield f"{along.name} falls in {which}. `last` and `when` follow each run in its own direction."
        (low, high), last = horizon_of(traces), np.array([trace.at[-1] for trace in traces])
        if short := sum(trace.at[-1] > low if trace.falls else trace.at[-1] < high for trace in traces):
            span = f"{last.min():g} to {last.max():g} {along.unit}".strip()
            yield f"Its runs end at {span}. None of the {short} shorter ones is continued past its end."


def set_aside_constants(study: Study, rows: RawRows, horizons: Horizons) -> tuple[Study, RawRows]:
    """A feature that is the same in every run is listed, and not modelled, unless more rests on it."""
    for name, feature in study.features.items():
        if np.ptp(values := rows.values[name]):
            continue
        span = Span.of(values, horizons.get(name, ()))
        cell = str(span.cells(values)[0]) if span.is_open[0] else f"{values[0]:.15g}"
        cause = f"{name} is {cell} in every run"
        if span.is_open[0]:
            cause += f", since {feature.curve} never reaches {feature.number:g}"
        elif feature.is_crossing and all(
            t.at[0] == values[0] for t in rows.traces[feature.curve] if len(t.at)
        ):
            cause += ", since that holds from the start"
        if feature.needed:
            raise TundishError(f"{rows.source}: {cause}, so there is nothing to model.")
        say(note := f"{cause}, so it is not modelled.")
        study = study.replacing(responses=[other for other in study.responses if other != name])
        marks = rows.marks | {name: [cell] * len(values)}
        rows = replace(rows, marks=marks, notes=[*rows.notes, note])
    return study, rows
