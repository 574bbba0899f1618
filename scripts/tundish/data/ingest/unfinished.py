"""Runs that failed, that still wait for their results, or that have only some of them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from tundish.common.limits import MIN_CURVES
from tundish.common.messages import say
from tundish.common.wording import READING, counted, listed
from tundish.config.keys import Study
from tundish.data.ingest.sources import RawRows, gaps_in
from tundish.data.ingest.typed import FAILED
from tundish.errors import TundishError

InputColumns = dict[str, np.ndarray]  # by input


def _failed(study: Study, rows: RawRows) -> np.ndarray:
    """In a table, an empty cell may as well be a run that is still to be made."""
    failed, was_run = np.zeros(len(rows.runs), bool), study.source != "table" or study.solved_elsewhere
    for name in rows.traces if was_run else ():
        failed |= gaps_in(rows.values[name])
    for name in study.responses:
        column = rows.values[name]
        failed |= np.isin(column, study.failure_codes) | (gaps_in(column) & bool(was_run))
        failed |= rows.sides.get(name, 0) == FAILED
    return failed


def _empty(study: Study, rows: RawRows) -> np.ndarray:
    return np.all([gaps_in(rows.values[name]) for name in (*study.responses, *rows.traces)], axis=0)


def _by_run(study: Study, rows: RawRows, chosen: np.ndarray) -> np.ndarray:
    """Run by reading."""
    return chosen.reshape(-1, study.readings if READING in rows.marks else 1)


def _waiting(study: Study, rows: RawRows) -> np.ndarray:
    """A run that has any reading was made."""
    unread = _by_run(study, rows, _empty(study, rows) & ~_failed(study, rows))
    return np.repeat(unread.all(axis=1), unread.shape[1])


def unfinished_settings(study: Study, rows: RawRows) -> tuple[InputColumns, InputColumns]:
    """Those of the runs that failed, and of those that wait."""
    failed, waiting = _failed(study, rows), _waiting(study, rows)
    return tuple({name: rows.values[name][own] for name in study.inputs} for own in (failed, waiting))  # type: ignore[return-value]


def _which(rows: RawRows, chosen: np.ndarray) -> str:
    return listed(rows.noun, [*dict.fromkeys(compress(rows.numbers, chosen))], most=200)


def _gap_notes(study: Study, rows: RawRows, keep: np.ndarray) -> Iterator[str]:
    """On runs that count. What was typed as failed has a note already."""
    counts = _by_run(study, rows, keep).any(axis=1, keepdims=True)
    for name in study.responses:
        gaps = _by_run(study, rows, gaps_in(rows.values[name]) & (rows.sides.get(name, 0) != FAILED)) & counts
        whole, places = gaps.all(axis=1, keepdims=True), np.arange(gaps.shape[1])
        readings = {c: ~whole & (places == k) for k, c in enumerate(study.replicates.get(name, ()))}
        for column, own in ({name: whole} | readings).items():
            if (chosen := (gaps & own).ravel()).any():
                yield f"{column} has no value in {_which(rows, chosen)}. The other results there still count."


def complete_rows(study: Study, rows: RawRows, least_rows: int) -> RawRows:
    """Without failure codes, and without the gaps that the study does not keep."""
    needed, keep, notes = dict(rows.values), np.ones(len(rows.runs), bool), list(rows.notes)
    for name in study.responses:
        is_code = np.isin(needed[name], study.failure_codes)
        needed[name] = np.where(is_code, np.nan, 0.0 if study.keeps_gaps else needed[name])
    if study.group:
        needed.setdefault(study.group, np.array(rows.marks[study.group], object))
    if study.keeps_gaps:
        keep = ~_empty(study, rows)
        if (waiting := _waiting(study, rows)).any():
            notes.append(f"Still without any result: {_which(rows, waiting)}.")
    for name, column in needed.items():
        if (gaps := gaps_in(column) & keep).any():
            notes.append(f"Left out for want of a value of {name}: {_which(rows, gaps)}.")
            keep &= ~gaps
    notes += _gap_notes(study, rows, keep) if study.keeps_gaps else ()
    if keep.sum() < (least := least_rows if study.responses else MIN_CURVES):
        noun = "runs" if rows.traces else "rows"
        cause = f"{rows.source} has {keep.sum()} complete {noun} of {len(keep)}, and the minimum is {least}"
        if rows.traces and study.responses and keep.sum() >= MIN_CURVES:
            cause += f" for a single number, such as {study.responses[0]}. "
            cause += f"Whole {'fields' if study.fields else 'curves'} need only {MIN_CURVES}"
        raise TundishError(f"{cause}." + " Until then, `tundish next` plans more." * study.keeps_gaps)
    sides = {name: np.where(own == FAILED, 0, own)[keep] for name, own in rows.sides.items()}
    return replace(
        rows,
        runs=list(compress(rows.runs, keep)),
        numbers=list(compress(rows.numbers, keep)),
        values={name: column[keep] for name, column in rows.values.items()},
        marks={name: list(compress(cells, keep)) for name, cells in rows.marks.items()},
        sides={name: own for name, own in sides.items() if own.any()},
        notes=notes,
    )


def set_aside_sparse(study: Study, rows: RawRows, least_rows: int) -> tuple[Study, RawRows]:
    """A response with too few values, or with little but bounds, is not modelled. The others still are."""
    for name in study.responses if least_rows else ():
        given = ~gaps_in(rows.values[name])
        known = int((given & (rows.sides.get(name, 0) == 0)).sum())
        if given.sum() < least_rows:
            cause = f"{name} has {counted(given.sum(), 'value')}, and a model needs {least_rows}"
        elif 2 * known < least_rows:
            cause = (
                f"{name} has {counted(known, 'value')} besides bounds, and a model needs {least_rows // 2}"
            )
        else:
            continue
        if not (others := [other for other in study.responses if other != name]) and not rows.traces:
            raise TundishError(f"{rows.source}: {cause}.")
        say(note := f"{cause}, so it is not modelled.")
        study, values = study.replacing(responses=others), {k: v for k, v in rows.values.items() if k != name}
        rows = replace(rows, values=values, notes=[*rows.notes, note])
    return study, rows
